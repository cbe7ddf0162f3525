"""Take out of dealt cells the detail that describes a prototype's members and not their kind.

Smoothing only exchanges cells among new rows, so each column keeps its values and their counts.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import ndtri

from privkit.auditing.columns import Floats, Integers
from privkit.sharing.scales import Codes, Scale

_HALF_BLUR = 5
_MOST_BINS = 256
_EDGE = 1e-3


def blur_for(k: int, people: int) -> float:
    """How far prototypes are drawn towards their class: half way at 5 k people, less with more."""
    return _HALF_BLUR * k / (_HALF_BLUR * k + people)


@dataclass(frozen=True)
class Bells:
    """A bell curve over each prototype's normal scores, to be followed by a `share` of the cells.

    `present` is the share of each prototype's members that have a number.
    """

    means: Floats
    deviations: Floats
    present: Floats
    share: float = 1

    def smoothed(
        self, scale: Scale, codes: Codes, groups: Integers, places: Floats, rng: np.random.Generator
    ) -> Codes:
        """Rank cells by their prototype's curve. `places` (0 to 1) is where each lies in it."""
        rows = np.flatnonzero(
            ~np.isnan(scale.levels)[codes] & (rng.random(len(codes)) < self.share)
        )
        groups = groups[rows]
        scores = ndtri(np.clip(places[rows] / self.present[groups], _EDGE, 1 - _EDGE))
        codes = codes.copy()
        codes[rows[np.argsort(self.means[groups] + self.deviations[groups] * scores)]] = np.sort(
            codes[rows]
        )
        return codes


def fit_bells(
    scale: Scale,
    codes: Codes,
    groups: Integers,
    places: Floats,
    labels: Integers,
    k: int,
    blur: float,
    rng: np.random.Generator,
) -> Bells:
    """Curves for the members' `codes`, where `labels` gives each prototype's class or region.

    They are followed as far as the members depart from them only by chance. So a sharp pattern
    that many people show, such as one amount that goes with one class, is left alone.
    """
    known = ~np.isnan(scale.levels)[codes]
    scores = scale.normal_scores[codes] * known
    counts = np.maximum(np.bincount(groups, known), 1)
    means = np.bincount(groups, scores) / counts
    variances = np.bincount(groups, scores**2) / counts - means**2
    bells = Bells(means, np.sqrt(np.maximum(variances, 1e-9)), counts / np.bincount(groups))

    if _decides_label(codes[known], labels[groups[known]], k):
        return replace(bells, share=0)

    width = max(k, scale.holders.sum() / _MOST_BINS)
    bins = np.nan_to_num(scale.ranks // width).astype(np.intp)
    shape = labels.max() + 1, bins.max() + 1
    seen, expected = (
        np.bincount(labels[groups] * shape[1] + bins[cells], known, np.prod(shape)).reshape(shape)
        for cells in (codes, bells.smoothed(scale, codes, groups, places, rng))
    )
    both = seen + expected
    freedom = np.count_nonzero(both) - np.count_nonzero(both.sum(axis=0))
    misfit = (2 * (seen - expected) ** 2 / np.maximum(both, 1)).sum()
    centres = (np.bincount(labels, means * counts) / np.bincount(labels, counts))[labels]
    share = freedom / misfit if misfit > freedom else 1
    return replace(bells, means=means + blur * (centres - means), share=share)


def _decides_label(codes: Codes, labels: Integers, k: int) -> bool:
    """Whether each value goes with one label, in runs too long for chance, as marks with a pass."""
    label_of = np.full(codes.max(initial=0) + 1, -1)
    label_of[codes] = labels
    if (label_of[codes] != labels).any():
        return False
    changes = np.count_nonzero(np.diff(label_of[label_of >= 0]))
    return bool(0 < changes * k <= 2 * (len(labels) - np.bincount(labels, minlength=1).max()))


def exchanged(codes: Codes, labels: Integers, share: float, rng: np.random.Generator) -> Codes:
    """The categories, with a `share` of them shuffled among the rows of each label."""
    rows = np.flatnonzero(rng.random(len(codes)) < share)
    rows = rows[np.argsort(labels[rows], kind="stable")]
    codes = codes.copy()
    codes[rows] = codes[rows[np.lexsort((rng.random(len(rows)), labels[rows]))]]
    return codes
