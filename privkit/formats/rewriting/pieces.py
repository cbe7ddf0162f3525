"""What a format and an editor ask of each other."""

import codecs
import io
import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import IO, Any, Protocol, Self

from privkit.formats import locations
from privkit.formats.compression import compress
from privkit.formats.encodings import CODE_PAGES, Encoding
from privkit.formats.rewriting import long_strings
from privkit.formats.rewriting.long_strings import Lifted, LongString
from privkit.formats.sources import CHANGED, Source
from privkit.formats.text import find_unreadable
from privkit.long_text import LongText

# Stands among edited records for one that must not be written.
LEFT_OUT: Any = object()

_READ_BYTES = 1 << 20


class Editor(Protocol):
    """Is shown every text of a piece, and says what to write. It may change lists in place.

    `places` number the records for messages, in the `unit` that the format sets.
    """

    unit: str

    def values(self, values: list[Any], places: Sequence[int]) -> list[Any]:
        """Records that are JSON values."""

    def texts(self, texts: list[str], places: Sequence[int]) -> list[Any]:
        """Records that have no columns."""

    def header(self, names: Sequence[str], place: int, *, is_doubtful: bool = False) -> list[str]:
        """A table's column names, dropped ones too. A doubtful header could be a record."""

    def has_columns(self, names: Sequence[str] | None) -> bool:
        """Whether the columns that the user chose are all under this header."""

    def rows(
        self,
        names: Sequence[str] | None,
        rows: list[list[Any]],
        places: Sequence[int],
        *,
        every_column: bool = False,
    ) -> list[Any]:
        """Records under a header. Dropped columns come back removed."""

    def dropped(self, names: Sequence[str] | None, width: int) -> set[int]:
        """The positions that `rows` removes."""

    def batch(self, batch: Any, first_place: int) -> Any:
        """Records in an Arrow batch."""

    def key_apart(self, key: str, number: int) -> str:
        """An edited key, unlike those of its object in other pieces. `number` is its position."""

    def long_texts(self, texts: dict[str, LongText]) -> None:
        """In the records to come, a key of `texts` stands for its text, which is edited there."""

    def margins(
        self, texts: Sequence[str], places: Sequence[int], captions: Sequence[str] = ()
    ) -> list[str]:
        """Text outside the records, such as a title. A caption tells what its text is."""

    def reject(self, cause: str, place: int) -> None:
        """A bad record. If this returns, the record is left out."""

    def note(self, remark: str) -> None:
        """Something that the user should know about the file. It holds no value."""


@dataclass(frozen=True, kw_only=True)
class Piece:
    """A part of a file that can be edited by itself, in any process."""

    source: Source
    compression: str | None  # Of the output.
    bytes_read: int = 0  # How far into the stored file it ends, roughly.
    ends_in_a_lull: bool = False  # It is from a pipe that has nothing more for now.

    def rewrite(self, editor: Editor) -> bytes:
        raise NotImplementedError

    def for_worker(self) -> Self:
        """The piece to send. It has no content if a worker can read that for itself."""
        return self

    def join(self, parts: Iterable[bytes], file: IO[bytes]) -> list[str]:
        """Make one file of what all the pieces of this piece's file gave. Gives any remarks."""
        for part in parts:
            file.write(part)
        return []


@dataclass(frozen=True, kw_only=True)
class TextPiece(Piece):
    text: str | LongText | None = field(repr=False)
    line: int
    is_first: bool
    encoding: Encoding
    is_long: bool = False  # A record in it may hold a long string.
    stored_at: tuple[int, int, int] | None = None  # Offset, size and CRC, if it can be sought.

    @property
    def remarks(self) -> list[str]:
        guess = None if self.source.options.encoding else CODE_PAGES.get(self.encoding.name)
        return [f"read as {guess}; give --encoding if that is wrong"] if guess else []

    def edited(self, text: str, editor: Editor) -> str:
        raise NotImplementedError

    def long_strings(self, text: LongText, outline: str) -> Iterator[LongString]:
        """The long strings that are whole values of records."""
        return iter(())

    def rewrite(self, editor: Editor) -> bytes:
        for remark in self.remarks:
            editor.note(remark)
        if not self.is_long:
            return self.encoded([self.edited(self.read(), editor)])
        lifted = self._lifted()
        editor.long_texts(lifted.texts)
        return self.encoded(lifted.put_back(self.edited(lifted.rest, editor), self._long_text))

    def encoded(self, texts: Iterable[str]) -> bytes:
        data = io.BytesIO()
        data.write(self.encoding.mark if self.is_first else b"")
        data.writelines(map(self.encoding.encode, texts))
        return compress(data.getvalue(), self.compression)

    def for_worker(self) -> Self:
        return replace(self, text=None) if self.stored_at else self

    def read(self) -> str:
        return "".join(self._stored_blocks()) if self.text is None else str(self.text)

    def _long_text(self) -> LongText:
        return self.text if isinstance(self.text, LongText) else LongText(self._stored_blocks())

    def _lifted(self) -> Lifted:
        text = self._long_text()
        outline = "".join(map(long_strings.outline, text.blocks()))
        # What cannot be read stays in its record, to be reported there.
        is_sound = not any(find_unreadable(block, self.encoding) for block in text.blocks())
        return Lifted(text, self.long_strings(text, outline) if is_sound else ())

    def _stored_blocks(self) -> Iterator[str]:
        return codecs.iterdecode(self._stored_bytes(), self.encoding.name, "surrogateescape")

    def _stored_bytes(self) -> Iterator[bytes]:
        """Checked, since spans that were found in one text must never be applied to another."""
        assert self.stored_at is not None
        offset, size, expected = self.stored_at
        checksum = 0
        with locations.open_file(self.source.location) as file:
            file.seek(offset)
            for left in range(size, 0, -_READ_BYTES):
                block = file.read(min(left, _READ_BYTES))
                checksum = zlib.crc32(block, checksum)
                yield block
        if checksum != expected:
            raise self.source.error(CHANGED)
