"""Names that the structure around them gives away. The model finds the rest."""

import re
from collections.abc import Iterator

from privkit.detection.lexicon import compiled, either, words
from privkit.detection.patterns.name_shapes import NAME, NOT_NAMES, name_end
from privkit.detection.patterns.scanning import Page, Rule, exact, judged, matches_near
from privkit.detection.spans import Span

_PERSON = "PERSON"
_TITLE = either("""
    Mr Mrs Ms Miss Mx Dr Prof Rev Sgt Capt Lt Cpl Pvt Herr Herrn Frau Mme Mlle Sra Srta Dra Dott
    Dhr Mevr Monsieur Madame Senora Signor Signora MRS
""")
_TITLES = rf"(?:{_TITLE}(?:\. ?| )|(?:MR|MS|DR)\. ?)"  # MS Word, a DR plan and MR imaging are none


@judged(
    _PERSON,
    rf"\b{_TITLES}[A-Za-z]|\b(?:mrs?\.?|dr\.) [a-z]",
    rf"\b(?:{_TITLES}++|(?P<lower>mrs?\.? |dr\. ))",
    (12, 16),
)
def _titled(page: Page, match: re.Match[str]) -> Iterator[Span]:
    start = match.end()
    if match["lower"]:
        word = compiled(r"[a-z][a-z'-]+(?<!'s)\b").match(page.plain, start)
        end = word.end() if word and word[0] not in NOT_NAMES else start
    else:
        end = name_end(page.plain, start + 8 * page.plain.startswith("Justice ", start))
    is_drive = match[0].startswith("Dr") and compiled(r"\d(?: [A-Z]\w+){1,2} \Z").search(
        page.before(match.start(), 30)
    )
    if end > start and not is_drive:
        yield Span(start, end, _PERSON, 0.9)


_INTRODUCTION = either("""
    my_name_is my_name's my_full_name_is my_last_name_is my_first_name_is my_surname_is his_name_is
    her_name_is je_m'appelle me_llamo mi_nombre_es ich_heis+e mein_name_ist meu_nome_e me_chamo
    mi_chiamo mijn_naam_is ik_heet
""")
# In lower case, only a pause shows where the name ends.
_UNTIL_A_PAUSE = r"[a-z'-]+(?: [a-z'-]+){0,2}?(?=[,.!\n\"]| and\b| i\b|\Z)"
_SAID_OF_A_NAME = (
    r"[a-z]+(?:led|ged|sed|ted|ing|ly)\b|wrong|incorrect|correct|spelt|different|too\b"
)


@judged(_PERSON, rf"(?i)\b{_INTRODUCTION} ", rf"(?i)\b{_INTRODUCTION} (?-i:{_TITLES})?", (20, 0))
def _introduced(page: Page, match: re.Match[str]) -> Iterator[Span]:
    start = match.end()
    end = name_end(page.plain, start)
    if end == start and not compiled(_SAID_OF_A_NAME).match(page.plain, start):
        said = compiled(_UNTIL_A_PAUSE).match(page.plain, start)
        end = said.end() if said and NOT_NAMES.isdisjoint(said[0].split()) else start
    if end > start:
        yield Span(start, end, _PERSON, 0.9)


_BEFORE_A_NAME = NOT_NAMES | words("contact ask write mail pm am try author copyright")


@judged(
    _PERSON,
    r"[\w.\"'\x7f] ?(?:<|\[mailto:)[\w.+'-]+@",
    r"(?:\"(?P<quoted>[A-Za-z\x7f][^\"@<>\n:]{1,50})\""
    rf"|(?<![\w'-])(?P<bare>(?:[A-Z][\w'-]+, )?{NAME})) ?(?:<|\[mailto:)[\w.+'-]{{1,64}}@",
    (130, 0),
)
def _display_name(page: Page, match: re.Match[str]) -> Iterator[Span]:
    name = match.span("quoted" if match["quoted"] else "bare")
    parts = list(compiled(r"[^ ,]+").finditer(page.plain, *name))
    while parts and parts[0][0].lower() in _BEFORE_A_NAME:
        del parts[0]
    if 0 < len(parts) <= 4 and NOT_NAMES.isdisjoint(part[0].lower() for part in parts):
        yield Span(parts[0].start(), parts[-1].end(), _PERSON, 0.85)


_SIGN_OFF = either("""
    regards sincerely cheers faithfully truly best wishes thanks thank_you cordialement saludos
    grus+en?
""")


@judged(_PERSON, rf"(?i)\b{_SIGN_OFF},\r?\n", rf"(?i)\b{_SIGN_OFF},(?:\r?\n){{1,2}} *+", (16, 0))
def _signature(page: Page, match: re.Match[str]) -> Iterator[Span]:
    end = name_end(page.plain, match.end())
    if end > match.end() and compiled(r" *(?:\r?\n|\Z|\")").match(page.plain, end):
        yield Span(match.end(), end, _PERSON, 0.75)


@judged(
    _PERSON,
    r"\d, \d\d?:\d\d[\d:]*(?: ?[AP]M)?(?:\]| -) [A-Z]",
    rf"\d[/.]\d\d?[/.]\d+, [\d:]+(?: ?[AP]M)?(?:\]| -) ((?![A-Z]+\b){NAME}): ",
    (32, 60),
)
def _messenger_export(page: Page, match: re.Match[str]) -> Iterator[Span]:
    """`12/03/2024, 10:22 - Ana Voss: hello`."""
    if name_end(page.plain, *match.span(1)) > match.start(1):
        yield Span(*match.span(1), _PERSON, 0.85)


# The model takes these for a verb or a month where they open a sentence.
_ALSO_VERBS = "(?:Will|Don)"
_ALSO_THINGS = "(?:May|April|June|Hope|Art)"
_ANY_VERB = r"(?:is|was|has|had|does|did|can|could|will|would|should|won)(?:n?'t)?"
_PERSONS_VERB = either("""
    and_I said says wants thinks knows asks asked told wrote called emailed agrees agreed replied
    can't cannot won't
""")
_HOW_SOMEONE_IS = r"(?:is|was) (?:away|sick|ill|off|out|on (?:leave|holiday|vacation|call))"
_SPOKEN_TO = r", (?:(?:can|could|would|will|do|did|are|have) you|please)"


@judged(
    _PERSON,
    rf"\b(?:{_ALSO_VERBS}|{_ALSO_THINGS}),? [a-z]",
    rf"\b(?:{_ALSO_VERBS}(?= {_ANY_VERB}\b)|(?:{_ALSO_VERBS}|{_ALSO_THINGS})"
    rf"(?=(?: {_PERSONS_VERB}| {_HOW_SOMEONE_IS}|{_SPOKEN_TO})\b))",
    (8, 24),
)
def _subject(page: Page, match: re.Match[str]) -> Iterator[Span]:
    if compiled(r"(?:\A|[.!?:\n\"] *)\Z").search(page.before(match.start(), 8)):
        yield Span(*match.span(), _PERSON, 0.6)


_EAST_ASIAN = r"[\u4e00-\u9fff\uac00-\ud7a3]"
_CUE = either("contact from with by dear hi hello ask call thanks mr ms dr named name_is")
_OTHER_SCRIPTS = (
    rf"(?:\b(?i:{_CUE})[.:,]? |我叫|名字[是叫]|名前は|이름은 )({_EAST_ASIAN}{{2,5}}?)"
    rf"(?<![语語어])(?<![中英]文)(?=입니다|(?!{_EAST_ASIAN}))"
    r"|(?<![\u4e00-\u9fff])([\u4e00-\u9fff]{2,5})(?:(?<![客皆])様|さん|と申します)"
    r"|(?i:зовут|звати) ([А-ЯІ]\w{1,20}(?: [А-ЯІ]\w{1,20}){0,2})"
)


def _in_other_scripts(page: Page, ends: list[int]) -> Iterator[Span]:
    for match in matches_near(compiled(_OTHER_SCRIPTS, re.UNICODE), page.text, ends, 16, 40):
        yield Span(*match.span(match.lastindex or 0), _PERSON, 0.7)


_DEVICE = "(?i:MacBook|iPhone|iPad|iMac|MBP|AirPods)"

RULES = (
    _titled,
    _introduced,
    _display_name,
    _signature,
    _messenger_export,
    _subject,
    Rule(frozenset([_PERSON]), r"\x7f\x7f\x7f|[.:,a-z] \x7f\x7f|qqqq Q", _in_other_scripts),
    # A computer is named after its owner.
    exact(
        _PERSON,
        0.7,
        rf"(?:s-|'s ){_DEVICE}",
        rf"\b(?!Apple|Today|this-)(?:([A-Za-z][a-z]{{1,20}}s)-|([A-Z][a-z]{{1,20}})'s ){_DEVICE}",
        (32, 1),
    ),
)
