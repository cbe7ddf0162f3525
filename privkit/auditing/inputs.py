"""The audit's three inputs, matched by column, and each column given its part."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from privkit.auditing.alignment import align, normalised
from privkit.auditing.columns import column_kind, to_numbers
from privkit.auditing.identifiers import identifier_columns
from privkit.auditing.options import Options
from privkit.auditing.verdict import Finding
from privkit.errors import InputError, UsageError
from privkit.formats.frames import column_named


def require_column(frame: pd.DataFrame, wanted: Hashable) -> Hashable:
    if (name := column_named(frame.columns, wanted)) is None:
        raise UsageError(f"the table has no column {wanted!r}; it has {listed(frame.columns)}")
    return name


def listed(names: Sequence[Hashable] | pd.Index, most: int = 12) -> str:
    more = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(repr(str(name)) for name in names[:most]) + more


@dataclass(frozen=True)
class Inputs:
    """The frames share the original's names and kinds; `as_given` is the release left as read."""

    original: pd.DataFrame
    release: pd.DataFrame
    holdout: pd.DataFrame | None
    as_given: pd.DataFrame
    identifiers: dict[Hashable, str]
    text: list[Hashable]
    data: list[Hashable]
    added: list[Hashable]
    unreadable: list[Hashable]

    @property
    def compared(self) -> list[Hashable]:
        """The data columns that the release has too."""
        return [name for name in self.data if name in self.release.columns]

    @property
    def kept_text(self) -> list[Hashable]:
        return [name for name in self.text if name in self.release.columns]

    @property
    def counters(self) -> list[Hashable]:
        """The release's columns that only number its rows, if a table is there to test them by."""
        others = self.as_given.drop(columns=[*self.data, *self.text], errors="ignore")
        return [
            name for name, cells in others.items() if len(self.compared) > 1 and _is_counter(cells)
        ]

    @property
    def dropped(self) -> list[Hashable]:
        return [name for name in self.original.columns if name not in self.release.columns]


def match_inputs(
    original: pd.DataFrame, release: pd.DataFrame, holdout: pd.DataFrame | None, options: Options
) -> Inputs:
    identifiers = identifier_columns(original.drop(columns=list(options.text)), options.target)
    identifiers |= {name: "ID" for name in options.identifiers if name not in identifiers}
    text = [
        name
        for name, cells in original.items()
        if name in options.text or (name not in identifiers and column_kind(cells) == "text")
    ]
    data: list[Hashable] = [
        name for name in original.columns if name not in identifiers and name not in text
    ]
    for name in (options.target, *options.protected):
        if name is not None and name not in data:
            raise UsageError(
                f"{name!r} holds identifiers or prose, so it cannot be a target or protected"
            )

    # Identifiers and prose are compared as text, whatever they look like.
    model = original.astype(dict.fromkeys([*identifiers, *text], "string"))
    aligned = align(model, release)
    if not aligned.names:
        raise InputError(
            f"the release has none of the original's columns: it has {listed(release.columns)}, "
            f"and the original has {listed(original.columns)}"
        )
    if options.target is not None and options.target not in aligned.names:
        raise InputError(f"the release has no column {options.target!r}, which is the target")
    if holdout is not None:
        held = align(model, holdout)
        needed = [*(name for name in (*data, *text) if name in aligned.names), *options.protected]
        if absent := [name for name in needed if name not in held.names]:
            raise InputError(f"the holdout lacks {listed(absent)}; it needs the original's columns")
        if unlike := [name for name in held.unreadable if name in needed]:
            raise InputError(f"in the holdout, {listed(unlike)} cannot be read as in the original")
        holdout = held.frame
    return Inputs(
        original=normalised(model),
        release=aligned.frame,
        holdout=holdout,
        as_given=release.rename(columns={theirs: ours for ours, theirs in aligned.names.items()}),
        identifiers=identifiers,
        text=text,
        data=data,
        added=[name for name in release.columns if name not in aligned.names.values()],
        unreadable=[name for name in aligned.unreadable if name in data],
    )


def uncompared(inputs: Inputs) -> list[Finding]:
    """Doubts about what the release holds that cannot be set beside the original."""
    added = inputs.as_given[inputs.added]
    # New keys and names are searched for the original's identifiers; a constant says nothing.
    searched = identifier_columns(added)
    unknown = [
        name
        for name, cells in added.items()
        if cells.nunique() > 1
        and not (_is_counter(cells) or (name in searched and column_kind(cells) == "category"))
    ]
    findings = []
    if unknown:
        reason = (
            f"The release has columns that the original lacks, so they could not be checked: "
            f"{listed(unknown)}. Give them the original's names, or leave them out with --ignore."
        )
        findings.append(Finding("columns", "inconclusive", reason))
    if inputs.unreadable:
        reason = (
            f"Cells of {listed(inputs.unreadable)} in the release cannot be read as the "
            "original's numbers, dates or booleans, so they could not be checked."
        )
        findings.append(Finding("columns", "inconclusive", reason))
    return findings


def _is_counter(cells: pd.Series) -> bool:
    return column_kind(cells) == "integer" and bool((np.diff(to_numbers(cells)) == 1).all())
