from typing import Any

import click

from privkit_cli import file_jobs
from privkit_cli.options import force_option


@click.command()
@file_jobs.in_and_out("A JSON Lines file")
@file_jobs.detection_options
@click.option("--show-text", is_flag=True, help="Write each span's text too.")
@force_option
@file_jobs.lines_option
@file_jobs.batch_options
def detect(inputs: tuple[str, ...], output: str, **options: Any) -> None:
    """List the spans that scrub would act on.

    Writes a JSON line for each record, in order, with each span's column, start, end, label and
    score. Offsets count code points. IN is as for scrub.

    \b
    Example:
      privkit detect examples/tickets.csv --column message --show-text
    """
    from privkit.batch import detect_files

    file_jobs.run_with_summary(detect_files, ("Detecting", "Found"), inputs, output, options)
