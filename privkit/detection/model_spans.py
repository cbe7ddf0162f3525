"""Fit a name model's spans to the text around them, and to what the patterns know."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise

from privkit.detection import labels
from privkit.detection.doubts import is_a_label
from privkit.detection.lexicon import compiled
from privkit.detection.merging import merge
from privkit.detection.patterns import Page
from privkit.detection.patterns.cues import UNITS
from privkit.detection.spans import Span

# A pattern knows where a span of any other label ends better than the model does.
_OPEN_ENDED = labels.RECURRING | labels.SPECIAL | {"ADDRESS"}

# Quotes, line breaks, brackets and a delimiter with no space after it are syntax.
_MARKS = r"\"\n\r\t{}<>|;=\\"
_SYNTAX = rf"[{_MARKS}]|[,:](?! )"
_PIECE = rf"[^{_MARKS},: ](?:[^{_MARKS},:]|[,:](?= ))*"

_ADDRESS_PART = (
    r"[, -]{1,3}((?:[A-Z\d#][\w/-]{0,20}+|No\.)(?:,? [A-Z\d#][\w/-]{0,20}+\.?){0,3})[, -]{1,3}"
)
_LEAD_IN = r"[A-Za-z]+ [a-z]{1,3} |[A-Za-z]{1,3}\.? "
_AFTER_A_NAME = (
    r"(?P<PERSON>(?: (?=[A-Za-z]{0,12}[^\W\d_A-Za-z])[^\W\d_a-z][^\W\d_]{1,12}\b){1,3})"
    r"| \((?P<ID>(?:#|[A-Z]{1,3}-?)\d{4,10})\)"
)
_CODE_AFTER = (
    rf"(?:,| -)? (\d{{5}}(?:-\d{{4}})?|\d{{6}}|\d{{3}}-\d{{4}})(?![\w-]|[.,]\d| (?i:{UNITS})\b)"
)
_CODE_BEFORE = r"(?<![\w.,$-])(?:(\d{5})(?:,| -)?|(\d-\d\d?-\d\d?),?) \Z"  # or a block in Japan


def fit(page: Page, guessed: Sequence[Span], matched: Sequence[Span]) -> Iterator[Span]:
    """Cut at syntax and at matches, and add the numbers that belong to a place."""
    text = page.plain
    exact = merge(span for span in matched if span.label not in _OPEN_ENDED)
    ends = [span.end for span in exact]
    yield from _between_places(text, [*guessed, *matched])
    for span in guessed:
        start, end, label, _ = span
        if label in ("LOCATION", "ADDRESS") and (code := _number_beside(text, start, end)):
            yield code
        elif label == "PERSON":
            yield from _after_a_name(page, span)
        index = bisect_right(ends, start)
        if index < len(exact) and _is_misread(text, span, exact[index]):
            continue
        while index < len(exact) and exact[index].start < end:
            yield from _pieces(page, span, start, exact[index].start)
            start = exact[index].end
            index += 1
        if start == span.start and not compiled(_SYNTAX).search(text, start, end):
            yield span
        else:
            yield from _pieces(page, span, start, end)


def _between_places(text: str, spans: list[Span]) -> Iterator[Span]:
    """The parts of an address that were passed over between two that were found."""
    places = merge(span for span in spans if span.label in labels.PLACES)
    for first, second in pairwise(places):
        gap = compiled(_ADDRESS_PART).fullmatch(text, first.end, second.start)
        if gap and "ADDRESS" in (first.label, second.label):
            yield Span(*gap.span(1), "ADDRESS", min(first.score, second.score))


def _after_a_name(page: Page, name: Span) -> Iterator[Span]:
    """Further words of the name that have accents, as in Vietnamese, or the person's number."""
    if more := compiled(_AFTER_A_NAME, re.UNICODE).match(page.text, name.end):
        if more["ID"]:
            yield Span(*more.span("ID"), "ID", 0.6)
        elif more["PERSON"].istitle():
            yield name._replace(start=name.end - 1, end=more.end())


def _is_misread(text: str, guess: Span, match: Span) -> bool:
    """Whether a supposed address is a date or a number with a short word or two before it."""
    return (
        guess.label == "ADDRESS"
        and match.label not in labels.PLACES
        and guess.start < match.start < guess.end <= match.end
        and bool(compiled(_LEAD_IN).fullmatch(text, guess.start, match.start))
    )


def _number_beside(text: str, start: int, end: int) -> Span | None:
    code = compiled(_CODE_AFTER).match(text, end)
    if code is None and text[max(start - 4, 0) : start].rstrip(", -")[-1:].isdigit():
        code = compiled(_CODE_BEFORE).search(text, max(start - 9, 0), start)
    if code is None or code[0].rstrip(", -").endswith("0000"):
        return None
    return Span(*code.span(code.lastindex or 0), "POSTCODE" if code[1] else "ADDRESS", 0.6)


def _pieces(page: Page, span: Span, start: int, end: int) -> Iterator[Span]:
    for piece in compiled(_PIECE).finditer(page.plain, start, max(start, end)):
        written = piece[0].rstrip(" ,:(")
        is_label = span.label == "ADDRESS" and is_a_label(
            page, piece.start(), piece.start() + len(written)
        )
        if compiled(r"[\w\x7f]").search(written) and not is_label:
            yield span._replace(start=piece.start(), end=piece.start() + len(written))
