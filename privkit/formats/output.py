"""Output that appears whole or not at all, and never in the place of an input."""

import os
import secrets
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from privkit.errors import InputError
from privkit.formats import locations
from privkit.formats.locations import STANDARD_STREAM, Location


def check_output(
    target: Location | None, *, force: bool = False, inputs: Iterable[Location | None] = ()
) -> None:
    """Refuse to replace an input, or any other file without `force`."""
    target = os.fspath(target or STANDARD_STREAM)
    if locations.is_stream(target) or not locations.exists(target):
        return
    name = locations.shown(target)
    identities = [locations.identity(os.fspath(source)) for source in inputs if source]
    if locations.identity(target) in identities:
        raise InputError(f"{name} is also an input, and input is never replaced")
    if locations.is_folder(target):
        raise InputError(f"{name} is a folder; name a file")
    if not force:
        raise InputError(f"{name} exists; give --force to replace it")


@contextmanager
def atomic_output(
    target: Location | None, *, force: bool = False, private: bool = False
) -> Iterator[IO[bytes]]:
    """A file that takes the target's name when the block ends well. None is standard output.

    A `private` file is local, and only its owner can ever read it.
    """
    target = os.fspath(target or STANDARD_STREAM)
    if target == STANDARD_STREAM:
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    if locations.is_stream(target):
        with locations.open_file(target, "wb") as file:
            yield file
        return
    check_output(target, force=force)
    place = locations.absolute(target)
    draft = f"{place.rpartition('/')[0]}/.privkit-{secrets.token_hex(8)}.tmp"
    if private and locations.is_url(place):
        raise InputError(f"{locations.shown(target)}: a secret is written only to a local file")
    try:
        if private:
            locations.make_parents(draft)
            Path(draft).touch(0o600, exist_ok=False)
        with durable_file(draft) as file:
            yield file
        check_output(target, force=force)
        if private:
            # Claiming the name first means that a file made meanwhile is never replaced.
            Path(place).touch(0o600, exist_ok=force)
            locations.move(draft, place)
        else:
            publish(draft, place)
    except BaseException as error:
        if locations.exists(draft):
            locations.remove(draft)
        if (
            isinstance(error, OSError)
            and error.errno
            and error.filename in (None, locations.shown(draft))
        ):
            error.filename = locations.shown(target)
        raise


@contextmanager
def durable_file(location: str) -> Iterator[IO[bytes]]:
    """A new file that has reached the disk when the block ends."""
    locations.make_parents(location)
    with locations.open_file(location, "wb") as file:
        yield file
        if not locations.is_url(location):
            file.flush()
            os.fsync(file.fileno())


def publish(draft: str, target: str) -> None:
    """Give a finished file its name. It is no more readable than a file that it replaces."""
    if not locations.is_url(target) and Path(target).exists():
        Path(draft).chmod(Path(target).stat().st_mode & 0o777)
    locations.move(draft, target)
