"""Put another tool's table into the original's terms, so that a copy looks like one."""

from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from privkit.auditing.columns import (
    ORDERED,
    Column,
    Flags,
    Floats,
    column_kind,
    fit_encoding,
    to_numbers,
)
from privkit.formats import cells as cell_rules
from privkit.formats.frames import column_named

_NUMBER = r"-?\d+(?:\.\d+)?"
_TO = r"(?: ?(?:-|–|to|~|\.\.|;) ?|, ?)"
_RANGE = rf"^[\[(<>=≤≥ ]*(?P<low>{_NUMBER})(?:{_TO}(?P<high>{_NUMBER}))?[\])+ ]*$"
_HIDDEN = r"^(\*+|(?i:others?)|[<\[][A-Z_]+[>\]]|-?inf)$"
_MAX_UNREADABLE = 0.02
_DAY = 86400
_YEAR = 365.2425 * _DAY
_SPREADSHEET_1970 = 25569


@dataclass(frozen=True)
class Aligned:
    """`frame` has the matched columns under the original's names, in its order and of its kinds."""

    frame: pd.DataFrame
    names: dict[Hashable, Hashable]
    unreadable: list[Hashable]


def align(original: pd.DataFrame, other: pd.DataFrame) -> Aligned:
    names: dict[Hashable, Hashable] = {
        name: name for name in original.columns if name in other.columns
    }
    for name in original.columns:
        unclaimed = [column for column in other.columns if column not in names.values()]
        if name not in names and (match := column_named(unclaimed, name)) is not None:
            names[name] = match
    columns = {}
    unreadable: list[Hashable] = []
    for name in (name for name in original.columns if name in names):
        given = other[names[name]]
        columns[name] = _in_terms_of(original[name], given).set_axis(other.index)
        lost = given[columns[name].isna() & given.notna()]
        if (~_says_nothing(as_text(lost))).sum() > _MAX_UNREADABLE * len(given):
            unreadable.append(name)
    return Aligned(pd.DataFrame(columns, index=other.index, copy=False), names, unreadable)


def normalised(frame: pd.DataFrame) -> pd.DataFrame:
    """The frame in the dtypes that `align` gives: floats, UTC moments, booleans and strings."""
    return pd.DataFrame(
        {name: _in_terms_of(cells, cells) for name, cells in frame.items()}, copy=False
    )


def as_text(cells: pd.Series) -> pa.Array:
    text = pa.array(cells.astype("string").array, pa.large_string(), from_pandas=True)
    return text.combine_chunks() if isinstance(text, pa.ChunkedArray) else text


def comparable(text: pa.Array) -> pa.Array:
    """Text without what saving it again changes: case, padding, 007 for 7.0, and yes for true."""
    text = pc.utf8_lower(pc.utf8_trim_whitespace(text))
    text = pc.replace_substring_regex(text, r"^\+?0*(\d+?)(\.0*)?$", r"\1")
    return pc.coalesce(pc.cast(pc.cast(cell_rules.read_booleans(text), pa.int8()), text.type), text)


def _says_nothing(text: pa.Array) -> Flags:
    """Missing, suppressed with stars, merged into `other`, or replaced by a tag: <DATE_TIME>."""
    hidden = pc.match_substring_regex(pc.fill_null(text, ""), _HIDDEN)
    return np.asarray(cell_rules.is_missing(text) | np.asarray(hidden))


def _in_terms_of(model: pd.Series, cells: pd.Series) -> pd.Series:
    kind = column_kind(model)
    if kind == "date":
        seconds = _seconds(cells)
        moments = np.where(np.abs(seconds) < 1e12, np.round(seconds * 1e6), np.nan)
        return pd.Series(moments.astype("datetime64[us]"))
    if kind in ORDERED:
        return pd.Series(_numbers(cells))
    if kind == "boolean":
        numbers = _numbers(cells)
        return pd.Series(pd.arrays.BooleanArray(numbers >= 0.5, np.isnan(numbers)))
    text = as_text(cells)
    if kind == "category" and cells is not model:
        text = _as_categories(pc.unique(as_text(model)).drop_null(), text)
    return pd.Series(pd.array(text, dtype=pd.StringDtype("pyarrow")))


def _floats(numbers: pa.Array) -> Floats:
    return np.asarray(pc.cast(numbers, pa.float64()).to_numpy(zero_copy_only=False))


def _numbers(cells: pd.Series) -> Floats:
    """A range such as 30-39 stands for its middle, which is what an attacker would take."""
    kind = column_kind(cells)
    if kind == "date":
        return np.full(len(cells), np.nan)
    if kind in (*ORDERED, "boolean"):
        return to_numbers(cells)
    text = as_text(cells)
    ends = [cell_rules.read_numbers(end) for end in pc.extract_regex(text, _RANGE).flatten()]
    middles = pc.divide(pc.add(ends[0], pc.coalesce(ends[1], ends[0])), 2)
    booleans = pc.cast(cell_rules.read_booleans(text), pa.float64())
    return _floats(pc.coalesce(cell_rules.read_numbers(text), middles, booleans))


def _seconds(cells: pd.Series) -> Floats:
    """A bare year stands for its middle, and a larger number is a spreadsheet's count of days."""
    if column_kind(cells) == "date":
        return to_numbers(cells)
    moments = (
        _floats(
            pc.cast(cell_rules.read_dates(as_text(cells)), pa.int64()).cast(
                pa.float64(), safe=False
            )
        )
        / 1e6
    )
    numbers = _numbers(cells)
    is_year, is_serial = (
        (numbers >= 1000) & (numbers < 3000),
        (numbers >= 3000) & (numbers < 80_000),
    )
    readings = (numbers - 1969.5) * _YEAR, (numbers - _SPREADSHEET_1970) * _DAY
    return np.select([is_year, is_serial], readings, moments)


def _as_categories(levels: pa.Array, text: pa.Array) -> pa.Array:
    """Each cell as the level that it spells; a mark for no value that is no level, as missing."""
    encoded = pc.dictionary_encode(text)
    distinct = encoded.dictionary
    places = pc.coalesce(
        pc.index_in(distinct, levels), pc.index_in(comparable(distinct), comparable(levels))
    )
    spelt = pc.coalesce(levels.take(places), pc.if_else(_says_nothing(distinct), None, distinct))
    # Other tools read NA, None or ? as missing, and write a blank.
    marks = levels.filter(cell_rules.is_missing(levels))
    cells = spelt.take(encoded.indices)
    if len(marks) == 1 and not pc.any(pc.is_in(spelt, marks)).as_py():
        return pc.fill_null(cells, marks[0])
    return cells


def decode(original: pd.DataFrame, release: pd.DataFrame) -> tuple[pd.DataFrame, list[Hashable]]:
    """Undo rescaling, shifting and recoding by matching distributions, as an attacker could.

    Gives the release with those columns mapped back, and their names.
    """
    decoded, changed = release.copy(deep=False), []
    for column in fit_encoding(original).columns:
        cells = release[column.name]
        if column.ordered and _is_displaced(column, column.values(cells)):
            shares = (cells.rank() - 0.5) / cells.count()
            ordered = original[column.name].dropna().sort_values()
            places = (shares.fillna(0) * len(ordered)).astype(int)
            decoded[column.name] = ordered.iloc[places].set_axis(cells.index).where(cells.notna())
        elif column.kind == "category" and is_recoded(column, cells):
            by_frequency = dict(zip(cells.value_counts().index, column.levels, strict=False))
            decoded[column.name] = cells.map(by_frequency).astype(cells.dtype)
        else:
            continue
        changed.append(column.name)
    return decoded, changed


def _is_displaced(column: Column, values: Floats) -> bool:
    """Whether the two distributions lie further apart than sampling, or a fair imitation, would."""
    values = np.sort(values[~np.isnan(values)])
    if not len(values) or column.levels.empty:
        return False
    total = column.counts.sum()
    expected = np.cumsum(column.counts) / total
    seen = np.searchsorted(values, column.levels.to_numpy(), side="right") / len(values)
    below = np.searchsorted(values, column.levels.to_numpy(), side="left") / len(values)
    gap = max(np.abs(seen - expected).max(), np.abs(below - expected + column.counts / total).max())
    return bool(gap > max(0.1, 2.5 * (1 / total + 1 / len(values)) ** 0.5))


def is_recoded(column: Column, cells: pd.Series) -> bool:
    """Whether far more cells are unknown categories than a fresh sample would have."""
    unknown = (column.values(cells) < 0).sum() / max(1, cells.count())
    return bool(unknown > 0.3 + (column.counts == 1).sum() / max(1, column.counts.sum()))
