"""Plain text: a record a line, or one record, whole or in excerpts."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from privkit.formats.rewriting import long_strings
from privkit.formats.rewriting.long_strings import LongString
from privkit.formats.rewriting.pieces import LEFT_OUT, Editor, TextPiece
from privkit.formats.text import Chunk, readable_lines
from privkit.long_text import LongText

_LINE = re.compile(r"[^\r\n]+")


@dataclass(frozen=True, kw_only=True)
class Lines(TextPiece):
    def edited(self, text: str, editor: Editor) -> str:
        lines, places = readable_lines(Chunk(text, self.line), self.encoding, editor.reject)
        contents = [line.rstrip("\r\n") for line in lines]
        endings = [line[len(content) :] for line, content in zip(lines, contents, strict=True)]
        edited = zip(editor.texts(contents, places), endings, strict=True)
        return "".join([new + ending for new, ending in edited if new is not LEFT_OUT])

    def long_strings(self, text: LongText, outline: str) -> Iterator[LongString]:
        for start, end in (line.span() for line in _LINE.finditer(outline)):
            if end - start > long_strings.LONG:
                yield LongString(start, end, LongText(text.blocks(start, end)), LongText.blocks)


@dataclass(frozen=True, kw_only=True)
class WholeText(TextPiece):
    def edited(self, text: str, editor: Editor) -> str:
        [new] = editor.texts([text], [self.line])
        return "" if new is LEFT_OUT else str(new)


@dataclass(frozen=True, kw_only=True)
class Excerpt(TextPiece):
    """A part of a text too long for one piece. What lies outside `start:end` is context."""

    start: int
    end: int
    opening: str = field(repr=False)  # The start of the whole text.
