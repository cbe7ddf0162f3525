"""A loaded column, seen as numbers or as group keys. Each cell is read without the others."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from privkit.errors import UsageError
from privkit.formats.cells import read_booleans, read_dates, read_numbers
from privkit.stats.periods import Period, period_keys

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]

# Far above any bound or cap, and low enough that no sum of rows overflows a float.
_LARGEST_NUMBER = 1e60


@dataclass(frozen=True, eq=False, repr=False)
class Column:
    """`cells` as text or in their own type, and `parsed` too if that text is all numbers.

    Errors raised here depend on the name, the type and the query, which are public.
    """

    name: str
    cells: pa.ChunkedArray
    parsed: pa.ChunkedArray | None = None
    _by_period: dict[Period, "Column"] = field(default_factory=dict, init=False)

    @property
    def is_text(self) -> bool:
        return bool(pa.types.is_large_string(self.cells.type))

    @property
    def is_date(self) -> bool:
        return bool(pa.types.is_timestamp(self.cells.type))

    @property
    def has_numbers(self) -> bool:
        return self.parsed is not None or not (self.is_text or self.is_date)

    @cached_property
    def encoded(self) -> tuple[Indices, pa.Array]:
        return encode(self.cells)

    @cached_property
    def as_numbers(self) -> "Column":
        if not self.has_numbers:
            raise UsageError(
                f"column {self.name!r} holds {'dates' if self.is_date else 'text'}, not numbers"
                + self.hint("number")
            )
        return self if self.parsed is None else Column(self.name, self.parsed)

    @cached_property
    def numbers(self) -> Floats:
        """NaN for a missing value, which NaN and the infinities are too."""
        values = pc.cast(self.as_numbers.cells, pa.float64(), safe=False).to_numpy()
        numbers: Floats = np.where(np.isfinite(values), values, np.nan)
        return np.clip(numbers, -_LARGEST_NUMBER, _LARGEST_NUMBER, out=numbers)

    def hint(self, kind: str) -> str:
        return f". To read it otherwise, load the table with types={{{self.name!r}: {kind!r}}}"

    def without_rows(self) -> "Column":
        return Column(self.name, self.cells[:0], None if self.parsed is None else self.parsed[:0])

    def by_period(self, period: Period | None) -> "Column":
        """The column as text that names each date's period; with no period, as it is."""
        if period is None:
            return self
        if not self.is_date:
            raise UsageError(f"column {self.name!r} is not read as dates{self.hint('date')}")
        if period not in self._by_period:
            keys = pa.chunked_array([period_keys(self.cells, period)])
            self._by_period[period] = Column(self.name, keys)
        return self._by_period[period]

    def comparable_with(self, values: Sequence[Any]) -> "Column":
        """Text that is all numbers is matched as numbers by numbers, so that 1 finds "01"."""
        given = [value for value in values if value is not None]
        numeric = given and all(isinstance(value, int | float) for value in given)
        return self.as_numbers if numeric and self.has_numbers else self

    def literals(self, values: Sequence[Any]) -> pa.Array:
        """Declared keys or a filter's constants, in the type and spelling of `encoded`'s levels."""
        kind = self.cells.type
        text = pa.array([None if value is None else str(value) for value in values], pa.string())
        if self.is_text:
            if other := [value for value in values if isinstance(value, bool | date)]:
                hint = self.hint("date" if isinstance(other[0], date) else "boolean")
                raise UsageError(f"column {self.name!r} holds text, so give text{hint}")
            return _tidy_text(text)
        if self.is_date:
            typed = read_dates(text, to_utc=False)
        elif pa.types.is_boolean(kind):
            typed = read_booleans(text)
        elif pa.types.is_integer(kind):
            typed = _integers(_tidy_text(text), kind)
        else:
            typed = _tidy_floats(read_numbers(text))
        if typed is None or typed.null_count > _tidy_text(text).null_count:
            example = "a date such as '2024-01-31'" if self.is_date else f"of type {kind}"
            raise UsageError(f"a key or constant for column {self.name!r} must be {example}")
        return typed


def encode(cells: pa.Array | pa.ChunkedArray) -> tuple[Indices, pa.Array]:
    """Each cell's position among the distinct levels, one of which may be null.

    A level is spelled by a fixed rule, never as its first cell happened to be, since that spelling
    would reveal one person. The order of the levels is private.
    """
    if isinstance(cells, pa.ChunkedArray):
        cells = cells.combine_chunks()
    if pa.types.is_dictionary(cells.type):
        cells = pc.cast(cells, cells.type.value_type)
    raw = pc.dictionary_encode(cells, null_encoding="encode")
    levels = raw.dictionary
    if pa.types.is_floating(levels.type):
        levels = _tidy_floats(levels)
    elif pa.types.is_string(levels.type) or pa.types.is_large_string(levels.type):
        levels = _tidy_text(levels)
    return merged(np.asarray(raw.indices, dtype=np.intp), raw.dictionary, levels)


def merged(codes: Indices, levels: pa.Array, respelled: pa.Array) -> tuple[Indices, pa.Array]:
    """The codes and levels once those that are respelled alike are one."""
    if respelled.equals(levels):
        return codes, levels
    distinct = pc.dictionary_encode(respelled, null_encoding="encode")
    return np.asarray(distinct.indices, dtype=np.intp)[codes], distinct.dictionary


def _tidy_text(text: pa.Array) -> pa.Array:
    """Trimmed, with accents composed, 1.0 as 1 and blank as null."""
    text = pc.utf8_trim_whitespace(pc.cast(text, pa.large_string()))
    if pc.string_is_ascii(text).false_count:
        text = pc.utf8_normalize(text, "NFC")
    if pc.any(pc.match_substring(text, ".0")).as_py():
        text = pc.replace_substring_regex(text, r"^(-?\d+)\.0+$", r"\1")
    return pc.if_else(pc.equal(text, ""), None, text)


def _tidy_floats(numbers: pa.Array) -> pa.Array:
    """With -0.0 as 0.0, and NaN and the infinities as null."""
    numbers = pc.cast(numbers, pa.float64())
    return pc.if_else(pc.less(pc.abs(numbers), math.inf), pc.add(numbers, 0.0), None)


def _integers(text: pa.Array, kind: pa.DataType) -> pa.Array | None:
    try:
        return pc.cast(text, kind)
    except pa.ArrowInvalid:
        return None
