"""Turns a batch's spans into counts and findings."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain
from operator import attrgetter

from privkit.scrubbing.results import Finding, Tally
from privkit.scrubbing.rewriting import in_reading_order
from privkit.scrubbing.walking.fields import Gathered
from privkit.scrubbing.walking.places import DROP, Place


def tally(gathered: Gathered) -> Tally:
    """A header belongs to no record and comes with every batch, so it is not counted."""
    counted = Tally(gathered.records, matched=gathered.matched())
    for place, has_values in gathered.places.items():
        if has_values and place.rule != DROP:
            counted.count(place.shown, {})
    for field in gathered.fields:
        if field.spans:
            spans = chain.from_iterable(filter(None, field.spans))
            counted.count(field.place.shown, Counter(map(attrgetter("label"), spans)))
    return counted


def findings(gathered: Gathered) -> list[list[Finding]]:
    by_record: list[list[Finding]] = [[] for _ in range(gathered.records)]
    for record, field, at, text, spans in in_reading_order(gathered.fields):
        column = _concrete_path(field.place, field.position(at)[1]) or None
        by_record[record] += [
            Finding(column, *span, text[span.start : span.end], field.is_name, text)
            for span in spans
        ]
    return by_record


def _concrete_path(place: Place, indices: Sequence[int]) -> str:
    """`messages[2].content` for `messages[].content`."""
    if not indices or place.parent is None:
        return place.shown
    if place.name is None:
        return f"{_concrete_path(place.parent, indices[:-1])}[{indices[-1]}]"
    return f"{_concrete_path(place.parent, indices)}.{place.shown_name}"
