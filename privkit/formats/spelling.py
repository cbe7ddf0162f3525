"""How a column's numbers, dates or booleans were written, so that new ones can match.

A spelling is a pattern taken from the column as a whole, and holds no one's value.
"""

import re
import warnings
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pandas.tseries.api import guess_datetime_format

from privkit.formats.measures import ClockSpelling
from privkit.formats.options import DateOrder, DecimalMark

_NUMBER = re.compile(r"[(+\-−]?(?P<prefix>[^\d.,+\-−]*)[+\-−]?(?P<digits>[\d.,].*?)(?P<suffix>\D*)")
_ISO = "%Y-%m-%d %H:%M:%S"


@dataclass(frozen=True)
class NumberSpelling:
    decimal: DecimalMark = "."
    thousands: str = ""
    places: int | None = None
    prefix: str = ""
    suffix: str = ""
    unit: str = ""

    @staticmethod
    def of(samples: list[str], decimal: DecimalMark) -> "NumberSpelling":
        parts = [match for text in samples if (match := _NUMBER.fullmatch(text))]
        digits = [part["digits"].partition(decimal) for part in parts]
        places = {len(fraction) for _, _, fraction in digits}
        marks = {mark for whole, _, _ in digits for mark in re.findall(r"[^\deE+-]", whole)}
        prefixes = {part["prefix"] for part in parts}
        suffixes = {part["suffix"].rstrip(")-.,") for part in parts}
        scientific = any("e" in part["digits"].lower() for part in parts)
        return NumberSpelling(
            decimal,
            thousands=min(marks, default=""),
            places=places.pop() if len(places) == 1 and not scientific else None,
            prefix=prefixes.pop() if len(prefixes) == 1 else "",
            suffix=suffixes.pop() if len(suffixes) == 1 else "",
        )

    def spell(self, values: pa.Array) -> pa.Array:
        if self.suffix.endswith("%"):
            values = pc.round(pc.multiply(values, 100.0), 10)
        if self == NumberSpelling() or (
            self == NumberSpelling(places=0) and pa.types.is_integer(values.type)
        ):
            return pc.cast(values, pa.string())
        distinct = pc.dictionary_encode(values)
        marks = str.maketrans({",": self.thousands, ".": self.decimal})
        texts = [
            "-" * (value < 0)
            + self.prefix
            + self._digits(abs(value)).translate(marks)
            + self.suffix
            + self.unit
            for value in distinct.dictionary.to_pylist()
        ]
        return pa.array(texts, pa.string()).take(distinct.indices)

    def _digits(self, value: float) -> str:
        # A value finer than the column's usual places keeps its digits.
        if self.places is not None and round(value, self.places) == value:
            return f"{value:,.{self.places}f}"
        return f"{value:,}".removesuffix(".0")


@dataclass(frozen=True)
class DateSpelling:
    pattern: str
    order: DateOrder | None = None

    @staticmethod
    def of(samples: list[str], moments: pa.Array, order: DateOrder | None) -> "DateSpelling":
        """The pattern that writes the most samples again as they are; ISO if none writes any."""
        guesses = [_guess_pattern(text, order) for text in sorted(samples, key=len)[-8:]]
        patterns = [pattern for pattern in dict.fromkeys(guesses) if pattern]

        def matches(pattern: str) -> int:
            spelt = DateSpelling(pattern).spell(moments).to_pylist()
            return sum(_loosely(a) == _loosely(b) for a, b in zip(spelt, samples, strict=True))

        best = max(patterns, key=matches, default=None)
        if best and matches(best):
            return DateSpelling(best, order)
        timed = pc.any(pc.not_equal(pc.floor_temporal(moments, unit="day"), moments)).as_py()
        return DateSpelling(_ISO if timed else "%Y-%m-%d", order)

    def spell(self, values: pa.Array) -> pa.Array:
        # Arrow's %S carries as many decimals as the unit has.
        unit = "us" if "%f" in self.pattern else "s"
        distinct = pc.dictionary_encode(pc.cast(values, pa.timestamp(unit), safe=False))
        return pc.strftime(distinct.dictionary, self.pattern.replace(".%f", "")).take(
            distinct.indices
        )


def _loosely(text: str) -> str:
    return re.sub(r"\b0+(?=\d)|\.\d+(?=Z?$)", "", text).lower()


def _guess_pattern(text: str, order: DateOrder | None) -> str | None:
    if short := re.fullmatch(r"(\d\d?([-/. ])\w+\2)(\d\d)( .*)?", text):
        pattern = _guess_pattern(f"{short[1]}20{short[3]}{short[4] or ''}", order)
        return pattern and pattern.replace("%Y", "%y")
    day_first = not re.match(r"\d{4}", text) and order != "mdy"
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        pattern = guess_datetime_format(text, dayfirst=day_first)
    return pattern and pattern.replace("%z", "Z" if text.endswith("Z") else "+00:00")


@dataclass(frozen=True)
class BooleanSpelling:
    true: str
    false: str

    def spell(self, values: pa.Array) -> pa.Array:
        return pc.if_else(values, self.true, self.false)


@dataclass(frozen=True)
class ColumnSpelling:
    values: NumberSpelling | DateSpelling | ClockSpelling | BooleanSpelling
    missing: str | None = None

    @property
    def needs_text(self) -> bool:
        """Whether typed values would lose a unit, or the words that stood for true and false."""
        if isinstance(self.values, BooleanSpelling):
            return self.values.true.lower() != "true"
        return isinstance(self.values, ClockSpelling) or bool(getattr(self.values, "unit", ""))

    def spell(self, values: pa.Array) -> pa.Array:
        return pc.fill_null(self.values.spell(values), pa.scalar(self.missing, pa.string()))


def evenly(cells: pa.Array, most: int) -> pa.Array:
    """At most `most` cells, spread over the whole array."""
    return cells.take(np.linspace(0, len(cells), min(most, len(cells)), endpoint=False).astype(int))
