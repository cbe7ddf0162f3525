"""A release that is measured: rehearse, raise k if need be, and only then make the rows."""

from collections.abc import Hashable
from dataclasses import replace

import numpy as np
import pandas as pd

from privkit.auditing.inputs import require_column
from privkit.errors import UsageError
from privkit.sharing import stand_ins
from privkit.sharing.lace import cliff_and_morph, increased_privacy_ratios
from privkit.sharing.options import DEFAULT_K, Options
from privkit.sharing.rehearsal import rehearse
from privkit.sharing.report import Report, UnsafeReleaseError
from privkit.sharing.roles import Roles
from privkit.sharing.synthesis import Draft, Population, synthesize

_DOUBLINGS = 2


def checked_draft(roles: Roles, options: Options, rng: np.random.Generator) -> tuple[Draft, Report]:
    """New rows with every column that is shared. Raises UnsafeReleaseError if none are safe."""
    report = Report(
        options.method,
        rows=0,
        identifiers={str(name): label for name, label in roles.identifiers.items()},
        left_out=tuple(map(str, roles.left_out)),
        kept_text=tuple(map(str, roles.kept_text)),
    )
    method = _by_lace if options.method == "lace" else _by_prototypes
    draft, report = method(roles.population, options, report, rng)

    columns = dict(draft.frame.items())
    for name, label in roles.identifiers.items():
        count, k = len(draft.frame), report.k or DEFAULT_K
        columns[name] = stand_ins.fakes(roles.frame[name], label, count, k, rng)
    if roles.kept_text and draft.prototypes:
        texts = roles.frame[roles.kept_text]
        columns |= stand_ins.scrubbed_text(texts, draft.prototypes, draft.groups, rng)
    frame = pd.DataFrame({name: columns[name] for name in roles.shared}, copy=False)
    notes = (*report.notes, *roles.notes, *draft.notes)
    return replace(draft, frame=frame), replace(report, notes=notes)


def _by_prototypes(
    population: Population, options: Options, report: Report, rng: np.random.Generator
) -> tuple[Draft, Report]:
    def make(part: Population) -> Draft:
        rows = options.rows
        if rows and part is not population:
            # A rehearsal keeps the proportion, since more rows say more about each prototype.
            rows = max(1, round(min(rows / len(population.frame), 10) * len(part.frame)))
        return synthesize(part, k, rng, rows=rows, prototypes_only=options.prototypes_only)

    first = options.k or DEFAULT_K
    doubled = (first * 2**doubling for doubling in range(_DOUBLINGS + 1))
    for k in (k for k in doubled if 2 * k <= population.headcount):
        report = replace(report, k=k, check=rehearse(population, lambda p: make(p).frame, k, rng))
        if report.verdict == "pass":
            draft = make(population)
            assert draft.prototypes is not None
            sizes = draft.prototypes.sizes
            notes = (f"k was raised from {first} to {k} to pass the check.",) * (k > first)
            return draft, replace(
                report, prototypes=len(sizes), smallest_prototype=int(sizes.min()), notes=notes
            )
    raise UnsafeReleaseError(
        f"nothing was written, because the check did not pass with k up to {k}.\n{report}\n"
        "Fewer columns, fewer classes, more people or a larger --k may pass, and --epsilon gives "
        "a guarantee instead of a check.",
        report,
    )


def _by_lace(
    population: Population, options: Options, report: Report, rng: np.random.Generator
) -> tuple[Draft, Report]:
    frame = population.frame
    sensitive: list[Hashable] = [name for name in frame.columns if name != population.target]
    if options.sensitive is not None:
        sensitive = [require_column(frame, options.sensitive)]
        if sensitive == [population.target]:
            raise UsageError("--sensitive names a column other than the target")
    draft = cliff_and_morph(population, rng)
    check = rehearse(
        population,
        lambda part: cliff_and_morph(part, rng).frame,
        DEFAULT_K,
        rng,
        utility_if_unsafe=True,
    )
    ipr = increased_privacy_ratios(frame, draft.frame, sensitive)
    report = replace(report, check=check, ipr=ipr)
    if report.verdict != "pass" and not options.accept_risk:
        raise UnsafeReleaseError(
            f"nothing was written, because the check did not pass.\n{report}\n"
            "The default method is safer; --accept-risk writes this one regardless.",
            report,
        )
    note = "Each row is one real person's, moved a little, with their categories unchanged."
    return draft, replace(report, notes=(note,))
