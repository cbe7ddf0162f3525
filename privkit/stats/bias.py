"""How far a privately chosen limit may have moved an answer. This is post-processing, and is free.

No private method can see how far the last few people lie beyond a limit. But the way that it was
chosen tells about how many they are, and that number times a typical excess widens the error bar.
The constants come from tables with lognormal and power-law tails.
"""

from typing import NamedTuple

import numpy as np

from privkit.stats.columns import Floats
from privkit.stats.contributions import Noisy

# A clipped person loses this many caps.
EXCESS = 0.8
# A clamped value lay beyond the bound by this many times the bound's distance from the mean.
_OVERSHOOT = 1.7
# Its squared distance from the mean was larger than the bound's by this many times the bound's.
_SQUARED_OVERSHOOT = 9
# The rows lost to a cap average within this many spreads of their group's mean.
_DRIFT = 0.5
# A mean is at the bound farther from zero when it is within this share of their distance.
_PINNED = 0.03


class Room(NamedTuple):
    """How far below and above its clipped answer each group's unclipped one may be."""

    below: Floats
    above: Floats


class Beyond(NamedTuple):
    """About how many people lie beyond the cap, and beyond the bounds; 0 for a declared limit."""

    cap: float = 0
    bounds: float = 0


def lost(people: float, cap: float, noisy: Noisy) -> Floats:
    """What the cap may have taken from each group, in the cap's own units."""
    return EXCESS * cap * _in_each_group(people, noisy)


def of_count(people: float, cap: float, noisy: Noisy) -> Room:
    rows = lost(people, cap, noisy)
    return Room(rows * 0, rows)


def of_total(people: float, cap: float, noisy: Noisy, *, signed: bool) -> Room:
    """What was lost mostly has the sign of its group's total, unless that is lost in the noise."""
    amount, totals = lost(people, cap, noisy), noisy.totals[:, 0]
    if not signed:
        return Room(amount * 0, amount)
    upward = totals.sum() / max(np.abs(totals).sum() + noisy.noise.deviation, 1e-300)
    below, above = (np.clip(1 - side * 0.75 * upward, 0, 1) for side in (1, -1))
    return Room(amount * below, amount * above)


def of_moment(
    statistic: str,
    beyond: Beyond,
    cap: float,
    noisy: Noisy,
    *,
    count: Floats,
    mean: Floats,
    spread: Floats,
    bounds: tuple[float, float],
) -> Room:
    """`spread` is how far a group's values may typically lie from its `mean`."""
    rows = lost(beyond.cap, cap, noisy)
    if statistic == "count":
        return Room(rows * 0, rows)
    clamped = _in_each_group(beyond.bounds, noisy)
    edges = np.array(bounds)[:, None]
    reach = np.abs(edges - mean)
    # A group whose mean is at a chosen bound may have been clamped whole, from any distance.
    pinned = (reach < _PINNED * reach.sum(axis=0)) & (np.abs(edges) == np.abs(edges).max())
    unknown = np.where(pinned & (beyond.bounds > 0), np.inf, 0)
    if statistic == "variance":
        squares = _SQUARED_OVERSHOOT * clamped * reach.max(axis=0) ** 2 + unknown.max(axis=0)
        return Room(rows * (_DRIFT * spread) ** 2 / count, (squares + rows * spread**2) / count)
    # Those who are clipped lean to the side of the longer tail.
    drift = _DRIFT * spread * np.clip(reach / reach.sum(axis=0), 0.25, 0.75)
    moved = _OVERSHOOT * clamped * reach + unknown
    if statistic == "mean":
        return Room(*((moved + rows * drift) / count))
    return Room(*(moved + rows * np.maximum(drift + np.array([-mean, mean]), 0)))


def _in_each_group(people: float, noisy: Noisy) -> Floats:
    """A group's share of the people, by its size, and a deviation more for chance."""
    sizes = np.abs(noisy.totals).sum(axis=1)
    shares = np.maximum(sizes / max(sizes.sum(), 1e-300), 1 / max(len(sizes), 1))
    expected: Floats = people * shares
    return expected + np.minimum(expected, np.sqrt(expected))
