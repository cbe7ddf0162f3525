"""Options that mean the same in several commands."""

from collections.abc import Callable
from typing import Any

import click

Command = Callable[..., Any]
Decorator = Callable[[Command], Command]


def combined(*decorators: Decorator) -> Decorator:
    def decorate(command: Command) -> Command:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


def columns_option(flag: str, name: str, help: str) -> Decorator:
    """An option that names a column each time it is given, passed as the tuple `name`."""
    return click.option(flag, name, metavar="COLUMN", multiple=True, help=f"{help} Repeatable.")


force_option = click.option("--force", is_flag=True, help="Replace output that exists.")

quiet_option = click.option("-q", "--quiet", is_flag=True, help="Print no progress and no summary.")

ledger_option = click.option(
    "--ledger",
    metavar="FILE",
    help="The ledger of budgets. By default PRIVKIT_LEDGER, or one in your data directory.",
)

drop_column_option = columns_option(
    "--drop-column", "drop_columns", "Leave this column out of the output."
)

file_options = combined(
    click.option(
        "--input-format",
        metavar="NAME",
        help="The input's format, where its name does not tell: text, csv, tsv, json, jsonl, "
        "parquet, arrow or xlsx.",
    ),
    click.option("--encoding", metavar="NAME", help="The input's encoding, instead of a guess."),
    click.option(
        "--delimiter", metavar="CHAR", help="What separates cells, or 'tab', instead of a guess."
    ),
    click.option(
        "--header/--no-header",
        default=None,
        help="Whether the table has a header row, instead of a guess.",
    ),
)

sheet_option = click.option("--sheet", metavar="NAME", help="The sheet of a workbook to read.")

decimal_option = click.option(
    "--decimal", type=click.Choice([".", ","]), help="The decimal mark, where 1,234 is in doubt."
)

date_order_option = click.option(
    "--date-order",
    type=click.Choice(["dmy", "mdy"]),
    help="Day or month first, where 01/02/2024 is in doubt.",
)

missing_option = click.option(
    "--missing", metavar="MARK", multiple=True, help="A cell that means no value. Repeatable."
)

categorical_option = columns_option(
    "--categorical", "categorical", "A column of codes, to be read as categories."
)

table_options = combined(
    file_options,
    sheet_option,
    decimal_option,
    date_order_option,
    missing_option,
    categorical_option,
)
