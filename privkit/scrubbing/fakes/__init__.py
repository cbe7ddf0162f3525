"""Realistic stand-ins, derived from a key and the value alone."""

from collections.abc import Callable, Mapping
from typing import Any

from privkit.detection import labels
from privkit.scrubbing.fakes import online, people, phones, places, times
from privkit.scrubbing.fakes.check_digits import checked_number
from privkit.scrubbing.fakes.numbers import NUMBER_FAKES
from privkit.scrubbing.fakes.shapes import scramble
from privkit.scrubbing.fakes.words import Words, words_for
from privkit.scrubbing.spellings import plain

__all__ = ["fake", "words_for"]

_LONGEST_REALISTIC = 1000
_BY_LABEL: dict[str, Callable[[Words, str], str | None]] = {
    "PERSON": people.person,
    "USERNAME": people.username,
    "ORGANIZATION": people.organization,
    "LOCATION": places.place,
    "ADDRESS": places.place,
    "EMAIL_ADDRESS": online.email,
    "URL": online.url,
    "IP_ADDRESS": online.ip,
    "MAC_ADDRESS": online.mac,
    "AGE": times.age,
    **NUMBER_FAKES,
}


def fake(
    words: Words, label: str, text: str, options: Mapping[str, Any] | None = None
) -> str | None:
    """A stand-in that differs from `text`, or None where there is no honest one.

    Special categories have none: an invented religion or diagnosis would be read as a fact.
    """
    if label in labels.SPECIAL or label == labels.ATTACHMENT:
        return None
    text, options = plain(text), options or {}
    made: str | None
    if len(text) > _LONGEST_REALISTIC:
        made = scramble(words.key, text)
    elif label == "PHONE_NUMBER":
        made = phones.phone(words, text, fictional=not options.get("distinct_phones"))
    elif label == "DATE_TIME":
        made = times.date(words, text, options.get("date_order"), options.get("language", "en"))
    elif make := _BY_LABEL.get(label):
        made = make(words, text)
    elif label in labels.NUMBERS and label != "ID" and text.isascii():
        made = checked_number(words, label, text)
    elif label in labels.ALL or any(map(str.isdigit, text)):
        made = scramble(words.key, text)
    else:
        made = people.person(words, text)
    return made if made and made.casefold() != text.casefold() else None
