"""A workbook's texts in portions that workers share. Each gives back only what changed."""

import itertools
import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import IO, Any, Self, TypeVar

from privkit.errors import InputError
from privkit.formats import headers, locations, workbooks
from privkit.formats.compression import compress
from privkit.formats.headers import Heading
from privkit.formats.rewriting.pieces import LEFT_OUT, Editor, Piece
from privkit.formats.rewriting.rows import NO_HEADER, edited_title
from privkit.formats.rewriting.workbook.building import Changes, build
from privkit.formats.rewriting.workbook.reading import OldBook, OldSheet, read_book
from privkit.formats.sources import Source

K = TypeVar("K")
V = TypeVar("V")

_COST_OF_A_CELL = 8  # In bytes of text.


@dataclass(frozen=True, kw_only=True)
class Portion:
    """Some of one sheet's texts. Rows go by their numbers."""

    sheet: int
    heading: Heading = field(repr=False)
    titles: dict[int, list[Any]] = field(default_factory=dict, repr=False)
    records: dict[int, list[Any]] | None = field(default=None, repr=False)
    comments: dict[str, tuple[str, int]] = field(default_factory=dict, repr=False)
    asides: dict[str, int] = field(default_factory=dict, repr=False)


@dataclass(frozen=True, kw_only=True)
class WorkbookPiece(Piece):
    portion: Portion
    whole: tuple[OldBook, list[Portion]] | None = field(repr=False)

    def for_worker(self) -> Self:
        return replace(self, whole=None)

    def rewrite(self, editor: Editor) -> bytes:
        portion = self.portion
        editor.unit = f"sheet {portion.sheet + 1}, row"
        heading = portion.heading
        if heading.names is None and heading.width and self.source.options.header is None:
            editor.note(NO_HEADER)
        dropped = editor.dropped(heading.names, heading.width)
        asides = editor.margins(list(portion.asides), list(portion.asides.values()))
        changes = {
            "dropped": sorted(dropped),
            "rows": list(_changed_rows(portion, dropped, editor)),
            "comments": [
                editor.margins([text], [row])[0] for text, row in portion.comments.values()
            ],
            "clean": [new == old for new, old in zip(asides, portion.asides, strict=True)],
        }
        return json.dumps(changes).encode()

    def join(self, parts: Iterable[bytes], file: IO[bytes]) -> list[str]:
        assert self.whole is not None
        book, portions = self.whole
        sheets = [Changes() for _ in book.sheets]
        for part, portion in zip(map(json.loads, parts), portions, strict=True):
            changes = sheets[portion.sheet]
            changes.dropped = set(part["dropped"])
            changes.rows |= {
                row: None if cells is None else dict(cells) for row, cells in part["rows"]
            }
            changes.comments |= zip(portion.comments, part["comments"], strict=True)
            changes.clean |= set(itertools.compress(portion.asides, part["clean"]))
        try:
            with self.source.without_echo():
                data, remarks = build(book, sheets)
        except InputError as error:
            raise self.source.error(str(error)) from None
        file.write(compress(data, self.compression))
        return remarks


def cut_workbook(source: Source, size: int, compression: str | None) -> Iterator[WorkbookPiece]:
    book = read_book(source)
    portions = [
        portion
        for index, sheet in enumerate(book.sheets)
        for portion in _portions(index, sheet, source, size)
    ]
    stored = (
        0
        if locations.is_stream(source.location)
        else locations.size_and_version(source.location)[0]
    )
    for done, portion in enumerate(portions, 1):
        yield WorkbookPiece(
            source=source,
            compression=compression,
            bytes_read=(stored or 0) * done // len(portions),
            portion=portion,
            whole=(book, portions),
        )


def _portions(index: int, sheet: OldSheet, source: Source, size: int) -> Iterator[Portion]:
    numbers = list(sheet.rows)
    sample = [_texts(sheet.rows[number]) for number in numbers[: headers.SAMPLE_ROWS]]
    heading = headers.find_heading(sample, source.options.header)
    titles: dict[int, list[Any]] = {}
    records: dict[int, list[Any]] = {}
    for position, (number, row) in enumerate(sheet.rows.items()):
        is_record = position >= heading.rows and not _is_header(row, heading)
        (records if is_record else titles)[number] = row
    part = partial(Portion, sheet=index, heading=heading)
    for rows in _batched(records, size):
        yield part(titles=titles, records=rows)
        titles = {}
    yield from (part(comments=some) for some in _batched(sheet.comments(), size) if some)
    yield from (part(asides=some) for some in _batched(sheet.asides(), size))


def _batched(items: dict[K, V], size: int) -> Iterator[dict[K, V]]:
    """At least one dict, each with about `size` bytes of text."""
    batch: dict[K, V] = {}
    held = 0
    for key, value in items.items():
        if held >= size:
            yield batch
            batch, held = {}, 0
        batch[key] = value
        texts = value if isinstance(value, list | tuple) else [key]
        held += sum(_COST_OF_A_CELL + (len(text) if type(text) is str else 0) for text in texts)
    yield batch


def _changed_rows(
    portion: Portion, dropped: set[int], editor: Editor
) -> Iterator[tuple[int, list[tuple[int, str]] | None]]:
    """The new texts of each row by their old positions, or None for a row that is left out."""
    heading = portion.heading
    for number, row in portion.titles.items():
        texts = _texts(row)
        if _is_header(row, heading):
            new = editor.header(texts, number, is_doubtful=heading.is_doubtful)
        else:
            new = edited_title(texts, number, editor)
        yield number, [(at, text) for at, text in enumerate(new) if text != texts[at]]
    if portion.records is None:
        return
    copies = list(map(list, portion.records.values()))
    every_column = not editor.has_columns(heading.names)
    edited = editor.rows(heading.names, copies, list(portion.records), every_column=every_column)
    for (number, row), new_row in zip(portion.records.items(), edited, strict=True):
        if new_row is LEFT_OUT:
            yield number, None
        elif new_row != row:
            kept = (at for at in range(len(row)) if at not in dropped)
            pairs = zip(kept, new_row, strict=True)
            yield number, [(at, cell) for at, cell in pairs if cell != row[at]]


def _is_header(row: Sequence[Any], heading: Heading) -> bool:
    return len(row) == len(heading.names or ()) and heading.is_repeated_in(_texts(row))


def _texts(row: Sequence[Any]) -> list[str]:
    return list(map(workbooks.text_of, row))
