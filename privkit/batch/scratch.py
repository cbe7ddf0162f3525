"""The folder beside the output where finished work waits, so that a stopped run can carry on.

It holds only what the output will hold, with counts and offsets. Everything lies under a digest
of the settings and of every input's size and time, so the work of two runs is never mixed.
"""

import json
import secrets
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from privkit.batch.summary import Counts
from privkit.errors import PrivkitError
from privkit.formats import locations

FORMAT_VERSION = 2


@dataclass
class Result:
    """What a task gave: bytes for the output, and counts for each file that it was about."""

    data: bytes = field(default=b"", repr=False)
    counts: list[Counts] = field(default_factory=list)
    staged: dict[str, int] = field(default_factory=dict)  # The files that it wrote, and sizes.


@dataclass(frozen=True)
class Scratch:
    root: str
    fingerprint: str
    keeps_parts: bool

    @classmethod
    def beside(cls, output: str, fingerprint: str | None) -> "Scratch":
        """Without a fingerprint, the folder serves this run only."""
        parent, _, name = output.rpartition("/")
        root = f"{parent}/.{name}.privkit"
        # A folder that exists may be a mount or a bucket, with no place beside it.
        if parent.endswith(":/") or (Path(output).is_dir() and not Path(root).exists()):
            root = f"{output}/.output.privkit"
        run = f"v{FORMAT_VERSION}-{fingerprint or secrets.token_hex(16)}"
        return cls(root, run, keeps_parts=fingerprint is not None)

    def at(self, name: str) -> str:
        return f"{self.root}/{self.fingerprint}/{name}"

    def staged(self, name: str) -> str:
        return self.at(f"output/{name}")

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep out a second run with the same output. Object stores have no lock to offer."""
        if locations.is_url(self.root):
            yield
            return
        from filelock import FileLock, Timeout

        Path(self.root).mkdir(parents=True, exist_ok=True)
        try:
            lock = FileLock(f"{self.root}/lock").acquire(blocking=False)
        except Timeout:
            raise PrivkitError(f"another run is writing this output, in {self.root}") from None
        with lock:
            yield

    def begin(self) -> str | None:
        """Clear away any other run's work. Gives a remark on what was there."""
        if locations.exists(self.at("started")) or self.saved_names():
            self.put(self.at("started"), b"")
            return "carried on from an earlier run"
        others = {name.partition("/")[0] for name in locations.files_under(self.root)} - {"lock"}
        for name in others:
            locations.remove(f"{self.root}/{name}")
        locations.make_parents(self.at("started"))
        self.put(self.at("started"), b"")
        if others and self.keeps_parts:
            return "started over: the input or the settings changed since the unfinished run"
        return "started over: a pipe, or a random key, cannot be resumed" if others else None

    def require_visible(self) -> None:
        if not locations.exists(self.at("started")):
            raise PrivkitError(
                f"a worker cannot see {locations.shown(self.root)}; on a cluster, input and "
                "output must be URLs or paths that every worker shares"
            )

    def put(self, location: str, *parts: bytes) -> None:
        """Write a file whole, even if two workers were given the same task."""
        is_url = locations.is_url(location)
        draft = location if is_url else self.at(f"{secrets.token_hex(8)}.tmp")
        if is_url:
            locations.make_parents(draft)
        with locations.open_file(draft, "wb") as file:
            file.writelines(parts)
        if not is_url:
            locations.move(draft, location)

    def stage(self, files: dict[str, bytes]) -> None:
        locations.map_at_once(
            lambda name: self.put(self.staged(name), files[name]), files, [self.root]
        )

    def save(self, name: str, result: Result) -> None:
        line = (
            json.dumps({"counts": result.counts, "staged": result.staged}, default=vars).encode()
            + b"\n"
        )
        self.put(self.at(f"parts/{name}"), _checksum(line, result.data), line, result.data)

    def recall(self, task: str, step: str, number: int, find: Callable[[], list[Any]]) -> list[Any]:
        """The spans in a part of a huge record, found once however often the run is stopped."""
        name = f"{task}-{step}-{number}"
        if saved := self.load(name):
            return list(json.loads(saved.data))
        spans = find()
        self.save(name, Result(json.dumps(spans).encode()))
        return spans

    def saved_names(self) -> set[str]:
        parts = self.at("parts")
        return set(locations.files_under(parts)) if locations.exists(parts) else set()

    def load(self, name: str) -> Result | None:
        """None if the part is damaged, as after a power cut, or a file that it wrote is."""
        try:
            with locations.open_file(self.at(f"parts/{name}")) as file:
                checksum, line, data = file.read(8), file.readline(), file.read()
            if checksum != _checksum(line, data) or not line:
                return None
            details = json.loads(line)
            staged = list(map(self.staged, details["staged"]))
            found = locations.map_at_once(locations.size_and_version, staged, staged)
            if [size for size, _ in found] != list(details["staged"].values()):
                return None
        except FileNotFoundError:
            return None
        return Result(data, list(map(Counts.from_dict, details["counts"])), details["staged"])

    def discard(self, prefix: str) -> None:
        parts = [self.at(f"parts/{name}") for name in self.saved_names() if name.startswith(prefix)]
        locations.map_at_once(locations.remove, parts, parts)

    def remove(self) -> None:
        locations.remove(self.at("started"))  # Tells a worker that is still busy to write no more.
        locations.remove(self.root)


def _checksum(line: bytes, data: bytes) -> bytes:
    return b"%08x" % zlib.crc32(data, zlib.crc32(line))
