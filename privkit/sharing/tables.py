"""The caller's table in the types that the method works on, and new rows back in the caller's."""

import datetime
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd
from pandas.api import types

from privkit.formats import ReadOptions
from privkit.formats.frames import Spelling, spell_frame
from privkit.formats.loading import load
from privkit.formats.options import TypeOptions


@dataclass(frozen=True)
class Source:
    """`typed` is the table as read, and `given` is the caller's own frame, if it was one."""

    typed: pd.DataFrame
    spelling: Spelling
    given: pd.DataFrame | None

    @staticmethod
    def of(data: Any, name: str, reading: ReadOptions, rules: TypeOptions) -> "Source":
        typed, spelling = load(data, name, reading, rules)
        return Source(typed, spelling, data if isinstance(data, pd.DataFrame) else None)

    def plain(self) -> pd.DataFrame:
        """The table with local times for zoned ones and periods, and seconds for durations."""
        return pd.DataFrame({name: _plain(cells) for name, cells in self.typed.items()}, copy=False)

    def retyped(self, rows: pd.DataFrame) -> pd.DataFrame:
        """The inverse of `plain`."""
        columns = {name: _retyped(cells, self.typed[name]) for name, cells in rows.items()}
        return pd.DataFrame(columns, copy=False)

    def as_given(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Typed rows in the caller's own dtypes, with text again where the caller had text."""
        if self.given is None:
            return rows
        spelt = spell_frame(rows, self.spelling)
        columns = {name: _like(cells, self.given[name]) for name, cells in spelt.items()}
        return pd.DataFrame(columns, copy=False)


def _plain(cells: pd.Series) -> pd.Series:
    if isinstance(cells.dtype, pd.DatetimeTZDtype):
        return pd.Series(cells.dt.tz_localize(None))
    if isinstance(cells.dtype, pd.PeriodDtype):
        return pd.Series(cells.dt.start_time)
    return cells.dt.total_seconds() if types.is_timedelta64_dtype(cells.dtype) else cells


def _retyped(cells: pd.Series, like: pd.Series) -> pd.Series:
    if isinstance(like.dtype, pd.DatetimeTZDtype) and cells.dtype.kind == "M":
        summer = np.ones(len(cells), dtype=bool)
        zone = like.dtype.tz
        return pd.Series(cells.dt.tz_localize(zone, ambiguous=summer, nonexistent="shift_forward"))
    if isinstance(like.dtype, pd.PeriodDtype) and cells.dtype.kind == "M":
        return pd.Series(cells.dt.to_period(like.dtype.freq))
    if types.is_timedelta64_dtype(like.dtype):
        return pd.to_timedelta(cells, unit="s").astype(like.dtype)
    return cells


def _like(cells: pd.Series, given: pd.Series) -> pd.Series:
    # Categories must not grow back, and fake numbers may not fit a narrow type.
    stays = isinstance(given.dtype, pd.CategoricalDtype) or (
        given.dtype.kind in "biu" and not isinstance(given.dtype, pd.ArrowDtype)
    )
    if stays or cells.dtype == given.dtype:
        return cells
    if given.dtype == object:
        held, boxed = types.infer_dtype(given), cells
        if held == "date" and cells.dtype.kind == "M":
            boxed = cells.dt.date
        elif held == "time" and types.infer_dtype(cells) == "string":
            with suppress(ValueError):  # It holds fakes, or `other`.
                boxed = cells.map(datetime.time.fromisoformat, na_action="ignore")
        elif held == "decimal":
            boxed = cells.astype(str).map(Decimal, na_action="ignore")
        return boxed.astype(object).where(cells.notna(), None)
    try:
        return cells.astype(given.dtype)
    except (TypeError, ValueError):
        return cells
