"""Give each column its part, and find the people and the classes among the rows."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

from privkit.auditing.columns import ORDERED, Flags, Integers, column_kind, is_classification
from privkit.auditing.identifiers import identifier_columns, repeating_columns
from privkit.auditing.inputs import listed, require_column
from privkit.errors import InputError, UsageError
from privkit.sharing.options import LEAST_K, Options
from privkit.sharing.scales import count_holders
from privkit.sharing.synthesis import Population

MAX_COLUMNS = 1000
_MAX_CODED_CLASSES = 100


@dataclass(frozen=True)
class Roles:
    """`frame` holds every column of the rows in `population`, which holds only the data."""

    frame: pd.DataFrame
    population: Population
    identifiers: dict[Hashable, str]
    kept_text: list[Hashable]
    left_out: list[Hashable]
    notes: tuple[str, ...]

    @property
    def shared(self) -> list[Hashable]:
        return [name for name in self.frame.columns if name not in self.left_out]


def assign_roles(frame: pd.DataFrame, options: Options, k: int) -> Roles:
    if frame.shape[1] > MAX_COLUMNS:
        raise InputError(f"the table has {frame.shape[1]:,} columns; the limit is {MAX_COLUMNS:,}")
    target, unit = (
        None if name is None else require_column(frame, name)
        for name in (options.target, options.unit)
    )
    kept_text, declared, as_data, dropped = (
        [require_column(frame, name) for name in dict.fromkeys(names)]
        for names in (options.keep_text, options.identifiers, options.as_data, options.drop_columns)
    )
    if clash := [name for name in dropped if name == target or name in kept_text]:
        raise UsageError(f"the options both use and drop {listed(clash)}")
    declared += [] if unit is None or unit in declared else [unit]
    as_data += [] if target is None or target in as_data else [target]
    given = pd.Index([*kept_text, *declared, *as_data])
    if not given.is_unique:
        raise UsageError(f"the options give {listed(given[given.duplicated()])} two parts to play")
    if wrong := [name for name in kept_text if column_kind(frame[name]) in (*ORDERED, "boolean")]:
        raise UsageError(f"--keep-text is for text, and {listed(wrong)} holds none")

    found = identifier_columns(frame.drop(columns=[*kept_text, *as_data]))
    identifiers = dict.fromkeys(declared, "ID") | found
    if unit is None and not options.one_row_per_person:
        _refuse_repeats(frame, identifiers)
    people = None if unit is None else _people(frame[unit])
    # Only now, since a column that is dropped can still show that people repeat.
    frame = frame.drop(columns=dropped)
    identifiers = {name: label for name, label in identifiers.items() if name not in dropped}
    rest = [name for name in frame if name not in identifiers and name not in kept_text]
    left_out = [name for name in rest if name not in as_data and column_kind(frame[name]) == "text"]
    data = [name for name in rest if name not in left_out]
    if not data:
        raise InputError(
            "every column is dropped or holds identifiers or free text, so there is nothing "
            "to share; `privkit scrub` is for text, and --as-data names a column of data"
        )

    classify = target is not None and _holds_classes(frame[target], options, people, k)
    population = Population(frame[data], target, classify, people)
    _require_people(population, k)
    notes = list(_column_notes(identifiers, kept_text, left_out))
    if target is not None and (small := _in_small_classes(population, options, k)).any():
        notes.append(
            f"Left out {small.sum():,} of the rows: too few people share their class, or their "
            "lack of a target."
        )
        frame, population = frame[~small], population.take(~small)
        _require_people(population, k)
    return Roles(frame, population, identifiers, kept_text, left_out, tuple(notes))


def _refuse_repeats(frame: pd.DataFrame, identifiers: dict[Hashable, str]) -> None:
    if repeating := repeating_columns(frame, identifiers):
        raise UsageError(
            f"values of {listed(repeating)} repeat, so a person may have several rows. Give "
            "--unit COLUMN to say which column tells people apart, --one-row-per-person if every "
            "row is a different person, or --as-data COLUMN if that column identifies no one"
        )


def _people(cells: pd.Series) -> Integers:
    from privkit.stats.people import person_codes  # Its package loads OpenDP.

    codes, count = person_codes(pa.array(cells, from_pandas=True))
    # Rows that name no one may all be one person's.
    return np.where(codes < 0, count, codes).astype(np.intp)


def _require_people(population: Population, k: int) -> None:
    if (count := population.headcount) < 2 * k:
        smaller = f"; try --k {count // 2}" if count // 2 >= LEAST_K else ""
        raise InputError(
            f"there are {count} people, and making and checking prototypes of {k} takes {2 * k}"
            + smaller
        )


def _holds_classes(target: pd.Series, options: Options, people: Integers | None, k: int) -> bool:
    kind = column_kind(target)
    if target.isna().all():
        raise InputError(f"the target {target.name!r} is empty")
    if options.task == "regression" and kind not in ORDERED:
        raise UsageError(f"--task regression needs numbers or dates in {target.name!r}")
    if options.task:
        return options.task == "classification"
    if is_classification(target):
        return True
    # Whole numbers that are all common may be codes of classes, and lose little if they are not.
    codes, levels = pd.factorize(target, use_na_sentinel=False)
    few = kind == "integer" and len(levels) <= _MAX_CODED_CLASSES
    return few and bool(count_holders(codes, people).min() >= k)


def _in_small_classes(population: Population, options: Options, k: int) -> Flags:
    """The rows to leave out. A small class is an error unless the caller has allowed for it."""
    target = population.frame[population.target]
    missing = target.isna().to_numpy()
    codes = pd.factorize(target, use_na_sentinel=False)[0] if population.classify else missing * 1
    holders = count_holders(codes, population.people)[codes]
    small = holders < k
    named = small & ~missing
    if named.any() and not options.drop_small_classes and options.method != "lace":
        smallest = int(holders[named].min())
        ways = ["--drop-small-classes to leave their rows out"]
        ways += [f"--k {smallest} for smaller prototypes"] * (smallest >= LEAST_K)
        ways += ["--task regression if the target is a quantity"] * (column_kind(target) in ORDERED)
        raise InputError(
            f"{len(np.unique(codes[named]))} of the classes in {target.name!r} cannot fill a "
            f"prototype of {k} people; the smallest has {smallest}, as in data row "
            f"{np.flatnonzero(named & (holders == smallest))[0] + 1}. Merge them with others, "
            f"or give {', or '.join(ways)}"
        )
    return np.asarray(small if options.drop_small_classes else small & missing)


def _column_notes(
    identifiers: dict[Hashable, str], kept_text: Sequence[Hashable], left_out: Sequence[Hashable]
) -> Iterator[str]:
    if identifiers:
        yield f"Replaced by unrelated fakes: {listed(list(identifiers), MAX_COLUMNS)}."
    if left_out:
        yield (
            f"Left out as free text: {listed(left_out, MAX_COLUMNS)}. "
            "--keep-text COLUMN keeps one, scrubbed."
        )
    if kept_text:
        yield (
            f"The text in {listed(kept_text, MAX_COLUMNS)} is real, with the identifiers that were "
            "detected replaced by fakes. It has only that protection: the check does not cover it."
        )
