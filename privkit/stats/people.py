"""Which rows belong to one person."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from privkit.formats.cells import is_missing
from privkit.stats.columns import encode, merged


def person_codes(units: pa.Array | pa.ChunkedArray) -> tuple[NDArray[np.intp], int]:
    """A number from 0 for each row's person, -1 where the unit is missing, and how many there are.

    A person split in two would be protected half as well, so 1, 1.0, "1" and " 01" are one person,
    and so are the letter cases of an email address.
    """
    codes, levels = encode(units)
    if pa.types.is_large_string(levels.type):
        ids = pc.if_else(is_missing(levels), None, levels)
        if pc.any(pc.starts_with(ids, "0")).as_py():
            ids = pc.replace_substring_regex(ids, r"^0+(\d+)$", r"\1")
        if (is_email := pc.match_substring(ids, "@")).true_count:
            ids = pc.if_else(is_email, pc.utf8_lower(ids), ids)
        codes, levels = merged(codes, levels, ids)
    if levels.null_count:
        present = np.asarray(levels.is_valid())
        codes = np.where(present, np.cumsum(present) - 1, -1)[codes]
    return codes, len(levels) - levels.null_count
