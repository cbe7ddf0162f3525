"""From the paths, folders and globs that a user names to a list of files."""

import fnmatch
import os
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import PurePosixPath
from typing import cast

from privkit.errors import InputError, UsageError
from privkit.formats import ReadOptions, locations
from privkit.formats.kinds import format_of
from privkit.formats.locations import Location
from privkit.formats.sources import CHANGED, Source

Paths = Location | Iterable[Location]

# What systems and tools leave beside data. Some of it lists file names, so none is copied.
_LITTER = (
    *(".DS_Store", "._*", "Thumbs.db", "desktop.ini", "~$*", ".~lock.*", ".git"),
    *("_SUCCESS", ".*.crc", ".*.privkit", ".privkit-*.tmp"),
)
_MOST_LISTED = 20


@dataclass(frozen=True)
class Input:
    source: Source
    name: str  # Its path below an output folder.
    size: int | None = None
    version: str | None = None  # None for a pipe.


@dataclass
class Inputs:
    files: list[Input] = field(default_factory=list)
    copied: list[Input] = field(default_factory=list)
    unknown: list[Input] = field(default_factory=list)
    folders: list[str] = field(default_factory=list)
    skipped: int = 0
    is_one_file: bool = True

    def refuse_unknown(self, remedy: str = "") -> None:
        if not self.unknown:
            return
        names = (PurePosixPath(item.name) for item in self.unknown)
        kinds = Counter(f"*{name.suffix}" if name.suffix else name.name for name in names)
        listed = ", ".join(f"{kind} ({count:,})" for kind, count in kinds.most_common(_MOST_LISTED))
        more = " and others" if len(kinds) > _MOST_LISTED else ""
        raise self.unknown[0].source.error(
            f"unknown file type. Such files are {listed}{more}. Leave them out with --skip-file "
            f"PATTERN{remedy}, or read those that remain as text with --input-format text"
        )


def find_inputs(
    paths: Paths, options: ReadOptions, skip: Sequence[str] = (), keep: Sequence[str] = ()
) -> Inputs:
    is_one = isinstance(paths, str | os.PathLike)
    given = [os.fspath(path) for path in cast(Iterable[Location], [paths] if is_one else paths)]
    if not given:
        raise UsageError("name at least one file or folder")
    found = Inputs(is_one_file=len(given) == 1)
    for path in given:
        if locations.is_stream(path):
            found.files.append(Input(Source.at(path, options), "stdin"))
            continue
        listing = _listing(path)
        if listing is None:
            name = PurePosixPath(locations.shown(path)).name
            members = {name: path}
        else:
            folder, names = listing
            found.is_one_file = False
            if folder == path:
                found.folders.append(locations.absolute(folder))
            # Several folders each keep their own name, so that their files stay apart.
            top = PurePosixPath(locations.absolute(folder or ".")).name if len(given) > 1 else ""
            members = {locations.join(top, name): locations.join(folder, name) for name in names}
        for name, location in members.items():
            format = format_of(name)
            # Among several files, a table read as text would lose what its header tells.
            if found.is_one_file or format in (None, "text"):
                format = options.format or format
            if _matches(name, keep):
                found.copied.append(_input(location, name, "text", options))
            elif _matches(name, skip) or (listing and _matches(name, _LITTER)):
                found.skipped += 1
            elif format or found.is_one_file:
                format = format or Source.at(location, options).format
                found.files.append(_input(location, name, format, options))
            else:
                found.unknown.append(_input(location, name, "text", options))
    if not (found.files or found.copied or found.unknown):
        raise InputError(f"{locations.shown(given[0])}: there is no file to read")
    found.files, found.copied = _measured(found.files), _measured(found.copied)
    return found


def require_unchanged(inputs: Iterable[Input]) -> None:
    files = [item for item in inputs if item.version]
    for item, now in zip(files, _measured(files), strict=True):
        if now != item:
            raise item.source.error(CHANGED)


def _measured(inputs: Sequence[Input]) -> list[Input]:
    """With the size and version that each has now."""

    def measure(item: Input) -> Input:
        if locations.is_stream(item.source.location):
            return item
        size, version = locations.size_and_version(item.source.location)
        return Input(item.source, item.name, size, version)

    return locations.map_at_once(measure, inputs, (item.source.location for item in inputs))


def _input(location: str, name: str, format: str, options: ReadOptions) -> Input:
    place = location if locations.is_url(location) else os.path.abspath(location)  # noqa: PTH100
    return Input(Source(place, locations.shown(location), format, options), name)


def _listing(path: str) -> tuple[str, list[str]] | None:
    """The folder and the files below it that a folder or a glob names. None for one file."""
    wildcard = None if locations.is_web(path) else re.search(r"[*?[]", path)
    if wildcard and (locations.is_url(path) or not locations.exists(path)):
        start = path.rfind("/", 0, wildcard.start()) + 1
        names = locations.matches(path[:start], path[start:])
        if not names:
            raise InputError(f"{locations.shown(path)}: no file matches")
        return path[:start], names
    return (path, locations.files_under(path)) if locations.is_folder(path) else None


def _matches(name: str, patterns: Sequence[str]) -> bool:
    """A pattern names a whole path, or any file or folder on it."""
    return bool(patterns) and any(map(_any_of(tuple(patterns)).match, [name, *name.split("/")]))


@cache
def _any_of(patterns: tuple[str, ...]) -> re.Pattern[str]:
    return re.compile("|".join(fnmatch.translate(pattern.rstrip("/")) for pattern in patterns))
