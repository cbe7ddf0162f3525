"""Chooses stand-ins that a vault can restore exactly."""

from collections.abc import Iterator, Sequence
from itertools import count

from privkit.detection import Span
from privkit.errors import UsageError
from privkit.scrubbing.fakes import fake
from privkit.scrubbing.fakes.words import Words, words_for
from privkit.scrubbing.finding import token_lookalikes
from privkit.scrubbing.keys import Key
from privkit.scrubbing.operators import Record
from privkit.scrubbing.restoring import Restorer
from privkit.scrubbing.rewriting import Rewriter
from privkit.scrubbing.spellings import WORD, folded
from privkit.scrubbing.tokens import LOOKALIKE, token_label
from privkit.scrubbing.vault import NUMBERED, Vault
from privkit.scrubbing.walking.fields import Gathered

_RETRIES = 5
# A shorter word alone is too likely to turn up in a reply by chance.
_SHORTEST_FAKE = 3


class VaultRewriter:
    """Serves one call, under the vault's lock.

    A fake is never something that an earlier or the present text holds, and text that looks like
    a stand-in gets one of its own. So restoring changes nothing but what was replaced.
    """

    def __init__(self, vault: Vault, rewriter: Rewriter) -> None:
        policy = rewriter.policy
        self._vault = vault
        self._rewriter = rewriter
        self._restorer = Restorer(rewriter.key, vault)
        self._numbered = {"number"}
        if not policy.uses("number") and not policy.uses("fake"):
            if policy.operator.built_in != "label":
                raise UsageError("a vault needs the number or the fake operator")
            self._numbered.add("label")

    def lookalikes(self, text: str) -> list[tuple[int, int]]:
        numbered = [match.span() for match in NUMBERED.finditer(text)]
        fakes = [(span.start, span.end) for span in self._vault.find(text)]
        return [*numbered, *fakes, *token_lookalikes(text)]

    def take_note_of(self, gathered: Gathered) -> None:
        for place in gathered.places:
            self._vault.take_note_of(place.path)
        for field in gathered.fields:
            for text in filter(None, set(field.texts)):
                self._vault.take_note_of(text)

    def splice(self, text: str, spans: Sequence[Span], record: Record) -> str:
        scrubbed: list[str] = []
        expected: list[str] = []
        done = 0
        for start, end, label, _ in spans:
            original = text[start:end]
            operator = self._rewriter.policy.choice_for(label).built_in
            if label == LOOKALIKE or operator in self._numbered:
                new = self._numbered_stand_in(label, original)
            elif operator == "fake":
                new = self._fake(label, original) or self._numbered_stand_in(label, original)
            else:
                new = self._rewriter.replacer(label)(original, record)
                original = original if operator == "encrypt" else new
            scrubbed += text[done:start], new
            expected += text[done:start], original
            done = end
        scrubbed.append(text[done:])
        result = self._restorable(scrubbed, [*expected, text[done:]], spans)
        self._vault.take_note_of(" ".join(piece for piece in scrubbed if piece not in self._vault))
        self._vault.take_note_of(result, pairs_only=True)
        return result

    def _restorable(self, scrubbed: list[str], expected: list[str], spans: Sequence[Span]) -> str:
        """A fake can run into its neighbours, as within a word. Then numbers are used instead."""
        original = "".join(expected)
        if self._restorer.gives_back(result := "".join(scrubbed), original):
            return result
        for at, span in zip(count(1, 2), spans, strict=False):
            if scrubbed[at] in self._vault:
                scrubbed[at] = self._numbered_stand_in(span.label, expected[at])
        if self._restorer.gives_back(result := "".join(scrubbed), original):
            return result
        return self._numbered_stand_in(LOOKALIKE, original)

    def _numbered_stand_in(self, label: str, original: str) -> str:
        """Another spelling of the same thing is `<PERSON_1.2>`, so that each comes back exactly."""
        vault, label = self._vault, token_label(label)
        known = vault.stand_in_for(label, original)
        if known and NUMBERED.fullmatch(known):
            return known
        number = vault.numbering.number(label, original)
        spellings = (f"<{label}_{number}{f'.{n}' if n > 1 else ''}>" for n in count(1))
        stand_in = next(s for s in spellings if vault.get(s, original) == original)
        vault.add(stand_in, label, original)
        return stand_in

    def _fake(self, label: str, original: str) -> str | None:
        vault, key = self._vault, self._rewriter.key
        assert key, "the fake operator always has one"
        if known := vault.stand_in_for(label, original):
            return known
        for words in self._sources(key):
            if (made := fake(words, label, original, self._rewriter.params(label))) is None:
                return None
            if self._add(made, label, original) or self._restorer.gives_back(made, original):
                if label == "PERSON":
                    self._add_parts(made, original)
                return made
        return None

    def _sources(self, key: Key) -> Iterator[Words]:
        """The key's own fakes first, then others for when those are taken."""
        yield _UnseenWords(key, self._vault)
        for attempt in range(_RETRIES):
            yield _InventedWords(Key(key.derive(f"try {attempt}")))

    def _add_parts(self, made: str, original: str) -> None:
        """A reply may use the first name or the surname alone."""
        for new, old in zip(WORD.findall(made), WORD.findall(original), strict=False):
            if self._vault.name_words.get(folded(old), "").lower() == new.lower():
                self._add(new, "PERSON", old)

    def _add(self, made: str, label: str, original: str) -> bool:
        is_free = len(made) >= _SHORTEST_FAKE and made not in self._vault
        if is_added := is_free and self._vault.is_unseen(made):
            self._vault.add(made, label, original)
        return is_added


class _InventedWords(Words):
    def name(self, word: str) -> str:
        return self.invented(word)

    def region(self, phrase: str) -> None:
        return None


class _UnseenWords(Words):
    """The key's usual word, unless the vault has met it. Then an invented one."""

    def __init__(self, key: Key, vault: Vault) -> None:
        super().__init__(key)
        self._vault = vault
        self._usual = words_for(key.secret)

    def region(self, phrase: str) -> str | None:
        return self._usual.region(phrase)

    def name(self, word: str) -> str:
        if (made := self._vault.name_words.get(word)) is not None:
            return made
        made = self._usual.name(word)
        attempts = count()
        while len(made) >= _SHORTEST_FAKE and not self._vault.claim_word(word, made):
            made = self.invented(f"{word} {next(attempts)}")
        return made
