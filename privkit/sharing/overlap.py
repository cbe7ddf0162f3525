"""Which of an owner's prototypes a pool already covers."""

from collections.abc import Hashable

import numpy as np
import pandas as pd

from privkit.auditing import neighbours
from privkit.auditing.columns import Encoding, Flags, Floats, Floats32, Integers, fit_encoding
from privkit.sharing.dealing import turns

_MOST_REFERENCES = 8000
_MOST_PROBES = 100_000
_LEAST_PROBES = 5
# A pool as dense as the prototype covers three quarters of its rows.
_COVERED, _COVERED_BY_CLASS = 0.65, 0.1


def uncovered(
    joined: pd.DataFrame, groups: Integers, label: Hashable | None, rng: np.random.Generator
) -> Flags:
    """Which of the last rows of `joined`, drawn from the prototypes `groups`, the rest lack.

    Rows of any class cover a prototype, if some of its own class are among them. Filling each class
    up by itself would level the classes everywhere, and leave a model nothing to learn.
    """
    features = joined if label is None or joined.shape[1] == 1 else joined.drop(columns=[label])
    encoding = fit_encoding(features)
    ranks = encoding.ranks(features)
    classes = np.zeros(len(joined), dtype=np.intp)
    lacking = _cover(encoding, ranks, classes, groups, rng) < _COVERED
    if label is not None:
        classes = pd.factorize(joined[label], use_na_sentinel=False)[0]
        lacking |= _cover(encoding, ranks, classes, groups, rng) < _COVERED_BY_CLASS
    return lacking[groups]


def _cover(
    encoding: Encoding,
    ranks: Floats32,
    classes: Integers,
    groups: Integers,
    rng: np.random.Generator,
) -> Floats:
    """The share of each prototype's rows that are covered by the pool's rows of their class.

    A row is covered if a pooled row is as near as its second nearest fellow row. That compares
    densities, and so needs no distance to be chosen.
    """
    pooled, gaps = len(ranks) - len(groups), np.asarray(np.isnan(ranks).any(axis=0))
    probed = turns(groups) < max(_LEAST_PROBES, _MOST_PROBES // (groups.max() + 1))
    covered = np.zeros(len(groups), dtype=bool)
    for code in np.intersect1d(classes[:pooled], classes[pooled:]):
        theirs, ours = np.flatnonzero(classes[:pooled] == code), classes[pooled:] == code
        # Thinning both sides alike keeps the ratio of their densities.
        rate = min(1, _MOST_REFERENCES / max(len(theirs), ours.sum()))
        fellow = ours & (rng.random(len(ours)) < rate)
        asked = ours & probed
        probes, fellows, others = (
            neighbours.embed(encoding, rows, gaps)
            for rows in (
                ranks[pooled:][asked],
                ranks[pooled:][fellow],
                ranks[theirs[rng.random(len(theirs)) < rate]],
            )
        )
        usual = np.full(len(probes), np.finfo(float).max)
        if len(fellows) >= 3:
            near = neighbours.nearest_few(probes, fellows, 3)
            usual = np.where(fellow[asked], near[:, 2], near[:, 1])
        covered[asked] = neighbours.nearest(probes, others) <= usual
    return np.asarray(np.bincount(groups, covered) / np.maximum(np.bincount(groups, probed), 1))
