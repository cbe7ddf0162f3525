"""Fake dates and ages, near enough to the original to stay plausible."""

import datetime
import re
from collections.abc import Iterator
from itertools import islice

from privkit.scrubbing.dates import read_date
from privkit.scrubbing.draws import Draws
from privkit.scrubbing.fakes.words import Words

_MOST_DAYS = 2 * 365
_OLD_AGE = 90
_TRIES = 50


def date(words: Words, text: str, order: str | None, language: str) -> str | None:
    """A day gets the same fake however it is spelt."""
    if (written := read_date(text, order, language)) is None:
        return None
    for days in islice(_moves(words, written.date), _TRIES):
        if (fake := written.moved(days)) and fake != written.moved(0):
            return fake
    return None


def _moves(words: Words, real: datetime.date) -> Iterator[int]:
    """Where day and month could be mistaken, swapping them swaps the fake's too.

    So 03/04/2020 gets the right fake without anyone knowing which comes first.
    """
    if real.day > 12:
        draws = Draws(words.key, "date 1", real.isoformat())
        while True:
            yield draws.below(2 * _MOST_DAYS + 1) - _MOST_DAYS
    draws = Draws(words.key, "date 1", f"{real.year} {sorted((real.month, real.day))}")
    while True:
        year = min(max(real.year + draws.below(3) - 1, datetime.MINYEAR), datetime.MAXYEAR)
        pair = [1 + draws.below(12), 1 + draws.below(12)]
        month, day = pair if real.month <= real.day else pair[::-1]
        yield (datetime.date(year, month, day) - real).days


def age(words: Words, text: str) -> str | None:
    """The very old are few, so their fakes say only that they are 90 or more."""
    if not re.fullmatch("[0-9]{1,3}", text):
        return None
    years = int(text)
    near = range(max(0, years - 5), min(_OLD_AGE, years + 6))
    choices = [other for other in (near if years < _OLD_AGE else range(90, 100)) if other != years]
    return str(Draws(words.key, "age 1", str(years)).choice(choices))
