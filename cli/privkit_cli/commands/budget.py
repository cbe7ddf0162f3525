"""privkit budget: create privacy budgets, and see what they bought."""

import json
from typing import TYPE_CHECKING, Any

import click

import privkit
from privkit_cli.answers import aligned, answer_text, notes_text
from privkit_cli.options import ledger_option

if TYPE_CHECKING:
    from privkit.stats.ledger import Entry

format_option = click.option(
    "--format", type=click.Choice(["table", "json"]), default="table", show_default=True
)


@click.group()
def budget() -> None:
    """Create privacy budgets, and see what is left.

    \b
    Example:
      privkit budget create shop --epsilon 3
      privkit budget show shop
    """


@budget.command()
@click.argument("name")
@click.option("--epsilon", required=True, metavar="E", help="The most that all answers may cost.")
@click.option(
    "--delta",
    metavar="D",
    help="Keep it well below 1 / people. 0 is pure, and needs --keys to group.  [default: 1e-8]",
)
@click.option(
    "--accounting",
    type=click.Choice(["basic", "zcdp"]),
    help="zcdp fits many more small queries in the same budget.  [default: basic]",
)
@ledger_option
def create(name: str, ledger: str | None, **limits: Any) -> None:
    """Create a budget. Its limits can never change.

    \b
    Example:
      privkit budget create shop --epsilon 3
    """
    _print_state(privkit.Budget(name, ledger=ledger, **limits))


@budget.command()
@click.argument("name")
@format_option
@ledger_option
def show(name: str, format: str, ledger: str | None) -> None:
    """Show what is left, and past queries with their answers. It costs nothing.

    \b
    Example:
      privkit budget show shop
    """
    opened = privkit.Budget(name, ledger=ledger)
    if format == "json":
        history = [{**vars(entry), "cost": entry.cost.to_dict()} for entry in opened.history()]
        click.echo(json.dumps({**opened.to_dict(), "history": history}, indent=2))
        return
    _print_state(opened)
    for entry in opened.history():
        _print_entry(entry)


@budget.command("list")
@format_option
@ledger_option
def list_budgets(format: str, ledger: str | None) -> None:
    """List the ledger's budgets.

    \b
    Example:
      privkit budget list
    """
    from privkit.stats.ledger import Ledger

    with Ledger(ledger).transaction() as transaction:
        names = transaction.names()
    budgets = [privkit.Budget(name, ledger=ledger) for name in names]
    if format == "json":
        click.echo(json.dumps([each.to_dict() for each in budgets], indent=2))
    elif budgets:
        lines = [[each.name, str(each.limit), str(each.remaining)] for each in budgets]
        click.echo(aligned(["budget", "limit", "left"], lines, numbers_from=3))
    else:
        click.echo("There are no budgets yet.", err=True)


def _print_state(opened: "privkit.Budget") -> None:
    promise = f"epsilon {float(opened.epsilon):g}, delta {float(opened.delta):g}"
    click.echo(f"Budget {opened.name}: {promise}, {opened.accounting} accounting")
    click.echo(f"Ledger: {opened.ledger}")
    click.echo(f"Unit:   {opened.unit or 'set by the first query'}")
    click.echo(f"Spent:  {opened.spent}")
    click.echo(f"Left:   {opened.remaining}")


def _print_entry(entry: "Entry") -> None:
    click.echo(f"\n#{entry.number}  {entry.time}  cost {entry.cost}")
    click.echo(json.dumps(entry.query))
    if entry.answer is None:
        click.echo("No answer was recorded.")
    elif isinstance(entry.answer, dict) and isinstance(entry.answer.get("rows"), list):
        click.echo("\n".join([answer_text(entry.answer["rows"]), *notes_text(entry.answer)]))
    else:
        click.echo(json.dumps(entry.answer))
