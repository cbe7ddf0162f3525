"""The editor that scrubs or restores the texts of a piece."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

from privkit.batch.file_names import labelled
from privkit.batch.job import Job
from privkit.batch.summary import MARGINS, Counts
from privkit.detection import Span, column_label
from privkit.errors import InputError
from privkit.formats.rewriting import LEFT_OUT
from privkit.formats.sources import Source
from privkit.long_text import LongText
from privkit.scrubbing import RecordError, Rows, Scrubber, Tally, WithLongTexts
from privkit.scrubbing.tokens import TOKEN_LIKE

Wrap = Callable[[list[Any]], Any]


class ScrubbingEditor:
    """An `Editor` for one piece."""

    def __init__(self, job: Job, source: Source) -> None:
        self.job = job
        self.source = source
        self.unit = "line"
        self.chosen = job.scrubber
        self.everything = job.scrubber.for_columns(None)
        self.counts = Counts()
        self._long_texts: dict[str, LongText] = {}

    def values(self, values: list[Any], places: Sequence[int]) -> list[Any]:
        return self._records(self.chosen, values, places, lambda values: values)

    def texts(self, texts: list[str], places: Sequence[int]) -> list[Any]:
        return self._records(self.everything, texts, places, lambda texts: texts)

    def header(self, names: Sequence[str], place: int, *, is_doubtful: bool = False) -> list[str]:
        places = [place] * len(names)
        if self.job.action == "restore" or (is_doubtful and not any(map(column_label, names))):
            return self.margins(names, places)
        return self._outside_records(names, places, self.everything.detect_headers(names))

    def has_columns(self, names: Sequence[str] | None) -> bool:
        if names is None or self.chosen.columns is None:
            return all(map(str.isdigit, self.chosen.columns or ()))
        try:
            self.chosen.detect_batch(Rows(list(names), []))
        except InputError:
            return False
        return True

    def rows(
        self,
        names: Sequence[str] | None,
        rows: list[list[Any]],
        places: Sequence[int],
        *,
        every_column: bool = False,
    ) -> list[Any]:
        header = None if names is None else list(names)
        scrubber = self.everything if every_column else self.chosen
        return self._records(scrubber, rows, places, lambda rows: Rows(header, rows))

    def dropped(self, names: Sequence[str] | None, width: int) -> set[int]:
        if self.job.action != "scrub":
            return set()
        numbers = map(str, range(len(names or ()) + 1, width + 1))
        return set(self.chosen.dropped_columns([*(names or ()), *numbers]))

    def batch(self, batch: Any, first_place: int) -> Any:
        try:
            return self._edit(self.chosen, batch, range(first_place, first_place + len(batch)))
        except RecordError as error:
            if len(batch) == 1 or self.job.on_error != "skip":
                self.reject(error.cause, first_place + error.record)
                return self.batch(batch[:0], first_place)
        import pyarrow as pa

        half = len(batch) // 2
        halves = self.batch(batch[:half], first_place), self.batch(batch[half:], first_place + half)
        return pa.concat_batches(halves)

    def key_apart(self, key: str, number: int) -> str:
        # Tokens differ where their values do, and must come back as they were.
        is_exact = self.job.action == "restore" or TOKEN_LIKE.search(key)
        return key if is_exact else f"{key}#{number}"

    def long_texts(self, texts: dict[str, LongText]) -> None:
        self._long_texts = texts

    def margins(
        self, texts: Sequence[str], places: Sequence[int], captions: Sequence[str] = ()
    ) -> list[str]:
        if self.job.action == "restore":
            return self._restored_margins(texts, places)
        return self._outside_records(texts, places, self._margin_spans(texts, captions))

    def reject(self, cause: str, place: int) -> None:
        if self.job.on_error != "skip":
            raise self._error(cause, place) from None
        self.counts.skipped += 1

    def note(self, remark: str) -> None:
        if remark not in self.counts.notes:
            self.counts.notes.append(remark)

    def finished(self) -> Counts:
        """The counts. Keys beside the chosen columns were not scanned, so they are now."""
        tally = self.counts.tally
        if self.chosen.columns is not None:
            columns, tally.columns = tally.columns, {}
            for column, spans in zip(
                columns, self.chosen.detect_headers(list(columns)), strict=True
            ):
                tally.count(labelled(column, spans), columns[column])
        return self.counts

    def _records(
        self, scrubber: Scrubber, records: list[Any], places: Sequence[int], wrap: Wrap
    ) -> list[Any]:
        try:
            edited = self._edit(scrubber, wrap(records), places)
        except RecordError as error:
            if len(records) == 1 or self.job.on_error != "skip":
                self.reject(error.cause, places[error.record])
                return [LEFT_OUT]
            # By halves, so that many bad records do not each cost a pass over the rest.
            halves = slice(len(records) // 2), slice(len(records) // 2, None)
            return [
                new
                for half in halves
                for new in self._records(scrubber, records[half], places[half], wrap)
            ]
        return edited.rows if isinstance(edited, Rows) else list(edited)

    def _edit(self, scrubber: Scrubber, batch: Any, places: Sequence[int]) -> Any:
        try:
            edited, tally = self._apply(scrubber, batch, places)
        except RecordError:
            raise
        except InputError as error:
            raise self.source.error(str(error)) from None
        self.counts.tally.add(tally)
        return edited

    def _restored_margins(self, texts: Sequence[str], places: Sequence[int]) -> list[str]:
        try:
            restored, tally = self.everything.restore_batch(list(texts))
        except RecordError as error:
            raise self._error(error.cause, places[error.record]) from None
        if tally.labels:
            self.counts.tally.count(MARGINS, tally.labels)
        return restored

    def _error(self, cause: str, place: int) -> InputError:
        return InputError(f"{self.source.name}, {self.unit} {place}: {cause}")

    def _apply(self, scrubber: Scrubber, batch: Any, places: Sequence[int]) -> tuple[Any, Tally]:
        edit = scrubber.restore_batch if self.job.action == "restore" else scrubber.scrub_batch
        return edit(self._opened(batch))

    def _opened(self, batch: Any) -> Any:
        return WithLongTexts(batch, self._long_texts) if self._long_texts else batch

    def _margin_spans(self, texts: Sequence[str], captions: Sequence[str]) -> list[list[Span]]:
        spans = self.everything.detect_names(texts)
        captioned = [at for at, caption in enumerate(captions) if caption.strip() and texts[at]]
        findings, _ = self.everything.detect_batch([{captions[at]: texts[at]} for at in captioned])
        for at, found in zip(captioned, findings, strict=True):
            under_caption = [Span(*finding[1:5]) for finding in found if not finding.in_name]
            spans[at] = max(spans[at], under_caption, key=_covered)
        return spans

    def _outside_records(
        self, texts: Sequence[str], places: Sequence[int], spans: list[list[Span]]
    ) -> list[str]:
        if labels := Counter(span.label for found in spans for span in found):
            self.counts.tally.count(MARGINS, labels)
        return self._apply_outside(texts, places, spans)

    def _apply_outside(
        self, texts: Sequence[str], places: Sequence[int], spans: list[list[Span]]
    ) -> list[str]:
        return list(map(self.everything.replacer(), texts, spans))


def _covered(spans: Sequence[Span]) -> int:
    return sum(span.end - span.start for span in spans)
