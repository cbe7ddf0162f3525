"""Deal each prototype's cells into new rows, so that no new row follows any one member."""

import math
from collections.abc import Sequence

import numpy as np

from privkit.auditing.columns import Integers
from privkit.sharing.correlation import fit_correlation
from privkit.sharing.prototypes import Prototypes
from privkit.sharing.scales import Codes, Scale
from privkit.sharing.smoothing import exchanged, fit_bells

_BEYOND_ANY_SCORE = 100.0
_REGIONS = 8


def allot(weights: np.ndarray, rows: int, rng: np.random.Generator) -> Integers:
    """Whole shares of `rows`, each within one of its exact share."""
    exact = np.cumsum(weights) * rows / weights.sum()
    ends = np.asarray(np.minimum(np.floor(exact + rng.random()), rows), dtype=np.intp)
    ends[-1] = rows
    return np.diff(ends, prepend=0)


def hands(scale: Scale, prototypes: Prototypes, rng: np.random.Generator) -> Codes:
    """The members' codes, ascending within each prototype, with those not allowed replaced.

    A replacement is the cell of another member, or of anyone if no member's is allowed.
    """
    codes, groups = scale.codes[prototypes.members], prototypes.of_member
    allowed = scale.allowed[codes]
    if not allowed.all():
        donors = codes[allowed] if allowed.any() else np.flatnonzero(scale.allowed)
        counts = np.bincount(groups[allowed], minlength=len(prototypes.sizes))
        starts = np.where(counts, np.cumsum(counts) - counts, 0)
        counts = np.where(counts, counts, len(donors))
        needy = groups[~allowed]
        codes[~allowed] = donors[starts[needy] + rng.integers(counts[needy])]
    size = len(scale.levels)
    return (np.sort(groups * size + codes) % size).astype(np.int32)


def turns(groups: Integers) -> Integers:
    """Each row's place among those of its group. `groups` ascends."""
    counts = np.bincount(groups)
    return np.asarray(np.arange(len(groups)) - (np.cumsum(counts) - counts)[groups])


class Dealer:
    """Deals new rows from a table's prototypes, afresh each time."""

    def __init__(
        self,
        scales: Sequence[Scale],
        prototypes: Prototypes,
        classes: np.ndarray | None,
        k: int,
        blur: float,
        rng: np.random.Generator,
    ) -> None:
        self._scales, self._prototypes, self._blur, self._rng = scales, prototypes, blur, rng
        count = len(prototypes.sizes)
        # Prototypes are numbered along their tree, so a run of them is one region of the table.
        regions = np.arange(count) * min(_REGIONS, math.ceil(count / _REGIONS)) // count
        self._labels = regions if classes is None else prototypes.labels(classes).astype(np.intp)
        self._correlation = fit_correlation(scales, prototypes, classes, blur, rng)
        self._hands = [hands(scale, prototypes, rng) for scale in scales]
        groups = prototypes.of_member
        places = (turns(groups) + 0.5) / prototypes.sizes[groups]
        # Drawing a region's prototypes together would flatten the trends that a model is to learn.
        pull = 0 if classes is None else blur
        self._bells = [
            fit_bells(scale, hand, groups, places, self._labels, k, pull, rng)
            if scale.ordered
            else None
            for scale, hand in zip(scales, self._hands, strict=True)
        ]

    def deal(self, groups: Integers) -> list[Codes]:
        """Each column's codes for new rows of the ascending prototypes `groups`.

        A prototype's cells are used evenly, which keeps sampling noise out of the release.
        """
        rng, labels = self._rng, self._labels[groups]
        turn, counts = turns(groups), np.bincount(groups)
        starts, sizes = self._prototypes.starts[groups], self._prototypes.sizes[groups]
        columns = []
        for scale, hand, bells, scores in zip(
            self._scales,
            self._hands,
            self._bells,
            self._correlation.scores(labels, rng),
            strict=True,
        ):
            places = (turn + rng.random(len(counts))[groups]) / counts[groups]
            dealt = hand[starts + np.minimum((places * sizes).astype(np.intp), sizes - 1)]
            if bells:
                dealt = bells.smoothed(scale, dealt, groups, places, rng)
            codes = np.empty_like(dealt)
            codes[np.argsort(groups * _BEYOND_ANY_SCORE + scores)] = dealt
            columns.append(codes if bells else exchanged(codes, labels, self._blur, rng))
        return columns


def typical(scale: Scale, prototypes: Prototypes, rng: np.random.Generator) -> Codes:
    """Each prototype's commonest category, or its median number unless most lack one."""
    codes, groups = hands(scale, prototypes, rng), prototypes.of_member
    if scale.ordered:
        present = np.bincount(groups, ~np.isnan(scale.levels[codes])).astype(np.intp)
        middle = np.where(2 * present >= prototypes.sizes, present // 2, prototypes.sizes - 1)
        return codes[prototypes.starts + middle]
    runs = np.cumsum((np.diff(codes, prepend=-1) != 0) | (np.diff(groups, prepend=-1) != 0))
    return codes[np.lexsort((-np.bincount(runs)[runs], groups))[prototypes.starts]]
