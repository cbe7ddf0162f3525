"""Which row of a sheet or a delimited file is its header, and which columns a user means."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import dropwhile, pairwise

from privkit.formats.sources import Source
from privkit.suggestions import nearest

SAMPLE_ROWS = 100
_TITLE_ROWS = 30
VALUE = re.compile(r"[-+(]?[$€£]? ?\d[\d\s.,:/()T+-]*[%Z€]?|\S+@\S+\.\w+|https?://\S+")
_MISSING = ("", "na", "n/a", "nan", "null", "none", "unknown", "?", "-")
_YEAR = re.compile(r"(?:19|20)\d\d")
_PERIOD = re.compile(r"(?:19|20)\d\d(?:-\d\d)?|\d{1,3}")


@dataclass(frozen=True)
class Heading:
    titles: int  # The rows above the table.
    names: tuple[str, ...] | None  # None if the table has no header.
    width: int
    is_doubtful: bool = False  # Nothing tells the header from a record: all is text.

    @property
    def rows(self) -> int:
        """How many rows come before the first record."""
        return self.titles + (self.names is not None)

    def column_names(self) -> list[str]:
        """A distinct name for every column."""
        given = [name.strip() for name in self.names or ()]
        given += [""] * (self.width - len(given))
        names: dict[str, None] = {}
        for position, name in enumerate(given[: self.width], 1):
            name = stem = name or f"column_{position}"
            count = 1
            while name in names or (count > 1 and name in given):
                count += 1
                name = f"{stem}_{count}"
            names[name] = None
        return list(names)

    def is_repeated_in(self, cells: Sequence[str]) -> bool:
        """Joined exports repeat their header, byte-order mark and all."""
        names = self.names
        return (
            names is not None
            and len(cells) == len(names)
            and cells[-1] == names[-1]
            and (cells[0].removeprefix("\ufeff"), *cells[1:]) == names
        )


def find_heading(rows: Sequence[Sequence[str]], header: bool | None) -> Heading:
    """The table starts at the first row that is about as wide as most. `header` overrules."""
    filled = [index for index, row in enumerate(rows) if extent(row)]
    if not filled:
        return Heading(len(rows), None, 0)
    counts = Counter(extent(rows[index]) for index in filled)
    usual = max(counts, key=lambda width: (counts[width] if width > 1 else 0, width))
    if _is_one_column([rows[index] for index in filled]):
        usual = 1
    wide = [index for index in filled[:_TITLE_ROWS] if _spans_table(rows[index], usual)]
    start = wide[0] if wide else filled[0]
    body = [row for row in rows[start + 1 :] if extent(row)]
    if header is not False and body and _is_group_row(rows[start], body):
        start, body = filled[filled.index(start) + 1], body[1:]
    if header is not False and not _are_names(rows[start], body):
        # A header can be shorter than its rows: R leaves out the name of the first column.
        above = [index for index in filled if index < start][-1:]
        if above and _could_head(rows[above[0]], rows[start], body, usual):
            start = above[0]
        elif header is None:
            header = False
    if header is False:
        return Heading(start, None, max(map(extent, rows[start:])))
    is_doubtful = header is None and not _heads_any_values(rows[start], rows[start + 1 :])
    return Heading(start, tuple(rows[start]), max(extent(rows[start]), usual), is_doubtful)


def extent(cells: Sequence[str]) -> int:
    """The number of cells up to the last that is not blank."""
    count = len(cells)
    while count and not cells[count - 1].strip():
        count -= 1
    return count


def find_column(names: Sequence[str], wanted: str) -> int | None:
    """The position of a name, spelt exactly or else in another case or spacing."""
    if wanted in names:
        return names.index(wanted)
    folded = [_fold(name) for name in names]
    return folded.index(_fold(wanted)) if _fold(wanted) in folded else None


def count_columns(names: Sequence[str], wanted: Sequence[str]) -> int:
    """How many of the `wanted` are among the names."""
    return len(set(map(_fold, names)) & set(map(_fold, wanted)))


def no_such_column(names: Sequence[str], wanted: str) -> str:
    meant = nearest(wanted, names, 0.7)
    hint = f"; the nearest is {meant!r}" if meant else ""
    return f"there is no column {wanted!r}{hint}"


def require_columns(source: Source, names: Sequence[str], wanted: Sequence[str]) -> list[int]:
    positions = []
    for name in wanted:
        if (position := find_column(names, name)) is None:
            raise source.error(no_such_column(names, name))
        positions.append(position)
    return positions


def _fold(name: str) -> str:
    return re.sub(r"[\s_-]+", "", name).casefold()


def _is_one_column(rows: Sequence[Sequence[str]]) -> bool:
    """Whether the wider rows are just cells with a delimiter in them, not a table below titles."""
    first, *rest = list(dropwhile(lambda row: extent(row) == 1, rows)) or [()]
    if not first or first is rows[0]:
        return not first
    heads = _heads_any_values(first, rest)
    singles = sum(len(row) == 1 for row in rest)
    return not heads and (2 * singles >= len(rest) > 0 or (not rest and len(rows) > 3))


def _spans_table(row: Sequence[str], usual: int) -> bool:
    filled = sum(bool(cell.strip()) for cell in row)
    is_note = row[0].rstrip().endswith(":") or (row[0].startswith("# ") and extent(row) != usual)
    return extent(row) >= usual and 2 * filled >= usual and not is_note


def _is_group_row(row: Sequence[str], body: Sequence[Sequence[str]]) -> bool:
    """The upper row of a two-row header names groups of columns, so it has gaps or repeats."""
    names, rest = body[0], body[1:]
    return (
        len(set(filter(str.strip, row))) < len(set(filter(str.strip, names))) == extent(names)
        and not any(VALUE.fullmatch(name.strip()) for name in names)
        and _heads_any_values(names, rest)
    )


def _column(rows: Sequence[Sequence[str]], position: int) -> list[str]:
    cells = (row[position].strip() for row in rows if position < len(row))
    return [cell for cell in cells if cell]


def _heads_values(cell: str, below: Sequence[str]) -> bool:
    """A word above numbers, dates or addresses, and not one that stands for a missing value."""
    is_word = cell.strip().casefold() not in _MISSING
    return is_word and bool(below) and all(map(VALUE.fullmatch, below))


def _heads_any_values(row: Sequence[str], body: Sequence[Sequence[str]]) -> bool:
    return any(_heads_values(cell, _column(body, at)) for at, cell in enumerate(row))


def _could_head(
    row: Sequence[str], first: Sequence[str], body: Sequence[Sequence[str]], usual: int
) -> bool:
    records = [first, *body]
    heads = _heads_any_values(row, records)
    wide_enough = usual == 2 or (extent(row) > 1 and (heads or extent(row) >= usual - 1))
    return wide_enough and _are_names(row, records)


def _are_names(row: Sequence[str], body: Sequence[Sequence[str]]) -> bool:
    """A row is a header unless its cells look like those below them."""
    body = [other for other in body if other != row]
    periods = [cell for cell in row if _PERIOD.fullmatch(cell.strip())]
    is_series = len(periods) > 1 and _ascend(periods)
    is_data = False
    for position, cell in enumerate(map(str.strip, row)):
        below = _column(body, position)
        if VALUE.fullmatch(cell):
            is_year = _YEAR.fullmatch(cell) and below and not any(map(_YEAR.fullmatch, below))
            is_data |= not (is_year or (is_series and cell in periods))
        elif _heads_values(cell, below):
            return True
        else:
            is_data |= below.count(cell) > 1
    return not is_data


def _ascend(periods: Sequence[str]) -> bool:
    """Years or counters in even steps, as wide tables name their columns."""
    numbers = [int(re.sub(r"\D", "", period)) for period in periods]
    if len(numbers) == 2:
        return numbers[1] == numbers[0] + 1 and (numbers[0] == 0 or numbers[0] > 1900)
    steps = [later - earlier for earlier, later in pairwise(numbers)]
    return min(steps) > 0 and (len(set(steps)) == 1 or numbers[0] > 1900)
