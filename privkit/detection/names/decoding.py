"""From each word's chances to spans."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from privkit.detection.names.words import Integers, Words
from privkit.detection.spans import Span

LABELS = ("PERSON", "USERNAME", "LOCATION", "ADDRESS", "ORGANIZATION")  # output 0 is "no name"

# Masking a firm or a town that should stay does less harm than masking an ordinary word, and a
# surname is often taken for one. So such a reading weighs less against the wanted ones.
UNWANTED_WEIGHT = 0.35

_LINE_BREAK = 3
# A lone letter or a bare number names nobody, unless it has a line of an address to itself.
_NAMELIKE = re.compile(r"[^\W\d_]\W{0,2}\w|\d\W{0,2}[^\W\d_]")


class _Tagged(NamedTuple):
    word: int
    start: int
    end: int
    gap: int
    is_symbol: bool
    owner: int
    tag: int
    score: float


def spans_of(
    words: Words, chances: NDArray[np.float32], thresholds: Mapping[str, float]
) -> list[list[Span]]:
    """Each text's spans. A word that may be a person or a place is judged on the sum."""
    offsets = words.text_starts.tolist()
    found: list[list[Span]] = [[] for _ in offsets[1:]]
    for stretch in _stretches(_tagged(words, chances, thresholds)):
        text = words.text[stretch[0].start : stretch[-1].end]
        is_own_line = stretch[0].gap == _LINE_BREAK and LABELS[stretch[0].tag - 1] == "ADDRESS"
        if not (is_own_line or _NAMELIKE.search(text)):
            continue
        spans, offset = found[stretch[0].owner], offsets[stretch[0].owner]
        for run in _runs(stretch, words.text):
            label, score = LABELS[run[0].tag - 1], max(each.score for each in run)
            start, end = _whole_words(words, run[0], run[-1])
            if spans and spans[-1].end > start - offset:  # two parts of one glued word
                spans[-1] = spans[-1]._replace(end=end - offset)
            else:
                spans.append(Span(start - offset, end - offset, label, min(score, 1.0)))
    return found


def scores_of(
    chances: NDArray[np.float32], thresholds: Mapping[str, float]
) -> tuple[NDArray[np.float32], Integers]:
    """Each word's chance of having any of the wanted labels, and its likeliest such tag."""
    wanted, against, _ = _weights(tuple(map(thresholds.get, LABELS)))
    names = chances * wanted
    mass = names.sum(1)
    return mass / (mass + (chances * against).sum(1)), names.argmax(1)


def _tagged(
    words: Words, chances: NDArray[np.float32], thresholds: Mapping[str, float]
) -> list[_Tagged]:
    scores, tags = scores_of(chances, thresholds)
    *_, floors = _weights(tuple(map(thresholds.get, LABELS)))
    at = (scores >= floors.take(tags)).nonzero()[0]
    if not len(at):
        return []
    columns = (words.starts, words.ends, words.gaps, words.is_symbol, words.owners, tags, scores)
    return list(map(_Tagged, at.tolist(), *(column.take(at).tolist() for column in columns)))


@lru_cache(maxsize=64)
def _weights(thresholds: tuple[float | None, ...]) -> tuple[NDArray[np.float32], ...]:
    wanted = np.array([0.0, *(threshold is not None for threshold in thresholds)])
    against = np.array([1.0, *(UNWANTED_WEIGHT * (1 - wanted[1:]))])
    floors = np.array([np.inf, *(np.inf if floor is None else floor for floor in thresholds)])
    return tuple(values.astype(np.float32) for values in (wanted, against, floors))


def _stretches(tagged: list[_Tagged]) -> Iterator[list[_Tagged]]:
    """Tagged neighbours on one line."""
    first = 0
    for index, each in enumerate(tagged[1:], 1):
        if each.word != tagged[index - 1].word + 1 or each.gap >= _LINE_BREAK:
            yield tagged[first:index]
            first = index
    if tagged:
        yield tagged[first:]


def _runs(stretch: list[_Tagged], text: str) -> Iterator[list[_Tagged]]:
    """Neighbours with one tag. A sign or a possessive counts only between two of them."""
    run: list[_Tagged] = []
    for each in stretch:
        if each.is_symbol or text[each.start - 1 : each.end] in ("'s", "’s", "'S", "’S"):
            continue
        if run and each.tag != run[-1].tag:
            yield run
            run = []
        run.append(each)
    if run:
        yield run


def _whole_words(words: Words, first: _Tagged, last: _Tagged) -> tuple[int, int]:
    """Widen to the ends of words that the cutter split, so that no part of one is left."""
    before, after = first.word, last.word + 1
    while words.gaps[before] == 0 and not words.is_symbol[before - 1]:
        before -= 1
    while after < len(words.gaps) and words.gaps[after] == 0 and not words.is_symbol[after]:
        after += 1
    return int(words.starts[before]), int(words.ends[after - 1])
