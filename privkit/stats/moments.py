"""Sums, means and variances. Those of one column, and the count, come from a single release."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from privkit.stats import bias
from privkit.stats.columns import Floats
from privkit.stats.contributions import Contributions, Noisy
from privkit.stats.counts import count_rows, rounded
from privkit.stats.intervals import Interval, linear, margin, ratio
from privkit.stats.query import Query
from privkit.stats.step import Estimate, Step

_PILOT_SHARE = 0.04
_PEOPLE_FOR_A_PILOT = 800


@dataclass(frozen=True)
class Basis:
    """The weights that turn a group's cells into its number of rows, of values, and their sum.

    The sum is of (value - origin) / unit, which keeps the arithmetic near 1.
    """

    rows: Floats
    values: Floats
    shifted_sum: Floats
    origin: float
    unit: float

    @property
    def sum(self) -> Floats:
        return self.shifted_sum * self.unit + self.values * self.origin


def declared_total_cap(query: Query, column: str, one_row: bool) -> float | None:
    """The most that a person adds to a sum, where the declared limits settle it."""
    caps = [query.max_total[column]] if column in query.max_total else []
    if column in query.bounds and (rows := 1 if one_row else query.max_rows):
        caps.append(rows * max(map(abs, query.bounds[column])))
    return min(caps, default=None)


def total(step: Step, column: str, values: Floats) -> Estimate:
    """A sum with a cap on each person's total, which needs far less noise than rows times value."""
    query, rows = step.query, step.rows
    kept = np.clip(values, *query.bounds[column]) if column in query.bounds else values
    moved = np.abs(values - kept)
    cap = declared_total_cap(query, column, rows.person is None)
    if query.max_rows:
        # Scaling by a person's own number of rows leaves everyone else's amounts as they were.
        weights = rows.per_row(query.max_rows / np.maximum(rows.counts, query.max_rows))
        moved, kept = moved + np.abs(kept) * (1 - weights), kept * weights
    amounts = Contributions(rows, [kept])
    if cap is None:
        bound = max(map(abs, query.bounds[column])) if column in query.bounds else None
        cap = step.total_cap(amounts.norms, rows.groups, bound)
        if cap is None:
            return Estimate.unknown("sum", column, rows.groups)
        step.chose("max_total", cap)
        step.note(f"a person adds at most {cap:,g} (max_total, chosen privately).")
    clipped = step.measure_clipping(amounts.norms, cap, moved, amount=True)
    noisy = amounts.release(cap, step.allowance)
    noise = linear(noisy, np.ones(1))
    signed = query.bounds.get(column, (-math.inf,))[0] < 0
    room = bias.of_total(step.beyond.cap, cap, noisy, signed=signed)
    return Estimate("sum", column, noise, noise.widened(*room), clipped)


def moments(step: Step, column: str, values: Floats, statistics: Sequence[str]) -> list[Estimate]:
    """Any of count, sum, mean, variance and std. `values` has NaNs only if count is among them."""
    rows, missing = step.rows, np.isnan(values)
    # Giving some rows less weight shifts a mean far less than a total, so a tighter cap pays.
    cells = rows.groups * (3 if {"count", "sum"} & {*statistics} else 5)
    centred = rows.person is not None and not step.query.max_rows and not has_spread(statistics)
    centred = centred and step.has_people(_PEOPLE_FOR_A_PILOT)
    declared = step.query.bounds.get(column, (-math.inf, math.inf))
    cap: float | None
    if centred:
        bounds = step.bounds(column, values, cells=cells, rough=True)
        if bounds is None:
            return _without_bounds(step, column, statistics)
        limits, kept = declared, np.clip(values, *declared)
        parts, basis = _centred_parts(step, kept, missing, bounds, statistics)
        amounts = Contributions(rows, parts)
        if (cap := step.total_cap(amounts.norms, cells)) is None:
            return _without_bounds(step, column, statistics)
        step.chose("weighting", {"centre": basis.origin, "unit": basis.unit, "cap": cap})
        step.note(
            f"a person counts for at most {cap:,g} rows, and for fewer if their values are far"
            f" from {basis.origin:,.3g} (chosen privately)."
        )
    else:
        cap = step.row_cap(rows.counts, cells)
        bounds = step.bounds(column, values, cells=rows.groups * cap)
        if bounds is None:
            return _without_bounds(step, column, statistics)
        limits, basis, kept = bounds, bernstein_basis(bounds, statistics), np.clip(values, *bounds)
        amounts = Contributions(rows, _bernstein_parts(kept, missing, bounds, statistics))

    clipped = step.measure_clipping(amounts.norms, cap, ((kept != values) & ~missing) * 1.0)
    noisy = amounts.release(cap, step.allowance)
    count = np.maximum(noisy.totals @ basis.values, noisy.noise.deviation)
    mean = _read("mean", noisy, basis, limits).value
    if centred:
        # A typical row takes 2 of the cap: 1 for itself, and 1 for its distance from the centre.
        most_rows, spread = cap / 2, np.full(rows.groups, 2 * basis.unit)
    else:
        # Values within bounds have at most this deviation (Bhatia and Davis).
        most_rows, spread = cap, np.sqrt((mean - bounds[0]) * (bounds[1] - mean))

    estimates = []
    for name in statistics:
        read = "variance" if name == "std" else name
        noise = _read(read, noisy, basis, limits)
        room = bias.of_moment(
            read,
            step.beyond,
            most_rows,
            noisy,
            count=count,
            mean=mean,
            spread=spread,
            bounds=bounds,
        )
        bar = noise.widened(*room)
        if read == "mean":
            bar = bar.within(*declared)
        elif read == "variance":
            bar = bar.within(0, (declared[1] - declared[0]) ** 2 / 4)
        if name == "std":
            noise, bar = (Interval(*map(np.sqrt, interval)) for interval in (noise, bar))
        estimates.append(Estimate(name, None if name == "count" else column, noise, bar, clipped))
    return estimates


def has_spread(statistics: Sequence[str]) -> bool:
    return "variance" in statistics or "std" in statistics


def bernstein_basis(bounds: tuple[float, float], statistics: Sequence[str]) -> Basis:
    cells = 3 if has_spread(statistics) else 2
    for_missing = np.zeros(int("count" in statistics))
    return Basis(
        rows=np.ones(cells + len(for_missing)),
        values=np.append(np.ones(cells), for_missing),
        shifted_sum=np.append(np.linspace(0, 1, cells), for_missing),
        origin=bounds[0],
        unit=bounds[1] - bounds[0],
    )


def _bernstein_parts(
    values: Floats,
    missing: NDArray[np.bool_],
    bounds: tuple[float, float],
    statistics: Sequence[str],
) -> list[Floats]:
    """A value at t in [0, 1] becomes (1 - t, t), or ((1 - t)^2, 2t(1 - t), t^2) for a variance.

    The parts add up to 1, so all the moments together cost what one count does (Kulesza, Suresh and
    Wang). A missing value, which counts as a row alone, has a cell of its own.
    """
    up = (values - bounds[0]) / (bounds[1] - bounds[0])
    down = 1 - up
    up[missing] = down[missing] = 0
    parts = [down**2, 2 * up * down, up**2] if has_spread(statistics) else [down, up]
    return [*parts, missing.astype(float)] if "count" in statistics else parts


def _centred_parts(
    step: Step,
    values: Floats,
    missing: NDArray[np.bool_],
    bounds: tuple[float, float],
    statistics: Sequence[str],
) -> tuple[list[Floats], Basis]:
    """A row becomes ((value - centre) / unit, 1), with both constants from a small pilot release.

    Bounds wide enough for the largest value would be paid for in every row of the cap. Here a
    person's norm follows their typical value instead. Both parts are scaled by the same factor, so
    the answer is still a mean of rows, with less weight on the rows of those over the cap.
    """
    pilot = _bernstein_parts(np.clip(values, *bounds), missing, bounds, ["variance"])
    everyone = step.rows.regrouped(np.zeros(len(values), dtype=np.intp), 1)
    noisy = Contributions(everyone, pilot).release(1, step.allowance.take(_PILOT_SHARE))
    people = max(noisy.totals.sum(), noisy.noise.deviation)
    _, middle, top = noisy.totals[0] / people
    mean = min(max(middle / 2 + top, 0), 1)
    variance = min(max(top - mean**2, 0) + noisy.noise.deviation / people, 0.25)
    width = bounds[1] - bounds[0]
    centre, deviation = bounds[0] + mean * width, max(math.sqrt(variance), 0.01) * width

    unit = deviation * 0.3
    if len(statistics) > 1:
        # Sums and counts lean on the second part, so it gets more of the norm.
        unit = deviation * 0.8
        centre -= math.copysign(min(abs(centre) / 2, deviation / 4), centre)
    parts = [np.where(missing, 0, (values - centre) / unit), np.ones(len(values)), missing * 1.0]
    cells = 3 if "count" in statistics else 2
    rows, counted, shifted_sum = np.array([[0.0, 1, 0], [0, 1, -1], [1, 0, 0]])[:, :cells]
    return parts[:cells], Basis(rows, counted, shifted_sum, centre, unit)


def _read(statistic: str, noisy: Noisy, basis: Basis, limits: tuple[float, float]) -> Interval:
    if statistic == "count":
        return rounded(linear(noisy, basis.rows))
    if statistic == "sum":
        return linear(noisy, basis.sum)
    if statistic == "mean":
        mean = ratio(noisy, basis.shifted_sum, basis.values)
        return Interval(*(basis.origin + basis.unit * part for part in mean)).within(*limits)
    return Interval(*(part * basis.unit**2 for part in _unit_variance(noisy, basis)))


def _unit_variance(noisy: Noisy, basis: Basis) -> Interval:
    """The variance of t, from 0 to 1/4: the mean of (t - its estimated mean)^2, which is linear."""
    mean = np.clip(ratio(noisy, basis.shifted_sum, basis.values).value, 0, 1)[:, None]
    squares = (basis.shifted_sum == 1) - 2 * mean * basis.shifted_sum + mean**2 * basis.values
    count = linear(noisy, basis.values)
    divisor = np.maximum(count.value, noisy.noise.deviation)
    variance = np.clip((noisy.totals * squares).sum(axis=1) / divisor, 0, 0.25)
    half = margin(noisy.noise, squares - variance[:, None] * basis.values) / divisor
    return Interval.around(variance, np.where(count.low > 0, half, np.inf)).within(0, 0.25)


def _without_bounds(step: Step, column: str, statistics: Sequence[str]) -> list[Estimate]:
    """No answer but the count, which needs no bounds and takes what is left."""
    return [
        count_rows(step) if name == "count" else Estimate.unknown(name, column, step.rows.groups)
        for name in statistics
    ]
