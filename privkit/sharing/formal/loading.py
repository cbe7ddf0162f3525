"""The schema's columns of a table, with each cell read by its declared type and nothing else."""

from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from privkit.auditing.columns import Floats, Integers
from privkit.errors import InputError, UsageError
from privkit.formats import ReadOptions
from privkit.formats.options import TypeOptions
from privkit.sharing.formal.plan import Plan
from privkit.sharing.formal.schema import MOST_STEPS, Field
from privkit.stats.columns import Column
from privkit.stats.loading import load
from privkit.stats.parsing import ColumnType, Spelling

#: Whole steps for an ordered column, and text for any other.
Cells: TypeAlias = Floats | pa.Array

_READ_AS: dict[str, ColumnType] = {
    "integer": "number",
    "number": "number",
    "date": "date",
    "datetime": "date",
    "boolean": "boolean",
    "category": "text",
}


@dataclass(frozen=True, repr=False)
class Rows:
    columns: list[Cells]
    people: Integers | None

    def take(self, rows: Integers) -> "Rows":
        people = None if self.people is None else self.people[rows]
        return Rows([cells.take(rows) for cells in self.columns], people)


def read_rows(data: Any, plan: Plan, reading: ReadOptions, types: TypeOptions) -> Rows:
    """Check and read the whole table, before any charge. Rows without a unit are left out."""
    if types.categorical:
        raise UsageError("with --epsilon the schema gives the types: leave out --categorical")
    fields = plan.schema.fields
    loaded = load(
        data,
        unit=plan.unit,
        columns=plan.names,
        types={field.name: _READ_AS[field.type] for field in fields},
        spelling=Spelling(types.decimal, types.date_order, missing=types.missing),
        reading=reading,
        blank_unit="drop",
    )
    rows = Rows([_cells(loaded.column(field.name), field) for field in fields], loaded.person)
    return rows if loaded.person is None else rows.take(np.flatnonzero(loaded.person >= 0))


def _cells(column: Column, field: Field) -> Cells:
    if not field.ordered:
        codes, levels = column.encoded
        return pc.cast(levels, pa.large_string()).take(codes)
    if field.dated != column.is_date and column.cells.null_count < len(column.cells):
        raise InputError(f"column {field.name!r} is stored as another type than {field.type}")
    if not column.is_date:
        # A huge cell would overflow, and the warning would tell of it.
        return np.round(np.clip(column.numbers, -MOST_STEPS, MOST_STEPS) * field.per_unit)
    microseconds = column.cells.cast(pa.int64()).cast(pa.float64(), safe=False).to_numpy()
    return np.floor(microseconds / round(1e6 / field.per_unit))
