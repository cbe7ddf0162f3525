"""Local paths and fsspec URLs behind the same few calls. Only a URL loads fsspec."""

# pathlib costs more than the system call, which tells with many small files.
# ruff: noqa: PTH103, PTH105, PTH108, PTH110, PTH112, PTH113, PTH116, PTH118, PTH120, PTH123, PTH207

import errno
import glob
import io
import os
import re
import shutil
import stat
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import IO, Any, Literal, TypeVar, cast

from privkit.errors import InputError, require_extra

Location = str | os.PathLike[str]
STANDARD_STREAM = "-"

_READ_AHEAD_BYTES = 1 << 21  # By default, s3fs would read 50 MB ahead for every shard.
_REQUESTS_AT_ONCE = 16

T = TypeVar("T")
R = TypeVar("R")


def is_url(location: str) -> bool:
    return "://" in location and re.match(r"[a-zA-Z][\w+]+://", location) is not None


def is_web(location: str) -> bool:
    return location.startswith(("http://", "https://"))


def shown(location: str) -> str:
    """The location for a message: a URL loses its password and its signed query."""
    return re.sub(r"(?<=://)[^/]*@|\?.*", "", location) if is_url(location) else location


def absolute(location: str) -> str:
    """The spelling that means the same to a process in another working folder."""
    return location.rstrip("/") if is_url(location) else os.path.realpath(location)


def join(folder: str, name: str) -> str:
    return f"{folder.rstrip('/')}/{name}" if folder else name


def open_file(location: str, mode: Literal["rb", "wb"] = "rb") -> IO[bytes]:
    if not is_url(location):
        return open(location, mode)
    with _remote(location) as (system, path):
        options = {"block_size": _READ_AHEAD_BYTES} if mode == "rb" else {}
        return cast(IO[bytes], _RemoteFile(system.open(path, mode, **options), location))


def exists(location: str) -> bool:
    if not is_url(location):
        return os.path.exists(location)
    with _remote(location) as (system, path):
        return bool(system.exists(path))


def is_folder(location: str) -> bool:
    if not is_url(location):
        return os.path.isdir(location)
    with _remote(location) as (system, path):
        return not is_web(location) and bool(system.isdir(path))


def is_stream(location: str) -> bool:
    """Whether this is a pipe or a device, which can be opened once and never replaced."""
    if location == STANDARD_STREAM:
        return True
    try:
        mode = 0 if is_url(location) else os.stat(location).st_mode
    except OSError:
        return False
    return stat.S_ISFIFO(mode) or stat.S_ISCHR(mode)


def size_and_version(location: str) -> tuple[int | None, str]:
    """A file's size, and a text that changes whenever the file does."""
    if not is_url(location):
        status = os.stat(location)
        return status.st_size, f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"
    with _remote(location) as (system, path):
        details = system.info(path)
    marks = [details.get(key) for key in ("size", "ETag", "etag", "LastModified", "mtime")]
    return details.get("size"), repr(marks)


def identity(location: str) -> object:
    """Equal for two names of one file."""
    location = location.removeprefix("file://")
    if is_url(location) or not os.path.exists(location):
        return location
    status = os.stat(location)
    return status.st_dev, status.st_ino


def files_under(folder: str) -> list[str]:
    """Every file below a folder, hidden ones and linked ones too, as sorted relative paths."""
    if is_url(folder):
        with _remote(folder) as (system, path):
            found = [name for name in system.find(path) if not name.endswith("/")]
        return sorted(name.removeprefix(path).lstrip("/") for name in found)

    def stop(error: OSError) -> None:
        raise error

    names: list[str] = []
    for parent, _, files in os.walk(folder, onerror=stop, followlinks=True):
        below = os.path.relpath(parent, folder).replace(os.sep, "/")
        names += [name if below == "." else f"{below}/{name}" for name in files]
    return sorted(names)


def matches(folder: str, pattern: str) -> list[str]:
    """The files that a glob pattern names below a folder, as sorted relative paths."""
    if is_url(folder):
        with _remote(folder) as (system, path):
            found = system.glob(join(path, pattern), detail=True)
        files = [name for name, details in found.items() if details["type"] == "file"]
        return sorted(name.removeprefix(path).lstrip("/") for name in files)
    names = glob.glob(pattern, root_dir=folder or None, recursive=True)
    return sorted(name for name in names if os.path.isfile(os.path.join(folder, name)))


def make_parents(location: str) -> None:
    if not is_url(location):
        if not os.path.isdir(parent := os.path.dirname(location) or "."):
            os.makedirs(parent, exist_ok=True)
        return
    with _remote(location) as (system, path):
        if not system.async_impl:  # Object stores have no folders, and would make a bucket.
            system.makedirs(path.rpartition("/")[0], exist_ok=True)


def move(source: str, target: str) -> None:
    """Move a file within one file system, replacing the target."""
    make_parents(target)
    if not is_url(source):
        os.replace(source, target)
        return
    with _remote(source) as (system, path), _remote(target) as (_, target_path):
        system.cp_file(path, target_path)
        system.rm_file(path)


def remove(location: str) -> None:
    """Remove a file or a whole folder, if it is there."""
    with suppress(FileNotFoundError):
        if is_url(location):
            with _remote(location) as (system, path):
                system.rm(path, recursive=True)
        elif os.path.isdir(location):
            shutil.rmtree(location)
        else:
            os.unlink(location)


def map_at_once(function: Callable[[T], R], items: Iterable[T], places: Iterable[str]) -> list[R]:
    """`map`, with many calls under way if they wait on a store at any of `places`."""
    items = list(items)
    if len(items) < 2 or not any(map(is_url, places)):
        return list(map(function, items))
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(_REQUESTS_AT_ONCE) as threads:
        return list(threads.map(function, items))


class _RemoteFile(io.BufferedIOBase):
    """A store can fail at any read or write, and often only when the file is closed."""

    def __init__(self, file: Any, url: str) -> None:
        self.file, self.url = file, url

    def read(self, size: int | None = -1) -> bytes:
        with _store_errors(self.url):
            return cast(bytes, self.file.read(-1 if size is None else size))

    def readline(self, size: int | None = -1) -> bytes:
        with _store_errors(self.url):
            return cast(bytes, self.file.readline())

    def write(self, data: Any) -> int:
        with _store_errors(self.url):
            return cast(int, self.file.write(data))

    def seek(self, offset: int, whence: int = 0) -> int:
        with _store_errors(self.url):
            return cast(int, self.file.seek(offset, whence))

    def tell(self) -> int:
        return cast(int, self.file.tell())

    def readable(self) -> bool:
        return bool(self.file.readable())

    def writable(self) -> bool:
        return bool(self.file.writable())

    def seekable(self) -> bool:
        return bool(self.file.seekable())

    def close(self) -> None:
        if not self.closed:
            super().close()
            with _store_errors(self.url):
                self.file.close()


@contextmanager
def _remote(url: str) -> Iterator[tuple[Any, str]]:
    """A URL's file system and path."""
    import fsspec

    if url.startswith("s3://"):
        require_extra("s3", "s3fs")
    # Other processes write here too, so no listing may be remembered.
    options = {"use_listings_cache": False} if not is_web(url) else {}
    with _store_errors(url):
        yield fsspec.url_to_fs(url, **options)


@contextmanager
def _store_errors(url: str) -> Iterator[None]:
    """Turn whatever a store's library raises into one line."""
    try:
        yield
    except FileNotFoundError:
        raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), shown(url)) from None
    except (ImportError, ValueError) as error:
        raise InputError(f"{shown(url)}: {error}") from error
    except Exception as error:
        raise OSError(errno.EIO, f"{type(error).__name__}: {error}", shown(url)) from error
