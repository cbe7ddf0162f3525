"""A misspelt column name would leave the real column as it is, so it is an error."""

from collections.abc import Collection, Iterable, Mapping

from privkit.errors import InputError
from privkit.scrubbing.walking.places import KEEP
from privkit.suggestions import nearest, unknown


def check_required(
    paths: Iterable[str | None], matched: Collection[str], met: Iterable[str]
) -> None:
    """Refuse chosen paths that matched none of the columns in `met`."""
    for path in paths:
        if path is not None and path not in matched:
            raise InputError(unknown("column", path, met, may_list=False))


def check_rules(rules: Mapping[str, str], matched: Collection[str], met: Iterable[str]) -> None:
    """One policy serves many files, so a rule may match nothing, unless it very nearly does."""
    unmatched = [path for path, rule in rules.items() if rule != KEEP and path not in matched]
    ruled = {path.casefold() for path in rules}
    others = [name for name in met if name.casefold() not in ruled] if unmatched else []
    for path in unmatched:
        if "*" not in path and (meant := nearest(path, others, 0.85)):
            # address1 is no misspelling of address2.
            is_numbered = path[-1].isdigit() and meant[-1].isdigit()
            if not is_numbered:
                raise InputError(unknown("column", path, [meant]))
