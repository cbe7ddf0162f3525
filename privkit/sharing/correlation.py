"""Random scores with the correlation that columns have within prototypes."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from privkit.auditing.columns import Floats, Floats32, pick
from privkit.sharing.prototypes import Prototypes
from privkit.sharing.scales import Scale

_MOST_ROWS = 20_000
_MOST_CORRELATION = 0.97
_LEAST_CLASS_SHARE = 0.05
# Standard errors under which a correlation, or a class's departure from it, is taken for chance.
_NOISE, _CLASS_NOISE = 2, 3


@dataclass(frozen=True)
class Correlation:
    """Matrices that mix independent scores: one for all rows, and one for each large class."""

    pooled: Floats32
    by_class: dict[int, Floats32]

    def scores(self, labels: np.ndarray, rng: np.random.Generator) -> Floats32:
        """A normal score for each column (first axis) of rows of these classes."""
        scores = rng.standard_normal((len(self.pooled), len(labels)), dtype=np.float32)
        mixed = self.pooled @ scores
        for label, mixing in self.by_class.items():
            mixed[:, labels == label] = mixing @ scores[:, labels == label]
        return mixed


def fit_correlation(
    scales: Sequence[Scale],
    prototypes: Prototypes,
    classes: np.ndarray | None,
    blur: float,
    rng: np.random.Generator,
) -> Correlation:
    """The correlation pooled over all prototypes, and then over each large class's.

    One prototype's own would describe its members rather than the population.
    """
    chosen = pick(len(prototypes.members), _MOST_ROWS, rng)
    residuals = np.array([_residuals(scale, prototypes)[chosen] for scale in scales])
    pooled = _denoised(_correlation(residuals), _NOISE**2 / len(chosen))
    strength = _MOST_CORRELATION * (1 - blur**2)
    by_class = {}
    if classes is not None:
        measured = classes[prototypes.members[chosen]]
        for label in np.flatnonzero(np.bincount(measured) >= _LEAST_CLASS_SHARE * len(chosen)):
            own = residuals[:, measured == label]
            departure = _denoised(_correlation(own) - pooled, _CLASS_NOISE**2 / own.shape[1])
            by_class[int(label)] = _mixing(strength * (pooled + departure))
    return Correlation(_mixing(strength * pooled), by_class)


def _residuals(scale: Scale, prototypes: Prototypes) -> Floats:
    """The members' normal scores, standardised within their prototype."""
    scores, groups = scale.normal_scores[scale.codes[prototypes.members]], prototypes.of_member
    scores -= (np.bincount(groups, scores) / prototypes.sizes)[groups]
    deviations = np.sqrt(np.bincount(groups, scores**2) / prototypes.sizes)[groups]
    return np.asarray(np.where(deviations > 1e-9, scores / np.maximum(deviations, 1e-9), 0))


def _correlation(residuals: Floats) -> Floats:
    units = residuals / (np.linalg.norm(residuals, axis=1, keepdims=True) + 1e-9)
    return np.asarray(units @ units.T)


def _denoised(estimates: Floats, noise: float) -> Floats:
    """Zero for estimates whose square is under `noise`, and nearly all of those far above it."""
    return estimates * np.maximum(0, 1 - noise / (estimates**2 + 1e-12))


def _mixing(correlation: Floats) -> Floats32:
    """A matrix that gives independent scores about this correlation, and never a perfect one."""
    np.fill_diagonal(correlation, 1)
    strengths, axes = np.linalg.eigh(correlation)
    mixing = axes * np.sqrt(np.maximum(strengths, 1 - _MOST_CORRELATION))
    return np.asarray(mixing / np.linalg.norm(mixing, axis=1, keepdims=True), dtype=np.float32)
