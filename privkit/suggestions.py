"""The words for a name that is not among the valid ones."""

from collections.abc import Iterable
from difflib import get_close_matches

_MOST_LISTED = 20


def nearest(name: object, choices: Iterable[str], likeness: float = 0.6) -> str | None:
    """The choice that was probably meant, whatever its letter case."""
    by_folded = {choice.casefold(): choice for choice in choices}
    close = get_close_matches(str(name).casefold(), by_folded, n=1, cutoff=likeness)
    return by_folded[close[0]] if close else None


def unknown(kind: str, name: object, choices: Iterable[str], *, may_list: bool = True) -> str:
    """Say that `name` is unknown, and which of `choices` was probably meant.

    Choices that come from the data may be values, so give `may_list=False` for those.
    """
    choices = list(dict.fromkeys(choices))
    is_long = len(choices) > _MOST_LISTED
    if meant := nearest(name, choices, 0.4 if is_long and may_list else 0.6):
        return f"unknown {kind} {name!r}: did you mean {meant!r}?"
    if may_list and choices and not is_long:
        return f"unknown {kind} {name!r}: choose from {', '.join(choices)}"
    return f"unknown {kind} {name!r}"
