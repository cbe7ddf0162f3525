"""Finds the other mentions, within one record, of names that were found once."""

import re
import sys
from collections.abc import Collection, Sequence
from functools import cache
from importlib.resources import files
from itertools import accumulate, compress, islice

from privkit.detection.labels import RECURRING
from privkit.detection.spans import Span

_WORD = re.compile(r"([^\W\d_]+)")
_BY_PARTS = frozenset({"PERSON"})
_SURE = 0.5  # a doubtful span is removed, but would multiply its own mistake if it spread
_LONGEST = 80
_MOST_SEARCHES = 150  # up to here, one search a name is quicker than looking up every word
_MOST_PHRASES = 16  # for one first word, so that time stays linear
_MOST_REMEMBERED = 20_000  # spellings that need no second look


class Names:
    """The names of one record: any part of a person's name recurs, and other names whole.

    A name that is also an ordinary word (Will, Baker, Reading) recurs only with a capital.
    """

    def __init__(self) -> None:
        # By first word, then by lower-case name, longest first: its label and score.
        self._known: dict[str, dict[str, tuple[str, float]]] = {}
        self._learnt: set[tuple[str, str]] = set()

    def __bool__(self) -> bool:
        return bool(self._known)

    def learn(self, text: str, spans: Sequence[Span]) -> None:
        if len(self._learnt) > _MOST_REMEMBERED:
            self._learnt.clear()
        for start, end, label, score in spans:
            if score >= _SURE and label in RECURRING and end - start <= _LONGEST:
                written = text[start:end]
                if (written, label) not in self._learnt:
                    self._learnt.add((written, label))
                    self._add(_lower(written), (sys.intern(label), score))

    def mentions(self, text: str, spans: Sequence[Span]) -> list[Span]:
        """Spans for the mentions that `spans` lacks."""
        lower = _lower(text)
        covered = bytearray(len(text))
        for start, end, _, _ in spans:
            covered[start:end] = b"\1" * (end - start)
        mentions: list[Span] = []
        for start, word in _places(lower, self._known):
            phrases = self._known[word]
            if not lower.startswith(tuple(phrases), start):  # As with most of "the" in "the Hague".
                continue
            for name, (label, score) in phrases.items():
                end = start + len(name)
                if not lower.startswith(name, start) or text[end : end + 1].isalpha():
                    continue
                if not _is_plain(text[start:end]) and covered.find(0, start, end) >= 0:
                    covered[start:end] = b"\1" * len(name)
                    mentions.append(Span(start, end, label, score))
                break
        return mentions

    def _add(self, name: str, found_as: tuple[str, float]) -> None:
        if not (parts := _WORD.findall(name)):
            return
        names = {name[name.index(parts[0]) :]: parts[0]}
        if found_as[0] in _BY_PARTS:
            names |= {part: part for part in parts}
        for each, first_word in names.items():
            if len(each) > 1 and each not in _never_alone():
                phrases = self._known.setdefault(first_word, {})
                if each not in phrases and (len(phrases) < _MOST_PHRASES or each == first_word):
                    phrases[each] = found_as
                    if len(phrases) > 1:
                        longest_first = sorted(phrases.items(), key=lambda item: -len(item[0]))
                        self._known[first_word] = dict(longest_first)


def spread_names(texts: Sequence[str], spans: Sequence[Sequence[Span]]) -> list[list[Span]]:
    """For each text of one record, spans for the mentions that its `spans` lack."""
    names = Names()
    for text, found in zip(texts, spans, strict=True):
        names.learn(text, found)
    return list(map(names.mentions, texts, spans)) if names else [[] for _ in texts]


def _places(lower: str, words: Collection[str]) -> list[tuple[int, str]]:
    """Where any of `words` starts a word of the text, in order."""
    if len(words) > _MOST_SEARCHES:
        parts = _WORD.split(lower)
        starts, found = islice(accumulate(map(len, parts)), 0, None, 2), parts[1::2]
        return list(compress(zip(starts, found, strict=False), map(words.__contains__, found)))
    places = []
    for word in words:
        start = -1
        while (start := lower.find(word, start + 1)) >= 0:
            if not lower[start - 1 : start].isalpha():
                places.append((start, word))
    return sorted(places)


def _is_plain(mention: str) -> bool:
    return mention.islower() and (len(mention) < 3 or mention in ordinary_words())


def _lower(text: str) -> str:
    """Lower case with the same offsets: a dotted capital I is the one letter that would grow."""
    return text.replace("İ", "i").lower()


@cache
def ordinary_words() -> frozenset[str]:
    """Lower-case words that are written more often without a capital than with one."""
    return frozenset(files("privkit_models").joinpath("ordinary.txt").read_text("utf-8").split())


@cache
def _never_alone() -> frozenset[str]:
    """Titles, particles and grammar, which may stand inside a name but identify nobody."""
    return frozenset(
        """
        mr mrs ms miss mx dr prof sir dame lord lady jr sr ii iii iv md phd st saint
        al el bin ibn da das de del della den der di do dos du la le van von ten ter zu
        the an and or of in on at to for by with from is it he she we me my so no as be if us
        """.split()  # noqa: SIM905
    )
