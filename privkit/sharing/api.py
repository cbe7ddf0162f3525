"""`privkit.share`: choose the mode, then pool, shuffle and deliver what it made."""

import os
from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np
import pandas as pd

from privkit.errors import UsageError
from privkit.formats import check_output
from privkit.formats.locations import Location
from privkit.formats.options import TableKeywords, table_options
from privkit.sharing.checked import checked_draft
from privkit.sharing.options import DEFAULT_K, Method, Options, Task, column_names
from privkit.sharing.pooling import Pool
from privkit.sharing.release import Release
from privkit.sharing.roles import assign_roles
from privkit.sharing.synthesis import Draft
from privkit.sharing.tables import Source

if TYPE_CHECKING:
    from privkit.sharing.formal import SchemaSource
    from privkit.stats import Budget
    from privkit.stats.cost import Amount


def share(
    data: Any,
    *,
    target: Hashable | None = None,
    task: Task | None = None,
    k: int | None = None,
    rows: int | None = None,
    prototypes_only: bool = False,
    unit: Hashable | None = None,
    one_row_per_person: bool = False,
    keep_text: str | Sequence[Hashable] = (),
    identifiers: str | Sequence[Hashable] = (),
    as_data: str | Sequence[Hashable] = (),
    drop_columns: str | Sequence[Hashable] = (),
    drop_small_classes: bool = False,
    seed: int | None = None,
    into: Location | None = None,
    force: bool = False,
    epsilon: "Amount | None" = None,
    budget: "Budget | str | None" = None,
    ledger: Location | None = None,
    schema: "SchemaSource | None" = None,
    method: Method = "prototypes",
    sensitive: Hashable | None = None,
    accept_risk: bool = False,
    **keywords: Unpack[TableKeywords],
) -> Release:
    """Make a stand-in for the table `data` (a DataFrame, an Arrow table or a path).

    New rows are dealt from prototypes of at least `k` people (20 unless given) and mutated.
    Identifiers become unrelated fakes, and free text is left out. The method is rehearsed first,
    and UnsafeReleaseError is raised unless it passes. A `seed` is a secret.

    With `epsilon`, `budget` and `schema` the release is differentially private instead. With
    `into`, the rows that the pool at that path lacks are added to it, and are the release;
    `force` makes a pool of a table that is not one yet. The other options are those of
    `privkit share`.
    """
    options = Options(
        target=target,
        task=task,
        k=k,
        rows=rows,
        prototypes_only=prototypes_only,
        unit=unit,
        one_row_per_person=one_row_per_person,
        keep_text=column_names(keep_text),
        identifiers=column_names(identifiers),
        as_data=column_names(as_data),
        drop_columns=column_names(drop_columns),
        drop_small_classes=drop_small_classes,
        method=method,
        sensitive=sensitive,
        accept_risk=accept_risk,
        seed=seed,
    )
    reading, types = table_options(keywords)
    pool = None if into is None else Pool.at(into, types, adopt=force)
    if isinstance(data, str | os.PathLike) and pool:
        check_output(pool.path, force=True, inputs=[data])
    rng = np.random.default_rng(seed)

    if epsilon is not None:
        # OpenDP takes a while to load, and only this mode needs it.
        from privkit.sharing.formal import plan_release, private_draft

        plan = plan_release(options, epsilon, budget, ledger, schema)
        if pool:
            pool.read(plan.names)
        draft, report = private_draft(data, plan, reading, types, rng)
        if pool:
            draft, pooling = pool.add(draft, plan.names, plan.label, plan.spelling, rng)
            report = replace(report, pooling=pooling)
        return Release(_shuffled(draft, rng), replace(report, rows=len(draft.frame)), plan.spelling)
    if any(option is not None for option in (budget, ledger, schema)):
        raise UsageError("--budget, --ledger and --schema need --epsilon")

    source = Source.of(data, "the table", reading, types)
    roles = assign_roles(source.plain(), options, k or DEFAULT_K)
    if pool:
        pool.read(roles.shared)
    draft, report = checked_draft(roles, options, rng)
    draft = replace(draft, frame=source.retyped(draft.frame))
    if pool:
        population = roles.population
        label = population.target if population.classify else None
        draft, pooling = pool.add(draft, list(population.frame), label, source.spelling, rng)
        report = replace(report, pooling=pooling)
    frame = source.as_given(_shuffled(draft, rng))
    return Release(frame, replace(report, rows=len(frame)), source.spelling)


def _shuffled(draft: Draft, rng: np.random.Generator) -> pd.DataFrame:
    return draft.frame.iloc[rng.permutation(len(draft.frame))].reset_index(drop=True)
