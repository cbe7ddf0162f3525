"""A DataFrame, an Arrow table or a file -> checked columns, and the person of each row."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import PurePath
from typing import Any, Literal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from privkit.errors import InputError, UsageError
from privkit.formats import ReadOptions, open_table
from privkit.formats.headers import find_column, no_such_column
from privkit.stats.columns import Column, Indices
from privkit.stats.contributions import MAX_ROWS
from privkit.stats.parsing import ColumnParser, ColumnType, Spelling
from privkit.stats.people import person_codes

BlankUnit = Literal["drop", "separate"]


@dataclass(frozen=True, eq=False, repr=False)
class Loaded:
    """`person` is None where each row is a person, and -1 in a row without a unit."""

    name: str
    columns: Mapping[str, Column]
    rows: int
    unit: str | None
    person: Indices | None
    people: int

    def column(self, name: str) -> Column:
        if name == self.unit:
            raise UsageError(f"{name!r} is the unit column; to count its values, count people")
        return self.columns[_resolve(name, list(self.columns))]

    @cached_property
    def without_rows(self) -> "Loaded":
        """All that is public of the table, for work that nobody has paid for."""
        columns = {name: column.without_rows() for name, column in self.columns.items()}
        person = None if self.person is None else self.person[:0]
        return Loaded(self.name, columns, 0, self.unit, person, 0)


@dataclass(frozen=True)
class _Source:
    name: str
    schema: pa.Schema
    batches: Iterable[pa.RecordBatch]
    untyped: frozenset[str]
    semicolons: bool = False


def load(
    data: Any,
    *,
    unit: str | None,
    columns: Sequence[str] | None,
    types: Mapping[str, ColumnType],
    spelling: Spelling,
    reading: ReadOptions | None,
    blank_unit: BlankUnit | None = "drop",
) -> Loaded:
    """Read `data` once, batch by batch, and check all of it. No query touches it again."""
    wanted = None
    if columns is not None:
        wanted = list(dict.fromkeys([*([] if unit is None else [unit]), *columns]))
    source = _open(data, wanted, [*([] if unit is None else [unit]), *types], reading)
    names = source.schema.names
    if len(set(names)) < len(names):
        raise InputError(f"{source.name}: two columns have the same name")
    unit = None if unit is None else _resolve(unit, names)
    types = {_resolve(name, names): kind for name, kind in types.items()}
    spelling = replace(spelling, semicolons=source.semicolons)

    parsers: dict[str, ColumnParser] = {}
    typed: dict[str, list[pa.Array]] = {}
    for field in source.schema:
        kind = _plain_type(field.type)
        if kind == pa.large_string() and field.name != unit:
            declared = types.get(field.name, None if field.name in source.untyped else "text")
            parsers[field.name] = ColumnParser(field.name, declared, spelling)
        elif kind is not None:
            typed[field.name] = []
    if unit is not None and unit not in typed:
        raise InputError(f"{source.name}: the unit column {unit!r} must hold text or numbers")

    takers = {name: chunks.append for name, chunks in typed.items()}
    takers |= {name: parser.add for name, parser in parsers.items()}
    rows = 0
    for batch in source.batches:
        rows += batch.num_rows
        if rows > MAX_ROWS:
            raise InputError(f"{source.name}: a table holds at most {MAX_ROWS:,} rows")
        for name, add in takers.items():
            add(spelling.unmarked(_plain(batch.column(name), source.name, name)))

    person, people = None, rows
    if unit is not None:
        person, people = person_codes(pa.chunked_array(typed.pop(unit)))
        blank = np.flatnonzero(person < 0)
        if len(blank) and blank_unit is None:
            raise InputError(
                f"{source.name}, column {unit!r}, record {blank[0] + 1}: the row names no person."
                " With --blank-unit (blank_unit=), choose 'drop' to leave such rows out, or"
                " 'separate' to count each as a person of its own"
            )
        if blank_unit == "separate":
            person[blank], people = people + np.arange(len(blank)), people + len(blank)
    loaded = {name: Column(name, pa.chunked_array(chunks)) for name, chunks in typed.items()}
    loaded |= {name: parser.finish(source.name, person) for name, parser in parsers.items()}
    ordered = {name: loaded[name] for name in names if name in loaded}
    return Loaded(PurePath(source.name).name, ordered, rows, unit, person, people)


def _resolve(name: str, names: Sequence[str]) -> str:
    position = find_column(names, name)
    if position is None:
        raise UsageError(no_such_column(names, name))
    return names[position]


def _open(
    data: Any, wanted: Sequence[str] | None, named: Sequence[str], reading: ReadOptions | None
) -> _Source:
    """`named` are columns that the header is known to have, by which it is told from a title."""
    if isinstance(data, str | os.PathLike):
        file = open_table(data, reading, columns=wanted, naming=wanted or named, fixed=True)
        untyped = frozenset(() if file.typed else file.names)
        return _Source(file.name, file.schema, file.batches(), untyped, file.semicolons)
    untyped = frozenset()
    if isinstance(data, pd.DataFrame):
        data, untyped = _from_frame(data, wanted)
    elif isinstance(data, pa.Table | pa.RecordBatch):
        data = pa.table(data)
        if wanted is not None:
            data = data.select([_resolve(name, data.column_names) for name in wanted])
    else:
        raise UsageError("the table must be a pandas DataFrame, an Arrow table or a file's path")
    batches = data.to_batches() or [pa.RecordBatch.from_pylist([], data.schema)]
    return _Source("the table", data.schema, batches, untyped)


def _from_frame(
    frame: pd.DataFrame, wanted: Sequence[str] | None
) -> tuple[pa.Table, frozenset[str]]:
    """Object columns become text cell by cell, since Arrow would infer their type from the data."""
    names = [str(name) for name in frame.columns]
    chosen = set(names if wanted is None else (_resolve(name, names) for name in wanted))
    table = pa.table([pa.nulls(len(frame))], ["rows"]).select([])
    untyped = set()
    for name, (_, series) in zip(names, frame.items(), strict=True):
        if name not in chosen:
            continue
        if series.dtype == object:
            untyped.add(name)
        try:
            if _holds_objects(series.dtype):
                series = series.astype("string")
            table = table.append_column(name, pa.table([series], [name])[0])
        except (pa.ArrowException, UnicodeError, TypeError):
            raise InputError(f"column {name!r} cannot be read; leave it out of columns=") from None
    return table, frozenset(untyped)


def _holds_objects(dtype: Any) -> bool:
    if isinstance(dtype, pd.CategoricalDtype):
        return _holds_objects(dtype.categories.dtype)
    return bool(dtype == np.dtype(object)) or isinstance(dtype, pd.PeriodDtype | pd.IntervalDtype)


def _plain_type(kind: pa.DataType) -> pa.DataType | None:
    """The type in which a column is held; None for one that no statistic applies to."""
    types = pa.types
    if types.is_dictionary(kind):
        return _plain_type(kind.value_type)
    if types.is_boolean(kind) or types.is_uint64(kind):
        return kind
    if types.is_integer(kind):
        return pa.int64()
    if types.is_floating(kind) or types.is_null(kind):
        return pa.float64()
    if types.is_decimal(kind):
        return pa.int64() if kind.scale == 0 else pa.float64()
    if types.is_timestamp(kind) or types.is_date(kind):
        return pa.timestamp("us")
    if types.is_string(kind) or types.is_large_string(kind) or types.is_string_view(kind):
        return pa.large_string()
    return None


def _plain(cells: pa.Array, source: str, name: str) -> pa.Array:
    if pa.types.is_dictionary(cells.type):
        cells = cells.dictionary_decode()
    kind = _plain_type(cells.type)
    try:
        if pa.types.is_timestamp(cells.type) and cells.type.tz:
            cells = pc.local_timestamp(cells)
        if pa.types.is_float32(cells.type) or pa.types.is_decimal(cells.type):
            cells = pc.cast(cells, pa.string())  # So that 0.1 equals the 0.1 of a key or filter.
        cells = pc.cast(cells, options=pc.CastOptions(kind, allow_time_truncate=True))
        cells.validate(full=True)
    except pa.ArrowInvalid:
        raise InputError(f"{source}, column {name!r}: a cell cannot be held as {kind}") from None
    return cells
