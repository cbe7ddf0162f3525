"""Whether a pool of nine PROMISE projects predicts the tenth's defects as their raw rows do.

    python benchmarks/share_pool.py DATA [--runs 4]

Each owner's file goes through `share(..., into=POOL)`, check included, in a random order. The
baseline ranks classes by lines of code, and needs no training data at all.
"""

import argparse
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from share_tables import PROMISE, read_table
from sklearn.metrics import roc_auc_score

import privkit
from privkit.auditing.utility import predict

TARGET = "defective"


def pools_without_each(
    owners: Sequence[Path], folder: Path, rng: np.random.Generator
) -> Iterator[tuple[str, pd.DataFrame]]:
    """For each owner, the pool in `folder` once all the others have added to it.

    Pools that begin with the same owners share those turns, which takes 34 turns and not 90.
    """
    if len(owners) == 1:
        yield owners[0].stem, pd.read_csv(folder / "pool.csv")
        return
    halves = owners[::2], owners[1::2]
    for adding, waiting in (halves, halves[::-1]):
        with tempfile.TemporaryDirectory() as name:
            copy = Path(shutil.copytree(folder, name, dirs_exist_ok=True))
            for owner in adding:
                seed = int(rng.integers(2**31))
                privkit.share(owner, target=TARGET, into=copy / "pool.csv", seed=seed)
            yield from pools_without_each(waiting, copy, rng)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--runs", type=int, default=4)
    arguments = parser.parse_args()
    tables = {name: read_table(arguments.data, name) for name in PROMISE}
    found = []
    for run in range(arguments.runs):
        rng = np.random.default_rng(100 + run)
        owners = [arguments.data / "tables" / f"{name}.csv" for name in rng.permutation(PROMISE)]
        with tempfile.TemporaryDirectory() as empty:
            for name, pool in pools_without_each(owners, Path(empty), rng):
                found.append((run, name, predict(pool, tables[name], TARGET).score(), len(pool)))
    pools = pd.DataFrame(found, columns=["run", "name", "score", "rows"])

    print(f"| Project | Raw rows | Pool | Size only | Pool's share of rows |\n{'| --- ' * 5}|")
    figures = []
    for name, test in tables.items():
        raw = pd.concat([table for other, table in tables.items() if other != name])
        pool = pools[pools["name"] == name]
        by_size = roc_auc_score(test[TARGET], test["loc"])
        by_raw = predict(raw, test, TARGET).score() or 0.5
        figures.append([by_raw, pool["score"].mean(), by_size, pool["rows"].mean() / len(raw)])
        print("| {} | {:.3f} | {:.3f} | {:.3f} | {:.0%} |".format(name, *figures[-1]))
    print("| mean | {:.3f} | {:.3f} | {:.3f} | {:.0%} |".format(*np.mean(figures, axis=0)))
    print("\nThe pool in each run:", *pools.groupby("run")["score"].mean().round(3))


if __name__ == "__main__":
    main()
