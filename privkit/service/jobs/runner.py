"""Takes jobs from the store one at a time, and runs each in a process of its own."""

import pickle
import signal
import subprocess
import threading
import time
from collections.abc import Mapping
from contextlib import suppress

from filelock import FileLock, Timeout

from privkit.service.gate import log, log_failure
from privkit.service.jobs.store import NO_ROOM, Job, JobStore
from privkit.service.policies import ServedPolicy
from privkit.service.processes import end_process, start_process

_POLL_SECONDS = 0.25
_SWEEP_SECONDS = 5


class Runner:
    """Every worker has one. The one that holds the lock runs the jobs, and the others stand by."""

    def __init__(
        self, store: JobStore, policies: Mapping[str, ServedPolicy], workers: int | None
    ) -> None:
        self._store, self._policies, self._workers = store, policies, workers
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._serve, name="privkit-jobs", daemon=True)
        self._next_sweep = 0.0

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        """A job under way is left as it is, and carries on at the next start."""
        self._stopping.set()
        self._thread.join()

    def _serve(self) -> None:
        while not self._stopping.wait(_POLL_SECONDS):
            try:
                with suppress(Timeout), FileLock(self._store.runner_lock, blocking=False):
                    self._run_all()
            except Exception as error:  # A full disk must not end the runner for good.
                log_failure(error)
                self._stopping.wait(_SWEEP_SECONDS)

    def _run_all(self) -> None:
        self._sweep()
        while not self._stopping.is_set() and (waiting := self._store.unfinished()):
            job = waiting[0]
            if job.summary is None and job.error is None:
                self._run(job)
            else:
                self._store.end(job)
                log.info("job %s %s", job.id, "failed" if job.error else "done")

    def _run(self, job: Job) -> None:
        """Unless it was told to stop, the job then has an outcome or has been deleted."""
        policy = self._policies.get(job.options.get("policy", ""))
        if job.kind == "scrub" and policy is None:
            self._store.note_outcome(job, None, "policy: the server no longer has it")
            return
        if "epsilon" in job.options and job.state == "running":
            twice = "the server stopped, and to start again could charge the budget twice"
            self._store.note_outcome(job, None, twice)
            return
        self._store.note_progress(job, job.progress)
        process = start_process("privkit.service.jobs.work")
        try:
            assert process.stdin
            with suppress(BrokenPipeError):
                task = self._store, job, policy and policy.scrubber, self._workers
                pickle.dump(task, process.stdin)
                process.stdin.flush()
            cause = self._watch(job, process)
        finally:
            end_process(process)
        if (now := self._store.get(job.id)) is None:
            self._store.remove(job)  # It may have written more since it was deleted.
        elif cause and now.summary is None and now.error is None:
            self._store.note_outcome(job, None, cause)

    def _watch(self, job: Job, process: subprocess.Popen[bytes]) -> str | None:
        """Wait for the process. Gives the error for the case that it has noted no outcome."""
        hours = self._store.limits.job_hours
        deadline = time.monotonic() + hours * 3600
        while not self._stopping.is_set() and self._store.get(job.id):
            with suppress(subprocess.TimeoutExpired):
                process.wait(_POLL_SECONDS)
                # A service manager stops all our processes together, which is no job's fault.
                if process.returncode == -signal.SIGTERM:
                    self._stopping.wait(_SWEEP_SECONDS)
                    return None
                return "the job's process died, perhaps for lack of memory"
            if time.monotonic() > deadline:
                return f"the job ran past the limit of {hours:g} hours"
            if self._store.room() < 0:
                return NO_ROOM
            self._sweep()
        return None

    def _sweep(self) -> None:
        if time.monotonic() >= self._next_sweep:
            self._store.sweep()
            self._next_sweep = time.monotonic() + _SWEEP_SECONDS
