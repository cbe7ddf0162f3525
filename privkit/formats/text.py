"""A text file as a series of chunks that each hold whole records."""

import codecs
import io
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from privkit.formats import limits
from privkit.formats.encodings import Encoding, declared_encoding, guess_encoding
from privkit.formats.sources import ByteStream, Source

_SAMPLE_BYTES = 1 << 18
_WITHIN_QUOTES = '"\n'
_CONTROL = re.compile(r"[\0-\x06\x0e-\x19]")
_BINARY_STARTS = (b"%PDF-", b"PK\x03\x04", b"PAR1\x15", b"ARROW1\0", b"SQLite format 3\0")
_LINE = re.compile(r"[^\r\n]*+(?:\r\n?|\n)|[^\r\n]++")
_UNDECODED = re.compile(r"[\udc80-\udcff]")
_PASTED_UTF16 = re.compile(r"(?:\0[^\0]){4}")
_WINDOWS_1252 = {
    0xDC00 + byte: bytes([byte]).decode("cp1252", "replace") for byte in range(128, 256)
}


@dataclass(frozen=True)
class Chunk:
    text: str = field(repr=False)
    line: int  # The number of its first line.


@dataclass(frozen=True)
class TextStream:
    source: Source
    encoding: Encoding
    sample: str = field(repr=False)  # The start of the text, left unread.
    file: io.TextIOBase
    bytes: ByteStream
    guessed: bool

    def readable(self, chunk: Chunk) -> Chunk:
        """The chunk with no undecoded byte in it, or an error."""
        if not self.guessed:
            return Chunk(with_windows_1252(chunk.text), chunk.line)
        require_readable(chunk, self.source, self.encoding)
        return chunk

    def lines(
        self, size: int, open_from: Callable[[str, int], int | None] | None = None
    ) -> Iterator[Chunk]:
        """Whole lines, about `size` characters at a time.

        `open_from(text, start)` tells where a field begins that the text leaves unfinished. An
        empty chunk tells that a pipe which is followed has nothing more for now.
        """
        line, stored = 1, self.bytes.stored
        while (text := self._read_lines(size, line)) or stored.is_paused:
            if open_from and (start := open_from(text, 0)) is not None:
                place = line + count_lines(text[:start])
                text = "".join(
                    [text, *self._rest_of_row(size, open_from, place, len(text) - start)]
                )
            yield Chunk(text, line)
            line += count_lines(text)
            stored.is_paused &= bool(text)

    def _rest_of_row(
        self, size: int, open_from: Callable[[str, int], int | None], line: int, length: int
    ) -> Iterator[str]:
        """Lines until no quote is open. The open field starts at `line` and has `length` so far."""
        step = 0  # A row usually ends within a line or two.
        while length <= limits.RECORD_CHARACTERS:
            more = self._read_lines(step, line)
            yield more
            start = open_from(_WITHIN_QUOTES + more, 0)
            if start is None or not more:
                return
            length = length + len(more) if start == 0 else len(more) - start
            step = min(2 * step + 256, size)
        raise self.source.error(f"a quote is open and {limits.RECORD_TOO_LONG}", line)

    def _read_lines(self, size: int, line: int) -> str:
        text = self.file.read(size)
        rest = self.file.readline(limits.RECORD_CHARACTERS + 1)
        if len(rest) > limits.RECORD_CHARACTERS:
            raise self.source.error(limits.RECORD_TOO_LONG, line + count_lines(text))
        return text + rest


@contextmanager
def open_text(source: Source, *, guess: bool = True, follow: bool = False) -> Iterator[TextStream]:
    """Without `guess`, nothing past the first bytes has a say in how the file is read."""
    with source.open(follow=follow) as stream:
        head = stream.head()
        encoding = declared_encoding(source, head)
        if head.startswith(_BINARY_STARTS) or (encoding is None and guess and _is_binary(head)):
            raise source.error(f"it holds binary data, not {source.format}")
        encoding = encoding or (guess_encoding(source, head) if guess else Encoding())
        errors = "surrogateescape" if guess or encoding.name == "utf-8" else "replace"
        stream.read(len(encoding.mark))
        try:
            decoder = codecs.getincrementaldecoder(encoding.name)(errors)
            sample = decoder.decode(head[len(encoding.mark) : _SAMPLE_BYTES])
            with io.TextIOWrapper(stream, encoding.name, errors, newline="") as file:
                yield TextStream(source, encoding, sample, file, stream, guess)
        except UnicodeDecodeError:
            raise source.error(_not_in(encoding)) from None


def count_lines(text: str) -> int:
    return text.count("\n") or text.count("\r")


def split_lines(text: str) -> list[str]:
    """Lines with their endings. Unlike str.splitlines, only CR and LF end one."""
    lines = text.splitlines(keepends=True)
    if all(line[-1] in "\r\n" for line in lines[:-1]):
        return lines
    return _LINE.findall(text)


def find_unreadable(text: str, encoding: Encoding) -> tuple[int, str] | None:
    """The place and the cause, if the text holds something that no detector could read."""
    if not _encodes(text) and (match := _UNDECODED.search(text)):
        return match.start(), _not_in(encoding)
    if "\0" in text and (match := _PASTED_UTF16.search(text)):
        return match.start(), "binary data or text in another encoding starts here"
    return None


def require_readable(chunk: Chunk, source: Source, encoding: Encoding) -> None:
    if fault := find_unreadable(chunk.text, encoding):
        raise source.error(fault[1], chunk.line + count_lines(chunk.text[: fault[0]]))


def readable_lines(
    chunk: Chunk, encoding: Encoding, reject: Callable[[str, int], None]
) -> tuple[list[str], Sequence[int]]:
    """The lines and their numbers, without those that `reject` is told of."""
    lines = split_lines(chunk.text)
    if not find_unreadable(chunk.text, encoding):
        return lines, range(chunk.line, chunk.line + len(lines))
    kept = {}
    for number, line in enumerate(lines, chunk.line):
        if fault := find_unreadable(line, encoding):
            reject(fault[1], number)
        else:
            kept[number] = line
    return list(kept.values()), list(kept)


def with_windows_1252(text: str) -> str:
    """Read each byte that was not UTF-8 as Windows-1252, whatever the rest of the file holds."""
    if _encodes(text):
        return text
    return _UNDECODED.sub(lambda match: _WINDOWS_1252[ord(match[0])], text)


def _encodes(text: str) -> bool:
    try:
        return text.isascii() or bool(text.encode())
    except UnicodeEncodeError:
        return False


def _is_binary(head: bytes) -> bool:
    start = head[:4096].decode("latin-1")
    return len(_CONTROL.findall(start)) > 2 + len(start) // 20


def _not_in(encoding: Encoding) -> str:
    return f"the bytes are not {encoding.name} text; give --encoding if the file has another"
