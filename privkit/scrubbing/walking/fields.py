"""A batch as the engine sees it: for each place, the texts that stand there."""

import datetime
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any, Literal

from privkit.detection import Span
from privkit.errors import InputError
from privkit.scrubbing.walking.column_checks import check_required, check_rules
from privkit.scrubbing.walking.places import Layout, Place

Kind = Literal["number", "date", "timestamp"]
#: A text's rank in reading order within its record, and its index in each list around it.
Position = tuple[tuple[int, ...], tuple[int, ...]]

#: A whole number this long may be a card or a phone, whatever its header says.
LONG_NUMBER = 10**8
_SAMPLED_NUMBERS = 64
_CHECKSUM_SCORE = 0.8


@dataclass(slots=True, eq=False)
class Field:
    """The texts at one place. Finding fills in `spans`, and rewriting `edits`."""

    place: Place
    texts: Sequence[str | None]
    #: The record of each text, in ascending order.
    records: Sequence[int]
    position: Callable[[int], Position]
    #: The texts are the key of `place` itself, once for each object that has it.
    is_name: bool = False
    spans: list[Sequence[Span] | None] = field(default_factory=list)
    edits: dict[int, str] = field(default_factory=dict)

    def rewritten(self) -> list[str | None]:
        return list(map(self.edits.get, range(len(self.texts)), self.texts))


@dataclass(slots=True)
class Gathered:
    """What the walkers have taken out of one batch."""

    layout: Layout
    #: Whether typed values of a kind are read as text at a place.
    reads: Callable[[Place, Kind], bool]
    #: The spans of texts at a place, each taken alone.
    find_alone: Callable[[Place, Sequence[str]], Sequence[Sequence[Span]]]
    records: int = 0
    fields: list[Field] = field(default_factory=list)
    #: Every place, scanned or not, in the order met. False if it held only `[]` or `{}`.
    places: dict[Place, bool] = field(default_factory=dict)
    subjects: dict[int, str] = field(default_factory=dict)
    #: A table's header, which is rewritten as a record of its own.
    names: list[Field] = field(default_factory=list)
    has_schema: bool = False
    #: Restoring has nothing to fear from values that it cannot read.
    skips_unreadable: bool = False

    def refuse(self, place: Place, what: str) -> None:
        if not self.skips_unreadable:
            where = f"column {place.shown!r}" if place.shown else "the input"
            raise InputError(
                f"{where} holds {what}, which cannot be scanned: keep or drop it by name"
            )

    def check_left_numbers(self, place: Place, numbers: Any) -> None:
        """Stop if most long numbers in a typed column that its header leaves are identifiers.

        Scrubbing it unasked would change its type in some batches and not in others.
        `numbers` is a NumPy array.
        """
        long_numbers = numbers[numbers >= LONG_NUMBER] if numbers.itemsize >= 4 else numbers[:0]
        step = len(long_numbers) // _SAMPLED_NUMBERS + 1
        sample = list(dict.fromkeys(map(as_text, long_numbers[::step].tolist())))
        shaped = [spans[0] for spans in self.find_alone(place, sample) if spans]
        # A large amount can have a phone's shape, but amounts differ in length.
        is_uniform = 2 * len(long_numbers) > len(numbers) and len(set(map(len, sample))) == 1
        found = [span.label for span in shaped if is_uniform or span.score >= _CHECKSUM_SCORE]
        if 2 * len(found) > len(sample):
            raise InputError(
                f"column {place.shown!r} holds numbers that look like {found[0]} values: "
                "give it the rule `scrub` in a policy's `columns`, or keep or drop it by name"
            )

    def add(
        self,
        place: Place,
        texts: Sequence[str | None],
        records: Sequence[int],
        position: Callable[[int], Position],
    ) -> Field:
        self.fields.append(added := Field(place, texts, records, position))
        return added

    def add_subjects(self, records: Iterable[int], texts: Iterable[str | None]) -> None:
        pairs = zip(records, texts, strict=True)
        self.subjects.update((record, text) for record, text in pairs if text)

    def add_names(self, places: Sequence[Place]) -> Callable[[], list[str]]:
        """Take the names of a table's columns or a struct's fields. The result gives new ones."""
        names = [place.name or "" for place in places]
        flagged = {
            at: Field(place, [place.name], [0], in_column(len(self.names) + at), is_name=True)
            for at, place in enumerate(places)
            if place.name_spans
        }
        self.names += flagged.values()
        return lambda: renamed(names, {at: f.edits[0] for at, f in flagged.items() if f.edits})

    def matched(self) -> list[str]:
        """The paths, as the user wrote them, of the chosen, ruled and subject columns met."""
        if not self.layout.has_paths:
            return []
        above = (each for place in self.places for each in _upward(place))
        return list(dict.fromkeys(path for place in above for path in place.named_as))

    def check_columns(self) -> None:
        layout = self.layout
        if layout.has_paths:
            matched, met = set(self.matched()), [place.shown for place in self.places]
            check_required([*(layout.columns or ()), layout.subject], matched, met)
            if self.has_schema:
                check_rules(layout.rules, matched, met)


def in_column(rank: int) -> Callable[[int], Position]:
    return lambda _: ((rank,), ())


def renamed(names: Sequence[Any], new: dict[int, str]) -> list[Any]:
    """`names` with those in `new` replaced, and numbered where they would collide."""
    result = list(names)
    taken = {name for at, name in enumerate(names) if at not in new}
    last: dict[str, int] = {}
    for at in sorted(new):
        name = new[at]
        while name in taken:
            last[new[at]] = last.get(new[at], 1) + 1
            name = f"{new[at]}_{last[new[at]]}"
        taken.add(name)
        result[at] = name
    return result


def as_text(value: object) -> str:
    """A typed value as a person would write it: a phone number held as a float has no `.0`."""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, Decimal):
        return format(value, "f")
    if isinstance(value, datetime.datetime) and not value.tzinfo:
        return str(value).removesuffix(" 00:00:00")
    return str(value)


def _upward(place: Place | None) -> Iterable[Place]:
    while place is not None:
        yield place
        place = place.parent
