"""One plan for every executor: cut files into tasks, run them, join the results in order."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, closing, nullcontext
from dataclasses import dataclass
from itertools import chain, groupby
from typing import IO, Any

from privkit.batch import executors
from privkit.batch.executors import Executor, Pending
from privkit.batch.job import Job
from privkit.batch.scratch import Result
from privkit.batch.summary import Counts, Progress
from privkit.batch.tasks import PlannedFile, Shard, SmallFiles, Task, assemble
from privkit.errors import UsageError
from privkit.formats import locations
from privkit.formats.kinds import COLUMNAR, compression_of
from privkit.formats.output import durable_file
from privkit.formats.rewriting import Piece

_TASKS_WORTH_A_POOL = 4  # Starting workers costs about as much as a task or two.
_COST_OF_A_FILE = 2048  # In bytes of text.
_REMOTE_FILES_A_TASK = 128
_USUAL_EXPANSION = 6
# A few seconds of work. Workers open and save these themselves, side by side.
_LARGEST_WHOLE_WORKBOOK = 1 << 17


@dataclass(frozen=True)
class Running:
    """How a job is run. None of this changes its output."""

    workers: int | None = None
    scheduler: Any = None
    progress: Callable[[Progress], None] | None = None

    def __post_init__(self) -> None:
        if self.workers is not None and self.workers < 1:
            raise UsageError("there must be at least one worker")
        if self.workers is not None and self.scheduler is not None:
            raise UsageError("give workers or a scheduler, not both: a cluster has its own workers")


def run(
    job: Job, files: Sequence[PlannedFile], output: IO[bytes], running: Running
) -> list[Counts]:
    """Write each file's output to its staged place or to `output`, and give its counts."""
    saved = job.scratch.saved_names() if job.scratch else set()
    meter = _Meter(files, running.progress)
    counts: list[Counts] = []
    with ExitStack() as stack:
        tasks = stack.enter_context(closing(_plan(job, files, saved)))
        first: list[Task] = []
        is_large = False
        while not is_large and (task := next(tasks, None)):
            first.append(task)
            is_large = len(first) == _TASKS_WORTH_A_POOL or _ends_in_a_lull(task)
        executor = stack.enter_context(_executor(job, running, files, is_large=is_large))
        results = _in_order(job, chain(first, tasks), executor, saved)
        for name, same_file in groupby(results, lambda done: done[0].name.partition(".")[0]):
            group = iter(same_file)
            task, result = head = next(group)
            if isinstance(task, SmallFiles):
                output.write(result.data)
                counts += result.counts
                meter.finish(task.files, result.counts)
                continue
            shards = chain([head], group)
            pieces = ((shard.piece, done) for shard, done in shards if isinstance(shard, Shard))
            counts.append(_join(job, task.file, name, pieces, output, meter))
            meter.finish([task.file], counts[-1:])
    return counts


def _plan(job: Job, files: Sequence[PlannedFile], saved: set[str]) -> Generator[Task, None, None]:
    """A task is named by its first file and its piece, and so alike in every run of the job."""
    bundle: list[PlannedFile] = []
    weight = 0
    for index, file in enumerate(files):
        cost = _cost(job, file)
        if bundle and (cost is None or weight + cost > job.shard_size):
            yield SmallFiles(str(index - len(bundle)), tuple(bundle))
            bundle, weight = [], 0
        if cost is not None:
            bundle.append(file)
            weight += cost
        elif str(index) in saved and job.scratch and job.scratch.load(str(index)):
            yield SmallFiles(str(index), (file,))  # Finished in an earlier run.
        else:
            for number, piece in enumerate(file.pieces(job)):
                yield Shard(f"{index}.{number}", file, piece)
    if bundle:
        yield SmallFiles(str(len(files) - len(bundle)), tuple(bundle))


def _cost(job: Job, file: PlannedFile) -> int | None:
    """The work of a file that one worker does whole. None for a file to be cut into shards."""
    size = _expanded_size(file)
    is_whole = size <= job.shard_size or job.sample is not None
    if file.input.source.format == "xlsx":
        is_whole |= (file.input.size or 0) <= min(job.shard_size, _LARGEST_WHOLE_WORKBOOK)
    if is_whole and file.input.size is not None:
        is_remote = locations.is_url(file.input.source.location)
        wait = job.shard_size // _REMOTE_FILES_A_TASK if is_remote else 0
        return min(size, job.shard_size) + _COST_OF_A_FILE + wait
    return None


def _expanded_size(file: PlannedFile) -> int:
    source = file.input.source
    is_packed = source.format in (*COLUMNAR, "xlsx") or compression_of(source.name)
    return (file.input.size or 0) * (_USUAL_EXPANSION if is_packed else 1)


def _executor(
    job: Job, running: Running, files: Sequence[PlannedFile], *, is_large: bool
) -> AbstractContextManager[Executor]:
    if running.scheduler is not None:
        return executors.dask_cluster(job, running.scheduler)
    workers = 1
    if is_large:
        workers = running.workers or executors.usable_cores()
        if all(file.input.size is not None for file in files):
            work = sum(_expanded_size(file) + _COST_OF_A_FILE for file in files)
            workers = min(workers, max(_TASKS_WORTH_A_POOL, work // job.shard_size))
    if workers > 1:
        return executors.process_pool(job, workers)
    return nullcontext(executors.in_this_process(job))


def _in_order(
    job: Job, tasks: Iterable[Task], executor: Executor, saved: set[str]
) -> Iterator[tuple[Task, Result]]:
    under_way: deque[tuple[Task, Pending]] = deque()
    for task in tasks:
        result = job.scratch.load(task.name) if job.scratch and task.name in saved else None
        under_way.append((task, _ready(result) if result else executor.submit(task)))
        while len(under_way) >= (1 if _ends_in_a_lull(task) else executor.capacity()):
            first, pending = under_way.popleft()
            yield first, pending()
    for task, pending in under_way:
        yield task, pending()


def _ends_in_a_lull(task: Task) -> bool:
    return isinstance(task, Shard) and task.piece.ends_in_a_lull


def _ready(result: Result) -> Pending:
    return lambda: result


def _join(
    job: Job,
    file: PlannedFile,
    name: str,
    pieces: Iterator[tuple[Piece, Result]],
    output: IO[bytes],
    meter: "_Meter",
) -> Counts:
    if not (file.is_staged and job.scratch):
        return assemble(job, file, pieces, output, meter.advance)
    staged = job.scratch.staged(file.name)
    with durable_file(staged) as own_output:
        counts = assemble(job, file, pieces, own_output, meter.advance)
    if job.scratch.keeps_parts:
        size = locations.size_and_version(staged)[0] or 0
        job.scratch.save(name, Result(counts=[counts], staged={file.name: size}))
        job.scratch.discard(f"{name}.")
    return counts


class _Meter:
    def __init__(
        self, files: Sequence[PlannedFile], report: Callable[[Progress], None] | None
    ) -> None:
        sizes = [file.input.size for file in files]
        self.total = None if None in sizes else sum(filter(None, sizes))
        self.report = report or (lambda progress: None)
        self.done = self.records = self.within = 0
        self.report(Progress(0, self.total, 0))

    def advance(self, piece: Piece, counts: Counts) -> None:
        self.within = max(self.within, piece.bytes_read)
        records = self.records + counts.tally.records
        self.report(Progress(self.done + self.within, self.total, records))

    def finish(self, files: Sequence[PlannedFile], counts: Sequence[Counts]) -> None:
        self.done += sum(file.input.size or self.within for file in files)
        self.records += sum(count.tally.records for count in counts)
        self.within = 0
        self.report(Progress(self.done, self.total, self.records))
