"""Risk, utility and bias of a release's prose."""

from collections import Counter
from dataclasses import dataclass, field, replace
from itertools import chain

import numpy as np
import pandas as pd

from privkit.auditing import known_identifiers, text_models
from privkit.auditing.columns import pick
from privkit.auditing.fairness import Fairness, measure_fairness
from privkit.auditing.inputs import Inputs
from privkit.auditing.known_identifiers import Identifier, LabelledSpan
from privkit.auditing.options import Options
from privkit.auditing.outcomes import choose_outcome
from privkit.auditing.passages import PASSAGE_WORDS, Passages, find_passages
from privkit.auditing.remarks import Remarks
from privkit.auditing.survivors import Survivors, find_survivors, survivor_finding
from privkit.auditing.text_models import TermBias
from privkit.auditing.utility import MAX_MODEL_ROWS, Predictions, Utility, split_rows
from privkit.auditing.verdict import Finding
from privkit.auditing.words import Words, records_of, words_of
from privkit.detection import Settings, labels

_ORDER_ROWS = 500


@dataclass(frozen=True)
class TextAudit:
    model: str
    survivors: Survivors
    passages: Passages
    words_kept: float
    special_categories: list[str]
    classifier: Utility | None = None
    outcome: str | None = None
    fairness: dict[str, Fairness] = field(default_factory=dict)
    identity_terms: dict[str, TermBias] = field(default_factory=dict)
    telling_words: dict[str, dict[str, list[str]]] = field(default_factory=dict)


def audit_text(
    inputs: Inputs,
    holdout: pd.DataFrame | None,
    spans: list[list[LabelledSpan]] | None,
    options: Options,
    remarks: Remarks,
) -> TextAudit:
    kept = inputs.kept_text
    before, after = _words(inputs.original[kept]), _words(inputs.release[kept])
    in_order = _keeps_order(before, after)

    settings = known_identifiers.detection_settings(options)
    identifiers, special = _gather(inputs, spans, settings, options, remarks)
    added = [
        name for name in inputs.added if isinstance(inputs.as_given[name].dtype, pd.StringDtype)
    ]
    searched = _words(inputs.as_given[[*kept, *added]]) if added else after
    survivors, remarks.survivors = find_survivors(identifiers, before, searched, in_order)
    remarks.findings.append(survivor_finding(survivors))

    passages = find_passages(after)
    if passages.passages:
        remarks.cautions.append(
            f"{passages.records:,} records share a rare passage of {PASSAGE_WORDS} words or more "
            "with another, which a language model trained on the release could memorise."
        )
    original_words, released_words = (
        Counter(chain.from_iterable(side)) for side in (before, after)
    )
    result = TextAudit(
        model=settings.model if settings.model in ("default", "accurate", "none") else "your own",
        survivors=survivors,
        passages=passages,
        words_kept=(original_words & released_words).total() / max(1, original_words.total()),
        special_categories=special,
    )
    if options.target is None:
        return result
    models = _classify(inputs, holdout, (before, after), in_order, options)
    named = {word.lower() for one in identifiers for word in words_of(one.value)}
    return _with_classifier(
        result, inputs, models, text_models.showable_words(before, named), options
    )


def _gather(
    inputs: Inputs,
    spans: list[list[LabelledSpan]] | None,
    settings: Settings,
    options: Options,
    remarks: Remarks,
) -> tuple[list[Identifier], list[str]]:
    """The original's identifiers from every source, and the special categories in its text."""
    total = len(inputs.original)
    most = options.max_texts if settings.model == "accurate" else total
    rows = pick(total, most, np.random.default_rng(options.seed))
    found = list(known_identifiers.detected(inputs, rows, settings))
    if len(others := np.setdiff1d(np.arange(total), rows)):
        found += known_identifiers.detected(inputs, others, replace(settings, model="default"))
        remarks.notes.append(
            f"The accurate name model read a random sample of {len(rows):,} of the {total:,} "
            "records, and the default one the others. Raise --max-texts for a closer reading."
        )
    identifiers = [
        *known_identifiers.from_columns(inputs),
        *(known_identifiers.labelled(inputs, spans, settings) if spans is not None else ()),
        *(
            one
            for one in found
            if one.label not in labels.SPECIAL or one.label in settings.thresholds
        ),
    ]
    allowed = {word.lower() for word in settings.allow}
    identifiers = [one for one in identifiers if one.value.lower() not in allowed]
    remarks.notes.append(
        "A name that both the scrub and this audit's detector miss is not counted, unless an "
        "identifier column or a labelled span gives it."
    )
    if settings.model == "none" and "PERSON" in settings.thresholds and spans is None:
        reason = (
            "No name model read the text and no spans were given, so names could not be checked."
        )
        remarks.findings.append(Finding("text", "inconclusive", reason))
    return identifiers, sorted({one.label for one in found} & labels.SPECIAL)


def _words(frame: pd.DataFrame) -> list[list[str]]:
    return [words_of(text) for text in records_of(frame)]


def _keeps_order(before: Words, after: Words) -> bool:
    """Whether each released record is the original's of the same row, and not another's."""
    if len(before) != len(after):
        return False
    holders = Counter(word for words in before for word in set(words))
    rows = pick(len(before), _ORDER_ROWS, np.random.default_rng(0))

    def overlap(row: int, source: int) -> float:
        return sum(1 / holders[word] for word in set(before[source]) & set(after[row]))

    others = [
        (overlap(row, row), overlap(row, (row + len(before) // 2) % len(before))) for row in rows
    ]
    return sum(own < other for own, other in others) <= 0.05 * sum(
        own != other for own, other in others
    )


@dataclass(frozen=True)
class _Classifiers:
    """Each pair is for the original and for the release."""

    training: list[tuple[Words, pd.Series]]
    test: pd.DataFrame
    test_words: Words
    predictions: tuple[Predictions, Predictions]


def _classify(
    inputs: Inputs,
    holdout: pd.DataFrame | None,
    words: tuple[Words, Words],
    in_order: bool,
    options: Options,
) -> _Classifiers:
    rng = np.random.default_rng(options.seed)
    rows = [np.arange(len(side)) for side in words]
    if holdout is None:
        rows[0], held = split_rows(len(rows[0]), rng)
        rows[1] = rows[0] if in_order else rows[1]
        holdout = inputs.original.iloc[held]
    training: list[tuple[Words, pd.Series]] = []
    for side, frame, part in zip(words, (inputs.original, inputs.release), rows, strict=True):
        part = part[pick(len(part), MAX_MODEL_ROWS, rng)]
        training.append(([side[row] for row in part.tolist()], frame[options.target].iloc[part]))
    asked = _words(holdout[inputs.kept_text])
    first, second = (
        text_models.predict_from_text(*side, asked, holdout[options.target]) for side in training
    )
    return _Classifiers(training, holdout, asked, (first, second))


def _with_classifier(
    result: TextAudit, inputs: Inputs, models: _Classifiers, showable: set[str], options: Options
) -> TextAudit:
    outcome = choose_outcome(
        inputs.original[options.target], models.predictions[0], options.positive
    )
    frames = inputs.original[inputs.data], inputs.release, models.test
    fairness = {
        str(name): measure_fairness(*frames, name, models.predictions, outcome)
        for name in options.protected
    }
    result = replace(result, classifier=Utility.of(*models.predictions), fairness=fairness)
    if outcome is None:
        return result
    return replace(
        result,
        outcome=outcome.name,
        identity_terms=text_models.measure_term_bias(
            models.test_words, models.predictions, outcome, options.identity_terms
        ),
        telling_words={
            name: text_models.telling_words(words, outcome.holds_for(answers), showable)
            for name, (words, answers) in zip(("before", "after"), models.training, strict=True)
        },
    )
