"""What kind of data a column holds, and how its cells become numbers."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.api import types

Kind = Literal["number", "integer", "date", "boolean", "category", "text"]
Floats = NDArray[np.float64]
Floats32 = NDArray[np.float32]
Integers = NDArray[np.intp]
Flags = NDArray[np.bool_]

ORDERED: tuple[Kind, ...] = ("number", "integer", "date")
UNSEEN = -1
MAX_NUMERIC_CLASSES = 10
_EPOCH = np.datetime64(0, "us")


def column_kind(cells: pd.Series) -> Kind:
    """The kind of a typed column. Floats that are all whole count as integers."""
    if types.is_bool_dtype(cells.dtype):
        return "boolean"
    if types.is_datetime64_any_dtype(cells.dtype):
        return "date"
    if types.is_numeric_dtype(cells.dtype):
        numbers = to_numbers(cells)
        whole = np.isfinite(numbers) & (numbers == np.round(numbers))
        return "integer" if (whole | np.isnan(numbers)).all() else "number"
    return "text" if _is_prose(cells) else "category"


def _is_prose(cells: pd.Series) -> bool:
    """Prose has several words to a cell and seldom repeats; a long category label repeats."""
    present = cells.dropna()
    probe = present.iloc[:: max(1, len(present) // 2000)].astype(str)
    if probe.empty or probe.nunique() < 0.3 * len(probe):
        return False
    return bool((probe.str.count(r"\s+") >= 5).mean() > 0.2 or probe.str.len().mean() > 80)


def to_numbers(cells: pd.Series) -> Floats:
    """An ordered or boolean column as floats: NaN for missing, dates in seconds since 1970 UTC."""
    if types.is_datetime64_any_dtype(cells.dtype):
        moments = cells if cells.dt.tz is None else cells.dt.tz_convert(None)
        return np.asarray((moments.to_numpy("datetime64[us]") - _EPOCH) / np.timedelta64(1, "s"))
    return cells.to_numpy(dtype=np.float64, na_value=np.nan)


def is_classification(target: pd.Series) -> bool:
    """A target holds classes unless it is ordered and has fractions or more than ten values."""
    kind = column_kind(target)
    if kind not in ORDERED:
        return True
    return target.nunique() <= (MAX_NUMERIC_CLASSES if kind == "integer" else 2)


@dataclass(frozen=True)
class Column:
    """A column's distinct values: ascending if it is ordered, else the commonest first."""

    name: Hashable
    kind: Kind
    levels: "pd.Index[Any]"
    counts: Integers

    @property
    def ordered(self) -> bool:
        return self.kind in ORDERED

    def values(self, cells: pd.Series) -> Floats:
        """Numbers as they are and categories as codes (or UNSEEN); NaN for missing."""
        if self.ordered:
            return _finite(to_numbers(cells))
        positions, distinct = pd.factorize(cells)
        codes = self.levels.get_indexer(pd.Index(distinct, dtype=object))
        return np.append(codes, np.nan)[positions]

    def ranks(self, values: Floats) -> Floats:
        """Numbers as mid-ranks between 0 and 1; category codes pass through."""
        if not self.ordered:
            return values
        if self.levels.empty:
            return np.where(np.isnan(values), np.nan, 0.5)
        middles = (np.cumsum(self.counts) - self.counts / 2) / self.counts.sum()
        ranks = np.interp(values, self.levels.to_numpy(), middles)
        return np.where(np.isnan(values), np.nan, ranks)

    def nearest_levels(self, values: Floats) -> Floats:
        """Each number's nearest level, by its place; category codes and NaN pass through."""
        if not self.ordered:
            return values
        levels = self.levels.to_numpy()
        return np.where(
            np.isnan(values), np.nan, np.searchsorted((levels[1:] + levels[:-1]) / 2, values)
        )

    def codes(self, values: Floats) -> Integers:
        """Each value's place among the levels (or UNSEEN); missing comes after the last."""
        places = self.levels.get_indexer(pd.Index(values)) if self.ordered else values
        return np.where(np.isnan(values), len(self.levels), places).astype(np.intp)

    def frequencies(self, values: Floats, rows: int) -> Integers:
        """How many of the `rows` that the column was fitted on hold each of their `values`."""
        return np.append(self.counts, rows - self.counts.sum())[self.codes(values)]


def _finite(numbers: Floats) -> Floats:
    # Adding zero turns -0.0 into 0.0, so that equal numbers hash alike.
    return np.where(np.isfinite(numbers), numbers + 0.0, np.nan)


def fit_column(cells: pd.Series) -> Column:
    kind = column_kind(cells)
    if kind in ORDERED:
        numbers = _finite(to_numbers(cells))
        levels, counts = np.unique(numbers[~np.isnan(numbers)], return_counts=True)
        return Column(cells.name, kind, pd.Index(levels), counts)
    positions, distinct = pd.factorize(cells)
    counts = np.bincount(positions[positions >= 0], minlength=len(distinct))
    names = pd.Index(distinct, dtype=object)
    # In the order of the rows, a rare category's code would tell a test who is a member.
    order = np.lexsort((pd.util.hash_array(names.to_numpy(), categorize=False), -counts))
    return Column(cells.name, kind, names[order], counts[order])


@dataclass(frozen=True)
class Encoding:
    """Turns any frame with the fitted columns into a matrix, one matrix column for each."""

    columns: tuple[Column, ...]

    @property
    def ordered(self) -> Flags:
        return np.array([column.ordered for column in self.columns], dtype=bool)

    def values(self, frame: pd.DataFrame) -> Floats:
        matrix = np.empty((len(frame), len(self.columns)), order="F")
        for place, column in enumerate(self.columns):
            matrix[:, place] = column.values(frame[column.name])
        return matrix

    def ranks(self, rows: pd.DataFrame | Floats) -> Floats32:
        """The ranks of a frame, or of a matrix that `values` made."""
        values = self.values(rows) if isinstance(rows, pd.DataFrame) else rows
        matrix = np.empty(values.shape, dtype=np.float32)
        for place, column in enumerate(self.columns):
            matrix[:, place] = column.ranks(values[:, place])
        return matrix

    def codes(self, values: Floats) -> NDArray[np.int32]:
        matrix = np.empty(values.shape, dtype=np.int32, order="F")
        for place, column in enumerate(self.columns):
            matrix[:, place] = column.codes(values[:, place])
        return matrix


def fit_encoding(frame: pd.DataFrame) -> Encoding:
    return Encoding(tuple(fit_column(cells) for _, cells in frame.items()))


def pick(total: int, most: int, rng: np.random.Generator) -> Integers:
    """The positions of a random sample of at most `most` out of `total` rows, ascending."""
    if total <= most:
        return np.arange(total)
    return np.sort(rng.choice(total, most, replace=False))
