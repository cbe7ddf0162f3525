"""Chooses contribution caps and value bounds privately.

Each choice is a noisy maximum over a public list of candidates. A candidate scores minus the
number of people whom it would clip, beyond `spare` who may be clipped freely, minus a public
multiple of the logarithm of its size. Without that penalty all oversized candidates would tie.
Adding a person lowers each score by 0 to 1, so the scores are monotonic with sensitivity 1.
"""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from privkit.stats.columns import Floats, Indices
from privkit.stats.contributions import MAX_ROWS
from privkit.stats.noise import Allowance, Integers

# A cap t times too large is chosen with a chance of at most about t ** -_STEEPNESS.
_STEEPNESS = 3
# Past a typical cap, the number of people above it falls about as this power of its size.
_TAIL_DECAY = 2.5
_PERSON = 2**16  # What one person weighs in the integer scores.
_STEPS_PER_DOUBLING = 4
_LARGEST_POWER = 64
_SMALLEST_POWER = -24
_LATTICE = 512

# Choosing among amounts of every size takes about this many people, divided by its epsilon.
PEOPLE_FOR_A_CAP = 180
# A person's vote for a bound of 1, 1.4, 2, ... times their largest value, in eighths.
_VOTES = np.array([8, 8, 8, 8, 8, 7, 5, 3, 1])
# With no votes at all, some bounds are still picked with a chance of e to the minus this.
_CAUTION = 6

# Float error in a norm is not clipping.
TOLERANCE = 1 + 1e-9


@dataclass(frozen=True)
class Aim:
    """Public or released numbers that tune a choice. No privacy argument rests on them.

    `clip` is about how many people to clip, and `people` about how many there are.
    """

    clip: float = 0
    people: float = math.inf


_CLIP_FEW = Aim()


def choose_row_cap(rows_per_person: Floats, allowance: Allowance, aim: Aim = _CLIP_FEW) -> int:
    """How many rows, or groups, a person may count for."""
    candidates = np.unique(np.round(_powers(0, MAX_ROWS.bit_length() - 1)))
    return int(_choose_cap(rows_per_person, candidates, allowance, aim))


def choose_total_cap(norms: Floats, allowance: Allowance, aim: Aim = _CLIP_FEW) -> float | None:
    """How much a person may add. None if too few people have an amount above zero to tell."""
    cap = _choose_cap(norms, _powers(_SMALLEST_POWER, _LARGEST_POWER), allowance, aim)
    return cap if cap >= 2.0 ** (_SMALLEST_POWER + 4) else None


def choose_bounds(
    lowest: Floats, highest: Floats, allowance: Allowance, aim: Aim = _CLIP_FEW
) -> tuple[float, float] | None:
    """Bounds for a column, from each person's lowest and highest value (NaN if they have none).

    It first finds the size of the values, then an interval within twice that size, so that years
    or temperatures get narrow bounds. None if too few people have a value other than zero.
    """
    present = ~np.isnan(lowest)
    lowest, highest = lowest[present], highest[present]
    sizes = np.maximum(np.abs(lowest), np.abs(highest))
    size = choose_total_cap(sizes, allowance.take(0.6), aim)
    if size is None:
        return None
    half = _LATTICE // 2
    step = float(f"{2 * size / half:.1e}")
    # Lattice points at or outside each person's values; 0 and _LATTICE + 2 are off the lattice.
    below = np.clip(np.floor(lowest / step), -half - 1, half + 1).astype(np.intp) + half + 1
    above = np.clip(np.ceil(highest / step), -half - 1, half + 1).astype(np.intp) + half + 1
    side = _LATTICE + 3
    spans = np.bincount(below * side + above, minlength=side * side).reshape(side, side)
    within = spans[::-1].cumsum(axis=0)[::-1].cumsum(axis=1)
    starts, ends = _intervals()
    chosen = _select(len(lowest) - within[starts, ends], (ends - starts) * 1.0, allowance, aim)
    low, high = ((point[chosen] - half - 1) * step for point in (starts, ends))
    return float(f"{low:.6g}"), float(f"{high:.6g}")


def vote_on_bounds(
    lowest: Floats, highest: Floats, allowance: Allowance
) -> tuple[float, float] | None:
    """Coarser bounds than `choose_bounds` finds, from a tenth of the people. None if none win.

    A candidate is (0, size), (-size, 0) or both. It scores minus the people who don't vote for it,
    and a person votes, with a weight of at most 1, for those that hold their values snugly.
    """
    sizes = _powers(_SMALLEST_POWER, _LARGEST_POWER)[::2]
    largest = np.maximum(np.abs(lowest), np.abs(highest))
    voters = largest >= sizes[0]
    tightest = np.searchsorted(sizes * TOLERANCE, largest)
    votes = [
        weight * np.convolve(np.bincount(tightest[voters & fits], minlength=len(sizes)), _VOTES)
        for weight, fits in ((4, lowest >= 0), (4, highest <= 0), (3, True))
    ]
    whole = 4 * int(_VOTES[0])
    scale = allowance.selection_scale(whole, monotonic=True)
    for_none = math.ceil(scale * (math.log(3 * len(sizes)) + _CAUTION))
    scores = np.concatenate([*(part[: len(sizes)] for part in votes), [for_none]])
    chosen = allowance.select(scores - whole * voters.sum(), whole, monotonic=True)
    side, size = chosen // len(sizes), float(sizes[chosen % len(sizes)])
    return [(0.0, size), (-size, 0.0), (-size, size), None][side]


def people_beyond(allowance: Allowance, aim: Aim) -> float:
    """About how many people the choice that `allowance` is about to pay for will clip."""
    weight, spare = _penalty(allowance, aim)
    return spare + weight / _TAIL_DECAY + allowance.selection_scale(monotonic=True)


def _choose_cap(norms: Floats, candidates: Floats, allowance: Allowance, aim: Aim) -> float:
    at_most = np.searchsorted(np.sort(norms), candidates * TOLERANCE, side="right")
    return float(candidates[_select(len(norms) - at_most, candidates, allowance, aim)])


def _penalty(allowance: Allowance, aim: Aim) -> tuple[float, int]:
    """Its weight in people, and how many people may be clipped freely."""
    # A heavy penalty makes the sharpest choice, but must not outweigh everyone. What it cannot do
    # is left to `spare`. The floor keeps oversized candidates from tying when epsilon is huge.
    least = max(_STEEPNESS * allowance.selection_scale(monotonic=True), 0.01)
    weight = max(least, min(_TAIL_DECAY * aim.clip, aim.people / 100))
    return weight, max(int(aim.clip - weight / _TAIL_DECAY), 0)


def _select(clipped: Integers, sizes: Floats, allowance: Allowance, aim: Aim) -> int:
    weight, spare = _penalty(allowance, aim)
    penalty = np.round(weight * _PERSON * np.log(sizes)).astype(np.int64)
    scores = -np.maximum(clipped - spare, 0) * _PERSON - penalty
    return allowance.select(scores, _PERSON, monotonic=True)


@lru_cache
def _powers(smallest: int, largest: int) -> Floats:
    """Powers of two in quarter steps, to three digits so that a cap can be typed again."""
    steps = range(smallest * _STEPS_PER_DOUBLING, largest * _STEPS_PER_DOUBLING + 1)
    return np.array([float(f"{2 ** (step / _STEPS_PER_DOUBLING):.3g}") for step in steps])


@lru_cache(maxsize=1)
def _intervals() -> tuple[Indices, Indices]:
    """Intervals of many widths on the lattice, each width at shifts of a quarter of itself."""
    half = _LATTICE // 2
    widths = np.unique(np.round(_powers(2, _LATTICE.bit_length() - 1)[::2])).astype(int).tolist()
    pairs = [
        (start, start + width)
        for width in widths
        for start in range(-half, half - width + 1)
        if start % (width // 4) == 0 or start + width == 0
    ]
    starts, ends = np.array(pairs).T + half + 1
    return starts, ends
