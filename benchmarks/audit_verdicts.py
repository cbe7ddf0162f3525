"""How often `audit` fails leaky releases and passes independent samples.

python benchmarks/audit_verdicts.py DATA
"""

from collections import Counter
from pathlib import Path

import click
import numpy as np
from audit_releases import mixed, morph, read_table, thirds, with_noise

import privkit

# The rows in each of the original, the holdout and the release.
CASES = (
    ("adult", 500),
    ("bank", 500),
    ("compas", 500),
    ("housing", 500),
    ("insurance", 446),
    ("german", 333),
    ("camel", 320),
    ("xalan", 295),
    ("adult", 4000),
)


@click.command()
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.option("--leaky", default=3, help="Splits for each leaky release.")
@click.option(
    "--fresh", default=25, help="Splits for the independent sample; a fifth on large cases."
)
@click.option("--seed", default=1000)
def main(data: Path, leaky: int, fresh: int, seed: int) -> None:
    print("| Table | Rows | Copy | 1% noise | MORPH | 5% real rows | Independent sample |")
    print("| --- " * 7 + "|")
    for name, rows in CASES:
        table = read_table(data, name)
        verdicts = [Counter[str]() for _ in range(5)]
        for split in range(max(leaky, fresh if rows <= 1000 else fresh // 5)):
            rng = np.random.default_rng(seed + split)
            original, holdout, sample = thirds(table, rows, seed + split)
            releases = {4: sample}
            if split < (leaky if rows <= 1000 else 1):
                leaks = (
                    original,
                    with_noise(original, rng),
                    morph(original, rng),
                    mixed(original, sample, 0.05),
                )
                releases |= dict(enumerate(leaks))
            for place, release in releases.items():
                shuffled = release.sample(frac=1, random_state=rng)
                report = privkit.audit(
                    original, shuffled, holdout=holdout, target=table.columns[-1]
                )
                verdicts[place][report.verdict] += 1
        cells = [
            ", ".join(f"{n} {verdict}" for verdict, n in found.most_common()) for found in verdicts
        ]
        print(f"| {name} | {rows:,} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
