"""Days, weeks, months, quarters and years as group keys."""

import re
from collections.abc import Iterable, Sequence
from typing import Any, Literal

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from privkit.errors import UsageError
from privkit.formats.cells import read_dates

Period = Literal["day", "week", "month", "quarter", "year"]

# Each period's NumPy unit, its length in them, and how many of them the first began before 1970.
_UNITS = {
    "day": ("D", 1, 0),
    "week": ("D", 7, 3),
    "month": ("M", 1, 0),
    "quarter": ("M", 3, 0),
    "year": ("Y", 1, 0),
}


def period_keys(moments: pa.Array | pa.ChunkedArray, period: Period) -> pa.Array:
    """The name of each timestamp's period. A week is named for its Monday."""
    codes, distinct = pd.factorize(_numbers(moments, period))
    names = pa.array(_names(distinct, period), pa.large_string())
    return names.take(pa.array(codes, mask=np.asarray(moments.is_null())))


def declared_periods(keys: Sequence[Any], period: Period, most: int) -> list[str | None]:
    """Declared keys as `period_keys` spells them. FIRST..LAST stands for a run of them."""
    names: list[str | None] = []
    given = [str(key).split("..", 1) for key in keys if key is not None]
    ends = [_first_month(end.strip()) for key in given for end in (key[0], key[-1])]
    moments = read_dates(pa.array(ends, pa.string()), to_utc=False)
    if moments.null_count:
        example = _names(_numbers(read_dates(pa.array(["2024-01-01"])), period), period)[0]
        raise UsageError(f"the key of a {period} is written as {example}, or as FIRST..LAST")
    spans = iter(_numbers(moments, period).reshape(-1, 2).tolist())
    for key in keys:
        if key is None:
            names.append(None)
            continue
        first, last = next(spans)
        if not 0 <= last - first < most - len(names):
            raise UsageError(f"a range of keys must rise, and make at most {most:,} groups")
        names += _names(range(first, last + 1), period)
    return names


def _first_month(key: str) -> str:
    """2024 and 2024-Q2 as months, which can be read as dates."""
    match = re.fullmatch(r"(\d{4})(?:[- ]?[qQ]([1-4]))?", key)
    return f"{match[1]}-{3 * int(match[2] or 1) - 2:02}" if match else key


def _numbers(moments: pa.Array | pa.ChunkedArray, period: Period) -> NDArray[np.int64]:
    unit, length, lead = _UNITS[period]
    filled = np.asarray(moments.cast(pa.int64()).fill_null(0)).view("datetime64[us]")
    return (filled.astype(f"datetime64[{unit}]").view(np.int64) + lead) // length


def _names(numbers: Iterable[int], period: Period) -> list[str]:
    if period == "quarter":
        return [f"{1970 + number // 4:04}-Q{number % 4 + 1}" for number in numbers]
    unit, length, lead = _UNITS[period]
    starts = (np.fromiter(numbers, np.int64) * length - lead).view(f"datetime64[{unit}]")
    names: list[str] = np.datetime_as_string(starts).tolist()
    return names
