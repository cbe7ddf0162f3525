from typing import Any

import click

from privkit_cli import file_jobs
from privkit_cli.options import date_order_option, drop_column_option, force_option


@click.command()
@file_jobs.in_and_out("A file or folder")
@file_jobs.detection_options
@drop_column_option
@click.option(
    "--operator",
    metavar="NAME",
    help="What takes an identifier's place: label (the default), redact, mask, number, hash, "
    "fake, encrypt, shift, generalize or keep.",
)
@click.option(
    "--subject", metavar="COLUMN", help="Whom a record is about. The shift operator needs it."
)
@date_order_option
@file_jobs.key_option
@force_option
@file_jobs.keep_file_option
@click.option("--keep-names", is_flag=True, help="Leave identifiers in file and folder names.")
@file_jobs.lines_option
@file_jobs.batch_options
def scrub(inputs: tuple[str, ...], output: str, **options: Any) -> None:
    """Remove identifiers from text, tables and folders.

    IN is a file, folder, glob or URL, or by default standard input: text, CSV, TSV, JSON, JSON
    Lines, Parquet, Arrow or xlsx, plain or compressed. The output has the input's format. If a
    run is stopped, the same command carries on.

    \b
    Examples:
      echo "Mail Ana Voss at ana@example.com" | privkit scrub
      privkit scrub examples/tickets.csv -o clean.csv
      privkit scrub exports/ -o clean/ --operator fake --key-file privkit.key
    """
    from privkit.batch import scrub_files

    file_jobs.run_with_summary(scrub_files, ("Scrubbing", "Scrubbed"), inputs, output, options)
