"""Cuts a file of any format into pieces."""

import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from typing import Any

from privkit.formats import delimited, json_documents, locations
from privkit.formats.kinds import COLUMNAR, DELIMITED
from privkit.formats.rewriting import long_strings
from privkit.formats.rewriting.json_parts import DocumentPieces
from privkit.formats.rewriting.json_records import JsonLines
from privkit.formats.rewriting.long_strings import Outlined
from privkit.formats.rewriting.pieces import Piece
from privkit.formats.rewriting.plain_text import Excerpt, Lines, WholeText
from privkit.formats.rewriting.rows import DelimitedRows
from privkit.formats.sources import Source
from privkit.formats.text import Chunk, TextStream, count_lines, open_text, require_readable
from privkit.long_text import LongText

# In these, a text's bytes are the same wherever it stands, so its place in the file is known.
_SEEKABLE_ENCODINGS = ("utf-8", "utf-16-le", "utf-16-be", "cp125", "iso8859", "ascii")


@dataclass(frozen=True)
class Windows:
    """Plain text is one record, cut at multiples of `size` with `margin` characters of context."""

    size: int
    margin: int


def cut(
    source: Source, size: int, *, windows: Windows | None, compression: str | None
) -> Iterator[Piece]:
    """At least one piece, each of about `size` bytes. Where they part depends on the file alone.

    Without `windows`, each line of plain text is a record. `compression` is that of the output.
    """
    if source.format in COLUMNAR:
        from privkit.formats.rewriting.batches import cut_batches

        yield from cut_batches(source, size, compression)
    elif source.format == "xlsx":
        from privkit.formats.rewriting.workbook import cut_workbook

        yield from cut_workbook(source, size, compression)
    else:
        is_by_line = source.format == "jsonl" or (source.format == "text" and not windows)
        with open_text(source, follow=is_by_line) as stream:
            common = {"source": source, "compression": compression, "encoding": stream.encoding}
            if source.format == "text" and windows:
                length = max(size // windows.size, 1) * windows.size
                yield from _excerpts(stream, length, windows.margin, common)
            else:
                yield from _records(stream, size, common)


class _Places:
    """Follows where in the stored file each text lies, for as long as that can be known."""

    def __init__(self, stream: TextStream) -> None:
        self.stream, location = stream, stream.source.location
        is_seekable = stream.encoding.name.startswith(_SEEKABLE_ENCODINGS) and not (
            stream.bytes.compression or locations.is_stream(location) or locations.is_web(location)
        )
        self.offset = len(stream.encoding.mark) if is_seekable else None

    def of(self, text: str | LongText, unshared: int | None = None) -> dict[str, Any]:
        """A piece's fields. The next text starts after this one, or after `unshared` characters."""
        start, encoding = self.offset, self.stream.encoding.name
        if start is not None:
            size = checksum = 0
            with suppress(UnicodeEncodeError):  # It holds bytes that did not decode.
                for block in [text] if isinstance(text, str) else text.blocks():
                    data = block.encode(encoding)
                    size, checksum = size + len(data), zlib.crc32(data, checksum)
                step = size if unshared is None else len(text[:unshared].encode(encoding))
                self.offset = start + step
                return {"stored_at": (start, size, checksum), "bytes_read": start + size}
        self.offset = None
        return {"bytes_read": self.stream.bytes.stored.count}


def _records(stream: TextStream, size: int, common: dict[str, Any]) -> Iterator[Piece]:
    places = _Places(stream)
    layout = delimited.guess_layout(stream) if stream.source.format in DELIMITED else None
    is_outlined = layout is None or long_strings.shows_in_outline(layout.dialect.delimiter)
    file = Outlined(stream.file, long_strings.outline if is_outlined else str)
    kind_of, chunks = _chunks(replace(stream, file=file), layout, size)
    for index, chunk in enumerate(chain([next(chunks, Chunk("", 1))], chunks)):
        is_long = is_outlined and len(chunk.text) > size + long_strings.LONG
        text = file.take(len(chunk.text), is_long=is_long)
        place = places.of(text)
        yield kind_of(chunk, text)(
            **common,
            **place,
            text=None if is_long and "stored_at" in place else text,
            is_long=is_long,
            line=chunk.line,
            is_first=index == 0,
            ends_in_a_lull=not text and stream.bytes.stored.is_paused,
        )


def _chunks(
    stream: TextStream, layout: delimited.Layout | None, size: int
) -> tuple[Callable[[Chunk, str | LongText], Callable[..., Piece]], Iterator[Chunk]]:
    """What gives each chunk's kind of piece, and the chunks."""
    if layout:
        rows = partial(DelimitedRows, layout=layout)
        return lambda *_: rows, stream.lines(size, layout.dialect.open_from)
    if stream.source.format == "text":
        return lambda *_: Lines, stream.lines(size)
    if json_documents.is_line_by_line(stream):
        return lambda *_: JsonLines, stream.lines(size)
    stream.bytes.stored.stop_following()
    chunks = json_documents.document_chunks(stream, size, opens_huge=True)
    return DocumentPieces(stream.source).kind_of, chunks


def _excerpts(
    stream: TextStream, length: int, margin: int, common: dict[str, Any]
) -> Iterator[Piece]:
    places = _Places(stream)
    text = opening = stream.file.read(margin)
    start, line = 0, 1
    while True:
        end = start + length
        text += stream.file.read(end + margin - len(text))
        require_readable(Chunk(text, line), stream.source, stream.encoding)
        unshared = max(end - margin, 0)
        fields = {**common, **places.of(text, unshared), "text": text, "line": line}
        if start == 0 and len(text) <= end:
            yield WholeText(**fields, is_first=True)
        else:
            own_end = min(end, len(text))
            yield Excerpt(**fields, start=start, end=own_end, is_first=start == 0, opening=opening)
        if len(text) <= end:
            return
        text, start, line = text[unshared:], end - unshared, line + count_lines(text[:unshared])
