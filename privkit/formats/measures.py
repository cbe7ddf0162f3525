"""Columns of quantities that are written as text: `66.4 kg`, `07:31`, `4:28:00`."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

# A capital straight after the digits is more often a code's than a unit's.
_WITH_UNIT = r"^(?P<number>[^\pL:]*\d)(?P<unit>(?:[ \x{a0}][\pL°]|[\p{Ll}°])[\pL°/²³.]{0,12})$"
_CLOCK = (
    r"^(?P<hours>\d{1,4}):(?P<minutes>[0-5]\d)(?::(?P<seconds>[0-5]\d))?(?P<half> ?(?i:[ap]m))?$"
)
_HOUR = 3600


def without_unit(cells: pa.Array) -> tuple[pa.Array, str] | None:
    """The cells' numbers and the commonest spelling of their unit, if all have the same one."""
    parts = pc.extract_regex(cells, _WITH_UNIT)
    if parts.null_count or not len(parts):
        return None
    spellings = pc.value_counts(parts.field("unit"))
    units = spellings.field("values").to_pylist()
    if len({_plain_unit(unit) for unit in units}) > 1:
        return None
    return parts.field("number"), units[np.argmax(spellings.field("counts"))]


def with_usual_unit(cells: pa.Array) -> pa.Array:
    """The cells that have the commonest unit, and null for the others."""
    parts = pc.extract_regex(cells, _WITH_UNIT)
    units = [unit and _plain_unit(unit) for unit in parts.flatten()[1].to_pylist()]
    [(usual, _)] = Counter(units).most_common(1)
    return pc.if_else([unit is not None and unit == usual for unit in units], cells, None)


def like_clocks(cells: pa.Array) -> pa.Array:
    """The cells that are times, and null for the others."""
    return pc.if_else(pc.match_substring_regex(cells, _CLOCK), cells, None)


def _plain_unit(unit: str) -> str:
    """Days is day, but ms is not m, nor MB Mb."""
    unit = unit.strip().rstrip(".")
    return unit.lower().removesuffix("s") if len(unit) > 2 else unit


@dataclass(frozen=True)
class ClockSpelling:
    """Times of day and durations, which are held as seconds."""

    hour_digits: int
    has_seconds: bool
    morning: str = ""  # How AM is written, on a clock of twelve hours.

    def spell(self, values: pa.Array) -> pa.Array:
        distinct = pc.dictionary_encode(values)
        texts = [self._text(round(value)) for value in distinct.dictionary.to_pylist()]
        return pa.array(texts, pa.string()).take(distinct.indices)

    def _text(self, value: int) -> str:
        hours, half = value // _HOUR, self.morning
        if half:
            half = half.replace("a", "p").replace("A", "P") if hours >= 12 else half
            hours = hours % 12 or 12
        seconds = f":{value % 60:02}" if self.has_seconds else ""
        return f"{hours:0{self.hour_digits}}:{value // 60 % 60:02}{seconds}{half}"


def read_clocks(cells: pa.Array) -> tuple[pa.Array, ClockSpelling] | None:
    """The cells as seconds, if all are times of one form."""
    parts = pc.extract_regex(cells, _CLOCK)
    if parts.null_count or not len(parts):
        return None
    half = pc.utf8_lower(pc.utf8_trim_whitespace(parts.field("half")))
    # Without its seconds, 59:10 beside 1:02:03 has minutes first.
    has_seconds, has_half = (
        np.asarray(pc.not_equal(part, "")) for part in (parts.field("seconds"), half)
    )
    if has_seconds.any() != has_seconds.all() or has_half.any() != has_half.all():
        return None
    hours, minutes, seconds = (
        np.asarray(pc.cast(pc.utf8_lpad(parts.field(name), 1, "0"), pa.int64()))
        for name in ("hours", "minutes", "seconds")
    )
    if has_half[0]:
        hours = hours % 12 + 12 * np.asarray(pc.equal(half, "pm"))
    spelling = ClockSpelling(
        min(pc.min(pc.utf8_length(parts.field("hours"))).as_py(), 2),
        bool(has_seconds[0]),
        parts.field("half")[0].as_py().replace("p", "a").replace("P", "A"),
    )
    return pa.array(hours * _HOUR + minutes * 60 + seconds), spelling
