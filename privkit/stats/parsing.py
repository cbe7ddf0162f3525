"""Reads a column of text as its declared type, or settles whether it holds numbers.

This is the data owner's step, so it may refuse. It never lets one cell change how another is read.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from privkit.errors import InputError
from privkit.formats.cells import is_missing, read_booleans, read_dates, read_numbers
from privkit.formats.options import DateOrder, DecimalMark
from privkit.stats.columns import Column, Indices

ColumnType = Literal["number", "text", "date", "boolean"]


@dataclass(frozen=True)
class Spelling:
    """How the table's text is read. `semicolons` hints at a locale that writes 1.234 for 1234."""

    decimal: DecimalMark | None = None
    date_order: DateOrder | None = None
    skip_unreadable: bool = False
    missing: Sequence[str] = ()
    semicolons: bool = False

    def unmarked(self, cells: pa.Array) -> pa.Array:
        """The cells, with null for each of the `missing` marks."""
        if not self.missing:
            return cells
        marks = pa.array([mark.strip().lower() for mark in self.missing], pa.large_string())
        text = pc.utf8_lower(pc.utf8_trim_whitespace(pc.cast(cells, pa.large_string())))
        return pc.if_else(pc.is_in(text, marks), None, cells)


@dataclass
class ColumnParser:
    """Takes a column batch by batch, and keeps text only where it may be needed as keys."""

    name: str
    type: ColumnType | None
    spelling: Spelling
    _text: list[pa.Array] = field(default_factory=list)
    _parsed: list[pa.Array] = field(default_factory=list)
    _unread: list[NDArray[np.bool_]] = field(default_factory=list)
    _doubtful: list[NDArray[np.bool_]] = field(default_factory=list)
    _with_point: int = 0
    _like_thousands: int = 0

    def add(self, cells: pa.Array) -> None:
        if self.type in (None, "text"):
            self._text.append(cells)
        if self.type == "text":
            return
        parsed = self._parse(cells)
        unread = np.array(parsed.is_null())
        if unread.any():
            unread[unread] = ~is_missing(cells.filter(unread))
        doubtful = unread.copy()
        if unread.any():
            doubtful[unread] = self._readable_if_declared(cells.filter(unread))
        self._parsed.append(parsed)
        self._unread.append(unread)
        self._doubtful.append(doubtful)
        if self.spelling.semicolons and not self.spelling.decimal:
            self._with_point += pc.match_substring(cells, ".").true_count
            thousands = pc.match_substring_regex(cells, r"^\D*[1-9]\d{0,2}\.\d{3}\D*$")
            self._like_thousands += thousands.true_count

    def finish(self, source: str, person: Indices | None) -> Column:
        """The column, or an error that names the record and the option which settles it.

        Whether an undeclared column can be summed is visible to queries. It can if nobody's cell
        is unreadable, and cannot if two or more people's are. A table in between is refused, so no
        two tables that load and differ by one person disagree.
        """
        text = pa.chunked_array(self._text, pa.large_string())
        if self.type == "text":
            return Column(self.name, text)
        parsed = pa.chunked_array(self._parsed)
        unread = np.flatnonzero(np.concatenate(self._unread))
        doubtful = np.flatnonzero(np.concatenate(self._doubtful))
        readable = len(parsed) - parsed.null_count
        place = f"{source}, column {self.name!r}"

        if self.type is None and len(unread) >= readable + 2 * len(doubtful):
            owners = unread if person is None else person[unread]
            if len(owners) and owners.min() < owners.max():
                return Column(self.name, text)
        if len(doubtful):
            raise InputError(f"{place}, record {doubtful[0] + 1}: {self._doubt()}")
        if self.type in (None, "number") and self._with_point == self._like_thousands > 0:
            raise InputError(f"{place}: {self._doubt()}")
        if len(unread) and not (self.type and self.spelling.skip_unreadable and readable):
            raise InputError(f"{place}, record {unread[0] + 1}: {self._unreadable(readable)}")
        return Column(self.name, parsed) if self.type else Column(self.name, text, parsed)

    def _parse(self, cells: pa.Array) -> pa.Array:
        if self.type == "date":
            return read_dates(cells, self.spelling.date_order, to_utc=False)
        if self.type == "boolean":
            return read_booleans(cells)
        return read_numbers(cells, self.spelling.decimal)

    def _readable_if_declared(self, cells: pa.Array) -> NDArray[np.bool_]:
        if self.type == "date" and not self.spelling.date_order:
            return np.array(
                pc.coalesce(read_dates(cells, "dmy"), read_dates(cells, "mdy")).is_valid()
            )
        if self.type in (None, "number") and not self.spelling.decimal:
            return np.array(read_numbers(cells, ",").is_valid())
        return np.zeros(len(cells), dtype=bool)

    def _doubt(self) -> str:
        if self.type == "date":
            return "the day or the month may come first; give --date-order dmy or mdy (date_order=)"
        return (
            "a comma or point may mark decimals or thousands; declare the decimal mark with"
            " --decimal , or --decimal . (decimal=)"
        )

    def _unreadable(self, readable: int) -> str:
        if self.type is None:
            return (
                f"the cell is not a number, and the column is not plainly text; declare it with"
                f" types={{{self.name!r}: 'text'}} or 'number', name a mark for no value with"
                " missing=, or leave the column out of columns="
            )
        if not readable:
            return f"the cell is not a {self.type}, and nor is any other in the column"
        return (
            f"the cell is not a {self.type}; correct it, name it as a mark for no value with"
            " --missing (missing=), or count all such cells as missing with --skip-unreadable"
            " (skip_unreadable=True)"
        )
