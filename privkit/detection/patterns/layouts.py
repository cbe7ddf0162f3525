"""Standard records whose fields are known by position: HL7 v2, X12, DICOM, vCard, passports."""

import re
from collections.abc import Iterator

from privkit.detection.lexicon import compiled
from privkit.detection.patterns.scanning import Page, exact, judged
from privkit.detection.spans import Span

_PERSON, _ADDRESS, _PHONE, _DATE = "PERSON", "ADDRESS", "PHONE_NUMBER", "DATE_TIME"
_SEGMENTS = {
    "PID": {
        **dict.fromkeys((2, 3, 4, 18, 19, 20, 21), "ID"),
        **dict.fromkeys((5, 6, 9), _PERSON),
        **dict.fromkeys((7, 29), _DATE),
        **dict.fromkeys((13, 14), _PHONE),
        11: _ADDRESS,
        23: "LOCATION",
    },
    "NK1": {2: _PERSON, 4: _ADDRESS, 5: _PHONE, 6: _PHONE},
    "PV1": {7: _PERSON, 8: _PERSON, 9: _PERSON, 17: _PERSON, 19: "ID", 44: _DATE, 45: _DATE},
    "GT1": {2: "ID", 3: _PERSON, 4: _PERSON, 5: _ADDRESS, 6: _PHONE, 7: _PHONE, 8: _DATE, 12: "ID"},
    "IN1": {8: "ID", 16: _PERSON, 18: _DATE, 19: _ADDRESS, 36: "ID", 49: "ID"},
}
_X12_SEGMENTS = {
    "NM1": {3: _PERSON, 4: _PERSON, 5: _PERSON, 9: "ID"},
    "N3": {1: _ADDRESS, 2: _ADDRESS},
    "N4": {1: "LOCATION", 2: "LOCATION", 3: "POSTCODE"},
    "DMG": {2: _DATE},
}
# How many of a field's components identify; the rest are codes for its type.
_COMPONENTS = {_PERSON: 3, _ADDRESS: 5}


def _parts(text: str, start: int, end: int, marks: str) -> list[tuple[int, int]]:
    parts = compiled(rf"([^{marks}]*)[{marks}]?").finditer(text, start, end)
    return [part.span(1) for part in parts]


@judged(
    {label for fields in _SEGMENTS.values() for label in fields.values()},
    rf"\b(?:{'|'.join(_SEGMENTS)})\|\d*\|",
    rf"\b({'|'.join(_SEGMENTS)})\|\d{{0,4}}\|(?:[^\r\n\"]|\"\"(?=\|)){{1,4000}}+",
    (10, 2),
)
def _hl7_segment(page: Page, match: re.Match[str]) -> Iterator[Span]:
    for number, field in enumerate(_parts(page.plain, *match.span(), "|")):
        if label := _SEGMENTS[match[1]].get(number):
            for repeat in _parts(page.plain, *field, "~"):
                for start, end in _parts(page.plain, *repeat, r"\^")[: _COMPONENTS.get(label, 1)]:
                    if end > start and page.plain[start] != '"':
                        yield Span(start, end, label, 0.9)


@judged(
    {label for fields in _X12_SEGMENTS.values() for label in fields.values()},
    r"\b(?:NM1|N3|N4|DMG)\*",
    r"\b(NM1(?=\*\w{2,3}\*1\*)|N3|N4|DMG)\*[^~\r\n\"]{1,300}+(?=~)",  # *1* is a person
    (4, 304),
)
def _x12_segment(page: Page, match: re.Match[str]) -> Iterator[Span]:
    for number, (start, end) in enumerate(_parts(page.plain, *match.span(), "*")):
        if end > start and (label := _X12_SEGMENTS[match[1]].get(number)):
            yield Span(start, end, label, 0.9)


_DICOM_TYPES = {"PN": _PERSON, "DA": _DATE, "LO": "ID"}


@judged(
    _DICOM_TYPES.values(),
    r"\(00\w\w, ?\w{4}\) ",
    r"\(00(?:10|08(?=.{0,50} PN)), ?\w{4}\) [A-Za-z' ]{0,40}?(PN|DA|LO):? [\[']([^\]'\"\n]{1,80})",
    (14, 60),
)
def _dicom_element(_: Page, match: re.Match[str]) -> Iterator[Span]:
    """A line of a dump that holds a name, or a date or a number of the patient's."""
    yield Span(*match.span(2), _DICOM_TYPES[match[1]], 0.9)


@judged(
    (_PERSON, _ADDRESS),
    r"\n(?:FN|N|ADR)[:;]",
    r"\n(?:FN|N(?=[^\n]{0,200};)|(ADR))(?:;[^\n:\"]{1,80})?:(?! )([^\r\n\"]{1,300})",
    (6, 200),
)
def _vcard_line(page: Page, match: re.Match[str]) -> Iterator[Span]:
    for start, end in _parts(page.plain, *match.span(2), ";"):
        if end > start and not (match[1] is None and page.plain[start].isdigit()):
            yield Span(start, end, _ADDRESS if match[1] else _PERSON, 0.85)


RULES = (
    _hl7_segment,
    _x12_segment,
    _dicom_element,
    _vcard_line,
    exact(_PERSON, 0.85, r";CN=", r";CN=\"?([^\";:@\r\n]{1,80}+)(?=\"?[;:])", (4, 84)),  # iCalendar
    exact(
        "PASSPORT",
        0.85,
        r"[A-Z]<<[A-Z]|\d{7}[MF<]\d{7}",
        r"(?<![\w<])(?=[A-Z\d<]{0,40}(?:[A-Z]<<[A-Z]|\d{7}[MF<]\d{7}))[A-Z\d<]{30,44}(?![\w<])",
        (44, 44),
    ),
)
