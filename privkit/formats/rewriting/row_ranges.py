"""Rows of a Parquet or Arrow file that any process can read for itself.

A row group can only be decoded from its start, and is often a thousand shards long. So each worker
keeps its place in the file from one range to the next, and passes over the rows of the others.
"""

import threading
from collections.abc import Generator, Iterable, Iterator
from dataclasses import dataclass, replace

import pyarrow as pa

from privkit.formats import columnar
from privkit.formats.sources import Source

# A footer counts a repeated text once, so no row is taken to be less work than this many bytes.
_LEAST_ROW_BYTES = 32
_MOST_MAPPED_BYTES = 64 << 20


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
        if place is None or not place.leads_to(self):
            place = _Place(source, self)
        while place.row < self.end:
            batch = place.advance(self.start if place.row < self.start else self.end)
            if place.row > self.start:
                yield batch
        if not self.is_last:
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
    def __init__(self, source: Source, first: RowRange) -> None:
        self.row, self._reading = first.group_start, first.reading
        self._source = source
        self._mapped_bytes = [0]
        self._batches = _batches(source, first, self._mapped_bytes)
        self._rest: pa.RecordBatch | None = None

    def leads_to(self, rows: RowRange) -> bool:
        is_on_the_way = self._reading == rows.reading and rows.group_start <= self.row <= rows.start
        return is_on_the_way and self._mapped_bytes[0] < _MOST_MAPPED_BYTES

    def advance(self, end: int) -> pa.RecordBatch:
        """The next rows, none of them past `end`."""
        batch = next(self._batches, None) if self._rest is None else self._rest
        if batch is None:
            raise self._source.error("it has fewer rows than its footer says")
        count = min(len(batch), end - self.row)
        self._rest = batch.slice(count) if count < len(batch) else None
        self.row += count
        return batch.slice(0, count)


def _batches(
    source: Source, first: RowRange, mapped_bytes: list[int]
) -> Generator[pa.RecordBatch, None, None]:
    with columnar.open_columnar(source, may_map=True) as file:
        row = first.group_start
        for batch in file.batches(first.batch_size, first_group=first.group):
            row += len(batch)
            if file.is_mapped and row > first.start:
                mapped_bytes[0] += batch.nbytes
            yield batch


_kept = threading.local()
