"""Lets many tiny batches share one call of the model, whose cost is mostly by the call."""

from collections.abc import Sequence

from privkit.detection.detector import Detector
from privkit.detection.spans import Cell, Span


class Foresight(Detector):
    """At first it finds nothing, and notes the cells. After `read_noted` it is a true detector."""

    def __init__(self, detector: Detector) -> None:
        vars(self).update(vars(detector), _engine=detector._engine)
        self._noted: dict[Cell, None] = {}
        self._known: dict[Cell, Sequence[Span]] | None = None

    def read_noted(self) -> None:
        cells = list(self._noted)
        self._known = dict(zip(cells, super().detect_cells(cells), strict=True))

    def detect_cells(self, cells: Sequence[Cell]) -> list[Sequence[Span]]:
        if self._known is None:
            self._noted.update(dict.fromkeys(cells))
            return [()] * len(cells)
        if all(map(self._known.__contains__, cells)):
            return [self._known[cell] for cell in cells]
        return super().detect_cells(cells)
