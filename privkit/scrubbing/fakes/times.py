"""Fake dates and ages, near enough to the original to stay plausible."""

import re

from privkit.scrubbing.dates import read_date
from privkit.scrubbing.draws import Draws
from privkit.scrubbing.fakes.words import Words

_MOST_DAYS = 2 * 365
_OLD_AGE = 90
_TRIES = 50


def date(words: Words, text: str, order: str | None, language: str) -> str | None:
    """A day gets the same fake however it is spelt. That of 03/04/2020 is a date either way."""
    if (written := read_date(text, order, language)) is None:
        return None
    draws = Draws(words.key, "date 1", written.date.isoformat())
    for _ in range(_TRIES):
        fake = written.moved(draws.below(2 * _MOST_DAYS + 1) - _MOST_DAYS)
        if fake is None or fake == written.moved(0):
            continue
        if not written.is_ambiguous or ((new := read_date(fake)) and new.is_ambiguous):
            return fake
    return None


def age(words: Words, text: str) -> str | None:
    """The very old are few, so their fakes say only that they are 90 or more."""
    if not re.fullmatch("[0-9]{1,3}", text):
        return None
    years = int(text)
    near = range(max(0, years - 5), min(_OLD_AGE, years + 6))
    choices = [other for other in (near if years < _OLD_AGE else range(90, 100)) if other != years]
    return str(Draws(words.key, "age 1", str(years)).choice(choices))
