"""Counts of rows, people and distinct values, and histograms."""

import numpy as np
import pandas as pd

from privkit.stats import bias
from privkit.stats.columns import Floats, Indices
from privkit.stats.contributions import UNITS, Contributions, Noisy, Rows, release, tally
from privkit.stats.intervals import Interval, linear, whole_margin
from privkit.stats.step import Estimate, Step


def count_rows(step: Step) -> Estimate:
    return Estimate("count", None, *_count(step, step.rows))


def count_people(step: Step) -> Estimate:
    """A person counts once in each of their groups, and for less if they are in very many."""
    pairs = step.rows.once_per_group()
    if pairs.groups == 1:
        return Estimate("people", None, *_count_whole(step, pairs))
    return Estimate("people", None, *_count(step, pairs, "max_groups"))


def count_distinct(step: Step, column: str, codes: Indices, levels: int) -> Estimate:
    """Distinct values in each group.

    A person gives each of their (group, value) pairs a weight of at most 1, and at most the cap in
    all. A pair counts for its total weight or 1, whichever is less. Taking that minimum and adding
    up a group's pairs can only shrink a difference, so the sensitivity is still the cap.
    """
    rows, levels = step.rows, max(levels, 1)
    pair, pairs = pd.factorize(rows.group * levels + codes)
    held = rows.regrouped(pair, len(pairs)).once_per_group()
    weights = Contributions(held, [np.ones(len(held))])
    cap = step.row_cap(weights.norms, rows.groups)
    clipped = 0.0 if rows.person is None else step.measure_clipping(weights.norms, cap)
    presence = np.minimum(tally(held.group, held.groups, weights.scaled(cap)[0]), UNITS // cap)
    noisy = release(tally(pairs // levels, rows.groups, presence)[:, None], cap, step.allowance)
    return Estimate("distinct", column, *_capped_counts(step, noisy, cap), clipped)


def histogram(step: Step, column: str, values: Floats) -> tuple[Estimate, Floats]:
    """Rows in each bin of each group, and the bins' edges. The last bin holds its upper edge.

    Rows outside the bins go to one more cell of the same count, so they cost nothing to report.
    """
    bins, rows = step.query.bins, step.rows
    if isinstance(bins, int):
        bounds = step.bounds(column, values, cells=1)
        if bounds is None:
            unknown = Estimate.unknown("histogram", column, rows.groups * bins)
            return unknown, np.full(bins + 1, np.nan)
        # Rounded, so that the edge meant as 0.3 is 0.3.
        digits = 9 - int(np.log10(bounds[1] - bounds[0]))
        edges = np.array([round(float(edge), digits) for edge in np.linspace(*bounds, bins + 1)])
        edges[[0, -1]] = bounds
    else:
        edges, bins = np.array(bins), len(bins) - 1
    cell = rows.group * bins + np.searchsorted(edges[1:-1], values, side="right")
    cells = rows.groups * bins
    cell[(values < edges[0]) | (values > edges[-1])] = cells
    noise, bar, clipped = _count(step, rows.regrouped(cell, cells + 1))
    outside, low, high = (max(part[-1], 0) for part in bar)
    step.note(f"about {outside:,.0f} rows ({low:,.0f} to {high:,.0f}) lie outside the bins.")
    noise, bar = (Interval(*(part[:-1] for part in interval)) for interval in (noise, bar))
    return Estimate("histogram", column, noise, bar, clipped), edges


def whole_counts(noisy: Noisy) -> Interval:
    return Interval.around(noisy.totals, whole_margin(noisy.noise))


def rounded(interval: Interval) -> Interval:
    """A count's estimate is whole. It may be negative: raising it to 0 would bias totals."""
    value = np.round(interval.value) + 0.0
    return Interval(value, np.minimum(interval.low, value), np.maximum(interval.high, value))


def _count(step: Step, rows: Rows, option: str = "max_rows") -> tuple[Interval, Interval, float]:
    if rows.person is None:
        return *_count_whole(step, rows), 0
    ones = Contributions(rows, [np.ones(len(rows))])
    cap = step.row_cap(ones.norms, rows.groups, option)
    if option == "max_groups" and cap >= rows.groups:
        cap, step.beyond = max(rows.groups, 1), bias.Beyond()
    clipped = step.measure_clipping(ones.norms, cap, amount=True)
    return *_capped_counts(step, ones.release(cap, step.allowance), cap), clipped


def _capped_counts(step: Step, noisy: Noisy, cap: int) -> tuple[Interval, Interval]:
    noise = rounded(linear(noisy, np.ones(1)))
    return noise, noise.widened(*bias.of_count(step.beyond.cap, cap, noisy))


def _count_whole(step: Step, rows: Rows) -> tuple[Interval, Interval]:
    """For rows of which a person has one at most, so that they move one count by 1."""
    noise = step.allowance.noise()
    totals = step.allowance.add_noise(np.bincount(rows.group, minlength=rows.groups), 1)
    interval = whole_counts(Noisy(totals.astype(np.float64), noise))
    return interval, interval
