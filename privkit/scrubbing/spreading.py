"""A name found in one text of a record goes from the record's other texts too."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import compress
from typing import NamedTuple

from privkit.detection import Cell, Detector, Span
from privkit.detection.normalising import normalise
from privkit.scrubbing.walking.fields import Field

_WORD = re.compile(r"[^\W\d_]+")
# A longer text nearly always holds some name's word, so it is not worth looking.
_LONGEST_SIFTED = 200


class Distinct(NamedTuple):
    """A field's distinct texts, and the spans of those that have any."""

    field: Field
    texts: Sequence[str]
    hits: dict[str | None, Sequence[Span]]


def spread(detector: Detector, fields: Sequence[Distinct]) -> None:
    """The detector is asked only about records with both a name and a text that could repeat it."""
    names = [_names(each, detector.spreading_labels) for each in fields]
    if not any(names):
        return
    may_mention = _sieve(name for by_text in names for found in by_text.values() for name in found)
    targets = [_targets(each, may_mention) for each in fields]
    if not any(targets):
        return
    wanted = _records(fields, names) & _records(fields, targets)
    members: defaultdict[int, list[tuple[Field, int, Cell]]] = defaultdict(list)
    for (field, _, _), sources, open_texts in zip(fields, names, targets, strict=True):
        column = field.place.column
        cells: dict[str | None, Cell] = {t: Cell(t, column) for t in (*sources, *open_texts)}
        if cells:
            field.spans = field.spans or [None] * len(field.texts)
            for at in compress(range(len(field.texts)), map(cells.__contains__, field.texts)):
                if field.records[at] in wanted:
                    members[field.records[at]].append((field, at, cells[field.texts[at]]))
    _spread_in_records(detector, (record for record in members.values() if len(record) > 1))


def _spread_in_records(
    detector: Detector, records: Iterable[list[tuple[Field, int, Cell]]]
) -> None:
    known: dict[tuple[Cell, ...], Sequence[Sequence[Span]]] = {}
    for record in records:
        cells = tuple([cell for _, _, cell in record])
        if (after := known.get(cells)) is None:
            before = [field.spans[at] or () for field, at, _ in record]
            after = known[cells] = detector.spread(cells, before)
        for (field, at, _), spans in zip(record, after, strict=True):
            if spans and not field.is_name:
                field.spans[at] = spans


def _names(distinct: Distinct, labels: Collection[str]) -> dict[str, set[str]]:
    """The names in each text that has any."""
    return {
        text: names
        for text, spans in distinct.hits.items()
        if text and (names := {text[s.start : s.end] for s in spans if s.label in labels})
    }


def _sieve(names: Iterable[str]) -> Callable[[str], bool]:
    """A test that every text passes in which a word of one of `names` could recur."""
    import ahocorasick

    words = ahocorasick.Automaton(ahocorasick.STORE_LENGTH)
    for name in set(names):
        parts = _WORD.findall(_folded(name))
        for word in [part for part in parts if len(part) > 1] or parts:  # An initial never recurs.
            words.add_word(word)
    if not len(words):
        return lambda text: False
    words.make_automaton()
    return lambda text: len(text) > _LONGEST_SIFTED or any(words.iter(_folded(text)))


def _folded(text: str) -> str:
    return normalise(text).text.casefold().replace("\u0307", "")  # İ folds to i and a dot.


def _targets(distinct: Distinct, may_mention: Callable[[str], bool]) -> set[str]:
    """Keys are never targets: they stay alike in every record, whatever names it holds."""
    if distinct.field.is_name:
        return set()
    return set(filter(may_mention, _not_covered(distinct)))


def _not_covered(distinct: Distinct) -> Iterator[str]:
    for text in distinct.texts:
        spans = distinct.hits.get(text)
        if (spans[0].end - spans[0].start < len(text)) if spans else _has_word(text):
            yield text


def _has_word(text: str) -> bool:
    return len(text) > _LONGEST_SIFTED or _WORD.search(text) is not None


def _records(fields: Sequence[Distinct], chosen: Sequence[Collection[str]]) -> set[int]:
    """The records that have one of a field's chosen texts."""
    records: set[int] = set()
    for (field, _, _), texts in zip(fields, chosen, strict=True):
        if texts:
            records.update(compress(field.records, map(texts.__contains__, field.texts)))
    return records
