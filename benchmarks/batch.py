"""Speed, memory, scaling and resume of `privkit scrub`, each timed as a whole process. Linux only.

python benchmarks/batch.py DATA contact formats small-files scaling memory kills

DATA holds unlabelled/{chat_ubuntu_irc,clinical,legal_echr}.jsonl.gz. With --datafog PYTHON, the
`contact` section also runs DataFog's regex engine from that interpreter.
"""

import argparse
import compileall
import filecmp
import gzip
import json
import os
import random
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec
from itertools import cycle
from pathlib import Path
from typing import NamedTuple

CORPORA = ("chat_ubuntu_irc", "clinical", "legal_echr")
FORMATS = (
    "jsonl",
    "jsonl.gz",
    "jsonl.zst",
    "json",
    "csv",
    "tsv",
    "parquet",
    "arrow",
    "xlsx",
    "txt",
)
MB = 1_000_000
# As docs/batch.md starts its workers.
WORKER_SETTINGS = {
    "MALLOC_TRIM_THRESHOLD_": "64000000",
    "MALLOC_MMAP_THRESHOLD_": "32000000",
    "DASK_DISTRIBUTED__WORKER__PROFILE__ENABLED": "False",
}
DATAFOG = """
import datafog, json, sys
with open(sys.argv[1]) as lines, open(sys.argv[2], "w") as output:
    for record in map(json.loads, lines):
        record["text"] = datafog.redact(record["text"], engine="regex").redacted_text
        print(json.dumps(record), file=output)
"""
# In a process of its own, since a child's peak memory starts from its parent's.
CONVERT = """
import sys
from privkit.formats import open_table, write_table
table = open_table(sys.argv[1]).read()
for target in sys.argv[2:]:
    write_table(table, target, force=True)
"""
ONE_RECORD = """
import csv, json, sys, pyarrow as pa, pyarrow.parquet as pq
stem = sys.argv[1].removesuffix(".txt")
record = {"id": 1, "text": open(sys.argv[1]).read()}
with open(stem + ".jsonl", "w") as file:
    json.dump(record, file, ensure_ascii=False)
with open(stem + ".csv", "w", newline="") as file:
    csv.writer(file).writerows([record, record.values()])
pq.write_table(pa.Table.from_pylist([record]), stem + ".parquet")
"""


class Run(NamedTuple):
    seconds: float
    peak_mb: float  # Of the largest process.


def measured(*command: object, one_core: bool = False) -> Run:
    pinned = ["taskset", "-c", str(min(os.sched_getaffinity(0)))] if one_core else []
    started = time.perf_counter()
    process = subprocess.Popen(
        [*pinned, *map(str, command)], env=os.environ | {"DO_NOT_TRACK": "1"}
    )
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        sys.exit(f"failed: {command}")
    return Run(time.perf_counter() - started, usage.ru_maxrss * 1024 / MB)


def scrub_command(source: Path, output: Path, *options: object) -> list[str]:
    arguments = ["scrub", source, "-o", output, "--force", "--quiet", *options]
    return [sys.executable, "-m", "privkit_cli", *map(str, arguments)]


def scrub(source: Path, *options: object, one_core: bool = False) -> Run:
    command = scrub_command(source, source.with_name(f"clean-{source.name}"), *options)
    return measured(*command, one_core=one_core)


def texts_of(data: Path, *corpora: str) -> list[str]:
    texts = []
    for corpus in corpora:
        with gzip.open(data / "unlabelled" / f"{corpus}.jsonl.gz", "rt") as lines:
            texts += [json.loads(line)["text"] for line in lines]
    return texts


def mixed(data: Path) -> list[str]:
    texts = [text for text in texts_of(data, *CORPORA) if len(text) < 30_000]  # A cell's limit.
    random.Random(0).shuffle(texts)
    return texts


def up_to(megabytes: float, texts: list[str]) -> Iterator[str]:
    left = megabytes * MB
    for text in cycle(texts):
        if (left := left - len(text.encode())) < 0:
            return
        yield text


def write_records(path: Path, texts: Iterable[str]) -> float:
    """Gives the megabytes of text, by which every speed is counted."""
    size = 0
    with path.open("w") as file:
        for number, text in enumerate(texts):
            print(json.dumps({"id": number, "text": text}), file=file)
            size += len(text.encode())
    return size / MB


def contact(options: argparse.Namespace, work: Path) -> None:
    source = work / "irc.jsonl"
    size = write_records(source, texts_of(options.data, "chat_ubuntu_irc"))
    measured(sys.executable, "-c", CONVERT, source, work / "irc.parquet")
    for name in ("irc.jsonl", "irc.parquet"):
        runs = [scrub(work / name, "--policy", "contact", one_core=True) for _ in range(3)]
        print(f"privkit, {name}: {size / sorted(runs)[1].seconds:.1f} MB/s (median of 3)")
    if options.datafog:
        run = measured(options.datafog, "-c", DATAFOG, source, work / "peer.jsonl", one_core=True)
        print(f"DataFog, irc.jsonl: {size / run.seconds:.1f} MB/s")


def formats(options: argparse.Namespace, work: Path) -> None:
    texts = list(up_to(3, mixed(options.data)))
    size = write_records(work / "a.jsonl", texts)
    measured(
        sys.executable, "-c", CONVERT, work / "a.jsonl", *(work / f"a.{x}" for x in FORMATS[1:-1])
    )
    (work / "a.txt").write_text("\n\n".join(texts))
    speeds: dict[str, float] = {}
    for format in dict.fromkeys(["jsonl", *options.formats]):
        speed = speeds[format] = size / scrub(work / f"a.{format}", one_core=True).seconds
        print(f"{format}: {speed * 1000:.0f} KB/s, {speed / speeds['jsonl']:.0%} of JSON Lines")


def small_files(options: argparse.Namespace, work: Path) -> None:
    texts = [text[:300] for text in mixed(options.data)[:10_000]]
    (work / "files").mkdir()
    for number, text in enumerate(texts):
        (work / "files" / f"note-{number}.txt").write_text(text)
    write_records(work / "same.jsonl", texts)
    for name in ("files", "same.jsonl"):
        print(f"{len(texts):,} texts, {name}: {scrub(work / name, one_core=True).seconds:.1f} s")


def scaling(options: argparse.Namespace, work: Path) -> None:
    from dask import config
    from distributed import Client, LocalCluster

    source = work / "long.jsonl"
    write_records(source, up_to(options.megabytes, mixed(options.data)))

    def timed(name: str, *how: object) -> float:
        seconds = measured(*scrub_command(source, work / f"{name}.jsonl", *how)).seconds
        same = filecmp.cmp(work / f"{name}.jsonl", work / "one-worker.jsonl", shallow=False)
        print(f"{name}: {seconds:.1f} s, identical output: {same}")
        return seconds

    one, two = timed("one-worker", "--workers", 1), timed("two-workers", "--workers", 2)
    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=2, threads_per_worker=1, **loopback) as cluster:
        plain = timed("dask-with-its-defaults", "--scheduler", cluster.scheduler_address)
    os.environ.update(WORKER_SETTINGS)
    config.refresh()
    with LocalCluster(n_workers=2, threads_per_worker=1, **loopback) as cluster:
        dask = timed("dask", "--scheduler", cluster.scheduler_address)
        with Client(cluster) as client:
            victim = min(client.run(os.getpid).values())
        threading.Timer(dask / 3, os.kill, (victim, signal.SIGKILL)).start()
        killed = timed("dask-with-a-killed-worker", "--scheduler", cluster.scheduler_address)
    print(f"two workers: {one / two:.2f}x one; Dask: {two / dask:.0%} of the pool", end="")
    print(f", and {two / killed:.0%} with a killed worker; {two / plain:.0%} with its defaults")


def memory(options: argparse.Namespace, work: Path) -> None:
    texts = texts_of(options.data, "chat_ubuntu_irc")
    for megabytes in (100 * options.scale, 1000 * options.scale):
        write_records(work / "big.jsonl", up_to(megabytes, texts))
        run = scrub(work / "big.jsonl", "--policy", "contact", "--workers", 2)
        print(f"{megabytes:g} MB of JSON Lines, contact: {run.peak_mb:.0f} MB")
    size = 100 * options.scale
    with (work / "export.json").open("w") as file:
        file.write('{"name": "export", "messages": [{}')
        lines = (line for text in up_to(size, texts) for line in text.splitlines())
        file.writelines("," + json.dumps({"id": at, "text": line}) for at, line in enumerate(lines))
        file.write("]}")
    run = scrub(work / "export.json", "--policy", "contact", "--workers", 2)
    print(f"{size:g} MB of chat lines within one JSON object, contact: {run.peak_mb:.0f} MB")
    size = 50 * options.scale
    with (work / "one.txt").open("w") as file:
        # With an emoji in it, a Python string takes four bytes for every character.
        file.writelines(text + " 🙂\n\n" for text in up_to(size, mixed(options.data)))
    measured(sys.executable, "-c", ONE_RECORD, work / "one.txt")

    def one_record(format: str, policy: str) -> None:
        run = scrub(work / f"one.{format}", "--policy", policy, "--workers", 2)
        print(f"one {size:g} MB record, {format}, {policy}: {run.peak_mb:.0f} MB")

    one_record("txt", "default")
    with ThreadPoolExecutor(2) as threads:  # Each of these keeps one core busy.
        list(threads.map(one_record, ["jsonl", "parquet", "csv"], ["default"] * 2 + ["contact"]))


def kills(options: argparse.Namespace, work: Path) -> None:
    texts = [text for text in texts_of(options.data, "chat_ubuntu_irc") if len(text) < 30_000]
    texts = list(up_to(10 * options.scale, texts))
    write_records(work / "a.jsonl", texts)
    measured(sys.executable, "-c", CONVERT, work / "a.jsonl", work / "a.parquet", work / "a.xlsx")
    (work / "a.txt").write_text("\n\n".join(texts))
    for format in ("jsonl", "parquet", "xlsx", "txt"):
        if format in options.formats:
            kill_twenty_times(work / f"a.{format}", work / f"out.{format}")


def kill_twenty_times(source: Path, output: Path) -> None:
    """Kills the whole run, or only its first process, at random moments."""
    how = ("--policy", "contact", "--workers", 2, "--shard-size", 200_000)
    whole = scrub(source, *how).seconds
    expected = source.with_name(f"clean-{source.name}")
    chance = random.Random(0)
    killed = finished = identical = 0
    while killed < 20 or not output.exists():
        output.unlink(missing_ok=True)
        with subprocess.Popen(scrub_command(source, output, *how), start_new_session=True) as run:
            try:
                run.wait(chance.uniform(0, whole) if killed < 20 else None)
            except subprocess.TimeoutExpired:
                chance.choice([os.kill, os.killpg])(run.pid, signal.SIGKILL)
                killed += 1
        if run.returncode > 0:
            sys.exit("a resumed run failed")
        if output.exists():
            finished += 1
            identical += filecmp.cmp(output, expected, shallow=False)
    print(f"{source.suffix[1:]}: {killed} kills over {finished} jobs, {identical} identical")


if __name__ == "__main__":
    sections = {
        section.__name__.replace("_", "-"): section
        for section in (contact, formats, small_files, scaling, memory, kills)
    }
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("sections", nargs="+", choices=sections)
    parser.add_argument("--datafog", metavar="PYTHON")
    parser.add_argument("--formats", nargs="+", choices=FORMATS, default=FORMATS)
    parser.add_argument("--megabytes", type=float, default=125, help="the size of the scaling job")
    parser.add_argument(
        "--scale", type=float, default=1, help="shrinks memory and kills, to try them"
    )
    arguments = parser.parse_args()
    for package in ("privkit", "privkit_cli"):  # As an install does, and as the peer's is.
        compileall.compile_dir(Path(find_spec(package).origin).parent, quiet=1)
    for name in arguments.sections:
        with tempfile.TemporaryDirectory() as folder:
            print(f"\n{name}", flush=True)
            sections[name](arguments, Path(folder))
