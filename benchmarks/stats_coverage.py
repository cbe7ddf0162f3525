"""How often the 95% bars cover the raw answer, and their noise part the clipped one, at epsilon 1.

    python benchmarks/stats_coverage.py FOLDER

FOLDER holds cdnow.csv.gz, pums.csv, insurance.csv and bank.csv. The clipped answer is worked out
here, apart from privkit's code, from the limits that each run reports.
"""

import argparse
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from stats import private, query_for
from stats_tables import cdnow, generated, one_row


class Exact:
    def __init__(self, frame: pd.DataFrame) -> None:
        self.frame = frame.sort_values(["key", "x"])
        self.x = self.frame["x"].to_numpy()
        self.key = pd.factorize(self.frame["key"])[0]
        self.person = pd.factorize(self.frame.get("person", self.frame.index))[0]

    def weights(self, sizes: np.ndarray, cap: float) -> np.ndarray:
        return (cap / np.maximum(np.bincount(self.person, sizes), cap))[self.person]

    def answer(self, statistic: str, limits: dict[str, Any]) -> np.ndarray:
        x = np.clip(self.x, *limits.get("bounds", (-np.inf, np.inf)))
        weights = np.ones(len(x))
        if "max_rows" in limits:
            weights = self.weights(weights, limits["max_rows"])
        if "max_total" in limits:
            weights = self.weights(np.abs(x), limits["max_total"])
        if centred := limits.get("weighting"):
            weights = self.weights(
                1 + np.abs(x - centred["centre"]) / centred["unit"], centred["cap"]
            )
        count, total, squares = (np.bincount(self.key, weights * x**power) for power in range(3))
        if statistic == "median":
            return x[np.searchsorted(np.cumsum(weights), np.cumsum(count) - count / 2)]
        mean = total / count
        return {"count": count, "sum": total, "mean": mean, "variance": squares / count - mean**2}[
            statistic
        ]


def limits_of(answer: pd.DataFrame) -> dict[str, Any]:
    return next(iter(answer.attrs["limits"].values()), {})


def judged(answer: pd.DataFrame, raw: np.ndarray, clipped: np.ndarray) -> np.ndarray:
    """The table's four columns, for each group."""
    low, high, start, end = answer[["low", "high", "noise_low", "noise_high"]].to_numpy().T
    with np.errstate(all="ignore"):
        wider = np.nan_to_num((high - low) / (end - start), nan=1)
    noise = [(start <= truth) & (truth <= end) for truth in (raw, clipped)]
    return np.array([(low <= raw) & (raw <= high), *noise, wider])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--runs", type=int, default=1000)
    options = parser.parse_args()
    every = ["count", "sum", "mean", "variance", "median"]
    income = one_row(options.data, "pums.csv", "sex", "income")
    charges = one_row(options.data, "insurance.csv", "smoker", "charges")
    calls = one_row(options.data, "bank.csv", "job", "duration")
    cases = [
        ("CDNOW by month, no limits given", cdnow(options.data), {}, every),
        ("amounts rise with activity, no limits given", generated(20_000, 3, rise=0.5), {}, every),
        ("100 people, no limits given", generated(1000, 2), {}, every[:3]),
        ("PUMS income by sex, bounds given", income, {"bounds": (0, 500_000)}, every),
        ("PUMS income by sex, no limits given", income, {}, every[1:]),
        ("insurance charges by smoker, no limits given", charges, {}, every[1:]),
        ("bank calls by job, no limits given", calls, {}, every[1:4]),
    ]
    print(
        "| table | statistic | bar covers raw | noise covers raw | noise covers clipped | wider |"
    )
    print("| --- " * 6 + "|")
    for title, frame, given, statistics in cases:
        table, exact = private(frame), Exact(frame)
        for name in statistics:
            query, raw = query_for(frame, [name], given), exact.answer(name, {})
            answers = (table.query(query) for _ in range(options.runs))
            runs = [
                judged(answer, raw, exact.answer(name, given | limits_of(answer)))
                for answer in answers
                if answer["value"].notna().all()
            ]
            *covered, wider = np.hstack(runs)
            cells = [*(f"{each.mean():.1%}" for each in covered), f"{np.median(wider):.1f}x"]
            print(f"| {title} | {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
