"""Chooses the walker for a value. pandas and Arrow are imported only for their own objects."""

from collections.abc import Callable, Mapping
from typing import Any

from privkit.errors import InputError
from privkit.scrubbing.walking.copies import editable_copy, finished_copy
from privkit.scrubbing.walking.fields import Gathered
from privkit.scrubbing.walking.long_texts import WithLongTexts, open_long_texts
from privkit.scrubbing.walking.rows import Rows, walk_column, walk_rows


def walk_batch(gathered: Gathered, batch: Any) -> Callable[[], Any]:
    """Gather a list of records, `Rows`, or a pandas or Arrow object. Lists change in place."""
    if isinstance(batch, Rows):
        return walk_rows(gathered, batch)
    if isinstance(batch, list):
        return _walk_list(gathered, batch)
    if isinstance(batch, WithLongTexts):
        return _walk_with_long_texts(gathered, batch)
    libraries = {kind.__module__.partition(".")[0] for kind in type(batch).__mro__}
    if "pandas" in libraries and hasattr(batch, "iloc"):
        from privkit.scrubbing.walking.frames import walk_frame, walk_series

        return (walk_frame if batch.ndim == 2 else walk_series)(gathered, batch)
    if "pyarrow" in libraries and hasattr(batch, "to_pylist"):
        from privkit.scrubbing.walking.arrow import walk_array, walk_table

        if hasattr(batch, "schema"):
            return walk_table(gathered, batch)
        gathered.records = len(batch)
        return walk_array(gathered, batch, gathered.layout.root)
    raise InputError(
        f"cannot scrub a value of type {type(batch).__name__}: give a string, list, dict, "
        "pandas Series or DataFrame, or an Arrow table or array"
    )


def walk_copy(gathered: Gathered, data: Any) -> Callable[[], Any]:
    """Gather a caller's data and leave it untouched. The result has the type of `data`."""
    if is_one_record(data):
        record = walk_batch(gathered, [editable_copy(data)])
        return lambda: finished_copy(record()[0])
    if _is_dataset_batch(data):
        return _walk_dataset_batch(gathered, data)
    if isinstance(data, Rows):
        return walk_rows(gathered, Rows(data.header, list(map(list, data.rows))))
    if isinstance(data, list | tuple | set | frozenset) or type(data).__name__ == "ndarray":
        records = walk_batch(gathered, editable_copy(data))
        return lambda: finished_copy(records())
    return walk_batch(gathered, data)


def is_one_record(data: Any) -> bool:
    return data is None or (isinstance(data, str | Mapping) and not _is_dataset_batch(data))


def _walk_list(gathered: Gathered, records: list[Any]) -> Callable[[], list[Any]]:
    gathered.records = len(records)
    rebuild = walk_column(gathered, records, gathered.layout.root)

    def put_back() -> list[Any]:
        records[:] = rebuild() or records
        return records

    return put_back


def _walk_with_long_texts(gathered: Gathered, batch: WithLongTexts) -> Callable[[], Any]:
    rebuild = walk_batch(gathered, batch.batch)
    close = open_long_texts(gathered, batch.texts)

    def put_back() -> Any:
        close()
        return rebuild()

    return put_back


def _is_dataset_batch(data: Any) -> bool:
    """What `datasets.map` passes. It is answered with an Arrow table, because `map` would merge
    a dict with its input, and so bring back the columns that were dropped or renamed.
    """
    return type(data).__name__ in ("LazyBatch", "LazyRow")


def _walk_dataset_batch(gathered: Gathered, batch: Any) -> Callable[[], Any]:
    import pyarrow as pa

    def column(name: str) -> Any:
        if name in batch.keys_to_format:
            return batch.pa_table[name]
        # The caller's own function has read it, and may have changed it.
        return [batch[name]] if type(batch).__name__ == "LazyRow" else batch[name]

    return walk_batch(gathered, pa.table({name: column(name) for name in batch}))
