"""The editor of `detect` and `scan`, which lists spans and changes nothing."""

import json
from collections.abc import Iterable, Sequence
from typing import Any

from privkit.batch.editing import ScrubbingEditor
from privkit.batch.job import Job
from privkit.detection import Span
from privkit.formats.sources import Source
from privkit.scrubbing import Finding, Rows, Scrubber, Tally

EXAMINED = ""  # The label under which `Counts.whole_cells` counts every cell that was looked at.
_EXAMINED_RECORDS = 200
CLOSING = "]}\n"


class ListingEditor(ScrubbingEditor):
    def __init__(self, job: Job, source: Source, name: str) -> None:
        super().__init__(job, source)
        self.name = name
        self.units: dict[str, int] = {}
        self.found: list[tuple[tuple[int, int], str]] = []

    def _apply_outside(
        self, texts: Sequence[str], places: Sequence[int], spans: list[list[Span]]
    ) -> list[str]:
        for text, place, found in zip(texts, places, spans, strict=True):
            if found:
                findings = [Finding(None, *span, text[span.start : span.end]) for span in found]
                self._list(findings, place, outside_records=f"{self.unit} {place}")
        return list(texts)

    def lines(self) -> bytes:
        """A line for each record, in the file's order."""
        ordered = sorted(self.found, key=lambda entry: entry[0])
        return "".join(line for _, line in ordered).encode()

    def _apply(self, scrubber: Scrubber, batch: Any, places: Sequence[int]) -> tuple[Any, Tally]:
        part = batch
        if self.job.sample is not None:
            room = max(0, self.job.sample - self.counts.tally.records)
            part = (
                Rows(batch.header, batch.rows[:room]) if isinstance(batch, Rows) else batch[:room]
            )
        findings, tally = scrubber.detect_batch(self._opened(part))
        for found, place in zip(findings, places, strict=False):
            self._list(found, place)
        if self.job.action == "scan":
            self._count_whole_cells(_first_records(part), findings)
        return batch, tally

    def _list(self, findings: Sequence[Finding], place: int, **details: str) -> None:
        if self.job.action == "detect":
            spans = listed(findings, self.job.show_text)
            file = {"file": self.name} if self.job.names_files else {}
            order = self.units.setdefault(self.unit, len(self.units)), place
            self.found.append((order, f"{opening({**file, **details})}{spans}{CLOSING}"))

    def _count_whole_cells(self, records: list[Any], findings: list[list[Finding]]) -> None:
        columns = {finding.column for found in findings for finding in found}
        for record, found in zip(records, findings, strict=False):
            labels = {(finding.column, finding.text): finding.label for finding in found}
            for column, cell in record.items() if isinstance(record, dict) else ():
                if column in columns and cell is not None and (text := str(cell).strip()):
                    whole = {labels[column, text]: 1} if (column, text) in labels else {}
                    self.counts.whole_cells.count(column, {EXAMINED: 1, **whole})


def opening(details: dict[str, str]) -> str:
    """A line of `detect` up to its spans. `listed` gives those, and `CLOSING` the rest."""
    return json.dumps({**details, "spans": []}).removesuffix("]}")


def listed(findings: Iterable[Finding], show_text: bool) -> str:
    return ", ".join([json.dumps(_described(finding, show_text)) for finding in findings])


def _described(finding: Finding, show_text: bool) -> dict[str, Any]:
    span = {
        "column": finding.column,
        "start": finding.start,
        "end": finding.end,
        "label": finding.label,
        "score": round(finding.score, 3),
    }
    if finding.in_name:
        span["in_name"] = True
    return {**span, "text": finding.text} if show_text else span


def _first_records(batch: Any) -> list[Any]:
    if isinstance(batch, Rows):
        rows = batch.rows[:_EXAMINED_RECORDS]
        return [dict(zip(batch.header or (), row, strict=False)) for row in rows]
    first = batch[:_EXAMINED_RECORDS]
    return first if isinstance(first, list) else list(first.to_pylist())
