"""`scrub`, `detect` and `restore` for one-off calls."""

import os
from functools import lru_cache
from typing import TYPE_CHECKING, Any, TypeVar

from privkit.scrubbing.keys import KEY_VARIABLE, Key, KeySource
from privkit.scrubbing.policy import BUILT_IN_POLICIES
from privkit.scrubbing.scrubber import ColumnChoice, Scrubber

if TYPE_CHECKING:
    from privkit.scrubbing.vault import Vault

T = TypeVar("T")

_NAMES = ("operator", "model", "language", "subject", "date_order")


def scrub(
    data: T, *, columns: ColumnChoice = None, vault: "Vault | None" = None, **options: Any
) -> T:
    """A string, list, dict, pandas or Arrow value without its identifiers, as the same type.

    `options` are those of `Scrubber`: policy, operator, key, model and so on.
    """
    return _scrubber(options).scrub(data, columns=columns, vault=vault)


def detect(data: Any, *, columns: ColumnChoice = None, **options: Any) -> list[Any]:
    """The spans that `scrub` would act on, in code points. See `Scrubber.detect`."""
    return _scrubber(options).detect(data, columns=columns)


def restore(
    data: T,
    *,
    key: KeySource | None = None,
    vault: "Vault | None" = None,
    columns: ColumnChoice = None,
) -> T:
    """`data` with the originals in place of `key`'s encrypted tokens and `vault`'s stand-ins."""
    return _scrubber({} if key is None else {"key": key}).restore(
        data, columns=columns, vault=vault
    )


def _scrubber(options: dict[str, Any]) -> Scrubber:
    if not options:
        return _kept_scrubber((), None)
    if all(map(_cannot_change, options, options.values())):
        return _kept_scrubber(tuple(options.items()), os.environ.get(KEY_VARIABLE))
    return Scrubber(**options)


def _cannot_change(option: str, value: Any) -> bool:
    """Files, lists and objects may differ at the next call, so their scrubbers are not kept."""
    if type(value) is str:
        return option in _NAMES or (option == "policy" and value in BUILT_IN_POLICIES)
    return value is None or type(value) in (Key, bytes)


@lru_cache(maxsize=16)
def _kept_scrubber(options: tuple[tuple[str, Any], ...], key_variable: str | None) -> Scrubber:
    return Scrubber(**dict(options))
