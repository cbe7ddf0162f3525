"""The operators whose output reads like the original: `fake` and `shift`."""

from functools import cache
from importlib import import_module
from typing import Any, ClassVar

from privkit.errors import InputError, UsageError
from privkit.scrubbing.dates import read_date
from privkit.scrubbing.draws import Draws
from privkit.scrubbing.operators.base import Operator, Params, key_in, label_for
from privkit.scrubbing.spellings import canonical

_MOST_DAYS = 364


@cache
def _fakes() -> Any:
    """Slow to import, and most runs need none."""
    return import_module("privkit.scrubbing.fakes")


class Fake(Operator):
    name = "fake"
    options: ClassVar = {"distinct_phones": bool}
    key_use = "random if missing"

    def operate(self, text: str, params: Params) -> str:
        fakes = _fakes()
        words = fakes.words_for(key_in(params).secret)
        made: str | None = fakes.fake(words, params["entity_type"], text, params)
        return made or label_for(params)


class Shift(Operator):
    """Moves all of one person's dates by the same number of days, which is never 0."""

    name = "shift"
    options: ClassVar = {"max_days": int}
    key_use = "random if missing"
    reads_record = True

    def operate(self, text: str, params: Params) -> str:
        if params["entity_type"] != "DATE_TIME":
            return label_for(params)
        subject = params["record"].subject if "record" in params else params.get("subject")
        written = read_date(text, params.get("date_order"), params.get("language", "en"))
        if written is None or not subject or subject.isspace():
            return label_for(params)
        if written.is_ambiguous:
            raise InputError(
                "in a date, the day or the month could come first; "
                "say which with --date-order dmy or mdy"
            )
        most = params.get("max_days", _MOST_DAYS)
        days = (
            Draws(key_in(params), "shift 1", canonical(subject).casefold()).below(2 * most) - most
        )
        return written.moved(days or most) or label_for(params)

    def check_options(self, options: Params) -> None:
        super().check_options(options)
        if not 1 <= options.get("max_days", _MOST_DAYS) <= 36_500:
            raise UsageError("the shift option max_days must be from 1 to 36500")
