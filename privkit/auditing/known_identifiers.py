"""The identifiers that the original holds: in its columns, in labelled spans, and as detected."""

import json
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from os import PathLike
from typing import Any, Literal

from privkit.auditing.columns import Integers
from privkit.auditing.identifiers import ROW_KEY
from privkit.auditing.inputs import Inputs
from privkit.auditing.options import Options, SpanSource
from privkit.detection import Cell, Detector, Settings, labels
from privkit.detection.names.decoding import LABELS as MODEL_LABELS
from privkit.errors import InputError
from privkit.formats import ReadOptions
from privkit.formats.frames import column_named
from privkit.formats.loading import read_lines
from privkit.formats.sources import Source
from privkit.scrubbing import load_policy

LOW_THRESHOLD = 0.1
# Of the names that a scrub leaves, most that score under 0.5 are none, and most over 0.9 are real.
_LIKELY = 0.5
_SURE_NAME = 0.9
_BATCH = 500


@dataclass(frozen=True)
class Identifier:
    value: str = field(repr=False)
    label: str
    row: int
    source: Literal["column", "labelled", "detected"]
    score: float = 1.0

    @property
    def is_guess(self) -> bool:
        return self.score < _LIKELY

    @property
    def is_sure(self) -> bool:
        return self.score >= (_SURE_NAME if self.label in MODEL_LABELS else _LIKELY)


@dataclass(frozen=True)
class LabelledSpan:
    column: Hashable | None
    start: int
    end: int
    label: str


def detection_settings(options: Options) -> Settings:
    """The policy's settings, with a better model and a lower threshold than a scrub's."""
    settings = load_policy(options.policy).settings()
    low = {
        label: min(settings.thresholds[label] or 1, LOW_THRESHOLD)
        for label in MODEL_LABELS
        if label in settings.thresholds
    }
    model = options.model or ("accurate" if settings.model == "default" else settings.model)
    return replace(settings, model=model, thresholds={**settings.thresholds, **low})


def detected(inputs: Inputs, rows: Integers, settings: Settings) -> Iterator[Identifier]:
    """Special categories are detected too, for the report to list."""
    detector = Detector(
        replace(settings, thresholds={**dict.fromkeys(labels.SPECIAL), **settings.thresholds})
    )
    for start in range(0, len(rows), _BATCH):
        batch = rows[start : start + _BATCH]
        texts = inputs.original[inputs.text].iloc[batch].fillna("")
        records = [
            [Cell(text, str(name)) for name, text in zip(inputs.text, row, strict=True)]
            for row in texts.itertuples(index=False)
        ]
        for row, cells, found in zip(
            batch.tolist(), records, detector.detect(records), strict=True
        ):
            for cell, spans in zip(cells, found, strict=True):
                for span in spans:
                    value = cell.text[span.start : span.end]
                    yield Identifier(value, span.label, row, "detected", span.score)


def from_columns(inputs: Inputs) -> Iterator[Identifier]:
    for name, label in inputs.identifiers.items():
        if label != ROW_KEY:
            for row, value in enumerate(inputs.original[name].fillna("").tolist()):
                yield Identifier(value, label, row, "column")


def labelled(
    inputs: Inputs, spans: Sequence[Sequence[LabelledSpan]], settings: Settings
) -> Iterator[Identifier]:
    """Spans of labels that the policy knows and leaves, and of OTHER, are not identifiers."""
    if len(spans) != len(inputs.original):
        raise InputError(
            f"there are spans for {len(spans):,} records, "
            f"but the original has {len(inputs.original):,}"
        )
    left = (labels.ALL | {"OTHER"}) - set(settings.thresholds)
    for row, record in enumerate(spans):
        for span in record:
            named = (
                None if span.column is None else column_named(inputs.original.columns, span.column)
            )
            if named is None and (span.column is not None or len(inputs.text) != 1):
                raise InputError(
                    f"the spans of record {row + 1} must name one of the original's columns"
                )
            text = str(inputs.original[inputs.text[0] if named is None else named].iat[row])
            if not 0 <= span.start < span.end <= len(text):
                raise InputError(f"a span of record {row + 1} lies outside its text")
            if span.label not in left:
                label = span.label if span.label in labels.ALL else "OTHER"
                yield Identifier(text[span.start : span.end], label, row, "labelled")


def read_spans(source: SpanSource) -> list[list[LabelledSpan]]:
    """A record is `{"spans": [...]}`, as `privkit detect` writes it, or a list of spans."""
    if isinstance(source, str | PathLike):
        source = [
            line
            for line in read_lines(Source.at(source, ReadOptions(format="text")))
            if line.strip()
        ]
    spans = []
    for number, record in enumerate(source, 1):
        try:
            record = json.loads(record) if isinstance(record, str) else record
            spans.append(
                [
                    _span(span)
                    for span in (record["spans"] if isinstance(record, Mapping) else record)
                ]
            )
        except (AttributeError, KeyError, TypeError, ValueError):
            raise InputError(
                f"record {number} of the spans is not a list of spans with start, end and label"
            ) from None
    return spans


def _span(span: Any) -> LabelledSpan:
    if isinstance(span, Mapping):
        return LabelledSpan(
            span.get("column"), int(span["start"]), int(span["end"]), str(span["label"])
        )
    return LabelledSpan(getattr(span, "column", None), span.start, span.end, span.label)
