import errno
import signal
import subprocess
import sys
import time

import pyarrow.json
import pyarrow.parquet as pq
import pytest

import privkit
from privkit import InputError, PrivkitError
from privkit.batch import delivery, tasks
from privkit.batch.scratch import Scratch
from privkit.formats import write_table

OPTIONS = {"policy": "contact", "workers": 1, "shard_size": 2000}


class Stop(Exception):
    pass


def stop_midway(source, output, **options):
    def progress(progress):
        calls.append(progress)
        if len(calls) == 5:
            raise Stop

    calls = []
    with pytest.raises(Stop):
        privkit.scrub_files(source, output, **{**OPTIONS, **options}, progress=progress)
    assert not output.exists()


@pytest.fixture
def pieces_edited(monkeypatch):
    """Grows by one with each piece that is scrubbed."""
    edit, calls = tasks._edit, []
    monkeypatch.setattr(tasks, "_edit", lambda *given: calls.append(1) or edit(*given))
    return calls


def in_format(path, extension):
    other = path.with_suffix(f".{extension}")
    if extension == "parquet":
        pq.write_table(pyarrow.json.read_json(path), other)
    elif extension == "xlsx":
        write_table(pyarrow.json.read_json(path), other)
    elif other != path:
        other.write_bytes(path.read_bytes())
    return other


@pytest.mark.parametrize("extension", ["jsonl", "txt", "parquet", "xlsx"])
def test_carries_on_without_repeating_work(
    dataset, tmp_path, pieces_edited, small_windows, extension
):
    source = in_format(dataset[0], extension)
    whole, resumed = tmp_path / f"whole.{extension}", tmp_path / f"resumed.{extension}"
    expected = privkit.scrub_files(source, whole, **OPTIONS)
    pieces = len(pieces_edited)
    stop_midway(source, resumed)
    scratch = [path for path in tmp_path.glob(".resumed*/**/*") if path.is_file()]
    assert len(scratch) > 4
    assert not any(b"example.com" in path.read_bytes() for path in scratch)

    summary = privkit.scrub_files(source, resumed, **OPTIONS)

    assert len(pieces_edited) == 2 * pieces
    assert resumed.read_bytes() == whole.read_bytes()
    assert summary.files == expected.files
    assert not list(tmp_path.glob(".*"))


def test_folder_carries_on(dataset, tmp_path, pieces_edited):
    path, expected = dataset
    (tmp_path / "in").mkdir()
    for number, size in enumerate([40, 2, 2, 400, 2]):
        lines = path.read_bytes().splitlines(keepends=True)[:size]
        (tmp_path / "in" / f"{number}.jsonl").write_bytes(b"".join(lines))
    privkit.scrub_files(tmp_path / "in", tmp_path / "whole", **OPTIONS)
    pieces = len(pieces_edited)
    stop_midway(tmp_path / "in", tmp_path / "out")
    assert privkit.scrub_files(tmp_path / "in", tmp_path / "out", **OPTIONS).records == 446
    assert len(pieces_edited) == 2 * pieces
    assert (tmp_path / "out" / "3.jsonl").read_bytes() == expected
    assert len(list((tmp_path / "out").iterdir())) == 5


def test_changed_settings_start_over(dataset, tmp_path):
    path, expected = dataset
    stop_midway(path, tmp_path / "out.jsonl", operator="redact")
    summary = privkit.scrub_files(path, tmp_path / "out.jsonl", **OPTIONS)
    assert (tmp_path / "out.jsonl").read_bytes() == expected
    assert "started over" in summary.notes[0]


def test_changed_input_starts_over(dataset, tmp_path):
    path, expected = dataset
    stop_midway(path, tmp_path / "out.jsonl")
    path.write_bytes(path.read_bytes().replace(b"Mail", b"Tell"))
    privkit.scrub_files(path, tmp_path / "out.jsonl", **OPTIONS)
    assert (tmp_path / "out.jsonl").read_bytes() == expected.replace(b"Mail", b"Tell")


def test_input_that_changes_during_the_run_gives_no_output(dataset, tmp_path):
    def append(progress):
        if progress.records == 400:
            with dataset[0].open("a") as file:
                file.write("\n")

    with pytest.raises(InputError, match="changed while"):
        privkit.scrub_files(dataset[0], tmp_path / "out.jsonl", **OPTIONS, progress=append)
    assert not (tmp_path / "out.jsonl").exists()


def test_random_key_keeps_nothing(dataset, tmp_path):
    stop_midway(dataset[0], tmp_path / "out.jsonl", operator="fake")
    assert not list(tmp_path.glob(".*"))


def test_damaged_part_is_made_again(dataset, tmp_path):
    path, expected = dataset
    stop_midway(path, tmp_path / "out.jsonl")
    part = next(tmp_path.glob(".out*/*/parts/*"))
    part.write_bytes(part.read_bytes()[:-7])
    privkit.scrub_files(path, tmp_path / "out.jsonl", **OPTIONS)
    assert (tmp_path / "out.jsonl").read_bytes() == expected


def test_full_disk(dataset, tmp_path, monkeypatch):
    path, expected = dataset
    save = Scratch.save

    def save_until_full(scratch, name, result):
        if name == "0.5":
            raise OSError(errno.ENOSPC, "No space left on device")
        save(scratch, name, result)

    with monkeypatch.context() as patch, pytest.raises(OSError, match=r"No space.*out\.jsonl"):
        patch.setattr(Scratch, "save", save_until_full)
        privkit.scrub_files(path, tmp_path / "out.jsonl", **OPTIONS)
    assert "carried on" in privkit.scrub_files(path, tmp_path / "out.jsonl", **OPTIONS).notes[0]
    assert (tmp_path / "out.jsonl").read_bytes() == expected


def test_stop_while_files_are_moved_into_place(tmp_path, monkeypatch):
    for name in ("in", "out"):
        (tmp_path / name).mkdir()
    for name in "ab":
        (tmp_path / "in" / f"{name}.txt").write_text(name)
    publish = delivery.publish

    def publish_one(draft, target):
        publish(draft, target)
        raise Stop

    with monkeypatch.context() as patch, pytest.raises(Stop):
        patch.setattr(delivery, "publish", publish_one)
        privkit.scrub_files(tmp_path / "in", tmp_path / "out", **OPTIONS)
    privkit.scrub_files(tmp_path / "in", tmp_path / "out", **OPTIONS)
    assert sorted(path.read_text() for path in (tmp_path / "out").iterdir()) == ["a", "b"]


def test_second_run_with_the_same_output_is_refused(dataset, tmp_path):
    def start_another(progress):
        with pytest.raises(PrivkitError, match="another run"):
            privkit.scrub_files(dataset[0], tmp_path / "out.jsonl", **OPTIONS)

    privkit.scrub_files(dataset[0], tmp_path / "out.jsonl", **OPTIONS, progress=start_another)
    assert (tmp_path / "out.jsonl").read_bytes() == dataset[1]


def test_killed_process(dataset, tmp_path):
    path, expected = dataset
    output = tmp_path / "out.jsonl"
    script = (
        "import privkit, sys, time\n"
        "privkit.scrub_files(*sys.argv[1:], policy='contact', shard_size=2000, workers=2,\n"
        "    progress=lambda progress: progress.records and time.sleep(600))"
    )
    with subprocess.Popen(
        [sys.executable, "-c", script, path, output], stderr=subprocess.PIPE
    ) as process:
        while len(list(tmp_path.glob(".out*/*/parts/*"))) < 3 and process.poll() is None:
            time.sleep(0.05)
        process.kill()
        assert process.stderr.read() == b""
    assert process.returncode == -signal.SIGKILL
    assert not output.exists()
    assert "carried on" in privkit.scrub_files(path, output, **OPTIONS).notes[0]
    assert output.read_bytes() == expected
