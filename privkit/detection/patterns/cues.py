"""What the words around a value say of it."""

import string
from functools import lru_cache

from privkit.detection import labels
from privkit.detection.headers import UNKNOWN, Field, may_end_name, read_words, split
from privkit.detection.lexicon import compiled, either, words
from privkit.detection.patterns.scanning import Page
from privkit.detection.vocabulary import FIGURE, NUMBER_WORDS, ROLE, ROW_KEY, TIMESTAMP

#: Kinds of field whose numbers are about things, not people.
IMPERSONAL = (FIGURE, ROW_KEY, TIMESTAMP)

UNITS = either("""
    bytes? bits? [kmgt]i?b [kmg]bps [kmg]?hz ms ns us secs? seconds? mins? minutes? hours? hrs?
    days? weeks? months? years? yrs? times rows? records? lines? items? units? files? tokens? words
    users people persons patients customers members employees students views votes points pages
    requests packets blocks sectors steps samples iterations cases copies shares pieces pcs px rpm
    dollars? euros? pounds? cents? usd eur gbp inr yen rupees million billion thousand percent
    mg mcg kg ml mm cm km miles? met(?:er|re)s? feet ft lbs? tons? tonnes? kwh calories sq
""")

IPV4 = r"(?:(?:2[0-5]\d|[01]?\d\d?)\.){3}\d{1,3}"
#: A sum, or a time in seconds, milliseconds or microseconds since 1970.
ROUND_OR_EPOCH = r".*00000|1[2-9]\d{8}(?:\d{3}){0,2}"

_SEPARATORS = " \t\r\n:=\"'([{*>.,|?-\x01"
_PHRASE = string.ascii_letters + " _-./'#()"
_COPULAS = words("is was are s es est ist lautet e it its that being reads be now still")
_ENDINGS = words("ending ends ended")
_NUMBERED_ROLES = words(
    "patient pt customer cust client member employee emp student subscriber inmate"
)
_COUNTED = either("""
    a the this that large big huge small random prime magic whole real natural negative positive
    maximum minimum exact same next lucky binary decimal hex point law act decree
""")
_SOME_NUMBER = rf"(?i)\b(?!{_COUNTED} )[a-z]++[ -](?:number(?: is)?|no\.|no(?=:)|nr\.?)[ :#]+\Z"
_LINKS = _COPULAS | _ENDINGS | words("in with of on at as to under file should would will the")
_BARE_ID = r"(?<![\w-])(?:ID|I\.D|[Ii]d(?= (?:is|number|no)\b))\b[ a-z.]*#?\Z"
_QUANTITY_AFTER = rf"(?i)%| ?(?:\$|{UNITS}\b)(?![:=/]| ?\d)"
_QUANTITY_BEFORE = r"(?:\$|\b(?:USD|EUR|GBP|INR|CHF|Rs\.?) ?|\d ?[*^] ?)\Z"
_AMOUNT = r"\+?\d*(?:[-/.]\d+)?|\d{1,3}(?:[ .]\d{3})+"
_INSIDE_START = r"(?<=[^\W_])|(?<=\d[.-])|(?<=\d[a-f]-)|(?<=[\da-f]{4}-)|(?<=\d,)\d{3}(?![\d -]\d)"
_NUMBERED = r"(?i)(?:number|\bno|#|sku|isbn)\W*\Z"
_LABEL_AFTER = (
    r"(?i)(?: \(|(?:,| is| was|,? that's) (?:my|the|his|her|our|their|your) )([a-z' ]{2,40})"
)


def label_before(page: Page, start: int) -> Field:
    """The field that the words before `start` name, or the header's if the cell starts there."""
    left = page.words_before(start, 64)
    head = left.rstrip(_SEPARATORS)
    if head.endswith(")") or "ast 4" in head:
        head = compiled(r" ?\([^()]*[/.-][^()]*\)\Z").sub("", head).replace("ast 4", "ast four")
        left = head + left[len(left.rstrip(_SEPARATORS)) :]
    if head[-1:] == "2" and head[-4:-1].isalpha():  # CVV2, phone2
        head, left = head[:-1], head[:-1] + left[len(head) :]
    if not head:
        is_prose = page.field.kind in IMPERSONAL and len(page.plain) > 40
        return page.field if start < 4 and not is_prose else UNKNOWN
    phrase = head[len(head.rstrip(_PHRASE)) :]
    if not phrase or phrase.endswith(("/dl", "/dL")):  # decilitres, not a driver's licence
        return UNKNOWN
    if not _may_lead(phrase[phrase.rfind(" ") + 1 :], page.settings.language):
        return UNKNOWN
    field = _read_phrase(phrase, page.settings.language)
    if field.kind is None:
        return field
    gap = left[len(head) :]
    ends_sentence = gap.startswith(". ") and phrase[-5:].isalpha() and len(phrase) > 4
    if (
        ends_sentence
        or ("," in gap and not field.sure)
        or gap.startswith(".\n")
        or gap.count("\n") > 2
    ):
        return UNKNOWN
    if field.kind == ROW_KEY and gap[:1] not in "\"'" and compiled(_BARE_ID).search(phrase):
        is_bare = not field.sure or split(phrase)[0] == "id"
        return Field("ID") if is_bare else field
    return field


def label_nearby(page: Page, start: int, end: int) -> str | None:
    """The kind of personal number that is named a little before this one, or just after it."""
    language = page.settings.language
    after = compiled(_LABEL_AFTER).match(page.plain, end)
    left = compiled(r"\d{4}").split(page.before(start, 100))[-1]
    name = split(left)[-12:]
    ends = [n for n, word in enumerate(name, 1) if _may_name_number(word, language)]
    phrases = [name[:end] for end in reversed(ends)]
    if after:
        name = split(after[1])
        phrases += [name[:n] for n in range(1, min(len(name), 4) + 1)]
    for phrase in phrases:
        kind, sure = read_words(phrase, language)
        if sure and kind in labels.NUMBERS:
            return kind
        if kind in IMPERSONAL:
            return None
    # A scheme that the vocabulary lacks, as in "Clubcard number".
    return "ID" if end - start > 6 and compiled(_SOME_NUMBER).search(left) else None


def is_thing_number(page: Page, start: int, kind: str | None) -> bool:
    """Whether a label such as `part number` overrules even a phone's or an SSN's shape."""
    return kind in IMPERSONAL and bool(compiled(_NUMBERED).search(page.before(start, 10)))


def is_quantity(page: Page, start: int, end: int) -> bool:
    """Whether a currency or a unit makes this number an amount. One in groups never is."""
    if not compiled(_AMOUNT).fullmatch(page.plain, start, end):
        return False
    has_unit = compiled(_QUANTITY_AFTER).match(page.plain, end)
    return bool(has_unit or compiled(_QUANTITY_BEFORE).search(page.before(start, 5)))


def is_inside_token(text: str, start: int, end: int, may_follow_word: bool = False) -> bool:
    """Whether this is only a part of a longer number, a UUID or a hash."""
    is_glued = compiled(_INSIDE_START).match(text, start)
    if is_glued and not (may_follow_word and text[start - 1].isalpha()):
        return True
    return compiled(r"[\da-z]|[.-]\d|-[\da-f]{4}\b").match(text, end) is not None


@lru_cache(maxsize=8192)
def _may_name_number(word: str, language: str) -> bool:
    kind, sure = read_words([word], language)
    return (word in NUMBER_WORDS and word != "n") or (sure and kind in labels.GOVERNMENT)


@lru_cache(maxsize=8192)
def _may_lead(last_word: str, language: str) -> bool:
    name = split(last_word)
    return not name or name[-1] in _LINKS or may_end_name(name[-1], language)


@lru_cache(maxsize=4096)
def _read_phrase(phrase: str, language: str) -> Field:
    name = split(phrase)
    links = set()
    while name and name[-1] in _LINKS:
        links.add(name.pop())
    kind, sure = read_words(name[-6:], language)
    if kind == ROLE and name[-1] not in _NUMBERED_ROLES:
        return UNKNOWN
    if kind is None and phrase.lower().endswith(("last four", "last four digits")):
        return Field("ID", True)
    if links & _ENDINGS or (kind in labels.NUMBERS and "last four" in phrase):
        return Field(kind, True)
    return Field(kind, sure and (links <= _COPULAS or kind == "DATE_TIME"))
