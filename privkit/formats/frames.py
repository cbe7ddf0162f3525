"""A table -> a DataFrame of numbers, dates, booleans and text, and back in its own spelling."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import pandas as pd
import pyarrow as pa
from pandas.api.types import infer_dtype

from privkit.errors import InputError
from privkit.formats import ReadOptions, Table, open_table, table_format, write_table
from privkit.formats.headers import find_column
from privkit.formats.inference import type_columns
from privkit.formats.kinds import DELIMITED
from privkit.formats.locations import Location
from privkit.formats.options import TypeOptions
from privkit.formats.spelling import ColumnSpelling

_DTYPE_OF_OBJECTS = {
    "integer": "Int64",
    "floating": "Float64",
    "mixed-integer-float": "Float64",
    "decimal": "float64",
    "boolean": "boolean",
}


@dataclass(frozen=True)
class Spelling:
    """How the columns that came as text were written, and the file that they came from."""

    columns: Mapping[Hashable, ColumnSpelling] = field(default_factory=dict)
    table: Table | None = None


def read_frame(
    location: Location, reading: ReadOptions | None = None, types: TypeOptions | None = None
) -> tuple[pd.DataFrame, Spelling]:
    """Read a whole table. A cell with two readings is an error that names its place."""
    table = open_table(location, reading)
    frame = table.read().replace_schema_metadata().to_pandas(types_mapper=pd.ArrowDtype)
    # pandas stores a frame's row labels as a column of this name.
    frame = frame.drop(columns="__index_level_0__", errors="ignore")
    frame, spelling = type_frame(frame, types, source=table.name, semicolons=table.semicolons)
    return frame, replace(spelling, table=table)


def type_frame(
    frame: pd.DataFrame,
    types: TypeOptions | None = None,
    *,
    source: str = "the table",
    semicolons: bool = False,
) -> tuple[pd.DataFrame, Spelling]:
    """Type a frame's text and object columns as a file's would be. The others keep their type."""
    if not frame.columns.is_unique:
        raise InputError(f"{source}: two columns have the same name")
    types = types or TypeOptions()
    # A column that this table lacks may be in another that is read with the same options.
    as_text = [column_named(frame.columns, name) for name in types.categorical]
    verbatim = [column_named(frame.columns, name) for name in types.verbatim]
    columns = {
        name: cells.astype("string") if name in as_text + verbatim else _unboxed(cells)
        for name, cells in frame.items()
    }
    texts = {
        name: pa.array(cells.array, from_pandas=True)
        for name, cells in columns.items()
        if isinstance(cells.dtype, pd.StringDtype) and name not in verbatim
    }
    typed = type_columns(
        texts, replace(types, categorical=as_text), source=source, semicolons=semicolons
    )
    spellings = {}
    for name, values, spelling in typed:
        columns[name] = _series(values).set_axis(frame.index)
        if spelling:
            spellings[name] = spelling
    return pd.DataFrame(columns, index=frame.index, copy=False), Spelling(spellings)


def column_named(names: Sequence[Hashable] | pd.Index, wanted: Hashable) -> Hashable | None:
    """The column of this name, spelt exactly or else in another letter case or spacing."""
    place = find_column([str(name) for name in names], str(wanted))
    return None if place is None else names[place]


def spell_frame(frame: pd.DataFrame, spelling: Spelling) -> pd.DataFrame:
    """The frame with the columns that came as text written as text again."""
    frame = frame.copy(deep=False)
    for name, column in spelling.columns.items():
        if name in frame.columns:
            frame[name] = _series(_spelt(_arrow(frame[name]), column)).array
    return frame


def write_frame(
    frame: pd.DataFrame,
    target: Location | None,
    spelling: Spelling | None = None,
    *,
    force: bool = False,
) -> None:
    """Write whole or not at all: CSV in the input's spelling and dialect, other formats typed."""
    spelling = spelling or Spelling()
    source = spelling.table
    stored = (
        dict(zip(source.names, source.schema.types, strict=True)) if source and source.typed else {}
    )
    delimited = table_format(target) in DELIMITED
    arrays = []
    for name, cells in frame.items():
        values, column = _arrow(cells), spelling.columns.get(name)
        came_as_time = name in stored and pa.types.is_time(stored[name])
        if came_as_time and not delimited and pa.types.is_integer(values.type):
            values = values.cast(pa.int32()).cast(pa.time32("s")).cast(stored[str(name)])
        elif column and (delimited or name in stored or column.needs_text):
            values = _spelt(values, column)
        elif pa.types.is_timestamp(values.type) and _is_calendar_days(
            cells, column, stored.get(str(name))
        ):
            values = values.cast(pa.date32())
        arrays.append(values)
    table = pa.table(arrays, names=[str(name) for name in frame.columns])
    write_table(table, target, like=source, force=force)


def _is_calendar_days(
    cells: pd.Series, column: ColumnSpelling | None, stored: pa.DataType | None
) -> bool:
    came_as_days = column is not None or (stored is not None and pa.types.is_date(stored))
    return came_as_days and bool((cells.dropna().dt.normalize() == cells.dropna()).all())


def _spelt(values: pa.Array, column: ColumnSpelling) -> pa.Array:
    """Values that are text already, such as fakes in the place of numbers, stay as they are."""
    is_text = pa.types.is_string(values.type) or pa.types.is_large_string(values.type)
    return values if is_text or pa.types.is_null(values.type) else column.spell(values)


def _arrow(cells: pd.Series) -> pa.Array:
    values = pa.array(cells, from_pandas=True)
    values = values.combine_chunks() if isinstance(values, pa.ChunkedArray) else values
    return values.dictionary_decode() if pa.types.is_dictionary(values.type) else values


def _series(values: pa.Array | pa.ChunkedArray) -> pd.Series:
    """Integers and booleans with gaps take pandas' nullable types, and so stay what they are."""
    dtypes = {pa.string(): pd.StringDtype("pyarrow"), pa.large_string(): pd.StringDtype("pyarrow")}
    if values.null_count and pa.types.is_integer(values.type):
        values = values.cast(pa.int64())
    gapped = (
        {pa.int64(): pd.Int64Dtype(), pa.bool_(): pd.BooleanDtype()} if values.null_count else {}
    )
    series: pd.Series = values.to_pandas(
        types_mapper={**dtypes, **gapped}.get, date_as_object=False
    )
    return series


def _unboxed(cells: pd.Series) -> pd.Series:
    """Arrow columns and Python objects as one of pandas' own types; text, failing any other."""
    if isinstance(cells.dtype, pd.ArrowDtype):
        cells = _series(pa.array(cells.array)).set_axis(cells.index)
    if cells.dtype != object:
        return cells
    kind = infer_dtype(cells.dropna())
    if kind == "time":
        cells = cells.map(lambda time: time.replace(microsecond=0), na_action="ignore")
    try:
        if kind in ("date", "datetime", "datetime64"):
            zoned = any(getattr(cell, "tzinfo", None) for cell in cells.dropna().head(1))
            return pd.to_datetime(cells, utc=zoned)
        if kind in _DTYPE_OF_OBJECTS:
            return cells.astype(pd.api.types.pandas_dtype(_DTYPE_OF_OBJECTS[kind]))
    except (OverflowError, TypeError, ValueError):
        pass
    return (cells if kind == "string" else cells.map(str, na_action="ignore")).astype("string")
