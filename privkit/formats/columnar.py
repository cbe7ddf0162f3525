"""Parquet and Arrow files, read and written as record batches."""

import io
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from typing import IO, Any, cast

import pyarrow as pa
import pyarrow.parquet as pq

from privkit.formats import locations
from privkit.formats.sources import Source, check_expansion

_ROW_GROUP_BYTES = 16 << 20
_MOST_BATCH_ROWS = 65536
_LONG_VALUE_BYTES = 256
_PACKED = pa.ipc.IpcWriteOptions(compression="lz4", use_threads=False)


@dataclass(frozen=True)
class Storage:
    """How a file is stored, so that its copy can be stored alike."""

    format: str
    codec: str = "snappy"
    streamed: bool = False  # Arrow's stream format, which has no footer.
    # Columns of short values. Long ones gain nothing from a dictionary or from statistics, which
    # would take several copies of each. None is all columns.
    indexed: tuple[str, ...] | None = None


@dataclass(frozen=True)
class ColumnarFile:
    source: Source
    schema: pa.Schema
    storage: Storage
    reader: Any
    file: IO[bytes]
    size: int
    is_mapped: bool = False  # What has been read stays in memory until the file is closed.

    def batches(
        self, size: int, columns: Sequence[str] | None = None, *, first_group: int = 0
    ) -> Iterator[pa.RecordBatch]:
        """Batches of about `size` bytes, from the start of one of `groups`."""
        if self.storage.format == "parquet":
            for group in range(first_group, self.reader.num_row_groups):
                yield from self._row_group(group, size, columns)
            return
        for batch in self._stored_batches(first_group):
            yield from _sliced(batch if columns is None else batch.select(columns), size)

    def groups(self) -> Iterator[tuple[int, int]]:
        """The rows and the unpacked bytes of each row group or stored batch."""
        if self.storage.format != "parquet":
            return ((batch.num_rows, own_bytes(batch)) for batch in self._stored_batches(0))
        groups = map(self.reader.metadata.row_group, range(self.reader.num_row_groups))
        return ((group.num_rows, group.total_byte_size) for group in groups)

    def storage_of_copy(self) -> Storage:
        if self.storage.format != "parquet":
            return self.storage
        return replace(self.storage, indexed=_short_columns(self.reader.metadata))

    def _stored_batches(self, first: int) -> Iterable[pa.RecordBatch]:
        if self.storage.streamed:
            return cast(Iterable[pa.RecordBatch], self.reader)
        return map(self.reader.get_batch, range(first, self.reader.num_record_batches))

    def _row_group(
        self, group: int, size: int, columns: Sequence[str] | None = None
    ) -> Iterator[pa.RecordBatch]:
        details = self.reader.metadata.row_group(group)
        chunks = [details.column(index) for index in range(details.num_columns)]
        stored = sum(chunk.total_compressed_size for chunk in chunks)
        check_expansion(self.source, stored, details.total_byte_size)
        rows = size * details.num_rows // max(details.total_byte_size, 1)
        # The footer counts a repeated text once, so only decoding tells a batch's true size.
        rows = max(1, min(rows, _MOST_BATCH_ROWS, max(size // 1024, 64)))
        for batch in self.reader.iter_batches(rows, [group], columns, use_threads=False):
            yield from _sliced(batch, size)


@contextmanager
def open_columnar(source: Source, *, may_map: bool = False) -> Iterator[ColumnarFile]:
    """With `may_map`, a local Arrow file's huge batches are not read until their rows are."""
    with source.open_seekable() as file, naming_damage(source), ExitStack() as stack:
        size = file.seek(0, io.SEEK_END)
        file.seek(0)
        if source.format == "parquet":
            reader = pq.ParquetFile(file, buffer_size=1 << 20, pre_buffer=False)
            storage = Storage("parquet", _codec(reader.metadata))
            yield ColumnarFile(source, reader.schema_arrow, storage, reader, file, size)
            return
        streamed = file.read(6) != b"ARROW1"
        file.seek(0)
        reader = pa.ipc.open_stream(file) if streamed else pa.ipc.open_file(file)
        is_local = isinstance(file, io.BufferedReader) and not locations.is_url(source.location)
        is_mapped = may_map and is_local and not streamed
        if is_mapped := is_mapped and size > reader.num_record_batches * _ROW_GROUP_BYTES:
            reader = pa.ipc.open_file(stack.enter_context(pa.memory_map(source.location)))
        storage = Storage("arrow", streamed=streamed)
        yield ColumnarFile(source, reader.schema, storage, reader, file, size, is_mapped)


def write_batches(
    file: IO[bytes], schema: pa.Schema, batches: Iterable[pa.RecordBatch], storage: Storage
) -> None:
    """Statistics and dictionaries are made anew, from these batches alone."""
    if storage.format == "parquet":
        indexed = storage.indexed is None or list(storage.indexed)
        options = {"use_dictionary": indexed, "write_statistics": indexed}
        with pq.ParquetWriter(file, schema, compression=storage.codec, **options) as writer:
            for group in gathered(batches, _ROW_GROUP_BYTES):
                writer.write_table(pa.Table.from_batches(group, schema))
                release_memory()
    elif storage.streamed:
        with pa.ipc.new_stream(file, schema) as writer:
            for batch in batches:
                writer.write_batch(batch)
    else:
        unifying = pa.ipc.IpcWriteOptions(unify_dictionaries=True)
        with pa.ipc.new_file(file, schema, options=unifying) as writer:
            if "dictionary<" in schema.to_string():  # This format has one dictionary a column.
                writer.write_table(pa.Table.from_batches(batches, schema))
            else:
                for batch in batches:
                    writer.write_batch(batch)


def release_memory() -> None:
    """Give back what Arrow and the C library have freed. Neither can reuse what the other keeps."""
    pa.default_memory_pool().release_unused()
    pa.system_memory_pool().release_unused()


def empty_batch(schema: pa.Schema) -> pa.RecordBatch:
    return pa.RecordBatch.from_arrays([pa.nulls(0, kind) for kind in schema.types], schema=schema)


def to_bytes(batch: pa.RecordBatch) -> bytes:
    """A batch for another process. Pickling a slice would send all that it was cut from."""
    sink = io.BytesIO()
    # Repeated texts can be far larger than in the file. One huge row is better left uncopied.
    with pa.ipc.new_stream(
        sink, batch.schema, options=_PACKED if len(batch) > 1 else None
    ) as writer:
        writer.write_batch(batch)
    return sink.getvalue()


def from_bytes(data: bytes) -> Iterator[pa.RecordBatch]:
    """The batches that `to_bytes` gave, one after another. Their schemas may differ."""
    file = pa.BufferReader(data)
    while file.tell() < len(data):
        yield from pa.ipc.open_stream(file, options=pa.ipc.IpcReadOptions(use_threads=False))


def _sliced(batch: pa.RecordBatch, size: int) -> Iterator[pa.RecordBatch]:
    if batch.num_rows > 1 and own_bytes(batch) > size * 3 // 2:
        yield from _sliced(batch.slice(0, batch.num_rows // 2), size)
        yield from _sliced(batch.slice(batch.num_rows // 2), size)
    else:
        yield batch


def own_bytes(batch: pa.RecordBatch) -> int:
    """The size without dictionaries, which every slice shares and so never shrink."""
    return sum(
        len(column) * 16 if "dictionary<" in str(column.type) else column.nbytes
        for column in batch.columns
    )


def gathered(batches: Iterable[pa.RecordBatch], size: int) -> Iterator[list[pa.RecordBatch]]:
    """Runs of about `size` bytes. A batch that is as large by itself stands alone."""
    group: list[pa.RecordBatch] = []
    held = 0
    for batch in batches:
        if group and own_bytes(batch) >= size:
            yield group
            group, held = [], 0
        group.append(batch)
        held += own_bytes(batch)
        del batch  # So that the caller can free it.
        if held >= size:
            yield group
            group, held = [], 0
    if group:
        yield group


def _short_columns(metadata: Any) -> tuple[str, ...] | None:
    """None if no column has long values."""
    paths = [metadata.schema.column(index).path for index in range(metadata.num_columns)]
    short = dict.fromkeys(paths)
    for group in map(metadata.row_group, range(metadata.num_row_groups)):
        for chunk in map(group.column, range(group.num_columns)):
            if chunk.total_uncompressed_size > (chunk.num_values + 1) * _LONG_VALUE_BYTES:
                short.pop(chunk.path_in_schema, None)
    return tuple(short) if len(short) < len(paths) else None


def _codec(metadata: Any) -> str:
    if not (metadata.num_row_groups and metadata.num_columns):
        return "snappy"
    codec = metadata.row_group(0).column(0).compression.lower()
    return str(codec) if codec in ("gzip", "zstd", "brotli", "lz4") else "snappy"


@contextmanager
def naming_damage(source: Source) -> Iterator[None]:
    """Arrow's own messages can quote a value."""
    try:
        yield
    except (pa.ArrowException, OSError) as error:
        if getattr(error, "errno", None) or isinstance(error, MemoryError):
            raise
        raise source.error(f"it is not {source.format}, or it is damaged or cut short") from None
