"""A query as plain data, checked without looking at any table."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields
from datetime import date
from itertools import pairwise
from numbers import Integral, Real
from typing import Any, get_args

import numpy as np
import pandas as pd

from privkit.errors import UsageError
from privkit.stats.cost import exact_epsilon
from privkit.stats.filters import comparisons, parse_filter
from privkit.stats.parsing import ColumnType
from privkit.stats.periods import Period, declared_periods

Key = str | int | float | bool | date | None

MAX_GROUPS = 100_000
MAX_BINS = 1000
MAX_LIST = 100
LARGEST_LIMIT = 1e30

MOMENTS = ("sum", "mean", "variance", "std")


@dataclass(frozen=True)
class Query:
    """What to compute, over which rows and groups, within which limits, at what cost.

    Build one with `from_dict`, which takes JSON's types and checks them. `keys` holds either each
    column's keys, to be crossed, or the combinations themselves. `period` groups columns of dates.
    """

    count: bool = False
    people: bool = False
    distinct: tuple[str, ...] = ()
    sum: tuple[str, ...] = ()
    mean: tuple[str, ...] = ()
    variance: tuple[str, ...] = ()
    std: tuple[str, ...] = ()
    median: tuple[str, ...] = ()
    quantiles: Mapping[str, tuple[float, ...]] = field(default_factory=dict)
    histogram: str | None = None
    bins: int | tuple[float, ...] = 10
    most_common: str | None = None
    top: int = 10

    where: str | None = None
    by: tuple[str, ...] = ()
    period: Mapping[str, Period] = field(default_factory=dict)
    keys: Mapping[str, tuple[Key, ...]] | tuple[tuple[Key, ...], ...] = field(default_factory=dict)

    bounds: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    max_rows: int | None = None
    max_groups: int | None = None
    max_total: Mapping[str, float] = field(default_factory=dict)

    epsilon: str | None = None
    error: float | None = None
    group_rows: int | None = None

    @classmethod
    def from_dict(cls, options: Mapping[str, Any]) -> "Query":
        known = [option.name for option in fields(cls)]
        if not isinstance(options, Mapping):
            raise UsageError("a query is a mapping of options")
        if unknown := [name for name in options if name not in known]:
            raise UsageError(f"a query has no option {unknown[0]!r}; it has {', '.join(known)}")
        given = {name: value for name, value in options.items() if value is not None}
        checked = {name: _CHECKS[name](name, given[name]) for name in given if name in _CHECKS}
        draft = cls(**checked)
        draft._check_statistics()
        periods = _per_column("period", given.get("period", {}), draft.key_columns, _period)
        checked["period"] = periods
        if "keys" in given:
            checked["keys"] = _keys(given["keys"], draft.key_columns, periods)
        if "bounds" in given:
            checked["bounds"] = _per_column("bounds", given["bounds"], draft.value_columns, _bounds)
        if "max_total" in given:
            checked["max_total"] = _per_column(
                "max_total", given["max_total"], draft.sum, _positive
            )
        return cls(**checked)

    def to_dict(self) -> dict[str, Any]:
        """The options that differ from their defaults."""
        default = Query()
        return {name: value for name, value in vars(self).items() if value != vars(default)[name]}

    @property
    def key_columns(self) -> tuple[str, ...]:
        return self.by if self.most_common is None else (*self.by, self.most_common)

    @property
    def value_columns(self) -> tuple[str, ...]:
        named = [*self.sum, *self.mean, *self.variance, *self.std, *self.median, *self.quantiles]
        return tuple(dict.fromkeys(named if self.histogram is None else [self.histogram]))

    @property
    def most_groups(self) -> int | None:
        """How many groups a person counts in, if either limit says."""
        return min(filter(None, (self.max_groups, self.max_rows)), default=None)

    @property
    def selects_keys(self) -> bool:
        return isinstance(self.keys, Mapping) and len(self.keys) < len(self.key_columns)

    def column_types(self) -> dict[str, ColumnType]:
        """The columns that the query reads, each with the type that its use calls for."""
        tests = list(comparisons(parse_filter(self.where))) if self.where else []
        types: dict[str, ColumnType] = dict.fromkeys(
            [*self.key_columns, *self.distinct, *(test.column for test in tests)], "text"
        )
        for test in tests:
            if test.column_type not in (None, "text"):
                types[test.column] = test.column_type or "text"
        types |= dict.fromkeys(self.period, "date")
        return types | dict.fromkeys(self.value_columns, "number")

    def _check_statistics(self) -> None:
        combinable = ("count", "people", "distinct", *MOMENTS, "median", "quantiles")
        alone = (self.histogram is not None) + (self.most_common is not None)
        asked = any(getattr(self, name) for name in combinable) + alone
        if not asked:
            raise UsageError("name a statistic, such as count, sum or mean")
        if asked > 1:
            raise UsageError("a histogram or the most common values must be a query of its own")
        if self.most_common in self.by:
            raise UsageError("the most common values cannot be grouped by their own column")
        if self.epsilon is not None and self.error is not None:
            raise UsageError("give epsilon or error, not both")
        if not isinstance(self.bins, int) and self.histogram is None:
            raise UsageError("bins are for a histogram")


def _items(name: str, value: Any, most: int) -> list[Any]:
    if isinstance(value, str | bytes | Mapping) or not isinstance(value, Iterable):
        raise UsageError(f"{name} must be a list")
    items = [item for item, _ in zip(value, range(most + 1), strict=False)]
    if not 0 < len(items) <= most:
        raise UsageError(f"{name} must list from 1 to {most:,} items")
    return items


def _flag(name: str, value: Any) -> bool:
    if not isinstance(value, bool):
        raise UsageError(f"{name} must be true or false")
    return value


def _text(name: str, value: Any) -> str:
    if not isinstance(value, str) or value.encode(errors="replace").decode() != value:
        raise UsageError(f"{name} must be text")
    return value


def _names(name: str, value: Any) -> tuple[str, ...]:
    if isinstance(value, list | tuple) and not value:
        return ()
    names = [value] if isinstance(value, str) else _items(name, value, MAX_LIST)
    return tuple(dict.fromkeys(_text(f"each column of {name}", item) for item in names))


def _number(name: str, value: Any) -> float:
    is_number = isinstance(value, Real) and not isinstance(value, bool)
    if not (is_number and abs(value) <= LARGEST_LIMIT):
        raise UsageError(f"{name} takes finite numbers, of at most {LARGEST_LIMIT:g}")
    return float(value)


def _positive(name: str, value: Any) -> float:
    if _number(name, value) < 1 / LARGEST_LIMIT:
        raise UsageError(f"{name} must be above 0")
    return float(value)


def _whole(name: str, value: Any, most: int = 10**9) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or not 1 <= int(value) <= most:
        raise UsageError(f"{name} must be a whole number from 1 to {most:,}")
    return int(value)


def _rising(name: str, value: Any, most: int) -> tuple[float, ...]:
    numbers = tuple(_number(name, item) for item in _items(name, value, most + 1))
    rises = all(high - low >= 1 / LARGEST_LIMIT for low, high in pairwise(numbers))
    if not (rises and 2 <= len(numbers) <= most):
        wanted = "low and high" if most == 2 else f"2 to {most:,} edges"
        raise UsageError(f"{name} must be {wanted}, in rising order")
    return numbers


def _bounds(name: str, value: Any) -> tuple[float, ...]:
    return _rising(name, value, 2)


def _bins(name: str, value: Any) -> int | tuple[float, ...]:
    if isinstance(value, Iterable):
        return _rising(name, value, MAX_BINS + 1)
    return _whole(name, value, MAX_BINS)


def _quantiles(name: str, value: Any) -> dict[str, tuple[float, ...]]:
    if not isinstance(value, Mapping) or len(value) > MAX_LIST:
        raise UsageError("quantiles maps each column to its levels, as in {'age': [0.25, 0.75]}")
    checked = {}
    for column, given in value.items():
        levels = [given] if isinstance(given, Real) else _items(name, given, MAX_LIST)
        checked[_text("a column", column)] = tuple(sorted({_number(name, q) for q in levels}))
        if not all(0 < level < 1 for level in checked[column]):
            raise UsageError("a quantile lies strictly between 0 and 1")
    return checked


def _filter(name: str, value: Any) -> str:
    parse_filter(_text(name, value))
    return str(value)


def _epsilon(name: str, value: Any) -> str:
    exact_epsilon(value)
    return str(value)


def _period(name: str, value: Any) -> Any:
    if not (isinstance(value, str) and value in get_args(Period)):
        raise UsageError(f"{name} is one of {', '.join(get_args(Period))}")
    return value


def _per_column(name: str, value: Any, columns: tuple[str, ...], check: Any) -> dict[str, Any]:
    if not isinstance(value, Mapping):
        if not columns:
            raise UsageError(f"no column of this query takes {name}")
        if len(columns) > 1:
            raise UsageError(f"say which column {name} is for, as in {{{columns[0]!r}: ...}}")
        value = {columns[0]: value}
    if unused := [column for column in value if column not in columns]:
        raise UsageError(f"{name} names {unused[0]!r}, but no statistic of this query would use it")
    return {column: check(name, limit) for column, limit in value.items()}


def _keys(value: Any, columns: tuple[str, ...], periods: Mapping[str, Period]) -> Any:
    def listed(column: str, keys: Any) -> tuple[Key, ...]:
        if column not in periods:
            return _key_list(keys, MAX_GROUPS)
        given = _key_list([keys] if isinstance(keys, str) else keys, MAX_GROUPS)
        return tuple(declared_periods(given, periods[column], MAX_GROUPS))

    if isinstance(value, Mapping) or len(columns) < 2:
        lists = _per_column("keys", value, columns, lambda _, keys: keys)
        keys = {column: listed(column, keys) for column, keys in lists.items()}
        if math.prod(map(len, keys.values())) > MAX_GROUPS:
            raise UsageError(f"keys make at most {MAX_GROUPS:,} groups")
        return keys
    combinations = [_key_list(row, MAX_LIST + 1) for row in _items("keys", value, MAX_GROUPS)]
    if any(len(row) != len(columns) for row in combinations):
        raise UsageError(f"each of the keys needs {len(columns)} parts: {', '.join(columns)}")
    parts = list(map(listed, columns, zip(*combinations, strict=True)))
    if any(len(part) != len(combinations) for part in parts):
        raise UsageError("a range of keys cannot be a part of a combination")
    return tuple(zip(*parts, strict=True))


def _key_list(value: Any, most: int) -> tuple[Key, ...]:
    return tuple(map(_key, _items("keys", value, most)))


def _key(value: Any) -> Key:
    if isinstance(value, np.datetime64):
        value = pd.Timestamp(value)
    elif isinstance(value, np.generic):
        value = value.item()
    if value is None or value is pd.NA or value is pd.NaT or value != value:
        return None
    if isinstance(value, str | pd.Period):
        return _text("a key", str(value))
    if isinstance(value, date) or (isinstance(value, int | float) and abs(value) <= LARGEST_LIMIT):
        return value
    raise UsageError("a key is text, a finite number, a boolean, a date or null")


_CHECKS: dict[str, Any] = {
    **dict.fromkeys(("count", "people"), _flag),
    **dict.fromkeys(("distinct", *MOMENTS, "median", "by"), _names),
    **dict.fromkeys(("histogram", "most_common"), _text),
    **dict.fromkeys(("top", "max_rows", "max_groups", "group_rows"), _whole),
    "quantiles": _quantiles,
    "bins": _bins,
    "where": _filter,
    "epsilon": _epsilon,
    "error": _positive,
}
