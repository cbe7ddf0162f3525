"""What scrub, detect, restore and scan share: their options, progress bar and closing summary."""

import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, Any

import click

from privkit_cli.options import (
    Decorator,
    columns_option,
    combined,
    file_options,
    quiet_option,
)

if TYPE_CHECKING:
    from privkit.batch import Progress, Summary

_SECONDS_BEFORE_A_BAR = 1.0
_MOST_COLUMNS_NAMED = 30


def in_and_out(output: str) -> Decorator:
    help = f"{output}. By default, standard output."
    return combined(
        click.argument("inputs", metavar="[IN]...", nargs=-1),
        click.option("-o", "--output", default="-", metavar="OUT", help=help),
    )


policy_options = combined(
    click.option(
        "--policy",
        default="default",
        metavar="NAME|FILE",
        help="What to look for: default, contact, hipaa, strict, or a policy file.",
    ),
    click.option(
        "--model",
        metavar="NAME|DIR",
        help="The name model: default, accurate, none, a spaCy pipeline, a hub name or a folder.",
    ),
    click.option(
        "--label-map",
        multiple=True,
        metavar="FROM=TO",
        help="Our label for one of your model's, such as PER=PERSON. Repeatable.",
    ),
    click.option("--language", metavar="CODE", help="The text's language, such as en or es."),
)

detection_options = combined(
    policy_options,
    columns_option(
        "--column", "columns", "Read only this column, or a field such as messages[].content."
    ),
    columns_option("--keep-column", "keep_columns", "Leave this column as it is, unread."),
)

key_option = click.option(
    "--key-file", metavar="FILE", help="A key from `privkit keygen`. By default, PRIVKIT_KEY."
)

keep_file_option = click.option(
    "--keep-file",
    "keep_files",
    multiple=True,
    metavar="PATTERN",
    help="Copy such files as they are, unread. Repeatable.",
)

lines_option = click.option(
    "--lines",
    is_flag=True,
    help="Take each line of plain text as a record, and follow a slow pipe.",
)

batch_options = combined(
    file_options,
    click.option(
        "--skip-file",
        "skip_files",
        multiple=True,
        metavar="PATTERN",
        help="Leave out such files or folders, as in '*.png'. Repeatable.",
    ),
    click.option(
        "--on-error",
        type=click.Choice(["stop", "skip"]),
        default="stop",
        help="Stop at a bad record, or leave it out and count it.",
    ),
    click.option(
        "--workers",
        type=click.IntRange(1),
        metavar="N",
        help="The number of processes. By default, one for each core.",
    ),
    click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster instead."),
    click.option(
        "--shard-size",
        type=click.IntRange(1),
        metavar="BYTES",
        help="The input in one task. By default, about a second of work.",
    ),
    quiet_option,
)


def sources(inputs: Sequence[str]) -> Sequence[str]:
    if not inputs and sys.stdin.isatty():
        click.echo("Reading standard input; end it with Ctrl-D.", err=True)
    return inputs or ["-"]


def api_options(options: dict[str, Any]) -> dict[str, Any]:
    """The command line's options as the Python API names them."""
    options = dict(options)
    pairs = [
        pair.partition("=") for text in options.pop("label_map", ()) for pair in text.split(",")
    ]
    if not all(theirs and ours for theirs, _, ours in pairs):
        raise click.BadParameter("write it as FROM=TO", param_hint="--label-map")
    if key_file := options.pop("key_file", None):
        from privkit.scrubbing import load_key

        options["key"] = load_key(key_file)
    label_map = {theirs.strip(): ours.strip() for theirs, _, ours in pairs}
    return {**options, "label_map": label_map or None}


@contextmanager
def progress_bar(verb: str, *, hidden: bool) -> Iterator[Callable[["Progress"], None] | None]:
    """A bar on a terminal, once a run has lasted long enough to need one."""
    if hidden or not sys.stderr.isatty():
        yield None
        return
    started = time.monotonic()
    bar: Any = None

    def show(progress: "Progress") -> None:
        nonlocal bar
        if bar is None and progress.done and time.monotonic() - started > _SECONDS_BEFORE_A_BAR:
            bar = stack.enter_context(_new_bar())
            bar.add_task(verb, total=progress.total, completed=progress.done)
        if bar is not None:
            bar.update(bar.task_ids[0], completed=progress.done)

    with ExitStack() as stack:
        yield show


def run_with_summary(
    run: Callable[..., "Summary"],
    verbs: tuple[str, str],
    inputs: Sequence[str],
    output: str,
    options: dict[str, Any],
) -> None:
    from privkit.batch import collect_garbage_seldom

    collect_garbage_seldom()
    quiet = options.pop("quiet")
    shares_terminal = output == "-" and sys.stdout.isatty()
    with progress_bar(verbs[0], hidden=quiet or shares_terminal) as progress:
        summary = run(sources(inputs), output, progress=progress, **api_options(options))
    if not quiet:
        click.echo("\n".join(_summary_lines(summary, verbs[1])), err=True)
    if summary.skipped:
        click.echo(f"Left out {counted(summary.skipped, 'bad record')}.", err=True)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def printable(text: str) -> str:
    """A name from a file cannot move the cursor or start a line of its own."""
    return "".join(char if char.isprintable() else " " for char in text)


def _summary_lines(summary: "Summary", verb: str) -> Iterator[str]:
    labels = summary.labels
    files = f" of {counted(len(summary.files), 'file')}" if len(summary.files) > 1 else ""
    spans = counted(sum(labels.values()), "identifier")
    yield f"{verb} {spans} in {counted(summary.records, 'record')}{files}."
    for label, count in labels.items():
        yield f"  {count:>{len(f'{max(labels.values()):,}')},}  {label}"
    if unchanged := summary.unchanged:
        more = len(unchanged) - _MOST_COLUMNS_NAMED
        names = printable(", ".join(unchanged[:_MOST_COLUMNS_NAMED]))
        yield f"Columns left unchanged: {names}" + (f", and {more:,} more" if more > 0 else "")
    first_with = {note: file.name for file in reversed(summary.files) for note in file.notes}
    for note, count in Counter(note for file in summary.files for note in file.notes).items():
        others = f" and {count - 1:,} more" if count > 1 else ""
        yield f"Note: {printable(first_with[note]) + others + ': ' if files else ''}{note}."
    yield from (f"Note: {note}." for note in summary.notes)


def _new_bar() -> Any:
    from rich import progress
    from rich.console import Console

    return progress.Progress(
        progress.TextColumn("{task.description}"),
        progress.BarColumn(),
        progress.DownloadColumn(),
        progress.TransferSpeedColumn(),
        progress.TimeRemainingColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    )
