"""Finds identifiers in headers and keys, which are mostly field names that a model may misread.

To a model that learnt from prose, `fnlwgt` and `authorizerUri` look like usernames. Renaming them
would break a dataset's schema, so its guesses must pass a stricter test here.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from privkit.detection import Cell, Detector, Span, labels
from privkit.detection.headers import read_header, split

_GUESSED = labels.NAMES | {"LOCATION", "ADDRESS", "ORGANIZATION"}
_SURE = 0.85
_LIKELY = 0.5
_KEYED_BY_PEOPLE = re.compile(
    r"(?:people|(?:author|contact|customer|employee|member|participant|patient|student|user)s"
    r"|(?:by|per)[ _-]?(?:author|customer|name|person|user|username))$",
    re.IGNORECASE,
)


class HeaderFinder:
    def __init__(self, detector: Detector) -> None:
        self._detector = detector

    def find(self, names: Sequence[str], parent: str | None = None) -> Sequence[Sequence[Span]]:
        """The spans of each name. Under a key such as `authors`, every guess counts."""
        found = self._detector.detect_cells([Cell(name) for name in names])
        if self._detector.settings.model == "none" or _KEYED_BY_PEOPLE.search(parent or ""):
            return found
        doubted = [at for at, name in enumerate(names) if self._is_doubted(name, found[at])]
        if doubted:
            # Patterns and lists always count, also where a guess has swallowed their span.
            again = self._without_model.detect_texts([names[at] for at in doubted])
            for at, spans in zip(doubted, again, strict=True):
                found[at] = spans
        return found

    def _is_doubted(self, name: str, spans: Sequence[Span]) -> bool:
        guesses = [span for span in spans if span.label in _GUESSED]
        if not guesses or " " in name.strip():
            return False
        if len(name) <= 4 and name.isupper() and guesses[0].label in labels.PLACES:
            return True  # VAT, LOS
        if max(span.score for span in guesses) < (_LIKELY if _is_first_name(name) else _SURE):
            return True
        words = split(name) if name.isascii() else [name]
        if len(words) == 1:
            return name.isalpha() and bool(read_header(name, self._detector.settings.language).kind)
        if any(map(str.isdigit, name)):
            return False
        # Written out, ana_voss is plainly a name, and user_pool plainly is not.
        [spaced] = self._detector.detect_texts([" ".join(words).title()])
        return not any(span.label in _GUESSED and span.score >= _SURE for span in spaced)

    @cached_property
    def _without_model(self) -> Detector:
        return Detector(replace(self._detector.settings, model="none"))


def _is_first_name(name: str) -> bool:
    from privkit.scrubbing.fakes.pools import pools

    return name.istitle() and not pools().names.get(name.lower(), "last").endswith("last")
