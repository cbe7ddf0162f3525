"""Which encoding a text file has."""

import codecs
import re
from dataclasses import dataclass

from privkit.formats import locations
from privkit.formats.sources import HEAD_BYTES, Source

# UTF-32 comes first: its little-endian mark begins with that of UTF-16.
_MARKS = {
    "utf-32-le": codecs.BOM_UTF32_LE,
    "utf-32-be": codecs.BOM_UTF32_BE,
    "utf-8": codecs.BOM_UTF8,
    "utf-16-le": codecs.BOM_UTF16_LE,
    "utf-16-be": codecs.BOM_UTF16_BE,
}
_UNMARKED = {"utf-8-sig": "utf-8", "utf-16": "utf-16-le", "utf-32": "utf-32-le"}
#: What text that is not Unicode may be in: Windows' code pages.
CODE_PAGES = {
    "cp1252": "Windows-1252 (Western)",
    "cp1250": "Windows-1250 (Central European)",
    "cp1251": "Windows-1251 (Cyrillic)",
    "cp1253": "Windows-1253 (Greek)",
    "cp1254": "Windows-1254 (Turkish)",
    "cp1255": "Windows-1255 (Hebrew)",
    "cp1256": "Windows-1256 (Arabic)",
    "cp1257": "Windows-1257 (Baltic)",
    "cp932": "Windows-932 (Japanese)",
    "cp949": "Windows-949 (Korean)",
    "gb18030": "GB18030 (Chinese)",
}
# Below the first, chardet's choice of a code page is chance; below the second, little better.
_CHANCE, _MIN_CONFIDENCE = 0.025, 0.05
_LATIN = ("cp1250", "cp1254", "cp1257")
_LOOK_AHEAD_BLOCKS = 256
_SAMPLE_BYTES = 1 << 16
_NOT_ASCII = re.compile(rb"[\x80-\xff]+")
_WIDE = re.compile(rb"(?:[^\0]\0){2}|(?:\0[^\0]){2}")


@dataclass(frozen=True)
class Encoding:
    name: str = "utf-8"
    mark: bytes = b""

    def encode(self, text: str) -> bytes:
        # Whatever was read can be written, so only a stand-in's letter is ever replaced.
        return text.encode(self.name, "replace")

    def decode(self, data: bytes) -> str:
        """Bytes that do not decode become lone surrogates, for the record's reader to report."""
        return data.decode(self.name, "surrogateescape")


def declared_encoding(source: Source, head: bytes) -> Encoding | None:
    """What a byte-order mark or the user says, or the zero bytes at the start of UTF-16."""
    for name, mark in _MARKS.items():
        if head.startswith(mark):
            return Encoding(name, mark)
    if given := source.options.encoding:
        return Encoding(_UNMARKED.get(given, given))
    if _WIDE.match(head):  # Not left to chardet, as a private statistic may not judge by records.
        return Encoding("utf-16-le" if head[0] else "utf-16-be")
    return None


def guess_encoding(source: Source, head: bytes) -> Encoding:
    """chardet's choice among UTF-8 and the code pages, or an error where that is in doubt."""
    if not (sample := _sample(source, head)):
        return Encoding()

    import chardet

    found = chardet.detect(
        sample, include_encodings=["utf-8", *CODE_PAGES], compat_names=False, no_match_encoding=None
    )
    name = found["encoding"]
    if name == "utf-8":
        return Encoding()
    if name is None:
        raise source.error("it is binary data, or text in an unusual encoding; give --encoding")
    # For one stray byte chardet can name a code page, in which every UTF-8 name would be garbled.
    runs = _NOT_ASCII.findall(sample)
    if 4 * sum("\ufffd" not in run.decode(errors="replace") for run in runs) >= len(runs):
        raise source.error(
            "it mixes UTF-8 with other bytes; give --encoding utf-8 to be told their line"
        )
    reads_alike = sample.decode(name, "replace") == sample.decode("cp1252", "replace")
    if reads_alike or (name in _LATIN and found["confidence"] < _CHANCE):
        return Encoding("cp1252")  # The commonest of those that the sample cannot tell apart.
    if found["confidence"] < _MIN_CONFIDENCE:
        raise source.error(
            f"the text could be {CODE_PAGES['cp1252']} or {CODE_PAGES[name]}; "
            f"give --encoding cp1252 or --encoding {name}"
        )
    return Encoding(name)


def _sample(source: Source, head: bytes) -> bytes:
    """The first line, and the first lines that are not ASCII, which the rest would drown out."""
    block = head
    if len(head) == HEAD_BYTES and head[:-4].isascii() and not locations.is_stream(source.location):
        block = _first_block_outside_ascii(source)
    if block.isascii() or not (first := _NOT_ASCII.search(block)):
        return b""
    lines = block[max(0, first.start() - 200) :][:_SAMPLE_BYTES].splitlines(keepends=True)
    opening = head[:200].splitlines()[0]
    telling = b"".join(line for line in lines if not line.isascii())
    return (opening if opening.isascii() else b"") + b"\n" + telling


def _first_block_outside_ascii(source: Source) -> bytes:
    with source.open() as stream:
        for _ in range(_LOOK_AHEAD_BLOCKS):
            block = stream.read(HEAD_BYTES)
            if not block or not block.isascii():
                return block + stream.read(_SAMPLE_BYTES)
    return b""
