"""A query's cost and error, worked out from public and already released values alone."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import ROUND_CEILING, Context
from fractions import Fraction
from typing import Any

import numpy as np

from privkit.errors import UsageError
from privkit.stats import moments
from privkit.stats.contributions import capped_noise
from privkit.stats.cost import LARGEST_EPSILON, SMALLEST_EPSILON
from privkit.stats.intervals import margin, whole_margin
from privkit.stats.ledger import Entry
from privkit.stats.noise import Allowance
from privkit.stats.plan import KEY_SHARE, Task, tasks_of, threshold_is_the_answer
from privkit.stats.quantiles import ROUNDS, most_bins
from privkit.stats.query import Query
from privkit.stats.step import CLIPPING_SHARE


@dataclass(frozen=True)
class Expected:
    """The half-width of a statistic's error bar; for a quantile, as a share of the group's rows."""

    statistic: str
    column: str | None
    error: float


@dataclass(frozen=True)
class Setting:
    """What the error depends on besides the query. `groups` is the number of declared groups."""

    one_row: bool
    groups: int
    concentrated: bool


def with_released_limits(
    query: Query, table: str, history: Sequence[Entry], setting: Setting
) -> Query:
    """Fill in limits from the latest answers about the same rows. They are public by now."""
    released: dict[str, dict[str, Any]] = {}
    for entry in history:
        is_statistic = isinstance(entry.answer, dict) and "limits" in entry.answer
        if (
            is_statistic
            and entry.query["table"] == table
            and entry.query.get("where") == query.where
        ):
            for title, limits in entry.answer["limits"].items():
                released[title] = released.get(title, {}) | limits
    bounds, totals, rows, groups = {}, {}, [], []
    for task in tasks_of(query, setting.one_row):
        limits = released.get(task.title, {})
        if task.kind not in ("total", "people"):  # A count's cap on rows serves other steps too.
            limits = released.get("count", {}) | limits
        if "bounds" in limits:
            bounds[task.column] = tuple(limits["bounds"])
        if "max_total" in limits and not moments.declared_total_cap(
            query, task.column, setting.one_row
        ):
            totals[task.column] = limits["max_total"]
        rows.append(limits.get("max_rows", 0))
        groups.append(limits.get("max_groups", 0))
    return replace(
        query,
        bounds={**bounds, **query.bounds},
        max_total={**totals, **query.max_total},
        max_rows=query.max_rows or max(rows) or None,
        max_groups=query.max_groups or max(groups) or None,
    )


def reuse_notes(asked: Query, filled: Query) -> list[str]:
    names = ("bounds", "max_total", "max_rows", "max_groups")
    return [
        f"{name} {getattr(filled, name)} comes from an earlier answer. Declare it to get the same"
        " error from an epsilon."
        for name in names
        if getattr(filled, name) != getattr(asked, name)
    ]


def expected_errors(query: Query, epsilon: Fraction, setting: Setting) -> list[Expected]:
    """Divides an imagined allowance just as `plan.answer` divides a real one."""
    one_row, concentrated = setting.one_row, setting.concentrated
    allowance = Allowance(epsilon**2 / 2 if concentrated else epsilon, concentrated=concentrated)
    tasks = tasks_of(query, one_row)
    if threshold_is_the_answer(query, one_row):
        return [Expected(task.kind, None, whole_margin(allowance.noise())) for task in tasks]
    if query.selects_keys:
        allowance.take(KEY_SHARE)
    most_groups = math.inf if query.selects_keys else setting.groups
    return [
        Expected(name, None if name in ("count", "people") else task.column, float(error))
        for task, share in zip(tasks, allowance.split([1] * len(tasks)), strict=True)
        for name, error in zip(
            task.statistics, _errors(task, query, share, one_row, most_groups), strict=True
        )
    ]


def epsilon_for_error(query: Query, error: float, setting: Setting) -> str:
    """The least epsilon, to three digits, at which every statistic meets `error`."""

    def meets(epsilon: float) -> bool:
        errors = expected_errors(query, Fraction(epsilon), setting)
        return all(expected.error <= error for expected in errors)

    low, high = float(SMALLEST_EPSILON), float(LARGEST_EPSILON)
    if not meets(high):
        raise UsageError("no epsilon gives so small an error")
    while high > low * 1.0001:
        middle = math.sqrt(low * high)
        low, high = (low, middle) if meets(middle) else (middle, high)
    return f"{Context(3, ROUND_CEILING).create_decimal(high):f}"


def _errors(
    task: Task, query: Query, allowance: Allowance, one_row: bool, groups: float
) -> Iterator[float]:
    def needs(what: str) -> UsageError:
        return UsageError(
            f"to know the error of the {task.title} beforehand, declare {what}. Limits that an"
            " earlier answer from this budget reported are used too"
        )

    if task.kind == "histogram" and isinstance(query.bins, int) and task.column not in query.bounds:
        raise needs("bounds")
    whole = one_row and task.kind in ("count", "people", "histogram")
    if whole or (task.kind == "people" and groups == 1):
        yield whole_margin(allowance.noise())
        return

    cap: float | None = 1 if one_row else query.max_rows
    if task.kind == "total":
        cap = moments.declared_total_cap(query, task.column, one_row)
    elif task.kind == "people" and (declared := query.most_groups):
        cap = min(declared, groups)
    if cap is None:
        raise needs("max_total, or bounds and max_rows" if task.kind == "total" else "max_rows")
    if task.kind in ("moments", "quantiles") and task.column not in query.bounds:
        raise needs("bounds")
    if not one_row or task.kind in ("total", "moments"):
        allowance.take(CLIPPING_SHARE)

    if task.kind == "quantiles":
        share, _, strictness = ROUNDS[-1]
        deviation = capped_noise(cap, allowance.take(share)).deviation
        bins = most_bins(len(task.levels))
        for level in task.levels:
            spread = max(level, 1 - level) * math.sqrt(bins)
            yield strictness * deviation * spread / _group_rows(query)
    elif task.kind == "moments":
        yield from _moment_errors(task, query, cap, allowance)
    else:
        yield float(margin(capped_noise(cap, allowance), np.ones(1)))


def _moment_errors(task: Task, query: Query, cap: float, allowance: Allowance) -> Iterator[float]:
    """A mean or variance errs most when the values sit at a bound, which is assumed."""
    noise = capped_noise(cap, allowance)
    basis = moments.bernstein_basis(query.bounds[task.column], task.statistics)
    for name in task.statistics:
        if name in ("count", "sum"):
            yield float(margin(noise, basis.rows if name == "count" else basis.sum))
            continue
        weights = basis.shifted_sum if name == "mean" else np.ones(1)
        relative = float(margin(noise, weights)) / _group_rows(query)
        if name == "std":
            yield math.sqrt(relative) * basis.unit
        else:
            yield relative * basis.unit ** (1 if name == "mean" else 2)


def _group_rows(query: Query) -> int:
    if query.group_rows is None:
        raise UsageError(
            "the error of a mean, variance or quantile depends on the size of its group, which is"
            " private: give a guess with --group-rows (group_rows=)"
        )
    return query.group_rows
