"""`audit`: read the inputs, run every measure that applies, and gather one report."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import asdict, replace
from os import PathLike
from typing import TYPE_CHECKING, Any, Unpack

import pandas as pd

from privkit.auditing.estimates import CONFIDENCE
from privkit.auditing.inputs import Inputs, listed, match_inputs, require_column, uncompared
from privkit.auditing.kept_values import kept_findings, measure_kept_values
from privkit.auditing.known_identifiers import LabelledSpan, read_spans
from privkit.auditing.options import MAX_TEXTS, Options, SpanSource
from privkit.auditing.remarks import Remarks
from privkit.auditing.report import Report
from privkit.auditing.row_links import key_findings
from privkit.auditing.survivors import Survivor
from privkit.auditing.table_risk import compare_anonymity, measure_table_risk, separate_holdout
from privkit.auditing.table_utility import measure_table_utility
from privkit.auditing.text_audit import TextAudit, audit_text
from privkit.auditing.verdict import Finding, Limits, worst_first
from privkit.detection import labels
from privkit.detection.headers import read_header
from privkit.errors import UsageError
from privkit.formats import ReadOptions, check_output, table_format
from privkit.formats.frames import column_named, write_frame
from privkit.formats.loading import LINES, load
from privkit.formats.locations import Location
from privkit.formats.options import TableKeywords, TypeOptions, table_options
from privkit.scrubbing import POLICY_NAMES

if TYPE_CHECKING:
    from privkit.stats import Budget

Names = Hashable | Iterable[Hashable]


def audit(
    original: Any,
    release: Any,
    *,
    holdout: Any = None,
    target: Hashable | None = None,
    positive: object = None,
    protected: Names = (),
    quasi_identifiers: Names = (),
    sensitive: Names = (),
    identifiers: Names = (),
    text: Names = (),
    text_only: bool = False,
    ignore: Names = (),
    spans: SpanSource | None = None,
    survivors: Location | None = None,
    force: bool = False,
    policy: str | PathLike[str] | Mapping[str, Any] = "default",
    model: str | None = None,
    identity_terms: str | Iterable[str] = (),
    max_texts: int = MAX_TEXTS,
    max_auc: float = Limits.auc,
    max_caught: float = Limits.caught,
    max_extra_copies: float = Limits.extra_copies,
    budget: "Budget | str | None" = None,
    ledger: str | PathLike[str] | None = None,
    seed: int | None = 0,
    **keywords: Unpack[TableKeywords],
) -> Report:
    """Say whether `release`, made from `original` by any tool, is safe, useful and fair.

    Each input is a path, a DataFrame, an Arrow table, or a list of records or of texts.

    holdout: real rows like the original's that the release was not made from. A table cannot
        pass without them.
    target: the column that models predict; `positive` is the class that fairness counts.
    protected: columns whose groups are compared.
    quasi_identifiers, sensitive: what an outsider may know, and must not learn.
    identifiers, text: columns to treat as such, beyond those that are recognised.
    text_only: check prose and identifier columns, and not the other columns as a table.
    ignore: columns to leave out. The report names them.
    spans: labelled identifiers in the original's text, a list for each record.
    survivors: a file to list the words that survive in; `force` replaces one that exists.
    policy, model: what counts as an identifier in text, and the name model (`accurate`).
    max_texts: the most records that `accurate` reads. The default model reads the others.
    max_auc, max_caught, max_extra_copies: the limits that a table must keep within.
    budget: a privacy budget, or its name in `ledger`, whose spending the report shows.
    keywords: how to read the inputs, such as `encoding` and `date_order`.
    """
    if max_texts < 1:
        raise UsageError("the number of texts to read must be at least 1")
    if survivors is not None:
        table_format(survivors)
        paths = [
            data for data in (original, release, holdout, spans) if isinstance(data, str | PathLike)
        ]
        check_output(survivors, force=force, inputs=paths)
    limits = Limits(max_auc, max_caught, max_extra_copies)
    reading, types = table_options(keywords)
    spent = _spending(budget, ledger)
    labelled = None if spans is None else read_spans(spans)
    # Spans count characters, so the cells that they point into must not be trimmed.
    types = replace(types, verbatim=_several(text), trim=spans is None)
    frames = _load_all(original, release, holdout, reading, types)
    ignored = _ignore(frames, _several(ignore))

    def columns(names: Names) -> list[Hashable]:
        return list(dict.fromkeys(require_column(frames[0], name) for name in _several(names)))

    is_lines = list(frames[0].columns) == [LINES]
    options = Options(
        target=None if target is None else require_column(frames[0], target),
        positive=positive,
        protected=columns(protected),
        quasi_identifiers=columns(quasi_identifiers),
        sensitive=columns(sensitive),
        identifiers=columns(identifiers),
        text=columns(LINES if is_lines else text),
        text_only=text_only,
        policy=policy,
        model=model,
        identity_terms=[str(term) for term in _several(identity_terms)],
        max_texts=max_texts,
        limits=limits,
        seed=seed,
    )
    inputs = match_inputs(frames[0], frames[1], frames[2] if holdout is not None else None, options)
    remarks = Remarks(findings=uncompared(inputs))
    report = _measure(inputs, options, labelled, ignored, spent, remarks)
    if survivors is not None:
        write_frame(
            pd.DataFrame(remarks.survivors, columns=Survivor._fields), survivors, force=force
        )
    return report


def _several(names: Names) -> list[Hashable]:
    if names is None:
        return []
    return list(names) if isinstance(names, Iterable) and not isinstance(names, str) else [names]


def _spending(
    budget: "Budget | str | None", ledger: str | PathLike[str] | None
) -> dict[str, Any] | None:
    if isinstance(budget, str):
        from privkit.stats import Budget

        budget = Budget(budget, ledger=ledger)
    return None if budget is None else budget.to_dict()


def _load_all(
    original: Any, release: Any, holdout: Any, reading: ReadOptions, types: TypeOptions
) -> list[pd.DataFrame]:
    first, spelling = load(original, "the original", reading, types)
    # The others take their types from the original, so a stray cell there is no error.
    types = replace(types, like=list(spelling.columns.values()), strict=False)
    others = {"the release": release} | ({} if holdout is None else {"the holdout": holdout})
    return [first, *(load(data, name, reading, types)[0] for name, data in others.items())]


def _ignore(frames: list[pd.DataFrame], names: list[Hashable]) -> list[Hashable]:
    for name in names:
        found = [column_named(frame.columns, name) for frame in frames]
        if all(column is None for column in found):
            raise UsageError(f"there is no column {name!r} to ignore")
        frames[:] = [
            frame if column is None else frame.drop(columns=[column])
            for frame, column in zip(frames, found, strict=True)
        ]
    return names


def _measure(
    inputs: Inputs,
    options: Options,
    spans: list[list[LabelledSpan]] | None,
    ignored: list[Hashable],
    budget: dict[str, Any] | None,
    remarks: Remarks,
) -> Report:
    has_text = bool(inputs.kept_text)
    if not has_text and (options.text_only or spans is not None):
        raise UsageError("the release has no column of prose to audit; name one with --text")
    # A label beside prose is no table: alone, it says nothing of who is in the data.
    table = [name for name in inputs.compared if name != options.target or not has_text]
    has_table = bool(table) and not options.text_only
    if options.protected and not has_table and options.target is None:
        raise UsageError("to compare protected groups in text, name the label with --target")
    ignored = [*ignored, *(table if options.text_only else ())]
    if ignored:
        remarks.cautions.append(
            f"These columns were left out on request, and not checked: {listed(ignored)}."
        )
    members, holdout = separate_holdout(inputs, remarks)
    kept = measure_kept_values(inputs, holdout)
    remarks.findings += kept_findings(kept)

    risk = utility = text = None
    if has_table:
        remarks.findings += key_findings(inputs)
        risk = measure_table_risk(inputs, members, holdout, options, remarks)
        utility = measure_table_utility(inputs, holdout, options, remarks)
    if has_text:
        text = audit_text(inputs, holdout, spans, options, remarks)
    if has_table and has_text:
        remarks.cautions.append(
            f"The prose in {listed(inputs.kept_text)} was checked for identifiers, and is no part "
            "of the membership tests. Whoever knows a text may still recognise it."
        )
    if not has_table and not has_text:
        reason = "The release and the original share no data column that could be compared."
        remarks.findings.append(Finding("columns", "inconclusive", reason))
    if holdout is None and options.target is not None:
        remarks.notes.append(
            "With no holdout, models were tested on 30% of the original. The release may have been "
            "made from those rows, which flatters its score."
        )
    roles = {
        "compared": inputs.compared if has_table else [],
        "identifiers": list(inputs.identifiers),
        "text": inputs.text,
        "dropped": inputs.dropped,
        "added": inputs.added,
        "ignored": ignored,
    }
    return Report(
        findings=worst_first(remarks.findings),
        cautions=remarks.cautions,
        notes=remarks.notes,
        rows={
            "original": len(inputs.original),
            "release": len(inputs.release),
            "holdout": None if inputs.holdout is None else len(inputs.holdout),
        },
        columns={role: [str(name) for name in names] for role, names in roles.items()},
        risk=risk,
        identifiers=kept,
        anonymity=compare_anonymity(inputs, options),
        utility=utility,
        text=text,
        special_categories=_special_categories(inputs, text),
        settings=_settings(options),
        budget=budget,
    )


def _special_categories(inputs: Inputs, text: TextAudit | None) -> dict[str, list[str]]:
    """For each category, where the original has it: columns by their headers, and prose."""
    places = defaultdict(list)
    for name in inputs.original.columns:
        if (kind := read_header(str(name)).kind) in labels.SPECIAL:
            places[str(kind)].append(str(name))
    for label in text.special_categories if text else ():
        places[label].append("(in text)")
    return dict(places)


def _settings(options: Options) -> dict[str, Any]:
    """Paths, allow lists and classes stay out: they can hold personal values."""
    named = ("protected", "quasi_identifiers", "sensitive")
    return {
        "target": None if options.target is None else str(options.target),
        **{key: [str(name) for name in getattr(options, key)] for key in named},
        "limits": asdict(options.limits),
        "confidence": CONFIDENCE,
        "policy": options.policy if options.policy in POLICY_NAMES else "your own",
        "seed": options.seed,
    }
