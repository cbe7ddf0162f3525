"""How right and how quick the text audit is, on the dev splits of labelled corpora.

python benchmarks/audit_text.py DATA
"""

import csv
import gzip
import json
import tempfile
import time
from itertools import islice
from pathlib import Path
from typing import Any

import click

import privkit
from privkit.auditing.words import words_of

CORPORA = ("uner_ewt", "wnut17", "btc", "tweebank", "tab", "crossner")
NAMES = ("PERSON", "USERNAME", "LOCATION")
Spans = list[tuple[int, int]]


@click.command()
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.option("--records", default=700, help="The most records of each corpus.")
def main(data: Path, records: int) -> None:
    print(
        "| Corpus | Unscrubbed | Default scrub | Certain: labelled | In doubt: labelled "
        "| Names left: listed | Labelled names gone too | Listed words denied | kB/s |"
    )
    print("| --- " * 9 + "|")
    privkit.audit(["Ana Voss wrote."], ["<PERSON> wrote."])  # Loads the models.
    for corpus in CORPORA:
        with gzip.open(data / "text" / corpus / "dev.jsonl.gz", "rt") as lines:
            documents = [json.loads(line) for line in islice(lines, records)]
        print(f"| {corpus} | {' | '.join(_measure(documents))} |", flush=True)


def _measure(documents: list[dict[str, Any]]) -> list[str]:
    texts = [document["text"] for document in documents]
    labelled = [
        [(s["start"], s["end"]) for s in document["spans"] if s["label"] in NAMES]
        for document in documents
    ]
    found = [[(span.start, span.end) for span in privkit.detect(text)] for text in texts]
    scrubbed = privkit.scrub(texts)
    start = time.process_time()
    verdict, listed = _audit(texts, scrubbed)
    speed = sum(map(len, texts)) / 1000 / (time.process_time() - start)

    def words(row: int, spans: Spans) -> set[str]:
        return {word.lower() for a, b in spans for word in words_of(texts[row][a:b])}

    flagged = [(int(one["row"]) - 1, set(words_of(one["words"].lower())), one) for one in listed]
    precision = [
        [
            bool(seen & words(row, labelled[row]))
            for row, seen, one in flagged
            if one["certain"] == kind
        ]
        for kind in ("true", "false")
    ]
    recall = [
        any(row == other and seen & words(row, [(a, b)]) for other, seen, _ in flagged)
        for row, spans in enumerate(labelled)
        for a, b in spans
        if all(end <= a or b <= begin for begin, end in found[row])
    ]
    complete = [_masked(*parts) for parts in zip(texts, found, labelled, strict=True)]
    denied = privkit.scrub(texts, policy={"deny": {"PERSON": [one["words"] for one in listed]}})
    return [
        _audit(texts, texts)[0],
        verdict,
        *(f"{sum(hits)} of {len(hits)}" for hits in (*precision, recall)),
        _audit(texts, complete)[0],
        _audit(texts, denied)[0],
        f"{speed:.0f}",
    ]


def _audit(texts: list[str], release: list[str]) -> tuple[str, list[dict[str, str]]]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "survivors.csv")
        report = privkit.audit(texts, release, survivors=path)
        with path.open(newline="", encoding="utf-8") as file:
            return report.verdict, list(csv.DictReader(file))


def _masked(text: str, *groups: Spans) -> str:
    characters = list(text)
    for start, end in (span for spans in groups for span in spans):
        characters[start:end] = "*" * (end - start)
    return "".join(characters)


if __name__ == "__main__":
    main()
