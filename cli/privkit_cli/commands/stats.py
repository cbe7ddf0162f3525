"""privkit stats: differentially private statistics of a table."""

import csv
import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import privkit
from privkit_cli import options as shared
from privkit_cli.answers import notes_text, output_format, write_answer
from privkit_cli.options import Decorator, combined

if TYPE_CHECKING:
    from privkit.stats import Query


def _of_columns(flag: str, help: str) -> Decorator:
    return shared.columns_option(flag, flag.removeprefix("--"), help)


_statistics = combined(
    click.option("--count", is_flag=True, help="The number of rows."),
    click.option("--people", is_flag=True, help="The number of people."),
    _of_columns("--distinct", "The number of distinct values."),
    _of_columns("--sum", "The sum."),
    _of_columns("--mean", "The mean of the rows."),
    _of_columns("--variance", "The population variance."),
    _of_columns("--std", "The standard deviation."),
    _of_columns("--median", "The median."),
    click.option("--quantiles", metavar="COLUMN=Q,Q", multiple=True, help="As in age=0.1,0.9."),
    click.option("--histogram", metavar="COLUMN", help="Rows in each bin."),
    click.option("--bins", metavar="N|A,B,C", help="How many bins, or their edges.  [default: 10]"),
    click.option("--most-common", metavar="COLUMN", help="The values with the most rows."),
    click.option("--top", type=int, metavar="N", help="How many of them.  [default: 10]"),
)
_rows_and_limits = combined(
    click.option("--where", metavar="FILTER", help="As in \"age >= 18 and city in ('Oslo')\"."),
    _of_columns("--by", "Group by this column."),
    click.option(
        "--period",
        metavar="[COLUMN=]PERIOD",
        multiple=True,
        help="Group a --by column of dates or times by day, week, month, quarter or year.",
    ),
    click.option(
        "--keys",
        metavar="[COLUMN=]A,B",
        multiple=True,
        help="The groups to report, known without the data; for a period, also 2024-01..2024-12. "
        "Otherwise rare groups are withheld.",
    ),
    click.option(
        "--bounds",
        metavar="[COLUMN=]LOW,HIGH",
        multiple=True,
        help="Clamp values to this range. Limits that you leave out are chosen privately.",
    ),
    click.option("--max-rows", type=int, metavar="N", help="Rows that a person counts for."),
    click.option("--max-groups", type=int, metavar="N", help="Groups, likewise, for --people."),
    click.option(
        "--max-total",
        metavar="[COLUMN=]X",
        multiple=True,
        help="The most a person adds to a --sum.",
    ),
)
_reading = combined(
    shared.file_options,
    shared.sheet_option,
    shared.decimal_option,
    shared.date_order_option,
    shared.missing_option,
    click.option("--skip-unreadable", is_flag=True, help="Count unreadable cells as missing."),
)


@click.command()
@click.argument("file")
@click.option("--budget", required=True, metavar="NAME", help="From `privkit budget create`.")
@click.option("--unit", metavar="COLUMN", help="The column that tells people apart.")
@click.option(
    "--blank-unit",
    type=click.Choice(["drop", "separate"]),
    help="Leave out the rows that name no person, or count each as a person of its own.",
)
@click.option("--one-row-per-person", is_flag=True, help="Declare that nobody has two rows.")
@click.option("--epsilon", metavar="E", help="What the whole query costs.")
@click.option(
    "--error", type=float, metavar="X", help="Or spend what gives error bars of this half-width."
)
@click.option("--group-rows", type=int, metavar="N", help="A guess, to foresee a mean's error.")
@click.option("--preview", is_flag=True, help="Show the cost and the error, and spend nothing.")
@_statistics
@_rows_and_limits
@click.option(
    "-o",
    "--output",
    metavar="FILE",
    help="Save the answer: .csv, .xlsx, .json, .parquet or .txt. By default it is printed.",
)
@click.option(
    "--format",
    type=click.Choice(["table", "csv", "json"]),
    help="How to print the answer.  [default: table]",
)
@click.option("--plot", metavar="FILE", help="Also draw the answer: .png, .svg or .pdf.")
@shared.force_option
@shared.quiet_option
@shared.ledger_option
@_reading
def stats(
    file: str,
    budget: str,
    ledger: str | None,
    preview: bool,
    output: str | None,
    format: str | None,
    plot: str | None,
    force: bool,
    quiet: bool,
    **options: Any,
) -> None:
    """Give differentially private statistics, with error bars.

    Statistics asked for together share one charge. A mistake costs nothing.

    \b
    Examples:
      privkit budget create shop --epsilon 3
      privkit stats examples/purchases.csv --budget shop --unit customer \\
          --by region --count --mean amount --epsilon 1
      privkit stats examples/purchases.csv --budget shop --unit customer \\
          --by month --period month --keys 2024-01..2024-06 --sum amount \\
          --epsilon 1 -o monthly.csv
    """
    from privkit.stats import Query
    from privkit.stats.answers import to_plain
    from privkit.stats.plot import check_plot, save_plot

    query = _query({name: options.pop(name) for name in vars(Query())})
    if query.epsilon is None and query.error is None:
        raise click.UsageError("give the query's cost with --epsilon, or its accuracy with --error")
    format = output_format(format, output)
    if plot is not None:
        if preview:
            raise click.UsageError("a preview has nothing to plot")
        check_plot(plot)
    for target in filter(None, (output, plot)):
        _check_writable(target, force, file)
    types = query.column_types()
    account = privkit.Budget(budget, ledger=ledger)
    table = privkit.PrivateTable(file, budget=account, columns=list(types), types=types, **options)

    answer = table.preview(query) if preview else table.query(query)
    plain = to_plain(answer)
    write_answer(plain, list(answer.columns), format, output, force)
    if plot is not None:
        save_plot(plain, plot, force=force)
    if preview:
        fits = "fits" if plain["affordable"] else "does not fit"
        outcome = f"Nothing was spent. It {fits} in what is left: {account.remaining}."
    else:
        cost = account.price(str(plain["epsilon"]), with_delta=query.selects_keys)
        outcome = f"Spent {cost}. Left: {account.remaining}."
    if not quiet:
        click.echo("\n".join([*notes_text(plain), outcome]), err=True)


def _check_writable(target: str, force: bool, source: str) -> None:
    """Fail now, and not when the query has been paid for."""
    from privkit.formats import check_output, locations

    check_output(target, force=force, inputs=[source])
    if not (locations.is_stream(target) or locations.is_url(target)):
        folder = next(folder for folder in Path(target).absolute().parents if folder.exists())
        if not (folder.is_dir() and os.access(folder, os.W_OK)):
            raise privkit.InputError(f"{target}: its folder cannot be written to")


def _query(options: dict[str, Any]) -> "Query":
    from privkit.stats import Query

    def spread(texts: Sequence[str], columns: Sequence[str]) -> dict[str, str]:
        """COLUMN=TEXT goes to that column, and bare texts to the columns in order."""
        found = {}
        for position, text in enumerate(texts):
            name = next((name for name in columns if text.startswith(f"{name}=")), None)
            if name is None and len(texts) != len(columns):
                hint = f"begin it with {columns[0]}=" if columns else "no column here takes it"
                raise click.UsageError(f"which column is {text!r} for? ({hint})")
            found[name or columns[position]] = text.removeprefix(f"{name}=")
        return found

    pairs = [text.rpartition("=") for text in options["quantiles"]]
    if not all(name for name, _, _ in pairs):
        raise click.UsageError("--quantiles takes a column and its levels, as in age=0.1,0.9")
    levels: dict[str, list[float]] = {}
    for name, _, text in pairs:
        levels.setdefault(name, []).extend(_numbers(text))
    options["quantiles"] = levels
    if bins := options["bins"]:
        options["bins"] = int(bins) if bins.isdecimal() and len(bins) < 10 else _numbers(bins)

    periods, keys, bounds, totals = map(options.pop, ("period", "keys", "bounds", "max_total"))
    draft = Query.from_dict(options)
    options["period"] = spread(periods, draft.key_columns)
    options["keys"] = {
        name: next(csv.reader(text.splitlines(), skipinitialspace=True), [])
        for name, text in spread(keys, draft.key_columns).items()
    }
    options["bounds"] = {
        name: _numbers(text) for name, text in spread(bounds, draft.value_columns).items()
    }
    options["max_total"] = {
        name: click.FLOAT(text) for name, text in spread(totals, draft.sum).items()
    }
    return Query.from_dict(options)


def _numbers(text: str) -> list[float]:
    return [click.FLOAT(part) for part in text.split(",")]
