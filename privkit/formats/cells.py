"""Text cells -> numbers, dates and booleans, by a rule that is declared and never inferred.

What a cell becomes depends on that cell and the rule alone, which differential privacy needs. A
cell that is missing, unreadable or in doubt becomes null; `is_missing` tells the first apart.
"""

from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from privkit.formats.options import DateOrder, DecimalMark

MISSING = (
    *("", "na", "n/a", "n.a.", "<na>", "nan", "nat", "null", "none", "\\n", "?", "-", "–", "."),
    *("#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!"),  # A formula that failed.
)
TRUE = ("true", "t", "yes", "y", "1")
FALSE = ("false", "f", "no", "n", "0")

_PLAIN_NUMBER = r"^[+-]?((\d+\.?\d*|\.\d+)(e[+-]?\d+)?|inf|infinity)$"
_GAP = r"[ \x{a0}\x{202f}\x{2009}]"
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH_NAME = (
    "(?P<month>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\.?"
)
_DAY, _MONTH, _YEAR = r"(?P<day>\d\d?)", r"(?P<month>\d\d?)", r"(?P<year>\d{4}|\d\d)"
_TIME = (
    r"(?:(?:t|,? +)(?P<hour>\d\d?):(?P<minute>\d\d)"
    r"(?::(?P<second>\d\d)(?:[.,](?P<fraction>\d+))?)?"
    rf"{_GAP}?(?P<half>am|pm)? ?(?:z|utc|gmt)?"
    r"(?:(?P<sign>[+-])(?P<zone_hour>\d\d):?(?P<zone_minute>\d\d)?)?)?"
)
_CERTAIN_DATES = (
    rf"(?P<year>\d{{4}})[-/.]{_MONTH}[-/.]{_DAY}",
    r"(?P<year>\d{4})-(?P<month>\d\d)(?P<day>)",
    rf"{_DAY}(?:st|nd|rd|th|\.)?[- /]{_MONTH_NAME},?[- /]{_YEAR}",
    rf"{_MONTH_NAME} {_DAY}(?:st|nd|rd|th)?,? (?P<year>\d{{4}})",
)
_ISO = r"^[12]\d{3}-\d\d-\d\d([T ]([01]\d|2[0-3])(:[0-5]\d){2}(\.\d{1,6})?Z?)?$"
_ORDERED_DATES = {
    "dmy": rf"{_DAY}[-/.]{_MONTH}[-/.]{_YEAR}",
    "mdy": rf"{_MONTH}[-/.]{_DAY}[-/.]{_YEAR}",
}


def is_missing(cells: pa.Array) -> NDArray[np.bool_]:
    """Which cells are null, blank or a usual mark for no value, such as NA."""
    return _flags(pc.is_in(pc.fill_null(_tidy(cells), ""), pa.array(MISSING)))


def read_numbers(cells: pa.Array, decimal: DecimalMark | None = None) -> pa.Array:
    """Read float64s: 1234.5, 1e3, 1,234.50, 1 234, $5, (5) and 5- (negative), 5% (0.05), inf.

    With no `decimal` the mark is a point, but 1,234 is in doubt and so is null.
    """
    if decimal != ",":
        # Arrow's parser accepts the plain spellings alone, and reads them as the long way does.
        with suppress(pa.ArrowInvalid):
            numbers = pc.cast(_whole(cells), pa.float64())
            return pc.if_else(pc.is_nan(numbers), None, numbers)
    distinct = pc.dictionary_encode(_whole(cells))
    return _read_spelled_numbers(_tidy(distinct.dictionary), decimal).take(distinct.indices)


def read_dates(cells: pa.Array, order: DateOrder | None = None, *, to_utc: bool = True) -> pa.Array:
    """Read timestamp[us]: year first or with an English month name, and 01/02/2024 given `order`.

    A time may follow, and one with a zone is moved `to_utc`, or else stays as its clock showed it.
    2024-01 is that month's first day. Two-digit years run from 1969 to 2068.
    """
    cells = _whole(cells)
    if pc.all(pc.or_(pc.match_substring_regex(cells, _ISO), pc.equal(cells, ""))).as_py():
        # Arrow's parser reads these as the long way does, and refuses a day that does not exist.
        with suppress(pa.ArrowInvalid):
            plain = pc.if_else(pc.equal(cells, ""), None, pc.ascii_rtrim(cells, "Z"))
            return pc.cast(plain, pa.timestamp("us"))
    distinct = pc.dictionary_encode(cells)
    text = _tidy(distinct.dictionary)
    moments = np.full(len(text), np.datetime64("NaT", "us"))
    has_two_numbers = _flags(pc.match_substring_regex(text, r"\d\D+\d"))
    for pattern in (*_CERTAIN_DATES, *([_ORDERED_DATES[order]] if order else [])):
        if not len(unread := np.flatnonzero(has_two_numbers & np.isnat(moments))):
            break
        parts = pc.extract_regex(text.take(unread), f"^{pattern}{_TIME}$")
        moments[unread[_flags(parts.is_valid())]] = _assemble(parts.drop_null(), to_utc)
    return pa.array(moments, from_pandas=True).take(distinct.indices)


def read_booleans(cells: pa.Array) -> pa.Array:
    """Read true, t, yes, y and 1, and their opposites, in any letter case."""
    text = _tidy(cells)
    true = pc.is_in(text, pa.array(TRUE))
    return pc.if_else(pc.or_(true, pc.is_in(text, pa.array(FALSE))), true, None)


def _whole(cells: pa.Array) -> pa.Array:
    cells = pc.cast(cells, pa.large_string())
    return cells.combine_chunks() if isinstance(cells, pa.ChunkedArray) else cells


def _tidy(cells: pa.Array) -> pa.Array:
    return pc.ascii_lower(pc.utf8_trim_whitespace(_whole(cells)))


def _flags(booleans: pa.Array) -> NDArray[np.bool_]:
    return np.asarray(booleans.to_numpy(zero_copy_only=False), dtype=bool)


def _read_spelled_numbers(text: pa.Array, decimal: DecimalMark | None) -> pa.Array:
    for pattern, replacement in (
        ("−", "-"),
        (rf"^([(+-]?)\p{{Sc}}{_GAP}?", r"\1"),
        (rf"{_GAP}?\p{{Sc}}(\)?)$", r"\1"),
        (r"^\((.+)\)$", r"-\1"),
        (r"^(.+)-$", r"-\1"),
    ):
        text = pc.replace_substring_regex(text, pattern, replacement)
    percent = pc.ends_with(text, "%")
    text = pc.replace_substring_regex(text, rf"{_GAP}?%$", "")

    point, comma = (",", r"\.") if decimal == "," else (r"\.", ",")
    separator = rf"(?:{comma}|{_GAP}|['’])"
    # Thousands come in threes, or in the Indian way in twos before the last three.
    groups = rf"[1-9]\d{{0,2}}({separator}\d{{3}})+|[1-9]\d?({separator}\d\d)+{separator}\d{{3}}"
    grouped = pc.match_substring_regex(text, rf"^[+-]?({groups})({point}\d*)?$")
    if decimal is None:
        grouped = pc.and_not(grouped, pc.match_substring_regex(text, r"^[+-]?\d+,\d{3}$"))
    text = pc.if_else(grouped, pc.replace_substring_regex(text, separator, ""), text)
    if decimal == ",":
        text = pc.if_else(pc.match_substring(text, "."), None, pc.replace_substring(text, ",", "."))
    plain = pc.if_else(pc.match_substring_regex(text, _PLAIN_NUMBER), text, None)
    numbers = pc.cast(plain, pa.float64())
    return pc.if_else(percent, pc.divide(numbers, 100.0), numbers)


def _assemble(parts: pa.StructArray, to_utc: bool) -> NDArray[np.datetime64]:
    """The moments that matched dates name; NaT for one that no calendar or clock has."""

    def integers(digits: pa.Array, absent: str = "0") -> NDArray[np.int64]:
        return np.asarray(pc.cast(pc.if_else(pc.equal(digits, ""), absent, digits), pa.int64()))

    def equals(name: str, text: str) -> NDArray[np.bool_]:
        return _flags(pc.equal(parts.field(name), text))

    year, day = integers(parts.field("year")), integers(parts.field("day"), "1")
    short = np.asarray(pc.utf8_length(parts.field("year"))) == 2
    year = year + short * np.where(year < 69, 2000, 1900)
    named = pc.index_in(pc.utf8_slice_codeunits(parts.field("month"), 0, 3), pa.array(_MONTHS))
    numbered = pc.cast(pc.add(named, 1), pa.large_string())
    month = integers(pc.coalesce(numbered, parts.field("month")))
    hour, minute, second, zone_hour, zone_minute = (
        integers(parts.field(name))
        for name in ("hour", "minute", "second", "zone_hour", "zone_minute")
    )
    valid = (year > 0) & (month >= 1) & (month <= 12) & (minute < 60) & (second < 60)
    valid &= hour < np.where(equals("half", ""), 24, 13)
    hour = np.where(equals("half", ""), hour, hour % 12 + 12 * equals("half", "pm"))
    zone = to_utc * np.where(equals("sign", "-"), -1, 1) * (zone_hour * 60 + zone_minute)
    fraction = pc.utf8_rpad(pc.utf8_slice_codeunits(parts.field("fraction"), 0, 6), 6, "0")
    microseconds = ((hour * 60 + minute - zone) * 60 + second) * 10**6 + integers(fraction)

    months = ((year - 1970) * 12 + month - 1).astype("datetime64[M]")
    days = months.astype("datetime64[D]") + (day - 1).astype("timedelta64[D]")
    valid &= days.astype("datetime64[M]") == months
    moments = days.astype("datetime64[us]") + microseconds.astype("timedelta64[us]")
    return np.where(valid, moments, np.datetime64("NaT", "us"))
