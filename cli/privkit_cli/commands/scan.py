import json
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import click

import privkit
from privkit_cli import file_jobs
from privkit_cli.file_jobs import counted, printable
from privkit_cli.options import force_option

if TYPE_CHECKING:
    from privkit.batch import ScanReport


@click.command()
@click.argument("paths", metavar="PATH...", nargs=-1, required=True)
@click.option("--check", is_flag=True, help="Exit with 3 unless all was read and nothing found.")
@click.option(
    "--sample",
    type=click.IntRange(1),
    is_flag=False,
    flag_value=1000,
    metavar="[N]",
    help="Read only the first N records of each file; 1,000 if N is left out.",
)
@click.option(
    "--format",
    "form",
    type=click.Choice(["table", "json"]),
    help="By default a table, or JSON if OUT ends in .json.",
)
@click.option("-o", "--output", metavar="OUT", help="Save the report, instead of printing it.")
@click.option("--suggest-policy", metavar="FILE", help="Write a policy file with rules by column.")
@force_option
@file_jobs.detection_options
@file_jobs.lines_option
@file_jobs.batch_options
def scan(
    paths: tuple[str, ...],
    check: bool,
    form: str | None,
    output: str | None,
    suggest_policy: str | None,
    force: bool,
    quiet: bool,
    **options: Any,
) -> None:
    """Tell what personal data is where, without showing any.

    Counts identifiers by file, column and label. PATH is a file, folder, glob or URL.

    \b
    Examples:
      privkit scan examples/tickets.csv --suggest-policy policy.yaml
      privkit scan fixtures/ --check
    """
    from privkit.batch import collect_garbage_seldom
    from privkit.formats import atomic_output, check_output

    collect_garbage_seldom()
    if check and options["sample"]:
        raise click.UsageError("--check must read everything, so it cannot take --sample")
    for target in (output, suggest_policy):
        check_output(target, force=force, inputs=paths)
    with file_jobs.progress_bar("Scanning", hidden=quiet) as progress:
        report = privkit.scan(paths, progress=progress, **file_jobs.api_options(options))
    if suggest_policy:
        with atomic_output(suggest_policy, force=force) as file:
            file.write(report.suggested_policy().encode())
    as_json = form == "json" or (form is None and (output or "").lower().endswith(".json"))
    text = json.dumps(report.to_dict(), indent=2) if as_json else "\n".join(_table(report))
    with atomic_output(output, force=force) as file:
        file.write(f"{text}\n".encode(errors="replace"))
    if check and not report.is_clean:
        cause = "identifiers were found" if report.labels else "some of the input was not read"
        raise privkit.PrivacyError(cause)


def _table(report: "ScanReport") -> Iterator[str]:
    rows = [("File", "Column", "Found")]
    for file in report.files:
        for index, column in enumerate(column for column in file.columns if column.labels):
            commonest = sorted(column.labels.items(), key=lambda item: (-item[1], item[0]))
            found = ", ".join(f"{label} {count:,}" for label, count in commonest)
            rows.append(
                ("" if index else printable(file.name), printable(column.name) or "-", found)
            )
    if len(rows) > 1:
        widths = [max(len(row[at]) for row in rows) for at in range(2)]
        yield from (
            f"{name:{widths[0]}}  {column:{widths[1]}}  {found}" for name, column, found in rows
        )
        yield ""
    spans = counted(sum(report.labels.values()), "identifier")
    records = counted(sum(file.records for file in report.files), "record")
    sampled = f", reading up to {report.sample:,} of each file" if report.sample else ""
    yield f"Found {spans} in {records} of {counted(len(report.files), 'file')}{sampled}."
    for file in report.files:
        if file.skipped:
            yield f"Not read: {counted(file.skipped, 'bad record')} in {printable(file.name)}"
    yield from (f"Not read, being of unknown type: {printable(name)}" for name in report.unread)
