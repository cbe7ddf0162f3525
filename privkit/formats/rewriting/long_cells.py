"""Has an Arrow batch edited without making a Python string of a very long cell."""

import codecs
import io
import struct

import pyarrow as pa

from privkit.formats.columnar import release_memory
from privkit.formats.rewriting import long_strings
from privkit.formats.rewriting.pieces import Editor
from privkit.long_text import LongText

_TEXT_TYPES = (pa.string(), pa.large_string())
_BLOCK = 1 << 20


def edited(group: list[pa.RecordBatch], first_row: int, editor: Editor) -> pa.RecordBatch:
    """The batches as one, edited. A row that is far larger than a shard is a batch by itself."""
    batch = group[0] if len(group) == 1 else pa.concat_batches(group)
    group.clear()
    texts: dict[str, LongText] = {}
    if len(batch) == 1:
        arrays = [_lifted(array, texts) for array in batch.columns]
        batch = pa.RecordBatch.from_arrays(arrays, schema=batch.schema)
    if not texts:
        return editor.batch(batch, first_row)
    release_memory()
    editor.long_texts(texts)
    batch = editor.batch(batch, first_row)
    release_memory()
    arrays = [_put_back(array, texts) for array in batch.columns]
    return pa.RecordBatch.from_arrays(arrays, schema=batch.schema)


def _lifted(array: pa.Array, texts: dict[str, LongText]) -> pa.Array:
    data = array[0].as_buffer() if array.type in _TEXT_TYPES else None
    if data is None or len(data) <= long_strings.LONG:
        return array
    release_memory()
    key = long_strings.new_key()
    blocks = (data[start : start + _BLOCK].to_pybytes() for start in range(0, len(data), _BLOCK))
    texts[key] = LongText(codecs.iterdecode(blocks, "utf-8"))
    return _one_text(key.encode(), array.type)


def _put_back(array: pa.Array, texts: dict[str, LongText]) -> pa.Array:
    key = array[0].as_py() if len(array) and array.type in _TEXT_TYPES else None
    if key not in texts:
        return array
    data = io.BytesIO()
    data.writelines(map(str.encode, texts.pop(key).blocks()))
    return _one_text(data.getvalue(), array.type)


def _one_text(data: bytes, kind: pa.DataType) -> pa.Array:
    offsets = struct.pack("2i" if kind == pa.string() else "2q", 0, len(data))
    return pa.Array.from_buffers(kind, 1, [None, pa.py_buffer(offsets), pa.py_buffer(data)])
