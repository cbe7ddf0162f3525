"""Any file that holds a table, as a stream of Arrow record batches."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from itertools import chain, filterfalse
from typing import TYPE_CHECKING

from privkit.formats import asides, delimited, headers, json_tables, locations
from privkit.formats.dialects import Dialect
from privkit.formats.encodings import Encoding
from privkit.formats.kinds import COLUMNAR, DELIMITED, ReadOptions
from privkit.formats.sources import Source
from privkit.formats.text import open_text

if TYPE_CHECKING:
    import pyarrow as pa

_BATCH_BYTES = 16 << 20
_SHEET_ROWS = 65536


@dataclass(frozen=True)
class Table:
    """A table in a file. Unless it is `typed`, every column is a string and nothing is inferred."""

    name: str
    format: str
    schema: "pa.Schema"
    dialect: Dialect | None
    encoding: Encoding | None
    _batches: Callable[[], Iterator["pa.RecordBatch"]] = field(repr=False)

    @property
    def names(self) -> list[str]:
        return list(self.schema.names)

    @property
    def typed(self) -> bool:
        return self.format in COLUMNAR

    @property
    def semicolons(self) -> bool:
        """Such files come from countries where 1.234 is as likely a thousand as one."""
        return self.dialect is not None and self.dialect.delimiter == ";"

    def batches(self) -> Iterator["pa.RecordBatch"]:
        """The records, streamed from the start. There is always at least one batch."""
        import pyarrow as pa

        batches = self._batches()
        first = next(batches, None)
        yield pa.RecordBatch.from_pylist([], self.schema) if first is None else first
        yield from batches

    def read(self) -> "pa.Table":
        import pyarrow as pa

        return pa.Table.from_batches(self.batches(), self.schema)


@dataclass(frozen=True)
class _Opened:
    names: Sequence[str]
    read: Callable[[Sequence[int]], Iterator[list["pa.Array"]]]
    types: Sequence["pa.DataType"] | None = None
    dialect: Dialect | None = None
    encoding: Encoding | None = None


def open_table(
    location: locations.Location,
    options: ReadOptions | None = None,
    *,
    columns: Sequence[str] | None = None,
    fixed: bool = False,
    naming: Sequence[str] = (),
) -> Table:
    """Open a table, or only its `columns`, leaving out the rows that are not records.

    With `fixed`, no record changes how another is read: the layout comes from the first row that
    names the `columns`, or else those in `naming`, and the encoding is never guessed from the
    records. A private statistic needs this, or one person could change every cell. A record that
    is malformed is still an error.
    """
    import pyarrow as pa

    source = Source.at(location, options or ReadOptions(), piped_format="csv")
    if source.format not in _OPENERS:
        raise source.error("it is plain text, not a table; give --input-format if it is one")
    opener = _OPENERS[source.format]
    is_json = source.format in ("json", "jsonl")
    sought = naming if columns is None and not is_json else columns
    with ExitStack() as stack:
        opened = opener(stack, source, sought, fixed)
        if not opened.names:
            raise source.error("it holds no table")
        names = list(opened.names if columns is None else columns)
        positions = headers.require_columns(source, opened.names, names)
        types = [opened.types[index] if opened.types else pa.string() for index in positions]
        schema = pa.schema(zip(names, types, strict=True))

        def batches_of(opened: _Opened) -> Iterator[pa.RecordBatch]:
            for arrays in opened.read(positions or [0]):
                if positions:
                    yield pa.RecordBatch.from_arrays(arrays, schema=schema)
                else:  # No columns, but still a count of rows.
                    yield pa.RecordBatch.from_arrays(arrays, ["any"]).select([])

        read_once = locations.is_stream(source.location) or source.format == "xlsx"
        held = list(batches_of(opened)) if read_once else []

    def batches() -> Iterator[pa.RecordBatch]:
        if read_once:
            yield from held
            return
        with ExitStack() as stack:
            # Finding every JSON key took a pass over the file, which need not be repeated.
            known = opened.names if is_json else sought
            yield from batches_of(opener(stack, _settled(source, opened), known, fixed))

    return Table(source.name, source.format, schema, opened.dialect, opened.encoding, batches)


def _settled(source: Source, opened: _Opened) -> Source:
    """The source with its encoding and delimiter given, so that they are worked out once."""
    encoding = opened.encoding.name if opened.encoding else None
    delimiter = opened.dialect.delimiter if opened.dialect else None
    return replace(source, options=replace(source.options, encoding=encoding, delimiter=delimiter))


def _open_delimited(
    stack: ExitStack, source: Source, columns: Sequence[str] | None, fixed: bool
) -> _Opened:
    stream = stack.enter_context(open_text(source, guess=not fixed))
    if fixed:
        layout = delimited.layout_by_header(stream, columns or ())
    else:
        layout = delimited.guess_layout(stream)
    return _Opened(
        layout.heading.column_names(),
        lambda positions: delimited.read_batches(stream, layout, positions, fixed=fixed),
        dialect=layout.dialect,
        encoding=stream.encoding,
    )


def _open_columnar(
    stack: ExitStack, source: Source, columns: Sequence[str] | None, fixed: bool
) -> _Opened:
    from privkit.formats.columnar import open_columnar

    file = stack.enter_context(open_columnar(source))
    stored = file.schema.names
    if len(set(stored)) < len(stored):
        raise source.error("two columns have the same name")

    def read(positions: Sequence[int]) -> Iterator[list["pa.Array"]]:
        names = [stored[position] for position in positions]
        for batch in file.batches(_BATCH_BYTES, list(dict.fromkeys(names))):
            yield [batch.column(name) for name in names]

    return _Opened(stored, read, file.schema.types)


def _open_workbook(
    stack: ExitStack, source: Source, columns: Sequence[str] | None, fixed: bool
) -> _Opened:
    from privkit.formats import workbooks

    book = workbooks.load_workbook(
        source, stack.enter_context(source.open_seekable()), formulas=False
    )
    tables = []
    for sheet in book.worksheets:
        if source.options.sheet in (None, sheet.title):
            values = workbooks.rows_of(sheet, source).values()
            margin = sheet.min_column - 1
            rows = [list(map(workbooks.text_of, row[margin:])) for row in values]
            tables.append((_sheet_heading(rows, source, columns if fixed else None), rows))
    if not tables:
        raise source.error(f"there is no sheet {source.options.sheet!r}")

    def fit(heading: headers.Heading) -> tuple[int, bool, bool]:
        found = headers.count_columns(heading.column_names(), columns or ())
        return found, heading.width > 1, heading.width > 0

    best = max(fit(heading) for heading, _ in tables)
    tables = [table for table in tables if fit(table[0]) == best]
    if len(tables) > 1 and best[0] == len(columns or ()):
        raise source.error(f"{len(tables)} sheets hold a table; give --sheet")
    heading, rows = tables[0]
    body = (row for row in rows[heading.rows :] if not heading.is_repeated_in(row))
    padded = (row + [""] * (heading.width - len(row)) for row in body)
    records = list(filterfalse(asides.is_filler, padded))
    records = asides.without_footers(records, heading.width, source, fixed=fixed)

    def read(positions: Sequence[int]) -> Iterator[list["pa.Array"]]:
        for start in range(0, len(records), _SHEET_ROWS):
            part = records[start : start + _SHEET_ROWS]
            yield _arrays([row[at] for row in part] for at in positions)

    return _Opened(heading.column_names(), read)


def _sheet_heading(
    rows: list[list[str]], source: Source, columns: Sequence[str] | None
) -> headers.Heading:
    sample = rows[: headers.SAMPLE_ROWS]
    for index, row in enumerate(sample if columns else ()):
        if headers.count_columns(row, columns or ()) == len(set(columns or ())):
            return headers.Heading(index, tuple(row), len(row))
    return headers.find_heading(sample, source.options.header)


def _open_json(
    stack: ExitStack, source: Source, columns: Sequence[str] | None, fixed: bool
) -> _Opened:
    stream = stack.enter_context(open_text(source, guess=not fixed))
    parts = json_tables.records(stream)
    # Any record can bring a new key, so the names are known once all that are wanted were seen.
    seen: dict[str, None] = {}
    held = []
    for records in parts:
        held.append(records)
        seen |= dict.fromkeys(chain.from_iterable(records))
        if columns is not None and seen and all(name in seen for name in columns):
            break
    names = list(seen)

    def read(positions: Sequence[int]) -> Iterator[list["pa.Array"]]:
        for records in chain(held, parts):
            yield _arrays(
                [json_tables.cell(record.get(names[at])) for record in records] for at in positions
            )

    return _Opened(names, read, encoding=stream.encoding)


def _arrays(columns: Iterator[Sequence[str | None]]) -> list["pa.Array"]:
    import pyarrow as pa

    return [pa.array(cells, pa.string()) for cells in columns]


_OPENERS: dict[str, Callable[[ExitStack, Source, Sequence[str] | None, bool], _Opened]] = {
    **dict.fromkeys(DELIMITED, _open_delimited),
    **dict.fromkeys(COLUMNAR, _open_columnar),
    **dict.fromkeys(("json", "jsonl"), _open_json),
    "xlsx": _open_workbook,
}
