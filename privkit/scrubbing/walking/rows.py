"""Walks rows of cells under a header."""

from collections.abc import Callable
from itertools import zip_longest
from typing import Any, NamedTuple

from privkit.scrubbing.walking.fields import Gathered, in_column
from privkit.scrubbing.walking.places import DROP, Place
from privkit.scrubbing.walking.values import walk_values

_TEXT_TYPES = {str, type(None)}


class Rows(NamedTuple):
    """Rows of any lengths. Columns without a header go by their numbers, counted from 1."""

    header: list[str] | None
    rows: list[list[Any]]


def walk_column(
    gathered: Gathered, cells: list[Any], place: Place, rank: int = 0
) -> Callable[[], list[Any] | None]:
    """Gather one cell for each record. The result gives the new cells, or None for no change."""
    if place.is_subject or not _TEXT_TYPES.issuperset(map(type, cells)):
        put_back = walk_values(gathered, cells, place, rank)
        return lambda: cells if put_back() else None
    gathered.places[place] = True
    if not place.scanned:
        return lambda: None
    field = gathered.add(place, cells, range(len(cells)), in_column(rank))
    return lambda: field.rewritten() if field.edits else None


def walk_rows(gathered: Gathered, batch: Rows) -> Callable[[], Rows]:
    header, rows = batch
    layout = gathered.layout
    gathered.records = len(rows)
    gathered.has_schema = header is not None
    columns = list(zip_longest(*rows))
    named = layout.children(layout.root, header or ())
    places = named + [layout.unnamed(at) for at in range(len(named), len(columns))]
    columns += [()] * (len(places) - len(columns))
    new_header = gathered.add_names(named)
    new_columns = [
        walk_column(gathered, list(cells), place, rank)
        for rank, (cells, place) in enumerate(zip(columns, places, strict=True))
    ]
    dropped = {at for at, place in enumerate(places) if place.rule == DROP}

    def without_dropped(cells: list[Any]) -> list[Any]:
        return [cell for at, cell in enumerate(cells) if at not in dropped]

    def put_back() -> Rows:
        for at, new_column in enumerate(new_columns):
            for row, cell in zip(rows, new_column() or (), strict=False):
                if cell is not None:
                    row[at] = cell
        if dropped:
            rows[:] = map(without_dropped, rows)
        return Rows(None if header is None else without_dropped(new_header()), rows)

    return put_back
