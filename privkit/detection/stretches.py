"""A long text and its spans, a stretch at a time, so that neither is ever held twice."""

import re
import sys
from array import array
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from privkit.detection.spans import Span, moved

_SIZE = 1 << 16
# The last of these ends no word and no encrypted token.
_BREAKS = (("\n", 4096), (r"\s", 4096), (r"[^\w<>:-]", 1 << 20))


class Stretch(NamedTuple):
    """A part of a text that no span crosses. Its spans count from its own start."""

    start: int
    text: str
    spans: list[Span]


class PackedSpans(Sequence[Span]):
    """A fifth of the size of a list of spans."""

    def __init__(self, spans: Iterable[Span] = ()) -> None:
        self._columns: tuple[Any, ...] = array("q"), array("q"), [], array("d")
        self.extend(spans)

    @classmethod
    def of(cls, stretches: Iterable[Stretch]) -> "PackedSpans":
        packed = cls()
        for stretch in stretches:
            packed.extend(moved(stretch.spans, stretch.start))
        return packed

    def extend(self, spans: Iterable[Span]) -> None:
        if columns := list(zip(*spans, strict=True)):
            # Spans that were read from a file each have their own copy of their label.
            columns[2] = tuple(map(sys.intern, columns[2]))
            for column, values in zip(self._columns, columns, strict=True):
                column.extend(values)

    def __len__(self) -> int:
        return len(self._columns[0])

    def __iter__(self) -> Iterator[Span]:
        return map(Span._make, zip(*self._columns, strict=True))

    def __getitem__(self, index: Any) -> Any:
        values = (column[index] for column in self._columns)
        return list(map(Span, *values)) if isinstance(index, slice) else Span(*values)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and list(self) == list(other)


def stretches(text: str, spans: Iterable[Span]) -> Iterator[Stretch]:
    coming = iter(spans)
    following = next(coming, None)

    def starting_before(end: int) -> list[Span]:
        nonlocal following
        taken = []
        while following and following.start < end:
            taken.append(following)
            following = next(coming, None)
        return taken

    return cut(text, starting_before)


def cut(text: str, starting_before: Callable[[int], list[Span]]) -> Iterator[Stretch]:
    """`starting_before` gives each span once. The text's length need not be known yet."""
    start = 0
    while text[start : start + 1]:
        end = _break_from(text, start + _SIZE)
        spans = starting_before(end)
        while spans and spans[-1].end > end:
            end = _break_from(text, spans[-1].end)
            spans += starting_before(end)
        yield Stretch(start, text[start:end], moved(spans, -start))
        start = end


def _break_from(text: str, place: int) -> int:
    for pattern, reach in _BREAKS:
        if match := re.search(pattern, text[place : place + reach]):
            return place + match.start()
    return place
