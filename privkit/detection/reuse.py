"""Detectors that give what another gives, for less work."""

import zlib
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import count
from typing import Any

from privkit.detection.detector import CELL_OVERHEAD, Detector
from privkit.detection.spans import Cell, Span
from privkit.long_text import LongText


class _Around(Detector):
    def __init__(self, detector: Detector) -> None:
        vars(self).update(vars(detector), _engine=detector._engine)
        self._inner = detector


class Foresight(_Around):
    """Lets many tiny batches share a call of the model, whose cost is mostly by the call.

    At first it finds nothing, and notes the cells. After `read_noted` it is a true detector.
    """

    def __init__(self, detector: Detector) -> None:
        super().__init__(detector)
        self._noted: dict[Cell, None] = {}
        self._known: dict[Cell, Sequence[Span]] | None = None

    def read_noted(self) -> None:
        cells = list(self._noted)
        self._known = dict(zip(cells, self._inner.detect_cells(cells), strict=True))

    def detect_cells(self, cells: Sequence[Cell]) -> list[Sequence[Span]]:
        if self._known is None:
            self._noted.update(dict.fromkeys(cells))
            return [()] * len(cells)
        if all(map(self._known.__contains__, cells)):
            return [self._known[cell] for cell in cells]
        return self._inner.detect_cells(cells)


class Journal(_Around):
    """Takes a call of over `size` characters in steps, so that the same calls can be resumed.

    `recall(name, number, find)` gives what `find` gave for that step before, or else calls it.
    A name tells a step's place and lengths, and nothing of its text.
    """

    def __init__(
        self,
        detector: Detector,
        size: int,
        recall: Callable[[str, int, Callable[[], list[Any]]], list[Any]],
    ) -> None:
        super().__init__(detector)
        self._size, self._recall, self._steps = size, recall, count()

    def detect_cells(self, cells: Sequence[Cell]) -> list[Sequence[Span]]:
        if sum([len(text) for text, _ in cells]) <= self._size:
            return self._inner.detect_cells(cells)
        found: list[Sequence[Span]] = []
        for step in self._steps_of(cells):
            name, find = str(next(self._steps)), partial(self._inner.detect_cells, step)
            text: object = step[0].text
            if isinstance(text, LongText):
                text.recall = partial(self._recall, name)
                found += find()
            else:
                lengths = zlib.crc32(repr([len(text) for text, _ in step]).encode())
                saved = self._recall(name, lengths, partial(_as_lists, find))
                found += [list(map(Span._make, spans)) for spans in saved]
        return found

    def _steps_of(self, cells: Sequence[Cell]) -> Iterator[Sequence[Cell]]:
        """Runs of at most a window. A longer cell is a step by itself."""
        first, size = 0, 0
        for index, (text, _) in enumerate(cells):
            size += len(text) + CELL_OVERHEAD
            if size > self.window and index > first:
                yield cells[first:index]
                first, size = index, len(text) + CELL_OVERHEAD
        yield cells[first:]


def _as_lists(find: Callable[[], list[Sequence[Span]]]) -> list[list[Span]]:
    return list(map(list, find()))
