"""CSV and TSV. Only a field that changed is spelt anew."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import Any

from privkit.formats import headers
from privkit.formats.delimited import OPEN_QUOTE, Layout, is_blank
from privkit.formats.dialects import Dialect, Row
from privkit.formats.rewriting import long_strings
from privkit.formats.rewriting.long_strings import LongString
from privkit.formats.rewriting.pieces import LEFT_OUT, Editor, TextPiece
from privkit.formats.text import Chunk, find_unreadable, require_readable
from privkit.long_text import LongText

NO_HEADER = "read as having no header; give --header if that is wrong"


@dataclass(frozen=True, kw_only=True)
class DelimitedRows(TextPiece):
    layout: Layout

    def edited(self, text: str, editor: Editor) -> str:
        dialect, heading = self.layout.dialect, self.layout.heading
        if heading.names is None and heading.width and self.source.options.header is None:
            editor.note(NO_HEADER)
        rows = self._sound_rows(text, editor)
        cells = list(map(dialect.cells, rows))
        titles, header_rows, regular, misshapen = self._sorted_out(rows, cells)
        dropped = editor.dropped(heading.names, heading.width)
        new: dict[int, Any] = {}

        for index in titles:
            new[index] = edited_title(cells[index], rows[index].line, editor)
        for index in header_rows:
            names = editor.header(cells[index], rows[index].line, is_doubtful=heading.is_doubtful)
            new[index] = _without(names, dropped)
        # After an unquoted delimiter or line break, a chosen column's text can be anywhere.
        for group, every_column in ((regular, False), (misshapen, True)):
            if group or not every_column:
                copies = [cells[index].copy() for index in group]
                places = [rows[index].line for index in group]
                edited = editor.rows(heading.names, copies, places, every_column=every_column)
                new.update(zip(group, edited, strict=True))

        lines = []
        for index, row in enumerate(rows):
            fields, old, changed = row.fields, cells[index], new.get(index, cells[index])
            if changed is LEFT_OUT:
                continue
            if dropped and index not in titles:
                fields, old = _without(fields, dropped), _without(old, dropped)
                changed = changed if index in new else old
            if changed != old:
                fields = [
                    field if after == before else dialect.spell(after, field)
                    for field, before, after in zip(fields, old, changed, strict=True)
                ]
            lines.append(dialect.delimiter.join(fields) + row.ending)
        return "".join(lines)

    def long_strings(self, text: LongText, outline: str) -> Iterator[LongString]:
        dialect, start = self.layout.dialect, 0
        for row in dialect.rows(Chunk(outline, self.line)):
            for field, length in zip(row.fields, list(map(len, dialect.cells(row))), strict=True):
                is_quoted = len(field) - length >= 2
                if not is_quoted and field.startswith('"', len(field) - length):
                    return  # Without a later string's quotes, this stray one could pair up anew.
                if len(field) > long_strings.LONG and row.line >= self.layout.first_record_line:
                    if is_quoted:
                        inside = start + field.index('"') + 1, start + field.rindex('"')
                        yield _quoted_cell(dialect, text, outline, *inside)
                    else:
                        end = start + len(field)
                        yield _bare_cell(dialect, text, end - length, end)
                start += len(field) + 1
            start += len(row.ending) - 1

    def _sound_rows(self, text: str, editor: Editor) -> list[Row]:
        dialect = self.layout.dialect
        rows = list(dialect.rows(Chunk(text, self.line)))
        if not find_unreadable(text, self.encoding) and dialect.is_regular(text):
            return rows
        sound = []
        for row in rows:
            spelt = Chunk(dialect.delimiter.join(row.fields), row.line)
            if row.line < self.layout.first_record_line:
                require_readable(spelt, self.source, self.encoding)
            elif dialect.has_open_quote(row):
                # Not one to skip: the lines after it may be the rest of its cell.
                raise self.source.error(OPEN_QUOTE, row.line)
            elif fault := find_unreadable(spelt.text, self.encoding):
                editor.reject(fault[1], row.line)
                continue
            sound.append(row)
        return sound

    def _sorted_out(
        self, rows: Sequence[Row], cells: Sequence[list[str]]
    ) -> tuple[list[int], list[int], list[int], list[int]]:
        """Which rows are titles, headers, records, and records with too many cells or just one."""
        heading = self.layout.heading
        groups: tuple[list[int], ...] = [], [], [], []
        titles, header_rows, regular, misshapen = groups
        for index, (row, values) in enumerate(zip(rows, cells, strict=True)):
            if heading.is_repeated_in(values):
                header_rows.append(index)
            elif row.line < self.layout.first_record_line:
                titles.append(index)
            elif len(values) > heading.width and headers.extent(values) > heading.width:
                misshapen.append(index)
            elif values[0].strip(' \t"') or not is_blank(row):
                (misshapen if len(values) == 1 < heading.width else regular).append(index)
        return titles, header_rows, regular, misshapen


def _quoted_cell(
    dialect: Dialect, text: LongText, outline: str, start: int, end: int
) -> LongString:
    unit = r"[^\\]{1,64}|\\." if dialect.backslash else r'[^"]{1,64}|""'
    blocks = long_strings.blocks_of(text, outline, start, end, unit)
    cell = LongText(dialect.cells(Row([f'"{block}"'], "", 0))[0] for block in blocks)
    return LongString(start, end, cell, partial(_within_quotes, dialect))


def _bare_cell(dialect: Dialect, text: LongText, start: int, end: int) -> LongString:
    cell = LongText(text.blocks(start, end))
    like = 'x"' if '"' in cell else "x"
    return LongString(start, end, cell, partial(_bare_if_possible, dialect, like))


def _within_quotes(dialect: Dialect, cell: LongText) -> Iterator[str]:
    return (dialect.spell(block, like='""')[1:-1] for block in cell.blocks())


def _bare_if_possible(dialect: Dialect, like: str, cell: LongText) -> Iterator[str]:
    if all(dialect.spell(f"x{block}", like)[0] == "x" for block in cell.blocks()):
        return cell.blocks()
    return chain('"', _within_quotes(dialect, cell), '"')


def edited_title(cells: Sequence[str], place: int, editor: Editor) -> list[str]:
    """In a row above the table, such as `Patient,Ana Voss`, a cell tells what the next one is."""
    return editor.margins(cells, [place] * len(cells), ["", *cells[:-1]])


def _without(items: Sequence[str], dropped: set[int]) -> list[str]:
    return [item for position, item in enumerate(items) if position not in dropped]
