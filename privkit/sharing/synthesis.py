"""The default method: prototypes, dealing, mutation and the way back to cells."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from privkit.auditing.columns import Column, Floats, Integers, fit_column
from privkit.sharing import dealing
from privkit.sharing.boundary import deal_apart
from privkit.sharing.decoding import decode
from privkit.sharing.indicators import find_indicators
from privkit.sharing.mutation import mutation_steps
from privkit.sharing.prototypes import Prototypes, find_prototypes
from privkit.sharing.regression import suitability
from privkit.sharing.relations import Relations, enforce, find_relations
from privkit.sharing.relevance import column_weights, ranked_by_target, target_bins
from privkit.sharing.scales import OTHER, Scale, category_scale, class_scale, number_scale
from privkit.sharing.smoothing import blur_for
from privkit.sharing.space import embed, model_inputs

# A group is split only while each side keeps this many times k people. Smaller prototypes tell
# much more about their members, and train models little better.
_SPLIT_MARGIN = 2.5


@dataclass(frozen=True)
class Population:
    """Real rows with only data columns. `people` numbers each row's person, if some repeat."""

    frame: pd.DataFrame
    target: Hashable | None = None
    classify: bool = False
    people: Integers | None = None

    def take(self, rows: np.ndarray) -> "Population":
        people = None if self.people is None else self.people[rows]
        return replace(self, frame=self.frame.iloc[rows], people=people)

    @property
    def headcount(self) -> int:
        return len(self.frame) if self.people is None else len(np.unique(self.people))


@dataclass(frozen=True)
class Draft:
    """New rows, not yet shuffled. `groups` gives each one's prototype."""

    frame: pd.DataFrame
    groups: Integers
    prototypes: Prototypes | None = None
    notes: tuple[str, ...] = ()


def synthesize(
    population: Population,
    k: int,
    rng: np.random.Generator,
    *,
    rows: int | None = None,
    prototypes_only: bool = False,
) -> Draft:
    """`rows` new rows, by default as many as there are real ones, in order of prototype."""
    indicators = find_indicators(population.frame, population.target)
    folded = replace(population, frame=indicators.folded(population.frame))
    draft = _synthesize(folded, k, rows, prototypes_only, rng)
    return replace(draft, frame=indicators.unfolded(draft.frame, population.frame))


def _synthesize(
    population: Population,
    k: int,
    rows: int | None,
    prototypes_only: bool,
    rng: np.random.Generator,
) -> Draft:
    frame, people = population.frame, population.people
    target = None if population.target is None else list(frame).index(population.target)
    columns = [fit_column(cells) for _, cells in frame.items()]
    scales = _scales(population, columns, target, k)
    relations = find_relations(scales, target, people, k, rng)
    dealt = list(scales)
    for upper, lower in relations.bases.items():
        dealt[upper] = _gap_scale(scales[upper], scales[lower], people, k)

    classes = None if target is None or scales[target].ordered else scales[target].codes
    space = embed(dealt, column_weights(dealt, target, rng))
    size = math.ceil(_SPLIT_MARGIN * k)
    prototypes = find_prototypes(space.points, size, rng, classes=classes, people=people)
    headcount = population.headcount
    leaf_rows = round(k * len(frame) / headcount)
    if prototypes_only:
        groups = np.arange(len(prototypes.sizes))
        codes = [dealing.typical(scale, prototypes, rng) for scale in dealt]
    else:
        counts = dealing.allot(np.bincount(prototypes.of_row), rows or len(frame), rng)
        groups = np.repeat(np.arange(len(counts)), counts)
        dealer = dealing.Dealer(dealt, prototypes, classes, k, blur_for(k, headcount), rng)
        codes = deal_apart(partial(dealer.deal, groups), dealt, target, leaf_rows, rng)
        del dealer
    steps = mutation_steps(dealt, space, prototypes, classes, groups, k, rng)
    del space
    ranks = [
        scale.ranks[drawn] + step for scale, drawn, step in zip(dealt, codes, steps, strict=True)
    ]
    if target is not None and scales[target].ordered and not prototypes_only:
        _match_targets(dealt, ranks, target, relations, leaf_rows, rng)

    values = [
        scale.numbers_at(moved) if scale.ordered else scale.levels[drawn]
        for scale, drawn, moved in zip(dealt, codes, ranks, strict=True)
    ]
    enforce(relations, values, scales)
    cells = {
        column.name: decode(numbers, column, frame[column.name])
        for column, numbers in zip(columns, values, strict=True)
    }
    notes = _notes(columns, scales, k)
    return Draft(pd.DataFrame(cells, copy=False), groups, prototypes, notes)


def _scales(
    population: Population, columns: Sequence[Column], target: int | None, k: int
) -> list[Scale]:
    scales = []
    for place, column in enumerate(columns):
        values, people = column.values(population.frame[column.name]), population.people
        if place == target and population.classify:
            scales.append(class_scale(values, people))
        elif column.ordered:
            scales.append(number_scale(values, people, k, dates=column.kind == "date"))
        else:
            scales.append(category_scale(values, people, k))
    if target is None:
        return scales
    outcome = target_bins(scales[target])
    return [
        scale if scale.ordered or place == target else ranked_by_target(scale, outcome)
        for place, scale in enumerate(scales)
    ]


def _gap_scale(upper: Scale, lower: Scale, people: Integers | None, k: int) -> Scale:
    gaps = upper.values - lower.values
    decimals = upper.precision.decimals, lower.precision.decimals
    if decimals[0] is not None and decimals[1] is not None:
        gaps = gaps.round(max(decimals[0], decimals[1]))
    return number_scale(gaps, people, k)


def _match_targets(
    scales: Sequence[Scale],
    ranks: list[Floats],
    target: int,
    relations: Relations,
    leaf_rows: int,
    rng: np.random.Generator,
) -> None:
    """Reorder the dealt ranks of a numeric target among the rows that have one."""
    derived = {link.child for link in relations.links if link.parent == target}
    features = [place for place in range(len(scales)) if place != target and place not in derived]
    scale = scales[target]
    answers = scale.numbers_at(scale.ranks)[scale.codes]
    known, wanted = ~np.isnan(answers), ~np.isnan(ranks[target])
    if not features or known.sum() < 2 * leaf_rows or not wanted.any():
        return

    real = model_inputs(scales, [scale.ranks[scale.codes] for scale in scales], features)[known]
    drawn = model_inputs(scales, ranks, features)[wanted]
    scores = suitability(real, answers[known], drawn, leaf_rows, rng)
    ranks[target][np.flatnonzero(wanted)[np.argsort(scores)]] = np.sort(ranks[target][wanted])


def _notes(columns: Sequence[Column], scales: Sequence[Scale], k: int) -> tuple[str, ...]:
    merged, replaced = [], []
    for column, scale in zip(columns, scales, strict=True):
        if not column.ordered and (scale.levels == OTHER).any():
            merged.append(column.name)
        elif not column.ordered and not scale.allowed[~np.isnan(scale.levels)].all():
            replaced.append(column.name)
    rare = f"Categories that fewer than {k} people hold"
    notes = (
        (replaced, f"{rare} were replaced by common ones in"),
        (merged, f"{rare} fill much of the column, and were merged into one, in"),
    )
    return tuple(f"{text}: {', '.join(map(str, names))}." for names, text in notes if names)
