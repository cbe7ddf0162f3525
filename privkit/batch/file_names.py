"""File and folder names without their identifiers."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from privkit.detection import Span, merge
from privkit.detection.normalising import Normalised
from privkit.formats.kinds import split_extension
from privkit.scrubbing import Scrubber

_WORD_BREAK = re.compile(r"[_.+=-]|(?<=[a-z])(?=[A-Z][a-z])")


class SafeName(NamedTuple):
    path: str
    labels: dict[str, int]


def safe_names(paths: Sequence[str], scrubber: Scrubber) -> list[SafeName]:
    """Each path with labels for its identifiers. Names that become equal are numbered.

    Labels, whatever the operator, since a stand-in could be too long or hold a slash.
    """
    stems = {split_extension(part)[0]: None for path in paths for part in path.split("/")}
    spans_of = dict(zip(stems, _find(list(stems), scrubber.for_columns(None)), strict=True))
    taken = {prefix.casefold() for path in paths for prefix in _prefixes(path)}
    renamed = {"": ""}
    last_number: Counter[str] = Counter()
    names = []
    for path in paths:
        labels: Counter[str] = Counter()
        for prefix in _prefixes(path):
            parent, _, part = prefix.rpartition("/")
            stem, extension = split_extension(part)
            labels.update(span.label for span in spans_of[stem])
            if prefix in renamed:
                continue
            start = renamed[parent] + "/" * bool(parent) + labelled(stem, spans_of[stem], "{}")
            new = start + extension
            while spans_of[stem] and new.casefold() in taken:
                last_number[start + extension] += 1
                new = f"{start}_{last_number[start + extension] + 1}{extension}"
            taken.add(new.casefold())
            renamed[prefix] = new
        names.append(SafeName(renamed[path], dict(labels)))
    return names


def labelled(text: str, spans: Sequence[Span], form: str = "<{}>") -> str:
    for span in reversed(spans):
        text = text[: span.start] + form.format(span.label) + text[span.end :]
    return text


def _prefixes(path: str) -> list[str]:
    parts = path.split("/")
    return ["/".join(parts[:count]) for count in range(1, len(parts) + 1)]


def _find(stems: list[str], scrubber: Scrubber) -> list[list[Span]]:
    """Each name is read as it is and as words, since `ana_voss` and `AnaVoss` have no spaces."""
    worded = list(map(_as_words, stems))
    as_is = scrubber.detect_headers(stems)
    in_words = scrubber.detect_names([words.text for words in worded])
    found = []
    for spans, more, words in zip(as_is, in_words, worded, strict=True):
        moved = (Span(*words.original(s.start, s.end), s.label, s.score) for s in more)
        # With its dashes gone, a date or a serial number can pass for a phone.
        found.append(merge([*spans, *(span for span in moved if span.label == "PERSON")]))

    for at, (stem, spans) in enumerate(zip(stems, found, strict=True)):
        if len(spans) == 1 and _is_timestamp(stem, spans[0], scrubber):
            found[at] = []
    return found


def _is_timestamp(stem: str, span: Span, scrubber: Scrubber) -> bool:
    """A date alone, as in app-2024-01-31.log, is a machine's, and a policy may leave those."""
    if span.label != "DATE_TIME" or re.search("(?i)dob|birth|born", stem):
        return False
    [findings], _ = scrubber.detect_batch([{"created_at": stem[span.start : span.end]}])
    return not findings


def _as_words(stem: str) -> Normalised:
    """The name with spaces between its words."""
    words = Normalised(stem)
    words.apply((*match.span(), " ") for match in _WORD_BREAK.finditer(stem))
    return words
