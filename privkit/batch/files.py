"""Scrubbing, detecting and restoring whole files and folders."""

import os
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any

from privkit.batch.delivery import Delivery, deliver
from privkit.batch.engine import Running
from privkit.batch.file_names import SafeName, safe_names
from privkit.batch.inputs import Input, Inputs, Paths, find_inputs
from privkit.batch.job import Action, Job, OnError, usual_shard_size
from privkit.batch.summary import FILE_NAME, Counts, FileSummary, Progress, Summary
from privkit.batch.tasks import PlannedFile
from privkit.errors import InputError, UsageError
from privkit.formats import ReadOptions, locations
from privkit.formats.kinds import compression_of, format_of
from privkit.formats.locations import STANDARD_STREAM, Location
from privkit.scrubbing import Scrubber, load_policy


@dataclass(frozen=True, kw_only=True)
class FileOptions:
    """The options that all of these functions take. Any other goes to `Scrubber`."""

    scrubber: Scrubber | None = None
    input_format: str | None = None
    encoding: str | None = None
    delimiter: str | None = None
    header: bool | None = None
    lines: bool = False
    skip_files: Sequence[str] = ()
    on_error: OnError = "stop"
    workers: int | None = None
    scheduler: Any = None
    shard_size: int | None = None
    progress: Callable[[Progress], None] | None = None


@dataclass(frozen=True)
class Prepared:
    job: Job
    inputs: Inputs
    running: Running


def scrub_files(
    source: Paths,
    output: Location,
    *,
    force: bool = False,
    keep_files: Sequence[str] = (),
    keep_names: bool = False,
    **options: Any,
) -> Summary:
    """Scrub a file into a file, or folders, globs and several files into a folder.

    Paths may be fsspec URLs, and "-" is standard input or output. The output appears whole or not
    at all. If the run is stopped, the same call carries on where it was.

    force: replace output that exists.
    keep_files: patterns of files to copy as they are.
    keep_names: leave identifiers in file and folder names.
    options: those of `Scrubber`, such as `policy` and `columns`, or a ready `scrubber`; and
        input_format, encoding, delimiter, header: instead of what is worked out from each file.
        lines: each line of plain text is a record.
        skip_files: patterns of files to leave out.
        on_error: "stop" at a bad record, or "skip" it.
        workers: the number of processes; by default, one for each core.
        scheduler: a Dask scheduler's address, or a `Client`, to run on instead.
        shard_size: the bytes of input in one task.
        progress: called with a `Progress` as work is done. If it raises, the run stops.
    """
    prepared = prepare("scrub", source, options, keep_files=keep_files)
    return _mirror(prepared, os.fspath(output), force=force, keep_names=keep_names)


def restore_files(
    source: Paths,
    output: Location,
    *,
    force: bool = False,
    keep_files: Sequence[str] = (),
    **options: Any,
) -> Summary:
    """Put back what the `encrypt` operator replaced. The options are those of `scrub_files`."""
    prepared = prepare("restore", source, options, keep_files=keep_files)
    return _mirror(prepared, os.fspath(output), force=force, keep_names=True)


def detect_files(
    source: Paths, output: Location, *, force: bool = False, show_text: bool = False, **options: Any
) -> Summary:
    """Write a JSON line of spans for each record. The options are those of `scrub_files`."""
    prepared = prepare("detect", source, options, show_text=show_text)
    inputs, output = prepared.inputs, os.fspath(output)
    inputs.refuse_unknown()
    names = names_of(inputs.files, prepared.job, keep=inputs.is_one_file or show_text)
    files = [
        PlannedFile(item, name.path, compression_of(output), is_staged=False)
        for item, name in zip(inputs.files, names, strict=True)
    ]
    delivery = Delivery(files=files, output=output, is_folder=False, force=force)
    return summarise(inputs, names, *deliver(prepared.job, delivery, prepared.running))


def prepare(
    action: Action,
    source: Paths,
    options: dict[str, Any],
    *,
    keep_files: Sequence[str] = (),
    **settings: Any,
) -> Prepared:
    ours = {field.name for field in fields(FileOptions)}
    given = FileOptions(**{name: value for name, value in options.items() if name in ours})
    rest = {name: value for name, value in options.items() if name not in ours}
    if given.scrubber and rest:
        raise UsageError(f"give either a scrubber or its options ({', '.join(rest)}), not both")
    scrubber = given.scrubber or (_for_listing if action in ("detect", "scan") else Scrubber)(
        **rest
    )
    reading = ReadOptions(
        format=given.input_format,
        encoding=given.encoding,
        delimiter=given.delimiter,
        header=given.header,
    )
    running = Running(given.workers, given.scheduler, given.progress)
    inputs = find_inputs(source, reading, _patterns(given.skip_files), _patterns(keep_files))
    has_columns = any(item.source.format != "text" for item in inputs.files)
    if inputs.files and not has_columns and (scrubber.columns or scrubber.policy.subject):
        raise inputs.files[0].source.error(
            "it is read as plain text, which has no columns; give --input-format"
        )
    job = Job(
        action=action,
        scrubber=scrubber,
        shard_size=given.shard_size or usual_shard_size(action, scrubber),
        lines=given.lines,
        on_error=given.on_error,
        names_files=not inputs.is_one_file,
        **settings,
    )
    return Prepared(job, inputs, running)


def names_of(inputs: Sequence[Input], job: Job, *, keep: bool) -> list[SafeName]:
    paths = [item.name for item in inputs]
    return [SafeName(path, {}) for path in paths] if keep else safe_names(paths, job.scrubber)


def summarise(
    inputs: Inputs, names: Sequence[SafeName], counts: Sequence[Counts], notes: list[str]
) -> Summary:
    files = []
    copied = [Counts(notes=["copied as it is"]) for _ in inputs.copied]
    everything = zip([*inputs.files, *inputs.copied], names, [*counts, *copied], strict=True)
    for item, name, count in everything:
        columns = {**({FILE_NAME: name.labels} if name.labels else {}), **count.tally.columns}
        source, records = item.source.name, count.tally.records
        files.append(
            FileSummary(name.path, source, records, count.skipped, columns, (*count.notes,))
        )
    if inputs.skipped:
        notes = [*notes, f"files left out: {inputs.skipped:,}"]
    return Summary(tuple(files), tuple(notes))


def _for_listing(policy: Any = "default", **options: Any) -> Scrubber:
    """No stand-in is made, so a policy's operators need neither a real key nor a subject."""
    policy = load_policy(policy)
    if policy.uses("shift"):
        label = load_policy("default").operator
        usual, *others = (label if c.built_in == "shift" else c for c in policy.choices)
        operators = dict(zip(policy.operators, others, strict=True))
        policy = replace(policy, operator=usual, operators=operators)
    return Scrubber(policy, **{"key": bytes(32), **options})


def _mirror(prepared: Prepared, output: str, *, force: bool, keep_names: bool) -> Summary:
    inputs = prepared.inputs
    is_folder = _needs_folder(inputs, output)
    inputs.refuse_unknown(", copy them unread with --keep-file PATTERN")
    everything = [*inputs.files, *inputs.copied]
    if is_folder:
        _refuse_clashes(inputs, output)
    else:
        _refuse_conversion(inputs.files[0], output)
    names = names_of(everything, prepared.job, keep=keep_names or not is_folder)
    planned = [
        PlannedFile(item, name.path, compression_of(name.path if is_folder else output), is_folder)
        for item, name in zip(everything, names, strict=True)
    ]
    delivery = Delivery(
        files=planned[: len(inputs.files)],
        copies=planned[len(inputs.files) :],
        output=output,
        is_folder=is_folder,
        force=force,
    )
    counts, notes = deliver(prepared.job, delivery, prepared.running)
    if renamed := sum(bool(name.labels) for name in names):
        notes.append(f"files renamed for an identifier in their path: {renamed:,}")
    return summarise(inputs, names, counts, notes)


def _needs_folder(inputs: Inputs, output: str) -> bool:
    is_one = inputs.is_one_file and not inputs.copied
    if output == STANDARD_STREAM or locations.is_stream(output):
        if not is_one:
            raise UsageError("several files need an output folder: give -o FOLDER")
        return False
    if is_one and inputs.files[0].version is None:
        return False
    if is_one:
        return output.endswith("/") or locations.is_folder(output)
    if format_of(output) and not output.endswith("/") and not locations.is_folder(output):
        raise UsageError(f"several files need an output folder, and {output} names a file")
    return True


def _refuse_clashes(inputs: Inputs, output: str) -> None:
    place = locations.absolute(output)
    if any(f"{place}/".startswith(f"{folder}/") for folder in inputs.folders):
        raise InputError(f"{locations.shown(output)} is within the input folder; name another")
    everything = [*inputs.files, *inputs.copied]
    uses = Counter(item.name for item in everything)
    for item in everything:
        if uses[item.name] > 1:
            raise item.source.error("another input has the same name; name the folder above both")


def _refuse_conversion(item: Input, output: str) -> None:
    have, named = item.source.format, format_of(locations.shown(output))
    if named not in (None, "text", have, format_of(item.name)) and item.version is not None:
        raise UsageError(
            f"the output is {have}, as the input is, but {locations.shown(output)} names {named}"
        )


def _patterns(patterns: Sequence[str]) -> Sequence[str]:
    return [patterns] if isinstance(patterns, str) else patterns
