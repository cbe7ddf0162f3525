"""Jobs on disk, shared by every worker: a SQLite table, and a folder for each job's files."""

import json
import os
import secrets
import shutil
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, Literal, get_args

from privkit.errors import InputError
from privkit.service.config import Limits

FORMAT_VERSION = 1
NO_ROOM = (
    "the server has no more room for jobs' files: delete ended jobs, or wait until they expire"
)

Kind = Literal["scrub", "share"]
State = Literal["queued", "running", "done", "failed"]

_SCHEMA = """
CREATE TABLE jobs (
    id TEXT PRIMARY KEY, owner TEXT NOT NULL, kind TEXT NOT NULL, extension TEXT NOT NULL,
    options TEXT NOT NULL, state TEXT NOT NULL, created REAL NOT NULL,
    expires REAL, progress REAL NOT NULL DEFAULT 0, summary TEXT, error TEXT
)
"""
_UNEXPIRED = "coalesce(expires > :now, true)"
_SECONDS_TO_BE_ADDED = 600
_SECONDS_TO_BE_ABANDONED = 7 * 24 * 3600


@dataclass(frozen=True)
class Job:
    """The upload's name is never kept, since it may hold an identifier."""

    id: str
    owner: str
    kind: Kind
    extension: str
    options: dict[str, Any]
    state: State
    created: float
    expires: float | None
    progress: float
    summary: dict[str, Any] | None
    error: str | None
    folder: Path

    @property
    def upload(self) -> Path:
        return self.folder / f"upload{self.extension}"

    @property
    def result(self) -> Path:
        return self.folder / f"result{self.extension}"


class JobStore:
    def __init__(self, folder: Path, limits: Limits) -> None:
        self.folder, self.limits = folder, limits
        # A folder of its own: it is swept, and the one that was named may hold other things.
        self._files = folder / "privkit-jobs"
        self._files.mkdir(0o700, parents=True, exist_ok=True)
        self._database = self._files / "jobs.sqlite"
        try:
            with self._transaction() as database:
                (version,) = database.execute("PRAGMA user_version").fetchone()
                if not version:
                    database.execute(_SCHEMA)
                    database.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
        except sqlite3.DatabaseError as error:
            raise InputError(f"{self._database}: {error}") from None
        if version > FORMAT_VERSION:
            raise InputError(
                f"the jobs in {folder} have format {version}: they need a newer privkit"
            )

    @property
    def runner_lock(self) -> Path:
        return self._files / "runner.lock"

    def add(
        self, owner: str, kind: Kind, extension: str, options: dict[str, Any], upload: IO[bytes]
    ) -> Job | None:
        """The new job, once its upload is safely on disk. None if the queue is full."""
        name, created = secrets.token_hex(16), time.time()
        folder = self._files / name
        job = Job(
            name, owner, kind, extension, options, "queued", created, None, 0, None, None, folder
        )
        is_added = False
        folder.mkdir()
        try:
            with job.upload.open("wb") as file:
                shutil.copyfileobj(upload, file)
                file.flush()
                os.fsync(file.fileno())
            is_added = bool(
                self._change(
                    "INSERT INTO jobs (id, owner, kind, extension, options, state, created)"
                    " SELECT ?, ?, ?, ?, ?, 'queued', ?"
                    " WHERE (SELECT count(*) FROM jobs WHERE expires IS NULL) < ?",
                    *(name, owner, kind, extension, json.dumps(options), created),
                    self.limits.queued_jobs,
                )
            )
        finally:
            if not is_added:
                shutil.rmtree(folder)
        return job if is_added else None

    def get(self, name: str) -> Job | None:
        return next(iter(self._select("id = :name", name=name)), None)

    def owned_by(self, owner: str) -> list[Job]:
        return self._select("owner = :owner", owner=owner)

    def unfinished(self) -> list[Job]:
        """Oldest first, so one that a restart interrupted comes before the rest."""
        return self._select("expires IS NULL")

    def room(self) -> int:
        """How many more bytes the jobs' files may take."""
        used = 0
        for folder, _, names in os.walk(self._files):
            for name in names:
                with suppress(FileNotFoundError):
                    used += Path(folder, name).stat().st_size
        return self.limits.stored_bytes - used

    def count_by_state(self) -> dict[str, int]:
        with closing(self._connect()) as database:
            counts = database.execute("SELECT state, count(*) FROM jobs GROUP BY state")
            return dict.fromkeys(get_args(State), 0) | dict(counts.fetchall())

    def note_progress(self, job: Job, progress: float) -> None:
        self._change(
            "UPDATE jobs SET state = 'running', progress = ? WHERE id = ?", progress, job.id
        )

    def note_outcome(self, job: Job, summary: dict[str, Any] | None, error: str | None) -> None:
        text = None if summary is None else json.dumps(summary)
        self._change("UPDATE jobs SET summary = ?, error = ? WHERE id = ?", text, error, job.id)

    def end(self, job: Job) -> None:
        """Remove all but the result, and only then say that the job has ended."""
        for path in job.folder.glob("*"):
            if path.is_dir():
                shutil.rmtree(path, ignore_errors=True)
            elif job.error or path != job.result:
                path.unlink(missing_ok=True)
        self._change(
            "UPDATE jobs SET state = ?, progress = ?, expires = ? WHERE id = ?",
            *(("failed", job.progress) if job.error else ("done", 1)),
            time.time() + self.limits.result_hours * 3600,
            job.id,
        )

    def remove(self, job: Job) -> None:
        self._change("DELETE FROM jobs WHERE id = ?", job.id)
        shutil.rmtree(job.folder, ignore_errors=True)

    def sweep(self) -> None:
        """Remove expired jobs, and the files of any that a crash kept from being added."""
        now = time.time()
        with closing(self._connect()) as database:
            expiry = dict(database.execute("SELECT id, expires FROM jobs").fetchall())
        expired = {name for name, expires in expiry.items() if expires and expires <= now}
        for folder in filter(Path.is_dir, self._files.iterdir()):
            is_orphan = folder.name not in expiry and _age(folder) > _SECONDS_TO_BE_ADDED
            if is_orphan or folder.name in expired:
                shutil.rmtree(folder, ignore_errors=True)
        if expired:
            self._change("DELETE FROM jobs WHERE expires <= ?", now)

    def sweep_unserved(self) -> None:
        """As `sweep`, for a folder that may have no server: uploads left for a week go too."""
        for job in self.unfinished():
            if time.time() - job.created > _SECONDS_TO_BE_ABANDONED:
                self.remove(job)
        self.sweep()

    def _select(self, condition: str, **values: str) -> list[Job]:
        query = f"SELECT * FROM jobs WHERE {condition} AND {_UNEXPIRED} ORDER BY created"
        with closing(self._connect()) as database:
            database.row_factory = sqlite3.Row
            rows = list(map(dict, database.execute(query, {**values, "now": time.time()})))
        for row in rows:
            row |= {name: json.loads(row[name] or "null") for name in ("options", "summary")}
        return [Job(**row, folder=self._files / row["id"]) for row in rows]

    def _change(self, statement: str, *values: Any) -> int:
        with self._transaction() as database:
            return database.execute(statement, values).rowcount

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        with closing(self._connect()) as database, database:
            database.execute("BEGIN IMMEDIATE")
            yield database

    def _connect(self) -> sqlite3.Connection:
        return sqlite3.connect(self._database, timeout=30, isolation_level=None)


def _age(folder: Path) -> float:
    try:
        return time.time() - folder.stat().st_mtime
    except FileNotFoundError:
        return 0
