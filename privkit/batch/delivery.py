"""Runs a job so that its output appears whole or not at all, and a stopped run can carry on."""

import hashlib
import io
import shutil
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress
from pathlib import Path

from privkit.batch import engine
from privkit.batch.engine import Running
from privkit.batch.inputs import require_unchanged
from privkit.batch.job import Job
from privkit.batch.scratch import Result, Scratch
from privkit.batch.summary import Counts
from privkit.batch.tasks import PlannedFile
from privkit.errors import InputError, UsageError
from privkit.formats import atomic_output, check_output, locations
from privkit.formats.output import durable_file, publish

_ONE_FILE = "file"
_COMPLETE = "complete"


@dataclass(frozen=True, kw_only=True)
class Delivery:
    files: Sequence[PlannedFile]
    copies: Sequence[PlannedFile] = ()
    output: str
    is_folder: bool
    force: bool

    @property
    def everything(self) -> list[PlannedFile]:
        return [*self.files, *self.copies]

    def targets(self) -> dict[str, str]:
        """Where each staged file goes."""
        if not self.is_folder:
            return {_ONE_FILE: self.output}
        return {file.name: locations.join(self.output, file.name) for file in self.everything}


def deliver(job: Job, delivery: Delivery, running: Running) -> tuple[list[Counts], list[str]]:
    """Each file's counts, and remarks on the run."""
    sizes = [file.input.size for file in delivery.files]
    is_brief = None not in sizes and sum(filter(None, sizes)) <= job.shard_size // 8
    if not delivery.is_folder and (is_brief or locations.is_stream(delivery.output)):
        _check_targets(delivery)
        with atomic_output(delivery.output, force=delivery.force) as output:
            return engine.run(job, delivery.files, output, running), []

    scratch = Scratch.beside(locations.absolute(delivery.output), _fingerprint(job, delivery))
    # A run that was stopped while moving its files into place has made some of the targets itself.
    if _completed(scratch, delivery) is None:
        _check_targets(delivery)
    with scratch.locked():
        try:
            remark = scratch.begin()
            complete = _completed(scratch, delivery)
            if complete is None:
                complete = Result(counts=_stage(replace(job, scratch=scratch), delivery, running))
                _check_targets(delivery)
                scratch.save(_COMPLETE, complete)
            _publish(scratch, delivery)
        except BaseException as error:
            # After bad input the same command would only fail again.
            if isinstance(error, InputError | UsageError) or not scratch.keeps_parts:
                scratch.remove()
            if isinstance(error, OSError) and error.errno and not error.filename:
                error.filename = locations.shown(delivery.output)
            raise
        scratch.remove()
    return complete.counts, [remark] if remark else []


def _completed(scratch: Scratch, delivery: Delivery) -> Result | None:
    """The result of an earlier run that lacks only the last step, if its files are still there."""
    result = scratch.load(_COMPLETE)
    if result is None:
        return None
    targets = delivery.targets()

    def is_somewhere(name: str) -> bool:
        return locations.exists(scratch.staged(name)) or locations.exists(targets[name])

    return result if all(locations.map_at_once(is_somewhere, targets, [scratch.root])) else None


def _fingerprint(job: Job, delivery: Delivery) -> str | None:
    """None if no later run could have the same input and key."""
    files = delivery.everything
    if not job.scrubber.resumable or any(file.input.version is None for file in files):
        return None
    settings = {**vars(job), "scrubber": job.scrubber.fingerprint}
    inputs = [
        (file.input.source.location, file.input.source.options, file.input.version, file.name)
        for file in files
    ]
    described = repr((settings, inputs, len(delivery.copies), delivery.is_folder))
    return hashlib.sha256(described.encode(errors="surrogateescape")).hexdigest()[:32]


def _check_targets(delivery: Delivery) -> None:
    if delivery.is_folder and not locations.exists(delivery.output):
        return
    if delivery.is_folder and not locations.is_folder(delivery.output):
        raise InputError(f"{locations.shown(delivery.output)} is a file; name a folder")
    sources = [file.input.source.location for file in delivery.everything]
    by_identity = {locations.identity(source): source for source in sources}

    def check(target: str) -> None:
        same = by_identity.get(locations.identity(target))
        check_output(target, force=delivery.force, inputs=[same])

    locations.map_at_once(check, delivery.targets().values(), [delivery.output])


def _stage(job: Job, delivery: Delivery, running: Running) -> list[Counts]:
    assert job.scratch is not None
    if delivery.is_folder:
        counts = engine.run(job, delivery.files, io.BytesIO(), running)
    else:
        with durable_file(job.scratch.staged(_ONE_FILE)) as output:
            counts = engine.run(job, delivery.files, output, running)
    for copy in delivery.copies:
        with (
            locations.open_file(copy.input.source.location) as original,
            durable_file(job.scratch.staged(copy.name)) as output,
        ):
            shutil.copyfileobj(original, output)
    require_unchanged(file.input for file in delivery.everything)
    return counts


def _publish(scratch: Scratch, delivery: Delivery) -> None:
    tree = scratch.staged("").rstrip("/")
    if delivery.is_folder and not (locations.is_url(tree) or Path(delivery.output).exists()):
        locations.move(tree, locations.absolute(delivery.output))
        return
    targets = delivery.targets()

    def move_into_place(name: str) -> None:
        check_output(targets[name], force=delivery.force)
        publish(scratch.staged(name), locations.absolute(targets[name]))

    is_staged = locations.map_at_once(locations.exists, map(scratch.staged, targets), [tree])
    # An earlier run may have moved some.
    locations.map_at_once(move_into_place, compress(targets, is_staged), [tree])
