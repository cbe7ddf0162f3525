"""Bounds what one person adds to a vector of group totals. Every noisy total is made here."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from privkit.stats.columns import Floats, Indices
from privkit.stats.noise import Allowance, Integers, Noise

MAX_ROWS = 2**30
# A cap is this many fixed-point units, so totals stay under MAX_ROWS * UNITS = 2^62.
UNITS = 2**32
# A float sum of n terms errs by under n * 2^-53 of itself, which is 2^-23 for MAX_ROWS.
SENSITIVITY = UNITS + (UNITS >> 20)


@dataclass(frozen=True, eq=False)
class Rows:
    """The rows in a query: each one's place in the table, person and group.

    `person` is None where each row is a person, and `index` where all the table's rows are in.
    """

    index: Indices | None
    person: Indices | None
    people: int
    group: Indices
    groups: int

    @classmethod
    def of_people(cls, people: int) -> "Rows":
        """One row for each person, all in one group."""
        return cls(None, None, people, np.zeros(people, dtype=np.intp), 1)

    def __len__(self) -> int:
        return len(self.group)

    def of(self, column: NDArray[Any]) -> NDArray[Any]:
        return column if self.index is None else column[self.index]

    def where(self, keep: NDArray[np.bool_]) -> "Rows":
        """It copies even if all are kept, since a shortcut's speed would tell that they were."""
        kept = np.flatnonzero(keep)
        return Rows(
            kept if self.index is None else self.index[kept],
            None if self.person is None else self.person[kept],
            len(kept) if self.person is None else self.people,
            self.group[kept],
            self.groups,
        )

    def regrouped(self, group: Indices, groups: int) -> "Rows":
        return replace(self, group=group, groups=groups)

    def per_person(self, amounts: Floats) -> Floats:
        """A person's sum. It adds their rows in order, so no other row can change a bit of it."""
        if self.person is None:
            return amounts
        return np.bincount(self.person, amounts, self.people).astype(np.float64, copy=False)

    @cached_property
    def counts(self) -> Floats:
        """Each person's number of rows."""
        if self.person is None:
            return np.ones(len(self))
        return np.bincount(self.person, minlength=self.people).astype(np.float64)

    def per_row(self, of_people: Floats) -> Floats:
        return of_people if self.person is None else of_people[self.person]

    def once_per_group(self) -> "Rows":
        """One row for each person in each of their groups. It no longer maps to the table."""
        if self.person is None:
            return self
        width = max(self.groups, 1)
        person, group = np.divmod(pd.unique(self.person * width + self.group), width)
        return Rows(None, person, self.people, group, self.groups)


@dataclass(frozen=True)
class Noisy:
    """Released totals in the column's own units, each with independent noise."""

    totals: Floats
    noise: Noise


@dataclass(frozen=True, eq=False)
class Contributions:
    """Each row adds the amounts in `parts` to its group's cells, one cell for each part."""

    rows: Rows
    parts: Sequence[Floats]

    @cached_property
    def norms(self) -> Floats:
        """Each person's L1 norm; 0 for one with no rows."""
        sizes = np.abs(self.parts[0])
        for part in self.parts[1:]:
            sizes += np.abs(part)
        return self.rows.per_person(sizes)

    def scaled(self, cap: float) -> list[Integers]:
        """The parts in fixed point, with each person scaled down to a norm of at most `cap`.

        A person's factor depends on their own rows and the public cap alone. Their amounts add up,
        in absolute value, to at most UNITS but for float error, and rounding is toward zero. So
        however the rows are then tallied, removing a person moves the totals by at most
        SENSITIVITY in L1, and hence in L2.
        """
        factors = self.rows.per_row(UNITS / np.maximum(self.norms, cap))
        return [(part * factors).astype(np.int64) for part in self.parts]

    def release(self, cap: float, allowance: Allowance) -> Noisy:
        """The noisy totals, one row for each group and one column for each part."""
        columns = [tally(self.rows.group, self.rows.groups, part) for part in self.scaled(cap)]
        return release(np.column_stack(columns), cap, allowance)


def tally(cell: Indices, cells: int, amounts: Integers) -> Integers:
    totals = np.zeros(cells, dtype=np.int64)
    np.add.at(totals, cell, amounts)  # bincount would add in floats.
    return totals


def release(totals: Integers, cap: float, allowance: Allowance) -> Noisy:
    """Add noise to tallies of `Contributions.scaled(cap)`, and leave fixed point."""
    noise = capped_noise(cap, allowance)
    return Noisy(allowance.add_noise(totals, SENSITIVITY).astype(np.float64) * (cap / UNITS), noise)


def capped_noise(cap: float, allowance: Allowance) -> Noise:
    noise = allowance.noise(SENSITIVITY)
    return replace(noise, scale=noise.scale * cap / UNITS)
