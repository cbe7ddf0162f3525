"""Choose the rule by which each text column is read, and refuse to guess where it is in doubt."""

from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from privkit.errors import InputError
from privkit.formats import cells
from privkit.formats.measures import (
    ClockSpelling,
    like_clocks,
    read_clocks,
    with_usual_unit,
    without_unit,
)
from privkit.formats.options import DateOrder, DecimalMark, TypeOptions
from privkit.formats.spelling import (
    BooleanSpelling,
    ColumnSpelling,
    DateSpelling,
    NumberSpelling,
    evenly,
)

_PROBE = 200
# Codes that a number would spoil: 02134, +4915112345678, and more digits than a float holds.
_CODE = r"^(0\d[\d ]*|\+\d[\d ]{7,}|\d{16,})$"
_VERSION = r"^\d\.\d\d?\.\d\d$"
_MAX_STRAYS = 3
_MANY = 12
_READERS: list[tuple[str, Callable[[pa.Array], pa.Array]]] = [
    ("numbers", partial(cells.read_numbers, decimal=".")),
    ("numbers", partial(cells.read_numbers, decimal=",")),
    ("dates", partial(cells.read_dates, order="dmy")),
    ("dates", partial(cells.read_dates, order="mdy")),
    ("times", like_clocks),
    ("in one unit", with_usual_unit),
]
_Rule = TypeVar("_Rule")


class _Column:
    """A text column, held as its distinct cells, and the rules that can read all of them."""

    def __init__(self, place: str, text: pa.Array, options: TypeOptions) -> None:
        encoded = pc.dictionary_encode(pc.fill_null(text, ""))
        if isinstance(encoded, pa.ChunkedArray):
            encoded = encoded.combine_chunks()
        self.place = place
        self.indices = encoded.indices
        self.distinct = pc.utf8_trim_whitespace(encoded.dictionary)
        self.text = self.distinct if options.trim else encoded.dictionary
        self.counts = np.bincount(self.indices, minlength=len(self.distinct))
        marks = pa.array(
            [mark.strip().lower() for mark in ("", *options.missing)], self.distinct.type
        )
        self.blank = np.asarray(pc.is_in(pc.utf8_lower(self.distinct), marks))
        self.missing = cells.is_missing(self.distinct) | self.blank
        self.present = self.distinct.filter(~self.missing)
        self.probe = evenly(self.present, _PROBE)
        # Most text columns are told from numbers and dates by this alone, which is quick.
        digits = np.asarray(pc.match_substring_regex(self.probe, r"\d"))
        self.has_figures = digits.any() and (~digits).sum() <= _MAX_STRAYS
        self.unit = ""
        if self.has_figures and without_unit(self.probe) and (bare := without_unit(self.present)):
            self.present, self.unit = bare
            self.probe = evenly(self.present, _PROBE)

    def has(self, pattern: str) -> bool:
        return bool(pc.any(pc.match_substring_regex(self.present, pattern)).as_py())

    @cached_property
    def is_code(self) -> bool:
        return self.has(_CODE)

    @cached_property
    def marks(self) -> dict[DecimalMark, pa.Array]:
        """The numbers under each decimal mark that reads every cell; one, if they would agree."""
        found: dict[DecimalMark, pa.Array] = {}
        for mark in (".", ","):
            if self.has_figures and not cells.read_numbers(self.probe, mark).null_count:
                numbers = cells.read_numbers(self.present, mark)
                if not numbers.null_count and not self.is_code:
                    found[mark] = numbers
                    if not self.has_marks:
                        break
        return found

    @cached_property
    def has_marks(self) -> bool:
        return self.has("[.,]")

    @cached_property
    def orders(self) -> dict[DateOrder | None, pa.Array]:
        found: dict[DateOrder | None, pa.Array] = {}
        for order in (None, "dmy", "mdy"):
            if self.marks or self.unit or None in found or not self.has_figures:
                break
            if not cells.read_dates(self.probe, order).null_count and not self.has(_VERSION):
                dates = cells.read_dates(self.present, order)
                if not dates.null_count:
                    found[order] = dates
        return found

    def spread(self, values: pa.Array) -> pa.Array:
        """From a value for each present distinct cell to a value for each row."""
        places = pa.array(np.cumsum(~self.missing) - 1, mask=self.missing)
        return values.take(places).take(self.indices)

    def commonest(self, among: NDArray[np.bool_]) -> str | None:
        return self.distinct[int((self.counts * among).argmax())].as_py() if among.any() else None

    def error(self, present_flags: pa.Array, cause: str) -> InputError:
        row = pc.index(self.spread(present_flags), True).as_py() + 1
        return InputError(f"{self.place}, data row {row}: {cause}")


def type_columns(
    texts: Mapping[Hashable, pa.Array], options: TypeOptions, *, source: str, semicolons: bool
) -> Iterator[tuple[Hashable, pa.Array, ColumnSpelling | None]]:
    """Each column's name and values, and its spelling unless it stays text.

    What one column leaves in doubt, such as 1,234 or 01/02/2024, the others may settle.
    """
    columns = {
        name: _Column(f"{source}, column {name!r}", text, options) for name, text in texts.items()
    }
    typed = [column for name, column in columns.items() if name not in options.categorical]
    decimal = options.decimal or _agreed(
        column.marks for column in typed if column.marks and column.has_marks
    )
    order = options.date_order or _agreed(column.orders for column in typed)
    for name, column in columns.items():
        spelling: NumberSpelling | DateSpelling | ClockSpelling | BooleanSpelling | None
        if name in options.categorical:
            values, spelling = _categories(column, fold=False), None
        elif column.marks:
            values, spelling = _numbers(column, decimal, semicolons, options.like)
        elif column.orders:
            values, spelling = _dates(column, order, options.like)
        elif typed_cells := _clocks(column) or _booleans(column):
            values, spelling = typed_cells
        else:
            if options.strict:
                _refuse_strays(column)
            values, spelling = _categories(column, fold=True), None
        mark = column.commonest(column.missing) or None
        yield name, values, ColumnSpelling(spelling, mark) if spelling else None


def _agreed(readings: Iterable[Collection[_Rule | None]]) -> _Rule | None:
    """The rule of every column that allows just one."""
    rules = {rule for reading in readings if len(reading) == 1 for rule in reading if rule}
    return rules.pop() if len(rules) == 1 else None


def _numbers(
    column: _Column, decimal: DecimalMark | None, semicolons: bool, like: Sequence[ColumnSpelling]
) -> tuple[pa.Array, NumberSpelling]:
    if len(column.marks) == 2 and decimal is None and (semicolons or column.has(",")):
        decimal = _agreed(
            [other.values.decimal] for other in like if isinstance(other.values, NumberSpelling)
        )
        if decimal is None:
            raise column.error(
                pc.match_substring_regex(column.present, "[.,]"),
                "the mark before the last three digits could be decimal or thousands; "
                "say which mark is decimal with --decimal . or --decimal ,",
            )
    mark = next(iter(column.marks)) if len(column.marks) == 1 else decimal or "."
    numbers = column.marks[mark]
    if not column.has_marks:
        mark = decimal or "."
    spelling = NumberSpelling.of(evenly(column.present, 2 * _PROBE).to_pylist(), mark)
    spelling = replace(spelling, unit=column.unit)
    plain = np.asarray(numbers)
    if not spelling.places and (np.abs(plain) < 2**53).all() and (plain == plain.round()).all():
        numbers = pc.cast(numbers, pa.int64())
    return column.spread(numbers), spelling


def _dates(
    column: _Column, agreed: DateOrder | None, like: Sequence[ColumnSpelling]
) -> tuple[pa.Array, DateSpelling]:
    order = next(iter(column.orders))
    if len(column.orders) == 2:
        # No country puts the month first between points.
        order = agreed or ("dmy" if column.has(r"^\d\d?\.\d") else None)
        order = order or _agreed(
            [other.values.order] for other in like if isinstance(other.values, DateSpelling)
        )
        differs = pc.not_equal(*column.orders.values())
        if order is None and pc.any(differs).as_py():
            cause = "the day or the month could come first; say which with --date-order dmy or mdy"
            raise column.error(differs, cause)
        order = order or "dmy"
    dates = column.orders[order]
    return column.spread(dates), DateSpelling.of(
        column.probe.to_pylist(), evenly(dates, _PROBE), order
    )


def _clocks(column: _Column) -> tuple[pa.Array, ClockSpelling] | None:
    if not (column.has_figures and read_clocks(column.probe)):
        return None
    clocks = read_clocks(column.present)
    return clocks and (column.spread(clocks[0]), clocks[1])


def _booleans(column: _Column) -> tuple[pa.Array, BooleanSpelling] | None:
    if not len(column.probe) or cells.read_booleans(column.probe).null_count:
        return None
    values = cells.read_booleans(column.distinct)
    true, false = (
        column.commonest(np.asarray(pc.fill_null(pc.equal(values, side), False)))
        for side in (True, False)
    )
    values = values.filter(~column.missing)
    if true is None or false is None or values.null_count:
        return None
    return column.spread(values), BooleanSpelling(true, false)


def _refuse_strays(column: _Column) -> None:
    """A few words among many numbers or dates would silently turn them all into categories."""
    counts = column.counts[~column.missing]
    if not column.has_figures or counts.sum() < _MANY:
        return
    # Among a few distinct numbers, a word that recurs is a category too: 1, 2, 3, more.
    most = counts.sum() / 2 if len(counts) >= _MANY else max(2, counts.sum() / 1000)
    for kind, read in _READERS:
        if read(column.probe).null_count > _MAX_STRAYS:
            continue
        if column.is_code or column.has(_VERSION):
            return
        strays = read(column.present).is_null()
        if 0 < pc.sum(strays).as_py() <= _MAX_STRAYS and counts[np.asarray(strays)].sum() < most:
            raise column.error(
                strays,
                f"the other cells are {kind} and this one is not; correct it, name it as a mark "
                "for no value with --missing, or keep the column as text with --categorical",
            )


def _folded(text: pa.Array) -> pa.Array:
    """Without letter case, a closing point, and look-alikes such as the no-break space."""
    if not pc.all(pc.string_is_ascii(text)).as_py():
        text = pc.utf8_normalize(text, "NFKC")
    return pc.utf8_lower(pc.ascii_rtrim(text, "."))


def _categories(column: _Column, *, fold: bool) -> pa.Array:
    """Trimmed text. With `fold`, words that differ only in how they were typed are spelt alike."""
    distinct = column.text
    if fold and len((groups := pc.dictionary_encode(_folded(distinct))).dictionary) < len(distinct):
        group = np.asarray(groups.indices)
        by_count = np.argsort(-column.counts, kind="stable")
        usual = by_count[np.unique(group[by_count], return_index=True)[1]][group]
        # In short codes and in keys, case can be the only difference that there is.
        words = pc.match_substring_regex(distinct, r"^\D{3,}$|[@ \x{a0}]|^\W*\d+\pL$")
        distinct = pc.if_else(words, distinct.take(usual), distinct)
    return pc.if_else(column.blank, None, distinct).take(column.indices)
