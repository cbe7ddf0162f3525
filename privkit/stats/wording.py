"""The rows of a plain answer as text for people to read."""

import math
from collections.abc import Mapping
from typing import Any

MEASURES = ("value", "low", "high")
OWN_COLUMNS = (
    "statistic",
    "column",
    "quantile",
    "bin_low",
    "bin_high",
    *MEASURES,
    "clipped",
    "noise_low",
    "noise_high",
)


def label(cell: Any) -> str:
    """A key or a name. Control characters are spelled out, so that none reaches a terminal."""
    if cell is None:
        return "(missing)"
    text = f"{cell:.15g}" if isinstance(cell, float) else str(cell)
    if text.isprintable():
        return text
    return "".join(sign if sign.isprintable() else repr(sign)[1:-1] for sign in text)


def statistic_title(row: Mapping[str, Any]) -> str:
    name = row["statistic"]
    if row.get("quantile") is not None and name == "quantile":
        name = f"quantile {row['quantile']:g}"
    return f"{name} of {label(row['column'])}" if row["column"] else str(name)


def group_labels(row: Mapping[str, Any]) -> dict[str, str]:
    """The row's keys, and its bin if it has one."""
    labels = {name: label(cell) for name, cell in row.items() if name not in OWN_COLUMNS}
    if "bin_low" in row:
        labels[row["column"] + " bin"] = f"{label(row['bin_low'])} to {label(row['bin_high'])}"
    return labels


def measures(row: Mapping[str, Any]) -> list[str]:
    """The value and its bar's ends, to no more digits than the bar's width supports."""
    value, low, high = (row[name] for name in MEASURES)
    width = abs(value or 1) if low is None or high is None else (high - low) or 1
    digits = min(max(1 - math.floor(math.log10(width)), 0), 12)
    if row["statistic"] in ("count", "people", "distinct", "histogram"):
        digits = 0
    return [
        absent if number is None else f"{number:z,.{digits}f}"
        for number, absent in ((value, "unknown"), (low, "-inf"), (high, "inf"))
    ]
