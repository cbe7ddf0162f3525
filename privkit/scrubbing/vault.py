"""Remembers which stand-in replaced which text, so that a reply can be restored."""

import json
import os
import re
import threading
from collections.abc import Iterator, Mapping
from itertools import pairwise
from pathlib import Path
from typing import Any, TypeVar

from privkit.detection import Span
from privkit.errors import InputError, UsageError
from privkit.scrubbing.keys import HOW_TO_GET_A_KEY, KeySource, load_key, write_private
from privkit.scrubbing.operators.numbering import Numbering

T = TypeVar("T")

VAULT_VERSION = 1
NUMBERED = re.compile(r"<[A-Z0-9_]{1,64}_[0-9]{1,12}(?:\.[0-9]{1,12})?>")

_HEADER = re.compile(rb"privkit-vault-([0-9]{1,9})\n")
_NONCE_SIZE = 12
# Only Latin letters join a fake to its neighbours: Chinese has no spaces around a name.
_RUN = re.compile("[0-9A-Za-zÀ-ÖØ-öø-ɏ]+")


class Vault(Mapping[str, str]):
    """Maps each stand-in to its original. No two originals share a stand-in.

    Pass one vault to every `scrub` of a conversation, then `restore` the replies with it.
    """

    def __init__(self) -> None:
        self.lock = threading.RLock()
        self.numbering = Numbering()
        #: The stand-in of each word of a name, so that its other spellings and parts follow it.
        self.name_words: dict[str, str] = {}
        self._claimed: set[str] = set()
        self._entries: dict[str, tuple[str, str]] = {}
        self._stand_ins: dict[tuple[str, str], str] = {}
        #: For a word, where it lies in the fakes that are found by it, and how long they are.
        self._shapes: dict[str, set[tuple[int, int]]] = {}
        #: The words, and pairs of words, of every text that has passed through.
        self._seen: set[str] = set()

    def restore(self, data: T, *, key: KeySource | None = None) -> T:
        """`data` with the originals back. Anything that is not a stand-in of this vault stays."""
        from privkit.scrubbing.functions import restore

        return restore(data, vault=self, key=key)

    def save(
        self, path: str | os.PathLike[str], key: KeySource | None = None, *, force: bool = False
    ) -> None:
        """Write the vault, encrypted, to a file that only its owner can read."""
        header, nonce = b"privkit-vault-%d\n" % VAULT_VERSION, os.urandom(_NONCE_SIZE)
        sealed = _cipher(key).encrypt(nonce, json.dumps(self.__getstate__()).encode(), header)
        write_private(path, header + nonce + sealed, force=force)

    @classmethod
    def load(cls, path: str | os.PathLike[str], key: KeySource | None = None) -> "Vault":
        from cryptography.exceptions import InvalidTag

        content = Path(path).read_bytes()
        if not (header := _HEADER.match(content)):
            raise InputError(f"{path}: not a privkit vault")
        if (version := int(header[1])) > VAULT_VERSION:
            raise InputError(f"{path}: the vault has format {version}: it needs a newer privkit")
        cipher, body = _cipher(key), content[header.end() :]
        try:
            state = cipher.decrypt(body[:_NONCE_SIZE], body[_NONCE_SIZE:], header[0])
        except (InvalidTag, ValueError):
            raise InputError(f"{path}: the vault has another key, or is damaged") from None
        vault = cls()
        vault.__setstate__(json.loads(state))
        return vault

    def find(self, text: str, start: int = 0, end: int | None = None) -> list[Span]:
        """The stand-ins in `text[start:end]`: whole words, and the longest where they overlap."""
        end = len(text) if end is None else end
        ranges = [match.span() for match in NUMBERED.finditer(text, start, end)]
        with self.lock:
            for run in _RUN.finditer(text, start, end) if self._shapes else ():
                for offset, length in self._shapes.get(run[0], ()):
                    first = run.start() - offset
                    if start <= first <= end - length:
                        ranges.append((first, first + length))
        spans: list[Span] = []
        for first, last in sorted(ranges, key=lambda pair: (pair[0], -pair[1])):
            entry = self._entries.get(text[first:last])
            is_free = not spans or first >= spans[-1].end
            if entry and is_free and not _splits_word(text, first) and not _splits_word(text, last):
                spans.append(Span(first, last, entry[0], 1.0))
        return spans

    def stand_in_for(self, label: str, original: str) -> str | None:
        return self._stand_ins.get((label, original))

    def add(self, stand_in: str, label: str, original: str) -> None:
        self._entries[stand_in] = label, original
        self._stand_ins.setdefault((label, original), stand_in)
        if not NUMBERED.fullmatch(stand_in):
            longest = max(_RUN.finditer(stand_in), key=lambda run: len(run[0]))
            self._shapes.setdefault(longest[0], set()).add((longest.start(), len(stand_in)))

    def take_note_of(self, text: str, *, pairs_only: bool = False) -> None:
        """No later fake will be something that `text` holds."""
        words = _RUN.findall(text)
        self._seen.update(() if pairs_only else words, map(" ".join, pairwise(words)))

    def is_unseen(self, fake: str) -> bool:
        """Whether `fake` is certainly in none of the texts noted so far."""
        words = _RUN.findall(fake)
        return not self._seen.issuperset(map(" ".join, pairwise(words)) if words[1:] else words)

    def claim_word(self, word: str, fake: str) -> bool:
        """Make `fake` the stand-in of a name's word, unless it is taken or has been met."""
        if fake in self._claimed or not self._seen.isdisjoint([fake, fake.lower(), fake.upper()]):
            return False
        self.name_words[word] = fake
        self._claimed.add(fake)
        return True

    def __getitem__(self, stand_in: str) -> str:
        return self._entries[stand_in][1]

    def __iter__(self) -> Iterator[str]:
        return iter(self._entries)

    def __len__(self) -> int:
        return len(self._entries)

    def __repr__(self) -> str:
        return f"<Vault of {len(self)} stand-ins>"

    def __getstate__(self) -> dict[str, Any]:
        with self.lock:
            entries = [[stand_in, *entry] for stand_in, entry in self._entries.items()]
            return {"entries": entries, "words": dict(self.name_words), "seen": sorted(self._seen)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        Vault.__init__(self)
        self.name_words, self._seen = state["words"], set(state["seen"])
        self._claimed = set(self.name_words.values())
        for stand_in, label, original in state["entries"]:
            self.add(stand_in, label, original)
            if NUMBERED.fullmatch(stand_in):
                self.numbering.number(label, original)


def _splits_word(text: str, at: int) -> bool:
    return 0 < at < len(text) and _RUN.fullmatch(text, at - 1, at + 1) is not None


def _cipher(source: KeySource | None) -> Any:
    from cryptography.hazmat.primitives.ciphers.aead import AESGCM

    if (key := load_key(source)) is None:
        raise UsageError(f"a vault is only stored encrypted, so it needs a key: {HOW_TO_GET_A_KEY}")
    return AESGCM(key.derive("vault 1"))
