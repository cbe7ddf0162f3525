"""Reads a value under the name that stands beside it, as in {"key": "ssn", "value": "…"}."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from privkit.detection import Detector
from privkit.scrubbing.walking.fields import Field
from privkit.scrubbing.walking.places import Place

_VALUE_WORDS = ("answer", "response", "v", "val")
_NAME_WORDS = frozenset(
    {"attribute", "field", "k", "key", "label", "name", "property", "question", "system", "type"}
    | {"attribute_name", "field_name", "meta_key"}
)
_LONGEST_NAME = 80

#: A record, and the index in each list around a text.
_Spot = tuple[int, tuple[int, ...]]


def split_by_neighbour(
    detector: Detector, fields: Sequence[Field]
) -> tuple[list[Field], Callable[[], None]]:
    """`fields`, with one part of a field of values for each name that tells what they are.

    The function that comes with them hands the parts' spans back to their fields.
    """
    holders = {field.place.parent for field in fields if _holds_values(field)}
    names: defaultdict[Place | None, dict[_Spot, str]] = defaultdict(dict)
    for field in fields:
        if field.place.parent in holders and _word(field) in _NAME_WORDS:
            names[field.place.parent].update(_telling_names(detector, field))
    parts = {
        field: list(_parts(field, names[field.place.parent]))
        for field in fields
        if names.get(field.place.parent) and _holds_values(field)
    }

    def hand_back() -> None:
        for field, its_parts in parts.items():
            field.spans = [None] * len(field.texts)
            for part, indices in its_parts:
                for at, spans in zip(indices, part.spans, strict=False):
                    field.spans[at] = spans

    return [part for field in fields for part, _ in parts.get(field, [(field, [])])], hand_back


def _word(field: Field) -> str:
    return "" if field.is_name else (field.place.name or "").lower().replace(" ", "_")


def _holds_values(field: Field) -> bool:
    word = _word(field)
    return word in _VALUE_WORDS or word.endswith("value")


def _telling_names(detector: Detector, field: Field) -> Iterator[tuple[_Spot, str]]:
    short = (name for name in set(field.texts) if name and len(name) <= _LONGEST_NAME)
    if telling := set(filter(detector.column_label, short)):
        yield from (
            (_spot(field, at), name) for at, name in enumerate(field.texts) if name in telling
        )


def _parts(field: Field, names: dict[_Spot, str]) -> Iterator[tuple[Field, list[int]]]:
    by_name: defaultdict[str | None, list[int]] = defaultdict(list)
    for at in range(len(field.texts)):
        by_name[names.get(_spot(field, at))].append(at)
    for name, indices in by_name.items():
        place = replace(field.place, path=name) if name else field.place
        texts, records = [field.texts[at] for at in indices], [field.records[at] for at in indices]
        yield replace(field, place=place, texts=texts, records=records), indices


def _spot(field: Field, at: int) -> _Spot:
    return field.records[at], field.position(at)[1]
