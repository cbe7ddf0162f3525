"""The private partition: a tree whose every split is chosen by noisy selection.

A split is scored by how far its left side is from being independent of another column: half the
sum over that column's values of |rows seen - rows expected|. Adding a row to a node of n changes
each term by n/(n+1) * |[left] - left share| * |[value] - value's share|, and those add up to less
than 2. So one row moves a score, or a weighted mean of scores, by less than 1, and a person
by less than the number of their rows in the node. A level's nodes share no row, so over all of them
that is less than the person's cap on rows, and each node may spend the whole of the level's loss.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from privkit.auditing.columns import Flags, Floats, Integers
from privkit.stats.noise import Allowance

_TARGET_WEIGHT = 0.7
_MOST_PARTNERS = 16
_MOST_VALUES = 64


@dataclass(frozen=True)
class Coded:
    """A column as bins. Its `size` is public, and the last bin is for missing cells."""

    codes: Integers
    size: int
    ordered: bool


@dataclass(frozen=True)
class Partition:
    """Each row's leaf, and for each leaf and column, the bins that the path to it leaves open."""

    of_row: Integers
    open_bins: list[list[Flags]]


def private_partition(
    columns: Sequence[Coded], target: int | None, depth: int, cap: int, allowance: Allowance
) -> Partition:
    """Split every node at each of `depth` levels, with one selection for each node."""
    of_row = np.zeros(len(columns[0].codes), dtype=np.intp)
    nodes = [[np.ones(column.size, dtype=bool) for column in columns]]
    for level in allowance.split([1] * depth) if depth else ():
        children: list[list[Flags]] = []
        moved = of_row.copy()
        parts = level.for_disjoint_rows(len(nodes))
        for number, (node, part) in enumerate(zip(nodes, parts, strict=True)):
            rows = np.flatnonzero(of_row == number)
            moved[rows] = len(children)
            if split := _choose(columns, target, node, rows, cap, part):
                place, left = split
                moved[rows] += ~left[columns[place].codes[rows]]
                children += [
                    [*node[:place], node[place] & side, *node[place + 1 :]]
                    for side in (left, ~left)
                ]
            else:
                children.append(node)
        nodes, of_row = children, moved
    return Partition(of_row, nodes)


def _choose(
    columns: Sequence[Coded],
    target: int | None,
    node: list[Flags],
    rows: Integers,
    cap: int,
    allowance: Allowance,
) -> tuple[int, Flags] | None:
    splits: list[tuple[int, Flags]] = []
    scores = []
    held = [column.codes[rows] for column in columns]
    for place, column in enumerate(columns):
        sides = _sides(column, node[place])
        if place == target or not len(sides):
            continue
        score = np.zeros(len(sides))
        for other, weight in _partners(len(columns), place, target):
            score += weight * dependence(sides, held[place], held[other], columns[other].size)
        splits += [(place, side) for side in sides]
        scores.append(score)
    if not splits:
        return None
    return splits[allowance.select(np.floor(np.concatenate(scores)).astype(np.int64), cap)]


def _sides(column: Coded, open_bins: Flags) -> Flags:
    """The left side of each possible split: the bins up to one, or a single category."""
    bins = np.flatnonzero(open_bins[:-1])
    if len(bins) < 2:
        return np.zeros((0, column.size), dtype=bool)
    if column.ordered:
        return np.arange(column.size) <= bins[:-1, None]
    return np.equal(np.arange(column.size), bins[:_MOST_VALUES, None])


def _partners(count: int, place: int, target: int | None) -> list[tuple[int, float]]:
    """The columns that a split on `place` is scored against. The weights add up to at most 1."""
    following = [(place + step) % count for step in range(1, count)]
    others = [other for other in following if other != target][:_MOST_PARTNERS]
    share = 1 if target is None else 1 - _TARGET_WEIGHT
    partners = [(other, share / len(others)) for other in others]
    return partners if target is None else [*partners, (target, _TARGET_WEIGHT)]


def dependence(sides: Flags, codes: Integers, other: Integers, other_size: int) -> Floats:
    width = min(other_size, _MOST_VALUES)
    cells = codes * width + np.minimum(other, width - 1)
    table = np.bincount(cells, minlength=sides.shape[1] * width).reshape(-1, width).astype(float)
    left = sides @ table
    expected = left.sum(axis=1, keepdims=True) * table.sum(axis=0) / max(1, len(codes))
    return np.asarray(np.abs(left - expected).sum(axis=1) / 2)
