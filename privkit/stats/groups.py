"""Puts each row in a group: one of the declared keys, or of those that enough people share."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from privkit.errors import UsageError
from privkit.formats.cells import read_numbers
from privkit.stats.columns import Column, Indices
from privkit.stats.contributions import Contributions, Noisy, Rows, tally
from privkit.stats.loading import Loaded
from privkit.stats.noise import Allowance, Survivors
from privkit.stats.query import Key, Query

_PERSON = 1024  # What one person weighs when keys are selected.
_MAX_KEYS_LAPLACE, _MAX_KEYS_GAUSSIAN = 16, 1024
# Laplace noise needs about this share of the people that Gaussian noise needs to show a key.
_THRESHOLD_RATIO = 0.55
_VOTE_SHARE = 0.05


@dataclass(frozen=True)
class Groups:
    """Rows in groups, and each group's public label in each key column."""

    rows: Rows
    labels: Mapping[str, pd.Series]
    # If the keys were selected: about how many people a key needed, and with one row a person the
    # noisy counts that were compared with it.
    threshold: float | None = None
    counts: Noisy | None = None


def declared_groups(table: Loaded, query: Query, rows: Rows) -> Groups:
    """Number the declared keys. A row of any other key is in group -1.

    A row's group depends on that row and the declared keys alone.
    """
    if isinstance(query.keys, Mapping):
        names = [name for name in query.key_columns if name in query.keys]
        keys = list(itertools.product(*(query.keys[name] for name in names)))
    else:
        names, keys = list(query.key_columns), list(query.keys)
    if not names:
        return Groups(rows, {})

    # The declared combinations are numbered one column at a time, so the numbers stay small.
    of_key, group = np.zeros(len(keys), dtype=np.intp), rows.group
    labels: dict[str, pd.Series] = {}
    for name, values in zip(names, zip(*keys, strict=True), strict=True):
        of_value, of_row = _positions(_key_column(table, query, name), values, rows)
        of_key, known = pd.factorize(of_key * len(keys) + of_value)
        if labels:
            combined = np.where((group < 0) | (of_row < 0), -1, group * len(keys) + of_row)
            group = pd.Index(known).get_indexer(pd.Index(combined))
        else:
            group = of_row
        labels[name] = pd.Series(values, dtype=object if None in values else None)
    if len(known) < len(keys):
        raise UsageError("the same key is declared twice")
    return Groups(rows.regrouped(group, len(keys)), labels)


def select_keys(table: Loaded, query: Query, rows: Rows, allowance: Allowance) -> Groups:
    """Keep the keys that enough people share, in sorted order. Rows of other keys are dropped."""
    encoded = [_key_column(table, query, name).encoded for name in query.key_columns]
    group, groups = rows.of(encoded[0][0]), len(encoded[0][1])
    for codes, levels in encoded[1:]:
        group, seen = pd.factorize(group * len(levels) + rows.of(codes))
        groups = len(seen)
    rows = rows.regrouped(group, groups)

    if rows.person is None:
        # Each person adds 1 to one key.
        survivors = allowance.threshold(np.bincount(group, minlength=groups))
        threshold = float(survivors.threshold)
    else:
        survivors = _threshold_people(rows.once_per_group(), query, allowance)
        threshold = survivors.threshold / _PERSON

    example = np.zeros(groups, dtype=np.intp)
    example[group] = np.arange(len(rows))
    found = [levels.take(rows.of(codes)[example[survivors.positions]]) for codes, levels in encoded]
    order = _label_order(found)
    renumbered = np.full(groups, -1)
    renumbered[survivors.positions[order]] = np.arange(len(order))
    group = renumbered[group]
    counts = Noisy(survivors.totals[order].astype(np.float64), survivors.noise)
    return Groups(
        rows.regrouped(group, len(order)).where(group >= 0),
        {
            name: _series(keys.take(order))
            for name, keys in zip(query.key_columns, found, strict=True)
        },
        threshold,
        counts if rows.person is None else None,
    )


def _key_column(table: Loaded, query: Query, name: str) -> Column:
    return table.column(name).by_period(query.period.get(name))


def _positions(column: Column, values: Sequence[Key], rows: Rows) -> tuple[Indices, Indices]:
    """Where each declared value, and each row's cell, stands among the distinct declared values."""
    column = column.comparable_with(values)
    declared = pc.dictionary_encode(column.literals(values), null_encoding="encode")
    codes, levels = column.encoded
    of_level = pc.index_in(levels, declared.dictionary).fill_null(-1)
    return np.asarray(declared.indices, np.intp), np.asarray(of_level, np.intp)[rows.of(codes)]


def _threshold_people(pairs: Rows, query: Query, allowance: Allowance) -> Survivors:
    """Each person spreads their weight over their m keys (Gopi et al., set union).

    They give each key 1 / m under Laplace noise, an L1 norm of 1, or 1 / sqrt(m) under Gaussian
    noise, an L2 norm of 1; weights are rounded down. Laplace needs fewer people when m is small.
    """
    gaussian = allowance.concentrated or _prefers_gaussian(pairs, query, allowance)
    max_keys = _MAX_KEYS_GAUSSIAN if gaussian else _MAX_KEYS_LAPLACE
    keys = pairs.per_row(pairs.counts)
    weights = np.minimum(keys, max_keys)
    weights = (_PERSON / (np.sqrt(weights) if gaussian else weights)).astype(np.int64)
    # A random choice, made for each person apart, favours no key. Privacy holds for any choice.
    crowded = np.random.default_rng().permutation(np.flatnonzero(keys > max_keys))
    owners = pd.Series(pairs.person).take(crowded)
    weights[crowded[owners.groupby(owners.to_numpy()).cumcount().to_numpy() >= max_keys]] = 0
    totals = tally(pairs.group, pairs.groups, weights)
    return allowance.threshold(totals, norm=_PERSON, max_keys=max_keys, gaussian=gaussian)


def _prefers_gaussian(pairs: Rows, query: Query, allowance: Allowance) -> bool:
    """A noisy vote: each person adds from -1 to 1, by how much more they would count under it."""
    declared = query.most_groups
    if declared and _THRESHOLD_RATIO * np.sqrt(declared) < 1:
        return False
    votes = np.minimum(_THRESHOLD_RATIO * np.sqrt(pairs.counts[pairs.counts > 0]) - 1, 1)
    ballots = Contributions(Rows.of_people(len(votes)), [votes])
    return bool(ballots.release(1, allowance.take(_VOTE_SHARE)).totals[0, 0] > 0)


def _label_order(labels: Sequence[pa.Array]) -> Indices:
    """Sorted by label alone, with numerals by their value, since the table's order is private."""
    columns = []
    for keys in labels:
        columns += [read_numbers(keys), keys] if pa.types.is_large_string(keys.type) else [keys]
    table = pa.table(columns, [str(position) for position in range(len(columns))])
    order = pc.sort_indices(table, [(name, "ascending") for name in table.column_names])
    return np.asarray(order, dtype=np.intp)


def _series(keys: pa.Array) -> pd.Series:
    """Nullable types throughout, so that the dtype tells nothing."""
    nullable = {
        pa.int64(): pd.Int64Dtype(),
        pa.uint64(): pd.UInt64Dtype(),
        pa.bool_(): pd.BooleanDtype(),
        pa.large_string(): pd.StringDtype(),
    }
    series: pd.Series = keys.to_pandas(types_mapper=nullable.get)
    return series
