"""Quantiles, by zooming in with noisy histograms.

Each round is one histogram of every group, whose bins come from the earlier rounds' noisy answers.
A row falls in one bin, so a round has the sensitivity of a count, however many quantiles it serves.
The interval is every value that the last round cannot rule out, whatever the data's distribution.
"""

import math
from collections.abc import Sequence
from functools import partial

import numpy as np
from numpy.typing import NDArray

from privkit.stats import bias
from privkit.stats.columns import Floats
from privkit.stats.contributions import Contributions, Noisy, release, tally
from privkit.stats.intervals import Interval
from privkit.stats.noise import Integers
from privkit.stats.step import Estimate, Step

# Each round's share of the allowance, its bins for a quantile, and the deviations that rule a
# value out. The early rounds must almost never lose the answer. The last takes a one-sided 5%,
# because rounding out to whole bins leaves at most one end of the interval close to the answer.
ROUNDS = ((0.15, 24, 3.0), (0.2, 16, 3.0), (0.65, 20, 1.645))
_LATTICE = 2**30
# A rank carries the noise of many bins, and a cap shifts it little, so a tight cap pays.
_CELLS_PER_GROUP = 30
# Of the rows lost to a cap, the share below a quantile may differ this much from its level.
_LOPSIDED = 0.15
# An interval is narrow below this share of the bounds.
_NARROW = 0.005


def quantiles(
    step: Step, column: str, values: Floats, wanted: Sequence[tuple[str, float]]
) -> list[Estimate]:
    """`wanted` pairs a statistic's name with its level."""
    rows = step.rows
    bounds = step.bounds(column, values, cells=1)
    if bounds is None:
        return [Estimate.unknown(name, column, rows.groups, level) for name, level in wanted]
    ones = Contributions(rows, [np.ones(len(rows))])
    cap = step.row_cap(ones.norms, rows.groups * _CELLS_PER_GROUP)
    # Clamping moves no quantile that lies within the bounds, so only the cap counts as clipping.
    clipped = 0.0 if rows.person is None else step.measure_clipping(ones.norms, cap)

    low, width = bounds[0], bounds[1] - bounds[0]
    point = np.clip((values - low) / width * _LATTICE, 0, _LATTICE - 1).astype(np.int64)
    levels = np.unique([level for _, level in wanted])
    found = _zoom(step, rows.group * _LATTICE + point, ones.scaled(cap)[0], cap, levels)
    # A value on the edge of a bin may have been rounded into either side.
    places = low + (found + np.array([0, -1, 1])[:, None, None]) / _LATTICE * width
    value = np.sort(np.vectorize(_plainest, otypes=[float])(*places[0], width), axis=1)
    starts = np.minimum(places[:, 1].min(axis=0), value), np.minimum(places[0, 1], value)
    ends = np.maximum(places[:, 2].max(axis=0), value), np.maximum(places[0, 2], value)
    bar, noise = (Interval(value, *pair).within(*bounds) for pair in zip(starts, ends, strict=True))
    if column not in step.query.bounds:
        # The quantile may lie beyond a chosen bound that its bar reaches, unless that is zero.
        bar.low[(bar.low == bounds[0]) & (bounds[0] != 0)] = -np.inf
        bar.high[(bar.high == bounds[1]) & (bounds[1] != 0)] = np.inf
    elif np.isin(bar[1:], bounds).any():
        step.note("an error bar reaches the bounds; the quantile may lie beyond them.")
    return [
        Estimate(name, column, noise.at(at), bar.at(at), clipped, level)
        for name, level in wanted
        for at in np.flatnonzero(levels == level).tolist()
    ]


def _zoom(step: Step, place: Integers, weights: Integers, cap: int, levels: Floats) -> Floats:
    """The estimates, starts and ends on the lattice, as an array of 3 x groups x levels.

    It gives two of them: one for the noise alone, and one that allows for the rows lost to the cap.
    """
    groups = step.rows.groups
    found = np.zeros((2, 3, groups, len(levels)))
    found[:, 2] = _LATTICE
    allowances = step.allowance.split([share for share, _, _ in ROUNDS])
    for allowance, (_, bins, strictness) in zip(allowances, ROUNDS if groups else (), strict=False):
        edges = [_edges(found[0, 1, group], found[0, 2, group], bins) for group in range(groups)]
        starts = np.concatenate([group * _LATTICE + own[:-1] for group, own in enumerate(edges)])
        cell = np.searchsorted(starts, place, side="right") - 1
        noisy = release(tally(cell, len(starts), weights), cap, allowance)
        counts = np.split(noisy.totals, np.cumsum([len(own) - 1 for own in edges])[:-1])
        sizes = Noisy(np.array([[own.sum()] for own in counts]), noisy.noise)
        shifts = _LOPSIDED * bias.lost(step.beyond.cap, cap, sizes)
        reach = strictness * noisy.noise.deviation
        for group in range(groups):
            narrow = partial(_narrow, edges[group], counts[group], levels, reach)
            noise = found[0, :, group] = narrow(0, found[0, :, group])
            shift = shifts[group]
            found[1, :, group] = narrow(shift, found[1, :, group]) if shift else noise
    return found


def _edges(starts: Floats, ends: Floats, bins: int) -> Integers:
    """Bins across each run of overlapping intervals, and one bin for each gap between runs."""
    runs: list[list[float]] = []
    for start, end in sorted(zip(starts.tolist(), ends.tolist(), strict=True)):
        if runs and start < runs[-1][1]:
            runs[-1][1:] = max(runs[-1][1], end), runs[-1][2] + 1
        else:
            runs.append([start, end, 1])
    each = _bins_for_a_run(bins, len(runs))
    inner = [np.linspace(start, end, round(each * shared**0.5) + 1) for start, end, shared in runs]
    return np.unique(np.concatenate([[0, _LATTICE], *inner]).astype(np.int64))


def _narrow(
    edges: Integers, counts: Floats, levels: Floats, reach: float, shift: float, before: Floats
) -> Floats:
    """One group's estimates and intervals, from how far each edge's rank is from each level."""
    level, bins = levels[:, None], len(counts)
    below = np.concatenate([[0], np.cumsum(counts)])
    excess = below - level * below[-1]
    passed = np.arange(bins + 1)
    slack = reach * np.sqrt((1 - level) ** 2 * passed + level**2 * (bins - passed))
    slack += shift * 2 * np.sqrt(level * (1 - level))
    start = edges[_leading((excess < -slack)[:, 1:-1])]
    end = edges[bins - _leading((excess > slack)[:, -2:0:-1])]
    agrees = np.maximum(start, before[1]) < np.minimum(end, before[2])
    start = np.where(agrees, np.maximum(start, before[1]), start)
    end = np.where(agrees, np.minimum(end, before[2]), end)

    rising = (np.maximum.accumulate(below) + np.minimum.accumulate(below[::-1])[::-1]) / 2
    value = np.interp(levels * below[-1], rising, edges) if below[-1] > 0 else levels * _LATTICE
    return np.array([np.clip(value, start, end), start, end])


def _leading(flags: NDArray[np.bool_]) -> Integers:
    """How many flags at the start of each row are set."""
    return np.asarray(np.logical_and.accumulate(flags, axis=1).sum(axis=1))


def _plainest(value: float, start: float, end: float, span: float) -> float:
    """The value to two digits of its interval's width, or the round number that it alone holds.

    Ages and prices pile up on round numbers, and a narrow interval around one is due to that pile.
    """
    digits = -math.floor(math.log10(max(end - start, 1e-300)))
    round_number = round(value, digits - 2)
    is_pile = start <= round_number <= end and end - start < _NARROW * span
    return float(round_number if is_pile else round(value, digits + 2))


def most_bins(levels: int) -> float:
    """About how many bins the last round has for so many quantiles, when no two share any."""
    return levels * (_bins_for_a_run(ROUNDS[-1][1], levels) + 1) + 1


def _bins_for_a_run(bins: int, runs: int) -> float:
    """Every bin adds noise to every rank, so many quantiles get fewer each."""
    return max(bins / math.sqrt(runs), bins / 2)
