"""Weigh a name model's guess against what it cannot know: word lists, code and field names."""

import string
from functools import cache

from privkit.detection import labels
from privkit.detection.headers import is_field_name, read_header, split
from privkit.detection.lexicon import compiled
from privkit.detection.names import ordinary_words
from privkit.detection.namesakes import NAMESAKES, Namesakes
from privkit.detection.other_scripts import in_english
from privkit.detection.patterns import Page
from privkit.detection.patterns.usernames import is_handle
from privkit.detection.spans import Span

# On the dev splits, such a word is a name about five times less often than the model expects.
_LOOKALIKE_ODDS = 0.2
_TOKEN_CHARACTERS = string.ascii_letters + string.digits + "_./-"
# Before an object, the word is a verb: "have Murphy sign the form".
_NEXT_WORD = (
    r"(?P<owns>'s?)?(?: (?P<word>[A-Za-z]++)(?! (?:the|an?|it|this|them|his|her|here|off|up)\b))?"
)
_VALUE_NEXT = r"\.? ?[:=#]|\.? [A-Z]{0,4}\d"
_OPEN_STYLE = r"""\bstyle=(["']) ?[a-z-]+:(?:(?!\1)[^<>()])*\Z"""  # a font, a colour, a width

#: Stretches of technical text. A guess that lies within one is no name.
_TECHNICAL = "|".join(
    [
        r"[a-z_]\w*+(?:\.\w++)*+(?=\((?:[\"')]|\w+[=,.)]|\d\)))",  # a call, a manual page
        r"(?:Africa|America|Asia|Atlantic|Australia|Europe|Pacific)/[A-Z][a-z]+(?:_[A-Z][a-z]+)?",
        r"[a-z]{2}[_-][A-Z]{2}\b",  # a locale
        r"[a-z]{2,12}-(?:east|west|north|south|central){1,2}-?\d[a-f]?\b",  # a cloud's region
        r"\d{1,3} (?:U\.S\.(?:C\.)?|C\.F\.R\.|F\. ?(?:Supp\. ?)?\dd|S\. ?Ct\.)(?: [$ ]*\d+)?",
        r"0x[\da-fA-F]+|(?=[a-f-]*\d[a-f-]*\d)(?=[\d-]*[a-f])[\da-f-]{7,}\b",  # a hash
        r"(?:exit|return|sleep) \d+",
        r"(?:get|set|is|has|on|to)(?:[A-Z][a-z]+){2,}\b|(?:UI|NS|HTML|XML|SQL)[A-Z][a-z]\w+",
        r"[\w-]+\.(?:hpp|cpp|cu|dll|jar|conf|ini|toml|lock)\b",
    ]
)


def weighed(page: Page, guess: Span) -> Span:
    """The guess with the score that it deserves, which is 0 if it is plainly no name."""
    odds = _odds(page, guess.start, guess.end)
    if odds == 1:
        return guess
    chance = guess.score * odds
    return guess._replace(score=chance and chance / (chance + 1 - guess.score))


def _odds(page: Page, start: int, end: int) -> float:
    text = page.plain
    at = start - (text[start - 1 : start] == "@")
    if text[at] == "@" and text[at + 1 : at + 2] != " ":
        if not is_handle(page, at):
            return 0
    elif is_a_label(page, start, end) or _is_technical(page, start, end):
        return 0
    elif (odds := _odds_of_namesake(page, start, end)) < 1:
        return odds
    return _LOOKALIKE_ODDS if _is_lookalike(page, start, end) else 1


def _odds_of_namesake(page: Page, start: int, end: int) -> float:
    written = page.plain[start:end].lower()
    if written not in _namesakes():
        # The model may have taken in the word that shows it: "Crohn's Disease".
        written = written.rpartition(" ")[0].removesuffix("'s")
    things = _namesakes().get(written)
    if things is None:
        return 1
    after = compiled(_NEXT_WORD).match(page.plain, start + len(written))
    assert after is not None
    if after["owns"] and not things.may_own:
        return 1
    if after["word"] and after["word"].lower() in things.after.split() and after.end() >= end:
        return 0
    if start + len(written) < end:
        return 1
    before = compiled(r"(\w*) \Z").search(page.before(start, 16).lower())
    return 0 if before and before[1] in things.before.split() else things.odds


@cache
def _namesakes() -> dict[str, Namesakes]:
    return {word.replace("_", " "): each for each in NAMESAKES for word in each.entries.split()}


def _is_lookalike(page: Page, start: int, end: int) -> bool:
    """Ordinary words in lower case, or an acronym amid lower case."""
    written = page.text[start:end]
    if written.islower():
        return ordinary_words().issuperset(written.split())
    is_acronym = len(written) <= 5 and written.isalpha() and written.isupper()
    return is_acronym and not page.text[max(start - 20, 0) : end + 20].isupper()


def is_a_label(page: Page, start: int, end: int) -> bool:
    """Whether this names a field: PESEL anywhere, `D.O.B.` or `pin` before a value."""
    written = page.text[start:end]
    is_acronym = written.isupper() and " " not in written
    if not (is_acronym or compiled(_VALUE_NEXT).match(page.plain, end)):
        return False
    name = split(in_english(written))
    if "_" not in written and not is_field_name(name, page.settings.language):
        return False
    kind, sure = read_header(written, page.settings.language)
    sure |= kind == "USERNAME" and page.plain.startswith(":", end)
    # Sin, Pin and Nie are names too.
    is_short_name = written.istitle() and len(name) == 1 and len(written) < 5
    return (
        sure and not is_short_name and (kind in labels.NUMBERS or not is_acronym or len(name) > 1)
    )


def _is_technical(page: Page, start: int, end: int) -> bool:
    if "style=" in (tag := page.before(start, 500)) and compiled(_OPEN_STYLE).search(tag):
        return compiled(r"[<>\n]").search(page.plain, start, end) is None
    left = page.before(start, 30)
    token_start = start - len(left) + len(left.rstrip(_TOKEN_CHARACTERS))
    matches = (compiled(_TECHNICAL).match(page.plain, first) for first in {token_start, start})
    return any(found and found.end() >= end for found in matches)
