"""A table that answers only with differential privacy."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, replace
from typing import Any, TypedDict, Unpack, get_args

import numpy as np
import pandas as pd

from privkit.errors import UsageError
from privkit.formats.options import TableKeywords, table_options
from privkit.stats import plan
from privkit.stats.answers import to_plain
from privkit.stats.budget import Budget
from privkit.stats.cost import Amount, exact_epsilon
from privkit.stats.loading import BlankUnit, load
from privkit.stats.parsing import ColumnType, Spelling
from privkit.stats.periods import Period
from privkit.stats.preview import (
    Setting,
    epsilon_for_error,
    expected_errors,
    reuse_notes,
    with_released_limits,
)
from privkit.stats.query import Query

__all__ = ["PrivateTable", "Query"]


class Options(TypedDict, total=False):
    """What every statistic takes. Give `epsilon`, or `error` for the half-width wanted."""

    epsilon: Amount
    error: float
    group_rows: int
    where: str
    by: str | Sequence[str]
    period: Period | Mapping[str, Period]
    keys: Iterable[Any] | Mapping[str, Iterable[Any]]
    bounds: tuple[float, float]
    max_rows: int
    max_groups: int
    max_total: float


class PrivateTable:
    """A DataFrame, Arrow table or file, whose statistics are charged to `budget`.

    `unit` names the column that tells people apart; else declare `one_row_per_person`. Loading
    checks all the data, and its errors are for the data's owner. After it, the data shows only
    through charged answers. `blank_unit` says what becomes of rows that name no person. `columns`
    loads only those, and `types` declares columns of text as "number", "text", "date" or
    "boolean". The other keywords say how the file is read, as the command's options do.

    An answer is a DataFrame with `value`, a 95% interval from `low` to `high`, and `clipped`, the
    estimated share of people whose contribution was cut. Its `attrs` hold the cost and notes.
    """

    def __init__(
        self,
        data: Any,
        *,
        budget: Budget,
        unit: str | None = None,
        one_row_per_person: bool = False,
        blank_unit: BlankUnit | None = None,
        columns: Sequence[str] | None = None,
        types: Mapping[str, ColumnType] | None = None,
        skip_unreadable: bool = False,
        **keywords: Unpack[TableKeywords],
    ) -> None:
        if (unit is not None) == bool(one_row_per_person):
            raise UsageError(
                "say what a person is: either name their column with --unit (unit=), or declare"
                " --one-row-per-person (one_row_per_person=True)"
            )
        if not isinstance(budget, Budget):
            raise UsageError("budget must be a privkit.Budget")
        if not isinstance(unit, str | None):
            raise UsageError("unit must be the name of one column")
        if blank_unit not in (None, *get_args(BlankUnit)):
            raise UsageError("blank_unit is 'drop' or 'separate'")
        reading, cells = table_options(keywords)
        types = {**dict.fromkeys(map(str, cells.categorical), "text"), **(types or {})}
        if any(kind not in get_args(ColumnType) for kind in types.values()):
            raise UsageError(f"a type is one of {', '.join(get_args(ColumnType))}")
        budget.check_unit(unit)
        self.budget = budget
        self._unit = unit
        self._table = load(
            data,
            unit=unit,
            columns=[columns] if isinstance(columns, str) else columns,
            types=types,
            spelling=Spelling(cells.decimal, cells.date_order, skip_unreadable, cells.missing),
            reading=reading,
            blank_unit=blank_unit,
        )

    def __repr__(self) -> str:
        return f"<PrivateTable of {', '.join(self.columns)}; budget {self.budget.name!r}>"

    @property
    def columns(self) -> list[str]:
        """The columns that a query may use. They are public."""
        return list(self._table.columns)

    def count(self, **options: Unpack[Options]) -> pd.DataFrame:
        """The number of rows."""
        return self._one(options, count=True)

    def count_people(self, **options: Unpack[Options]) -> pd.DataFrame:
        return self._one(options, people=True)

    def count_distinct(self, column: str, **options: Unpack[Options]) -> pd.DataFrame:
        return self._one(options, distinct=[column])

    def sum(self, column: str, **options: Unpack[Options]) -> pd.DataFrame:
        return self._one(options, sum=[column])

    def mean(self, column: str, **options: Unpack[Options]) -> pd.DataFrame:
        """The mean of the rows that have a value, not of each person's mean."""
        return self._one(options, mean=[column])

    def variance(self, column: str, **options: Unpack[Options]) -> pd.DataFrame:
        """The population variance, which divides by the number of values."""
        return self._one(options, variance=[column])

    def std(self, column: str, **options: Unpack[Options]) -> pd.DataFrame:
        return self._one(options, std=[column])

    def median(self, column: str, **options: Unpack[Options]) -> pd.DataFrame:
        return self._one(options, median=[column])

    def quantiles(
        self, column: str, levels: float | Iterable[float], **options: Unpack[Options]
    ) -> pd.DataFrame:
        return self._one(options, quantiles={column: levels})

    def histogram(
        self, column: str, bins: int | Iterable[float] = 10, **options: Unpack[Options]
    ) -> pd.DataFrame:
        """Rows in each bin. `bins` is their edges, or how many equal ones divide the bounds."""
        return self._one(options, histogram=column, bins=bins)

    def most_common(self, column: str, top: int = 10, **options: Unpack[Options]) -> pd.DataFrame:
        """The `top` values by their number of rows. Rare ones are withheld unless in `keys`."""
        return self._one(options, most_common=column, top=top)

    def query(self, query: Query | Mapping[str, Any] | None = None, **options: Any) -> pd.DataFrame:
        """Several statistics for one charge: query(count=True, mean="age", by="city", epsilon=1).

        The options are the fields of `Query`, as keywords or as plain data.
        """
        asked = checked = _checked(query, options)
        groups = plan.check(self._table, checked)
        if checked.error is not None:
            checked = self._priced(checked, groups)
        if checked.epsilon is None:
            raise UsageError("give the query's cost as epsilon, or the accuracy wanted as error")

        cost = self.budget.price(checked.epsilon, with_delta=checked.selects_keys)
        allowance = self.budget.charge(
            checked.epsilon,
            unit=self._unit,
            query={"table": self._table.name, **checked.to_dict()},
            with_delta=checked.selects_keys,
        )
        # A floating-point warning would tell of an extreme value.
        with np.errstate(all="ignore"):
            answer, report = plan.answer(self._table, checked, allowance)
        report.notes += reuse_notes(asked, checked)
        answer.attrs.update(cost.to_dict(), epsilon=float(exact_epsilon(checked.epsilon)))
        answer.attrs.update(asdict(report))
        self.budget.record(allowance, to_plain(answer))
        return answer

    def preview(
        self, query: Query | Mapping[str, Any] | None = None, **options: Any
    ) -> pd.DataFrame:
        """What `query` would cost, and each statistic's `error`, its bar's half-width. It is free.

        It needs limits that are declared, or that an earlier answer from this budget released.
        """
        asked = _checked(query, options)
        groups = plan.check(self._table, asked)
        checked = self._priced(asked, groups)
        if checked.epsilon is None:
            raise UsageError("give an epsilon to learn its error, or an error to learn its epsilon")
        epsilon = exact_epsilon(checked.epsilon)
        cost = self.budget.price(epsilon, with_delta=checked.selects_keys)
        expected = expected_errors(checked, epsilon, self._setting(groups))
        frame = pd.DataFrame(map(asdict, expected)).assign(epsilon=float(epsilon))
        frame.attrs.update(cost.to_dict(), epsilon=float(epsilon), query=checked.to_dict())
        frame.attrs.update(
            affordable=cost.fits(self.budget.remaining), notes=reuse_notes(asked, checked)
        )
        return frame

    def _one(self, options: Options, **statistic: Any) -> pd.DataFrame:
        if unknown := [name for name in options if name not in Options.__annotations__]:
            known = ", ".join(Options.__annotations__)
            raise UsageError(f"there is no option {unknown[0]!r}; there are {known}")
        return self.query(**options, **statistic).drop(columns=["statistic", "column"])

    def _priced(self, query: Query, groups: int) -> Query:
        """The query with released limits filled in, and an epsilon in place of an error."""
        setting = self._setting(groups)
        query = with_released_limits(query, self._table.name, self.budget.history(), setting)
        if query.error is None:
            return query
        epsilon = epsilon_for_error(query, query.error, setting)
        return replace(query, epsilon=epsilon, error=None)

    def _setting(self, groups: int) -> Setting:
        return Setting(self._unit is None, groups, self.budget.accounting == "zcdp")


def _checked(query: Query | Mapping[str, Any] | None, options: Mapping[str, Any]) -> Query:
    """Check a `Query` again too, since its constructor does not."""
    given = query.to_dict() if isinstance(query, Query) else query or {}
    return Query.from_dict({**given, **options} if isinstance(given, Mapping) else given)
