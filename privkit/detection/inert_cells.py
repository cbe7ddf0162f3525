"""Cells in which no rule would find anything. Tables are full of them, and reading is slow."""

from functools import lru_cache

from privkit.detection.headers import field_of_column
from privkit.detection.lexicon import compiled
from privkit.detection.patterns.catalogue import is_named_by
from privkit.detection.settings import Settings
from privkit.detection.vocabulary import FIGURE, ROW_KEY, TIMESTAMP

_UUID = r"[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}"
_SHORT_FIGURE = r"-?(?:\d{1,4}|\d{1,8}\.\d+|\d{9}\.\d\d+)"
_FIGURE = r"-?\d{1,12}(?:\.\d+)?"
_MOMENT = r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d:\d\d(?:\.\d{1,9})?(?:Z|[+-]\d\d:\d\d)?)"


def is_inert(text: str, column: str | None, settings: Settings) -> bool:
    """Whether this is a figure, a UUID or a machine's time under a header that lets it stay."""
    if settings.years == "all":
        return False
    regex = _inert(column, settings.language, settings.keep_row_keys, settings.keep_timestamps)
    return regex is not None and compiled(regex).fullmatch(text) is not None


@lru_cache(maxsize=4096)
def _inert(column: str | None, language: str, keep_row_keys: bool, keep_times: bool) -> str | None:
    kind = field_of_column(column, language).kind
    if kind == FIGURE or (kind == ROW_KEY and keep_row_keys):
        return f"{_FIGURE}|{_UUID}"
    if kind is None:
        return _SHORT_FIGURE if is_named_by(column) else rf"\d{{1,8}}|{_SHORT_FIGURE}|{_UUID}"
    return _MOMENT if kind == TIMESTAMP and keep_times else None
