"""The secret behind `hash`, `encrypt`, `fake` and `shift`, and the file that holds it."""

import hashlib
import hmac
import os
import re
from dataclasses import dataclass, field
from pathlib import Path

from privkit.errors import InputError, UsageError

KEY_VERSION = 1
KEY_VARIABLE = "PRIVKIT_KEY"
HOW_TO_GET_A_KEY = f"make one with `privkit keygen FILE`, then give --key-file or {KEY_VARIABLE}"

_PREFIX = "privkit-key-"
_SHORTEST_SECRET = 16
_LONGEST_FILE = 4096
_WRITTEN = re.compile(rf"{_PREFIX}(\d{{1,9}}):(.*)", re.DOTALL)
_HEX = re.compile(rf"(?:[0-9a-fA-F]{{2}}){{{_SHORTEST_SECRET},}}")


@dataclass(frozen=True)
class Key:
    """A secret. Each use takes its own key from it with `derive`."""

    secret: bytes = field(repr=False)

    def __post_init__(self) -> None:
        if len(self.secret) < _SHORTEST_SECRET:
            raise UsageError(f"a key needs {_SHORTEST_SECRET} random bytes or more")

    @classmethod
    def generate(cls) -> "Key":
        return cls(os.urandom(32))

    @classmethod
    def from_text(cls, text: str) -> "Key":
        """Read what `to_text` wrote, or plain hexadecimal."""
        text = text.strip()
        if _HEX.fullmatch(text):
            return cls(bytes.fromhex(text))
        if not (written := _WRITTEN.fullmatch(text)):
            raise InputError(f"not a privkit key: {HOW_TO_GET_A_KEY}")
        if int(written[1]) > KEY_VERSION:
            raise InputError(f"the key has format {written[1]}: it needs a newer privkit")
        digits = written[2].partition(":")[0]
        if not _HEX.fullmatch(digits) or (key := cls(bytes.fromhex(digits))).to_text() != text:
            raise InputError("the key is damaged: its check digits do not match")
        return key

    def to_text(self) -> str:
        """The key as one line. Its check digits keep a mistyped key from passing for another."""
        return f"{_PREFIX}{KEY_VERSION}:{self.secret.hex()}:{self.derive('check', 4).hex()}"

    def save(self, path: str | os.PathLike[str], *, force: bool = False) -> None:
        write_private(path, f"{self.to_text()}\n".encode(), force=force)

    def derive(self, purpose: str, size: int = 32) -> bytes:
        """Up to 64 bytes that tell nothing of the secret, or of another purpose's bytes."""
        return hmac.digest(self.secret, f"privkit {purpose}".encode(), hashlib.sha512)[:size]


KeySource = Key | bytes | str | os.PathLike[str]


def load_key(source: KeySource | None = None) -> Key | None:
    """A key from a file, from its text or from raw bytes; without a source, from PRIVKIT_KEY."""
    if source is None:
        text = os.environ.get(KEY_VARIABLE)
        return _read(KEY_VARIABLE, text) if text else None
    if isinstance(source, Key):
        return source
    if isinstance(source, bytes):
        is_written = source.startswith(_PREFIX.encode())
        return Key.from_text(source.decode("latin-1")) if is_written else Key(source)
    if isinstance(source, str):
        if source.lstrip().startswith(_PREFIX) or _HEX.fullmatch(source.strip()):
            return Key.from_text(source)
        if not os.path.exists(source):  # noqa: PTH110  Path.exists raises for a long string.
            # The string is not shown, since it may have been meant as the secret.
            raise InputError(f"the key is neither a file nor a privkit key: {HOW_TO_GET_A_KEY}")
    with Path(source).open(encoding="utf-8-sig", errors="replace") as file:
        return _read(os.fspath(source), file.read(_LONGEST_FILE))


def _read(place: str, text: str) -> Key:
    try:
        return Key.from_text(text)
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


def write_private(path: str | os.PathLike[str], content: bytes, *, force: bool) -> None:
    from privkit.formats import atomic_output

    with atomic_output(path, force=force, private=True) as file:
        file.write(content)
