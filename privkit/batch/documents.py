"""A text too long for one shard. Workers read its windows, and one process puts them together.

That process runs the code that `privkit.scrub` runs on a long string, and only recalls what each
window holds instead of reading it. So the two agree, and `number` counts through the whole text.
"""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any, cast

from privkit.batch.job import Job
from privkit.batch.listing import CLOSING, listed, opening
from privkit.batch.summary import Counts
from privkit.detection import Stretch, long_texts
from privkit.formats.compression import compress
from privkit.formats.rewriting import Excerpt
from privkit.long_text import LongText
from privkit.scrubbing import Finding


def read_windows(job: Job, excerpt: Excerpt) -> bytes:
    """The spans of each window, by its offset from the excerpt's own start."""
    detector, text = job.scrubber.detector, excerpt.read()
    starts = range(excerpt.start, excerpt.end, detector.window)
    found = [
        (start - excerpt.start, detector.read_window(text, start, excerpt.opening))
        for start in starts
    ]
    return json.dumps(found).encode()


def finish_document(
    job: Job, name: str, first: Excerpt, parts: Iterator[tuple[Excerpt, bytes]], counts: Counts
) -> Iterator[bytes]:
    """The job's output for the document, from each excerpt and what `read_windows` gave for it."""
    text = _ArrivingText(parts)

    def counted() -> Iterator[Stretch]:
        for stretch in job.scrubber.detect_long(cast(str, text)):
            counts.tally.count("", Counter(span.label for span in stretch.spans))
            text.forget(stretch.start)
            yield stretch

    counts.tally.records = 1
    if job.action == "scrub":
        splice, later = job.scrubber.replacer(), replace(first, is_first=False)
        for start, part, spans in counted():
            yield (later if start else first).encoded([splice(part, spans)])
    else:
        for part in _listing(job, name, counted()):
            if job.action == "detect":
                yield compress(part.encode(), first.compression)
    if len(text) > long_texts.SECTION and job.scrubber.detector.spreading_labels:
        counts.notes.append(
            f"a name was looked for again only within the same {long_texts.SECTION:,} characters"
        )


class _ArrivingText(LongText):
    """A text that takes in more excerpts whenever it is read past its end."""

    def __init__(self, parts: Iterator[tuple[Excerpt, bytes]]) -> None:
        super().__init__()
        self._parts = parts
        found: dict[int, list[Any]] = {}
        self._found, self.recall = found, lambda start, _: found.pop(start)

    def __getitem__(self, stretch: slice) -> str:
        while stretch.stop > len(self) and (part := next(self._parts, None)):
            excerpt, data = part
            self._found.update((len(self) + start, spans) for start, spans in json.loads(data))
            self.append(excerpt.read()[excerpt.start : excerpt.end])
        return super().__getitem__(stretch)


def _listing(job: Job, name: str, found: Iterable[Stretch]) -> Iterator[str]:
    """The document's one line of `detect` output."""
    yield opening({"file": name} if job.names_files else {})
    separator = ""
    for at, text, spans in found:
        findings = (
            Finding(None, at + start, at + end, label, score, text[start:end])
            for start, end, label, score in spans
        )
        if job.action == "detect" and spans:
            yield separator + listed(findings, job.show_text)
            separator = ", "
    yield CLOSING
