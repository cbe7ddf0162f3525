"""Cells for the columns that do not go through the method: fakes, and scrubbed text."""

import re
from collections.abc import Hashable
from hashlib import blake2b
from typing import Literal

import numpy as np
import pandas as pd
from pandas.api import types

from privkit.auditing.columns import Integers
from privkit.auditing.identifiers import ROW_KEY
from privkit.scrubbing import Scrubber
from privkit.scrubbing.fakes.unrelated import unrelated_fakes
from privkit.sharing.dealing import turns
from privkit.sharing.prototypes import Prototypes

_MOST_FAKES = 20_000
_MOST_DIGITS = 15


def fakes(real: pd.Series, label: str, count: int, k: int, rng: np.random.Generator) -> pd.Series:
    """Cells that owe nothing to any real one but the column's type and its share of gaps."""
    # Fakes show a generator's raw output, so theirs must not lead back to the one that dealt.
    rng = np.random.default_rng(int.from_bytes(blake2b(rng.bytes(32)).digest()))
    present = real.dropna()
    if types.is_numeric_dtype(real.dtype):
        cells = _numbers(present, count, rng)
    elif label in ("ID", ROW_KEY):
        digits = np.char.zfill(rng.choice(10**12, count, replace=False).astype(str), 12)
        cells = pd.Series(digits, dtype="string").radd("X")
    else:
        cells = _words(present, label, count, rng)
    if len(real) - len(present) >= k:
        cells = cells.mask(rng.random(count) >= len(present) / len(real))
    return cells


def _numbers(real: pd.Series, count: int, rng: np.random.Generator) -> pd.Series:
    """Distinct numbers, none of them real, about as long as the real ones."""
    usual = len(str(int(abs(real.median())))) if len(real) else 0
    # With ten numbers to spare for each real one, which ones are avoided does not show.
    least = 10 ** min(max(usual - 1, len(str(count + len(real)))), _MOST_DIGITS - 1)
    drawn = pd.Series(least + rng.choice(9 * least, count + len(real), replace=False))
    numbers = drawn[~drawn.isin(real)].head(count).reset_index(drop=True)
    return numbers.astype(np.int64 if isinstance(real.dtype, np.dtype) else "Int64")


def _words(real: pd.Series, label: str, count: int, rng: np.random.Generator) -> pd.Series:
    part = _name_part(real) if label == "PERSON" else None
    wanted = min(count + count // 4 + 10, _MOST_FAKES)
    made = pd.Series(unrelated_fakes(label, wanted, _seed(rng), part=part), dtype="string")
    if part is None:
        # Given names and surnames are too few to avoid: the absent ones would be the real ones.
        unused = made[~made.isin(real.astype("string"))].drop_duplicates()
        made = unused if len(unused) else made
    return made.iloc[rng.permutation(count) % len(made)].reset_index(drop=True)


def _name_part(real: pd.Series) -> Literal["first", "last"] | None:
    if real.head(200).astype(str).str.contains(" ").mean() > 0.5:
        return None
    return "last" if re.search("last|sur|family|lname", str(real.name), re.I) else "first"


def scrubbed_text(
    real: pd.DataFrame, prototypes: Prototypes, groups: Integers, rng: np.random.Generator
) -> dict[Hashable, pd.Series]:
    """For each new row, the scrubbed texts of a random real row of its prototype."""
    rows = np.lexsort((rng.random(len(real)), prototypes.of_row))
    sizes = np.bincount(prototypes.of_row)
    chosen = rows[(np.cumsum(sizes) - sizes)[groups] + turns(groups) % sizes[groups]]
    used, places = np.unique(chosen, return_inverse=True)
    scrubber = Scrubber(operator="fake", key=rng.bytes(32))
    clean = scrubber.scrub(real.iloc[used].astype("string"))
    return dict(clean.iloc[places].reset_index(drop=True).items())


def _seed(rng: np.random.Generator) -> int:
    return int(rng.integers(2**63))
