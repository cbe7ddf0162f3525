import json
from typing import TYPE_CHECKING, Any

import click

from privkit_cli import file_jobs
from privkit_cli.options import file_options, force_option, sheet_option

if TYPE_CHECKING:
    from privkit.evaluation import Evaluation


@click.command()
@click.argument("gold")
@click.option(
    "-o", "--output", metavar="PAGE.html", help="Write a page of misses and false alarms."
)
@file_jobs.policy_options
@click.option("--format", "style", type=click.Choice(["table", "json"]), default="table")
@force_option
@file_options
@sheet_option
def eval(gold: str, output: str | None, style: str, force: bool, **options: Any) -> None:
    """Measure misses and false alarms on your own labelled text.

    GOLD is JSON Lines: {"text": ..., "spans": [{"start", "end", "label"}]}, in code points. The
    page is the one report that shows the real text.

    \b
    Example:
      privkit eval examples/labelled.jsonl -o errors.html
    """
    from privkit.evaluation import evaluate
    from privkit.formats import check_output

    check_output(output, force=force, inputs=[gold])
    result = evaluate(gold, **file_jobs.api_options(options))
    click.echo(json.dumps(result.to_dict(), indent=2) if style == "json" else _table(result))
    if output:
        result.save(output, force=force)
        click.echo(
            f"Wrote {output}. It shows the real text: keep it as safe as the data.", err=True
        )


def _table(result: "Evaluation") -> str:
    from privkit.formats.pages import percent

    rows = [("Label", "Labelled words", "Recall", "Masked words", "Precision")] + [
        (file_jobs.printable(label), f"{words:,}", percent(recall), f"{masked:,}", percent(right))
        for label, (words, recall, masked, right) in result.labels.items()
    ]
    width = max(len(row[0]) for row in rows)
    records = file_jobs.counted(result.records, "record")
    lines = [
        f"Leaked {result.leaked:6.1%} of the labelled words",
        f"False  {result.false:6.1%} of the masked words",
        f"Masked {result.masked:6.1%} of all words, in {records}",
        "",
        *("{:<{}}  {:>14}  {:>6}  {:>12}  {:>9}".format(row[0], width, *row[1:]) for row in rows),
    ]
    if result.left:
        lines += ["", f"The policy does not remove {', '.join(result.left)}."]
    return "\n".join(lines)
