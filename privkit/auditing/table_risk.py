"""Every risk measure for a table's data columns, and what each says for the verdict."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import pandas as pd

from privkit.auditing import holdouts
from privkit.auditing.alignment import decode, is_recoded
from privkit.auditing.anonymity import Anonymity, measure_anonymity
from privkit.auditing.attacks import Attacker, Attacks
from privkit.auditing.columns import fit_encoding
from privkit.auditing.copies import Copies, count_exact_copies, measure_copies
from privkit.auditing.identifiers import ROW_KEY
from privkit.auditing.inputs import Inputs, listed
from privkit.auditing.kept_values import SHARED_LABELS
from privkit.auditing.membership import Membership
from privkit.auditing.options import Options
from privkit.auditing.remarks import Remarks
from privkit.auditing.row_links import rows_correspond
from privkit.auditing.trials import Trial, run_trial
from privkit.auditing.verdict import Assessment, Finding, Limits, judge

_MIN_ROWS = 10
_ENOUGH_ROWS = 500
_MAX_SECRETS = 20
_NOTABLE_RISK = 0.1
_SHARE_REPORT = (
    "If `privkit share` made the release, its --report gives these tests over many splits."
)


@dataclass(frozen=True)
class TableRisk:
    copies: Copies
    near_copies: Copies | None = None
    membership: Membership | None = None
    attacks: Attacks | None = None


def separate_holdout(inputs: Inputs, remarks: Remarks) -> tuple[pd.DataFrame, pd.DataFrame | None]:
    """The members and the holdout to test; no holdout if too little of it is truly held out."""
    members, holdout = inputs.original, inputs.holdout
    if holdout is None:
        return members, None
    columns = [name for name in (*inputs.data, *inputs.text) if name in holdout.columns]
    people = [
        name
        for name, label in inputs.identifiers.items()
        if name in holdout.columns and label not in (ROW_KEY, *SHARED_LABELS)
    ]
    if columns:
        members, holdout = holdouts.separate(members, holdout, columns, people, remarks)
    return members, holdout if min(len(members), len(holdout)) >= _MIN_ROWS else None


def measure_table_risk(
    inputs: Inputs,
    members: pd.DataFrame,
    holdout: pd.DataFrame | None,
    options: Options,
    remarks: Remarks,
) -> TableRisk:
    columns = inputs.compared
    members, release = members[columns], inputs.release[columns]
    if rows_correspond(inputs.original, release, columns):
        remarks.cautions.append(
            "The release keeps the original's row order, so whoever knows it can name each row."
        )
    if holdout is None:
        if inputs.text:
            remarks.cautions.append(
                f"The columns beside the text were audited as a table: {listed(columns)}. If they "
                "are kept on purpose, give --text-only."
            )
        return _without_holdout(members, release, inputs.holdout is not None, remarks)
    holdout = holdout[columns]

    trial = run_trial(members, holdout, release, target=options.target, seed=options.seed)
    assessment = judge([trial], options.limits)
    remarks.findings += holdouts.doubts(members, holdout, trial, assessment, options.seed)
    if assessment.verdict != "fail":
        assessment = _decoded(members, holdout, release, options, remarks) or assessment
    remarks.findings += _with_doubted_copies(assessment, trial, options.limits)
    membership = assessment.membership
    if assessment.verdict == "inconclusive":
        remarks.cautions.append(_SHARE_REPORT)
    if membership.members < len(members) or membership.holdout < len(holdout):
        remarks.notes.append(
            f"Membership and near copies were tested on a random sample of {membership.members:,} "
            f"original and {membership.holdout:,} held-out rows, against the whole release. "
            "Exact copies were counted over every row."
        )
    if membership.outliers and membership.outliers.auc.low > options.limits.auc:
        remarks.cautions.append(
            f"The most unusual tenth of people are exposed: their membership AUC is "
            f"{membership.outliers.auc.value:.2f}."
        )
    found = _attack(members, holdout, release, options, remarks)
    return TableRisk(assessment.copies, assessment.near_copies, membership, found)


def _with_doubted_copies(assessment: Assessment, trial: Trial, limits: Limits) -> Iterator[Finding]:
    """In one small split whose rows repeat by chance, a few copies can pass for that chance."""
    copies, share = assessment.copies, max(limits.caught, limits.extra_copies)
    in_doubt = (
        min(assessment.membership.members, assessment.membership.holdout) < _ENOUGH_ROWS
        and copies.members.value > copies.holdout.value
        and all(tally.could_hide(share) for tally in (trial.exact, trial.exact_unusual))
    )
    for finding in assessment.findings:
        if in_doubt and (finding.check, finding.verdict) == ("copies", "pass"):
            reason = (
                f"More rows are needed to tell: the release repeats {copies.rows:,} "
                f"one-of-a-kind real rows, which could be chance or a leak of {share:.0%} of them."
            )
            finding = Finding("copies", "inconclusive", reason)
        yield finding


def _without_holdout(
    members: pd.DataFrame, release: pd.DataFrame, was_given: bool, remarks: Remarks
) -> TableRisk:
    encoding = fit_encoding(members)
    tally, _ = count_exact_copies(
        encoding, encoding.values(members), len(members), encoding.values(release)
    )
    copies = replace(measure_copies([tally], 0), unexplained=False)
    reason = (
        f"There are under {_MIN_ROWS} original rows, or held-out rows that are not among them."
        if was_given
        else "There is no holdout: without real rows that were kept out of the release, "
        "a leak cannot be told from chance."
    )
    remarks.findings.append(Finding("membership", "inconclusive", reason))
    remarks.cautions.append(_SHARE_REPORT)
    if copies.rows:
        remarks.cautions.append(
            f"The release repeats {copies.rows:,} one-of-a-kind real rows "
            f"({copies.members.value:.1%})."
        )
    return TableRisk(copies)


def _decoded(
    members: pd.DataFrame,
    holdout: pd.DataFrame,
    release: pd.DataFrame,
    options: Options,
    remarks: Remarks,
) -> Assessment | None:
    """The failure of a release that only looks unlike the original, through its units or codes."""
    real = pd.concat([members, holdout])
    decoded, changed = decode(real, release)
    if not changed:
        return None
    trial = run_trial(members, holdout, decoded, target=options.target, seed=options.seed)
    assessment = judge([trial], options.limits)
    if assessment.verdict == "fail":
        remarks.cautions.append(
            f"The release's {listed(changed)} differ from the original's in scale or coding. The "
            "membership and copy figures are with that undone, as an attacker could."
        )
        return assessment
    recoded = [
        column.name
        for column in fit_encoding(real[changed]).columns
        if not column.ordered and is_recoded(column, release[column.name])
    ]
    if recoded:
        reason = (
            f"The release's categories of {listed(recoded)} are not the original's, so they could "
            "not be checked. Code them alike in both, or leave them out with --ignore."
        )
        remarks.findings.append(Finding("columns", "inconclusive", reason))
    return None


def _attack(
    members: pd.DataFrame,
    holdout: pd.DataFrame,
    release: pd.DataFrame,
    options: Options,
    remarks: Remarks,
) -> Attacks:
    named = [*options.sensitive, options.target, *options.protected]
    secrets = [
        name for name in dict.fromkeys([*named, *members.columns]) if name in members.columns
    ]
    known = [name for name in options.quasi_identifiers if name in members.columns]
    most = max(_MAX_SECRETS, len(named))
    attacker = Attacker(members, holdout, release, seed=options.seed)
    found = attacker.run(known, secrets[:most])
    if len(secrets) > most:
        remarks.notes.append(
            f"Inference was tried on {most} columns; name others with --sensitive."
        )
    if max(len(members), len(holdout), len(release)) > attacker.most_rows:
        remarks.notes.append(
            f"Singling out, linkability and inference used random samples of "
            f"{attacker.most_rows:,} rows, and so understate the risk of the whole."
        )
    notable = [
        name
        for name, attack in found.by_name().items()
        if attack.risk.low > _NOTABLE_RISK and attack.members.low > attack.holdout.high
    ]
    if notable:
        remarks.cautions.append(
            f"These attacks work clearly better on people in the data: {', '.join(notable[:4])}"
            + (f" and {len(notable) - 4} more." if len(notable) > 4 else ".")
        )
    return found


def compare_anonymity(inputs: Inputs, options: Options) -> dict[str, Anonymity]:
    """Generalised cells are grouped as the release spells them."""
    if not options.quasi_identifiers:
        return {}
    sensitive = options.sensitive or [name for name in [options.target] if name is not None]
    frames = {"original": inputs.original, "release": inputs.as_given, "holdout": inputs.holdout}
    return {
        name: measure_anonymity(frame, options.quasi_identifiers, sensitive)
        for name, frame in frames.items()
        if frame is not None
    }
