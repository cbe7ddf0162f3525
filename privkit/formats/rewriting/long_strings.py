"""Keeps the very long strings of a record away from its parser, which would copy each many times.

A format looks for them in the text's outline, and parses the rest with a short key for each.
"""

import io
import re
import secrets
import weakref
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import NamedTuple

from privkit.long_text import LongText

#: A string of more characters than this is long.
LONG = 1 << 19
_BLOCK = 1 << 20


class LongString(NamedTuple):
    start: int
    end: int
    text: LongText
    spell: Callable[[LongText], Iterable[str]]  # A new text as it would stand in this place.


def outline(text: str) -> str:
    """A text of the same length and syntax that takes one byte a character."""
    if text.isascii():
        return text
    return text.replace("\ufeff", " ").encode("latin-1", "replace").decode("latin-1")


def shows_in_outline(mark: str) -> bool:
    return outline(mark) != "?"


class Outlined(io.TextIOBase):
    """A file that gives its outline to be cut, and keeps the true text to be taken afterwards."""

    def __init__(self, file: io.TextIOBase, outline: Callable[[str], str]) -> None:
        self._file, self._outline = file, outline
        self._text = LongText()
        self._taken = 0

    def read(self, size: int | None = -1) -> str:
        assert size is not None
        return self._kept(self._file.read(size))

    def readline(self, size: int = -1) -> str:  # type: ignore[override]
        parts = []
        while size > 0:
            parts.append(self._kept(self._file.readline(min(size, _BLOCK))))
            size = 0 if len(parts[-1]) < _BLOCK or parts[-1].endswith("\n") else size - _BLOCK
        return "".join(parts)

    def take(self, length: int, *, is_long: bool) -> str | LongText:
        """The true text of the next `length` characters."""
        blocks = self._text.blocks(self._taken, self._taken + length)
        text = LongText(blocks) if is_long else "".join(blocks)
        self._taken += length
        self._text.forget(self._taken)
        return text

    def _kept(self, text: str) -> str:
        self._text.append(text)
        return self._outline(text)


class Lifted:
    """`rest` is the text with a key of `texts` in the place of each long string."""

    def __init__(self, text: LongText, strings: Iterable[LongString]) -> None:
        self._strings: dict[str, tuple[int, int, Callable[[LongText], Iterable[str]]]] = {}
        self.texts: dict[str, LongText] = {}
        parts, done = [], 0
        for start, end, content, spell in strings:
            # Its line breaks stay, so that later records keep their line numbers.
            key = new_key() + "\n" * sum(block.count("\n") for block in text.blocks(start, end))
            self._strings[key], self.texts[key] = (start, end, spell), content
            parts += [*text.blocks(done, start), key]
            done = end
        self.rest = "".join([*parts, *text.blocks(done)])
        self._as_read = {key: weakref.ref(content) for key, content in self.texts.items()}

    def put_back(self, edited: str, read_again: Callable[[], LongText]) -> Iterator[str]:
        """The edited rest with its long strings. One that did not change is spelt as it was.

        The text as it was is not held meanwhile, since editing is when memory peaks.
        """
        read_again = cache(read_again)
        done = 0
        for key, (start, end, spell) in self._strings.items():
            if (place := edited.find(key, done)) >= 0:  # Its column or its record may be gone.
                yield edited[done:place]
                text = self.texts.pop(key)
                yield from (
                    read_again().blocks(start, end) if self._as_read[key]() is text else spell(text)
                )
                done = place + len(key)
        yield edited[done:]


def new_key() -> str:
    return secrets.token_hex(16)


def blocks_of(text: LongText, outline: str, start: int, end: int, unit: str) -> Iterator[str]:
    """Blocks of a string that split no escape. `unit` matches an escape, or plain text."""
    for match in re.compile(f"(?:{unit}){{1,1024}}", re.DOTALL).finditer(outline, start, end):
        yield text[match.start() : match.end()]
