"""Walks pandas frames and series, with their indexes, column names and categories."""

from collections.abc import Callable, Iterable
from typing import Any

import pandas as pd
from pandas.api.types import is_object_dtype

from privkit.errors import InputError
from privkit.scrubbing.walking.copies import editable_copy, finished_copy
from privkit.scrubbing.walking.fields import Gathered, Kind, as_text, in_column
from privkit.scrubbing.walking.places import DROP, Place
from privkit.scrubbing.walking.rows import walk_column

#: Gives a column's new values as an array, or None if they did not change.
Rebuild = Callable[[], Any]

_UNNAMED = ""


def walk_series(gathered: Gathered, series: "pd.Series[Any]") -> Callable[[], "pd.Series[Any]"]:
    label = _UNNAMED if series.name is None else series.name
    rebuild = walk_frame(gathered, series.to_frame(label))

    def put_back() -> "pd.Series[Any]":
        frame = rebuild()
        if frame.columns.empty:
            raise InputError("the policy drops the only column of this series")
        column = frame.iloc[:, 0]
        return column.rename(None) if series.name is None else column

    return put_back


def walk_frame(gathered: Gathered, frame: pd.DataFrame) -> Callable[[], pd.DataFrame]:
    """Gather a frame. The new one has no `attrs`, since they can hold values."""
    gathered.records = len(frame)
    gathered.has_schema = True
    layout = gathered.layout
    levels = _levels(frame.index)
    labels = [*frame.columns, *("index" if level.name is None else level.name for level in levels)]
    places = layout.children(layout.root, map(_header, labels))
    width = frame.shape[1]
    new_header = _walk_header(gathered, frame.columns)
    new_level_names = _walk_labels(gathered, frame.index.names)
    columns = [*(column for _, column in frame.items()), *map(pd.Series, levels)]
    rebuilds = [
        _walk(gathered, column, place, rank)
        for rank, (column, place) in enumerate(zip(columns, places, strict=True))
    ]

    def put_back() -> pd.DataFrame:
        result = frame.copy(deep=int(pd.__version__.partition(".")[0]) < 3)
        result.attrs = {}
        arrays = [rebuild() for rebuild in rebuilds]
        for at, array in enumerate(arrays[:width]):
            if array is not None:
                result.isetitem(at, pd.Series(array, frame.index, array.dtype))  # type: ignore[arg-type]
        result.columns = new_header()
        named = [level.rename(name) for level, name in zip(levels, new_level_names(), strict=False)]
        result.index = _new_index(frame.index, named, arrays[width:], places[width:])
        kept = [at for at in range(width) if places[at].rule != DROP]
        return result if len(kept) == width else result.iloc[:, kept]

    return put_back


def _header(label: object) -> str:
    return ".".join(map(str, label)) if isinstance(label, tuple) else str(label)


def _levels(index: "pd.Index[Any]") -> "list[pd.Index[Any]]":
    if isinstance(index, pd.RangeIndex) and index.name is None:
        return []
    return [index.get_level_values(at) for at in range(index.nlevels)]


def _walk_labels(gathered: Gathered, labels: Iterable[Any]) -> Callable[[], list[Any]]:
    """Gather the names of columns or levels. Those that do not change keep their type."""
    labels = list(labels)
    names = ["" if label is None else _header(label) for label in labels]
    new_names = gathered.add_names(gathered.layout.children(gathered.layout.root, names))
    return lambda: [
        label if new == name else new
        for label, name, new in zip(labels, names, new_names(), strict=True)
    ]


def _walk_header(gathered: Gathered, columns: "pd.Index[Any]") -> Rebuild:
    """Where columns have several levels of names, each level is a header of its own."""
    new_titles = _walk_labels(gathered, columns.names)
    if isinstance(columns, pd.MultiIndex):
        used = columns.remove_unused_levels()
        levels = [_walk_labels(gathered, level) for level in used.levels]
        return lambda: used.set_levels([new() for new in levels]).set_names(new_titles())
    new_labels = _walk_labels(gathered, columns)

    def put_back() -> Any:
        labels = new_labels()
        is_same = labels == list(columns)
        return (columns if is_same else pd.Index(labels, tupleize_cols=False)).set_names(
            new_titles()
        )

    return put_back


def _new_index(index: Any, levels: list[Any], arrays: list[Any], places: list[Place]) -> Any:
    kept = [
        level if array is None else pd.Index(array, array.dtype, name=level.name)
        for level, array, place in zip(levels, arrays, places, strict=True)
        if place.rule != DROP
    ]
    if len(kept) > 1:
        return pd.MultiIndex.from_arrays(kept)
    return kept[0] if kept else pd.RangeIndex(len(index)) if levels else index


def _walk(gathered: Gathered, column: "pd.Series[Any]", place: Place, rank: int) -> Rebuild:
    dtype = column.dtype
    if isinstance(dtype, pd.ArrowDtype):
        return _arrow(gathered, column, place, rank)
    if not place.scanned and not place.is_subject and not is_object_dtype(dtype):
        gathered.places[place] = True
        return lambda: None
    if isinstance(dtype, pd.CategoricalDtype):
        return _categorical(gathered, column, place, rank)
    if isinstance(dtype, pd.StringDtype):
        texts = walk_column(gathered, _listed(column.array), place, rank)
        return lambda: None if (new := texts()) is None else pd.array(new, dtype)
    if is_object_dtype(dtype):
        cells = walk_column(gathered, editable_copy(column.tolist()), place, rank)
        return lambda: None if (new := cells()) is None else _objects(finished_copy(new))
    return _typed(gathered, column, place, rank)


def _typed(gathered: Gathered, column: "pd.Series[Any]", place: Place, rank: int) -> Rebuild:
    gathered.places[place] = True
    if place.scanned and column.dtype.kind in "SV":
        gathered.refuse(place, "binary data")
    kind: Kind = "timestamp" if column.dtype.kind == "M" else "number"
    if isinstance(column.dtype, pd.PeriodDtype):
        kind = "date"
    is_readable = place.label or column.dtype.kind not in "bm"
    is_read = place.scanned and is_readable and gathered.reads(place, kind)
    if place.scanned and not is_read and column.dtype.kind in "iuf":
        gathered.check_left_numbers(place, column.dropna().to_numpy())
    if not is_read and not place.is_subject:
        return lambda: None
    pairs = zip(column.tolist(), column.isna().tolist(), strict=True)
    texts = [None if missing else as_text(value) for value, missing in pairs]
    if place.is_subject:
        gathered.add_subjects(range(len(texts)), texts)
    if not is_read:
        return lambda: None
    field = gathered.add(place, texts, range(len(texts)), in_column(rank))
    return lambda: pd.Series(field.rewritten(), dtype=pd.Series([""]).dtype).array


def _categorical(gathered: Gathered, column: "pd.Series[Any]", place: Place, rank: int) -> Rebuild:
    categories = column.cat.categories
    holds_text = categories.dtype.kind == "O"
    values = column.astype(categories.dtype) if holds_text else pd.Series(column.tolist())
    if categories.dtype.kind in "iu":
        values = column.astype("Int64")
    rebuild = _walk(gathered, values, place, rank)

    def put_back() -> Any:
        new = rebuild()
        if new is None:
            unused = categories.difference(column.dropna().unique(), sort=False)
            if not place.scanned or not any(gathered.find_alone(place, list(map(str, unused)))):
                return None
            return column.cat.remove_unused_categories().array
        # Categories that are still in use keep their order. The others may be identifiers, and go.
        used = dict.fromkeys(pd.Series(new).dropna().unique())
        order = dict.fromkeys(category for category in categories if category in used) | used
        return pd.Categorical(new, list(order), ordered=column.cat.ordered)

    return put_back


def _arrow(gathered: Gathered, column: "pd.Series[Any]", place: Place, rank: int) -> Rebuild:
    import pyarrow as pa

    from privkit.scrubbing.walking.arrow import walk_array

    array = pa.array(column)
    rebuild = walk_array(gathered, array, place, rank)
    return lambda: None if (new := rebuild()) is array else pd.arrays.ArrowExtensionArray(new)


def _listed(array: Any) -> list[Any]:
    return list(array.to_numpy(object, na_value=None).tolist())


def _objects(values: list[Any]) -> Any:
    return pd.Series(values, dtype=object).to_numpy()
