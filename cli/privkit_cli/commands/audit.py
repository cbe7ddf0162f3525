"""privkit audit: compare a release with its original."""

from typing import Any

import click

import privkit
from privkit_cli.options import (
    columns_option,
    force_option,
    ledger_option,
    quiet_option,
    table_options,
)


@click.command()
@click.argument("original")
@click.argument("release")
@click.option(
    "-o",
    "--output",
    "outputs",
    metavar="FILE",
    multiple=True,
    help="The report: a .html or .json file. Repeatable. Without it, JSON goes to standard output.",
)
@click.option(
    "--holdout",
    metavar="FILE",
    help="Real rows that the release was not made from. A table needs them to pass.",
)
@click.option("--target", metavar="COLUMN", help="The column that models predict.")
@click.option(
    "--positive", metavar="CLASS", help="The target's class that fairness measures count."
)
@columns_option("--protected", "protected", "Compare this column's groups.")
@columns_option(
    "--quasi-identifier", "quasi_identifiers", "What an outsider may know, for k-anonymity."
)
@columns_option("--sensitive", "sensitive", "What an outsider must not learn, for l-diversity.")
@columns_option("--identifier", "identifiers", "Treat as an identifier, beyond those recognised.")
@columns_option("--text", "text", "Treat as prose, beyond the columns recognised.")
@click.option(
    "--text-only", is_flag=True, help="Check prose and identifiers, and not the other columns."
)
@columns_option("--ignore", "ignore", "Do not compare this column; the report says so.")
@click.option(
    "--spans", metavar="FILE", help="Labelled identifiers in the original's text, as JSON Lines."
)
@click.option(
    "--survivors",
    metavar="FILE",
    help="List the identifiers left in the text in this table. Unlike the report, it holds them.",
)
@click.option(
    "--policy", metavar="NAME|FILE", default="default", help="What counts as an identifier in text."
)
@click.option(
    "--model", metavar="NAME|DIR", help="The name model that reads the text.  [default: accurate]"
)
@click.option(
    "--identity-term",
    "identity_terms",
    metavar="WORD",
    multiple=True,
    help="A further term to measure text bias by. Repeatable.",
)
@click.option(
    "--max-texts",
    type=int,
    metavar="N",
    help="The most records that the accurate model reads.  [default: 5000]",
)
@click.option("--max-auc", type=float, help="The limit on membership AUC.  [default: 0.6]")
@click.option(
    "--max-caught",
    type=float,
    help="The limit on members caught at 1% false alarms.  [default: 0.05]",
)
@click.option(
    "--max-extra-copies",
    type=float,
    help="The share of rows that may be copied beyond the holdout's.  [default: 0.01]",
)
@click.option("--budget", metavar="NAME", help="Show what this privacy budget has spent.")
@ledger_option
@click.option(
    "--seed", type=click.IntRange(min=0), default=0, help="Seeds the audit's samples and models."
)
@table_options
@force_option
@quiet_option
def audit(
    original: str,
    release: str,
    outputs: tuple[str, ...],
    force: bool,
    quiet: bool,
    **options: Any,
) -> None:
    """Report whether a release is safe, useful and fair.

    RELEASE is a table or text that any tool made from ORIGINAL. The verdict is pass, fail or
    inconclusive, and any but pass is exit status 3.

    \b
    privkit audit train.csv shared.csv --holdout test.csv --target income \\
        --protected sex -o report.html
    privkit audit tickets.jsonl clean.jsonl --text-only -o report.json
    """
    from privkit.auditing.report import report_format
    from privkit.formats import check_output

    if options["survivors"] in outputs:
        raise privkit.UsageError("-o and --survivors need different files")
    for output in outputs:
        report_format(output)
        check_output(
            output, force=force, inputs=[original, release, options["holdout"], options["spans"]]
        )
    given = {name: value for name, value in options.items() if value is not None}
    report = privkit.audit(original, release, force=force, **given)
    for output in outputs or ["-"]:
        report.write(output, force=force)
    if not quiet:
        click.echo(str(report), err=True)
    if not report.passed:
        raise SystemExit(privkit.PrivacyError.exit_status)
