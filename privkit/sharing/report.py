"""What `share` did and what its check found. A report holds no one's value."""

import json
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

import privkit
from privkit.auditing.estimates import CONFIDENCE
from privkit.auditing.membership import TESTS
from privkit.auditing.verdict import Limits
from privkit.errors import PrivacyError
from privkit.formats import atomic_output
from privkit.formats.locations import Location
from privkit.formats.pages import render_page
from privkit.sharing.rehearsal import Rehearsal

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Guarantee:
    """What a differentially private release cost. A zCDP budget charges `rho` for `epsilon`."""

    budget: str
    epsilon: float
    delta: float
    rho: float | None = None

    def __str__(self) -> str:
        amount = f"epsilon {self.epsilon:g}" if self.rho is None else f"rho {self.rho:g}"
        return (
            f"Differentially private: {amount} and delta {self.delta:g}, "
            f"charged to the budget {self.budget!r}."
        )


@dataclass(frozen=True)
class Pooling:
    offered: int
    added: int
    pool_rows: int


@dataclass(frozen=True)
class Report:
    """A release has either a `check` or a `guarantee`. `str(report)` is a short summary."""

    method: Literal["prototypes", "lace", "private"]
    rows: int
    k: int | None = None
    prototypes: int | None = None
    smallest_prototype: int | None = None
    check: Rehearsal | None = None
    guarantee: Guarantee | None = None
    ipr: dict[str, float] = field(default_factory=dict)
    pooling: Pooling | None = None
    identifiers: dict[str, str] = field(default_factory=dict)
    left_out: tuple[str, ...] = ()
    kept_text: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()

    @property
    def verdict(self) -> Literal["pass", "inconclusive", "fail", "private"]:
        return self.check.risk.verdict if self.check else "private"

    @property
    def making(self) -> list[str]:
        """What was made, and what became of the columns that needed care."""
        return [*self._making_lines(), *self.notes]

    def to_dict(self) -> dict[str, Any]:
        return {"format_version": FORMAT_VERSION, "verdict": self.verdict, **asdict(self)}

    def to_html(self) -> str:
        """One page to hand over with the release. It has no script and loads nothing."""
        return render_page(
            "privkit.sharing",
            "report.html",
            report=self,
            style=render_page("privkit.auditing", "style.css"),
            limits=Limits(),
            confidence=CONFIDENCE,
            version=privkit.__version__,
            TESTS=TESTS,
        )

    def write(self, target: Location, *, force: bool = False) -> None:
        """Write the page or JSON, as the name ends."""
        from privkit.auditing.report import report_format

        is_page = report_format(target) == "html"
        text = self.to_html() if is_page else json.dumps(self.to_dict(), indent=2) + "\n"
        with atomic_output(target, force=force) as file:
            file.write(text.encode(errors="replace"))

    def __str__(self) -> str:
        return "\n".join([*self._verdict_lines(), *self.making])

    def _verdict_lines(self) -> Iterator[str]:
        if self.guarantee:
            yield str(self.guarantee)
        if not (check := self.check):
            return
        yield f"Check: {self.verdict}, on {check.splits} random splits of {check.rows:,} rows."
        membership = check.risk.membership
        yield (
            f"  Membership: AUC {membership.auc.value:.2f} under the strongest test (0.50 is "
            f"chance), {membership.caught.value:.1%} of members caught at 1% false alarms."
        )
        if utility := check.utility:
            yield (
                f"  Utility: {utility.metric} {utility.release:.3f} trained on the release, "
                f"{utility.real:.3f} on real rows."
            )
        elif self.verdict == "pass":
            yield f"  Columns are {check.column_distance:.2f} from the real ones (0 is the same)."
        if self.verdict != "pass":
            yield from (f"  {reason}" for reason in check.risk.reasons)

    def _making_lines(self) -> Iterator[str]:
        if self.rows and self.prototypes:
            people = f" of at least {self.smallest_prototype} people" * bool(
                self.smallest_prototype
            )
            yield f"Made {self.rows:,} rows from {self.prototypes:,} prototypes{people}."
        elif self.rows:
            yield f"Made {self.rows:,} rows."
        if self.ipr:
            mean = sum(self.ipr.values()) / len(self.ipr)
            subject = repr(next(iter(self.ipr))) if len(self.ipr) == 1 else "the average column"
            yield f"IPR of {subject}: {mean:.0f}. Untouched real rows can score 50."
        if pooling := self.pooling:
            yield (
                f"The pool lacked {pooling.added:,} of {pooling.offered:,} prototypes, "
                f"and now has {pooling.pool_rows:,} rows."
            )


class UnsafeReleaseError(PrivacyError):
    """The check did not pass, so there is no release. `report` says why."""

    def __init__(self, message: str, report: Report) -> None:
        super().__init__(message)
        self.report = report

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (str(self), self.report)
