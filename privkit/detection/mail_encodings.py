"""The encodings of raw email: quoted-printable bodies and encoded words in headers."""

import binascii
import re
from collections.abc import Iterator
from contextlib import suppress

_UTF8 = r"=[C-F][\dA-F](?:(?:=\r?\n)?=[89AB][\dA-F]){1,3}"
# An equals sign is common in other text, so only what an encoder writes is read as an escape.
_ENCODED = re.compile(
    r"=(?:\?(?P<charset>[\w-]{1,20})\?(?P<method>[BbQq])\?(?P<word>[^\s?]{1,200})\?="
    rf"|(?P<utf8>{_UTF8[1:]})"
    r"|(?P<byte>3D|(?:20|09)(?=\r?\n)|0[AD]|(?:2E|40|A0|[C-F][\dA-F])(?![\dA-Z]))"
    r"|(?P<wrap>\r?\n))"
)
_EVIDENCE = re.compile(rf"=(?:{_UTF8[1:]}|3D\"|20\r?\n|\r?\n(?:(?<=[^\n]{{74}}\n))(?=[^\n]* ))")
_SPLIT_VALUE = re.compile(r"(?:@[\w.-]*=\r?\n[a-z.]|\d=\r?\n\d)\Z")


def mail_escapes(text: str) -> Iterator[tuple[int, int, str]]:
    """The start, end and meaning of each escape."""
    is_encoded = None
    for match in _ENCODED.finditer(text):
        start, end = match.span()
        if match["word"]:
            with suppress(ValueError, LookupError):  # it only looked like one
                yield start, end, _word(match)
            continue
        if is_encoded is None:
            is_encoded = "quoted-printable" in text or bool(_EVIDENCE.search(text))
        if is_encoded or (match["wrap"] and _SPLIT_VALUE.search(text, max(start - 60, 0), end + 1)):
            yield start, end, decode_bytes(binascii.a2b_qp(match[0]))


def decode_bytes(raw: bytes) -> str:
    """The character that an escape's bytes stand for, in UTF-8 or else in Latin-1."""
    return raw.decode("utf-8", "ignore") or raw.decode("latin-1")


def _word(match: re.Match[str]) -> str:
    word = match["word"]
    raw = binascii.a2b_base64(word) if match["method"] in "Bb" else binascii.a2b_qp(word, True)
    return raw.decode(match["charset"], "replace")
