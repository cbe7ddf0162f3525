"""Dates in figures, told apart from machine timestamps, versions and fractions."""

import re
from collections.abc import Iterator

from privkit.detection.lexicon import compiled, either, words
from privkit.detection.patterns.cues import IMPERSONAL, is_quantity, label_before
from privkit.detection.patterns.scanning import Page, Rule, exact, judged
from privkit.detection.settings import Settings
from privkit.detection.spans import Span
from privkit.detection.vocabulary import FIGURE, TIMESTAMP

DATE = "DATE_TIME"
DAY = r"(?:3[01]|[12]\d|0?[1-9])"
YEAR = r"(?:1[5-9]|20)\d\d"
_MONTH = r"(?:1[0-2]|0?[1-9])"
_TIME = (
    r"(?P<gap>[T_:]|,? {1,2}| - )\d\d?:\d\d(?P<seconds>:\d\d(?:[.,]\d{1,9})?)?"
    r"(?: ?[AaPp][Mm]\b)?(?: ?(?:Z\b|[+-]\d\d:?\d\d\b|UTC|GMT))?|(?P<compact>T\d{6}Z?)"
)
_LOG_LEVEL = r"[\]| :-]+\[?(?:INFO|WARN|WARNING|ERROR|DEBUG|TRACE|FATAL|NOTICE|CRITICAL)\b"
_EVENT = either(r"""
    born birth\w* dob died death admit\w* admiss\w* discharg\w+ appointment surgery visit\w*
    diagnos\w+ married hired arrested
""")
_PERSONAL = rf"(?i)(?:\b{_EVENT}\b[^\n\"]{{0,25}}|\bon |(?:^|\n)(?:date|sent): +)\Z"


def rules(settings: Settings) -> list[Rule]:
    """The rules for how much of a date the settings leave."""
    found = [_whole, _partial, _in_code, _BIRTH_YEAR, _EXPIRY, _ROMAN_MONTH, _OTHER_SCRIPTS]
    return [*found, _year] if settings.years == "all" else found


def dated(page: Page, start: int, end: int, is_spelt_out: bool = False) -> Iterator[Span]:
    """The span of a date, with its time if a machine wrote one, unless the settings leave it."""
    time = compiled(_TIME).match(page.plain, end)
    is_precise = bool(time and (time["seconds"] or time["compact"] or time["gap"] == "T"))
    time_end = time.end() if time else end
    if page.settings.keep_timestamps:
        is_logged = compiled(_LOG_LEVEL).match(page.plain, time_end) is not None
        if _is_machines(page, start, time_end, is_logged or (is_precise and not is_spelt_out)):
            return
    yield Span(start, time_end if is_precise else end, DATE, 0.9)


def _is_machines(page: Page, start: int, end: int, looks_it: bool) -> bool:
    left = page.before(start, 40)
    is_keyed = left.rstrip(" \"'")[-1:] in ":="
    kind = label_before(page, start).kind if looks_it or is_keyed else None
    if kind == TIMESTAMP and is_keyed:
        return True
    # A column of times is a person's unless its header says otherwise.
    is_whole_cell = page.column and len(page.plain) < 50 and len(page.plain.strip()) == end - start
    return looks_it and not (is_whole_cell or kind == DATE or compiled(_PERSONAL).search(left))


_VERSION_BEFORE = r"(?i)(?:version|\bv|release|build|[=~>]=)\W{0,4}\Z"
_DATED_BEFORE = r"(?i)\b(?:on|dated|am|vom|le|el) \Z"


@judged(
    DATE,
    r"\d ?[-/.] ?\d\d? ?[-/.] ?\d",
    rf"(?=\d)(?<![^\W_])(?<!\d[./])(?:{YEAR}(?P<iso>[-/.]){_MONTH}(?P=iso){DAY}"
    rf"|(?P<a>{DAY})(?P<mark> ?[-/] ?|\. ?)(?P<b>{DAY})(?P=mark)(?:{YEAR}|(?P<short>\d\d)))"
    r"(?!\d|[./]\d{1,3}\b(?!/))",
    (12, 6),
)
def _whole(page: Page, match: re.Match[str]) -> Iterator[Span]:
    start, end = match.span()
    may_be_version = match["iso"] or "." in match[0]
    is_doubtful = (
        (match["mark"] and min(int(match["a"]), int(match["b"])) > 12)
        or (may_be_version and compiled(_VERSION_BEFORE).search(page.before(start, 12)))
        or (match["short"] and not _stands_as_date(page, match))
    )
    if not is_doubtful or label_before(page, start).kind == DATE:
        yield from dated(page, start, end)


def _stands_as_date(page: Page, match: re.Match[str]) -> bool:
    """Whether three short numbers are a date, and not a version or a part of a longer code."""
    start, end = match.span()
    left, right = page.before(start, 8), page.plain[end : end + 4]
    is_loose = " " in match[0] or ("." in match[0] and len(match[0]) < 8)
    if is_loose and not compiled(_DATED_BEFORE).search(left):
        return False
    is_glued = compiled(r"\d[-:]\Z|\w-\Z").search(left) or compiled(r"[-+~]\w|[a-z]").match(right)
    return not (is_glued and "/" not in match[0]) and label_before(page, start).kind != FIGURE


_FRACTIONS = words("1/2 1/3 2/3 1/4 3/4 1/8 3/8 5/8 24/7 9/11 5/5 10/10")
_DAY_BEFORE = (
    r"(?i)\b(?:on|since|until|till|due|by|seen|dated|effective|starting|through|thru"
    r"|(?:mon|tues|wednes|thurs|fri|satur|sun)day,?) \Z"
)
_LAW_BEFORE = r"(?i)\b(?:no|nr|law|act|decree)\.? \Z"


@judged(
    DATE,
    r"\b\d\d?/\d\d?\b|\b\d\d?[/.-](?:19|20)\d\d\b|\b\d{8}(?:\b|T)|\d\d \d\d \d{4}\b",
    rf"(?=\d)(?<![\w/.-])(?:(?P<month>{_MONTH}/(?:19\d|20[0-3])\d)|(?P<day>{DAY}/\d\d?)"
    rf"|{_MONTH}[.-]{YEAR}|{YEAR}[01]\d[0-3]\d|[0-3]\d ?[0-3]\d ?{YEAR})(?![\d/a-z]|[.-]\d)",
    (10, 2),
)
def _partial(page: Page, match: re.Match[str]) -> Iterator[Span]:
    """Forms that are dates only in the right company: 03/2019, 3/14, 19740209."""
    start, end = match.span()
    kind, left = label_before(page, start).kind, page.before(start, 12)
    if kind == DATE:
        yield from dated(page, start, end)
    elif kind in IMPERSONAL or is_quantity(page, start, end):
        return
    elif match["month"] and not compiled(_LAW_BEFORE).search(left):
        yield Span(start, end, DATE, 0.6)
    elif match["day"] and match[0] not in _FRACTIONS:
        # No fraction or score is written with a leading zero.
        if not (compiled(_DAY_BEFORE).search(left) or compiled(r"0\d/\d\d").match(match[0])):
            return
        low, high = sorted(map(int, match[0].split("/")))
        if 0 < low <= 12 and high <= 31 and not page.plain.startswith((" of ", " scale"), end):
            yield Span(start, end, DATE, 0.6)


@judged(
    DATE,
    r"\b(?:1[89]|20)\d\d",
    r"(?<![\w.$#/])(?:1[89]|20)\d\d(?:'?s|[-/]\d\d)?(?!\w|[.,]\d)",
    (4, 4),
)
def _year(page: Page, match: re.Match[str]) -> Iterator[Span]:
    start, end = match.span()
    is_named = "year" in (page.before(start, 12) or page.column or "").lower()
    if is_named or not (
        is_quantity(page, start, end) or label_before(page, start) == (FIGURE, True)
    ):
        yield Span(start, end, DATE, 0.55)


@judged(
    DATE,
    r"(?i)(?:date|time|of)\(\d{4}, ?\d",
    rf"(?<![\w.])[\w.]{{0,20}}(?i:date|time|of)\(({YEAR}, ?{_MONTH}, ?{DAY})\b",
    (34, 8),
)
def _in_code(page: Page, match: re.Match[str]) -> Iterator[Span]:
    """A record as a program prints it: `born=datetime.date(1984, 2, 11)`."""
    if label_before(page, match.start()) == (DATE, True):
        yield Span(*match.span(1), DATE, 0.8)


_BORN = either(r"born dob d\.o\.b birth birthday yob nacid[oa] nee? geboren geb nascid[oa] nat[oa]")
_BETWEEN = r"(?:[ .:=\"'(]|\b(?:in|en|im|em|nel|year|is|was|around|back|(?-i:[A-Z])\w{1,20})\b,?)"
_BIRTH_YEAR = exact(
    DATE,
    0.8,
    rf"(?i)\b{_BORN}\b[^\n\d]*(?:1[89]|20)\d\d|\(b\. ?\d{{4}}",
    rf"(?i)(?:\b{_BORN}\b{_BETWEEN}{{1,12}}|\(b\. ?)((?:1[89]|20)\d\d)\b(?![-/.]\d)",
    (60, 3),
)
_EXPIRY = exact(
    DATE,
    0.7,
    r"(?i)\bexp(?:iry|ires)?[.:= ]+\d\d/?\d\d\b",
    r"(?i)\bexp(?:iry|ires)?[.:= ]{1,3}((?:0[1-9]|1[0-2])/?[1-4]\d)\b(?!/)",
    (16, 1),
)
_ROMAN_MONTH = exact(
    DATE,
    0.7,
    r"(?i)\d[./ -][ivx]{1,4}[./ -]\d{4}",
    rf"(?i)\b{DAY}[./ -](?:i[vx]|[vx]i{{0,3}}|i{{1,3}})(?<! x)[./ -]{YEAR}\b",
    (14, 1),
)
_OTHER_SCRIPTS = exact(
    DATE,
    0.8,
    r"\d{4}\x7f ?\d\d?\x7f|\d [Qq\x7f]+ \d{4}",
    r"(?<!\d)(?:19|20)\d\d(?:\x7f ?\d\d?){1,2}\x7f"
    rf"|\b{DAY} [Qq\x7f]{{3,12}} (?:19|20)\d\d\b",
    (22, 5),
)
