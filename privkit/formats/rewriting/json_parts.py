"""A huge JSON record, such as `{"tickets": [...]}`, in pieces that can each be edited alone."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from privkit.formats import json_values
from privkit.formats.json_documents import Children, Frame
from privkit.formats.json_values import BadJson, parse_at, skip_space
from privkit.formats.rewriting.json_records import JsonDocument, respelt
from privkit.formats.rewriting.pieces import LEFT_OUT, Editor, Piece
from privkit.formats.sources import Source
from privkit.formats.text import Chunk, count_lines, require_readable
from privkit.long_text import LongText

OPENED = "a huge record was read as many, so a name found in one was not looked for in the others"
_CANNOT_DROP = "a large part of a huge record cannot be dropped whole; drop the fields in it"
# A child that no policy changes. It shows where the opening that completes a frame ends.
_SEAM = "[[[[]]]]"

#: The way to an array or an object, from the outside in. None is a step into an array.
_Keys = tuple[str | None, ...]


@dataclass(frozen=True, kw_only=True)
class _Within(JsonDocument):
    """The editor is shown each value under its keys, so that paths and headers apply."""

    keys: _Keys = field(repr=False)

    def edited_values(self, editor: Editor, values: list[Any], places: list[int]) -> list[Any]:
        for key in reversed(self.keys):
            values = [[value] if key is None else {key: value} for value in values]
        values = editor.values(values, places)
        for _ in self.keys:
            if not all(values):
                raise self.source.error(_CANNOT_DROP)
            values = [value if value is LEFT_OUT else _last_child(value) for value in values]
        return values


@dataclass(frozen=True, kw_only=True)
class _Members(_Within):
    number: int

    def edited(self, text: str, editor: Editor) -> str:
        require_readable(Chunk(text, self.line), self.source, self.encoding)
        try:
            leads, texts, values, places = map(list, zip(*self._members(text), strict=True))
        except BadJson as error:
            raise self.source.error(*error.within(Chunk(text, self.line))) from None
        spelt = respelt(texts, values, places, partial(self.edited_values, editor))
        kept = [(lead, new[1:-1]) for lead, new in zip(leads, spelt, strict=True) if new]
        return "".join(lead + member for lead, member in kept if member)

    def edited_values(self, editor: Editor, values: list[Any], places: list[int]) -> list[Any]:
        keys = [next(iter(value)) for value in values]
        values = super().edited_values(editor, values, places)
        for number, (key, value) in enumerate(zip(keys, values, strict=True), self.number):
            if value is not LEFT_OUT and value and key not in value:
                new, child = value.popitem()
                value[editor.key_apart(new, number)] = child
        return values

    def _members(self, text: str) -> Iterator[tuple[str, str, dict[str, Any], int]]:
        """Each one's comma, its text and its value as an object of their own, and its line."""
        done, line = 0, self.line
        while done < len(text):
            start = skip_space(text, text.index(",", done) + 1)
            key, end = parse_at(text, start)
            value, end = parse_at(text, skip_space(text, text.index(":", end) + 1))
            lead, member = text[done:start], text[start:end]
            yield lead, f"{{{member}}}", {key: value}, line + count_lines(lead)
            done, line = end, line + count_lines(lead + member)


@dataclass(frozen=True, kw_only=True)
class _Around(JsonDocument):
    """A frame, made a whole value by the brackets and keys that are open at its ends."""

    opening: str = field(repr=False)
    closing: str

    def edited(self, text: str, editor: Editor) -> str:
        editor.note(OPENED)
        edited = super().edited(self.opening + text + self.closing, editor)
        if self.opening and _SEAM not in edited:
            raise self.source.error(_CANNOT_DROP)
        start = edited.find(_SEAM) + len(_SEAM) if self.opening else 0
        return edited[start : len(edited) - len(self.closing)]

    def edited_values(self, editor: Editor, values: list[Any], places: list[int]) -> list[Any]:
        values = editor.values(values, places)
        if values[0] is LEFT_OUT:
            raise self.source.error("a bad record around others cannot be skipped", self.line)
        return values


class DocumentPieces:
    """Follows what is open, from chunk to chunk of one document."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._opening = ""
        self._keys: _Keys = ()
        self._is_array = True

    def kind_of(self, chunk: Chunk, text: str | LongText) -> Callable[..., Piece]:
        if isinstance(chunk, Children):
            if self._is_array:
                return partial(_Within, keys=(*self._keys, None))
            return partial(_Members, keys=self._keys, number=chunk.number)
        if not isinstance(chunk, Frame):
            return JsonDocument
        opening, self._opening, self._keys = self._opening, "", ()
        if chunk.closing:
            self._follow(opening + str(text) + chunk.closing, chunk)
        return partial(_Around, opening=opening, closing=chunk.closing)

    def _follow(self, completed: str, frame: Frame) -> None:
        try:
            value = json_values.parse_line(completed)
        except BadJson as error:
            raise self._source.error(error.cause, frame.line) from None
        for _ in frame.closing[1:]:
            self._opening += _opening(value)
            self._keys += (next(reversed(value)) if isinstance(value, dict) else None,)
            value = _last_child(value)
        self._is_array = isinstance(value, list)
        self._opening += _opening(value if self._is_array else {**value, "": None}) + _SEAM


def _opening(value: Any) -> str:
    """Up to the last child. Earlier keys come too, so that later ones that collide are numbered."""
    if isinstance(value, list):
        return "["
    keys = ":{},".join(json_values.spell(key, ascii_only=True) for key in value)
    return "{" + keys.replace("]", r"\u005d") + ":"


def _last_child(value: Any) -> Any:
    return next(reversed(value.values() if isinstance(value, dict) else value))
