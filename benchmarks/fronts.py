"""Every feature through every front, at one size and at ten times that size. Linux only.

python benchmarks/fronts.py DATA [WORD]...

DATA is as for batch.py. Words choose the rows whose names hold them. All runs share one core.
"""

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import fronts_inputs as inputs
import httpx2 as httpx
from service import started
from service_load import TOKEN

# A child's peak memory starts from its parent's, so each is started by a small process.
LAUNCHER = """
import os, subprocess, sys, time
began = time.perf_counter()
_, status, usage = os.wait4(subprocess.Popen(sys.argv[1:]).pid, 0)
print(time.perf_counter() - began, usage.ru_maxrss / 976.6, os.waitstatus_to_exitcode(status))
"""
PYTHON = """
import pandas as pd, privkit, pathlib, sys, time
IN, OUT = sys.argv[1:]
def read(path):
    if path.endswith(".txt"):
        return pathlib.Path(path).read_text()
    return pd.read_csv(path) if path.endswith(".csv") else pd.read_json(path, lines=True)
data = read(IN) if "." in pathlib.Path(IN).name else None
privkit.scrub("Ana Voss, +1 202 555 0143")
{before}
began = time.perf_counter()
{call}
print(time.perf_counter() - began)
"""
Http = Callable[[httpx.Client, Path], object]


class Shape(NamedTuple):
    name: str
    write: Callable[[Path, Path, int], None]
    suffix: str
    size: int


class Row(NamedTuple):
    """`needs` is a command whose output, MADE, the row reads."""

    feature: str
    shape: Shape
    command: str | None
    python: str
    http: Http | None = None
    needs: str | None = None
    before: str = ""


def job(kind: str, **fields: str) -> Http:
    def run(client: httpx.Client, path: Path) -> bytes:
        reply = client.post(f"/v1/jobs/{kind}", files={"file": path.open("rb")}, data=fields)
        address = f"/v1/jobs/{reply.raise_for_status().json()['id']}"
        while client.get(address).json()["state"] in ("queued", "running"):
            time.sleep(0.1)
        return client.get(f"{address}/result").raise_for_status().content

    return run


def each_text(route: str) -> Http:
    def run(client: httpx.Client, path: Path) -> None:
        for line in path.read_text().splitlines():
            client.post(route, json=json.loads(line)).raise_for_status()

    return run


def all_records(route: str) -> Http:
    def run(client: httpx.Client, path: Path) -> None:
        records = list(map(json.loads, path.read_text().splitlines()))
        for first in range(0, len(records), 1000):
            client.post(route, json={"records": records[first : first + 1000]}).raise_for_status()

    return run


def query(client: httpx.Client, path: Path) -> None:
    body = {"mean": "level_0", "by": "left", "epsilon": 1}
    client.post(f"/v1/tables/{path.stem}/query", json=body).raise_for_status()


STRINGS = Shape("strings of 100 characters", inputs.short_strings, ".jsonl", 500)
WIDE = Shape("rows of 200 columns", inputs.wide_table, ".csv", 1_000)
CELLS = Shape("cells of few values", inputs.few_values, ".csv", 100_000)
LONG = Shape("characters in one document", inputs.long_document, ".txt", 300_000)
SCRIPTS = Shape("records in six other scripts", inputs.other_scripts, ".jsonl", 1_000)
FILES = Shape("small files", inputs.small_files, "", 1_000)

SCRUB = "scrub IN -o OUT"
SHARE = "share IN --target left -o"
ROWS = [
    Row(
        "scrub, one at a time",
        STRINGS,
        None,
        "list(map(privkit.scrub, data.text))",
        each_text("/v1/scrub"),
    ),
    *(
        Row("scrub", shape, SCRUB, "privkit.scrub(data)", job("scrub"))
        for shape in (WIDE, CELLS, LONG, SCRIPTS)
    ),
    Row("scrub", FILES, SCRUB, "privkit.scrub_files(IN, OUT)"),
    Row(
        "scrub with fakes", WIDE, f"{SCRUB} --operator fake", "privkit.scrub(data, operator='fake')"
    ),
    Row("detect", STRINGS, "detect IN", "privkit.detect(data)", all_records("/v1/detect")),
    Row("detect", CELLS, "detect IN", "privkit.detect(data)"),
    Row("scan", WIDE, "scan IN", "privkit.scan(IN)"),
    Row(
        "restore",
        CELLS,
        "restore MADE -o OUT",
        "privkit.restore(made)",
        needs="scrub IN --operator encrypt -o",
    ),
    Row(
        "stats",
        WIDE._replace(size=5_000),
        "stats IN --budget b --one-row-per-person --mean level_0 --by left --epsilon 1",
        "privkit.PrivateTable(data, one_row_per_person=True, budget=privkit.Budget('b'))"
        ".mean('level_0', by='left', epsilon=1)",
        query,
        before="privkit.PrivateTable",
    ),
    Row(
        "share",
        WIDE,
        f"{SHARE} OUT",
        "privkit.share(data, target='left')",
        job("share", target="left"),
        before="privkit.share",
    ),
    Row(
        "audit",
        WIDE,
        "audit IN MADE --target left",
        "privkit.audit(data, made, target='left')",
        needs=SHARE,
        before="privkit.audit",
    ),
    Row(
        "envelope",
        WIDE,
        "envelope MADE IN --target left",
        "privkit.envelope(made, data, target='left')",
        needs=SHARE,
        before="privkit.envelope",
    ),
]


def launched(*command: object) -> list[str]:
    """The last words that a command prints, then its seconds and its peak in MB."""
    run = [sys.executable, "-c", LAUNCHER, sys.executable, *map(str, command)]
    done = subprocess.run(run, capture_output=True, text=True, check=True)
    *words, status = done.stdout[-200:].split()
    if status not in ("0", "3"):  # An audit without a holdout is inconclusive.
        sys.exit(done.stderr)
    return words


def privkit(command: str, **paths: Path) -> list[str]:
    return launched("-m", "privkit_cli", *(paths.get(word, word) for word in command.split()))


def measure(row: Row, path: Path, client: httpx.Client) -> list[tuple[float, ...] | None]:
    """Seconds and MB through the command and Python, and seconds through HTTP."""
    made = path.with_name(f"{(row.needs or '-').split()[0]}-{path.name}")
    if row.needs and not made.exists():
        privkit(f"{row.needs} MADE", IN=path, MADE=made)
    with TemporaryDirectory() as folder:
        first, second = (Path(folder, name + path.suffix) for name in "ab")
        command = row.command and privkit(row.command, IN=path, OUT=first, MADE=made)
        before = row.before + (f"\nmade = read({str(made)!r})" if row.needs else "")
        python = launched("-c", PYTHON.format(before=before, call=row.python), path, second)
    began = time.perf_counter()
    if row.http:
        row.http(client, path)
    return [
        (float(command[-2]), float(command[-1])) if command else None,
        (float(python[-3]), float(python[-1])),
        (time.perf_counter() - began,) if row.http else None,
    ]


def cell(small: tuple[float, ...] | None, large: tuple[float, ...] | None) -> str:
    if not small or not large:
        return ""
    seconds = f"{small[0]:.2f} → {large[0]:.2f} s"
    return f"{seconds}, {small[1]:.0f} → {large[1]:.0f} MB" if small[1:] else seconds


def main(data: Path, words: list[str], work: Path) -> None:
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    os.environ.update(PRIVKIT_LEDGER=str(work / "ledger"), PRIVKIT_KEY=os.urandom(32).hex())
    privkit("budget create b --epsilon 100")
    rows = [row for row in ROWS if all(w in f"{row.feature} {row.shape.name}" for w in words)]
    paths: dict[Shape, list[Path]] = {row.shape: [] for row in rows}
    for shape, both in paths.items():
        for size in (shape.size, 10 * shape.size):
            both.append(work / f"{shape.write.__name__}_{size}{shape.suffix}")
            shape.write(data, both[-1], size)
    table = {"one_row_per_person": True, "budget": "b", "columns": ["left", "level_0"]}
    tables = {
        p.stem: {"path": str(p), **table} for r in rows if r.http is query for p in paths[r.shape]
    }
    (config := work / "service.yaml").write_text(json.dumps({"version": 1, "tables": tables}))
    with started("privkit", 1, "--config", str(config)) as (port, _):
        headers = {"Authorization": f"Bearer {TOKEN}"}
        client = httpx.Client(
            base_url=f"http://127.0.0.1:{port}", headers=headers, timeout=600, trust_env=False
        )
        client.post("/v1/scrub", json={"text": "Ana Voss"})
        print("| Feature | Input | Command | Python | HTTP |\n| --- | --- | --- | --- | --- |")
        for row in rows:
            cells = map(cell, *(measure(row, path, client) for path in paths[row.shape]))
            sizes = f"{row.shape.size:,} → {10 * row.shape.size:,} {row.shape.name}"
            print(f"| {row.feature} | {sizes} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]), sys.argv[2:], Path(scratch))
