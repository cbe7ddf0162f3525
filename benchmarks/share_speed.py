"""Time and peak memory of `privkit share`, from CSV to CSV with the check, as tables grow.

    python benchmarks/share_speed.py DATA [--rows 10000,100000,1000000] [--target COLUMN|none]

The tables are Adult's 15 columns, resampled with each number jittered so that rows do not repeat.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd


def write_table(adult: pd.DataFrame, rows: int, path: Path) -> None:
    rng = np.random.default_rng(0)
    table = adult.iloc[rng.integers(len(adult), size=rows)].reset_index(drop=True)
    for name in ("age", "fnlwgt", "capital_gain", "capital_loss", "hours_per_week"):
        table[name] = (table[name] * rng.lognormal(0, 0.1, rows)).round().astype(int)
    table.to_csv(path, index=False)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--rows", default="10000,100000,1000000")
    parser.add_argument("--target", default="income")
    arguments = parser.parse_args()
    adult = pd.read_csv(arguments.data / "tables" / "adult.csv.gz", dtype_backend="pyarrow")
    print("| Rows | Seconds | CPU seconds | Peak memory |\n| --- | --- | --- | --- |")
    with tempfile.TemporaryDirectory() as folder:
        source, output = Path(folder, "in.csv"), Path(folder, "out.csv")
        for rows in map(int, arguments.rows.split(",")):
            write_table(adult, rows, source)
            options = ["-o", str(output), "--force"]
            options += [] if arguments.target == "none" else ["--target", arguments.target]
            start = time.perf_counter()
            process = subprocess.Popen(
                [sys.executable, "-m", "privkit_cli", "share", source, *options]
            )
            _, status, usage = os.wait4(process.pid, 0)
            seconds, cpu = time.perf_counter() - start, usage.ru_utime + usage.ru_stime
            if status:
                sys.exit("privkit share failed")
            print(f"| {rows:,} | {seconds:.1f} | {cpu:.1f} | {usage.ru_maxrss / 2**20:.2f} GB |")


if __name__ == "__main__":
    main()
