"""Draws an answer with its error bars."""

import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from privkit.errors import UsageError, require_extra
from privkit.formats import atomic_output
from privkit.stats.wording import group_labels, label, statistic_title

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Row = Mapping[str, Any]

_FORMATS = ("png", "svg", "pdf")
_MOST_PANELS = 24
_MOST_LABELS = 40


def check_plot(target: str) -> None:
    """Raise now what drawing would raise, before a query is paid for."""
    if _format(target) not in _FORMATS:
        raise UsageError("a plot's name must end in .png, .svg or .pdf")
    require_extra("plot", "matplotlib")


def save_plot(answer: Mapping[str, Any], target: str, *, force: bool = False) -> None:
    """One panel for each statistic of a plain answer."""
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    panels: dict[str, list[Row]] = {}
    for row in answer["rows"]:
        panels.setdefault(statistic_title(row), []).append(row)
    shown = list(panels.items())[:_MOST_PANELS] or [("no group has enough people", [])]
    with rc_context({"text.parse_math": False}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = Figure(figsize=(8, 0.6 + 3 * len(shown)), layout="constrained")
        for position, (title, rows) in enumerate(shown, 1):
            _draw(figure.add_subplot(len(shown), 1, position), title, rows)
        caption = f"Bars are 95% intervals; epsilon {answer['epsilon']:g}."
        if len(panels) > len(shown):
            caption += f" The first {len(shown)} of {len(panels)} statistics."
        figure.supxlabel(caption, fontsize="small")
        with atomic_output(target, force=force) as file:
            figure.savefig(file, format=_format(target), dpi=130)


def _format(target: str) -> str:
    return Path(target).suffix.lower().lstrip(".")


def _draw(axes: "Axes", title: str, rows: Sequence[Row]) -> None:
    known = [(place, row) for place, row in enumerate(rows) if row["value"] is not None]
    places, values = [place for place, _ in known], [row["value"] for _, row in known]
    if rows and rows[0]["statistic"] in ("count", "people", "distinct", "histogram", "sum"):
        axes.bar(places, values, color="#9ecae1")
    axes.plot(places, values, "o", color="#08519c", markersize=4)
    ends = [row[end] for _, row in known for end in ("low", "high") if row[end] is not None]
    axes.update_datalim([(0, end) for end in ends])
    axes.autoscale_view()
    bottom, top = axes.get_ylim()
    lows = [bottom if row["low"] is None else row["low"] for _, row in known]
    highs = [top if row["high"] is None else row["high"] for _, row in known]
    axes.vlines(places, lows, highs, color="#08519c")
    axes.set(ylim=(bottom, top), xlim=(-0.7, len(rows) - 0.3), title=title)

    ticks = range(0, len(rows), 1 + len(rows) // _MOST_LABELS)
    names = [", ".join(group_labels(rows[place]).values())[:30] for place in ticks]
    slanted = sum(map(len, names)) > 60
    axes.set_xticks(ticks, names, rotation=45 * slanted, ha="right" if slanted else "center")
    axes.set_xlabel(", ".join(map(label, group_labels(rows[0]))) if rows else "")
    axes.spines[["top", "right"]].set_visible(False)
