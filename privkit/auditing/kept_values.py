"""Identifier columns whose values reach the release's cells, under any column name."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from privkit.auditing.alignment import as_text, comparable
from privkit.auditing.columns import Flags
from privkit.auditing.copies import Tally, measure_copies
from privkit.auditing.estimates import Estimate, rate
from privkit.auditing.identifiers import ROW_KEY
from privkit.auditing.inputs import Inputs
from privkit.auditing.verdict import Finding
from privkit.auditing.words import Phrases, records_of, words_of
from privkit.detection import labels

#: Labels whose values many people share, and which a made-up stand-in can hit by chance.
SHARED_LABELS = labels.NAMES | labels.PLACES | labels.SPECIAL | {"ORGANIZATION", "DATE_TIME", "AGE"}
_TELLING_LENGTH = 6
_HANDFUL = 5
_FEW_SHARED = 0.01


@dataclass(frozen=True)
class KeptValues:
    """How many of a column's distinct values the release holds; their share, and the holdout's."""

    label: str
    values: int
    members: Estimate
    holdout: Estimate | None
    leaks: bool


def measure_kept_values(inputs: Inputs, holdout: pd.DataFrame | None) -> dict[str, KeptValues]:
    """Prose is left to the text audit, and serial keys to `row_links`."""
    columns = {name: label for name, label in inputs.identifiers.items() if label != ROW_KEY}
    if not columns:
        return {}
    release = _Cells(inputs)
    return {
        str(name): _against_holdout(label, inputs.original[name], holdout[name], release)
        if holdout is not None and name in holdout.columns
        else _without_holdout(label, inputs.original[name], release)
        for name, label in columns.items()
    }


class _Cells:
    """The release's cells that could hold an identifier."""

    def __init__(self, inputs: Inputs) -> None:
        given = inputs.as_given.drop(columns=[*inputs.text, *inputs.counters], errors="ignore")
        self._added = inputs.added
        self.keys = {
            name: _keys(cells)
            for name, cells in given.items()
            if name not in inputs.data or isinstance(cells.dtype, pd.StringDtype)
        }
        records = records_of(given.drop(columns=inputs.data, errors="ignore"))
        self._words = " | ".join(" ".join(words_of(text)) for text in records if text).lower()

    def hold(self, column: pd.Series, keys: pa.Array) -> Flags:
        """Which of these `keys` of a real `column` the release holds."""
        found = np.asarray(pc.is_in(keys, _keys(self._found_inside(column))))
        # A short value could be anything, unless it stands where an identifier would.
        telling = np.asarray(pc.utf8_length(keys)) >= _TELLING_LENGTH
        for name, held in self.keys.items():
            counts = telling | (name in (column.name, *self._added))
            found = found | (np.asarray(pc.is_in(keys, pc.unique(held))) & counts)
        return found

    def _found_inside(self, column: pd.Series) -> pd.Series:
        """The values that stand inside a cell or across cells; two words, in either order."""
        phrases = {}
        for value in column.dropna().unique().tolist() if self._words else ():
            words = [word.lower() for word in words_of(value)]
            if len(letters := "".join(words)) >= _TELLING_LENGTH:
                phrases[" ".join(words)] = value
                if len(words) == 2 and letters.isalpha():
                    phrases.setdefault(" ".join(words[::-1]), value)
        found = Phrases(phrases).found_in([self._words])
        return pd.Series([phrases[phrase] for phrase in found], dtype="string")


def _keys(cells: pd.Series) -> pa.Array:
    """Cells as their letters and digits alone; null for a cell that says nothing."""
    distinct = pc.dictionary_encode(as_text(cells))
    text = pc.replace_substring_regex(comparable(distinct.dictionary), r"[^\pL\pN]+", "")
    text = pc.utf8_ltrim(text, "0")
    says_nothing = pc.match_substring_regex(text, "^(|na|nan|none|null|unknown)$")
    return pc.if_else(says_nothing, None, text).take(distinct.indices)


def _against_holdout(label: str, ours: pd.Series, held: pd.Series, release: _Cells) -> KeptValues:
    """Compare the values that only the original has with those that only the holdout has."""
    sides = [ours, held]
    *own, shared = _own_keys(sides)
    if shared > max(_HANDFUL, _FEW_SHARED * min(map(len, own))):
        # The larger side's own values are the commoner ones, which any stand-in hits more often.
        sides = [cells.sample(min(len(ours), len(held)), random_state=0) for cells in sides]
        *own, _ = _own_keys(sides)
    kept, control = np.split(release.hold(pd.concat(sides), pa.concat_arrays(own)), [len(own[0])])
    tally = Tally(int(kept.sum()), len(kept), int(control.sum()), len(control))
    copies = measure_copies([tally], tolerance=0.01)
    # One real e-mail address is a leak, if nothing shows that such values meet by chance.
    unique = label not in SHARED_LABELS and not shared
    plain = not control.any() and (
        copies.rows > 0 if unique else copies.rows > max(_HANDFUL, len(kept) / 2)
    )
    return KeptValues(
        label, copies.rows, copies.members, copies.holdout, copies.unexplained or plain
    )


def _own_keys(sides: list[pd.Series]) -> tuple[pa.Array, pa.Array, int]:
    """The keys that each of two sides has alone, and the number that they share."""
    first, second = (pc.unique(_keys(cells)).drop_null() for cells in sides)
    own = first.filter(pc.invert(pc.is_in(first, second)))
    return own, second.filter(pc.invert(pc.is_in(second, first))), len(first) - len(own)


def _without_holdout(label: str, ours: pd.Series, release: _Cells) -> KeptValues:
    before, after = _keys(ours), release.keys.get(ours.name)
    kept = release.hold(ours, pc.unique(before).drop_null())
    share = rate(int(kept.sum()), len(kept))
    leaks = share.value > 0.9 if label in SHARED_LABELS else bool(kept.any())
    if after is not None and len(after) == len(before) > 1:
        # A stand-in is as likely to be another row's value as its own.
        rolled = after.take(np.roll(np.arange(len(after)), len(after) // 2))
        own, other = (
            pc.sum(pc.equal(before, cells), min_count=0).as_py() for cells in (after, rolled)
        )
        leaks |= own > (3 * other + _HANDFUL if other else 0)
    return KeptValues(label, int(kept.sum()), share, None, leaks)


def kept_findings(kept: dict[str, KeptValues]) -> Iterator[Finding]:
    for name, column in kept.items():
        if column.leaks:
            reason = (
                f"Identifiers come through: the release holds {column.values:,} of the original's "
                f"values of {name!r} ({column.members.value:.1%})."
            )
            yield Finding("identifiers", "fail", reason)
    if kept and not any(column.leaks for column in kept.values()):
        reason = "No identifier column's values come through, beyond chance."
        yield Finding("identifiers", "pass", reason)
