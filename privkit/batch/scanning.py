"""What personal data is where, with no values."""

import io
from collections import defaultdict
from dataclasses import asdict, dataclass, field
from typing import Any

from privkit.batch import engine
from privkit.batch.files import names_of, prepare, summarise
from privkit.batch.inputs import Paths
from privkit.batch.listing import EXAMINED
from privkit.batch.summary import Counts
from privkit.batch.tasks import PlannedFile
from privkit.scrubbing import Policy, load_policy, policy_rules, policy_text

REPORT_VERSION = 1

# A column is taken to hold one kind when this share of at least this many cells are just that.
_SHARE_FOR_A_RULE = 0.8
_CELLS_FOR_A_RULE = 5


@dataclass(frozen=True)
class ColumnReport:
    """`labels` counts spans. `holds` is the label that nearly every cell is, whole, if one is."""

    name: str
    labels: dict[str, int]
    holds: str | None


@dataclass(frozen=True)
class FileReport:
    name: str
    format: str
    records: int
    skipped: int
    columns: tuple[ColumnReport, ...]
    notes: tuple[str, ...]


@dataclass(frozen=True)
class ScanReport:
    """`unread` names the files of unknown type, of which the scan can say nothing."""

    files: tuple[FileReport, ...]
    unread: tuple[str, ...]
    labels: dict[str, int]
    sample: int | None
    policy: Policy = field(repr=False)

    @property
    def is_clean(self) -> bool:
        """Whether everything was read and nothing was found."""
        skipped = any(file.skipped for file in self.files)
        return not (self.labels or self.unread or skipped or self.sample)

    def to_dict(self) -> dict[str, Any]:
        files = list(map(asdict, self.files))
        details = {"labels": self.labels, "sample": self.sample, "unread": list(self.unread)}
        return {"version": REPORT_VERSION, "clean": self.is_clean, **details, "files": files}

    def suggested_policy(self) -> str:
        """A policy file that treats each column of one kind as that kind in every cell.

        That catches the cells that detection would miss. No column is ever suggested for keeping.
        """
        kinds = defaultdict(set)
        for file in self.files:
            for column in file.columns:
                kinds[column.name].add(column.holds)
        rules = {name: held.pop() for name, held in kinds.items() if len(held) == 1}
        rules = {name: label for name, label in rules.items() if label and "*" not in name}
        usual = policy_rules(load_policy(self.policy.extends))
        own = {key: rule for key, rule in policy_rules(self.policy).items() if rule != usual[key]}
        columns = rules | dict(self.policy.columns)
        return policy_text({"extends": self.policy.extends, **own, "columns": columns})


def scan(paths: Paths, *, sample: int | None = None, **options: Any) -> ScanReport:
    """Count the identifiers in files, folders and globs, by file, column and label.

    sample: read only this many records from the start of each file.
    options: as for `scrub_files`.
    """
    prepared = prepare("scan", paths, options, sample=sample)
    inputs, job = prepared.inputs, prepared.job
    names = names_of([*inputs.files, *inputs.unknown], job, keep=False)
    read, unread = names[: len(inputs.files)], names[len(inputs.files) :]
    planned = [
        PlannedFile(item, name.path, None, is_staged=False)
        for item, name in zip(inputs.files, read, strict=True)
    ]
    counts = engine.run(job, planned, io.BytesIO(), prepared.running)
    summary = summarise(inputs, read, counts, [])
    files = [
        FileReport(
            file.name,
            item.source.format,
            file.records,
            file.skipped,
            tuple(
                ColumnReport(name, labels, _kind_of(name, count))
                for name, labels in file.columns.items()
            ),
            file.notes,
        )
        for item, file, count in zip(inputs.files, summary.files, counts, strict=True)
    ]
    return ScanReport(
        tuple(files),
        tuple(name.path for name in unread),
        summary.labels,
        sample,
        job.scrubber.policy,
    )


def _kind_of(column: str, counts: Counts) -> str | None:
    cells = dict(counts.whole_cells.columns.get(column, {}))
    examined = cells.pop(EXAMINED, 0)
    label = max(cells, key=cells.__getitem__, default=None)
    if label and examined >= _CELLS_FOR_A_RULE and cells[label] >= _SHARE_FOR_A_RULE * examined:
        return label
    return None
