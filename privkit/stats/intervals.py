"""95% intervals from released totals. This is post-processing, and costs nothing."""

import math
from typing import NamedTuple

import numpy as np

from privkit.stats.columns import Floats
from privkit.stats.contributions import Noisy
from privkit.stats.noise import Noise

MISS_RATE = 0.05
NORMAL_QUANTILE = 1.96
_LAPLACE_QUANTILE = -math.log(MISS_RATE) / math.sqrt(2)


class Interval(NamedTuple):
    """An estimate for each group, with its error bar."""

    value: Floats
    low: Floats
    high: Floats

    @classmethod
    def around(cls, value: Floats, margin: Floats | float) -> "Interval":
        return cls(value, value - margin, value + margin)

    def within(self, low: float, high: float) -> "Interval":
        return Interval(*(np.clip(part, low, high) for part in self))

    def at(self, index: int) -> "Interval":
        """One column, where each group has several estimates."""
        return Interval(*(part[:, index] for part in self))

    def widened(self, below: Floats, above: Floats) -> "Interval":
        return Interval(self.value, self.low - below, self.high + above)


def margin(noise: Noise, weights: Floats) -> Floats:
    """The half-width for a weighted sum of noisy cells, whose weights lie along the last axis.

    A sum of Laplace noises lies between one Laplace and a Gaussian, as its kurtosis does. The
    exponent makes the interpolation exact for two equal weights.
    """
    largest = np.maximum(np.abs(weights).max(axis=-1, keepdims=True), 1e-300)
    squares = (weights / largest) ** 2
    power = np.maximum(squares.sum(axis=-1), 1)
    peakedness = 0 if noise.gaussian else ((squares**2).sum(axis=-1) / power**2) ** 0.7
    quantile = NORMAL_QUANTILE + (_LAPLACE_QUANTILE - NORMAL_QUANTILE) * peakedness
    return np.asarray(quantile * noise.deviation * np.sqrt(power) * largest[..., 0])


def whole_margin(noise: Noise) -> float:
    """The half-width for one cell of whole numbers, whose noise is whole too."""
    if noise.gaussian:
        return math.ceil(NORMAL_QUANTILE * noise.scale - 0.5)
    tail = MISS_RATE * (1 + math.exp(-1 / noise.scale)) / 2
    return max(math.ceil(-noise.scale * math.log(tail)) - 1, 0)


def linear(noisy: Noisy, weights: Floats) -> Interval:
    return Interval.around(noisy.totals @ weights, margin(noisy.noise, weights))


def ratio(noisy: Noisy, above: Floats, below: Floats) -> Interval:
    """Fieller's interval: every r for which `above - r * below` could be zero.

    It is unbounded where the denominator could be zero itself.
    """
    top, bottom = noisy.totals @ above, noisy.totals @ below
    value = top / np.maximum(bottom, noisy.noise.deviation * np.linalg.norm(below))
    weights = above - value[:, None] * below
    reach = (
        margin(noisy.noise, weights) / np.maximum(np.linalg.norm(weights, axis=1), 1e-300)
    ) ** 2
    # Solved for the distance d from the estimate: bottom^2 d^2 = reach |weights - d below|^2.
    square = bottom**2 - reach * (below @ below)
    bounded = (bottom > 0) & (square > 0)
    square = np.where(bounded, square, 1)
    shift = -reach * (weights @ below) / square
    half = np.sqrt(shift**2 + reach * (weights**2).sum(axis=1) / square)
    return Interval(
        value,
        np.where(bounded, value + shift - half, -np.inf),
        np.where(bounded, value + shift + half, np.inf),
    )
