"""Detection in a text that is longer than a window.

Windows lie at fixed places and each is read by itself, so any process can read one. What they find
is put together here alone, which is why a text gives the same spans in memory and from a file.
"""

from bisect import bisect_left
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from privkit.detection import labels
from privkit.detection.merging import merge
from privkit.detection.spans import Cell, Span, moved
from privkit.detection.stretches import Stretch, cut
from privkit.long_text import LongText

if TYPE_CHECKING:
    from privkit.detection.engine import Engine

#: Characters that are in work at once: about a second's worth.
WINDOW = 1 << 17
_SLOW_MODEL_WINDOW = 1 << 15
#: Characters of context on each side of a window.
MARGIN = 4096
#: Names recur within this many characters. No record of a table or of JSON is longer.
SECTION = 64_000_000


def window_for(model: str) -> int:
    return WINDOW if model in ("default", "none") else _SLOW_MODEL_WINDOW


def header_of(opening: str, language: str) -> str:
    """The text's first line, if it names the columns of a table. Every window is read under it."""
    from privkit.detection.patterns.tables import is_header

    line, ending, _ = opening[:MARGIN].partition("\n")
    return line + ending if ending and is_header(line.rstrip("\r"), language) else ""


def read_window(
    engine: "Engine", cell: Cell, start: int, end: int, header: str, margin: int
) -> list[Span]:
    """The spans that reach into `start:end`, counted from `start`."""
    first = max(start - MARGIN, 0)
    header = header if start else ""
    window = Cell(header + cell.text[first : end + margin], cell.column)
    (spans,) = engine.find([window], are_whole=False)
    return [
        span._replace(start=first - start) if span.start < first - start else span
        for span in moved(spans, first - start - len(header))
        if span.end > 0 and span.start < end - start
    ]


def read_all(engine: "Engine", cell: Cell, window: int, language: str) -> Iterator[Stretch]:
    """The whole text with its spans. Names are not spread yet."""
    found: list[Span] = []
    unread = 0
    header = header_of(cell.text[:MARGIN], language)

    def starting_before(end: int) -> list[Span]:
        nonlocal found, unread
        while True:
            count = bisect_left(found, (end,))
            # A span of the next window can begin in its margin, and join one of these.
            settled = max(end, found[count - 1].end if count else 0)
            if unread - MARGIN >= settled or not cell.text[unread : unread + 1]:
                taken, found = found[:count], found[count:]
                return taken
            if not (found and found[-1].start <= unread <= found[-1].end - window):
                found = merge(found + _whole_spans(engine, cell, unread, unread + window, header))
            unread += window

    return cut(cell.text, starting_before)


def _whole_spans(engine: "Engine", cell: Cell, start: int, end: int, header: str) -> list[Span]:
    text: object = cell.text
    read = partial(read_window, engine, cell, start, end, header)
    if isinstance(text, LongText) and text.recall:
        spans = list(map(Span._make, text.recall(start, partial(read, MARGIN))))
    else:
        spans = read(MARGIN)
    edge = end + MARGIN
    # A key block or a token can run on past the margin. Any part of an attachment tells what it is.
    while spans and start + spans[-1].end >= edge - MARGIN // 4 and cell.text[edge : edge + 1]:
        if spans[-1].label == labels.ATTACHMENT:
            break
        edge = end + (edge - end) * 8
        spans = read(edge - end)
    return moved(spans, start)
