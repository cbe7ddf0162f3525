"""JSON and JSON Lines. Only a key or value that changed is spelt anew."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

from privkit.formats import json_documents, json_values
from privkit.formats.json_values import BadJson
from privkit.formats.rewriting import long_strings
from privkit.formats.rewriting.long_strings import LongString
from privkit.formats.rewriting.pieces import LEFT_OUT, Editor, TextPiece
from privkit.formats.text import Chunk, count_lines, readable_lines, require_readable
from privkit.long_text import LongText

_TOKEN = re.compile(r'("(?:[^"\\]++|\\.)*+"|[\w.+-]++)', re.DOTALL)
_NOT_ASCII = re.compile(r"[^\0-\x7f]")
_ESCAPED_LETTER = re.compile(r"\\u(?!00[0-7])...")
_STRING_UNIT = r"[^\\]{1,64}|(?:\\u[dD][89abAB]..)?\\u....|\\."
# A string up to its last quote, if it has one; then that quote, unless the string is a key.
_STRING = r'"((?:[^"\\%s]++|\\.)*+)(?:("(?!\s*:))|"?)'


@dataclass(frozen=True, kw_only=True)
class JsonLines(TextPiece):
    def edited(self, text: str, editor: Editor) -> str:
        lines, numbers = readable_lines(Chunk(text, self.line), self.encoding, editor.reject)
        values, indices = [], []
        for index, line in enumerate(lines):
            try:
                values.append(json_values.parse_line(line))
                indices.append(index)
            except BadJson as error:
                if not json_values.is_empty_line(line):
                    editor.reject(error.cause, numbers[index])
                    lines[index] = ""
        places = [numbers[index] for index in indices]
        spelt = respelt([lines[index] for index in indices], values, places, editor.values)
        for index, new in zip(indices, spelt, strict=True):
            lines[index] = new or ""
        return "".join(lines)

    def long_strings(self, text: LongText, outline: str) -> Iterator[LongString]:
        return _long_strings(text, outline, re.finditer(_STRING % r"\r\n", outline))


@dataclass(frozen=True, kw_only=True)
class JsonDocument(TextPiece):
    """Some items of a top-level array, or some top-level values, with the text between them."""

    def edited(self, text: str, editor: Editor) -> str:
        chunk = Chunk(text, self.line)
        require_readable(chunk, self.source, self.encoding)
        try:
            records = list(json_documents.records_in(text, is_first=self.is_first))
        except BadJson as error:
            raise self.source.error(*error.within(chunk)) from None
        places, line, counted = [], self.line, 0
        for _, start, _ in records:
            line, counted = line + count_lines(text[counted:start]), start
            places.append(line)
        texts = [text[start:end] for _, start, end in records]
        values = [value for value, _, _ in records]
        spelt = respelt(texts, values, places, partial(self.edited_values, editor))
        parts, position = [], 0
        for (_, start, end), new in zip(records, spelt, strict=True):
            # A null for a record left out keeps the commas right, wherever its neighbours are.
            parts += [text[position:start], new or "null"]
            position = end
        return "".join(parts) + text[position:]

    def edited_values(self, editor: Editor, values: list[Any], places: list[int]) -> list[Any]:
        return editor.values(values, places)

    def long_strings(self, text: LongText, outline: str) -> Iterator[LongString]:
        return _long_strings(text, outline, re.finditer(_STRING % "", outline))


def _long_strings(
    text: LongText, outline: str, strings: Iterable[re.Match[str]]
) -> Iterator[LongString]:
    for string in strings:
        start, end = string.span(1)
        if end - start <= long_strings.LONG or not string[2] or outline.find("\n", start, end) >= 0:
            continue
        blocks = long_strings.blocks_of(text, outline, start, end, _STRING_UNIT)
        try:
            content = LongText(json.loads(f'"{block}"', strict=False) for block in blocks)
        except ValueError:
            continue  # Parsing its record will say what is wrong.
        escaped = _escaping_like(text.blocks(start, end))
        yield LongString(start, end, content, partial(_spelt_in_blocks, escaped))


def _spelt_in_blocks(escaped: Callable[[str], str], new: LongText) -> Iterator[str]:
    return (escaped(json_values.spell(block)[1:-1]) for block in new.blocks())


def respelt(
    texts: list[str],
    values: list[Any],
    places: list[int],
    edit: Callable[[list[Any], list[int]], list[Any]],
) -> list[str | None]:
    """The new text of each value, or None if it is left out."""
    leaves = [_leaves(value, []) for value in values]  # The editor changes values in place.
    return [
        None if new is LEFT_OUT else _saying(text, before, new)
        for text, before, new in zip(texts, leaves, edit(values, places), strict=True)
    ]


def _saying(text: str, before: list[Any], new: Any) -> str:
    """The text of one value, changed to say `new` and otherwise as it was."""
    after = _leaves(new, [])
    if before == after:
        return text
    if len(before) != len(after):  # A policy dropped fields.
        escapes = _ESCAPED_LETTER.search(text) is not None
        spelt = json_values.spell(new, ascii_only=escapes, spaced='": ' in text)
        return spelt + text[len(text.rstrip()) :]
    parts = _TOKEN.split(text)
    for index, (was, now) in enumerate(zip(before, after, strict=True)):
        if was is not now and was != now:
            token, like = json_values.spell(now), parts[2 * index + 1]
            parts[2 * index + 1] = _escaping_like([like])(token) if "\\" in like else token
    return "".join(parts)


def _leaves(value: Any, found: list[Any]) -> list[Any]:
    """Keys and plain values, in the order of the text."""
    if type(value) is dict:
        for key, child in value.items():
            if type(child) is str:
                found += key, child
            else:
                found.append(key)
                _leaves(child, found)
    elif type(value) is list:
        for child in value:
            _leaves(child, found)
    else:
        found.append(value)
    return found


def _escaping_like(like: Iterable[str]) -> Callable[[str], str]:
    """Gives new JSON the optional escapes that the blocks of the old had."""
    bare: set[str] = set()
    escapes_letters, slashes, escaped_slashes, last = False, 0, 0, ""
    for block in like:
        bare.update("" if block.isascii() else block)
        escapes_letters = escapes_letters or _ESCAPED_LETTER.search(last + block) is not None
        slashes += block.count("/")
        escaped_slashes += (last[-1:] + block).count("\\/")
        last = block[-5:]

    def escaped(token: str) -> str:
        if escapes_letters:
            token = _NOT_ASCII.sub(
                lambda m: m[0] if m[0] in bare else json.dumps(m[0])[1:-1], token
            )
        return token.replace("/", "\\/") if slashes == escaped_slashes > 0 else token

    return escaped
