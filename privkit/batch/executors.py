"""Where tasks run: in this process, in a pool of processes, or on a Dask cluster."""

import gc
import os
import pickle
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import lru_cache
from itertools import count
from typing import Any

from privkit.batch.job import Job
from privkit.batch.scratch import Result
from privkit.batch.tasks import Task, perform
from privkit.errors import PrivkitError, require_extra

_TASKS_A_WORKER = 4  # Enough that one slow shard idles no worker, few enough to bound memory.
_CONNECT_SECONDS = 10
_FIRST_WORKER_SECONDS = 120
_ONE_THREAD = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "RAYON_NUM_THREADS")
_LOST_WORKER = "a worker died, perhaps for lack of memory; run the same command to carry on"

Pending = Callable[[], Result]


@dataclass(frozen=True)
class Executor:
    submit: Callable[[Task], Pending]
    capacity: Callable[[], int]  # How many tasks to have under way.


def in_this_process(job: Job) -> Executor:
    return Executor(lambda task: lambda: perform(job, task), lambda: 1)


def collect_garbage_seldom() -> None:
    """For a worker or a command. A shard makes many small objects, and few of them form cycles."""
    gc.set_threshold(20_000, 5, 5)


def usable_cores() -> int:
    if hasattr(os, "sched_getaffinity") and len(os.sched_getaffinity(0)) == 1:
        return 1
    import loky

    return int(loky.cpu_count())  # It knows a container's quota too.


@contextmanager
def process_pool(job: Job, workers: int) -> Iterator[Executor]:
    """Fresh processes that, unlike the standard library's, do not run the caller's script again."""
    import loky

    # After a kill, a helper process tidies up, and would warn the user that it had to.
    sys.warnoptions.append("ignore:resource_tracker")
    try:
        pool = loky.ProcessPoolExecutor(
            workers,
            initializer=_follow_parent,
            initargs=(os.getpid(),),
            env=dict.fromkeys(_ONE_THREAD, "1"),
        )
    finally:
        sys.warnoptions.remove("ignore:resource_tracker")
    try:
        submit = _submitter(job, lambda parcel: pool.submit(_open_parcel, parcel))
        yield Executor(submit, lambda: workers * _TASKS_A_WORKER)
    except loky.BrokenProcessPool:
        raise PrivkitError(_LOST_WORKER) from None
    finally:
        pool.shutdown(kill_workers=True)


@contextmanager
def dask_cluster(job: Job, scheduler: Any) -> Iterator[Executor]:
    """`scheduler` is an address, or a `Client`, which is left open."""
    require_extra("dask", "distributed")
    from distributed import Client, KilledWorker
    from distributed.client import FutureCancelledError

    with ExitStack() as stack:
        client = scheduler
        try:
            if not isinstance(client, Client):
                client = Client(scheduler, timeout=_CONNECT_SECONDS, set_as_default=False)
                stack.enter_context(client)
            client.wait_for_workers(1, timeout=_FIRST_WORKER_SECONDS)
        except (OSError, ValueError) as error:
            raise PrivkitError(f"no Dask scheduler with workers answers: {error}") from error

        @lru_cache(1)
        def capacity(second: int) -> int:
            return max(1, sum(client.nthreads().values())) * _TASKS_A_WORKER

        # Results are joined in order, so a task that Dask put off would leave workers idle.
        priorities = count(0, -1)

        def send(parcel: _Parcel) -> Any:
            return client.submit(_open_parcel, parcel, pure=False, priority=next(priorities))

        submit = _submitter(job, send)
        try:
            yield Executor(submit, lambda: capacity(int(time.monotonic()) // 5))
        except KilledWorker:
            raise PrivkitError(_LOST_WORKER) from None
        except FutureCancelledError:
            raise PrivkitError(
                "the scheduler went away; run the same command to carry on"
            ) from None


class _Parcel:
    """Pickled work. A scheduler logs the arguments of a failed task, and these show nothing."""

    def __init__(self, job: bytes, task: bytes) -> None:
        self.job, self.task = job, task


def _submitter(job: Job, send: Callable[[_Parcel], Any]) -> Callable[[Task], Pending]:
    import cloudpickle

    packed = cloudpickle.dumps(job)  # It can carry a recognizer that the caller's script defines.

    def submit(task: Task) -> Pending:
        future = send(_Parcel(packed, pickle.dumps(task.for_worker())))

        def result() -> Result:
            outcome: Result | Exception = future.result()
            if isinstance(outcome, Exception):
                raise outcome
            return outcome

        return result

    return submit


def _open_parcel(parcel: _Parcel) -> Result | Exception:
    """An error comes back as a value, so that no worker logs its causes."""
    try:
        return perform(_unpacked(parcel.job), pickle.loads(parcel.task))
    except (PrivkitError, OSError) as error:
        error.__cause__ = error.__context__ = None
        return error.with_traceback(None)


@lru_cache(4)
def _unpacked(job: bytes) -> Job:
    """Once for each process, so that its model is loaded once."""
    collect_garbage_seldom()
    unpacked: Job = pickle.loads(job)
    return unpacked


def _follow_parent(parent: int) -> None:
    """Leave Ctrl-C to the parent, and end when it does, even if it was killed."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
