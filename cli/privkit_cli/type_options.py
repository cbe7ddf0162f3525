"""Options that say how to read a table's cells, for commands that need them typed."""

from functools import wraps
from typing import Any

from privkit_cli import options as shared


def type_options(command: shared.Command) -> shared.Command:
    """Add the options, and pass them as `types`."""

    @shared.decimal_option
    @shared.date_order_option
    @shared.missing_option
    @shared.categorical_option
    @wraps(command)
    def with_types(*arguments: Any, **options: Any) -> Any:
        from privkit.formats.options import TypeOptions

        given = {
            name: options.pop(name) for name in ("decimal", "date_order", "missing", "categorical")
        }
        return command(*arguments, types=TypeOptions(**given), **options)

    return with_types
