"""The inputs of fronts.py. Each function writes one of a given size at a path."""

import gzip
import json
import random
from collections.abc import Callable
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from faker import Faker

LOCALES = ("ru_RU", "el_GR", "ar_AA", "hi_IN", "zh_CN", "ja_JP")


@cache
def _prose(data: Path) -> str:
    texts = []
    for corpus in ("clinical", "legal_echr"):
        with gzip.open(data / "unlabelled" / f"{corpus}.jsonl.gz", "rt") as lines:
            texts += [json.loads(line)["text"] for line in lines]
    random.Random(0).shuffle(texts)
    return "\n\n".join(texts)


def _snippets(data: Path, count: int, length: int) -> list[str]:
    return [_prose(data)[at * length : (at + 1) * length] for at in range(count)]


def _write_records(path: Path, texts: list[str]) -> None:
    path.write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))


def short_strings(data: Path, path: Path, count: int) -> None:
    _write_records(path, _snippets(data, count, 100))


def long_document(data: Path, path: Path, characters: int) -> None:
    path.write_text(_prose(data)[:characters])


def small_files(data: Path, path: Path, count: int) -> None:
    path.mkdir()
    for number, text in enumerate(_snippets(data, count, 300)):
        (path / f"{number}.txt").write_text(text)


def other_scripts(data: Path, path: Path, count: int) -> None:
    Faker.seed(0)
    fakers = [Faker(locale) for locale in LOCALES] * (count // len(LOCALES) + 1)
    _write_records(path, [f"{f.text(120)} {f.name()}, {f.phone_number()}" for f in fakers[:count]])


def few_values(data: Path, path: Path, cells: int) -> None:
    """Five columns of 40 distinct values each."""
    Faker.seed(0)
    fake, draw = Faker(), np.random.default_rng(0)
    makers = {
        "agent": fake.name,
        "city": fake.city,
        "job": fake.job,
        "colour": fake.color_name,
        "remark": fake.catch_phrase,
    }
    pd.DataFrame(
        {
            name: draw.choice([make() for _ in range(40)], cells // 5)
            for name, make in makers.items()
        }
    ).to_csv(path, index=False)


def wide_table(data: Path, path: Path, rows: int) -> None:
    """200 columns: a name, an email, a class, and measurements, counts, codes and answers."""
    Faker.seed(0)
    fake, draw = Faker(), np.random.default_rng(0)
    trait = draw.normal(size=rows)
    kinds: dict[str, Callable[[], object]] = {
        "level": lambda: (50 + 5 * trait + 10 * draw.normal(size=rows)).round(2),
        "visits": lambda: draw.poisson(4, rows),
        "item": lambda: draw.choice([f"K{n}" for n in range(12)], rows),
        "q": lambda: draw.choice(["yes", "no", "unsure", ""], rows),
    }
    columns = {f"{kind}_{n}": make() for n in range(50) for kind, make in kinds.items()}
    pd.DataFrame(
        {
            "full_name": [f"{fake.first_name()} {fake.last_name()}" for _ in range(rows)],
            "email": [f"{fake.user_name()}{n}@example.org" for n in range(rows)],
            "left": np.where(trait + draw.normal(size=rows) > 0, "yes", "no"),
            **dict(list(columns.items())[:197]),
        }
    ).to_csv(path, index=False)
