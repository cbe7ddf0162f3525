"""What each operator costs on name-heavy text, and what presidio-anonymizer's cost.

python benchmarks/operators.py DATA
"""

import argparse
import gzip
import json
import os
import random
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from fake_merges import email, real_names

from privkit import Scrubber, Span, Vault
from privkit.scrubbing import OPERATOR_NAMES

BATCH = 1000
ROWS = 10_000
PRESIDIO = {
    "label": ("replace", {}),
    "redact": ("redact", {}),
    "mask": ("mask", {"masking_char": "*", "chars_to_mask": 999, "from_end": False}),
    "hash": ("hash", {}),
    "encrypt": ("encrypt", {"key": "0123456789abcdef"}),
}


def name_heavy_texts(data: Path, size: int) -> list[str]:
    """The training sentences with the most names of people for their length."""
    density = {}
    for path in sorted(data.glob("text/*/train.jsonl.gz")):
        with gzip.open(path) as lines:
            for record in map(json.loads, lines):
                people = sum(span["label"] == "PERSON" for span in record["spans"])
                if len(record["text"]) >= 60:
                    density[record["text"]] = people / len(record["text"])
    texts, total = [], 0
    for text in sorted(density, key=density.__getitem__, reverse=True):
        if (total := total + len(text)) > size:
            break
        texts.append(text)
    return texts


def seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def name_table(data: Path, rows: int) -> list[dict[str, str]]:
    """Only names and emails, nearly all distinct. Their headers spare the model its work."""
    rng, (firsts, lasts) = random.Random(0), real_names(data)
    names = [f"{rng.choice(firsts)} {rng.choice(lasts)}" for _ in range(rows)]
    return [{"full_name": name, "email": email(rng, name, lasts)} for name in names]


def whole_run(records: list[dict[str, str]], operator: str, has_vault: bool) -> float:
    """A new key each time, so that no stand-in is remembered from an earlier run."""
    key, vault = os.urandom(32), Vault() if has_vault else None
    rules = {"subject": "n", "column_rules": {"n": "keep"}, "date_order": "mdy"}
    scrubber = Scrubber(operator=operator, key=key, **rules)
    scrubber.load()
    numbered = [{"n": n, **record} for n, record in enumerate(records)]
    batches = [numbered[start : start + BATCH] for start in range(0, len(numbered), BATCH)]
    return seconds(lambda: [scrubber.scrub(batch, vault=vault) for batch in batches])


def best_times(records: list[dict[str, str]], repeats: int) -> dict[str, float]:
    runs = {name: (name, False) for name in OPERATOR_NAMES}
    runs |= {f"{name}, into a vault": (name, True) for name in ("number", "fake")}
    rounds = [
        {name: whole_run(records, *run) for name, run in runs.items()} for _ in range(repeats)
    ]
    return {name: min(times[name] for times in rounds) for name in runs}


def replacing_alone(
    texts: list[str], found: list[list[Span]], operator: str
) -> tuple[float, float]:
    """Seconds to replace the same spans: privkit's, and presidio-anonymizer's."""
    from presidio_anonymizer import AnonymizerEngine, OperatorConfig, RecognizerResult

    replace = Scrubber(operator=operator, key=os.urandom(32)).replacer()
    results = [[RecognizerResult(s.label, s.start, s.end, s.score) for s in f] for f in found]
    anonymize = partial(
        AnonymizerEngine().anonymize, operators={"DEFAULT": OperatorConfig(*PRESIDIO[operator])}
    )
    return (
        seconds(lambda: list(map(replace, texts, found))),
        seconds(lambda: list(map(anonymize, texts, results))),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds text/*/train.jsonl.gz")
    parser.add_argument("--size", type=int, default=400_000, help="characters of text")
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()

    texts = name_heavy_texts(options.data, options.size)
    found = Scrubber().detect(texts)
    size, spans = sum(len(text.encode()) for text in texts), sum(map(len, found))
    print(f"{len(texts):,} texts, {size:,} bytes, a span every {size / spans:.0f} bytes\n")

    prose = best_times([{"text": text} for text in texts], options.repeats)
    table = best_times(name_table(options.data, ROWS), options.repeats)
    print("| Operator | Text, KB/s | Lost | Table, rows/s | Lost |\n|" + " --- |" * 5)
    for name, took in prose.items():
        print(
            f"| {name} | {size / took / 1000:.0f} | {1 - prose['label'] / took:.0%} "
            f"| {ROWS / table[name]:,.0f} | {1 - table['label'] / table[name]:.0%} |"
        )

    print("\n| µs to replace a span | privkit | presidio-anonymizer |\n| --- | --- | --- |")
    for name in PRESIDIO:
        ours, theirs = (took / spans * 1e6 for took in replacing_alone(texts, found, name))
        print(f"| {name} | {ours:.1f} | {theirs:.1f} |")


if __name__ == "__main__":
    main()
