"""The envelope: which new rows lie outside what a release covers."""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import Any, Unpack

import numpy as np
import pandas as pd

from privkit.auditing import neighbours
from privkit.auditing.alignment import align, normalised
from privkit.auditing.columns import (
    UNSEEN,
    Column,
    Encoding,
    Flags,
    Floats,
    column_kind,
    fit_encoding,
)
from privkit.auditing.identifiers import identifier_columns
from privkit.auditing.inputs import listed, require_column
from privkit.errors import InputError, UsageError
from privkit.formats import ReadOptions
from privkit.formats.options import TableKeywords, table_options
from privkit.sharing.decoding import OTHER_LABEL
from privkit.sharing.options import column_names
from privkit.sharing.prototypes import find_prototypes
from privkit.sharing.release import Release
from privkit.sharing.tables import Source

_LEAST_ROWS = 6
_MOST_ROWS = 20_000
_CLUSTER_ROWS = 10
_BLOCK = 2048
# A release stops short of the real extremes, so ordinary rows lie somewhat past its range.
_RANGE_MARGIN = 1.0


def envelope(
    release: Any,
    new: Any,
    *,
    target: Hashable | None = None,
    ignore: str | Sequence[Hashable] = (),
    coverage: float = 0.99,
    **keywords: Unpack[TableKeywords],
) -> pd.DataFrame:
    """Flag the rows of `new` that a model trained on `release` should not be trusted with.

    Both are paths or tables. The result has a row for each new row: `outside`; `distance` from
    the nearest cluster of released rows, where 1 is as far as `coverage` of them lie; and for a
    row that is outside, the `reason` and any `column` to blame. The target, identifiers and free
    text are not compared.
    """
    if not 0.5 <= coverage < 1:
        raise UsageError("--coverage must be at least 0.5 and below 1")
    reading, types = table_options(keywords)
    rows = release.data if isinstance(release, Release) else release
    known = Source.of(rows, "the release", ReadOptions(), types)
    like = list(known.spelling.columns.values())
    fresh = Source.of(new, "the new table", reading, replace(types, like=like))
    released = _data_columns(
        known.typed, [*column_names(ignore), *([] if target is None else [target])]
    )
    aligned = align(released, fresh.typed)
    if absent := [name for name in released.columns if name not in aligned.names]:
        raise InputError(
            f"the new table lacks {listed(absent)}; name such a column with --target or --ignore"
        )
    if aligned.unreadable:
        raise InputError(f"{listed(aligned.unreadable)} cannot be read as in the release")

    released = normalised(released)
    encoding = fit_encoding(released)
    inside, asked = encoding.values(released), encoding.values(aligned.frame)
    for column, cells in zip(encoding.columns, asked.T, strict=True):
        # Where `share` has merged the rare categories, a new one is among them.
        if not column.ordered and list(column.levels[:1]) == [OTHER_LABEL]:
            cells[cells == UNSEEN] = 0
    distance = _distances(encoding, inside, asked, coverage)
    reason = np.where(distance > 1, "far from every cluster", None)  # type: ignore[call-overload]
    blamed = np.full(len(asked), None, dtype=object)
    for column, cells in reversed(list(zip(encoding.columns, asked.T, strict=True))):
        for why, rows in _breaches(column, cells, len(inside)):
            reason[rows], blamed[rows] = why, str(column.name)
    verdicts = {
        "outside": pd.notna(reason),
        "distance": distance.round(3),
        "reason": pd.array(reason, dtype="string"),
        "column": pd.array(blamed, dtype="string"),
    }
    return pd.DataFrame(verdicts, index=None if fresh.given is None else fresh.given.index)


def _data_columns(frame: pd.DataFrame, ignored: Sequence[Hashable]) -> pd.DataFrame:
    frame = frame.drop(columns=[require_column(frame, name) for name in ignored])
    frame = frame.drop(columns=list(identifier_columns(frame)))
    frame = frame[[name for name, cells in frame.items() if column_kind(cells) != "text"]]
    if len(frame) < _LEAST_ROWS or frame.empty:
        raise InputError(
            f"an envelope needs a release with {_LEAST_ROWS} rows and a column of data"
        )
    return frame


def _breaches(column: Column, cells: Floats, rows: int) -> list[tuple[str, Flags]]:
    """Cells of a kind that the release never has. Ranks would hide these from any distance."""
    breaches = [("missing", np.isnan(cells) & (column.counts.sum() == rows))]
    if not column.ordered:
        return [*breaches, ("unseen category", cells == UNSEEN)]
    levels = column.levels.to_numpy()
    if not len(levels):
        return [("out of range", ~np.isnan(cells))]
    margin = _RANGE_MARGIN * (levels[-1] - levels[0])
    return [
        *breaches,
        ("out of range", (cells < levels[0] - margin) | (cells > levels[-1] + margin)),
    ]


def _distances(encoding: Encoding, inside: Floats, asked: Floats, coverage: float) -> Floats:
    """Distance to the nearest cluster in units of its radius, over the limit for released rows.

    The limit comes from released rows that the clusters were not made from.
    """
    rng = np.random.default_rng(0)
    gaps = np.asarray(np.isnan(inside).any(axis=0))
    inside = inside[rng.permutation(len(inside))[:_MOST_ROWS]]
    trial, fitted = np.split(inside, [len(inside) // 3])
    points = neighbours.embed(encoding, encoding.ranks(fitted), gaps)
    clusters = find_prototypes(points, _CLUSTER_ROWS, rng)
    centres = clusters.centres(points)
    squares = ((points - centres[clusters.of_row]) ** 2).sum(axis=1)
    # Half of the usual spread keeps a cluster of near twins from having no room at all.
    spreads = (np.bincount(clusters.of_row, squares) / clusters.sizes + squares.mean()) / 2 + 1e-6
    lifted = (np.vstack([-2 * centres.T, (centres**2).sum(axis=1)]) / spreads).astype(np.float32)
    lifted = np.vstack([lifted, 1 / spreads], dtype=np.float32)

    def score(values: Floats) -> Floats:
        scores = np.empty(len(values))
        for part in neighbours.blocks(len(values), _BLOCK):
            rows = neighbours.embed(encoding, encoding.ranks(values[part]), gaps)
            extra = np.ones(len(rows), dtype=np.float32), (rows**2).sum(axis=1)
            scores[part] = (np.column_stack([rows, *extra]) @ lifted).min(axis=1)
        return np.sqrt(np.maximum(scores, 0))

    limit = max(1.0, np.quantile(score(trial), coverage, method="higher"))
    return np.asarray(score(asked) / limit)
