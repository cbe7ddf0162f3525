"""Fills in the spans of a batch's fields. Each distinct text is shown to the detector once."""

from collections.abc import Callable, Iterable, Sequence
from itertools import compress, islice

from privkit.detection import Cell, Detector, Span
from privkit.scrubbing.pairs import split_by_neighbour
from privkit.scrubbing.spreading import Distinct, spread
from privkit.scrubbing.tokens import LOOKALIKE, TOKEN_LIKE
from privkit.scrubbing.walking.fields import Field, Kind
from privkit.scrubbing.walking.places import Place

#: Gives the ranges of a text that restoring would take for stand-ins.
Lookalikes = Callable[[str], Iterable[tuple[int, int]]]

_SAMPLE = {"date": "2001-02-13", "timestamp": "2001-02-13 04:05:06"}


def find(detector: Detector, fields: Sequence[Field]) -> None:
    fields, hand_back = split_by_neighbour(detector, fields)
    distinct = [
        Distinct(field, list(filter(None, dict.fromkeys(field.texts))), {}) for field in fields
    ]
    cells = [
        Cell(text, column)
        for field, texts, _ in distinct
        if not field.is_name and not field.place.label
        for column in [field.place.column]
        for text in texts
    ]
    detected = iter(detector.detect_cells(cells))
    for field, texts, hits in distinct:
        spans: Sequence[Sequence[Span]]
        if field.is_name:
            spans = [field.place.name_spans]
        elif field.place.label:
            spans = find_alone(detector, field.place, texts)
        else:
            spans = list(islice(detected, len(texts)))
        hits.update(compress(zip(texts, spans, strict=True), spans))
        field.spans = list(map(hits.get, field.texts)) if hits else []
    if len(fields) > 1 or any(map(_has_record_twice, fields)):
        spread(detector, distinct)
    hand_back()


def _has_record_twice(field: Field) -> bool:
    return not isinstance(field.records, range) and len(set(field.records)) < len(field.records)


def find_alone(detector: Detector, place: Place, texts: Sequence[str]) -> list[list[Span]]:
    if label := place.label:
        return [_whole(text, label) for text in texts]
    return detector.detect_texts(texts, place.column) if texts else []


def _whole(text: str, label: str) -> list[Span]:
    start, end = len(text) - len(text.lstrip()), len(text.rstrip())
    return [Span(start, end, label, 1.0)] if start < end else []


def reads(detector: Detector, place: Place, kind: Kind) -> bool:
    """Whether a typed column is read as text. Its header decides, never its values."""
    if place.is_named:
        return True
    if kind == "number":
        return place.column is not None and detector.column_label(place.column) is not None
    return bool(detector.detect_texts([_SAMPLE[kind]], place.column)[0])


def token_lookalikes(text: str) -> list[tuple[int, int]]:
    return [match.span() for match in TOKEN_LIKE.finditer(str(text))] if ":pk" in text else []


def mark_lookalikes(fields: Iterable[Field], lookalikes: Lookalikes) -> None:
    for field in fields:
        ranges = {text: list(lookalikes(text)) for text in set(field.texts) if text}
        if any(ranges.values()):
            field.spans = [
                with_lookalikes(spans or (), ranges[text]) if text else None
                for text, spans in zip(
                    field.texts, field.spans or [None] * len(field.texts), strict=True
                )
            ]


def with_lookalikes(spans: Sequence[Span], ranges: Iterable[tuple[int, int]]) -> Sequence[Span]:
    """`spans`, widened to cover `ranges` too, so that restoring gives those back as they were."""
    extra = [Span(start, end, LOOKALIKE, 1.0) for start, end in ranges]
    if not extra:
        return spans
    merged: list[Span] = []
    for span in sorted([*spans, *extra], key=lambda span: (span.start, -span.end)):
        if not merged or span.start >= merged[-1].end:
            merged.append(span)
        elif span.end > merged[-1].end:
            merged[-1] = Span(merged[-1].start, span.end, LOOKALIKE, 1.0)
    return merged
