"""Rows below a header that are not records: rules, units, totals and footnotes."""

import re
from collections.abc import Sequence

from privkit.formats.headers import VALUE, extent
from privkit.formats.sources import Source

_FEW_COLUMNS = 4
_UNITS = (
    "kg|mg|µg|lbs?|oz|km|cm|mm|m²|m³|ft|ml|kwh|ms|sec|min|hrs?|hours|days|weeks|months|years|yrs"
    "|usd|eur|gbp|chf|°[cf]|mmhg|bpm"
)
_UNIT = rf"(?:{_UNITS}|[-–%$€£¥]|(?:{_UNITS}|g|m|mmol)/[a-z]{{1,3}}[²2]?)"
#: A cell that can hold no one's value: a unit, a drawn line, or Markdown's code fence.
FILLER = rf"(?i:{_UNIT}|\({_UNIT}\)|\[{_UNIT}\]|[-=`]{{3}}[-=`+]*+)"
_FILLER = re.compile(rf"\s*(?:{FILLER}\s*)?")
_TOTAL = re.compile(
    r"((grand )?(totals?|sum)|average|mean|summe|gesamt(summe|ergebnis)?|totaal|totale"
    r"|total g[eé]n[eé]ral)\s?:?",
    re.IGNORECASE,
)
_NOTE = re.compile(
    r"[#*©]|\(?\d+ (rows?|records?)\b|[^\W\d][\w ]{1,24}:(\s|$)"
    r"|(exported|generated|printed|downloaded|confidential|end of)\b",
    re.IGNORECASE,
)


def is_filler(cells: Sequence[str]) -> bool:
    """Whether a row is blank or holds only filler. No other row has a say."""
    if not all(map(_FILLER.fullmatch, cells)):
        return False
    # A dash in each of a few cells, or a unit in a table of one column, can be an answer.
    kinds = {cell.strip() for cell in cells}
    if len(cells) == 1:
        return kinds <= {"", "```"}
    return len(cells) > _FEW_COLUMNS or not kinds <= {"-", "–"}


def is_footer(cells: Sequence[str], width: int) -> bool:
    """Whether a row reads as totals or a footnote. It is one only at the end of a table."""
    label, *rest = [cell.strip() for cell in cells if cell.strip()] or [""]
    if not rest:
        return width > 2 and extent(cells) == 1 and _NOTE.match(label) is not None
    return _TOTAL.fullmatch(label) is not None and all(map(VALUE.fullmatch, rest))


def without_footers(
    rows: list[list[str]], width: int, source: Source, *, fixed: bool
) -> list[list[str]]:
    """The last rows of a table without its footers. A word that other rows hold is a category.

    That depends on other rows, which none may where the reading is `fixed`: there it is an error.
    """
    end = len(rows)
    while end > 1 and is_footer(rows[end - 1], width):
        place, label = next(pair for pair in enumerate(rows[end - 1]) if pair[1].strip())
        if any(label in row[place : place + 1] for row in rows[: end - 1]):
            break
        if fixed:
            raise source.error("the last row holds totals or a note, not a record; delete it")
        end -= 1
    return rows[:end]
