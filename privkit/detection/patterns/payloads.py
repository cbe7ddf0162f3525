"""Stretches of base64 or hexadecimal, and the text that they hold."""

import binascii
import string
import zlib
from collections.abc import Iterator
from contextlib import suppress

from privkit.detection import labels
from privkit.detection.lexicon import compiled
from privkit.detection.patterns.scanning import Page, Rule
from privkit.detection.spans import Span

_ALPHABET = string.ascii_letters + string.digits + "+/_-"
_STANDARD = bytes.maketrans(b"-_", b"+/")
_SIGN = r"[\w+/-]"
_FULL_LINE = rf"{_SIGN}{{56,80}}+\r?\n[ \t>]{{0,20}}+(?!--)(?={_SIGN}++={{0,2}}(?![^\r\n\"'<]))"
# Hashes, one a line, are not one run.
_RUN = rf"(?:(?![\da-fA-F]++\s)(?:{_FULL_LINE})++)?{_SIGN}++={{0,2}}"
_HEXADECIMAL = r"(?:0x)?((?=\d*[a-fA-F])(?:[\da-fA-F]{2})++|(?:3\d)++)"
_PLAIN = r"[A-Z]?[^A-Z]*|[A-Z\s_-]*"  # a word, a number, a constant, a sequence of bases
_DECLARED = r"(?is)transfer-encoding: base64\b.{0,400}\Z"
_JUNK = r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ufffd]"

_SHORTEST = 12
_LONGEST_READ = 1 << 16  # characters, before and after decoding
_LONGEST_KEY = 1400  # characters; no hash, public key or signature in common use is longer
_MOST_INFLATION = 32


def _find(page: Page, ends: list[int]) -> Iterator[Span]:
    """Each run, as an ATTACHMENT until the engine has read it."""
    text, done = page.plain, 0
    for end in ends:
        if end - 1 > done:
            start = done + len(text[done : end - 1].rstrip(_ALPHABET))
            run = compiled(_RUN).match(text, start)
            done = run.end() if run else end
            written = page.text[start:done]
            if written.isascii() and _may_be_encoded(written):
                yield Span(start, done, labels.ATTACHMENT, 0.9)


def _may_be_encoded(run: str) -> bool:
    if compiled(_HEXADECIMAL).fullmatch(run):
        return len(run) >= 20
    return not compiled(_PLAIN).fullmatch(run)


def contents(page: Page, run: Span) -> Iterator[tuple[Span, str | None]]:
    """The run, or those of its parts that are encoded, each with its text or None for a file."""
    written = page.plain[run.start : run.end]
    if len(written) > _LONGEST_READ and labels.ATTACHMENT in page.settings.thresholds:
        yield run, None
        return
    raw = _decoded(written)
    is_packed = raw.startswith((b"\x1f\x8b\x08", b"\x78\x9c", b"\x78\xda", b"\x78\x01"))
    if text := _as_text(_inflated(raw) if is_packed else raw):
        yield run, text
    elif len(written) > _LONGEST_KEY or raw.startswith(b"\x1f\x8b\x08") or _is_declared(page, run):
        yield run, None
    else:  # a step of a path, or what follows a prefix such as `token_`
        for part in compiled(rf"[^/_\s>-]{{{_SHORTEST},}}").finditer(
            page.plain, run.start, run.end
        ):
            if part[0] != written and (text := _as_text(_decoded(part[0]))):
                yield run._replace(start=part.start(), end=part.end()), text


def _is_declared(page: Page, run: Span) -> bool:
    before = page.before(run.start, 440)
    return "64" in before and bool(compiled(_DECLARED).search(before))


def _decoded(run: str) -> bytes:
    if digits := compiled(_HEXADECIMAL).fullmatch(run):
        return bytes.fromhex(digits[1])
    signs = run.encode().translate(_STANDARD, b" \t\r\n>=")
    return binascii.a2b_base64(signs[: len(signs) - (len(signs) % 4 == 1)] + b"==")


def _inflated(raw: bytes) -> bytes:
    """What gzip or zlib packed, or nothing if that is damaged or too long to read."""
    with suppress(zlib.error):
        stream = zlib.decompressobj(zlib.MAX_WBITS | 32)
        content = stream.decompress(raw, min(_MOST_INFLATION * len(raw), _LONGEST_READ))
        if stream.eof and not stream.unused_data:
            return content
    return b""


def _as_text(raw: bytes) -> str:
    """The bytes as text, or nothing. A long text may be in Latin-1, or a record's binary fields."""
    is_wide = raw[1::2].count(0) > 0.4 * len(raw)
    decoded = raw.decode("utf-16-le" if is_wide else "utf-8", "replace")
    text, junk = compiled(_JUNK).subn("\n", decoded)
    return text if junk <= max(len(text) - 20, 0) // 4 else ""


# Hyperscan is quickest when a trigger starts with a rare character, as a capital is.
_BASE64_END = r"[A-Z][A-Za-z\d+]{8,}(?:=|[A-Za-z\d+]{5}(?:[^A-Za-z\d+]|\z))"

RULES = (Rule(labels.ALL, rf"{_BASE64_END}|[\da-f]{{20}}(?:[^\da-f]|\z)", _find),)
