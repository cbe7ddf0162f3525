"""The units of work, and how any process does one."""

import io
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, islice
from typing import IO, cast

import privkit
from privkit.batch import documents
from privkit.batch.editing import ScrubbingEditor
from privkit.batch.inputs import Input
from privkit.batch.job import Job
from privkit.batch.listing import ListingEditor
from privkit.batch.scratch import Result
from privkit.batch.summary import Counts
from privkit.detection import long_texts
from privkit.detection.reuse import Foresight, Journal
from privkit.errors import InputError, PrivkitError
from privkit.formats import locations
from privkit.formats.compression import compress
from privkit.formats.rewriting import Excerpt, Piece, Windows, cut

# Output waits for a chosen column to appear, since a misspelt one would let everything through.
_MOST_WITHHELD_BYTES = 64_000_000
_TINY_FILE_BYTES = 4096


@dataclass(frozen=True)
class PlannedFile:
    input: Input
    name: str  # With no identifier in it.
    compression: str | None
    is_staged: bool  # It becomes a file of its own, not a stretch of the run's one output.

    def pieces(self, job: Job) -> Iterator[Piece]:
        by_line = job.by_line or job.sample is not None
        windows = None if by_line else Windows(job.scrubber.detector.window, long_texts.MARGIN)
        source = self.input.source
        with source.without_echo():
            yield from cut(source, job.shard_size, windows=windows, compression=self.compression)


@dataclass(frozen=True)
class Shard:
    """One piece of a large file."""

    name: str
    file: PlannedFile
    piece: Piece

    def for_worker(self) -> "Shard":
        return replace(self, piece=self.piece.for_worker())

    def do(self, job: Job) -> Result:
        if job.scratch and job.scratch.keeps_parts and job.action != "restore":
            # A shard has whole records, so one of these can make it any size.
            recall = partial(job.scratch.recall, self.name)
            journal = Journal(job.scrubber.detector, 2 * job.shard_size, recall)
            job = replace(job, scrubber=job.scrubber.with_detector(journal))
        return _edit(job, self.file, self.piece)


@dataclass(frozen=True)
class SmallFiles:
    """Files that one worker reads and writes from end to end."""

    name: str
    files: tuple[PlannedFile, ...]

    def for_worker(self) -> "SmallFiles":
        return self

    def do(self, job: Job) -> Result:
        places = [file.input.source.location for file in self.files]
        opened = locations.map_at_once(partial(_opened, job), self.files, places)
        job = _foreseeing(job, self.files, [first for first, _ in opened])
        result, outputs = Result(), []
        for file, pieces in zip(self.files, opened, strict=True):
            output = io.BytesIO()
            edited = _edited_pieces(job, file, chain(*pieces))
            result.counts.append(assemble(job, file, edited, output))
            outputs.append(output.getvalue())
        if not (job.scratch and self.files[0].is_staged):
            return replace(result, data=b"".join(outputs))
        staged = {file.name: data for file, data in zip(self.files, outputs, strict=True)}
        job.scratch.stage(staged)
        return replace(result, staged={name: len(data) for name, data in staged.items()})


Task = Shard | SmallFiles


def perform(job: Job, task: Task) -> Result:
    if job.version != privkit.__version__:
        raise PrivkitError(f"a worker has privkit {privkit.__version__}, not {job.version}")
    if job.scratch:
        job.scratch.require_visible()
    result = task.do(job)
    if job.scratch and job.scratch.keeps_parts:
        job.scratch.save(task.name, result)
    return result


def assemble(
    job: Job,
    file: PlannedFile,
    edited: Iterator[tuple[Piece, Result]],
    output: IO[bytes],
    on_piece: Callable[[Piece, Counts], None] = lambda piece, counts: None,
) -> Counts:
    """Write one file's output from the results of its pieces, which come in order."""
    counts = Counts()

    def counted() -> Iterator[tuple[Piece, bytes]]:
        for piece, result in edited:
            counts.add(result.counts[0])
            on_piece(piece, counts)
            yield piece, result.data
            if piece.ends_in_a_lull:
                output.flush()

    parts = counted()
    first = next(parts)
    parts = chain([first], parts)
    if isinstance(first[0], Excerpt):
        excerpts = cast(Iterator[tuple[Excerpt, bytes]], parts)
        output.writelines(documents.finish_document(job, file.name, first[0], excerpts, counts))
        return counts
    data = _once_columns_are_met(job, file, (data for _, data in parts), counts)
    if job.action in ("scrub", "restore"):
        counts.add(Counts(notes=first[0].join(data, output)))
    else:
        output.writelines(data)
    return counts


def _edit(job: Job, file: PlannedFile, piece: Piece) -> Result:
    source = file.input.source
    with source.without_echo():
        if isinstance(piece, Excerpt):
            return Result(documents.read_windows(job, piece), [Counts(notes=piece.remarks)])
        if job.action in ("scrub", "restore"):
            editor = ScrubbingEditor(job, source)
            return Result(piece.rewrite(editor), [editor.finished()])
        lister = ListingEditor(job, source, file.name)
        replace(piece, compression=None).rewrite(lister)
        return Result(compress(lister.lines(), piece.compression), [lister.finished()])


def _opened(job: Job, file: PlannedFile) -> tuple[list[Piece], Iterator[Piece]]:
    """The first pieces, which are usually all, and the rest."""
    pieces = file.pieces(job)
    return list(islice(pieces, 2)), pieces


def _foreseeing(job: Job, files: Sequence[PlannedFile], pieces: Sequence[list[Piece]]) -> Job:
    """The job, with the texts of all its tiny files detected together in a dry run."""
    tiny = [
        (file, first[0])
        for file, first in zip(files, pieces, strict=True)
        if len(first) == 1 and (file.input.size or 0) <= _TINY_FILE_BYTES
    ]
    if len(tiny) < 2 or job.action == "restore" or not job.scrubber.uses_model:
        return job
    foresight = Foresight(job.scrubber.detector)
    job = replace(job, scrubber=job.scrubber.with_detector(foresight))
    dry = replace(job, action="scrub")
    for file, piece in tiny:
        with suppress(InputError):  # It comes again in its turn.
            _edit(dry, file, piece)
    foresight.read_noted()
    return job


def _edited_pieces(
    job: Job, file: PlannedFile, pieces: Iterable[Piece]
) -> Iterator[tuple[Piece, Result]]:
    for piece in pieces:
        result = _edit(job, file, piece)
        yield piece, result
        if job.sample is not None:
            if (left := job.sample - result.counts[0].tally.records) <= 0:
                return
            job = replace(job, sample=left)


def _once_columns_are_met(
    job: Job, file: PlannedFile, parts: Iterator[bytes], counts: Counts
) -> Iterator[bytes]:
    withheld: list[bytes] = []
    unmet = None
    for part in parts:
        withheld.append(part)
        try:
            if file.input.source.format != "text":
                job.scrubber.check_columns(counts.tally)
            unmet = None
        except InputError as error:
            unmet = file.input.source.error(str(error))
        # A draft in the scratch folder is thrown away in any case.
        if unmet is None or job.scratch:
            yield from withheld
            withheld.clear()
        elif sum(map(len, withheld)) > _MOST_WITHHELD_BYTES:
            break
    if unmet:
        raise unmet
