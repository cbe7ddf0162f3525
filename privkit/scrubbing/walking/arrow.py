"""Walks Arrow tables and arrays. Whether a column changes type depends on the schema alone."""

import sys
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from privkit.errors import InputError
from privkit.scrubbing.walking.fields import (
    Gathered,
    Kind,
    Position,
    as_text,
    in_column,
)
from privkit.scrubbing.walking.places import DROP, Place
from privkit.scrubbing.walking.values import walk_values

Rebuild = Callable[[], Any]


class _Owners(NamedTuple):
    """Where each element of an array stands in the batch."""

    records: Any
    position: Callable[[int], Position]

    def listed(self) -> Sequence[int]:
        return self.records if isinstance(self.records, range) else self.records.tolist()


def walk_table(gathered: Gathered, table: Any) -> Rebuild:
    """Gather a Table or a RecordBatch. Metadata is dropped, since it can hold values."""
    gathered.records = table.num_rows
    gathered.has_schema = True
    rebuild = _members(
        gathered,
        gathered.layout.root,
        table.schema,
        table.columns,
        lambda rank: _Owners(range(table.num_rows), in_column(rank)),
    )

    def put_back() -> Any:
        fields, arrays = rebuild()
        return type(table).from_arrays(arrays, schema=pa.schema(fields))

    return put_back


def walk_array(gathered: Gathered, array: Any, place: Place, rank: int = 0) -> Rebuild:
    """Gather one element for each record. The result is `array` itself if nothing changed."""
    return _walk(gathered, array, place, _Owners(range(len(array)), in_column(rank)))


def _walk(gathered: Gathered, array: Any, place: Place, owners: _Owners) -> Rebuild:
    if isinstance(array, pa.ChunkedArray):
        return _chunked(gathered, array, place, owners)
    kind = array.type
    if pa.types.is_struct(kind) and kind.num_fields:
        return _struct(gathered, array, place, owners)
    if pa.types.is_map(kind):
        return _map(gathered, array, place, owners)
    if pa.types.is_nested(kind) and hasattr(kind, "value_field"):
        return _list(gathered, array, place, owners)
    gathered.places[place] = True
    if place.is_subject:
        gathered.add_subjects(owners.listed(), _texts(array))
    if not place.scanned:
        return lambda: array
    if pa.types.is_dictionary(kind):
        return _dictionary(gathered, array, place, owners)
    if isinstance(kind, pa.BaseExtensionType) and kind.extension_name != "arrow.uuid":
        storage = _walk(gathered, array.storage, place, owners)
        return lambda: kind.wrap_array(new) if (new := storage()).type == kind.storage_type else new
    if _is_text(kind):
        field = gathered.add(place, array.to_pylist(), owners.listed(), owners.position)
        return lambda: _strings(field.rewritten(), kind) if field.edits else array
    typed = _typed_kind(gathered, kind, place)
    if typed is None or not gathered.reads(place, typed):
        if pa.types.is_integer(kind) or pa.types.is_floating(kind):
            # `to_numpy` would import pandas.
            gathered.check_left_numbers(place, np.from_dlpack(array.drop_null()))
        elif pa.types.is_decimal(kind) and not kind.scale:
            gathered.check_left_numbers(place, np.array(array.drop_null().to_pylist(), object))
        return lambda: array
    field = gathered.add(place, _texts(array), owners.listed(), owners.position)
    return lambda: _strings(field.rewritten(), pa.string())


def _chunked(gathered: Gathered, array: Any, place: Place, owners: _Owners) -> Rebuild:
    # Chunk by chunk, since together they may hold more text than one array can.
    chunks = array.chunks or [pa.nulls(0, array.type)]
    rebuilds, start = [], 0
    for chunk in chunks:
        within = _Owners(owners.records[start : start + len(chunk)], owners.position)
        rebuilds.append(_walk(gathered, chunk, place, within))
        start += len(chunk)

    def put_back() -> Any:
        new = [rebuild() for rebuild in rebuilds]
        same = all(after is before for after, before in zip(new, chunks, strict=True))
        return array if same else pa.chunked_array(new)

    return put_back


def _members(
    gathered: Gathered,
    parent: Place,
    fields: Any,
    arrays: Sequence[Any],
    owners_of: Callable[[int], _Owners],
) -> Rebuild:
    """Gather the columns of a table or the fields of a struct."""
    places = gathered.layout.children(parent, [field.name for field in fields])
    new_names = gathered.add_names(places)
    rebuilds = [
        _walk(gathered, array, place, owners_of(rank))
        for rank, (array, place) in enumerate(zip(arrays, places, strict=True))
    ]

    def put_back() -> tuple[list[Any], list[Any]]:
        names = new_names()
        new = {at: rebuilds[at]() for at, place in enumerate(places) if place.rule != DROP}
        kept = [pa.field(names[at], array.type, fields[at].nullable) for at, array in new.items()]
        return kept, list(new.values())

    return put_back


def _struct(gathered: Gathered, array: Any, place: Place, owners: _Owners) -> Rebuild:
    def owners_of(rank: int) -> _Owners:
        def position(at: int) -> Position:
            ranks, indices = owners.position(at)
            return (*ranks, rank), indices

        return _Owners(owners.records, position)

    members = array.flatten()
    rebuild = _members(gathered, place, array.type, members, owners_of)

    def put_back() -> Any:
        fields, arrays = rebuild()
        if not arrays:
            return pa.nulls(len(array))
        if fields == list(array.type) and all(map(lambda a, b: a is b, arrays, members)):
            return array
        return pa.StructArray.from_arrays(arrays, fields=fields, mask=_nulls(array))

    return put_back


def _list(gathered: Gathered, array: Any, place: Place, owners: _Owners) -> Rebuild:
    lengths = np.nan_to_num(pc.list_value_length(array).to_numpy(zero_copy_only=False)).astype(int)
    offsets = np.concatenate([[0], np.cumsum(lengths)])

    def position(at: int) -> Position:
        owner = int(offsets.searchsorted(at, "right")) - 1
        ranks, indices = owners.position(owner)
        index = at - int(offsets[owner])
        return (*ranks, index), (*indices, index)

    items = array.flatten()
    inner = _Owners(np.repeat(owners.records, lengths), position)
    rebuild = _walk(gathered, items, gathered.layout.items(place), inner)

    def put_back() -> Any:
        new = rebuild()
        if new is items:
            return array
        kind = array.type
        item = pa.field(kind.value_field.name, new.type, kind.value_field.nullable)
        lists = pa.LargeListArray.from_arrays(offsets, new, mask=_nulls(array))
        if pa.types.is_fixed_size_list(kind):
            return lists.cast(pa.list_(item, kind.list_size))
        if pa.types.is_list_view(kind) or pa.types.is_large_list_view(kind):
            return type(array).from_arrays(offsets[:-1], lengths, new, mask=_nulls(array))
        return lists.cast(pa.large_list(item) if pa.types.is_large_list(kind) else pa.list_(item))

    return put_back


def _map(gathered: Gathered, array: Any, place: Place, owners: _Owners) -> Rebuild:
    """A map of texts is walked as JSON objects are, so that its keys tell what the values are."""
    kind = array.type
    if not (_is_text(kind.key_type) and _is_text(kind.item_type)):
        pairs = array.cast(pa.list_(pa.struct([kind.key_field, kind.item_field])))
        rebuild = _list(gathered, pairs, place, owners)
        return lambda: array if (new := rebuild()) is pairs else _as_map(new)
    gathered.places[place] = True
    try:
        objects = array.to_pylist(maps_as_pydicts="strict")
    except KeyError:
        raise InputError(f"column {place.shown!r} holds a map with a repeated key") from None
    first = len(gathered.fields)
    put_back = walk_values(gathered, objects, place)
    records = owners.listed()
    for field in gathered.fields[first:]:
        field.position = _within(owners.position, field.records, field.position)
        field.records = [records[owner] for owner in field.records]
    return lambda: pa.array(objects, kind) if put_back() else array


def _within(
    outer: Callable[[int], Position], owner_of: Sequence[int], inner: Callable[[int], Position]
) -> Callable[[int], Position]:
    def position(at: int) -> Position:
        ranks, indices = outer(owner_of[at])
        return (*ranks, *inner(at)[0]), indices

    return position


def _as_map(pairs: Any) -> Any:
    keys, items = pairs.values.field(0), pairs.values.field(1)
    return pa.MapArray.from_arrays(pairs.offsets, keys, items, mask=_nulls(pairs))


def _dictionary(gathered: Gathered, array: Any, place: Place, owners: _Owners) -> Rebuild:
    values = array.dictionary_decode()
    rebuild = _walk(gathered, values, place, owners)

    def put_back() -> Any:
        new = rebuild()
        if new.type != values.type:
            return new
        if new is values and not (_is_text(new.type) and _hides_identifier(gathered, array, place)):
            return array
        # Entries that are still in use keep their order. The others may be identifiers, and go.
        old = array.dictionary.filter(pc.is_in(array.dictionary, new))
        entries = pc.unique(pa.concat_arrays([old, new])).drop_null()
        indices = pc.index_in(new, entries)
        if len(entries) <= np.iinfo(str(array.type.index_type)).max:
            indices = indices.cast(array.type.index_type)
        return pa.DictionaryArray.from_arrays(indices, entries, ordered=array.type.ordered)

    return put_back


def _hides_identifier(gathered: Gathered, array: Any, place: Place) -> bool:
    used = pc.is_in(array.dictionary, array.dictionary.take(pc.unique(array.indices)))
    unused = array.dictionary.filter(pc.invert(used)).drop_null()
    return any(gathered.find_alone(place, unused.to_pylist()))


def _is_text(kind: Any) -> bool:
    return kind in (pa.string(), pa.large_string(), pa.string_view())


def _typed_kind(gathered: Gathered, kind: Any, place: Place) -> Kind | None:
    """What the header must allow for such a column to be read, or None if it never is."""
    if pa.types.is_date(kind):
        return "date"
    if pa.types.is_timestamp(kind):
        return "timestamp"
    is_number = pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind)
    if is_number or isinstance(kind, pa.UuidType):
        return "number"
    if pa.types.is_temporal(kind) or pa.types.is_boolean(kind):
        return "number" if place.label and not pa.types.is_interval(kind) else None
    if not pa.types.is_null(kind) and not pa.types.is_struct(kind):
        gathered.refuse(place, "binary data" if "binary" in str(kind) else f"the type {kind}")
    return None


def _texts(array: Any) -> list[str | None]:
    if pa.types.is_timestamp(array.type):
        texts = array.cast(pa.string())
        texts = pc.replace_substring_regex(texts, r"\.0+(Z|[+-]\d+|)$", r"\1")
        return pc.replace_substring_regex(texts, " 00:00:00$", "").to_pylist()  # type: ignore[no-any-return]
    values = array.to_pylist()
    return [None if value is None or value != value else as_text(value) for value in values]


def _strings(texts: Sequence[str | None], kind: Any) -> Any:
    """What `pa.array` would give, without the third of a second that it spends importing pandas."""
    if "pandas" in sys.modules:
        return pa.array(texts, kind)
    encoded = [text.encode() if text else b"" for text in texts]
    offsets = np.cumsum([0, *map(len, encoded)], dtype=np.int64)
    is_present = np.packbits(np.array([t is not None for t in texts], bool), bitorder="little")
    buffers = list(map(pa.py_buffer, (is_present, offsets, b"".join(encoded))))
    return pa.Array.from_buffers(pa.large_string(), len(texts), buffers).cast(kind)


def _nulls(array: Any) -> Any:
    return array.is_null() if array.null_count else None
