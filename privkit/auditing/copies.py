"""Real rows that a release repeats, against how often it repeats rows it never saw."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass, replace
from math import hypot

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.stats import binom, hypergeom

from privkit.auditing.columns import Encoding, Flags, Floats
from privkit.auditing.estimates import Estimate, rate

_SIGNIFICANCE = 0.005
_SIGNIFICANCE_WITHOUT_TWINS = 0.02


@dataclass(frozen=True)
class Tally:
    """Copies among the real rows that are one of a kind; a common row points to no one."""

    members_copied: int
    members: int
    holdout_copied: int
    holdout: int
    # Real rows that repeat an earlier one, and how many copies of members chance gives for each.
    twins: int = 0
    copies_per_twin: float = np.inf

    @staticmethod
    def of(copied: Flags, member: Flags) -> "Tally":
        groups = (copied & member, member, copied & ~member, ~member)
        return Tally(*(int(group.sum()) for group in groups))

    def could_hide(self, share: float) -> bool:
        """Whether the interval lets members be copied more than held-out rows by this share."""
        seen = rate(self.members_copied, self.members)
        expected = rate(self.holdout_copied, self.holdout)
        margin = hypot(seen.high - seen.value, expected.value - expected.low)
        return seen.value - expected.value + margin > share


@dataclass(frozen=True)
class Copies:
    rows: int
    members: Estimate
    holdout: Estimate
    unexplained: bool


def row_hashes(values: Floats) -> NDArray[np.uint64]:
    hashes = pd.util.hash_pandas_object(pd.DataFrame(values, copy=False), index=False)
    return np.asarray(hashes)


def count_exact_copies(
    encoding: Encoding, real: Floats, members: int, released: Floats
) -> tuple[Tally, Tally]:
    """Count over every row, and over the half whose cells are rarest, where chance seldom hits.

    The first `members` rows of `real` are the members.
    """
    hashes = pd.Series(row_hashes(real))
    alone, twin = ~hashes.duplicated(keep=False).to_numpy(), hashes.duplicated().to_numpy()
    copied = hashes.isin(row_hashes(released)).to_numpy()
    member = np.arange(len(real)) < members
    commonness = np.zeros(len(real))
    for column, values in zip(encoding.columns, real.T, strict=True):
        commonness += np.log(column.frequencies(values, len(real)))
    per_twin = members * len(released) / (len(real) ** 2 / 2)

    def tally(among: Flags) -> Tally:
        counted = Tally.of(copied[alone & among], member[alone & among])
        return replace(counted, twins=int(twin[among].sum()), copies_per_twin=per_twin)

    return tally(np.ones(len(real), dtype=bool)), tally(commonness <= np.median(commonness))


def measure_copies(tallies: Sequence[Tally], tolerance: float, slack: float = 0.1) -> Copies:
    """Pool the trials. An excess counts if it is beyond chance, and also large enough to matter.

    That is double the holdout's share, or above it by `tolerance` plus `slack` of it: where chance
    hits many rows, any faint signal lifts their number, and that is for the AUC limit to judge.
    """
    copied, members, control, holdout, twins = (
        sum(astuple(tally)[place] for tally in tallies) for place in range(5)
    )
    seen, expected = rate(copied, members), rate(control, holdout)
    if not copied:
        return Copies(0, seen, expected, False)
    beyond_chance = (
        hypergeom.sf(copied - 1, members + holdout, members, copied + control) < _SIGNIFICANCE
    )
    ratio = tallies[0].copies_per_twin
    if not control and np.isfinite(ratio):
        # A holdout alone cannot convict three copies. Real rows that never meet their twin can.
        share = ratio / (1 + ratio * (members + holdout) / members)
        beyond_chance |= binom.sf(copied - 1, copied + twins, share) < _SIGNIFICANCE_WITHOUT_TWINS
    material = seen.value > min((1 + slack) * expected.value + tolerance, 2 * expected.value)
    return Copies(copied, seen, expected, bool(beyond_chance and material))
