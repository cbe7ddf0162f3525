"""Rows of a Parquet or Arrow file that any process can read for itself.

A row group can only be decoded from its start, and is often a thousand shards long. So each worker
keeps its place in the file from one range to the next, and passes over the rows of the others.
"""

import math
import threading
import weakref
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, replace
from itertools import chain

import pyarrow as pa

from privkit.formats import columnar
from privkit.formats.sources import Source

# A footer counts a repeated text once, so no row is taken to be less work than this many bytes.
_LEAST_ROW_BYTES = 32
_MOST_HELD_BYTES = 16 << 20


@dataclass(frozen=True)
class RowRange:
    """Rows `start:end` of the file. The first of them is in `group`, which has `group_start`."""

    start: int
    end: int
    group: int
    group_start: int
    batch_size: int
    reading: str  # Tells this reading of the file from any other.
    is_last: bool = False

    def read(self, source: Source) -> Iterator[pa.RecordBatch]:
        place: _Place | None = vars(_kept).pop("place", None)
        row = self.start
        while row < self.end:
            if place is None or not place.leads_to(row, self):
                place = _Place(source, self)
            held = [place.rows(row, self.end)]
            row += len(held[0])
            yield held.pop()  # A variable would keep a huge row in memory while it is edited.
        if place and not self.is_last:
            _kept.place = place


def plan_ranges(groups: Iterable[tuple[int, int]], size: int, reading: str) -> Iterator[RowRange]:
    """Ranges of about `size` bytes, from each group's number of rows and of bytes."""
    planned: RowRange | None = None
    row, room = 0, 0.0
    for group, (rows, group_bytes) in enumerate(groups):
        group_start, group_end = row, row + rows
        row_bytes = max(group_bytes / max(rows, 1), _LEAST_ROW_BYTES)
        while row < group_end:
            if planned is None or room < row_bytes:
                if planned:
                    yield planned
                planned, room = RowRange(row, row, group, group_start, size, reading), size
            count = min(group_end - row, max(1, int(room / row_bytes)))
            row, room = row + count, room - count * row_bytes
            planned = replace(planned, end=row)
    if planned:
        yield replace(planned, is_last=True)


class _Place:
    """An open file, and the next row that it will give."""

    def __init__(self, source: Source, first: RowRange) -> None:
        self._source, self._reading, self._row = source, first.reading, first.group_start
        self._open = ExitStack()
        weakref.finalize(self, self._open.close)
        file = self._open.enter_context(columnar.open_columnar(source, may_map=True))
        self._is_mapped = file.is_mapped
        self._batches = file.batches(first.batch_size, first_group=first.group)
        self._rest: pa.RecordBatch | None = None
        self._held_bytes = 0
        self._end: float = math.inf  # Of the rows that it can still give.

    def leads_to(self, row: int, rows: RowRange) -> bool:
        return self._reading == rows.reading and rows.group_start <= self._row <= row < self._end

    def rows(self, start: int, end: int) -> pa.RecordBatch:
        """The first few of rows `start:end`."""
        while self._row < start:
            self._next_rows(start)
        batch = self._next_rows(end)
        # A decoder keeps buffers of several times its largest row, and a map all that was read.
        self._held_bytes = columnar.own_bytes(batch) + self._held_bytes * self._is_mapped
        if self._held_bytes > _MOST_HELD_BYTES and self._end == math.inf:
            self._close_early()
        return batch

    def _close_early(self) -> None:
        """Keeps a copy of the next rows, since reaching them again means decoding the huge one."""
        copies, room, self._end = [], _MOST_HELD_BYTES, self._row
        with columnar.naming_damage(self._source):
            for batch in chain([] if self._rest is None else [self._rest], self._batches):
                if (room := room - columnar.own_bytes(batch)) < 0:
                    break
                copies.append(columnar.to_bytes(batch))
                self._end += len(batch)
        self._batches, self._rest = chain.from_iterable(map(columnar.from_bytes, copies)), None
        self._open.close()

    def _next_rows(self, end: int) -> pa.RecordBatch:
        with columnar.naming_damage(self._source):
            batch = next(self._batches, None) if self._rest is None else self._rest
        if batch is None:
            raise self._source.error("it has fewer rows than its footer says")
        count = min(len(batch), end - self._row)
        self._rest = batch.slice(count) if count < len(batch) else None
        self._row += count
        return batch.slice(0, count)


_kept = threading.local()
