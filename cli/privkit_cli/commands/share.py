"""privkit share"""

from pathlib import Path
from typing import Any

import click

import privkit
from privkit_cli.options import (
    columns_option,
    drop_column_option,
    force_option,
    ledger_option,
    quiet_option,
    table_options,
)

_SEED_BYTES = 4096


@click.command()
@click.argument("source", metavar="IN", default="-")
@click.option("-o", "--output", metavar="OUT", help="Where to write; the name gives the format.")
@click.option(
    "--report",
    "reports",
    metavar="FILE",
    multiple=True,
    help="Write the check's findings: a .html page to hand over, or .json. Repeatable.",
)
@click.option("--target", metavar="COLUMN", help="What models will be trained to predict.")
@click.option(
    "--task",
    type=click.Choice(["classification", "regression"]),
    help="Whether a numeric target holds classes or a quantity, instead of a guess.",
)
@click.option("--k", type=int, metavar="N", help="The fewest people in a prototype.  [default: 20]")
@click.option("--rows", type=int, metavar="N", help="How many rows to make.  [default: as in IN]")
@click.option("--prototypes-only", is_flag=True, help="Write one typical row for each prototype.")
@click.option("--unit", metavar="COLUMN", help="What tells people apart, if they have many rows.")
@click.option("--one-row-per-person", is_flag=True, help="Every row is a different person.")
@columns_option("--keep-text", "keep_text", "Keep this free text, scrubbed and no more.")
@columns_option("--identifier", "identifiers", "Replace this column by fakes too.")
@columns_option("--as-data", "as_data", "Treat this as data, though it looks like an identifier.")
@drop_column_option
@click.option("--drop-small-classes", is_flag=True, help="Leave out classes of under k people.")
@click.option(
    "--seed-file",
    metavar="FILE",
    help="Repeat a run, by the secret in this file. `privkit keygen FILE` makes one.",
)
@click.option("--into", metavar="POOL", help="Add to this pool of rows what it does not cover yet.")
@click.option("--epsilon", metavar="E", help="Be differentially private, at this cost.")
@click.option("--budget", metavar="NAME", help="The budget that --epsilon is charged to.")
@ledger_option
@click.option("--schema", metavar="FILE", help="The columns and their types, for --epsilon.")
@click.option(
    "--method",
    type=click.Choice(["prototypes", "lace"]),
    default="prototypes",
    help="lace is CLIFF and MORPH as published, for comparison. It is seldom safe.",
)
@click.option("--sensitive", metavar="COLUMN", help="The column that lace's IPR is reported for.")
@click.option("--accept-risk", is_flag=True, help="Write lace's rows even if they fail the check.")
@force_option
@quiet_option
@table_options
def share(
    source: str,
    output: str | None,
    reports: tuple[str, ...],
    seed_file: str | None,
    force: bool,
    quiet: bool,
    **options: Any,
) -> None:
    """Make a stand-in for a training table, and check it before it is written.

    New rows are dealt from prototypes of at least k people, and mutated. Identifiers become
    fakes, and free text is left out. The check runs `audit`'s membership tests on many random
    splits, so it needs no holdout. If it does not pass, nothing is written and the exit status
    is 3.

    \b
    privkit share loans.csv --target defaulted -o shared.csv --report report.html
    privkit share loans.csv --target defaulted --into pool.csv
    privkit share loans.csv --target defaulted -o private.csv --one-row-per-person \\
        --epsilon 1 --budget loans --schema loans.schema.yaml
    """
    from privkit.auditing.report import report_format
    from privkit.formats import check_output, locations, table_format

    written = [path for path in (output, *reports, options["into"]) if path]
    if len({locations.absolute(path) for path in written}) < len(written):
        raise privkit.UsageError("-o, --report and --into need different files")
    table_format(output)
    for path in reports:
        report_format(path)
        if locations.is_stream(path) and not output and not options["into"]:
            raise privkit.UsageError("the rows go to standard output; give --report a file")
    inputs = [source, options["schema"], options["ledger"], seed_file]
    for target in (output, *reports):
        check_output(target, force=force, inputs=inputs)

    seed = None if seed_file is None else _seed(Path(seed_file))
    release = privkit.share(source, seed=seed, force=force, **options)
    if output or not options["into"]:
        release.write(output, force=force)
    for path in reports:
        release.report.write(path, force=force)
    if not quiet:
        click.echo(str(release.report), err=True)


def _seed(path: Path) -> int:
    """A whole number is the seed that Python's `seed=` would take. Any other secret serves too."""
    with path.open("rb") as file:
        secret = file.read(_SEED_BYTES).strip()
    if not secret:
        raise privkit.InputError(f"{path}: the seed file is empty")
    return int(secret) if secret.isdigit() else int.from_bytes(secret)
