"""Cuts texts into words and describes each by numbers, for the model and for its training.

Everything is array arithmetic over a whole batch: a Python loop over words would cost more than
the model does.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Integers = NDArray[np.int64]


class Kind(IntEnum):
    """Kinds of character. A word is a run of the last four, or one symbol."""

    SPACE = 0
    TAB = 1
    LINE_BREAK = 2
    SYMBOL = 3
    LOWER = 4
    UPPER = 5
    CASELESS = 6
    DIGIT = 7


UNKNOWN = 0  # the lexicon's row for every word that it lacks
AFFIX_BITS = 15
AFFIX_COUNT = 6
SHAPES, LENGTHS, GAPS = 32, 16, 6
FORM_ROWS = SHAPES * (LENGTHS + GAPS)

_PREFIXES = np.array([[2], [3], [4]])
_SUFFIXES = np.array([[2], [3], [4]])
_BASE = 0x9E3779B97F4A7C15
_BASE_INVERSE = pow(_BASE, -1, 2**64)
_SALTS = np.array([[pow(_BASE, 3 + n, 2**64)] for n in range(1 + AFFIX_COUNT)], np.uint64)
_MOST_JOINTS = 3  # a run with more is a hash or a token, not glued words

# One running sum counts capitals, digits, joints and white space, in a 16-bit field each.
_COUNTS = np.zeros(len(Kind), np.uint64)
_COUNTS[[Kind.UPPER, Kind.DIGIT]] = 1, 1 << 16
_COUNTS[[Kind.SPACE, Kind.TAB, Kind.LINE_BREAK]] = 1 << 48, 2 << 48, 256 << 48
_GAP_STEPS = np.array([1, 2, 256, 512])  # glued, a space, a wider gap, a new line, an empty line
_FIRST_IN_TEXT = GAPS - 1

# By the kinds of two neighbours: whether a word may be two that are glued there, as in AnaVoss92.
_JOINTS = np.zeros((len(Kind), len(Kind)), np.bool_)
_JOINTS[Kind.LOWER, Kind.UPPER] = True
_JOINTS[Kind.DIGIT, Kind.LOWER : Kind.DIGIT] = _JOINTS[Kind.LOWER : Kind.DIGIT, Kind.DIGIT] = True


class Words(NamedTuple):
    """The words of some texts, in order. Offsets count in the texts joined by one space."""

    text: str
    text_starts: Integers
    owners: Integers  # which text each word is in
    starts: Integers
    ends: Integers
    gaps: Integers  # what stands before the word: 0 nothing, 1 a space, ... 3 a line break, ...
    is_symbol: NDArray[np.bool_]
    rows: Integers  # in the lexicon
    affixes: Integers  # (words, AFFIX_COUNT) hashes
    forms: Integers  # (words, 2): letter case with length, and with the gap


@dataclass(frozen=True)
class WordCutter:
    """The tables come with the model, so that Python's Unicode version changes no result."""

    kinds: NDArray[np.uint8]  # by code point, up to U+FFFF
    folded: NDArray[np.uint16]  # by code point: lower case, no accent, 0 for every digit
    keys: NDArray[np.uint32]  # the lexicon's sorted hashes; row n + 1 belongs to key n

    def cut(self, texts: Sequence[str]) -> Words:
        text = " ".join(texts)
        kinds, sums, inverses = self._read(text)
        joints = np.zeros(len(kinds), np.bool_)
        joints[1:] = _JOINTS.ravel().take(kinds[:-1] * len(Kind) + kinds[1:])
        counts = _running_sum(_COUNTS.take(kinds) + (joints.astype(np.uint64) << 32))

        in_word = kinds >= Kind.LOWER.value
        visible = kinds >= Kind.SYMBOL.value
        continues = np.zeros(len(kinds) + 1, np.bool_)
        continues[1:-1] = in_word[1:] & in_word[:-1]
        starts, ends = _bounds(visible, continues)
        if joints.any():
            inner = (counts[ends] - counts[starts]) >> 32
            glued = np.flatnonzero((inner > 0) & (inner <= _MOST_JOINTS))
            hashes = _hashes(sums, inverses, starts[glued], ends[glued])
            glued = glued[self._rows(hashes * _SALTS[0]) == UNKNOWN]
            places = np.flatnonzero(joints)
            split = np.zeros(len(starts), np.bool_)
            split[glued] = True
            continues[places[split[starts.searchsorted(places, "right") - 1]]] = False
            starts, ends = _bounds(visible, continues)

        firsts = np.empty((1 + AFFIX_COUNT, len(starts)), np.int64)
        lasts = np.empty_like(firsts)
        firsts[:4], firsts[4:] = starts, np.maximum(ends - _SUFFIXES, starts)
        lasts[0], lasts[1:4], lasts[4:] = ends, np.minimum(starts + _PREFIXES, ends), ends
        hashes = _hashes(sums, inverses, firsts, lasts) * _SALTS

        text_starts = np.cumsum([0, *(len(one) + 1 for one in texts)])
        owners = text_starts.searchsorted(starts, "right") - 1
        before, after = counts[starts], counts[ends]
        gaps = np.full(len(starts), _FIRST_IN_TEXT)
        widths = (before[1:] >> 48) - (after[:-1] >> 48)
        np.copyto(gaps[1:], _GAP_STEPS.searchsorted(widths, "right"), where=np.diff(owners) == 0)
        first_kinds = kinds[starts]
        return Words(
            text,
            text_starts,
            owners,
            starts,
            ends,
            gaps,
            is_symbol=first_kinds == Kind.SYMBOL.value,
            rows=self._rows(hashes[0]),
            affixes=(hashes[1:] >> (64 - AFFIX_BITS)).astype(np.int64).T,
            forms=_forms((after - before).view(np.int64), first_kinds, ends - starts, gaps),
        )

    def keys_of(self, words: Sequence[str]) -> NDArray[np.uint32]:
        """The key under which the lexicon would hold each word."""
        ends = np.cumsum([len(word) for word in words])
        _, sums, inverses = self._read("".join(words))
        return _key(_hashes(sums, inverses, np.append(0, ends[:-1]), ends) * _SALTS[0])

    def _read(self, text: str) -> tuple[NDArray[np.uint8], NDArray[np.uint64], NDArray[np.uint64]]:
        """Each character's kind, and the two series that give any stretch's polynomial hash."""
        points = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)
        points = np.minimum(points, 0xFFFF).astype(np.intp)
        powers = np.full(len(points), _BASE, np.uint64).cumprod()
        inverses = np.full(len(points), _BASE_INVERSE, np.uint64).cumprod()
        return self.kinds.take(points), _running_sum(self.folded.take(points) * powers), inverses

    def _rows(self, hashes: NDArray[np.uint64]) -> Integers:
        keys = _key(hashes)
        places = self.keys.searchsorted(keys)
        return np.where(self.keys.take(places, mode="clip") == keys, places + 1, UNKNOWN)


def _key(hashes: NDArray[np.uint64]) -> NDArray[np.uint32]:
    return (hashes >> 32).astype(np.uint32)


def _running_sum(values: NDArray[np.uint64]) -> NDArray[np.uint64]:
    sums = np.zeros(len(values) + 1, np.uint64)
    values.cumsum(out=sums[1:])
    return sums


def _bounds(visible: NDArray[np.bool_], continues: NDArray[np.bool_]) -> tuple[Integers, Integers]:
    return (visible > continues[:-1]).nonzero()[0], (visible > continues[1:]).nonzero()[0] + 1


def _hashes(
    sums: NDArray[np.uint64], inverses: NDArray[np.uint64], starts: Integers, ends: Integers
) -> NDArray[np.uint64]:
    return (sums.take(ends) - sums.take(starts)) * inverses.take(starts)


def _forms(
    counts: Integers, first_kinds: NDArray[np.uint8], lengths: Integers, gaps: Integers
) -> Integers:
    capitals, digits = counts & 0xFFFF, (counts >> 16) & 0xFFFF
    capitalised = first_kinds == Kind.UPPER.value
    shapes = capitalised + 2 * (capitals > capitalised) + 4 * (capitals == lengths)
    shapes += 8 * (digits > 0) + 16 * (digits == lengths)
    forms = np.empty((len(lengths), 2), np.int64)
    forms[:, 0] = shapes * LENGTHS + np.minimum(lengths, LENGTHS) - 1
    forms[:, 1] = shapes * GAPS + gaps + SHAPES * LENGTHS
    return forms
