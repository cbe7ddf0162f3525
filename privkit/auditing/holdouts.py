"""Checks that a holdout is what the tests take it for: like the members, and never used.

Every measure is a difference between members and held-out rows, so a holdout that overlaps the
original, or that went into the release, would make a leak look like chance.
"""

from collections.abc import Hashable, Iterator, Sequence

import numpy as np
import pandas as pd
from scipy.stats import binom

from privkit.auditing import estimates
from privkit.auditing.columns import fit_encoding, pick
from privkit.auditing.copies import row_hashes
from privkit.auditing.remarks import Remarks
from privkit.auditing.trials import Trial
from privkit.auditing.utility import predict
from privkit.auditing.verdict import Assessment, Finding

_SIGNIFICANCE = 1e-4
_MAX_SHARED_PEOPLE = 0.05
_MAX_DRIFT = 0.6
_DRIFT_ROWS = 2000


def separate(
    members: pd.DataFrame,
    holdout: pd.DataFrame,
    columns: Sequence[Hashable],
    people: Sequence[Hashable],
    remarks: Remarks,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Leave out held-out rows that are members, by their `columns` or by a column of `people`."""
    real = pd.concat([members[list(columns)], holdout[list(columns)]])
    group, _ = pd.factorize(row_hashes(fit_encoding(real).values(real)))
    member = np.arange(len(real)) < len(members)
    sizes, inside = np.bincount(group), np.bincount(group, member)
    # In a random split, equal rows fall on both sides by chance, and this often.
    repeated = (sizes > 1) & (sizes <= 8)
    share = member.mean()
    chance = (
        np.mean(1 - share ** sizes[repeated] - (1 - share) ** sizes[repeated])
        if repeated.any()
        else 0
    )
    split = (repeated & (inside > 0) & (inside < sizes)).sum()

    keep = np.ones(len(real), dtype=bool)
    shared, by = np.zeros(len(holdout), dtype=bool), ""
    if binom.sf(split - 1, repeated.sum(), chance) < _SIGNIFICANCE:
        shared = inside[group[~member]] > 0
    elif binom.cdf(split, repeated.sum(), chance) < _SIGNIFICANCE:
        keep = ~pd.Series(2 * group + member).duplicated().to_numpy()
        remarks.notes.append(
            "Rows repeat within the original or the holdout; the risk tests count each once."
        )
    for name in people:
        known = holdout[name].isin(members[name].dropna()).to_numpy()
        if known.mean() > _MAX_SHARED_PEOPLE:
            shared, by = shared | known, f", going by {name!r}"
    if shared.any():
        remarks.cautions.append(
            f"{shared.sum():,} of the {len(holdout):,} held-out rows are rows or people of the "
            f"original{by}, and were left out. A holdout should share no one with the original."
        )
    return members[keep[member]], holdout[keep[~member] & ~shared]


def doubts(
    members: pd.DataFrame,
    holdout: pd.DataFrame,
    trial: Trial,
    assessment: Assessment,
    seed: int | None,
) -> Iterator[Finding]:
    """Reasons not to trust a pass."""
    repeats = any(
        tally.holdout_copied
        > 3 * (tally.twins + 1) * tally.copies_per_twin * len(holdout) / len(members)
        + 0.01 * tally.holdout
        for tally in (trial.exact, trial.exact_unusual)
    )
    nearly_repeats = assessment.near_copies.holdout.low > 1.5 * trial.near_by_chance + 0.05
    nearest = assessment.membership.tests["calibrated"].auc
    closer = nearest.value + 2 * nearest.margin < 0.48
    if repeats or nearly_repeats or closer:
        reason = (
            "The release is closer to the held-out rows than fresh data would be, so it seems to "
            "have been made from them too. Set the holdout aside before making the release."
        )
        yield Finding("holdout", "inconclusive", reason)
    drift = _drift(members, holdout, seed)
    if drift.value > _MAX_DRIFT and drift.value - 2 * drift.margin > 0.5:
        reason = (
            f"The holdout differs from the original even without the release (AUC "
            f"{drift.value:.2f}), which distorts every test. Hold out a random sample."
        )
        yield Finding("holdout", "inconclusive", reason)


def _drift(members: pd.DataFrame, holdout: pd.DataFrame, seed: int | None) -> estimates.Estimate:
    rng = np.random.default_rng(seed)
    sides = [frame.iloc[pick(len(frame), _DRIFT_ROWS, rng)] for frame in (members, holdout)]
    real = pd.concat(sides, ignore_index=True).set_axis(range(members.shape[1]), axis=1)
    is_member = pd.Series(np.arange(len(real)) < len(sides[0]), name="member")
    real = pd.concat([real, is_member], axis=1)
    test = real.iloc[1::2]
    found = predict(real.iloc[::2], test, "member", seed=seed)
    first = found.truth == 0
    return estimates.auc(found.predicted[first, 0], found.predicted[~first, 0])
