"""The file types, how a name tells them apart, and the options that overrule a guess."""

import codecs
import re
from dataclasses import dataclass
from posixpath import splitext

from privkit.errors import UsageError

_EXTENSIONS = {
    "text": (".txt", ".text", ".log", ".md", ".markdown", ".rst"),
    "csv": (".csv",),
    "tsv": (".tsv", ".tab"),
    "json": (".json",),
    "jsonl": (".jsonl", ".ndjson"),
    "parquet": (".parquet", ".pq"),
    "arrow": (".arrow", ".feather", ".ipc", ".arrows"),
    "xlsx": (".xlsx",),
}
_FORMAT_OF = {extension: name for name, group in _EXTENSIONS.items() for extension in group}
_COMPRESSION_OF = {".gz": "gzip", ".zst": "zstd", ".zstd": "zstd"}
_ROTATION = re.compile(r"[._-]\d[\d._-]*$")
_KNOWN = {*_FORMAT_OF, *_COMPRESSION_OF}

FORMATS = tuple(_EXTENSIONS)
DELIMITED = ("csv", "tsv")
COLUMNAR = ("parquet", "arrow")


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """What the user says about a file. Whatever is None is worked out from the file."""

    format: str | None = None
    encoding: str | None = None
    delimiter: str | None = None
    header: bool | None = None
    sheet: str | None = None

    def __post_init__(self) -> None:
        if self.format not in (None, *FORMATS):
            raise UsageError(f"unknown format {self.format!r}; choose from {', '.join(FORMATS)}")
        if self.delimiter in ("tab", r"\t"):
            object.__setattr__(self, "delimiter", "\t")
        if self.delimiter is not None and (len(self.delimiter) != 1 or self.delimiter in '"\r\n'):
            raise UsageError("the delimiter must be one character, or 'tab'")
        if self.encoding is not None:
            try:
                "".encode(self.encoding)
            except LookupError:
                raise UsageError(f"unknown encoding {self.encoding!r}") from None
            object.__setattr__(self, "encoding", codecs.lookup(self.encoding).name)


def compression_of(name: str) -> str | None:
    return _COMPRESSION_OF.get(splitext(name)[1].lower())


def format_of(name: str) -> str | None:
    """The format that a name promises, looking past `.gz` and a rotated log's `.1` or date."""
    name, suffix = splitext(_ROTATION.sub("", name.lower()))
    return format_of(name) if suffix in _COMPRESSION_OF else _FORMAT_OF.get(suffix)


def split_extension(name: str) -> tuple[str, str]:
    """Part a file's name from the extensions that tell its format and compression."""
    stem = name
    while (suffix := splitext(stem)[1]).lower() in _KNOWN:
        stem = stem.removesuffix(suffix)
    return stem, name[len(stem) :]
