"""Carry the names that were found in a record to their other mentions."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence

from privkit.detection import labels, long_texts
from privkit.detection.engine import Engine, in_original
from privkit.detection.merging import merge
from privkit.detection.names.recurrence import Names
from privkit.detection.normalising import Normalised, normalise
from privkit.detection.spans import Cell, Span
from privkit.detection.stretches import PackedSpans, Stretch, stretches


def spread(
    engine: Engine, cells: Sequence[Cell], spans: Sequence[Sequence[Span]], window: int
) -> list[Sequence[Span]]:
    """The record's spans with the mentions merged in."""
    names = Names()
    for (text, _), found in zip(cells, spans, strict=True):
        if len(text) <= window:
            _learn(names, text, found)
        elif found:
            for stretch in stretches(text, found):
                _learn(names, stretch.text, stretch.spans)
    return [
        _with_mentions(engine, names, text, found)
        if len(text) <= window
        else PackedSpans.of(_completed(engine, names, stretches(text, found)))
        for (text, _), found in zip(cells, spans, strict=True)
    ]


def spread_in_long_text(engine: Engine, text: str, found: Iterator[Stretch]) -> Iterator[Stretch]:
    """Section by section, so that a text of any length takes a bounded memory."""
    while True:
        names = Names()
        held: deque[tuple[slice, PackedSpans]] = deque()
        for start, part, spans in found:
            _learn(names, part, spans)
            held.append((slice(start, start + len(part)), PackedSpans(spans)))
            if start + len(part) - held[0][0].start >= long_texts.SECTION:
                break
        if not held:
            return
        while held:
            place, packed = held.popleft()
            part = text[place]
            yield Stretch(
                place.start, part, list(_with_mentions(engine, names, part, list(packed)))
            )


def _completed(engine: Engine, names: Names, found: Iterable[Stretch]) -> Iterator[Stretch]:
    for start, text, spans in found:
        yield Stretch(start, text, list(_with_mentions(engine, names, text, spans)))


def _learn(names: Names, text: str, spans: Sequence[Span]) -> None:
    if recurring := [span for span in spans if span.label in labels.RECURRING]:
        clean = normalise(text)
        names.learn(clean.text, _located(clean, recurring))


def _with_mentions(
    engine: Engine, names: Names, text: str, spans: Sequence[Span]
) -> Sequence[Span]:
    if not names:
        return spans
    clean = normalise(text)
    mentions = engine.unless_allowed(clean.text, names.mentions(clean.text, _located(clean, spans)))
    return merge([*spans, *in_original(mentions, clean, text)]) if mentions else spans


def _located(clean: Normalised, spans: Sequence[Span]) -> Sequence[Span]:
    if not clean.maps:
        return spans
    return [Span(*clean.locate(start, end), label, score) for start, end, label, score in spans]
