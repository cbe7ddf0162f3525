"""The page of misses and false alarms: the one report that shows the real text."""

from collections.abc import Iterator

from privkit.evaluation.scoring import Evaluation, Word
from privkit.formats.pages import render_page

MOST_RECORDS = 2_000
_CONTEXT = 120  # characters shown on either side of a fault


def render(evaluation: Evaluation) -> str:
    misses_first = sorted(
        evaluation.faulty, key=lambda entry: all(word.outcome != "leaked" for word in entry[1])
    )
    records = [
        (document.place, list(_excerpt(document.text, words)))
        for document, words in misses_first[:MOST_RECORDS]
    ]
    return render_page(__package__, "errors.html", result=evaluation, records=records)


def _excerpt(text: str, words: list[Word]) -> Iterator[tuple[str, Word | None]]:
    """The text in pieces, each with its word if it is one. Long faultless stretches are cut."""
    shown = bytearray(len(text) + _CONTEXT)
    for word in words:
        if word.outcome in ("leaked", "false"):
            start, end = max(word.start - _CONTEXT, 0), word.end + _CONTEXT
            shown[start:end] = b"\1" * (end - start)
    position = 0
    for word in words:
        if shown[word.start]:
            yield _between(text, shown, position, word.start), None
            yield text[word.start : word.end], word
            position = word.end
    yield _between(text, shown, position, len(text)), None


def _between(text: str, shown: bytearray, start: int, end: int) -> str:
    cut, resume = shown.find(0, start, end), shown.rfind(0, start, end) + 1
    return text[start:end] if cut < 0 else f"{text[start:cut]} […] {text[resume:end]}"
