"""Where the records of a JSON file begin and end, when it is not one record a line."""

import json
import re
from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import count
from typing import Any

from privkit.errors import InputError
from privkit.formats import limits
from privkit.formats.json_values import BadJson, parse_at, parse_line, skip_space
from privkit.formats.text import Chunk, TextStream, count_lines

_RECORD_START = re.compile(r"[^ \t\r\n\ufeff,\]]")
_QUICK = json.JSONDecoder(strict=False)
_MOST_CHILDREN = 20_000  # In a chunk. Each key is a column, which takes kilobytes.
_MOST_OPEN = 8  # Each level parses the start of a huge value again.


def is_line_by_line(stream: TextStream) -> bool:
    """Whether each line is a record: people save arrays as .jsonl, and lines as .json."""
    first, _, rest = stream.sample.lstrip().partition("\n")
    if first.strip() in ("[", "{", "[{"):
        return False
    if first.startswith("[{") and (first.rstrip().endswith(",") or not rest.strip()):
        return False
    if stream.source.format == "jsonl":
        return True
    try:
        parse_line(first)
    except BadJson:
        return False
    return bool(rest.strip())


@dataclass(frozen=True)
class Children(Chunk):
    """Items of a long array, or members of a wide object, in a huge record. Commas lead them."""

    number: int  # The position of the first, from 1.


@dataclass(frozen=True)
class Frame(Chunk):
    """What a huge record has before, between or after its `Children`."""

    closing: str  # The brackets that are open at its end.


def document_chunks(stream: TextStream, size: int, *, opens_huge: bool = False) -> Iterator[Chunk]:
    """Cut a document between its records: a top-level array's items, or top-level values.

    With `opens_huge`, a huge record is also cut between the children of its large parts.
    """
    cutter = _Cutter(stream, size, opens_huge)
    if is_array(stream.sample):
        for _ in cutter.children("]"):
            yield from cutter.record()
        if cutter.mark():
            raise cutter.error(BadJson("broken JSON: more text follows the array", cutter.position))
    else:
        while cutter.mark():
            yield from cutter.record()
    yield from cutter.cut(Chunk)


def records_in(text: str, *, is_first: bool) -> Iterator[tuple[Any, int, int]]:
    """Each record of a chunk from `document_chunks`, with its start and end."""
    end = text.index("[") + 1 if is_first and is_array(text) else 0
    while start := _RECORD_START.search(text, end):
        value, end = parse_at(text, start.start())
        yield value, start.start(), end


def is_array(text: str) -> bool:
    return text.startswith("[", skip_space(text, 0))


class _Cutter:
    """Steps through a document. Where a record is opened depends on its text alone."""

    def __init__(self, stream: TextStream, size: int, opens_huge: bool) -> None:
        self._stream, self._size, self._opens_huge = stream, size, opens_huge
        self._text, self._has_ended = "", False
        self._dropped = 0  # Characters before `_text`. Only `position` is counted without them.
        self._start, self._line = 0, 1  # Of what is not cut off yet.
        self._record = 0  # From here on, text counts towards the limit of one record.
        self.position = 0

    @property
    def _here(self) -> int:
        return self._dropped + self.position

    def record(self) -> Iterator[Chunk]:
        if not self._passes_value(limits.HUGE_RECORD if self._opens_huge else None):
            yield from self.cut(Chunk)
            was_cut = yield from self._opened("")
            yield from self.cut(partial(Frame, closing="") if was_cut else Chunk)
        elif self._here - self._start >= self._size:
            yield from self.cut(Chunk)
        self._record = self._here

    def _opened(self, closing: str) -> Generator[Chunk, None, bool]:
        """Step over a large value. Says whether children in it were cut off as records."""
        mark, start = self.mark(), self._start
        if mark not in "[{" or len(closing) == _MOST_OPEN:
            self._passes_value(None)
            return False
        closing = ("]" if mark == "[" else "}") + closing
        run = None  # Makes the chunk of the children that end at `end`, if any wait.
        end = self._here + 1
        for number in self.children(closing[0]):
            if mark == "{":
                self._pass_key()
            is_record = mark == "[" or number > limits.WIDE_OBJECT
            if not self._passes_value(limits.HUGE_RECORD if is_record else limits.LARGE_PART):
                yield from self.cut(run, end) if run else ()
                run = None
                is_record &= not (yield from self._opened(closing))
            if is_record:
                if run is None:
                    yield from self.cut(partial(Frame, closing=closing), end)
                    run = partial(Children, number=number)
                self._record = self._here
                if self._here - self._start >= self._size or number % _MOST_CHILDREN == 0:
                    yield from self.cut(run)
                    run = None
            end = self._here
        yield from self.cut(run, end) if run else ()
        return self._start != start

    def children(self, closing: str) -> Iterator[int]:
        """Gives each child's number at its start, for the caller to step over it."""
        self.mark()
        self.position += 1
        if self.mark() != closing:
            for number in count(1):
                self.mark()
                yield number
                if self.mark() != ",":
                    break
                self.position += 1
        self._pass(closing, f"',' or '{closing}'")

    def mark(self) -> str:
        """Step over white space, to the character that this gives."""
        self.position = skip_space(self._text, self.position)
        while self.position == len(self._text) and self._read_more():
            self.position = skip_space(self._text, self.position)
        return self._text[self.position : self.position + 1]

    def cut(self, kind: Callable[[str, int], Chunk], end: int | None = None) -> Iterator[Chunk]:
        end = self._here if end is None else end
        if text := self._text[self._start - self._dropped : end - self._dropped]:
            yield kind(text, self._line)
        self._start, self._record, self._line = end, end, self._line + count_lines(text)

    def error(self, error: BadJson) -> InputError:
        before = self._text[self._start - self._dropped : error.position]
        return self._stream.source.error(error.cause, self._line + count_lines(before))

    def _pass_key(self) -> None:
        is_string = self.mark() == '"'
        self._passes_value(None)
        if not is_string:
            raise self.error(BadJson("broken JSON: a key needs double quotes", self.position))
        self._pass(":", "':'")
        self.mark()

    def _pass(self, mark: str, expected: str) -> None:
        if self.mark() != mark:
            raise self.error(BadJson(f"broken JSON: expecting {expected}", self.position))
        self.position += 1

    def _passes_value(self, longest: int | None) -> bool:
        """Step over a value, unless it has more characters than `longest`."""
        while True:
            try:
                end = parse_at(self._text, self.position, _QUICK)[1]
                if self._has_ended or len(self._text) - end > len("e-"):  # A number could go on.
                    is_short = longest is None or end - self.position <= longest
                    self.position = end if is_short else self.position
                    return is_short
            except BadJson as error:
                if self._has_ended or not _could_be_cut_short(error, self._text):
                    raise self.error(error) from None
                if longest is not None and len(self._text) - self.position > longest:
                    return False
            self._read_more()

    def _read_more(self) -> bool:
        record, start = self._record - self._dropped, self._start - self._dropped
        if len(self._text) - record > limits.RECORD_CHARACTERS:
            first = _RECORD_START.search(self._text, record)
            raise self.error(BadJson(limits.RECORD_TOO_LONG, first.start() if first else record))
        step = max(2 * self._size, min(len(self._text) - start, limits.RECORD_CHARACTERS // 4))
        more = self._stream.file.read(step)
        self._text, self._has_ended = self._text[start:] + more, not more
        self._dropped, self.position = self._start, self.position - start
        return bool(more)


def _could_be_cut_short(error: BadJson, text: str) -> bool:
    return "unterminated" in error.cause or len(text) - error.position < len("-Infinity") + 4
