"""Rows as points, in a space that stretches the columns which say most about the target."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from privkit.auditing.columns import Floats, Floats32
from privkit.sharing.scales import Scale

_MAX_AXES = 8


@dataclass(frozen=True)
class Space:
    """`rank_lengths` is how far a point moves when one column moves by one rank."""

    points: Floats32
    rank_lengths: Floats


def embed(scales: Sequence[Scale], weights: Floats) -> Space:
    tables = [weight * _level_points(scale) for scale, weight in zip(scales, weights, strict=True)]
    tables = [table if table.any() else table[:, :0] for table in tables]
    ends = np.cumsum([table.shape[1] for table in tables])
    points = np.zeros((len(scales[0].codes), max(1, ends[-1])), dtype=np.float32)
    for scale, table, end in zip(scales, tables, ends, strict=True):
        points[:, end - table.shape[1] : end] = table.astype(np.float32)[scale.codes]
    return Space(points, weights / [_rank_moments(scale)[1] for scale in scales])


def model_inputs(
    scales: Sequence[Scale], ranks: Sequence[Floats], features: Sequence[int]
) -> Floats32:
    """The `features` columns of rows, as standardised ranks with a missing number below all."""
    cells = np.empty((len(ranks[0]), len(features)), dtype=np.float32)
    for position, place in enumerate(features):
        cells[:, position] = _standard_ranks(scales[place], ranks[place])
    return np.nan_to_num(cells, nan=-2, copy=False)


def _standard_ranks(scale: Scale, ranks: Floats) -> Floats:
    mean, deviation = _rank_moments(scale)
    return (ranks - mean) / deviation


def _rank_moments(scale: Scale) -> tuple[float, float]:
    known = ~np.isnan(scale.ranks)
    if known.sum() < 2:
        return float(scale.ranks[known].sum()), 1.0
    mean = np.average(scale.ranks[known], weights=scale.holders[known])
    variance = np.average((scale.ranks[known] - mean) ** 2, weights=scale.holders[known])
    return float(mean), float(variance**0.5)


def _level_points(scale: Scale) -> Floats:
    """A point for each level: its rank, then an axis for missing or for each common category."""
    rank = np.nan_to_num(_standard_ranks(scale, scale.ranks))[:, None]
    if scale.ordered:
        missing = np.isnan(scale.levels)[:, None]
        return np.hstack([rank, 2.0 * missing]) if missing.any() else rank
    if len(scale.levels) <= 2:
        return rank
    commonest = np.argsort(-scale.holders)[:_MAX_AXES]
    corners = np.arange(len(scale.levels))[:, None] == commonest
    return np.hstack([0.7 * rank, corners])
