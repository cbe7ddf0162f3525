"""Parquet and Arrow. Workers read their own rows, and give them back as Arrow's own bytes."""

import io
import secrets
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import IO, Any

import pyarrow as pa

from privkit.formats import columnar, locations
from privkit.formats.columnar import ColumnarFile, Storage
from privkit.formats.compression import compress
from privkit.formats.rewriting import long_cells
from privkit.formats.rewriting.pieces import Editor, Piece
from privkit.formats.rewriting.row_ranges import RowRange, plan_ranges
from privkit.formats.sources import Source


@dataclass(frozen=True, kw_only=True)
class Batches(Piece):
    rows: RowRange | bytes = field(repr=False)
    first_row: int
    size: int
    storage: Storage
    empty: bytes = field(repr=False)  # A batch with the file's schema and no rows.

    def rewrite(self, editor: Editor) -> bytes:
        editor.unit = "row"
        [empty] = columnar.from_bytes(self.empty)
        if self.first_row == 1:
            editor.header(empty.schema.names, 0)  # To be counted: a batch brings its own names.
            if empty.schema.metadata:
                editor.note("the schema's metadata was left out, since it can hold values")
        rows = self.rows
        read = columnar.from_bytes(rows) if isinstance(rows, bytes) else rows.read(self.source)
        edited, row = [], self.first_row
        for group in columnar.gathered(read, self.size * 2 // 3):
            count = sum(map(len, group))
            edited.append(columnar.to_bytes(long_cells.edited(group, row, editor)))
            row += count
        return b"".join(edited) or columnar.to_bytes(editor.batch(empty, row))

    def join(self, parts: Iterable[bytes], file: IO[bytes]) -> list[str]:
        batches = chain.from_iterable(map(columnar.from_bytes, parts))
        first = next(batches)
        alike = (_cast(batch, first.schema, self.source) for batch in chain([first], batches))
        if self.compression is None:
            columnar.write_batches(file, first.schema, alike, self.storage)
        elif self.storage.format == "parquet":  # By custom, .parquet.gz names the codec inside.
            storage = replace(self.storage, codec=self.compression)
            columnar.write_batches(file, first.schema, alike, storage)
        else:
            whole = io.BytesIO()
            columnar.write_batches(whole, first.schema, alike, self.storage)
            file.write(compress(whole.getvalue(), self.compression))
        return []


def cut_batches(source: Source, size: int, compression: str | None) -> Iterator[Batches]:
    with columnar.open_columnar(source, may_map=True) as file:
        common: dict[str, Any] = {
            "source": source,
            "compression": compression,
            "size": size,
            "storage": file.storage_of_copy(),
            "empty": columnar.to_bytes(columnar.empty_batch(file.schema)),
        }
        row = 1
        for rows, count, bytes_read in _stretches(file, size):
            yield Batches(**common, rows=rows, first_row=row, bytes_read=bytes_read)
            row += count
        if row == 1:
            yield Batches(**common, rows=b"", first_row=1)


def _stretches(file: ColumnarFile, size: int) -> Iterator[tuple[RowRange | bytes, int, int]]:
    """Rows, their number, and how far into the file they end. A small file is read only once."""
    is_read_here = (
        file.storage.streamed
        or isinstance(file.file, io.BytesIO)
        or locations.is_web(file.source.location)
        or file.size * 8 < size
    )
    if is_read_here:
        for group in columnar.gathered(filter(len, file.batches(size)), size * 2 // 3):
            yield b"".join(map(columnar.to_bytes, group)), sum(map(len, group)), file.file.tell()
        return
    groups = list(file.groups())
    total = sum(rows for rows, _ in groups)
    for rows in plan_ranges(groups, size, secrets.token_hex(8)):
        yield rows, rows.end - rows.start, file.size * rows.end // total


def _cast(batch: pa.RecordBatch, schema: pa.Schema, source: Source) -> pa.RecordBatch:
    try:
        return batch if batch.schema == schema else batch.cast(schema)
    except pa.ArrowException:
        raise source.error(
            "a dictionary column has more entries after scrubbing than its index type allows"
        ) from None
