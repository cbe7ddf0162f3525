"""A private release from start to end: charge, bound each person, measure with noise, draw.

The data is reached only through the allowance's mechanisms. Every shape, name and note comes from
the schema or from what those returned.
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from privkit.auditing.columns import Floats, Integers
from privkit.formats import ReadOptions
from privkit.formats.options import TypeOptions
from privkit.sharing.dealing import allot, turns
from privkit.sharing.formal.domains import Domain, private_domains
from privkit.sharing.formal.loading import read_rows
from privkit.sharing.formal.plan import Plan
from privkit.sharing.formal.summaries import Summaries, private_summaries
from privkit.sharing.formal.tree import Coded, private_partition
from privkit.sharing.options import MOST_ROWS
from privkit.sharing.report import Guarantee, Report
from privkit.sharing.synthesis import Draft
from privkit.stats.limits import choose_row_cap
from privkit.stats.noise import Allowance

_CAP_SHARE, _COUNT_SHARE, _TREE_SHARE = 0.05, 0.01, 0.12
_MOST_DEPTH = 6
_MOST_CELLS = 200_000
_SIGNAL = 8
# With many columns Gaussian noise is the smaller, which is worth a share of delta.
_GAUSSIAN_COLUMNS = 10


def private_draft(
    data: Any,
    plan: Plan,
    reading: ReadOptions,
    types: TypeOptions,
    rng: np.random.Generator,
) -> tuple[Draft, Report]:
    table = read_rows(data, plan, reading, types)
    allowance, guarantee = _charge(plan)
    cap = 1
    if table.people is not None:
        cap = plan.schema.rows_per_person or choose_row_cap(
            np.bincount(table.people).astype(float), allowance.take(_CAP_SHARE)
        )
        table = table.take(_within_cap(table.people, cap))
    total = int(allowance.take(_COUNT_SHARE).add_noise(np.array([len(table.columns[0])]), cap)[0])
    domains = private_domains(table, plan, cap, allowance)
    columns = [domain.coded(cells) for domain, cells in zip(domains, table.columns, strict=True)]
    if plan.target is not None:
        labelled = columns[plan.target].codes < columns[plan.target].size - 1
        columns = [Coded(c.codes[labelled], c.size, c.ordered) for c in columns]

    depth = _depth(columns, plan.target, total, cap, allowance)
    growing = allowance.take(_TREE_SHARE) if depth else allowance
    partition = private_partition(columns, plan.target, depth, cap, growing)
    summaries = private_summaries(columns, plan.target, partition, cap, allowance)

    draft = _draw(summaries, domains, plan, rng)
    notes = [note for domain in domains if (note := domain.note)]
    if plan.unit is not None:
        notes.append(
            f"At most {cap:,} of each person's rows were used, and none without a {plan.unit!r}."
        )
    prototypes = len(np.unique(draft.groups))
    report = Report("private", 0, prototypes=prototypes, guarantee=guarantee, notes=tuple(notes))
    return draft, report


def _charge(plan: Plan) -> tuple[Allowance, Guarantee]:
    budget, with_delta = plan.budget, bool(plan.undeclared)
    gaussian = len(plan.names) >= _GAUSSIAN_COLUMNS and budget.accounting == "basic"
    cost = budget.price(plan.epsilon, with_delta=with_delta or (gaussian and budget.delta > 0))
    allowance = budget.charge(
        plan.epsilon,
        unit=plan.unit,
        query={"share": plan.names},
        with_delta=with_delta,
        gaussian=gaussian,
    )
    rho = float(cost.rho) if cost.rho else None
    epsilon = float(cost.epsilon) or math.sqrt(2 * cost.rho)
    return allowance, Guarantee(budget.name, epsilon, float(cost.delta), rho)


def _within_cap(people: Integers, cap: int) -> Integers:
    """At most `cap` rows of each person, chosen at random from their own."""
    order = np.lexsort((np.random.default_rng().random(len(people)), people))
    return order[turns(people[order]) < cap]


def _depth(
    columns: Sequence[Coded], target: int | None, total: int, cap: int, allowance: Allowance
) -> int:
    """As deep as leaves a usual cell of the summaries clear of the noise."""
    if len(columns) < 2:
        return 0
    deviation = allowance.noise(cap * len(columns), cap * len(columns) ** 0.5).deviation
    classes = 1 if target is None else columns[target].size - 1
    sizes = [column.size for place, column in enumerate(columns) if place != target]
    leaves = total / (classes * float(np.median(sizes)) * _SIGNAL * deviation)
    leaves = min(leaves, _MOST_CELLS / (classes * sum(sizes)))
    return min(_MOST_DEPTH, round(math.log2(max(1.0, leaves))))


def _draw(
    summaries: Summaries, domains: Sequence[Domain], plan: Plan, rng: np.random.Generator
) -> Draft:
    """Deal rows from the noisy summaries, using each prototype's bins in their exact shares."""
    sizes = summaries.sizes.ravel()
    if plan.options.prototypes_only:
        counts = ((sizes >= 1) | (sizes == sizes.max())).astype(np.intp)
    else:
        rows = plan.options.rows or plan.schema.rows or int(np.clip(sizes.sum(), 1, MOST_ROWS))
        counts = allot(sizes, rows, rng)
    groups = np.repeat(np.arange(len(counts)), counts)
    cells = {}
    for place, domain in enumerate(domains):
        within = rng.random(len(groups))
        if place == plan.target:
            codes = groups % summaries.sizes.shape[1]
        else:
            shares = summaries.shares[place].reshape(len(sizes), -1)
            codes = np.concatenate(
                [
                    _bins(row, count, domain.field.ordered, plan.options.prototypes_only, rng)
                    for row, count in zip(shares[counts > 0], counts[counts > 0], strict=True)
                ]
            )
        cells[domain.field.name] = domain.cells(codes, within)
    return Draft(pd.DataFrame(cells, copy=False), groups)


def _bins(
    shares: Floats, count: int, ordered: bool, typical: bool, rng: np.random.Generator
) -> Integers:
    if typical:
        return np.array([np.searchsorted(np.cumsum(shares), 0.5) if ordered else shares.argmax()])
    return rng.permutation(np.repeat(np.arange(len(shares)), allot(shares + 1e-300, count, rng)))
