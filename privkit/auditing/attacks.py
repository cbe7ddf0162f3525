"""Singling out, linkability and inference, as Giomi, Boenisch, Wehmeyer and Tasnádi define them.

Each attack runs on members and on held-out rows. What it achieves on held-out rows is general
knowledge, so the risk is the share of the remaining cases that it wins on members.
"""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from math import hypot

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from privkit.auditing.columns import Encoding, Flags, Floats, fit_encoding, pick
from privkit.auditing.copies import row_hashes
from privkit.auditing.estimates import Estimate, around, rate
from privkit.auditing.singling_out import by_one_column, by_three_columns

_MAX_ROWS = 100_000
_MAX_CELLS = 1_000_000
ATTEMPTS = 1000
_CLOSE = 0.05
_CLOSE_DATES = 7 * 86400
# Distances are integers, so that taking the secret's part out of a sum leaves no trace of it.
_UNIT = 2**16


@dataclass(frozen=True)
class Attack:
    members: Estimate
    holdout: Estimate
    risk: Estimate

    @staticmethod
    def of(on_members: Flags, on_holdout: Flags) -> "Attack":
        members, holdout = (rate(int(won.sum()), len(won)) for won in (on_members, on_holdout))
        room = 1 - holdout.value
        if not room or not len(on_members):
            return Attack(members, holdout, Estimate(0.0, 0.0, 1.0))
        margin = hypot(members.margin / room, holdout.margin * (1 - members.value) / room**2)
        return Attack(members, holdout, around((members.value - holdout.value) / room, margin))


@dataclass(frozen=True)
class Attacks:
    singling_out_by_one_column: Attack
    singling_out_by_three_columns: Attack
    linkability: Attack | None
    inference: dict[str, Attack]

    def by_name(self) -> dict[str, Attack]:
        """The attacks under names for a reader, with the riskiest inference first."""
        inference = sorted(self.inference.items(), key=lambda item: -item[1].risk.value)
        return {
            "singling out by one column": self.singling_out_by_one_column,
            "singling out by three columns": self.singling_out_by_three_columns,
            **({"linking two sets of columns": self.linkability} if self.linkability else {}),
            **{f"inferring {name!r}": attack for name, attack in inference},
        }


class Attacker:
    """Holds a release, and attacks members and held-out rows alike with it."""

    def __init__(
        self,
        members: pd.DataFrame,
        holdout: pd.DataFrame,
        release: pd.DataFrame,
        *,
        attempts: int = ATTEMPTS,
        seed: int | None = 0,
    ) -> None:
        self._rng = rng = np.random.default_rng(seed)
        self._attempts = attempts
        self.most_rows = min(_MAX_ROWS, _MAX_CELLS // members.shape[1])
        # Shuffled, so that neither ties nor samples follow the files' order.
        frames = [
            frame.iloc[rng.permutation(pick(len(frame), self.most_rows, rng))]
            for frame in (members, holdout, release)
        ]
        joined = pd.concat(frames, ignore_index=True)
        self._names: list[Hashable] = list(joined.columns)
        self._encoding = fit_encoding(joined)
        ends = np.cumsum([len(frame) for frame in frames])
        *self._real, self._release = np.split(self._encoding.values(joined), ends[:-1])

    def run(self, known: Sequence[Hashable], secrets: Sequence[Hashable]) -> Attacks:
        """`known` is one of the two sets of columns to link; by default, the first half."""
        several = len(self._names) > 1
        if not 0 < len(known) < len(self._names):
            known = self._names[: len(self._names) // 2]
        return Attacks(
            self.single_out(1),
            self.single_out(3),
            self.link(known) if several else None,
            self.infer(secrets) if several else {},
        )

    def single_out(self, columns: int) -> Attack:
        """Do conditions that fit one released row also fit exactly one real row?"""
        *real, release = (self._distinct(rows) for rows in (*self._real, self._release))
        # The chance of fitting exactly one row depends on how many rows there are.
        size = min(map(len, real))
        build = by_one_column if columns == 1 else by_three_columns
        conditions = build(self._encoding, release, self._attempts, self._rng)
        return Attack.of(*(conditions.fit_one(rows[:size]) for rows in real))

    def link(self, known: Sequence[Hashable]) -> Attack:
        """Do a person's `known` columns and their other columns lead to the same released row?"""
        first = np.array([name in known for name in self._names])
        outcomes = []
        for people in self._targets():
            nearest = [
                [parts.sum(axis=0, dtype=np.int32).argmin() for parts in self._gaps(people, half)]
                for half in (first, ~first)
            ]
            outcomes.append(np.equal(nearest[0], nearest[1]))
        return Attack.of(*outcomes)

    def infer(self, secrets: Sequence[Hashable]) -> dict[str, Attack]:
        """Does the released row that is nearest in all other columns give away the secret?"""
        places = [self._names.index(secret) for secret in secrets]
        outcomes = []
        for people in self._targets():
            nearest = np.empty((len(people), len(places)), dtype=np.intp)
            for found, parts in zip(nearest, self._gaps(people, slice(None)), strict=True):
                total = parts.sum(axis=0, dtype=np.int32)
                found[:] = [(total - parts[place]).argmin() for place in places]
            outcomes.append(
                self._are_right(self._release[nearest, places], people[:, places], places)
            )
        return {
            str(secret): Attack.of(*(won[:, place] for won in outcomes))
            for place, secret in enumerate(secrets)
        }

    def _targets(self) -> list[Floats]:
        return [rows[: self._attempts] for rows in self._real]

    def _distinct(self, rows: Floats) -> NDArray[np.int32]:
        return self._encoding.codes(rows[~pd.Series(row_hashes(rows)).duplicated().to_numpy()])

    def _gaps(self, people: Floats, columns: Flags | slice) -> Iterator[NDArray[np.int32]]:
        """For each person, each column's part of the Gower distance to every released row."""
        release = np.ascontiguousarray(_on_grid(self._encoding, self._release).T[columns])
        parts, unit = np.empty_like(release), np.full(release.shape[1], _UNIT, dtype=np.int32)
        for person in _on_grid(self._encoding, people)[:, columns]:
            np.subtract(release, person[:, None], out=parts)
            yield np.minimum(np.abs(parts, out=parts), unit, out=parts)

    def _are_right(self, guesses: Floats, truth: Floats, places: Sequence[int]) -> Flags:
        """A number is right to within 5%, and a date to within a week."""
        kinds = np.array([self._encoding.columns[place].kind for place in places])
        slack = np.where(kinds == "date", _CLOSE_DATES, _CLOSE * np.abs(guesses))
        close = np.abs(guesses - truth) <= slack * self._encoding.ordered[places]
        return np.asarray(close | (np.isnan(guesses) & np.isnan(truth)))


def _on_grid(encoding: Encoding, values: Floats) -> NDArray[np.int32]:
    """A number's range spans one unit; categories, and missing, lie at least a unit apart."""
    grid = np.empty(values.shape, dtype=np.int32)
    for place, column in enumerate(encoding.columns):
        cells = values[:, place]
        if column.ordered and len(column.levels):
            low, high = column.levels[0], column.levels[-1]
            cells = (cells - low) / (high - low or 1)
        grid[:, place] = np.nan_to_num(cells % 2**14, nan=-1) * _UNIT
    return grid
