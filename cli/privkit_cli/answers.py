"""Prints and saves private answers, for `stats` and for `budget show`."""

import json
import re
from collections.abc import Mapping, Sequence
from typing import Any

import click


def answer_text(rows: Sequence[Mapping[str, Any]]) -> str:
    from privkit.stats.wording import group_labels, label, measures, statistic_title

    if not rows:
        return "No group has enough people to be shown."
    if "error" in rows[0] and "value" not in rows[0]:
        lines = [
            [statistic_title(row), label(row["epsilon"]), f"±{row['error']:,.6g}"] for row in rows
        ]
        return aligned(["statistic", "epsilon of the query", "95% error"], lines, numbers_from=1)
    keys = [label(name) for name in group_labels(rows[0])]
    lines = [
        [
            statistic_title(row),
            *group_labels(row).values(),
            *measures(row),
            "" if row["clipped"] is None else f"{row['clipped']:.1%}",
        ]
        for row in rows
    ]
    headings = ["statistic", *keys, "value", "95% low", "95% high", "people clipped"]
    return aligned(headings, lines, numbers_from=1 + len(keys))


def aligned(headings: Sequence[str], lines: Sequence[Sequence[str]], numbers_from: int) -> str:
    """Columns that are never cut or wrapped, whatever the terminal's width."""
    from rich.cells import cell_len

    widths = [max(map(cell_len, column)) for column in zip(headings, *lines, strict=True)]

    def padded(position: int, cell: str) -> str:
        gap = " " * (widths[position] - cell_len(cell))
        return gap + cell if position >= numbers_from else cell + gap

    return "\n".join(
        "  ".join(map(padded, range(len(widths)), line)).rstrip() for line in [headings, *lines]
    )


def notes_text(answer: Mapping[str, Any]) -> list[str]:
    from privkit.stats.wording import label

    return [f"Note: {label(note)}" for note in answer.get("notes", ())]


def output_format(format: str | None, output: str | None) -> str:
    """The format that was asked for, or that the output's name implies."""
    from privkit.formats import table_format

    if output in (None, "-"):
        return format or "table"
    implied = "table" if output.lower().endswith(".txt") else table_format(output)
    if format not in (None, implied):
        raise click.UsageError(f"--format {format} does not fit the name of the output")
    return implied


def write_answer(
    answer: Mapping[str, Any], headings: Sequence[str], format: str, output: str | None, force: bool
) -> None:
    import pyarrow as pa

    from privkit.formats import atomic_output, write_table

    if format in ("table", "json"):
        text = answer_text(answer["rows"]) if format == "table" else json.dumps(answer, indent=2)
        with atomic_output(output, force=force) as file:
            file.write(f"{text}\n".encode())
        return
    columns = [[name, *(row[name] for row in answer["rows"])] for name in headings]
    if format in ("csv", "tsv"):
        columns = [list(map(_inert, column)) for column in columns]
    write_table(pa.table({name: cells for name, *cells in columns}), output, force=force)


def _inert(cell: Any) -> Any:
    """A key that a spreadsheet would run as a formula stays text."""
    is_formula = isinstance(cell, str) and re.match(r"(?![-+][\d.]+\Z)[-+=@\t\r]", cell)
    return f"'{cell}" if is_formula else cell
