"""Everything that finds spans, loaded, and run on texts of a bounded size."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import copy
from dataclasses import replace
from functools import partial

from privkit.detection import labels, model_spans, names, unread_scripts
from privkit.detection.doubts import weighed
from privkit.detection.headers import field_of_column
from privkit.detection.inert_cells import is_inert
from privkit.detection.lexicon import compiled
from privkit.detection.merging import merge
from privkit.detection.normalising import Normalised, fold, normalise
from privkit.detection.patterns import Page, markup, payloads, scanner_for
from privkit.detection.patterns.values import label_of_value
from privkit.detection.settings import PATTERN_THRESHOLD, Settings
from privkit.detection.spans import Cell, Span, moved
from privkit.detection.special import find_special
from privkit.detection.terms import Terms
from privkit.detection.vocabulary import ROW_KEY, TIMESTAMP

_Finder = Callable[[Page], Iterable[Span]]

_SHIPPED_MODELS = ("default", "accurate")
_MOST_LAYERS = 3  # of base64 within base64
_AROUND_A_WORD = 100  # characters that the model is shown on each side of a mended stretch
_SHIPPED_LABELS = labels.RECURRING | {"ADDRESS"}
_SIGN = re.compile(rb"[A-Za-z\d\x7f]")
_REST_OF_TOKEN = r"%[\da-fA-F]{2}[^\s\"'<>\\,;)]*+(?<![.!?:])"
_MACHINE_KEY = r"(?=\D*\d)(?:[^\sa-z]*|[\da-f-]*)"


class Engine:
    """The loaded form of some settings."""

    def __init__(self, settings: Settings) -> None:
        self._scanner = scanner_for(settings)
        self._users_finders = _users_finders(settings)
        self._allowed = Terms({"allowed": settings.allow}) if settings.allow else None
        self._model = _model(settings)
        self._aim(settings)

    def only(self, settings: Settings) -> "Engine":
        """An engine for fewer labels that shares all that this one has loaded."""
        engine = copy(self)
        engine._users_finders = [partial(_wanted_of, find) for find in self._users_finders]
        engine._aim(settings)
        return engine

    def _aim(self, settings: Settings) -> None:
        self._settings = settings
        self._thresholds = _thresholds(settings, PATTERN_THRESHOLD)
        self._model_thresholds = {
            label: score
            for label, score in _thresholds(settings, names.DEFAULT_THRESHOLD).items()
            if self._model and label in self._model.labels
        }
        self._wants_special = not labels.SPECIAL.isdisjoint(settings.thresholds)
        self._reads_all = bool(self._users_finders or settings.low_thresholds)

    def find(self, cells: Sequence[Cell], are_whole: bool, layer: int = 0) -> list[list[Span]]:
        """Each cell's merged spans. Names are spread within whole cells, but not within windows."""
        found: list[list[Span]] = [[] for _ in cells]
        read: dict[int, Normalised] = {}
        for_model: dict[int, Page] = {}
        marked_up: dict[int, tuple[Page, list[Span]]] = {}
        for index, (text, column) in enumerate(cells):
            if len(text) < 40 and not self._reads_all and is_inert(text, column, self._settings):
                continue
            field = field_of_column(column, self._settings.language)
            clean = read[index] = normalise(text)
            page = Page(clean.text, fold(clean.text), column, field, self._settings)
            found[index], stretches = self._match(page, layer)
            if stretches:
                marked_up[index] = page, stretches
            if whole := are_whole and field.kind and self._whole_cell(page):
                found[index].append(whole)
            elif self._model_thresholds and _may_hold_name(page):
                for_model[index] = page

        guesses = self._guess(list(for_model.values())) if for_model else []
        for (index, page), guessed in zip(for_model.items(), guesses, strict=True):
            if guessed:
                fitted = model_spans.fit(page, guessed, found[index])
                found[index] += [span for span in fitted if span.label in self._thresholds]

        for index, (page, stretches) in marked_up.items():
            found[index] += self._behind_markup(page, stretches, found[index], layer)

        for index, clean in read.items():
            if found[index]:
                spans = self._settle(clean.text, found[index], are_whole)
                found[index] = in_original(spans, clean, cells[index].text)
        return found

    def unless_allowed(self, text: str, spans: list[Span]) -> list[Span]:
        """The spans that do not lie wholly within an allowed term."""
        allowed = merge(self._allowed.find(text)) if self._allowed and spans else []
        if not allowed:
            return spans
        starts = [term.start for term in allowed]

        def is_allowed(span: Span) -> bool:
            index = bisect_right(starts, span.start + (text[span.start] == "@")) - 1
            return index >= 0 and allowed[index].end >= span.end

        return [span for span in spans if not is_allowed(span)]

    def _match(self, page: Page, layer: int) -> tuple[list[Span], list[Span]]:
        """The spans that need no model, and the stretches in which markup may hide more."""
        matched = self._scanner.scan(page)
        if self._wants_special:
            matched += find_special(page)
        spans: list[Span] = []
        marked_up: list[Span] = []
        for span in matched:
            if span.label == markup.MARKED_UP:
                marked_up.append(span)
            elif span.label == labels.ATTACHMENT:
                spans += self._opened(page, span, layer)
            elif span.score >= self._thresholds.get(span.label, 2):
                spans.append(span)
        for find in self._users_finders:
            spans += find(page)
        return spans, marked_up

    def _behind_markup(
        self, page: Page, stretches: list[Span], found: list[Span], layer: int
    ) -> Iterator[Span]:
        """The identifiers that a reader sees, of which `found` leaves a letter or a digit."""
        left = bytearray(page.plain, "ascii")
        for start, end, _, _ in found:
            left[start:end] = bytes(end - start)
        for first, last, _, _ in stretches:
            part = replace(page, text=page.text[first:last], plain=page.plain[first:last])
            seen, mended = markup.as_seen(part)
            if seen.text == part.text:
                continue
            part = _with_text(page, seen.text)
            spans, _ = self._match(part, layer)
            if mended and self._model_thresholds:
                spans += self._names_among(part, mended)
            low = first and first + markup.MARGIN
            high = last if last == len(page.text) else last - markup.MARGIN
            for span in spans:
                start, end = (first + at for at in seen.original(span.start, span.end))
                if low <= start and end <= high and _SIGN.search(left, start, end):
                    places = (first + seen.original(at, at + 1)[0] for at in range(*span[:2]))
                    if _SIGN.search(bytes(left[at] for at in places)):
                        yield span._replace(start=start, end=end)

    def _names_among(self, page: Page, words: list[tuple[int, int]]) -> Iterator[Span]:
        starts = [max(start - _AROUND_A_WORD, 0) for start, _ in words]
        passages = [
            _with_text(page, page.text[first : end + _AROUND_A_WORD])
            for first, (_, end) in zip(starts, words, strict=True)
        ]
        for first, (start, end), guessed in zip(starts, words, self._guess(passages), strict=True):
            for guess in moved(guessed, first):
                if guess.start < end and start < guess.end:
                    yield guess._replace(start=max(guess.start, start), end=min(guess.end, end))

    def _opened(self, page: Page, run: Span, layer: int) -> Iterator[Span]:
        """Encoded text goes whole, under the label of the longest identifier that it holds."""
        for part, text in payloads.contents(page, run):
            if text is None or layer == _MOST_LAYERS:
                yield from _reaching([part], self._thresholds)
            elif inner := self.find([Cell(text, page.column)], True, layer + 1)[0]:
                longest = max(inner, key=lambda span: span.end - span.start)
                yield longest._replace(start=part.start, end=part.end)

    def _guess(self, pages: list[Page]) -> list[list[Span]]:
        """Each page's likely names. The shipped models are shown Latin script alone."""
        assert self._model is not None
        thresholds, texts = self._model_thresholds, [page.text for page in pages]
        if is_shipped := self._settings.model in _SHIPPED_MODELS:
            texts = list(map(unread_scripts.blanked, texts))
        found = self._model.find(texts, thresholds)
        for index, page in enumerate(pages):
            guessed = [weighed(page, guess) for guess in found[index]]
            if is_shipped and not page.text.isascii():
                guessed += unread_scripts.find_names(page.text)
            found[index] = _reaching(guessed, thresholds)
        return found

    def _whole_cell(self, page: Page) -> Span | None:
        """The span of a cell that is what its header says."""
        value = page.plain.strip()
        label = label_of_value(page.field, value, self._settings) if value else None
        if label is None or label not in self._thresholds:
            return None
        start = len(page.plain) - len(page.plain.lstrip())
        return Span(start, start + len(value), label, 1.0 if page.field.sure else 0.7)

    def _settle(self, text: str, spans: list[Span], may_spread: bool) -> list[Span]:
        spans = merge(self.unless_allowed(text, spans))
        if may_spread and any(span.label in labels.RECURRING for span in spans):
            (mentions,) = names.spread_names([text], [spans])
            if mentions:
                return merge(spans + self.unless_allowed(text, mentions))
        return spans


def in_original(spans: list[Span], clean: Normalised, original: str) -> list[Span]:
    """Spans of a normalised text, as spans of the text that it was made from."""
    if not clean.maps:
        return spans
    restored = []
    for span in spans:
        start, end = clean.original(span.start, span.end)
        # A decoded %20 or %26 seems to end a token that goes on.
        rest = span.label in ("URL", "SECRET") and compiled(_REST_OF_TOKEN).match(original, end)
        restored.append(Span(start, rest.end() if rest else end, span.label, span.score))
    return merge(restored)


def _with_text(page: Page, text: str) -> Page:
    return replace(page, text=text, plain=fold(text))


def _reaching(spans: list[Span], thresholds: dict[str, float]) -> list[Span]:
    return [span for span in spans if 0 < span.score >= thresholds.get(span.label, 2)]


def _thresholds(settings: Settings, usual: float) -> dict[str, float]:
    return {
        label: usual if given is None else given for label, given in settings.thresholds.items()
    }


def _model(settings: Settings) -> names.NameModel | None:
    is_idle = settings.model in _SHIPPED_MODELS and _SHIPPED_LABELS.isdisjoint(settings.thresholds)
    if settings.model == "none" or is_idle:
        return None
    return names.load_model(settings.model, settings.label_map)


def _users_finders(settings: Settings) -> list[_Finder]:
    finders: list[_Finder] = []
    if settings.deny:
        denied = Terms(settings.deny)
        finders.append(lambda page: denied.find(page.text))
    if settings.patterns:
        from privkit.detection.custom.patterns import PatternFinder

        finders += [PatternFinder(pattern).find for pattern in settings.patterns]
    if settings.recognizers:
        from privkit.detection.custom.recognizers import recognizer_finders

        finders += [finder.find for finder in recognizer_finders(settings)]
    return finders


def _wanted_of(find: _Finder, page: Page) -> list[Span]:
    return [span for span in find(page) if span.label in page.settings.thresholds]


def _may_hold_name(page: Page) -> bool:
    if page.field.kind in (ROW_KEY, TIMESTAMP) and compiled(_MACHINE_KEY).fullmatch(page.plain):
        return False
    return compiled(r"[A-Za-z\x7f]").search(page.plain) is not None
