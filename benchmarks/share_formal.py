"""The formal mode on Adult at epsilon 1, beside the real rows and OpenDP's MST.

    python benchmarks/share_formal.py DATA [--mst-python PYTHON] [--mst-seconds 600]

PYTHON is an environment with `opendp[mbi]` and pandas.
Models train on releases of 80% of the rows and are scored on the rest.
Declared ranges and categories are the table's own, taken to be public.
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
from share_tables import read_table

import privkit
from privkit.auditing.columns import column_kind
from privkit.auditing.utility import predict

TARGET = "income"
DELTA = 1e-8
RUNS = 10


def schema_of(table: pd.DataFrame, *, declared: bool) -> dict[str, Any]:
    columns: dict[Any, Any] = {name: {"type": column_kind(cells)} for name, cells in table.items()}
    for name, details in columns.items() if declared else ():
        if details["type"] == "category":
            details["categories"] = sorted(table[name].dropna().unique())
        else:
            details["range"] = [int(table[name].min()), int(table[name].max())]
    return {"columns": columns}


def timed(command: list[Any], limit: float | None = None) -> float:
    start = time.perf_counter()
    subprocess.run(command, check=True, timeout=limit, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--mst-python")
    parser.add_argument("--mst-seconds", type=float, default=600)
    parser.add_argument("--runs", type=int, default=RUNS)
    arguments = parser.parse_args()
    adult = read_table(arguments.data, "adult")
    members = adult.sample(frac=0.8, random_state=100)
    holdout = adult.drop(members.index)

    def score(release: pd.DataFrame) -> float:
        return predict(release, holdout, TARGET).score() or 0.5

    print("| Release | AUC, mean | worst |\n| --- | --- | --- |")
    print(f"| real rows | {score(members):.3f} | |")
    settings = {
        "ranges and categories declared": (True, DELTA),
        "the same, pure budget": (True, 0),
        "only types declared": (False, DELTA),
    }
    for name, (declared, delta) in settings.items() if arguments.runs else ():
        scores = []
        for _ in range(arguments.runs):
            release = privkit.share(
                members,
                target=TARGET,
                one_row_per_person=True,
                epsilon=1,
                budget=privkit.Budget("adult", epsilon=1, delta=delta, ledger=":memory:"),
                schema=schema_of(adult, declared=declared),
            )
            scores.append(score(release.data))
        print(f"| {name} | {np.mean(scores):.3f} | {min(scores):.3f} |", flush=True)

    with tempfile.TemporaryDirectory() as folder:
        source, schema, output = (Path(folder, name) for name in ("in.csv", "s.json", "out.csv"))
        schema.write_text(json.dumps(schema_of(adult, declared=True)))
        os.environ["PRIVKIT_LEDGER"] = str(Path(folder, "ledger.sqlite"))
        privkit.Budget("adult", epsilon=1)
        adult.to_csv(source, index=False)
        options = f"--target {TARGET} --one-row-per-person --epsilon 1 --budget adult --schema"
        seconds = timed(
            [sys.executable, "-m", "privkit_cli", "share", source, *options.split(), schema]
        )
        print(f"\nThe command on all {len(adult):,} rows: {seconds:.1f} s", flush=True)
        if arguments.mst_python:
            members.to_csv(source, index=False)
            peer = Path(__file__).with_name("share_mst_peer.py")
            try:
                command = [arguments.mst_python, peer, source, schema, output]
                seconds = timed(command, arguments.mst_seconds)
                print(f"MST: AUC {score(pd.read_csv(output)):.3f} in {seconds:.0f} s")
            except subprocess.TimeoutExpired:
                print(f"MST did not finish in {arguments.mst_seconds:.0f} s")


if __name__ == "__main__":
    main()
