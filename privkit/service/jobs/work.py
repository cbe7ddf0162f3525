"""The process that does one job, and notes its progress and outcome in the store."""

import os
import pickle
import sys
import threading
import time
from typing import Any

import privkit
from privkit.batch import Progress
from privkit.scrubbing import Scrubber
from privkit.service.jobs.store import Job, JobStore

_SECONDS_BETWEEN_NOTES = 0.25


def main() -> None:
    store, job, scrubber, workers = pickle.load(sys.stdin.buffer)
    threading.Thread(target=_end_with_server, daemon=True).start()
    try:
        summary = _scrub(store, job, scrubber, workers) if job.kind == "scrub" else _share(job)
    except privkit.PrivkitError as error:
        report = getattr(error, "report", None)
        message = str(error).replace(str(job.upload), "file").replace(f"{job.folder}{os.sep}", "")
        store.note_outcome(job, report and report.to_dict(), message)
    except Exception as error:
        cause = error.strerror if isinstance(error, OSError) else None
        store.note_outcome(job, None, f"the job failed: {cause or type(error).__name__}")
    else:
        store.note_outcome(job, summary, None)


def _scrub(store: JobStore, job: Job, scrubber: Scrubber, workers: int | None) -> dict[str, Any]:
    noted = 0.0

    def note(progress: Progress) -> None:
        nonlocal noted
        if progress.done and progress.total and time.monotonic() > noted + _SECONDS_BETWEEN_NOTES:
            store.note_progress(job, progress.done / progress.total)
            noted = time.monotonic()

    options = {name: value for name, value in job.options.items() if name != "policy"}
    summary = privkit.scrub_files(
        job.upload,
        job.result,
        scrubber=scrubber.for_columns(options.pop("columns", None)),
        force=True,
        workers=workers,
        progress=note,
        **options,
    )
    return {
        "records": summary.records,
        "skipped": summary.skipped,
        "labels": summary.labels,
        "columns": summary.files[0].columns,
        "unchanged": summary.unchanged,
        "notes": [*summary.files[0].notes, *summary.notes],
    }


def _share(job: Job) -> dict[str, Any]:
    from privkit.stats import LedgerError

    options = dict(job.options)
    if "epsilon" in options:
        options["schema"] = job.folder / "schema"
        options["schema"].write_bytes(job.options["schema"].encode("latin-1"))
    try:
        release = privkit.share(job.upload, **options)
    except LedgerError:  # It names a path on the server.
        raise privkit.PrivkitError("the ledger cannot be used") from None
    release.write(job.result, force=True)
    return release.report.to_dict()


def _end_with_server() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


if __name__ == "__main__":
    main()
