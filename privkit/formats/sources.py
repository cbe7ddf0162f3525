"""One input: where it is, what it is, and its bytes after decompression."""

import io
import os
import select
import sys
import time
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, cast

from privkit.errors import InputError, PrivkitError
from privkit.formats import limits, locations
from privkit.formats.compression import compression_in, decompressing
from privkit.formats.kinds import FORMATS, ReadOptions, format_of

CHANGED = "it changed while it was being read; run the command again"
HEAD_BYTES = 1 << 20
_SECONDS_TO_FILL = 0.2


@dataclass(frozen=True)
class Source:
    location: str
    name: str  # What messages call it.
    format: str
    options: ReadOptions

    @classmethod
    def at(
        cls, location: locations.Location, options: ReadOptions, piped_format: str = "text"
    ) -> "Source":
        location = os.fspath(location)
        name = locations.shown(location)
        format = options.format or format_of(name)
        if locations.is_stream(location):
            name = "standard input" if location == locations.STANDARD_STREAM else name
            return cls(location, name, format or piped_format, options)
        if format is None:
            locations.open_file(location).close()  # A missing file is the likelier mistake.
            raise InputError(
                f"{name}: unknown file type; give --input-format ({', '.join(FORMATS)})"
            )
        return cls(location, name, format, options)

    def error(self, cause: str, line: int | None = None) -> InputError:
        return InputError(f"{self.name}{f', line {line}' if line else ''}: {cause}")

    @contextmanager
    def without_echo(self) -> Iterator[None]:
        """An unforeseen error is told by its place in the code: its message could quote text."""
        try:
            yield
        except (PrivkitError, OSError):
            raise
        except Exception as error:
            import traceback

            frame = traceback.extract_tb(error.__traceback__)[-1]
            cause = f"{type(error).__name__} at {Path(frame.filename).name}:{frame.lineno}"
            raise PrivkitError(f"{self.name}: stopped by an unexpected {cause}") from error

    @contextmanager
    def open(self, *, follow: bool = False) -> Iterator["ByteStream"]:
        """The content from its start, decompressed if its first bytes say so.

        With `follow`, a slow pipe seems to end after a whole line, while `stored.is_paused`.
        """
        with ExitStack() as stack:
            if self.location == locations.STANDARD_STREAM:
                file: IO[bytes] = sys.stdin.buffer
            else:
                file = stack.enter_context(locations.open_file(self.location))
            is_followed = follow and locations.is_stream(self.location) and _can_be_polled(file)
            stored = _Followed(file) if is_followed else _Counted(file)
            stream = stack.enter_context(ByteStream(stored))
            if compression := compression_in(stream.head()):
                stored.stop_following()
                expanded = _Expanded(decompressing(stream, compression), stored, self)
                stream = stack.enter_context(ByteStream(expanded))
            stream.stored, stream.compression = stored, compression
            yield stream

    @contextmanager
    def open_seekable(self) -> Iterator[IO[bytes]]:
        """The content for formats that are read from their end. A pipe is held in memory."""
        if not locations.is_stream(self.location):
            with locations.open_file(self.location) as file:
                if not compression_in(file.read(4)):
                    file.seek(0)
                    yield file
                    return
        with self.open() as stream:
            yield io.BytesIO(stream.read())


class _Counted(io.RawIOBase):
    """Fills each buffer, even from a pipe, and counts the bytes."""

    def __init__(self, file: IO[bytes]) -> None:
        self.file = file
        self.count = 0
        self.ended = self.is_paused = False
        self.follows = True

    def stop_following(self) -> None:
        self.follows = self.is_paused = False

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        # A terminal would wait for a second end of input.
        data = b"" if self.ended else self.file.read(len(buffer))
        self.ended = len(data) < len(buffer)
        buffer[: len(data)] = data
        self.count += len(data)
        return len(data)


class _Followed(_Counted):
    def __init__(self, file: IO[bytes]) -> None:
        super().__init__(file)
        self.deadline: float | None = None

    def readinto(self, buffer: Any) -> int:
        size = 0
        while size < len(buffer) and not (self.ended or self.is_paused):
            data = cast(io.BufferedReader, self.file).read1(len(buffer) - size)
            buffer[size : size + len(data)] = data
            size += len(data)
            self.ended = not data
            self.deadline = self.deadline or time.monotonic() + _SECONDS_TO_FILL
            patience = max(0, self.deadline - time.monotonic())
            if self.follows and data.endswith(b"\n"):
                self.is_paused = not select.select([self.file], [], [], patience)[0]
        if self.is_paused:
            self.deadline = None
        self.count += size
        return size


def _can_be_polled(file: IO[bytes]) -> bool:
    return os.name == "posix" and isinstance(file, io.BufferedReader)


class _Expanded(_Counted):
    def __init__(self, file: IO[bytes], stored: _Counted, source: Source) -> None:
        super().__init__(file)
        self.stored = stored
        self.source = source

    def readinto(self, buffer: Any) -> int:
        try:
            size = super().readinto(buffer)
        except (EOFError, OSError, zlib.error) as error:
            if getattr(error, "errno", None):
                raise
            raise self.source.error("the compressed data is damaged or cut short") from None
        check_expansion(self.source, self.stored.count, self.count)
        return size


class ByteStream(io.BufferedReader):
    stored: _Counted  # Its count is how far into the stored file the reading has come.
    compression: str | None

    def __init__(self, raw: _Counted) -> None:
        super().__init__(cast(Any, raw), HEAD_BYTES)

    def head(self) -> bytes:
        """The first megabyte, left unread."""
        return self.peek(HEAD_BYTES)


def check_expansion(source: Source, stored: int, expanded: int) -> None:
    if expanded > max(limits.FREE_EXPANSION_BYTES, stored * limits.EXPANSION_RATIO):
        raise source.error(
            f"it expands past the limit of {limits.EXPANSION_RATIO:,} times its stored size"
        )
