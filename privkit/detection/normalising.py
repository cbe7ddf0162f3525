"""Undo what hides an identifier from a pattern, and map offsets back to the original."""

import codecs
import html
import re
import unicodedata
from array import array
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple, cast

from privkit.detection.mail_encodings import decode_bytes, mail_escapes

#: What `fold` writes for a letter of a script without case. It is no word character, because
#: such scripts put no space between a word and a number.
CASELESS = "\x7f"

_MAX_NESTING = 3  # JSON inside JSON inside a URL
Edit = tuple[int, int, str]

_ESCAPE = re.compile(
    r"(?=[\\%&\x1b])(?:"
    r"(?P<colour>\x1b\[[\d;]{0,20}[mK])"
    r"|(?P<path>(?:(?<=\b[A-Za-z]:)\\(?![\\\"]|[nrt](?![a-z]))|\\(?=Users\\))[^\s\"]*+)"
    r"|(?P<unicode>\\u[dD][89abAB][\da-fA-F]{2}\\u[dD][c-fC-F][\da-fA-F]{2}|\\u[\da-fA-F]{4})"
    r"|\\(?:U00|u\{)(?P<point>0?[\da-fA-F]{2,5})(?:\}|(?<=U00.{6}))"
    r"|(?P<octal>\\3[0-6][0-7](?:\\2[0-7][0-7]){1,3})"
    r"|(?P<bytes>(?:\\x[c-fC-F][\da-fA-F](?:\\x[89abAB][\da-fA-F]){1,3}|\\x[\da-fA-F]{2})"
    r"|(?<=[A-Za-z])(?:%|\\')[c-fC-F][\da-fA-F](?!%[89abAB])"  # Latin-1, in a URL or in RTF
    r"|%[c-fC-F][\da-fA-F](?:%[89abAB][\da-fA-F]){1,3}|%[2-7][\da-fA-F]|%0[9aAdD])"
    r"|(?P<letter>\\(?![nrt][a-z]{2,12}\{)[nrt\"'/\\])"  # but not TeX's \textbf{
    r"|(?P<entity>&(?:#\d{1,7}|#[xX][\da-fA-F]{1,6}|[A-Za-z]{2,8});))"
)
_DOMAIN_ACCOUNT = re.compile(
    r"(?:(?:^|\n)[^\"'\n]*|(?i:user|name|login|account|\bas)\W{1,4})\b[A-Z][A-Z\d-]+\Z"
)
_ESCAPED_LETTERS = {"n": "\n", "r": "\r", "t": "\t"}
_NO_ESCAPE_MARKS = str.maketrans("", "", "\\x%'")
# UTF-8 that was read as Windows-1252: RenÃ©e.
_MISREAD_BYTES = {bytes([n]).decode("cp1252", "ignore") or chr(n): n for n in range(0x80, 0xC0)}
_MISREAD = re.compile(f"[\xc3-\xc5][{''.join(_MISREAD_BYTES)}](?:(?<=[a-zA-Z]..)|(?=[a-z]))")
_DISARMED = re.compile(r"\[[.:@]\]")
_NOT_ASCII = re.compile(r"[^\x00-\x7f]+")
_DECOMPOSED = re.compile(r"[^\W\d][\u0300-\u036f\u3099\u309a]{1,4}")

_LOOK_ALIKES = {
    **dict.fromkeys("\u2010\u2011\u2012\u2013\u2043\u2212\ufe63", "-"),
    **dict.fromkeys("\u2018\u2019\u02bc\u2032", "'"),
    **dict.fromkeys("\u201c\u201d\u201e\u2033", '"'),
    **dict.fromkeys("\u2028\u2029\x85", "\n"),
    **dict.fromkeys("\u034f\u20e3\ufe0e\ufe0f", ""),
    "\u2024": ".",
}
_STAND_INS = dict(zip("ßøØłŁđĐðıæÆœŒþ°№§•●〒", "soOlLdDdiaAoOto#$**\x02", strict=True))


class Translation(dict[int, str]):
    """A table for `str.translate` that fills itself from a function of one character."""

    def __init__(self, convert: Callable[[str], str]) -> None:
        self._convert = convert

    def __missing__(self, code: int) -> str:
        converted = self[code] = self._convert(chr(code))
        return converted


class _OffsetMap(NamedTuple):
    """The stretches that one round of edits wrote, and those that they replaced."""

    starts: "array[int]"
    ends: "array[int]"
    old_starts: "array[int]"
    old_ends: "array[int]"

    def back(self, start: int, end: int) -> tuple[int, int]:
        return self.origin(start)[0], self.origin(end - 1)[1]

    def forth(self, start: int, end: int) -> tuple[int, int]:
        return _OffsetMap(*self[2:], *self[:2]).back(start, end)

    def origin(self, position: int) -> tuple[int, int]:
        edit = bisect_right(self.starts, position) - 1
        if edit >= 0:
            if position < self.ends[edit]:
                return self.old_starts[edit], self.old_ends[edit]
            position += self.old_ends[edit] - self.ends[edit]
        return position, position + 1


@dataclass(slots=True)
class Normalised:
    """A text in clean form, with the way back."""

    text: str
    maps: tuple[_OffsetMap, ...] = ()

    def original(self, start: int, end: int) -> tuple[int, int]:
        """The original offsets of `text[start:end]`. They never split an escape."""
        for offsets in reversed(self.maps):
            start, end = offsets.back(start, end)
        return start, end

    def locate(self, start: int, end: int) -> tuple[int, int]:
        """The offsets in `text` of a stretch of the original."""
        for offsets in self.maps:
            start, end = offsets.forth(start, end)
        return start, end

    def apply(self, edits: Iterable[Edit]) -> bool:
        """Make edits that come in order. Says whether there were any."""
        offsets = _OffsetMap(array("q"), array("q"), array("q"), array("q"))
        parts: list[str] = []
        copied, length = 0, 0
        for start, end, replacement in edits:
            parts += (self.text[copied:start], replacement)
            length += start - copied
            if end - start != 1 or len(replacement) != 1:
                offsets.starts.append(length)
                offsets.ends.append(length + len(replacement))
                offsets.old_starts.append(start)
                offsets.old_ends.append(end)
            length += len(replacement)
            copied = end
        if parts:
            self.text = "".join([*parts, self.text[copied:]])
        if offsets.starts:
            self.maps += (offsets,)
        return bool(parts)


def normalise(text: str) -> Normalised:
    """Decode escapes, drop invisible characters, and give look-alikes their ASCII form."""
    clean = Normalised(text)
    for _ in range(_MAX_NESTING):
        text = clean.text
        may_hold_escape = "\\" in text or "%" in text or "&" in text or "\x1b" in text
        if not (may_hold_escape and clean.apply(_escapes(text))):
            break
    if "=" in clean.text:
        clean.apply(mail_escapes(clean.text))
    if "[.]" in clean.text:  # how security reports disarm an address
        clean.apply((*m.span(), m[0][1]) for m in _DISARMED.finditer(clean.text))
    if not clean.text.isascii():
        clean.apply(_misread(clean.text))
        clean.apply(_odd_characters(clean.text))
        if not unicodedata.is_normalized("NFC", clean.text):
            found = _DECOMPOSED.finditer(clean.text)
            clean.apply((*m.span(), unicodedata.normalize("NFC", m[0])) for m in found)
    return clean


def fold(text: str) -> str:
    """An ASCII text of the same length: accents dropped, other letters as Q, q or CASELESS."""
    return text if text.isascii() else text.encode("ascii", "privkit.fold").decode("ascii")


def base_letter(character: str) -> str:
    """The character without its accent."""
    base = unicodedata.normalize("NFD", character)[0]
    return _STAND_INS.get(base, base) if base < "\u0530" else character


def _escapes(text: str) -> Iterator[Edit]:
    marks = (position for mark in "\\%&\x1b" if (position := text.find(mark)) >= 0)
    for match in _ESCAPE.finditer(text, min(marks)):
        decoded = _decode(match)
        if decoded != match[0]:
            yield match.start(), match.end(), decoded


def _decode(match: re.Match[str]) -> str:
    escape = match[0]
    match match.lastgroup:
        case "colour":
            return ""
        case "unicode":
            return bytes.fromhex(escape.replace("\\u", "")).decode("utf-16-be", "replace")
        case "point":
            return chr(int(match["point"], 16))
        case "octal":
            return decode_bytes(bytes(int(code, 8) for code in escape.split("\\")[1:]))
        case "bytes":
            return decode_bytes(bytes.fromhex(escape.translate(_NO_ESCAPE_MARKS)))
        case "entity":
            return html.unescape(escape)
        case "letter" if not _is_domain_account(match):
            return _ESCAPED_LETTERS.get(escape[1], escape[1])
    return escape


def _is_domain_account(escape: re.Match[str]) -> bool:
    r"""Whether this is the backslash of CORP\nsmith, outside quotes or after a label."""
    text, start, end = escape.string, escape.start(), escape.end()
    if not (text[start - 1 : start].isupper() and text[end : end + 1].islower()):
        return False
    return bool(_DOMAIN_ACCOUNT.search(text[max(start - 200, 0) : start]))


def _misread(text: str) -> Iterator[Edit]:
    for match in _MISREAD.finditer(text) if "Ã" in text or "Å" in text or "Ä" in text else ():
        yield *match.span(), decode_bytes(bytes([ord(match[0][0]), _MISREAD_BYTES[match[0][1]]]))


def _odd_characters(text: str) -> Iterator[Edit]:
    for run in _NOT_ASCII.finditer(text):
        if run[0].translate(_CLEAN) != run[0]:
            for position, character in enumerate(run[0], run.start()):
                if (clean := _CLEAN[ord(character)]) != character:
                    yield position, position + 1, clean


def _clean(character: str) -> str:
    if character in _LOOK_ALIKES:
        return _LOOK_ALIKES[character]
    category = unicodedata.category(character)
    if category == "Cf":
        return ""
    if category == "Cs":
        return "\ufffd"
    if category == "Nd":
        return str(unicodedata.digit(character))
    # Full NFKC would glue a footnote's ² or a ™ to the word before it.
    is_variant = unicodedata.decomposition(character).startswith(("<wide>", "<small>"))
    if is_variant or category in ("Lu", "Ll", "Lo", "Zs"):
        return unicodedata.normalize("NFKC", character)
    return character


def _fold(character: str) -> str:
    base = _STAND_INS.get(character) or base_letter(character)
    if base.isascii():
        return base
    category = unicodedata.category(character)
    if category == "Lu":
        return "Q"
    if category == "Ll" or "\u0300" <= character <= "\u036f":
        return "q"
    return CASELESS if category[0] in "LM" else "$" if category == "Sc" else "\x01"


def _fold_run(error: UnicodeError) -> tuple[str, int]:
    run = cast(UnicodeEncodeError, error)
    return run.object[run.start : run.end].translate(_FOLDED), run.end


_CLEAN = Translation(_clean)
_FOLDED = Translation(_fold)
# The codec skips ASCII stretches far faster than a regular expression or `translate` can.
codecs.register_error("privkit.fold", _fold_run)
