"""Parsing and spelling JSON without losing anything."""

import json
import re
from typing import Any

from privkit.formats import limits
from privkit.formats.text import Chunk, count_lines

_NOT_SPACE = re.compile(r"[^ \t\r\n\ufeff]")
_HABITS: dict[str | tuple[str, ...], str] = {
    ("//", "/*", "#"): "it cannot have comments",
    "```": "it is within Markdown's code fence",
    "'": "its strings need double quotes",
}


class BadJson(Exception):
    """Carries no text of the record, as the standard error does."""

    def __init__(self, cause: str, position: int) -> None:
        super().__init__(cause, position)
        self.cause, self.position = cause, position

    def within(self, chunk: Chunk) -> tuple[str, int]:
        """The cause and the line, for `Source.error`."""
        return self.cause, chunk.line + count_lines(chunk.text[: self.position])


class SpeltFloat(float):
    """A number that remembers its digits, so that 1.10 is written back as 1.10."""

    __slots__ = ("spelling",)

    def __init__(self, spelling: str) -> None:
        self.spelling = spelling


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """A repeated key gets trailing spaces, since a value that was dropped would go unscanned."""
    members = dict(pairs)
    if len(members) == len(pairs):
        return members
    members = {}
    repeats: dict[str, int] = {}
    for key, value in pairs:
        distinct = key
        while distinct in members:
            repeats[key] = repeats.get(key, 0) + 1
            distinct = key + format(repeats[key], "b").replace("1", " ").replace("0", "\t")
        members[distinct] = value
    return members


_EXACT = json.JSONDecoder(object_pairs_hook=_object, parse_float=SpeltFloat, strict=False)


def parse_at(text: str, start: int, decoder: json.JSONDecoder = _EXACT) -> tuple[Any, int]:
    """The value that starts here, and where it ends."""
    try:
        value, end = decoder.raw_decode(text, start)
    except json.JSONDecodeError as error:
        cause = error.msg.removesuffix(" at").removesuffix(" starting")
        cause = _habit_at(text, error.pos) or cause[0].lower() + cause[1:]
        raise BadJson(f"broken JSON: {cause}", error.pos) from None
    except RecursionError:
        raise BadJson(limits.TOO_DEEP, start) from None
    except ValueError:
        raise BadJson("a number has too many digits", start) from None
    if end - start > 2 * limits.NESTING and _is_too_deep(value):
        raise BadJson(limits.TOO_DEEP, start)
    return value, end


def _habit_at(text: str, position: int) -> str | None:
    """What people put in JSON that it does not allow."""
    if re.search(r",\s*[]}]\Z", text[max(position - 200, 0) : position + 1]):
        return "a comma follows the last item"
    return next((name for start, name in _HABITS.items() if text.startswith(start, position)), None)


def parse_line(line: str) -> Any:
    value, end = parse_at(line, 0 if line[:1] == "{" else skip_space(line, 0))
    if line[end:].strip(" \t\r\n"):
        raise BadJson("broken JSON: more text follows the value", end)
    return value


def is_empty_line(line: str) -> bool:
    return skip_space(line, 0) == len(line)


def skip_space(text: str, start: int) -> int:
    match = _NOT_SPACE.search(text, start)
    return match.start() if match else len(text)


def _is_too_deep(value: Any) -> bool:
    level = [value]
    for _ in range(limits.NESTING):
        level = [
            child
            for parent in level
            if isinstance(parent, dict | list)
            for child in (parent.values() if isinstance(parent, dict) else parent)
            if isinstance(child, dict | list)
        ]
        if not level:
            return False
    return True


def spell(value: Any, *, ascii_only: bool = False, spaced: bool = True) -> str:
    """A value as JSON, with each number in its own digits."""
    comma, colon = (", ", ": ") if spaced else (",", ":")

    def text_of(item: Any) -> str:
        if isinstance(item, SpeltFloat):
            return item.spelling
        if isinstance(item, dict):
            members = (text_of(key) + colon + text_of(child) for key, child in item.items())
            return f"{{{comma.join(members)}}}"
        if isinstance(item, list):
            return f"[{comma.join(map(text_of, item))}]"
        return json.dumps(item, ensure_ascii=ascii_only)

    return text_of(value)
