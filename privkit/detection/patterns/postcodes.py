"""Postcodes and coordinates, and what stands around a street line in an address."""

import re
from collections.abc import Iterator

from privkit.detection.lexicon import compiled, either, words
from privkit.detection.patterns.catalogue import find_catalogued
from privkit.detection.patterns.cues import UNITS, label_before
from privkit.detection.patterns.scanning import Page, exact, judged
from privkit.detection.spans import Span

ADDRESS_LABELS = ("ADDRESS", "POSTCODE", "LOCATION")

NAME = r"[A-Z][A-Za-z'-]{0,24}+\.?"
HOUSE = r"(?<![\w.:$/#-])(?<!\d,)\d{1,6}(?:-?[A-Za-z]\b)?(?:[-/]\d{1,5}[A-Za-z]?| 1/2)?"
_UNIT_WORD = either("apartment apt suite ste unit flat floor fl room rm building bldg studio level")
UNIT = rf"(?:(?i:{_UNIT_WORD})\.? ?#? ?|# ?)(?:[A-Z]?-?\d{{1,5}}-?[A-Za-z]?|[A-Z])\b"
UNITS_AFTER = rf"(?:\.?,? (?:{UNIT}|\d\d?(?i:(?:st|nd|rd|th) floor))){{0,3}}"
_UNIT_BEFORE = rf"\b({UNIT})(?:,? |,?\r?\n)\Z"
_ANY_STREET = rf"((?:{HOUSE}|\b(?:One|Two|Three)),? {NAME}(?: {NAME}){{0,3}}{UNITS_AFTER})"

_US_STATE = either("""
    AL AK AZ AR CA CO CT DE DC FL GA HI ID IL IN IA KS KY LA ME MD MA MI MN MS MO MT NE NV NH NJ NM
    NY NC ND OH OK OR PA RI SC SD TN TX UT VT VA WA WV WI WY PR GU VI AS MP FM MH PW AA AE AP
""")
_AU_STATE = either("NSW VIC QLD SA WA TAS NT ACT")
_ALSO_WORDS = words("ID IN OR OK ME HI AS MS PR MD PA CT FM MP ACT SA NT MT SD")
_TOWN = rf"{NAME}(?: (?:[a-z]{{2,4}} ){{0,2}}{NAME}){{0,2}}"
_LOWER_CASE_TOWN = r"[a-z]+(?: [a-z]+)?,? [a-z]{2}(?= \d{5}\b)"
_BREAK = r"(?:\.?,? ?\r?\n {0,20}|\.?, ?| - |\.? )"
_LETTERED = r"(?:[A-Z]{1,2}\d[A-Z\d]? ?\d[A-Z]{2}|[A-Z]\d[A-Z] ?\d[A-Z]\d)"  # Britain, Canada
_POSTCODE = (
    r"\d{5}-\d{3,4}|\d{4}-\d{3}|\d\d-\d{3}|\d{4} ?[A-Z]{2}(?=\s[A-Z'])|\d{3} \d\d(?= [A-Z])|\d{4,6}"
    rf"|(?i:{_LETTERED})|[A-Z]\d[\dW] ?[A-Z\d]{{4}}"
)
_TAIL = (
    rf"(?:{_BREAK}(?P<town>{_TOWN}(?:{_BREAK}{_TOWN}){{0,2}}?|{_LOWER_CASE_TOWN}))??"
    rf"{_BREAK}(?:[A-Z]{{1,2}}-|CP:? )?(?P<code>{_POSTCODE})(?![\w/-]|[.,:]\d| (?i:{UNITS})\b)"
    rf"(?: (?P<town_after>{_TOWN})(?![:\w]))?"
)


def tail_after(page: Page, end: int) -> re.Match[str] | None:
    """The town and postcode that follow a street line, if they do."""
    tail = compiled(_TAIL).match(page.plain, end)
    if tail is None:
        return None
    if compiled(r"(?:19|20)\d\d").fullmatch(tail["code"]):  # more often a year
        is_placed = tail["town_after"] or compiled(rf"\b{_AU_STATE}\Z").search(tail["town"] or "")
        return tail if is_placed else None
    return tail if label_before(page, tail.start("code")).kind in (None, *ADDRESS_LABELS) else None


def address(page: Page, start: int, end: int) -> Iterator[Span]:
    """A street line, with the flat before it and the town and postcode after it."""
    if unit := compiled(_UNIT_BEFORE).search(page.plain, max(start - 20, 0), start):
        yield Span(*unit.span(1), "ADDRESS", 0.8)
    yield Span(start, end, "ADDRESS", 0.85)
    if tail := tail_after(page, end):
        yield Span(*tail.span("code"), "POSTCODE", 0.65)
        if tail["town"]:
            for line in compiled(r"[^,\s][^,\r\n]*").finditer(page.plain, *tail.span("town")):
                yield Span(*line.span(), "LOCATION", 0.6)
        elif tail["town_after"]:
            start = tail.start("town_after")
            yield Span(start, start + len(tail["town_after"].partition(".")[0]), "LOCATION", 0.6)


def _street_before(page: Page, position: int, gap: str) -> Iterator[Span]:
    """A street of any name, known by the postcode that ends its address."""
    street = compiled(rf"{_ANY_STREET}{gap}\Z").search(page.plain, max(position - 110, 0), position)
    if street:
        yield from address(page, *street.span(1))


@judged(
    ADDRESS_LABELS,
    r"\b[A-Z]{2,3},?  ?\d{4}",
    rf"(?:\b(?P<town>{NAME}(?: {NAME}){{0,2}})(?P<comma>,)? )?"
    rf"\b(?P<state>{_US_STATE}(?=,?  ?\d{{5}})|{_AU_STATE}),?  ?"
    r"(?P<code>\d{5}(?:-\d{4})?|\d{4})(?![\w-]|[.,]\d)",
    (50, 8),
)
def _state_and_postcode(page: Page, match: re.Match[str]) -> Iterator[Span]:
    has_town = match["comma"] or (match["town"] or "").endswith(("APO", "FPO", "DPO"))
    is_doubtful = match["state"] in (("ID", "PR", "ACT") if has_town else _ALSO_WORDS)
    street = list(_street_before(page, match.start(), _BREAK)) if has_town else []
    if is_doubtful and not street and "-" not in match["code"]:
        return
    yield Span(*match.span("code"), "POSTCODE", 0.8)
    if has_town:
        yield Span(*match.span("state"), "LOCATION", 0.6)
        yield from street or [Span(*match.span("town"), "LOCATION", 0.6)]


@judged(
    (*ADDRESS_LABELS, "UK_POSTCODE"),
    r"\b[A-Z]{1,2}\d[A-Z\d]? ?\d[A-Z][A-Z\d]\b",
    rf"\b{_LETTERED}\b",
    (9, 1),
)
def _lettered_postcode(page: Page, match: re.Match[str]) -> Iterator[Span]:
    # The rule for numbers passes over halves as short as those of N1 9GU.
    if not match[0].endswith(("GB", "TB")):
        yield from find_catalogued(page, [match.start()], match.end(), use_context=False)
    yield from _street_before(page, match.start(), r"(?:, |,?\r?\n)[A-Z]\D{0,50}")


_DEGREES = r"\d{1,3}(?:\.\d+)? ?o ?(?:\d\d?(?:\.\d+)?' ?(?:\d\d?(?:\.\d+)?(?:\"|'') ?)?)?"  # ° is o
_DECIMAL_PAIR = (
    r"(?<![\w.-])(?<!\d,)(?<!\d, )(?<!\d,  )"  # not in a list
    r"(?!-?\d\.\d+, ?-?\d\.)"  # nor two small numbers
    r"-?[1-8]?\d\.\d{4,8}, ?-?(?:1[0-7]|[1-9])?\d\.\d{4,8}(?!\d|, {0,3}-?\d)"
)

_PLUS_CODE = r"[2-9CFGHJMPQRVWX]{8}\+[2-9CFGHJMPQRVWX]{2}"

RULES = (
    _state_and_postcode,
    _lettered_postcode,
    exact(
        "POSTCODE",
        0.7,
        r"(?i)post(?:al)? ?code\b",
        rf"(?i)post(?:al)? ?code(?: is)? ({_LETTERED})\b",
        (12, 14),
    ),
    exact("LOCATION", 0.7, _PLUS_CODE, rf"\b(?=\d{{0,7}}[A-Z]){_PLUS_CODE}\w?\b", (12, 2)),
    exact("LOCATION", 0.7, r"\s///[a-z]+\.", r"(?<=\s)///([a-z]+\.[a-z]+\.[a-z]+)\b", (24, 40)),
    exact(
        "LOCATION",
        0.7,
        r"\.\d{3,8} ?[NS],? \d|POINT ?\(",
        r"\b\d\d?\.\d{3,8} ?[NS],? \d{1,3}\.\d{3,8} ?[EW]\b"
        r"|POINT ?\((-?\d{1,3}\.\d{3,15} -?\d{1,3}\.\d{3,15})\)",
        (18, 44),
    ),
    # The Netherlands, Portugal and Brazil, before a town; Japan, after its postal mark.
    exact(
        "POSTCODE",
        0.6,
        r"\d{4}(?: [A-Z]{2}|-\d{3}) [A-Z]|\x02 ?\d",
        r"(?:(?<=, )|(?<=\n))(\d{4} [A-Z]{2}|\d{4,5}-\d{3})(?= [A-Z][a-z]{2})|\x02 ?(\d{3}-\d{4})",
        (12, 9),
    ),
    exact(
        "LOCATION",
        0.7,
        r"\.\d{4,8}, ?-?\d{1,3}\.\d{4}|o ?(?:[\d.]+' ?(?:[\d.]+\" ?)?)?[NS],? ?\d",
        rf"{_DECIMAL_PAIR}|\b{_DEGREES}[NS],? ?{_DEGREES}[EW]\b",
        (26, 22),
    ),
)
