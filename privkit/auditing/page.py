"""The report as one page, with no script and nothing loaded from outside."""

import privkit
from privkit.auditing.anonymity import SMALL_GROUP
from privkit.auditing.membership import TESTS
from privkit.auditing.outcomes import MIN_PEOPLE
from privkit.auditing.passages import PASSAGE_WORDS
from privkit.auditing.report import DISCLAIMER, Report
from privkit.formats.pages import render_page


def render(report: Report) -> str:
    return render_page(
        "privkit.auditing",
        "report.html",
        report=report,
        disclaimer=DISCLAIMER,
        version=privkit.__version__,
        place=_place,
        TESTS=TESTS,
        MIN_PEOPLE=MIN_PEOPLE,
        PASSAGE_WORDS=PASSAGE_WORDS,
        SMALL_GROUP=SMALL_GROUP,
    )


def _place(value: float, low: float = 0, high: float = 1) -> str:
    """How far along an axis from `low` to `high` a value lies, as a CSS length."""
    return f"{min(1, max(0, (value - low) / (high - low))):.1%}"
