"""Walks Python values: strings, numbers and dates in lists and dicts of any depth."""

import datetime
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable
from decimal import Decimal
from itertools import count
from typing import Any

from privkit.errors import InputError
from privkit.scrubbing.results import RecordError
from privkit.scrubbing.walking.fields import LONG_NUMBER, Field, Gathered, as_text, renamed
from privkit.scrubbing.walking.places import DROP, Place

#: A text, its record, its rank, its list indices, and the container and key that hold it.
_Slot = tuple[str, int, int, tuple[int, ...], Any, Any]


def walk_values(
    gathered: Gathered, values: list[Any], place: Place, column: int = 0
) -> Callable[[], bool]:
    """Gather `values`, one for each record. The result rewrites them in place, and says if any
    changed. `column` is their rank among the columns of a table.
    """
    walker = _Walker(gathered)
    visit = walker.visit
    record = 0
    try:
        for record, value in enumerate(values):
            visit(value, place, record, (), values, record)
    except InputError as error:
        raise RecordError(str(error), record) from None
    texts = [(_field(at, slots, column), slots) for at, slots in walker.texts.items()]
    names = [(_field(at, slots, column, True), slots) for at, slots in walker.names.items()]
    gathered.fields += [field for field, _ in (*texts, *names)]

    def put_back() -> bool:
        for field, slots in texts:
            for index, text in field.edits.items():
                before, _, _, _, holder, key = slots[index]
                if text != before:  # A number that is kept stays a number.
                    holder[key] = text
        for holder, key in walker.dropped:
            del holder[key]
        _rename_keys(names)
        return bool(walker.dropped) or any(field.edits for field, _ in (*texts, *names))

    return put_back


class _Walker:
    def __init__(self, gathered: Gathered) -> None:
        self.gathered = gathered
        self.layout = gathered.layout
        self.places = gathered.places
        self.texts: defaultdict[Place, list[_Slot]] = defaultdict(list)
        self.names: defaultdict[Place, list[_Slot]] = defaultdict(list)
        self.dropped: list[tuple[Any, Any]] = []
        self.ranks = count()

    def visit(
        self, value: Any, place: Place, record: int, indices: tuple[int, ...], holder: Any, key: Any
    ) -> None:
        if isinstance(value, dict) and value:
            self._object(value, place, record, indices)
        elif isinstance(value, list) and value:
            items = self.layout.items(place)
            for index, item in enumerate(value):
                self.visit(item, items, record, (*indices, index), value, index)
        else:
            self.places[place] = self.places.get(place) or not isinstance(value, dict | list)
            if place.is_subject and not _is_missing(value):
                self.gathered.add_subjects([record], [as_text(value)])
            if place.scanned and (text := self._text(value, place)):
                self.texts[place].append((text, record, next(self.ranks), indices, holder, key))

    def _object(
        self, holder: dict[Any, Any], parent: Place, record: int, indices: tuple[int, ...]
    ) -> None:
        children, texts, ranks = parent.children, self.texts, self.ranks
        for key, value in holder.items():
            place = children.get(key)
            if place is None:
                self.layout.children(parent, holder)
                place = children[key]
            if place.plain:
                # Most of a dataset passes here, so the commonest case is spelt out.
                if type(value) is str and place in texts:
                    texts[place].append((value, record, next(ranks), indices, holder, key))
                    continue
            elif place.rule == DROP:
                self.dropped.append((holder, key))
                if place.is_subject and not _is_missing(value):
                    self.gathered.add_subjects([record], [as_text(value)])
                self.places[place] = True
                continue
            elif place.name_spans:
                self.names[place].append((str(key), record, next(ranks), indices, holder, key))
            self.visit(value, place, record, indices, holder, key)

    def _text(self, value: Any, place: Place) -> str | None:
        """What there is to scan of a value that holds no others."""
        if isinstance(value, str):
            return value
        if isinstance(value, int | float | Decimal) and not isinstance(value, bool):
            if _is_missing(value):
                return None
            return (
                as_text(value) if _is_long(value) or self.gathered.reads(place, "number") else None
            )
        if isinstance(value, bool | dict | list | datetime.time | datetime.timedelta):
            return None
        if _is_missing(value):
            return None
        if isinstance(value, datetime.date) or type(value).__name__ == "UUID":
            return as_text(value)
        is_binary = isinstance(value, bytes | bytearray | memoryview)
        kind = "binary data" if is_binary else f"a value of type {type(value).__name__}"
        self.gathered.refuse(place, kind)
        return None


def _is_long(number: Any) -> bool:
    return bool(
        abs(number) >= LONG_NUMBER and (isinstance(number, int) or float(number).is_integer())
    )


def _is_missing(value: Any) -> bool:
    pandas = sys.modules.get("pandas")
    return value is None or value is getattr(pandas, "NA", None) or (value != value) is True


def _field(place: Place, slots: list[_Slot], column: int, is_name: bool = False) -> Field:
    texts = [slot[0] for slot in slots]
    records = [slot[1] for slot in slots]
    return Field(place, texts, records, lambda at: ((column, slots[at][2]), slots[at][3]), is_name)


def _rename_keys(names: Iterable[tuple[Field, list[_Slot]]]) -> None:
    changes: dict[int, tuple[dict[Any, Any], dict[Any, str]]] = {}
    for field, slots in names:
        for index, name in field.edits.items():
            _, _, _, _, holder, key = slots[index]
            changes.setdefault(id(holder), (holder, {}))[1][key] = name
    for holder, new in changes.values():
        keys = renamed(list(holder), {at: new[key] for at, key in enumerate(holder) if key in new})
        values = list(holder.values())
        holder.clear()
        holder.update(zip(keys, values, strict=True))
