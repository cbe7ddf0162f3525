"""JSON records as the rows of a table."""

from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from privkit.formats import json_documents, json_values
from privkit.formats.json_values import BadJson
from privkit.formats.sources import Source
from privkit.formats.text import Chunk, TextStream, split_lines

_BATCH_CHARACTERS = 1 << 20


def records(stream: TextStream) -> Iterator[list[dict[str, Any]]]:
    """The file's objects, a batch at a time."""
    if json_documents.is_line_by_line(stream):
        for chunk in map(stream.readable, stream.lines(_BATCH_CHARACTERS)):
            yield list(_lines(chunk, stream.source))
        return
    batches = filter(None, _in_document(stream))
    first = list(islice(batches, 2))
    if list(map(len, first)) == [1] and not json_documents.is_array(stream.sample):
        first = [_rows_within(first[0][0], stream.source)]
    yield from chain(first, batches)


def cell(value: Any) -> str | None:
    """A value as text. Half a surrogate pair, which Arrow cannot hold, becomes a question mark."""
    if value is None:
        return None
    text = value if isinstance(value, str) else json_values.spell(value)
    return text if text.isascii() else text.encode(errors="replace").decode()


def _in_document(stream: TextStream) -> Iterator[list[dict[str, Any]]]:
    chunks = json_documents.document_chunks(stream, _BATCH_CHARACTERS)
    for index, chunk in enumerate(map(stream.readable, chunks)):
        try:
            found = list(json_documents.records_in(chunk.text, is_first=index == 0))
            yield [_object(value, start) for value, start, _ in found]
        except BadJson as error:
            raise stream.source.error(*error.within(chunk)) from None


def _rows_within(document: dict[str, Any], source: Source) -> list[dict[str, Any]]:
    """The rows of a file that is one object, such as `{"count": 2, "data": [{...}, {...}]}`."""
    nested = [value for value in document.values() if isinstance(value, dict | list)]
    tables = [
        value
        for value in nested
        if isinstance(value, list) and value and all(isinstance(row, dict) for row in value)
    ]
    if len(tables) == 1:
        return tables[0]
    if nested:
        raise source.error(
            "it is one JSON object with no single list of records in it; "
            'save the table as such a list, in pandas with orient="records"'
        )
    return [document]


def _lines(chunk: Chunk, source: Source) -> Iterator[dict[str, Any]]:
    for number, line in enumerate(split_lines(chunk.text), chunk.line):
        try:
            if not json_values.is_empty_line(line):
                yield _object(json_values.parse_line(line), 0)
        except BadJson as error:
            raise source.error(error.cause, number) from None


def _object(value: Any, position: int) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise BadJson("a table's record must be a JSON object", position)
    return value
