"""Utility and membership risk of `privkit.share`, with default options, beside three peers.

    python benchmarks/share_tables.py DATA [--tables adult,ant] [--results FILE]

Each table in DATA/tables is split into members and a holdout several times. Gradient boosting is
trained on a release of the members and scored on the holdout, and all of `audit`'s membership
tests are pooled over the splits. `--results` keeps what was measured, so that a run can resume.
"""

import argparse
import json
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats
from share_peers import PEERS

import privkit
from privkit.auditing.columns import is_classification
from privkit.auditing.membership import measure_membership
from privkit.auditing.trials import run_trial
from privkit.auditing.utility import predict
from privkit.formats.frames import read_frame

PROMISE = [
    "ant",
    "camel",
    "ivy",
    "jedit",
    "lucene",
    "poi",
    "synapse",
    "velocity",
    "xalan",
    "xerces",
]
TABLES = ["adult", "bank", "compas", "diabetes", "german", "housing", "insurance", "pums", *PROMISE]
MOST_MEMBERS = 8000
SPLITS = 5

Method = Callable[[pd.DataFrame, np.random.Generator], pd.DataFrame]
Results = dict[str, dict[str, dict[str, Any]]]


def read_table(data: Path, name: str) -> pd.DataFrame:
    return read_frame(next((data / "tables").glob(f"{name}.csv*")))[0]


def shared(frame: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    return privkit.share(frame, target=frame.columns[-1], seed=int(rng.integers(2**31))).data


def halves(table: pd.DataFrame, seed: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A random split that halves each class."""
    table = table.sample(frac=1, random_state=seed)
    if is_classification(table.iloc[:, -1]):
        table = table.sort_values(table.columns[-1], kind="stable")
    return table.iloc[::2], table.iloc[1::2]


def measure(table: pd.DataFrame, method: Method | None) -> dict[str, Any]:
    """With no method, the score of the real rows."""
    table = table.sample(min(len(table), 2 * MOST_MEMBERS), random_state=100)
    target, scores, trials = table.columns[-1], {}, []
    for seed in range(100, 100 + SPLITS):
        members, holdout = halves(table, seed)
        try:
            release = method(members, np.random.default_rng(seed)) if method else members
        except privkit.PrivacyError:
            continue
        scores[str(seed)] = predict(release, holdout, target).score()
        if method:
            trials.append(run_trial(members, holdout, release, target=target, seed=seed))
    found: dict[str, Any] = {"scores": scores}
    if trials:
        risk = measure_membership(trials)
        found |= {"membership": risk.auc.value, "caught": risk.caught.value}
        found["margin"] = risk.auc.margin
    return found


def losses(found: dict[str, Any], beside: dict[str, Any]) -> np.ndarray:
    """How far a method's score is below another's, on each split that both have."""
    splits = found["scores"].keys() & beside["scores"].keys()
    return np.array([beside["scores"][split] - found["scores"][split] for split in splits])


def spread(losses: np.ndarray) -> float:
    """Half the width of a 90% interval for their mean."""
    return float(stats.t.ppf(0.95, len(losses) - 1) * stats.sem(losses))


def remarks(found: dict[str, dict[str, Any]]) -> Iterator[str]:
    ours = found["privkit"]
    if refused := SPLITS - len(ours["scores"]):
        yield f"privkit refused {refused} of {SPLITS} splits"
    for peer in PEERS:
        behind, riskier = losses(ours, found[peer]), ours["membership"] - found[peer]["membership"]
        if behind.mean() > 0 and riskier > 0:
            margin = np.hypot(ours["margin"], found[peer]["margin"])
            yield (
                f"{peer} is better on both utility (by {behind.mean():.3f} ± {spread(behind):.3f}) "
                f"and risk (by {riskier:.3f} ± {margin:.3f})"
            )


def print_results(results: Results, methods: list[str]) -> None:
    def figures(table: str, method: str) -> list[float]:
        found = results[table][method]
        return [losses(found, results[table]["real"]).mean(), found["membership"], found["caught"]]

    def row(name: str, real: str, tables: list[str], margins: str = "") -> None:
        means = (
            np.mean([figures(table, method) for table in tables], axis=0) for method in methods
        )
        cells = (f"{loss:.3f} / {auc:.3f} / {caught:.1%}" for loss, auc, caught in means)
        print(f"| {name} | {real} | {' | '.join(cells)} | {margins} |")

    print("Loss of AUC or R² / membership AUC / members caught at 1% false alarms.")
    print("The last column is half the 90% interval of privkit's first two figures.\n")
    print(f"| Table | Real rows | {' | '.join(methods)} | ± |\n{'| --- ' * (len(methods) + 3)}|")
    for table, found in results.items():
        real, ours = found["real"], found["privkit"]
        margins = f"{spread(losses(ours, real)):.3f} / {ours['margin']:.3f}"
        row(table, f"{np.mean(list(real['scores'].values())):.3f}", [table], margins)
    if others := [table for table in results if table != "adult"]:
        row("mean without adult", "", others)
    for table, found in results.items():
        for remark in remarks(found):
            print(f"{table}: {remark}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--tables", default=",".join(TABLES))
    parser.add_argument("--results", type=Path)
    arguments = parser.parse_args()
    saved = arguments.results
    results: Results = json.loads(saved.read_text()) if saved and saved.exists() else {}
    methods: dict[str, Method | None] = {"real": None, "privkit": shared, **PEERS}
    for name in arguments.tables.split(","):
        table, found = read_table(arguments.data, name), results.setdefault(name, {})
        for label, method in methods.items():
            if label not in found:
                found[label] = measure(table, method)
            if saved:
                saved.write_text(json.dumps(results))
    print_results(results, list(methods)[1:])


if __name__ == "__main__":
    main()
