"""Reads and checks labelled documents."""

import json
from collections.abc import Iterable, Mapping
from contextlib import suppress
from os import PathLike
from typing import Any, NamedTuple

from privkit.detection import Span
from privkit.detection.names.external import USUAL_LABELS
from privkit.errors import InputError
from privkit.formats import ReadOptions, open_table

Gold = str | PathLike[str] | Iterable[Mapping[str, Any]]

SHAPE = '{"text": "...", "spans": [{"start": 0, "end": 3, "label": "PERSON"}]}'
OTHER = "OTHER"  # neither has to go nor is wrong to remove
_ALIASES = {
    **{theirs: OTHER if ours == "O" else ours for theirs, ours in USUAL_LABELS.items()},
    "DATE": "DATE_TIME",
    "NAME": "PERSON",
    "EMAIL": "EMAIL_ADDRESS",
    "PHONE": "PHONE_NUMBER",
}


class Document(NamedTuple):
    place: str  # what a message or the page calls it
    text: str
    spans: list[Span]


def read_gold(gold: Gold, reading: ReadOptions) -> list[Document]:
    name, records = "the gold", gold
    if isinstance(records, str | PathLike):
        table = open_table(records, reading, columns=["text", "spans"])
        name, records = table.name, table.read().to_pylist()
    documents = [_document(f"{name}, record {n}", record) for n, record in enumerate(records, 1)]
    if not any(document.spans for document in documents):
        raise InputError(f"{name} has no labelled span; each record is {SHAPE}")
    return documents


def _document(place: str, record: Any) -> Document:
    fields = _fields(record)
    text, entries = fields.get("text"), fields.get("spans")
    if isinstance(entries, str):  # a text format gives nested values as JSON
        with suppress(ValueError):
            entries = json.loads(entries)
    if not isinstance(text, str) or not isinstance(entries, list):
        raise InputError(f"{place}: a record needs a text and a list of spans, as in {SHAPE}")
    spans = []
    for number, entry in enumerate(map(_fields, entries), 1):
        start, end, label = entry.get("start"), entry.get("end"), entry.get("label")
        if type(start) is not int or type(end) is not int or not isinstance(label, str):
            raise InputError(f"{place}: span {number} needs a whole start and end, and a label")
        if not 0 <= start < end <= len(text):
            raise InputError(
                f"{place}: span {number} does not lie within the text's {len(text):,} code points"
            )
        label = label.strip().upper()
        spans.append(Span(start, end, _ALIASES.get(label, label), 1.0))
    return Document(place, text, spans)


def _fields(value: Any) -> dict[str, Any]:
    pairs = value.items() if isinstance(value, Mapping) else ()
    return {str(key).strip().lower(): item for key, item in pairs}
