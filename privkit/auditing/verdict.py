"""The limits, and the verdict that trials earn against them."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, Literal

from privkit.auditing.copies import Copies, measure_copies
from privkit.auditing.estimates import FALSE_ALARMS
from privkit.auditing.membership import TESTS, Membership, measure_membership
from privkit.auditing.trials import Trial
from privkit.errors import UsageError
from privkit.formats.pages import percent

Verdict = Literal["pass", "inconclusive", "fail"]
MIN_ROWS = 100
_SEVERITY: tuple[Verdict, ...] = ("fail", "inconclusive", "pass")


@dataclass(frozen=True)
class Limits:
    """The most membership AUC, members caught, and copies over the holdout's share, that pass."""

    auc: float = 0.60
    caught: float = 0.05
    extra_copies: float = 0.01

    def __post_init__(self) -> None:
        if not 0.5 < self.auc <= 1:
            raise UsageError("the AUC limit must be above 0.5, which is a coin toss, and at most 1")
        if not FALSE_ALARMS < self.caught <= 1:
            raise UsageError("the limit on members caught must be above 0.01 and at most 1")
        if not 0 <= self.extra_copies <= 1:
            raise UsageError("the limit on extra copies must be between 0 and 1")


@dataclass(frozen=True)
class Finding:
    """One check's answer, in plain words."""

    check: str
    verdict: Verdict
    reason: str


def worst_first(findings: Sequence[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda finding: _SEVERITY.index(finding.verdict))


@dataclass(frozen=True)
class Assessment:
    findings: list[Finding]
    membership: Membership
    copies: Copies
    near_copies: Copies

    @property
    def verdict(self) -> Verdict:
        return self.findings[0].verdict

    @property
    def reasons(self) -> list[str]:
        """The findings that decided the verdict."""
        return [finding.reason for finding in self.findings if finding.verdict == self.verdict]

    def to_dict(self) -> dict[str, Any]:
        return {"verdict": self.verdict, "reasons": self.reasons, **asdict(self)}


def judge(trials: Sequence[Trial], limits: Limits | None = None) -> Assessment:
    """Judge one trial, or several on fresh random splits, which narrows every interval."""
    limits = limits or Limits()
    membership = measure_membership(trials)
    copies = measure_copies([trial.exact for trial in trials], limits.extra_copies)
    unusual = measure_copies([trial.exact_unusual for trial in trials], limits.extra_copies)
    if unusual.unexplained and unusual.members.value > unusual.holdout.value + limits.extra_copies:
        copies = replace(copies, unexplained=True)
    near = measure_copies([trial.near for trial in trials], limits.extra_copies, slack=0.25)
    findings = [
        *_membership_findings(membership, limits),
        _copies_finding("copies", "repeats", copies),
        _copies_finding("near_copies", "comes very near", near),
    ]
    return Assessment(worst_first(findings), membership, copies, near)


def _membership_findings(membership: Membership, limits: Limits) -> Iterator[Finding]:
    auc, caught = membership.auc, membership.caught
    scale = f"0.50 is a coin toss and the limit is {limits.auc:.2f}"
    measured = f"AUC {auc.value:.2f} ({auc.low:.2f} to {auc.high:.2f}), where {scale}"
    fewest = min(membership.members, membership.holdout)
    # The best of many tests is lucky, so a failure must clear chance by more than one interval.
    if auc.value > limits.auc and auc.value - 2 * (auc.value - auc.low) > 0.5:
        test = TESTS[membership.strongest]
        reason = f"An attacker can tell who was in the data: the test '{test}' scores {measured}."
        yield Finding("membership", "fail", reason)
    elif fewest < MIN_ROWS:
        reason = (
            f"There are too few rows to tell: the original and the holdout each need at least "
            f"{MIN_ROWS}, and one has {fewest}."
        )
        yield Finding("membership", "inconclusive", reason)
    elif auc.high > limits.auc:
        reason = f"More rows are needed to tell: the strongest membership test scores {measured}."
        yield Finding("membership", "inconclusive", reason)
    else:
        reason = f"It is hard to tell who was in the data: the strongest test scores {measured}."
        yield Finding("membership", "pass", reason)

    measured = (
        f"{caught.value:.1%} of the people in the data can be picked out at 1% false alarms; "
        f"guessing gives 1% and the limit is {100 * limits.caught:g}%"
    )
    if caught.value <= limits.caught:
        yield Finding("caught", "pass", f"{measured}.")
    elif caught.low > 3 * FALSE_ALARMS and fewest >= MIN_ROWS:
        yield Finding("caught", "fail", f"{measured}.")
    else:
        yield Finding("caught", "inconclusive", f"{measured}, but with so few rows it may be luck.")


def _copies_finding(check: str, verb: str, copies: Copies) -> Finding:
    if not copies.rows:
        return Finding(check, "pass", f"The release {verb} no one-of-a-kind real row.")
    measured = (
        f"The release {verb} {_percent(copies.members.value)} of the one-of-a-kind real rows, "
        f"against {_percent(copies.holdout.value)} of held-out rows"
    )
    if copies.unexplained:
        return Finding(check, "fail", f"{measured}: more than chance explains.")
    return Finding(check, "pass", f"{measured}, which it never saw: too small a gap for copying.")


def _percent(share: float) -> str:
    """A few copies in a large table must not read as 0.0%."""
    return percent(share) if share >= 0.001 or not share else f"{100 * share:.1g}%"
