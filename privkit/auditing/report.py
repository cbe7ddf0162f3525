"""An audit's result, as an object, as JSON and as a page."""

import json
import os
from dataclasses import asdict, dataclass
from pathlib import PurePosixPath
from typing import Any, Literal

import privkit
from privkit.auditing.anonymity import Anonymity
from privkit.auditing.kept_values import KeptValues
from privkit.auditing.table_risk import TableRisk
from privkit.auditing.table_utility import TableUtility
from privkit.auditing.text_audit import TextAudit
from privkit.auditing.verdict import Finding, Verdict
from privkit.errors import UsageError
from privkit.formats import atomic_output
from privkit.formats.locations import STANDARD_STREAM, Location, shown

FORMAT_VERSION = 1
DISCLAIMER = (
    "This report is computed from the real data, and is not itself differentially private. It "
    "measures known attacks, so a pass is evidence and not a guarantee."
)


@dataclass(frozen=True, repr=False)
class Report:
    """Holds no cell of any table, except the names of groups and words that many rows share."""

    findings: list[Finding]
    cautions: list[str]
    notes: list[str]
    rows: dict[str, int | None]
    columns: dict[str, list[str]]
    risk: TableRisk | None
    identifiers: dict[str, KeptValues]
    anonymity: dict[str, Anonymity]
    utility: TableUtility | None
    text: TextAudit | None
    special_categories: dict[str, list[str]]
    settings: dict[str, Any]
    budget: dict[str, Any] | None

    @property
    def verdict(self) -> Verdict:
        return self.findings[0].verdict

    @property
    def passed(self) -> bool:
        return self.verdict == "pass"

    @property
    def reasons(self) -> list[str]:
        """The findings that decided the verdict."""
        return [finding.reason for finding in self.findings if finding.verdict == self.verdict]

    def __repr__(self) -> str:
        return f"<Report: {self.verdict}>"

    def __str__(self) -> str:
        lines = [f"Verdict: {self.verdict}"]
        for finding in self.findings:
            if self.passed or finding.verdict != "pass":
                lines.append(f"  {finding.reason}")
        models = (
            self.utility.model if self.utility else None,
            self.text.classifier if self.text else None,
        )
        flattered = "" if self.rows["holdout"] else " (flattered, as there is no holdout)"
        for name, model in zip(("Model", "Text classifier"), models, strict=True):
            if model and model.loss is not None:
                lines.append(
                    f"{name} {model.metric}: {model.release:.3f} from the release{flattered}, "
                    f"{model.real:.3f} from the real rows"
                )
        return "\n".join([*lines, *(f"Caution: {caution}" for caution in self.cautions)])

    def to_dict(self) -> dict[str, Any]:
        return {
            "format_version": FORMAT_VERSION,
            "privkit_version": privkit.__version__,
            "verdict": self.verdict,
            "reasons": self.reasons,
            "disclaimer": DISCLAIMER,
            **asdict(self),
        }

    def to_json(self) -> str:
        return json.dumps(self.to_dict(), indent=2, allow_nan=False) + "\n"

    def to_html(self) -> str:
        from privkit.auditing.page import render

        return render(self)

    def write(self, target: Location, *, force: bool = False) -> None:
        """Write JSON or the page, as the name ends. "-" is JSON on standard output."""
        text = self.to_html() if report_format(target) == "html" else self.to_json()
        with atomic_output(target, force=force) as file:
            file.write(text.encode(errors="replace"))


def report_format(target: Location) -> Literal["html", "json"]:
    name = os.fspath(target)
    suffix = PurePosixPath(name).suffix.lower()
    if suffix in (".html", ".htm"):
        return "html"
    if suffix == ".json" or name == STANDARD_STREAM:
        return "json"
    raise UsageError(f"{shown(name)}: a report's name must end in .html or .json")
