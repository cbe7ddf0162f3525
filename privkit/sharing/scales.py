"""A column as the method sees it: ranked levels, and which of them may appear in a release."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri

from privkit.auditing.columns import UNSEEN, Flags, Floats, Integers
from privkit.sharing.grid import Grid, fit_grid
from privkit.sharing.precision import Precision, find_precision

Codes = NDArray[np.int32]

#: The value that stands for every rare category of a column in which many are rare.
OTHER = float(UNSEEN)
_MOST_REPLACED = 1 / 3


@dataclass(frozen=True)
class Scale:
    """`codes` gives each row's place in `levels`, where NaN is missing. Only numbers have a grid.

    `holders` counts the people at each level, and a level that is not `allowed` is replaced.
    """

    levels: Floats
    codes: Codes
    holders: Integers
    allowed: Flags
    grid: Grid | None = None
    precision: Precision = field(default_factory=Precision)
    dates: bool = False

    @property
    def ordered(self) -> bool:
        return self.grid is not None

    @cached_property
    def ranks(self) -> Floats:
        """Each level's middle rank, in people; NaN for a missing number."""
        middles = np.cumsum(self.holders) - self.holders / 2
        return np.where(np.isnan(self.levels) & self.ordered, np.nan, middles)

    @cached_property
    def normal_scores(self) -> Floats:
        """Where each level's middle would lie if the column were normal; missing comes last."""
        return np.asarray(ndtri((np.cumsum(self.holders) - self.holders / 2) / self.holders.sum()))

    @property
    def values(self) -> Floats:
        return self.levels[self.codes]

    def numbers_at(self, ranks: Floats) -> Floats:
        assert self.grid is not None
        return self.precision.nearest(np.where(np.isnan(ranks), np.nan, self.grid.at(ranks)))

    def within_grid(self, values: Floats) -> Floats:
        """Numbers that were worked out from other columns, kept from this one's extremes."""
        assert self.grid is not None
        return self.precision.nearest(np.clip(values, *self.grid.values[[0, -1]]))

    def reordered(self, order: Integers) -> "Scale":
        """The same categories, ranked in the given order."""
        return replace(
            self,
            levels=self.levels[order],
            codes=np.argsort(order).astype(np.int32)[self.codes],
            holders=self.holders[order],
            allowed=self.allowed[order],
        )


def count_holders(codes: Codes | Integers, people: Integers | None) -> Integers:
    """How many people hold each code. With no `people`, each row is a person."""
    if people is None:
        return np.bincount(codes)
    size = int(codes.max()) + 1
    pairs = np.sort(people * size + codes)
    return np.bincount(pairs[np.diff(pairs, prepend=-1) > 0] % size)


def category_scale(values: Floats, people: Integers | None, k: int) -> Scale:
    """Rare categories are not allowed. If they fill much of the column they merge into OTHER."""
    levels, codes, holders = _tally(values, people)
    rare = (holders < k)[codes]
    if rare.mean() > _MOST_REPLACED:
        levels, codes, holders = _tally(np.where(rare, OTHER, values), people)
    return Scale(levels, codes, holders, (holders >= k) | (levels == OTHER))


def class_scale(values: Floats, people: Integers | None) -> Scale:
    levels, codes, holders = _tally(values, people)
    return Scale(levels, codes, holders, np.ones(len(levels), dtype=bool))


def number_scale(values: Floats, people: Integers | None, k: int, *, dates: bool = False) -> Scale:
    """Having a number, and lacking one, are each allowed only if k people do."""
    levels, codes, holders = _tally(values, people)
    present = ~np.isnan(levels)
    lacking, having = np.bincount(np.isfinite(values), minlength=2)
    if people is not None:
        having = len(np.unique(people[np.isfinite(values)]))
        lacking = holders[~present].sum()
    allowed = np.where(present, having >= k, lacking >= k or having < k)
    if not allowed.any():
        allowed = present
    trim = _extreme_ranks(codes, holders[present], people, k // 2)
    grid = fit_grid(levels[present], holders[present], k, trim)
    precision = find_precision(levels[present], dates=dates)
    return Scale(levels, codes, holders, allowed, grid, precision, dates)


def _tally(values: Floats, people: Integers | None) -> tuple[Floats, Codes, Integers]:
    levels, codes = np.unique(values, return_inverse=True)
    return levels, codes.astype(np.int32), count_holders(codes, people)


def _extreme_ranks(
    codes: Codes, holders: Integers, people: Integers | None, count: int
) -> tuple[int, int]:
    """How many ranks at each end it takes to pass the extremes of `count` people."""
    present = codes < len(holders)
    if people is None or not present.any():
        return count, count
    order = np.argsort(codes[present])
    codes, people = codes[present][order], people[present][order]

    def passed(people: Integers) -> int:
        firsts = np.sort(np.unique(people, return_index=True)[1])
        return int(firsts[min(count, len(firsts) - 1)])

    lowest, highest = codes[passed(people)], codes[::-1][passed(people[::-1])]
    return max(count, int(holders[:lowest].sum())), max(count, int(holders[highest + 1 :].sum()))
