"""privkit envelope"""

from typing import Any

import click

import privkit
from privkit_cli.options import columns_option, force_option, quiet_option, table_options


@click.command()
@click.argument("release")
@click.argument("new")
@click.option("-o", "--output", metavar="OUT", help="Where to write; the name gives the format.")
@click.option("--target", metavar="COLUMN", help="The release's target, which is not compared.")
@columns_option("--ignore", "ignore", "Do not compare this column.")
@click.option(
    "--coverage",
    type=float,
    default=0.99,
    show_default=True,
    help="The share of rows like the release's that count as near it.",
)
@force_option
@quiet_option
@table_options
def envelope(
    release: str, new: str, output: str | None, force: bool, quiet: bool, **options: Any
) -> None:
    """Flag the rows of NEW that lie outside what RELEASE covers.

    A model trained on the release should not be trusted with them. Writes a line for each row of
    NEW: its number, whether it is outside, its distance (1 is the limit), and why.

    \b
    privkit envelope shared.csv applicants.csv --target defaulted
    """
    from privkit.formats import check_output, table_format
    from privkit.formats.frames import write_frame

    table_format(output)
    check_output(output, force=force, inputs=[release, new])
    flags = privkit.envelope(release, new, **options)
    flags.insert(0, "row", range(1, len(flags) + 1))
    write_frame(flags, output, force=force)
    outside = flags["outside"]
    summary = f"{outside.sum():,} of {len(flags):,} rows ({outside.mean():.1%}) are outside."
    if not quiet:
        click.echo(summary, err=True)
