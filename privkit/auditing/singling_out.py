"""Conditions that exactly one released row meets, such as "age >= 81 and job is farmer"."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from privkit.auditing.columns import Encoding, Flags, Integers
from privkit.auditing.neighbours import blocks

Codes = NDArray[np.int32]
_BATCH = 20_000
_MAX_BATCHES = 25
_CELLS = 1 << 17


@dataclass(frozen=True)
class Conditions:
    """Condition i holds where each of its columns has a code from `low` to `high`."""

    columns: Integers
    low: Codes
    high: Codes

    def fit_one(self, rows: Codes) -> Flags:
        """Which conditions exactly one row meets.

        Rows are tried in growing blocks, since most conditions meet two rows early and are done.
        """
        counts = np.zeros(len(self.columns), dtype=np.intp)
        narrow = np.min_scalar_type(max(rows.max(), self.high.max(initial=0)))
        by_column = np.ascontiguousarray(rows.T, dtype=narrow)
        low, width = self.low.astype(narrow), (self.high - self.low).astype(narrow)
        start, size = 0, 64
        while start < len(rows):
            block, undecided = by_column[:, start : start + size], np.flatnonzero(counts < 2)
            for part in blocks(len(undecided), max(1, _CELLS // size)):
                which = undecided[part]
                # Unsigned codes below `low` wrap around, so that one comparison checks both ends.
                inside = block[self.columns[which]] - low[which, :, None] <= width[which, :, None]
                counts[which] += np.bitwise_count(np.packbits(inside.all(axis=1), axis=1)).sum(
                    axis=1, dtype=np.intp
                )
            start, size = start + size, size * 4
        return np.equal(counts, 1)


def by_one_column(
    encoding: Encoding, release: Codes, count: int, rng: np.random.Generator
) -> Conditions:
    """Values that occur once, and open ranges past a least or greatest value that does."""
    found = [np.empty((0, 3), dtype=np.int32)]
    for place, column in enumerate(encoding.columns):
        codes, counts = np.unique(release[:, place], return_counts=True)
        once = codes[counts == 1]
        found.append(np.column_stack([np.full(len(once), place), once, once]))
        present = codes[codes < len(column.levels)]
        if column.ordered and len(present):
            if present[0] in once:
                found.append(np.array([[place, 0, present[0]]]))
            if present[-1] in once:
                found.append(np.array([[place, present[-1], len(column.levels) - 1]]))
    columns, low, high = rng.permutation(np.vstack(found))[:count].T[:, :, None]
    return Conditions(columns, low.astype(np.int32), high.astype(np.int32))


def by_three_columns(
    encoding: Encoding, release: Codes, count: int, rng: np.random.Generator
) -> Conditions:
    """Random cells of a random row: a category as it is, a number as "this far out or further"."""
    missing = np.array([len(column.levels) for column in encoding.columns], dtype=np.int32)
    medians = np.array(
        [
            np.median(codes[codes < gap]) if (codes < gap).any() else 0
            for codes, gap in zip(release.T, missing, strict=True)
        ]
    )
    width = min(3, len(missing))
    found = np.empty((0, 3 * width), dtype=np.int32)
    # Each condition that fits costs a pass over the release, so the first batch is a small one.
    for size in (2 * count, *[_BATCH] * _MAX_BATCHES):
        columns = np.sort(rng.random((size, len(missing)), np.float32).argsort(axis=1)[:, :width])
        codes = release[rng.integers(len(release), size=(size, 1)), columns]
        ranged = encoding.ordered[columns] & (codes < missing[columns])
        above = codes > medians[columns]
        low = np.where(ranged & ~above, 0, codes)
        high = np.where(ranged & above, missing[columns] - 1, codes)
        unique = Conditions(columns, low, high).fit_one(release)
        known = len(found)
        found = np.unique(
            np.vstack([found, np.hstack([columns, low, high], dtype=np.int32)[unique]]), axis=0
        )
        if len(found) >= count or (size == _BATCH and len(found) == known):
            break
    columns, low, high = np.hsplit(rng.permutation(found)[:count], 3)
    return Conditions(columns.astype(np.intp), low, high)
