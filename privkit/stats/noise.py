"""The only module that calls OpenDP, and so the only source of noise and private selection.

A charge yields an `Allowance`. It can be divided but never grows, each mechanism uses up the
allowance that it is called on, and none runs until OpenDP's privacy map agrees that it fits.
Inputs are integers, so no floating-point artefact reaches an answer. There is no seed.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from statistics import NormalDist
from typing import Any

import numpy as np
from numpy.typing import NDArray
from opendp import combinators, domains, measurements, measures, metrics
from opendp.mod import enable_features

from privkit.errors import PrivacyError

enable_features("contrib")

Integers = NDArray[np.int64]

# OpenDP rounds a loss up. A scale this much wider keeps the rounded loss within the exact one.
_ROUNDING_ROOM = 1 + 2**-40
# OpenDP 0.16 releases a total that equals the threshold, but leaves that case out of its delta. So
# the threshold that runs is one above the one that is charged for.
_THRESHOLD_STEP = 1
_GAP_PER_LOWERING = 50


@dataclass(frozen=True)
class Noise:
    """Discrete Laplace noise, or discrete Gaussian, of a given scale."""

    scale: float
    gaussian: bool

    @property
    def deviation(self) -> float:
        return self.scale if self.gaussian else self.scale * math.sqrt(2)


@dataclass(frozen=True)
class Survivors:
    """What passed a threshold: positions in the input, ascending, and their noisy totals."""

    positions: Integers
    totals: Integers
    threshold: int
    noise: Noise


class Allowance:
    """Privacy loss that has been paid for: `loss` is epsilon, or rho if `concentrated`."""

    def __init__(
        self,
        loss: Fraction,
        delta: Fraction = Fraction(0),
        *,
        concentrated: bool = False,
        entry: int | None = None,
    ) -> None:
        self.loss = loss
        self.delta = delta
        self.concentrated = concentrated
        self.entry = entry

    def take(self, share: float | Fraction, *, delta_share: float | Fraction = 0) -> "Allowance":
        """Move a share of what is left into a new allowance."""
        if not (0 < share <= 1 and 0 <= delta_share <= 1):
            raise ValueError("a share lies between 0 and 1")
        loss, delta = self.loss * Fraction(share), self.delta * Fraction(delta_share)
        self.loss -= loss
        self.delta -= delta
        return Allowance(loss, delta, concentrated=self.concentrated)

    def split(self, weights: Sequence[float | Fraction]) -> list["Allowance"]:
        """Divide all that is left, delta too, in proportion to `weights`."""
        exact = [Fraction(weight) for weight in weights]
        shares = [weight / sum(exact[position:]) for position, weight in enumerate(exact)]
        return [self.take(share, delta_share=share) for share in shares]

    def for_disjoint_rows(self, count: int) -> list["Allowance"]:
        """Use up the loss on `count` mechanisms that share no row. Each may spend all of it.

        The caller must give each the sensitivity of a whole person, and a person with a share of
        their rows in one must move its input by at most that share. The loss of `add_noise` or
        `select` is then at most that share too, and the shares add up to at most 1.
        """
        whole = self.take(1)
        return [Allowance(whole.loss, concentrated=self.concentrated) for _ in range(count)]

    def noise(self, l1: int = 1, l2: float | None = None) -> Noise:
        """The noise that `add_noise` would draw. Asking costs nothing."""
        if self.loss <= 0:
            raise PrivacyError("this allowance is used up")
        if self.concentrated:
            return Noise((l2 or l1) / math.sqrt(2 * self.loss) * _ROUNDING_ROOM, gaussian=True)
        return Noise(float(l1 / self.loss) * _ROUNDING_ROOM, gaussian=False)

    def add_noise(self, totals: Integers, l1: int, l2: float | None = None) -> Integers:
        """Release `totals`, which one person moves by at most `l1` (and `l2`, by default `l1`)."""
        noise = self.noise(l1, l2)
        if noise.gaussian:
            metric = metrics.l2_distance(T="f64")
            measurement = measurements.make_gaussian(_vectors(), metric, noise.scale)
            self._spend(measurement.map(float(l2 or l1)))
        else:
            metric = metrics.l1_distance(T="i64")
            measurement = measurements.make_laplace(_vectors(), metric, noise.scale)
            self._spend(measurement.map(int(l1)))
        return np.array(measurement(_plain(totals)), dtype=np.int64).reshape(totals.shape)

    def selection_scale(self, sensitivity: int = 1, *, monotonic: bool = False) -> float:
        """The lead in score that makes `select` about e times as likely to pick a candidate."""
        spread = sensitivity if monotonic else 2 * sensitivity
        # Gumbel selection costs epsilon^2 / 8 in zCDP, a quarter of what Gaussian noise costs.
        return self.noise(spread).scale / (2 if self.concentrated else 1)

    def select(self, scores: Integers, sensitivity: int, *, monotonic: bool = False) -> int:
        """The position of a high score, where one person moves each by at most `sensitivity`.

        `monotonic` promises that adding a person moves all the scores the same way.
        """
        measure = (
            measures.zero_concentrated_divergence if self.concentrated else measures.max_divergence
        )
        measurement = measurements.make_noisy_max(
            _vectors(),
            metrics.linf_distance(T="i64", monotonic=monotonic),
            measure(),
            self.selection_scale(sensitivity, monotonic=monotonic),
        )
        self._spend(measurement.map(int(sensitivity)))
        return int(measurement(_plain(scores)))

    def threshold(
        self, totals: Integers, *, norm: int = 1, max_keys: int = 1, gaussian: bool = False
    ) -> Survivors:
        """Release the keys whose noisy total is high, when the set of keys is itself private.

        One person adds to at most `max_keys` of the non-negative totals, with a norm of at most
        `norm`: L2 if `gaussian`, else L1. A total of zero counts as an absent key.
        """
        if self.delta <= 0:
            raise PrivacyError("choosing keys from the data needs a share of delta")
        if gaussian and not self.concentrated:
            half = self.delta / 2
            converted = Allowance(rho_within(self.loss, half), half, concentrated=True)
            self.loss = self.delta = Fraction(0)
            return converted.threshold(totals, norm=norm, max_keys=max_keys, gaussian=True)

        noise = self.noise(norm)
        # OpenDP's map works out 1 - (1 - chance)^keys in floats, rounding up each step.
        chance = max(float(self.delta) / max_keys - 2**-51, 2**-70) * 0.99
        if noise.gaussian:
            make, metric = measurements.make_gaussian_threshold, metrics.l02inf_distance
            gap = math.ceil(-NormalDist().inv_cdf(chance) * noise.scale)
        else:
            make, metric = measurements.make_laplace_threshold, metrics.l01inf_distance
            tail = -math.log(chance * (1 + math.exp(-1 / noise.scale)))
            gap = max(math.ceil(tail * noise.scale) - 1, 1)
        charged = norm + gap
        space = (
            domains.map_domain(domains.atom_domain(T="i64"), domains.atom_domain(T="i64")),
            metric(metrics.absolute_distance(T="i64")),
        )
        self._spend(*make(*space, noise.scale, charged).map((max_keys, norm, norm)))
        measurement = make(*space, noise.scale, charged + _THRESHOLD_STEP)
        # Noise is slow to draw, and most keys of a long tail have no chance. Lowering every total
        # by a public amount, and stopping at zero, enlarges no difference between two tables.
        lowered = gap // _GAP_PER_LOWERING
        present = np.flatnonzero(totals > lowered)
        inputs = zip(present.tolist(), _plain(totals[present] - lowered), strict=True)
        pairs = np.array(sorted(measurement(dict(inputs)).items()), dtype=np.int64).reshape(-1, 2)
        threshold = charged + _THRESHOLD_STEP + lowered
        return Survivors(pairs[:, 0], pairs[:, 1] + lowered, threshold, noise)

    def _spend(self, loss: float, delta: float = 0) -> None:
        if not (loss <= self.loss and delta <= self.delta):
            raise PrivacyError("OpenDP puts this step's privacy loss above what was charged")
        self.loss = Fraction(0)
        if delta:
            self.delta = Fraction(0)


@lru_cache(maxsize=256)
def rho_within(epsilon: Fraction, delta: Fraction) -> Fraction:
    """About the largest rho for which rho-zCDP implies (epsilon, delta)-DP.

    It inverts the bound of Canonne, Kamath and Steinke over Renyi orders, and OpenDP confirms it.
    """
    log_odds = -math.log(delta)
    if epsilon > 500:
        # OpenDP's conversion overflows here; epsilon = rho + 2 sqrt(rho log_odds) always holds.
        return Fraction(math.floor((math.sqrt(log_odds + epsilon) - math.sqrt(log_odds)) ** 2) - 1)
    excess = np.geomspace(1e-2, 1e9, 4000)
    order = 1 + excess
    slack = (log_odds - np.log(order)) / excess + np.log(excess / order)
    rho = Fraction(f"{np.max((float(epsilon) - slack) / order) * (1 - 1e-4):.5e}")
    scale = 1 / math.sqrt(2 * rho) / _ROUNDING_ROOM
    gaussian = measurements.make_gaussian(_vectors(), metrics.l2_distance(T="f64"), scale)
    if combinators.make_zCDP_to_approxDP(gaussian).map(1.0).epsilon(float(delta)) > epsilon:
        raise PrivacyError("OpenDP does not confirm the conversion from zCDP")
    return rho


@lru_cache(maxsize=1)
def _vectors() -> Any:
    return domains.vector_domain(domains.atom_domain(T="i64"))


def _plain(integers: Integers) -> list[int]:
    """A list, since OpenDP refuses read-only arrays. Floats are refused, not rounded."""
    plain: list[int] = integers.astype(np.int64, casting="safe").ravel().tolist()
    return plain
