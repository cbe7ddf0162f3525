"""The schema: what is public about a table, and so costs no budget."""

import math
import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa

from privkit.errors import InputError, UsageError
from privkit.formats import cells
from privkit.scrubbing.policy_file import read_yaml
from privkit.sharing.options import MOST_ROWS

SchemaSource = str | os.PathLike[str] | Mapping[str, Any]

VERSION = 1
MAX_CATEGORIES = 10_000
#: Whole numbers of steps stay exact in a float, and their differences in an int64.
MOST_STEPS = 2**52
_MAX_BYTES = 1 << 20
_DAY = 86_400
_KEYS = {
    "integer": ("range",),
    "number": ("range", "decimals"),
    "date": ("range",),
    "datetime": ("range",),
    "boolean": (),
    "category": ("categories",),
}


@dataclass(frozen=True)
class Field:
    """An ordered column is counted in whole steps: `per_unit` to a unit, or to a second."""

    name: str
    type: str
    per_unit: float = 1
    bounds: tuple[int, int] | None = None
    categories: tuple[Any, ...] | None = None

    @property
    def ordered(self) -> bool:
        return "range" in _KEYS[self.type]

    @property
    def dated(self) -> bool:
        return self.type in ("date", "datetime")


@dataclass(frozen=True)
class Schema:
    fields: tuple[Field, ...]
    rows: int | None = None
    rows_per_person: int | None = None


def read_schema(source: SchemaSource) -> Schema:
    """A schema from a mapping, or from a YAML or JSON file."""
    given = source if isinstance(source, Mapping) else _parse(Path(source))
    _require_keys(given, ("version", "columns", "rows", "rows_per_person"), "the schema")
    if (_whole(given, "version", 1, MOST_ROWS) or VERSION) > VERSION:
        raise InputError(f"the schema's version is above {VERSION}: it needs a newer privkit")
    columns = given.get("columns")
    if not isinstance(columns, Mapping) or not columns:
        raise InputError("the schema needs `columns`, which maps each column's name to its type")
    return Schema(
        tuple(_field(str(name), details) for name, details in columns.items()),
        _whole(given, "rows", 1, MOST_ROWS),
        _whole(given, "rows_per_person", 1, 100_000),
    )


def _parse(path: Path) -> Any:
    if path.stat().st_size > _MAX_BYTES:
        raise InputError(f"{path} is over 1 MB, which no schema needs")
    try:
        return read_yaml(path)
    except UsageError as error:
        raise InputError(f"{path}: {error}") from None


def _require_keys(given: Any, allowed: tuple[str, ...], place: str) -> None:
    if not isinstance(given, Mapping):
        raise InputError(f"{place} must be a mapping with the keys {', '.join(allowed)}")
    for key in given:
        if key not in allowed:
            raise InputError(f"{place} has the key {key!r}; it takes {', '.join(allowed)}")


def _whole(given: Mapping[str, Any], key: str, least: int, most: int) -> int | None:
    if (value := given.get(key)) is None:
        return None
    text = str(value) if isinstance(value, str | int) else ""
    if not (text.isdecimal() and len(text) < 12 and least <= int(text) <= most):
        raise InputError(f"the schema's `{key}` must be a whole number from {least} to {most:,}")
    return int(text)


def _field(name: str, details: Any) -> Field:
    place = f"the schema's column {name!r}"
    details = details if isinstance(details, Mapping) else {"type": details}
    kind = details.get("type")
    if not isinstance(kind, str) or kind not in _KEYS:
        raise InputError(
            f"{place} needs a type: {', '.join(_KEYS)}. Leave identifiers and free text out"
        )
    _require_keys(details, ("type", *_KEYS[kind]), place)
    if kind == "boolean":
        return Field(name, kind, categories=(False, True))
    if kind == "category":
        return Field(name, kind, categories=_categories(details.get("categories"), place))

    ends = _range(details.get("range"), kind, place)
    per_unit = 1 / _DAY if kind == "date" else 1.0
    if kind == "number":
        decimals = _whole(details, "decimals", 0, 12)
        if decimals is None:
            width = ends[1] - ends[0] if ends and ends[1] > ends[0] else 1
            decimals = max(2, 4 - math.floor(math.log10(width)))
        per_unit = 10.0**decimals
    if ends is None:
        return Field(name, kind, per_unit)
    if max(map(abs, ends)) * per_unit >= MOST_STEPS:
        raise InputError(f"{place} has a range too wide for its decimals")
    return Field(name, kind, per_unit, (round(ends[0] * per_unit), round(ends[1] * per_unit)))


def _categories(given: Any, place: str) -> tuple[Any, ...] | None:
    if given is None:
        return None
    if not (
        isinstance(given, list | tuple)
        and 0 < len(given) <= MAX_CATEGORIES
        and all(isinstance(label, str | int | float) for label in given)
    ):
        raise InputError(
            f"{place} needs `categories` to be a list of 1 to {MAX_CATEGORIES:,} labels"
        )
    alike = len(set(map(type, given))) == 1
    return tuple(dict.fromkeys(given if alike else map(str, given)))


def _range(given: Any, kind: str, place: str) -> tuple[float, float] | None:
    if given is None:
        return None
    ends: list[Any] = [None]
    if isinstance(given, list | tuple) and len(given) == 2:
        text = pa.array(["" if isinstance(end, list | dict) else str(end) for end in given])
        if kind in ("date", "datetime"):
            moments = cells.read_dates(text).cast(pa.int64()).to_pylist()
            ends = [moment and moment / 1e6 for moment in moments]
        else:
            ends = cells.read_numbers(text).to_pylist()
    if None in ends or not -math.inf < ends[0] <= ends[1] < math.inf:
        raise InputError(f"{place} needs `range` to be [lowest, highest], with dates as 2024-01-31")
    return ends[0], ends[1]
