"""An answer as plain data, for the ledger's history and for JSON."""

import math
from datetime import date, datetime, time
from typing import Any

import pandas as pd


def to_plain(answer: pd.DataFrame) -> dict[str, Any]:
    """The answer's rows and attributes in JSON's types. An unbounded end becomes null."""
    columns = [_cells(series) for _, series in answer.items()]
    rows = [dict(zip(answer.columns, cells, strict=True)) for cells in zip(*columns, strict=True)]
    return {"rows": rows, **{str(name): value for name, value in answer.attrs.items()}}


def _cells(series: pd.Series) -> list[Any]:
    if series.dtype == float:
        return [cell if math.isfinite(cell) else None for cell in series.tolist()]
    return [cell if isinstance(cell, str) else _plain(cell) for cell in series.tolist()]


def _plain(cell: Any) -> Any:
    if cell is pd.NA or cell is pd.NaT or (isinstance(cell, float) and not math.isfinite(cell)):
        return None
    if isinstance(cell, datetime) and cell.time() == time():
        return cell.isoformat().partition("T")[0]
    return cell.isoformat() if isinstance(cell, date) else cell
