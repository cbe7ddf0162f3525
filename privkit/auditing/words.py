"""Text as words, and a search for many phrases at once that ignores how they are punctuated."""

import re
from collections.abc import Iterable, Sequence

import ahocorasick
import pandas as pd

from privkit.detection.normalising import normalise

#: The words of each record.
Words = Sequence[list[str]]

# Scripts that are written without spaces count each character as a word.
_UNSPACED = r"\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_WORD = re.compile(rf"[{_UNSPACED}]|[^\W_{_UNSPACED}]+")
_TAG = re.compile(r"<[A-Z][A-Z_\d]*>")


def words_of(text: str) -> list[str]:
    """The words, after escapes and invisible characters are undone, without tags like <PERSON>."""
    return _WORD.findall(_TAG.sub(" ", normalise(text).text))


def records_of(frame: pd.DataFrame) -> list[str]:
    """Each row's cells as one text."""
    columns = [cells.astype("string").fillna("").tolist() for _, cells in frame.items()]
    return ["\n".join(row) for row in zip(*columns, strict=True)] if columns else [""] * len(frame)


class Phrases:
    """A phrase is words joined by spaces. One in lower case is found in any case."""

    def __init__(self, phrases: Iterable[str]) -> None:
        self._automaton = ahocorasick.Automaton()
        for phrase in phrases:
            self._automaton.add_word(f" {phrase} ", phrase)
        self._automaton.make_automaton()

    def found_in(self, words: list[str]) -> set[str]:
        if not len(self._automaton):
            return set()
        text = " ".join(words)
        cases = " | ".join(dict.fromkeys([text, text.lower()]))
        return {phrase for _, phrase in self._automaton.iter(f" {cases} ")}
