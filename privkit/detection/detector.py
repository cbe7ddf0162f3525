"""Records in, spans out."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from privkit.detection import labels, long_texts
from privkit.detection.headers import column_label, read_header
from privkit.detection.settings import Settings
from privkit.detection.spans import Cell, Span
from privkit.detection.stretches import PackedSpans, Stretch
from privkit.detection.vocabulary import ROLE, ROW_KEY, TIMESTAMP
from privkit.errors import UsageError

if TYPE_CHECKING:
    from privkit.detection.engine import Engine

#: The work of a cell besides its text, in characters.
CELL_OVERHEAD = 32


class Detector:
    """Finds identifiers. Thread-safe and picklable; it loads what it needs on first use."""

    def __init__(self, settings: Settings | None = None) -> None:
        self.settings = settings or Settings()
        #: A longer text is read in windows of this many characters.
        self.window = long_texts.window_for(self.settings.model)
        #: A record without a span of these labels is the same after `spread`.
        self.spreading_labels = labels.RECURRING & {*self.settings.thresholds, *self.settings.deny}

    def __reduce__(self) -> tuple[Any, ...]:
        return Detector, (self.settings,)

    def detect(self, records: Sequence[Sequence[Cell]]) -> list[list[list[Span]]]:
        """Spans by record and by cell: sorted, without overlap, in the original's code points."""
        distinct = list(dict.fromkeys(cell for record in records for cell in record))
        known = dict(zip(distinct, self.detect_cells(distinct), strict=True))
        found = [[list(known[cell]) for cell in record] for record in records]
        return [
            list(map(list, self.spread(record, spans))) if len(record) > 1 else spans
            for record, spans in zip(records, found, strict=True)
        ]

    def detect_texts(self, texts: Sequence[str], column: str | None = None) -> list[list[Span]]:
        """The spans of texts that are each a record."""
        return [spans for (spans,) in self.detect([[Cell(text, column)] for text in texts])]

    def detect_cells(self, cells: Sequence[Cell]) -> list[Sequence[Span]]:
        """The spans of each cell by itself."""
        found: list[Sequence[Span]] = []
        first, size = 0, 0
        for index, cell in enumerate(cells):
            size += len(cell.text) + CELL_OVERHEAD
            if size > self.window:
                found += self._engine.find(cells[first:index], are_whole=True)
                first, size = index, len(cell.text)
                if size > self.window:
                    found.append(PackedSpans.of(self.detect_long(cell)))
                    first, size = index + 1, 0
        found += self._engine.find(cells[first:], are_whole=True)
        return found

    def detect_long(self, cell: Cell) -> Iterator[Stretch]:
        """The spans of a text that is longer than a window, a stretch at a time."""
        found = long_texts.read_all(self._engine, cell, self.window, self.settings.language)
        if not self.spreading_labels:
            return found
        from privkit.detection.spreading import spread_in_long_text

        return spread_in_long_text(self._engine, cell.text, found)

    def read_window(self, text: str, start: int, opening: str) -> list[Span]:
        """What `detect_long` has a `LongText` recall of a window. `opening` is how it all began."""
        header = long_texts.header_of(opening, self.settings.language)
        end, margin = start + self.window, long_texts.MARGIN
        return long_texts.read_window(self._engine, Cell(text), start, end, header, margin)

    def spread(
        self, cells: Sequence[Cell], spans: Sequence[Sequence[Span]]
    ) -> Sequence[Sequence[Span]]:
        """One record's spans, with the further mentions of the names among them."""
        if not any(span.label in self.spreading_labels for found in spans for span in found):
            return spans
        from privkit.detection.spreading import spread

        return spread(self._engine, cells, spans, self.window)

    def only(self, thresholds: Mapping[str, float | None]) -> "Detector":
        """A detector of just these labels, made at once from what this one has loaded.

        They are taken from its own labels, those of its lists and recognizers included. Dropping
        labels from merged spans would not do: an email inside a URL would be lost with it.
        """
        unloaded = sorted(
            labels.ALL.intersection(thresholds) - {*self.settings.thresholds, *self.settings.deny}
        )
        if unloaded:
            raise UsageError(f"this detector does not look for {', '.join(unloaded)}")
        detector = Detector(replace(self.settings, thresholds=dict(thresholds)))
        detector._engine = self._engine.only(detector.settings)
        return detector

    def column_label(self, column: str) -> str | None:
        """The label that a header may give its cells under these settings, or None.

        A doubtful header such as `account` or `cell` counts, since some of its numbers would go.
        """
        kind = read_header(column, self.settings.language).kind
        label: str | None
        if kind in labels.NUMBERS or kind in ("PHONE_NUMBER", "POSTCODE"):
            label = kind
        elif kind in (ROLE, ROW_KEY, TIMESTAMP) and not self.leaves(column):
            label = "DATE_TIME" if kind == TIMESTAMP else "ID"
        else:
            label = column_label(column, self.settings.language)
        return label if label in self.settings.thresholds else None

    def leaves(self, column: str) -> bool:
        """Whether a column holds machine timestamps or row keys that these settings leave."""
        kind = read_header(column, self.settings.language).kind
        if kind == TIMESTAMP:
            return self.settings.keep_timestamps
        return kind == ROW_KEY and self.settings.keep_row_keys

    @cached_property
    def _engine(self) -> "Engine":
        from privkit.detection.engine import Engine

        return Engine(self.settings)
