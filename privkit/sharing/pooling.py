"""A pool: an ordinary table to which owners add what it does not cover yet, and a label file.

The label file holds the version, so that the table needs no column but the release's.
"""

import json
import os
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from privkit.auditing.columns import ORDERED, column_kind
from privkit.auditing.inputs import listed
from privkit.errors import InputError, UsageError
from privkit.formats import atomic_output, locations, table_format
from privkit.formats.frames import Spelling, read_frame, spell_frame, write_frame
from privkit.formats.locations import Location
from privkit.formats.options import TypeOptions
from privkit.sharing.overlap import uncovered
from privkit.sharing.report import Pooling
from privkit.sharing.synthesis import Draft

POOL_VERSION = 1
_FORMAT = "privkit pool"


@dataclass(frozen=True)
class Pool:
    path: Path
    types: TypeOptions

    @staticmethod
    def at(location: Location, types: TypeOptions, *, adopt: bool = False) -> "Pool":
        """The pool there, or one to be created. With `adopt`, any table there becomes one."""
        name = os.fspath(location)
        if not name or locations.is_stream(name) or locations.is_url(name):
            raise UsageError(
                "--into takes the path of a local table, which is locked while it is changed; "
                "download a remote pool first"
            )
        table_format(name)
        pool = Pool(Path(name).resolve(), types)
        if pool.path.is_file() and not pool._label.exists() and not adopt:
            raise InputError(
                f"{name} is not a pool, since there is no {pool._label.name} beside it. Fetch "
                "that file too, or give --force to make the table a pool"
            )
        return pool

    def read(self, columns: Sequence[Hashable]) -> tuple[pd.DataFrame, Spelling] | None:
        """The rows so far, if there are any. A pool that cannot take these columns is an error."""
        if self._label.exists():
            self._check_version()
        if not self.path.exists():
            return None
        frame, spelling = read_frame(self.path, None, self.types)
        if unshared := sorted(set(frame.columns) ^ set(map(str, columns))):
            raise InputError(
                f"the pool and the release must have the same columns, but only one has "
                f"{listed(unshared)}"
            )
        return frame, spelling

    def add(
        self,
        draft: Draft,
        compared: Sequence[Hashable],
        label: Hashable | None,
        spelling: Spelling,
        rng: np.random.Generator,
    ) -> tuple[Draft, Pooling]:
        """Add what the pool lacks in the `compared` columns, and give back just that.

        Owners who add at the same time take turns, and each sees the others' rows.
        """
        from filelock import FileLock

        self.path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(self.path.with_name(f".{self.path.name}.lock")):
            joined = draft.frame.rename(columns=str)
            if pooled := self.read(list(joined)):
                renamed = Spelling({str(name): how for name, how in spelling.columns.items()})
                joined, spelling = _joined(*pooled, joined, renamed), pooled[1]
            features = joined[[str(name) for name in compared]]
            new = uncovered(features, draft.groups, None if label is None else str(label), rng)
            joined = joined[np.append(np.ones(len(joined) - len(new), dtype=bool), new)]
            if not self._label.exists():
                with atomic_output(self._label) as file:
                    file.write(json.dumps({"format": _FORMAT, "version": POOL_VERSION}).encode())
            if new.any():
                # The order must not show which owner added a row.
                shuffled = joined.iloc[rng.permutation(len(joined))]
                write_frame(shuffled, self.path, spelling, force=True)
        counts = len(np.unique(draft.groups)), len(np.unique(draft.groups[new])), len(joined)
        return Draft(draft.frame[new], draft.groups[new]), Pooling(*counts)

    @property
    def _label(self) -> Path:
        return self.path.with_name(f"{self.path.name}.pool")

    def _check_version(self) -> None:
        try:
            stored = json.loads(self._label.read_bytes())
        except (ValueError, RecursionError):
            stored = None
        match stored:
            case {"format": str(format), "version": int(version)} if format == _FORMAT:
                if version > POOL_VERSION:
                    raise InputError(f"the pool has format {version}: it needs a newer privkit")
            case _:
                raise InputError(f"{self._label} is not a pool's label")


def _joined(
    pooled: pd.DataFrame, pool_spelling: Spelling, added: pd.DataFrame, spelling: Spelling
) -> pd.DataFrame:
    """The pool's rows and then the added ones, in the pool's order of columns."""
    columns = {
        name: _stacked(cells, pool_spelling, added[name], spelling)
        for name, cells in pooled.items()
    }
    return pd.DataFrame(columns, copy=False)


def _stacked(
    pooled: pd.Series, pool_spelling: Spelling, added: pd.Series, spelling: Spelling
) -> pd.Series:
    filled = [cells for cells in (pooled, added) if cells.notna().any()]
    kinds = {column_kind(cells) for cells in filled}
    if len(filled) == 1:
        places = np.arange(len(pooled) + len(added)) - (len(pooled) if filled[0] is added else 0)
        places[(places < 0) | (places >= len(filled[0]))] = -1
        return pd.Series(filled[0].convert_dtypes().array.take(places, allow_fill=True))
    if kinds in ({"date"}, {"boolean"}) or (kinds and kinds <= {"number", "integer"}):
        return pd.concat([pooled, added], ignore_index=True)
    if kinds & set(ORDERED):
        raise InputError(
            f"column {pooled.name!r} holds {' cells in one table and '.join(sorted(kinds))} cells "
            "in the other; --categorical reads it as categories in both"
        )
    sides = ((pooled, pool_spelling), (added, spelling))
    texts = [spell_frame(cells.to_frame(), how).iloc[:, 0].astype("string") for cells, how in sides]
    return pd.concat(texts, ignore_index=True)
