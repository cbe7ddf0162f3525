"""Whatever a caller hands over as a table, as a typed frame."""

from dataclasses import replace
from os import PathLike
from typing import Any

import pandas as pd
import pyarrow as pa

from privkit.errors import InputError, UsageError
from privkit.formats.frames import Spelling, read_frame, type_frame
from privkit.formats.kinds import ReadOptions
from privkit.formats.options import TypeOptions
from privkit.formats.sources import Source
from privkit.formats.text import open_text, require_readable, split_lines

#: The one column of a plain text file or a list of texts.
LINES = "text"
_CHUNK = 1 << 20


def load(
    data: Any, name: str, reading: ReadOptions, types: TypeOptions
) -> tuple[pd.DataFrame, Spelling]:
    """A file, a pandas or Arrow table, or a list of records or of texts, as a typed frame."""
    if isinstance(data, str | PathLike):
        source = Source.at(data, reading, piped_format="csv")
        if source.format != "text":
            return _filled(name, *read_frame(data, reading, types))
        data = read_lines(source)
    if isinstance(data, pa.Table | pa.RecordBatch):
        data = data.to_pandas(types_mapper=pd.ArrowDtype)
    elif isinstance(data, pd.Series | list | tuple):
        rows = list(data)
        is_table = all(isinstance(row, dict) for row in rows)
        data = pd.DataFrame(rows if is_table else {LINES: rows}, dtype=object)
        types = types if is_table else replace(types, verbatim=[LINES])
    if not isinstance(data, pd.DataFrame):
        raise UsageError(
            f"{name} is a {type(data).__name__}; give a path, a DataFrame, an Arrow table, or a "
            "list of records or of texts"
        )
    return _filled(name, *type_frame(data.reset_index(drop=True), types, source=name))


def read_lines(source: Source) -> list[str]:
    lines = []
    with open_text(source) as stream:
        for chunk in stream.lines(_CHUNK):
            require_readable(chunk, source, stream.encoding)
            lines += [line.rstrip("\r\n") for line in split_lines(chunk.text)]
    return lines


def _filled(name: str, frame: pd.DataFrame, spelling: Spelling) -> tuple[pd.DataFrame, Spelling]:
    if frame.empty:
        raise InputError(f"{name} has no rows")
    return frame, spelling
