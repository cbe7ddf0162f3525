"""Splits a query into steps, runs them, and lays out the answer."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd

from privkit.errors import UsageError
from privkit.stats import counts, moments
from privkit.stats.contributions import Rows
from privkit.stats.filters import matching_rows, parse_filter
from privkit.stats.groups import Groups, declared_groups, select_keys
from privkit.stats.loading import Loaded
from privkit.stats.noise import Allowance
from privkit.stats.quantiles import quantiles
from privkit.stats.query import MOMENTS, Query
from privkit.stats.step import Estimate, Report, Step
from privkit.stats.wording import MEASURES, OWN_COLUMNS

KEY_SHARE = 0.3
MAX_ANSWERS = 1_000_000


@dataclass(frozen=True)
class Task:
    """Statistics that come from one release. The tasks of a query get equal shares of it."""

    kind: Literal["count", "people", "distinct", "total", "moments", "quantiles", "histogram"]
    column: str = ""
    statistics: tuple[str, ...] = ()
    levels: tuple[float, ...] = ()

    @property
    def title(self) -> str:
        names = ", ".join(dict.fromkeys(self.statistics))
        return f"{names} of {self.column}" if self.column else names


def tasks_of(query: Query, one_row: bool) -> list[Task]:
    """The plan depends on the query alone."""
    if query.histogram is not None:
        return [Task("histogram", query.histogram, ("histogram",))]
    tasks = []
    count = ("count",) if query.count or query.most_common is not None else ()
    for column in query.value_columns:
        asked = tuple(name for name in MOMENTS if column in getattr(query, name))
        shares_count = count and column in query.bounds and (one_row or query.max_rows)
        if column in query.max_total or (asked == ("sum",) and not shares_count):
            tasks.append(Task("total", column, ("sum",)))
            asked = asked[1:]
        if asked:
            tasks.append(Task("moments", column, count + asked))
            count = ()
        levels = (0.5,) * (column in query.median) + query.quantiles.get(column, ())
        if levels:
            names = ("median",) * (column in query.median) + ("quantile",) * len(levels)
            tasks.append(Task("quantiles", column, names[: len(levels)], levels))
    tasks += [Task("distinct", column, ("distinct",)) for column in query.distinct]
    people = [Task("people", statistics=("people",))] if query.people else []
    return [*([Task("count", statistics=count)] if count else []), *people, *tasks]


def threshold_is_the_answer(query: Query, one_row: bool) -> bool:
    """With one row a person, the noisy totals that select the keys are the counts themselves."""
    kinds = {task.kind for task in tasks_of(query, one_row)}
    return one_row and query.selects_keys and kinds <= {"count", "people"}


def check(table: Loaded, query: Query) -> int:
    """Raise any mistake in the query, and give its number of declared groups.

    This is free, so it sees no row: even its running time would tell whether a filter matched.
    """
    table = table.without_rows
    for name in query.value_columns:
        _ = table.column(name).as_numbers
    for name in (*query.key_columns, *query.distinct):
        table.column(name).by_period(query.period.get(name))
    groups = _rows_asked(table, query).rows.groups
    bins = query.bins if isinstance(query.bins, int) else len(query.bins) - 1
    tasks = tasks_of(query, table.person is None)
    per_group = bins if query.histogram else sum(len(task.statistics) for task in tasks)
    if groups * per_group > MAX_ANSWERS:
        raise UsageError(f"a query gives at most {MAX_ANSWERS:,} answers")
    return groups


def answer(table: Loaded, query: Query, allowance: Allowance) -> tuple[pd.DataFrame, Report]:
    """Spend the allowance. From here on, the data acts only through the noise module."""
    report, one_row, groups = Report(), table.person is None, _rows_asked(table, query)
    tasks = tasks_of(query, one_row)
    reuses_threshold = threshold_is_the_answer(query, one_row)
    if query.selects_keys:
        for_keys = allowance.take(1 if reuses_threshold else KEY_SHARE, delta_share=1)
        groups = select_keys(table, query, groups.rows, for_keys)
        report.notes.append(
            f"Groups of fewer than about {groups.threshold:,.0f} people are withheld"
            + ("" if one_row else " (more, where people are in several groups)")
            + ", because a rare key could point to someone. Declare the keys to see them all."
        )
        if not groups.rows.groups:
            report.notes.append("If the keys are dates or times, group them by a period.")
    # With no group, there is nothing to say of limits.
    of_steps = report if groups.rows.groups else Report()

    extra: dict[str, np.ndarray] = {}
    if reuses_threshold and groups.counts:
        interval = counts.whole_counts(groups.counts)
        estimates = [Estimate(task.kind, None, interval, interval) for task in tasks]
    else:
        estimates = []
        for task, share in zip(tasks, allowance.split([1] * len(tasks)), strict=True):
            step = Step(task.title, query, groups.rows, share, of_steps)
            estimates += _run(task, table, step, extra)
    return _lay_out(query, groups, estimates, extra), report


def _rows_asked(table: Loaded, query: Query) -> Groups:
    """The rows that have a person, pass the filter and have declared keys."""
    rows = Rows(None, table.person, table.people, np.zeros(table.rows, dtype=np.intp), 1)
    groups = declared_groups(table, query, rows)
    keep = groups.rows.group >= 0
    if table.person is not None:
        keep &= table.person >= 0
    if query.where is not None:
        keep &= matching_rows(parse_filter(query.where), table.column)
    return replace(groups, rows=groups.rows.where(keep))


def _run(task: Task, table: Loaded, step: Step, extra: dict[str, np.ndarray]) -> list[Estimate]:
    if task.kind == "count":
        return [counts.count_rows(step)]
    if task.kind == "people":
        return [counts.count_people(step)]
    column = table.column(task.column)
    if task.kind == "distinct":
        codes, levels = column.encoded
        step.rows = step.rows.where(np.array(levels.is_valid())[step.rows.of(codes)])
        return [counts.count_distinct(step, task.column, step.rows.of(codes), len(levels))]

    if "count" not in task.statistics:
        step.rows = step.rows.where(~np.isnan(step.rows.of(column.numbers)))
    values = step.values = step.rows.of(column.numbers)
    if task.kind == "total":
        return [moments.total(step, task.column, values)]
    if task.kind == "moments":
        return moments.moments(step, task.column, values, task.statistics)
    if task.kind == "quantiles":
        wanted = list(zip(task.statistics, task.levels, strict=True))
        return quantiles(step, task.column, values, wanted)
    estimate, edges = counts.histogram(step, task.column, values)
    extra.update(bin_low=edges[:-1], bin_high=edges[1:])
    return [estimate]


def _lay_out(
    query: Query, groups: Groups, estimates: Sequence[Estimate], bins: dict[str, np.ndarray]
) -> pd.DataFrame:
    """One row for each statistic, group and bin, in that order."""
    each = len(bins["bin_low"]) if bins else 1
    group = np.tile(np.repeat(np.arange(groups.rows.groups), each), len(estimates))
    size = groups.rows.groups * each

    def spread(name: str) -> np.ndarray:
        return np.repeat([getattr(estimate, name) for estimate in estimates], size)

    bar = np.hstack([estimate.bar for estimate in estimates])
    noise = np.hstack([estimate.noise for estimate in estimates])
    labels = {name: keys.array.take(group) for name, keys in groups.labels.items()}
    frame = pd.DataFrame(
        {
            **{key_heading(name, query): keys for name, keys in labels.items()},
            "statistic": pd.array(spread("statistic"), dtype="string"),
            "column": pd.array(spread("column"), dtype="string"),
            **({"quantile": spread("quantile")} if query.quantiles else {}),
            **{name: np.tile(edges, groups.rows.groups) for name, edges in bins.items()},
            **dict(zip(MEASURES, bar, strict=True)),
            "clipped": spread("clipped").astype(np.float64),
            "noise_low": noise[1],
            "noise_high": noise[2],
        }
    )
    if query.most_common is None:
        return frame
    by = [key_heading(name, query) for name in query.by] or ["statistic"]
    outer = frame.groupby(by, sort=False, dropna=False).ngroup().to_numpy()
    order = np.lexsort((-frame["value"].to_numpy(), outer))
    return frame.take(order).groupby(outer[order]).head(query.top).reset_index(drop=True)


def key_heading(name: str, query: Query) -> str:
    """A key column keeps its name, unless the answer has a column of that name already."""
    if name not in OWN_COLUMNS:
        return name
    heading = f"{name}_key"
    while heading in query.key_columns:
        heading += "_"
    return heading
