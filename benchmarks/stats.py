"""Private statistics beside OpenDP's Polars API, at epsilon 1.

    python benchmarks/stats.py speed --peer PYTHON
    python benchmarks/stats.py accuracy --peer PYTHON --data FOLDER

PYTHON belongs to an environment with `opendp[polars]`. FOLDER holds cdnow.csv.gz, pums.csv (1,000
rows) and adult.csv.gz. Both tools get the same declared keys. Without --peer, only privkit runs.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from stats_tables import cdnow, generated, one_row

import privkit

GUESSED = {"bounds": (0, 500), "max_rows": 30}
PEER_RUNS = 20


def private(frame: pd.DataFrame) -> "privkit.PrivateTable":
    person = {"unit": "person"} if "person" in frame else {"one_row_per_person": True}
    return privkit.PrivateTable(frame, budget=privkit.Budget("b", 1e6, ledger=":memory:"), **person)


def query_for(frame: pd.DataFrame, statistics: list[str], limits: dict[str, Any]) -> dict[str, Any]:
    asked = {name: True if name == "count" else "x" for name in statistics}
    if statistics == ["count"]:
        limits = {name: limit for name, limit in limits.items() if name != "bounds"}
    return {**asked, **limits, "by": "key", "keys": sorted(frame["key"].unique()), "epsilon": 1}


def run_peer(python: str, frame: pd.DataFrame, **job: Any) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as folder:
        table, file = Path(folder, "table.parquet"), Path(folder, "job.json")
        frame.to_parquet(table)
        keys = sorted(frame["key"].unique().tolist())
        file.write_text(json.dumps({"table": str(table), "rows": len(frame), "keys": keys, **job}))
        script = Path(__file__).with_name("stats_opendp_peer.py")
        done = subprocess.run([python, script, file], stdout=subprocess.PIPE, check=True)
    return json.loads(done.stdout)


def command_seconds(frame: pd.DataFrame) -> float:
    """The whole command on a CSV file, with start-up, and with keys and limits chosen privately."""
    with tempfile.TemporaryDirectory() as folder:
        table, ledger = Path(folder, "table.csv"), str(Path(folder, "ledger"))
        frame.round(2).to_csv(table, index=False)
        privkit.Budget("b", 3, ledger=ledger)
        options = "--budget b --unit person --by key --count --sum x --mean x --epsilon 1"
        command = [sys.executable, "-m", "privkit_cli", "stats", table, *options.split()]
        start = time.perf_counter()
        subprocess.run(
            command, env=os.environ | {"PRIVKIT_LEDGER": ledger}, capture_output=True, check=True
        )
        return time.perf_counter() - start


def seconds(frame: pd.DataFrame, query: dict[str, Any]) -> float:
    start = time.perf_counter()
    private(frame).query(query)
    return time.perf_counter() - start


def speed(peer: str | None) -> None:
    """The better of two runs, from a table in memory to the answer, privkit's loading included."""
    statistics = ["count", "sum", "mean"]
    print("| rows | keys, ids | privkit s | no limits s | OpenDP s | times faster | command s |")
    print("| --- " * 7 + "|")
    for rows in (1000, 10**6, 10**7):
        for strings in (False, True):
            frame = generated(rows, 50, strings=strings)
            given, chosen = (
                min(seconds(frame, query) for query in [query_for(frame, statistics, limits)] * 2)
                for limits in (GUESSED, {})
            )
            cells = [
                f"{rows:,}",
                "strings" if strings else "integers",
                f"{given:.3f}",
                f"{chosen:.3f}",
            ]
            if peer and rows < 10**7:
                done = run_peer(peer, frame, statistics=statistics, timed=True, runs=2, **GUESSED)
                theirs = min(done["seconds"])
                cells += [f"{theirs:.2f}", f"{theirs / given:.1f}", f"{command_seconds(frame):.2f}"]
            print(f"| {' | '.join(cells + [''] * (7 - len(cells)))} |", flush=True)


def error(values: Any, truth: pd.Series) -> str:
    errors = np.array(values, dtype=float) - truth.to_numpy()
    unanswered = np.isnan(errors).mean()
    if unanswered > 0.5:
        return f"{unanswered:.0%} unanswered"
    rmse = float(f"{np.sqrt(np.nanmean(errors**2)):.3g}")
    return f"{rmse:,.8g}" + (f" ({unanswered:.1%} unanswered)" if unanswered else "")


def peer_answers(peer: str, frame: pd.DataFrame, name: str, limits: dict[str, Any]) -> np.ndarray:
    """OpenDP is slow to run, so a small table is copied into more groups, as more trials."""
    copies = max(min(50, 100_000 // len(frame)), 1)
    codes, keys = pd.factorize(frame["key"], sort=True)
    parts = [frame.assign(key=codes + copy * len(keys)) for copy in range(copies)]
    if "person" in frame:
        parts = [part.assign(person=part["person"] * copies + at) for at, part in enumerate(parts)]
    done = run_peer(
        peer, pd.concat(parts), statistics=[name], timed=False, runs=PEER_RUNS, **limits
    )
    return np.array([run[name] for run in done["answers"]], dtype=float).reshape(-1, len(keys))


def accuracy(peer: str | None, data: Path, runs: int) -> None:
    """RMSE against the raw answer, so clipping counts. Each statistic is a query of its own."""
    every = ["count", "sum", "mean", "median"]
    cases = [
        ("CDNOW by month", cdnow(data), GUESSED, every),
        (
            "amounts rise with activity, 100,000 rows",
            generated(10**5, 10, rise=0.5),
            GUESSED,
            every,
        ),
        ("1,000 rows of 100 people", generated(1000, 2), GUESSED, every[:3]),
        (
            "PUMS income by sex, 1,000 rows",
            one_row(data, "pums.csv", "sex", "income"),
            {"bounds": (0, 500_000)},
            every,
        ),
        (
            "PUMS age by sex, 1,000 rows",
            one_row(data, "pums.csv", "sex", "age"),
            {"bounds": (0, 100)},
            every[2:],
        ),
        (
            "Adult age by race",
            one_row(data, "adult.csv.gz", "race", "age"),
            {"bounds": (0, 100)},
            every[2:],
        ),
    ]
    print("| table | statistic | OpenDP, limits given | privkit, the same | privkit, none given |")
    print("| --- " * 5 + "|")
    for title, frame, limits, statistics in cases:
        table = private(frame)
        for name in statistics:
            truth = frame.groupby("key")["x"].agg(name)
            errors = [error(peer_answers(peer, frame, name, limits), truth) if peer else ""]
            count = runs * (3 if len(frame) <= 1000 else 1) // (3 if name == "median" else 1)
            for given in (limits, {}):
                query = query_for(frame, [name], given)
                errors.append(error([table.query(query)["value"] for _ in range(count)], truth))
            print(f"| {title} | {name} | {' | '.join(errors)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["speed", "accuracy"])
    parser.add_argument("--peer")
    parser.add_argument("--data", type=Path)
    parser.add_argument("--runs", type=int, default=300)
    options = parser.parse_args()
    if options.part == "speed":
        speed(options.peer)
    elif options.data is None:
        parser.error("accuracy needs --data")
    else:
        accuracy(options.peer, options.data, options.runs)


if __name__ == "__main__":
    main()
