"""Puts the originals back in place of encrypted tokens and a vault's stand-ins."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from privkit.detection import Span
from privkit.errors import InputError, UsageError
from privkit.scrubbing.finding import token_lookalikes
from privkit.scrubbing.keys import KEY_VARIABLE, Key
from privkit.scrubbing.results import RecordError
from privkit.scrubbing.rewriting import hits
from privkit.scrubbing.tokens import LOOKALIKE, unseal
from privkit.scrubbing.walking.fields import Field

if TYPE_CHECKING:
    from privkit.scrubbing.vault import Vault


@dataclass(frozen=True)
class Restorer:
    key: Key | None
    vault: "Vault | None" = None

    def __post_init__(self) -> None:
        if self.key is None and self.vault is None:
            raise UsageError(f"restoring needs the key: give --key-file or {KEY_VARIABLE}")

    def find_in_names(self, names: Sequence[str], parent: str | None) -> list[list[Span]]:
        return [self._stand_ins(name) for name in names]

    def restore(self, fields: Iterable[Field]) -> None:
        for field in fields:
            spans = {text: self._stand_ins(text) for text in dict.fromkeys(field.texts) if text}
            field.spans = [spans[text] if text else None for text in field.texts]
            restored: dict[str, str] = {}
            for at, text, found in hits(field):
                try:
                    if text not in restored:
                        restored[text] = self._restored(text, found)
                except InputError as error:
                    raise RecordError(field.place.told(error), field.records[at]) from None
                field.edits[at] = restored[text]

    def gives_back(self, text: str, original: str) -> bool:
        try:
            return self._restored(text, self._stand_ins(text)) == original
        except InputError:
            return False

    def _stand_ins(self, text: str) -> list[Span]:
        """Tokens come first, so that no stand-in is looked for within one."""
        spans: list[Span] = []
        done = 0
        for start, end in token_lookalikes(text):
            spans += self._from_vault(text, done, start)
            label = text[start + 1 : text.index(":", start)] or LOOKALIKE
            spans.append(Span(start, end, label, 1.0))
            done = end
        return spans + self._from_vault(text, done, len(text))

    def _from_vault(self, text: str, start: int, end: int) -> list[Span]:
        return [] if self.vault is None else self.vault.find(text, start, end)

    def _restored(self, text: str, spans: Sequence[Span]) -> str:
        pieces: list[str] = []
        done = 0
        for start, end, _, _ in spans:
            pieces += text[done:start], self._original(text[start:end])
            done = end
        return "".join([*pieces, text[done:]])

    def _original(self, stand_in: str) -> str:
        if self.vault is not None and stand_in in self.vault:
            return self.vault[stand_in]
        if self.key is None:
            raise InputError("there is an encrypted token, but no key was given")
        return unseal(self.key, stand_in)
