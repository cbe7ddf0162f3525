"""CSV and TSV: a file's layout, and its records as Arrow batches of strings."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice, pairwise
from typing import TYPE_CHECKING

from privkit.formats import asides, headers
from privkit.formats.dialects import (
    DELIMITERS,
    Dialect,
    Row,
    guess_dialect,
    is_padded,
    newline_of,
    usual_delimiter,
)
from privkit.formats.headers import Heading
from privkit.formats.sources import Source
from privkit.formats.text import Chunk, TextStream, count_lines, with_windows_1252

if TYPE_CHECKING:
    import pyarrow as pa

OPEN_QUOTE = "a quote opens a field and never closes it"
_BATCH_CHARACTERS = 1 << 21


@dataclass(frozen=True)
class Layout:
    dialect: Dialect
    heading: Heading
    first_record_line: int


def guess_layout(stream: TextStream) -> Layout:
    dialect = guess_dialect(stream.source, stream.sample)
    rows = _first_rows(dialect, stream.sample)
    heading = headers.find_heading(list(map(dialect.cells, rows)), stream.source.options.header)
    return _layout(dialect, heading, rows)


def layout_by_header(stream: TextStream, columns: Sequence[str]) -> Layout:
    """The layout from the first row that names the most columns. No row below it has a say.

    If none names any, it is from the first row, or the first that starts a table below a title.
    """
    source = stream.source
    sample = with_windows_1252(stream.sample)
    delimiters = source.options.delimiter or usual_delimiter(source.format) + DELIMITERS
    ranked = []
    for delimiter in dict.fromkeys(delimiters):
        dialect = Dialect(delimiter, newline_of(sample), padded=True)
        rows = _first_rows(dialect, sample)
        for index, row in enumerate(rows):
            cells = dialect.cells(row)
            names = None if source.options.header is False else tuple(cells)
            heading = Heading(index, names, headers.extent(cells))
            if not heading.width or row.fields[0].lower().startswith("sep="):
                continue
            named = headers.count_columns(heading.column_names(), columns)
            could_head = bool(named) or _starts_table(rows[index:], is_first=index == 0)
            padded = is_padded([delimiter.join(row.fields)], delimiter)
            layout = _layout(replace(dialect, padded=padded), heading, rows)
            ranked.append(((-named, not could_head, row.line, -heading.width), layout))
            if could_head and named == len(columns):
                break
    if not ranked:
        return Layout(Dialect(), Heading(0, None, 0), 1)
    return min(ranked, key=lambda entry: entry[0])[1]


def read_batches(
    stream: TextStream, layout: Layout, positions: Sequence[int], *, fixed: bool
) -> Iterator[list["pa.Array"]]:
    """The chosen columns of the records."""
    import pyarrow as pa

    width = layout.heading.width
    chunks = stream.lines(_BATCH_CHARACTERS, layout.dialect.open_from)
    below = (_below_heading(stream.readable(chunk), layout) for chunk in chunks)
    for chunk, following in pairwise(chain(below, [None])):
        assert chunk is not None
        is_plain = following or not _ends_in_footer(chunk.text, layout)
        if is_plain and (tidy := _parse_tidy(chunk.text, layout, positions)):
            yield tidy
            continue
        rows = _parse_untidy(chunk, layout, stream.source)
        if not following:
            rows = asides.without_footers(rows, width, stream.source, fixed=fixed)
        yield [pa.array([cells[position] for cells in rows], pa.string()) for position in positions]


def _ends_in_footer(text: str, layout: Layout) -> bool:
    last = Chunk(text.rstrip().rpartition("\n")[2], 1)
    rows = map(layout.dialect.cells, layout.dialect.rows(last))
    return any(asides.is_footer(cells, layout.heading.width) for cells in rows)


def _starts_table(rows: Sequence[Row], *, is_first: bool) -> bool:
    """Whether the first row has several cells and, below a title, most others have as many."""
    if headers.extent(rows[0].fields) < 2:
        return False
    below = [len(row.fields) for row in rows[1:] if not is_blank(row)]
    return is_first or 2 * below.count(len(rows[0].fields)) > len(below)


def is_blank(row: Row) -> bool:
    return not any(field.strip(' \t"') for field in row.fields)


def _first_rows(dialect: Dialect, sample: str) -> list[Row]:
    # A sample can end within a long quoted cell, whose lines must not be taken for rows.
    start = dialect.open_from(sample, 0)
    if start is not None and count_lines(sample[:start]):
        sample = sample[:start] + '"..."'
    return list(islice(dialect.rows(Chunk(sample, 1)), headers.SAMPLE_ROWS))


def _layout(dialect: Dialect, heading: Heading, rows: Sequence[Row]) -> Layout:
    if heading.rows < len(rows):
        return Layout(dialect, heading, rows[heading.rows].line)
    return Layout(dialect, heading, rows[-1].line + 1 if rows else 1)


def _below_heading(chunk: Chunk, layout: Layout) -> Chunk:
    start = 0
    if chunk.line < layout.first_record_line:
        for row in layout.dialect.rows(chunk):
            if row.line >= layout.first_record_line:
                break
            start += len(layout.dialect.delimiter.join(row.fields)) + len(row.ending)
    return Chunk(chunk.text[start:], max(chunk.line, layout.first_record_line))


def _parse_tidy(text: str, layout: Layout, positions: Sequence[int]) -> list["pa.Array"] | None:
    """Arrow's parser, for chunks where it gives exactly what `_parse_untidy` would."""
    import pyarrow as pa
    from pyarrow import csv

    dialect, heading = layout.dialect, layout.heading
    gap = rf'[^\S\r\n]|["{re.escape(dialect.delimiter)}]'
    filler = rf"(?:(?>{gap}|{asides.FILLER}(?={gap}|\s|\Z)))*+(?:[\r\n]|\Z)"
    first_name = re.escape(heading.names[0]) if heading.names else "(?!)"
    header = rf'"?{first_name}"?(?:[{re.escape(dialect.delimiter)}\r\n]|\Z)'
    if (
        not (positions and dialect.delimiter.isascii() and dialect.is_regular(text))
        or re.search(rf"\n(?!\Z)(?:{filler}|{header}|\ufeff)", "\n" + text)
        or ("\r" in text and text.count("\r") != text.count("\r\n"))
    ):
        return None
    names = [str(index) for index in range(max(heading.width, len(heading.names or ())))]
    data = text.encode()
    try:
        table = csv.read_csv(
            pa.py_buffer(data),
            csv.ReadOptions(column_names=names, use_threads=False, block_size=len(data) + 1),
            csv.ParseOptions(delimiter=dialect.delimiter, newlines_in_values=True),
            csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()),
                include_columns=[names[position] for position in dict.fromkeys(positions)],
                check_utf8=False,
            ),
        )
    except pa.ArrowInvalid:
        return None
    return [table[names[position]].combine_chunks() for position in positions]


def _parse_untidy(chunk: Chunk, layout: Layout, source: Source) -> list[list[str]]:
    dialect, heading = layout.dialect, layout.heading
    records = []
    for row in dialect.rows(chunk):
        cells = dialect.cells(row)
        if asides.is_filler(cells) or heading.is_repeated_in(cells):
            continue
        if dialect.has_open_quote(row):
            raise source.error(OPEN_QUOTE, row.line)
        if headers.extent(cells) > heading.width:
            raise source.error(
                f"the row has {len(cells)} cells and the table {heading.width} columns; "
                f"a {dialect.delimiter!r} within a cell needs quotes",
                row.line,
            )
        records.append(cells + [""] * (heading.width - len(cells)))
    return records
