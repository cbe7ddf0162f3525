"""One step of a query: pays for the limits it lacks, measures clipping, and gathers results."""

import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from privkit.stats import limits
from privkit.stats.bias import EXCESS, Beyond
from privkit.stats.columns import Floats
from privkit.stats.contributions import Contributions, Rows
from privkit.stats.intervals import Interval, linear
from privkit.stats.noise import Allowance
from privkit.stats.query import Query

CLIPPING_SHARE = 0.03
_CENSUS_SHARE = 0.02
# The amount clipped is followed up to this many caps for each person.
_CLIPPING_REACH = 3
# People, times epsilon, that a choice takes.
_PEOPLE_FOR_A_ROW_CAP = 20
_PEOPLE_FOR_A_VOTE = 60
_FEWEST_PEOPLE = 80
_PEOPLE_TO_REFINE_A_VOTE = 130
_PEOPLE_FOR_ANY_CAP = 500
_PEOPLE_FOR_FINE_BOUNDS = 700
# The share of people whom bounds from a vote leave out.
_OUTVOTED = 0.15
_LEAST_VOTERS = 25


@dataclass(frozen=True)
class Estimate:
    """One statistic for each group. `clipped` is the estimated share of people who were clipped.

    `noise` allows for the noise alone, and `bar` also for what chosen limits may have cut off.
    """

    statistic: str
    column: str | None
    noise: Interval
    bar: Interval
    clipped: float = 0
    quantile: float = math.nan

    @classmethod
    def unknown(cls, statistic: str, column: str, size: int, level: float = math.nan) -> "Estimate":
        nothing = Interval(*(np.full(size, fill) for fill in (np.nan, -np.inf, np.inf)))
        return cls(statistic, column, nothing, nothing, math.nan, level)


@dataclass
class Report:
    """What a query tells besides its numbers. All of it is public or has been paid for.

    `limits` holds those that were chosen privately, under the title of the step that chose them.
    """

    notes: list[str] = field(default_factory=list)
    limits: dict[str, Any] = field(default_factory=dict)
    clipping: list[dict[str, Any]] = field(default_factory=list)


@dataclass
class Step:
    """`title` names the step in notes. Whatever is left of `allowance` buys its answer."""

    title: str
    query: Query
    rows: Rows
    allowance: Allowance
    report: Report
    values: Floats | None = None
    beyond: Beyond = field(default_factory=Beyond)
    _people: float | None = None

    def note(self, text: str) -> None:
        self.report.notes.append(f"{self.title}: {text}")

    def chose(self, limit: str, value: Any) -> None:
        self.report.limits.setdefault(self.title, {})[limit] = value

    def row_cap(self, rows_per_person: Floats, cells: int, option: str = "max_rows") -> int:
        """How many rows a person counts for: 1, the declared number, or a private choice."""
        if self.rows.person is None:
            return 1
        declared = self.query.most_groups if option == "max_groups" else self.query.max_rows
        if declared:
            return declared
        cap = limits.choose_row_cap(rows_per_person, *self._for_cap(cells, _PEOPLE_FOR_A_ROW_CAP))
        self.chose(option, cap)
        self.note(f"a person counts for at most {cap:,} ({option}, chosen privately).")
        return cap

    def total_cap(self, norms: Floats, cells: int, bound: float | None = None) -> float | None:
        """A private cap on `norms`. With few people, a multiple of one row's `bound` is surer."""
        if self.has_people(_PEOPLE_FOR_ANY_CAP):
            cap = limits.choose_total_cap(norms, *self._for_cap(cells, limits.PEOPLE_FOR_A_CAP))
        elif bound:
            tuning = self._for_cap(cells, _PEOPLE_FOR_A_ROW_CAP)
            cap = bound * limits.choose_row_cap(norms / bound, *tuning)
        else:
            voted, outvoted = self._vote(norms, norms, cells)
            cap = max(map(abs, voted)) if voted else None
            self.beyond = self.beyond._replace(cap=outvoted)
        if cap is None:
            self._note_too_few()
        return cap

    def bounds(
        self, column: str, values: Floats, *, cells: int, rough: bool = False
    ) -> tuple[float, float] | None:
        """The declared bounds, or a private choice. `rough` ones are cheaper, and not reported."""
        if column in self.query.bounds:
            return self.query.bounds[column]
        lowest = highest = values
        if self.rows.person is not None:
            lowest, highest = np.full((2, self.rows.people), np.nan)
            np.fmin.at(lowest, self.rows.person, values)
            np.fmax.at(highest, self.rows.person, values)
        if self.has_people(_PEOPLE_FOR_FINE_BOUNDS):
            allowance = self._for_limit(math.inf if rough else cells, limits.PEOPLE_FOR_A_CAP * 1.5)
            aim = self._aim(cells)
            outside = limits.people_beyond(allowance, aim)
            bounds = limits.choose_bounds(lowest, highest, allowance, aim)
        else:
            bounds, outside = self._vote(lowest, highest, cells)
        if bounds is None:
            self._note_too_few()
        elif not rough:
            self.beyond = self.beyond._replace(bounds=outside)
            self.chose("bounds", bounds)
            self.note(
                f"values are held to {bounds[0]:g} to {bounds[1]:g} (bounds, chosen privately)."
            )
        return bounds

    def measure_clipping(
        self, norms: Floats, cap: float, clamped: Floats | None = None, *, amount: bool = False
    ) -> float:
        """The noisy share of people who were scaled down or had a value clamped.

        `clamped` is how far each row's value was moved. With `amount`, the total removed is
        estimated too. Each person splits a weight of 1 over the cells, by their own rows alone.
        """
        lost = np.where(norms > cap * limits.TOLERANCE, norms - cap, 0)
        if clamped is not None:
            lost += self.rows.per_person(clamped)
        cut = (lost > 0).astype(float)
        parts = [np.minimum(self.rows.counts, 1) - cut, cut]
        if amount:
            reach = _CLIPPING_REACH * cap
            depth = np.minimum(lost / reach, 1)
            parts = [parts[0], cut - depth, depth]
        tallies = Contributions(Rows.of_people(len(cut)), parts)
        noisy = tallies.release(1, self.allowance.take(CLIPPING_SHARE))

        people = max(noisy.totals.sum(), noisy.noise.deviation)
        counted = linear(noisy, np.array([0.0, 1, 1])[: len(parts)] / people).within(0, 1)
        share, low, high = (float(part[0]) for part in counted)
        record = {"people": share, "people_low": low, "people_high": high}
        text = f"about {share:.0%} of people ({low:.0%} to {high:.0%}) were clipped"
        if amount:
            removed = linear(noisy, np.array([0, 0, reach])).within(0, math.inf)
            names = ("amount", "amount_low", "amount_high")
            record |= {name: float(part[0]) for name, part in zip(names, removed, strict=True)}
            if record["amount_low"]:
                text += f", losing {float(f'{removed.value[0]:.2g}'):,g} or more in all"
        self.report.clipping.append({"of": self.title, **record})
        if low > 0.02:
            caveat = "" if any(self.beyond) else " The error bars are for the clipped answer."
            self.note(f"{text}.{caveat}")
        if self.beyond.cap:
            # The choice clipped more than it meant to where a few people lie far above the rest.
            seen = record.get("amount_low", 0) and record["amount_high"] / cap / EXCESS
            self.beyond = self.beyond._replace(cap=max(self.beyond.cap, seen))
        return share

    def has_people(self, needed: float) -> bool:
        """Whether the noisy number of people, times the epsilon that is left, reaches `needed`."""
        return self._census() >= needed * self.allowance.noise().scale

    def _census(self) -> float:
        """A rough, noisy number of people, which tunes the choice of limits. One adds 1 to it.

        In a step about `values`, those with zeros alone tell nothing of size, and are left out.
        """
        if self._people is None:
            sizes = self.rows.counts
            if self.values is not None:
                sizes = self.rows.per_person((np.abs(self.values) > 0).astype(float))
            people = np.array([np.count_nonzero(sizes)])
            noisy = self.allowance.take(_CENSUS_SHARE).add_noise(people, 1)
            self._people = max(float(noisy[0]), 1)
        return self._people

    def _for_cap(self, cells: int, people_needed: float) -> tuple[Allowance, limits.Aim]:
        allowance, aim = self._for_limit(cells, people_needed), self._aim(cells)
        self.beyond = self.beyond._replace(cap=limits.people_beyond(allowance, aim))
        return allowance, aim

    def _vote(
        self, lowest: Floats, highest: Floats, cells: int
    ) -> tuple[tuple[float, float] | None, float]:
        """Bounds for few people, and about how many of them lie outside."""
        refines = self.has_people(_PEOPLE_TO_REFINE_A_VOTE)
        allowance = self._for_limit(math.inf, _PEOPLE_FOR_A_VOTE)
        # The census of a few people is mostly noise, but a vote that is won had enough of them.
        people = max(self._census(), _LEAST_VOTERS * allowance.selection_scale(monotonic=True))
        voted = limits.vote_on_bounds(lowest, highest, allowance)
        if voted is None or not refines:
            return voted, _OUTVOTED * people
        allowance, aim = self._for_limit(cells, _PEOPLE_FOR_A_ROW_CAP), self._aim(cells)
        outside = limits.people_beyond(allowance, aim)
        halves = 2 * np.nan_to_num(np.maximum(-lowest, highest)) / max(map(abs, voted))
        stretch = limits.choose_row_cap(halves, allowance, aim) / 2
        low, high = (float(f"{bound * stretch:.3g}") for bound in voted)
        return (low, high), outside

    def _for_limit(self, cells: float, people_needed: float) -> Allowance:
        """More for a limit when few cells share its bias, or when few people inform it."""
        # A census of fewer is all noise, and trusting it would leave too little for the answer.
        people = max(self._census(), _FEWEST_PEOPLE * self.allowance.noise().scale)
        balanced = max(0.3 / math.sqrt(max(cells, 1)), 0.08)
        needed = people_needed * self.allowance.noise().scale / people
        if self.allowance.concentrated:  # Noise grows with the root of rho.
            balanced, needed = balanced / 2, (needed / 2) ** 2
        return self.allowance.take(min(max(balanced, needed), 0.45))

    def _aim(self, cells: int) -> limits.Aim:
        """Clip so many people that bias and noise about balance, and at most a fifth."""
        people = self._census()
        return limits.Aim(min(2 * cells * self.allowance.noise().scale, people / 5), people)

    def _note_too_few(self) -> None:
        self.note(
            "too few people have a value other than zero to choose limits privately at this"
            " epsilon, so there is no answer. Declare bounds, or spend more."
        )
