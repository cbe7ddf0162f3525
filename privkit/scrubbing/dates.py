"""Reads a written date, and writes another day in the same spelling."""

import datetime
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache

from privkit.scrubbing.date_words import DateWord, date_words
from privkit.scrubbing.spellings import folded, plain

_LONGEST = 80
_TOKEN = re.compile(
    r"""(?P<time>(?:[T:]|\b)[0-9]{1,2}
            (?::[0-9]{2}(?::[0-9]{2}(?:[.,][0-9]+)?)?|(?=\ ?[aApP]\.?[mM]\b))
            (?:\ ?[aApP]\.?[mM]\b\.?)?
            (?:\ ?(?:Z|UTC|GMT|[A-Z]{1,3}T)\b)?(?:\ ?[+-][0-9]{2}(?::?[0-9]{2})?$)?)
      | (?P<number>[0-9]+)(?P<suffix>(?i:st|nd|rd|th|er)\b)?
      | (?P<word>[^\W\d_]+)
      | [\s,./'’()-]+ | (?P<other>.)""",
    re.VERBOSE | re.DOTALL,
)
_COMPACT = re.compile(r"^([12][0-9]{3})([01][0-9])([0-3][0-9])$")
_FILLERS = frozenset({"of", "the", "at", "de", "del", "den", "le"})
# Stands in for a missing year. It is a leap year, so that 29 February can be read.
_ANY_YEAR = 2000

#: Writes one piece of a date's spelling.
Piece = str | Callable[[datetime.date], str]


@dataclass(frozen=True)
class WrittenDate:
    """A date and its spelling. Where the day or month is missing, `date` has the middle one."""

    date: datetime.date
    has_full_year: bool
    pieces: tuple[Piece, ...]
    #: Nothing tells whether the day or the month comes first, as in 03/04/2020.
    is_ambiguous: bool

    def moved(self, days: int) -> str | None:
        """The same spelling of another day, or None if that is off the calendar."""
        try:
            date = self.date + datetime.timedelta(days)
        except OverflowError:
            return None
        return "".join([piece if isinstance(piece, str) else piece(date) for piece in self.pieces])


def read_date(text: str, order: str | None = None, language: str = "en") -> WrittenDate | None:
    """None unless every part of `text` is understood, so that no part of a date is ever left.

    `order`, dmy or mdy, settles 03/04/2020. So do dots, and a language other than English.
    """
    return _read_date(plain(text), order, language) if len(text) <= _LONGEST else None


def ordinal_suffix(number: int) -> str:
    return "th" if 11 <= number % 100 <= 13 else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")


@lru_cache(maxsize=8192)
def _read_date(text: str, order: str | None, language: str) -> WrittenDate | None:
    spaced = _COMPACT.sub(r"\1-\2-\3", text)
    tokens = list(_TOKEN.finditer(spaced))
    vocabulary = date_words(language)
    words = {at: folded(token["word"]) for at, token in enumerate(tokens) if token["word"]}
    named = {at: vocabulary.get(word) for at, word in words.items() if word not in _FILLERS}
    if None in named.values() or any(token["other"] for token in tokens):
        return None
    months = [word.number + 1 for word in named.values() if word and word.kind == "month"]
    numbers = [token for token in tokens if token["number"]]
    if order is None and (language != "en" or re.match(r"\d+\.\d", text)):
        order = "dmy"
    for roles in _readings(numbers, len(months), order == "dmy"):
        written = dict(zip(roles, (token["number"] for token in numbers), strict=True))
        if (date := _date(written, months)) is None:
            continue
        is_padded = _is_padded(written, months, text)
        role_at = dict(zip((token.start() for token in numbers), roles, strict=True))
        pieces: list[Piece] = []
        for at, token in enumerate(tokens):
            if word := named.get(at):
                pieces.append(_name_writer(word, token[0]))
            elif token["number"]:
                pieces.append(_number_writer(role_at[token.start()], token, is_padded))
            elif spaced == text:
                pieces.append(token[0])
        is_ambiguous = order is None and roles.startswith("md") and date.day <= 12
        return WrittenDate(date, len(written.get("y", "")) == 4, tuple(pieces), is_ambiguous)
    return None


def _readings(numbers: Sequence[re.Match[str]], months: int, day_first: bool) -> Sequence[str]:
    """What the numbers may stand for, likeliest first."""
    if months:
        if len(numbers) == 1 and numbers[0].string[: numbers[0].start()].endswith(("'", "’")):
            return ["y"]
        return (
            {0: [""], 1: ["d", "y"], 2: ["dy", "yd"]}.get(len(numbers), []) if months == 1 else []
        )
    if len(numbers) == 1:
        return ["y"] if len(numbers[0]["number"]) == 4 else []
    usual = ["dm", "md"] if day_first else ["md", "dm"]
    return {2: [*usual, "my", "ym"], 3: [*(f"{o}y" for o in usual), "ymd"]}.get(len(numbers), [])


def _date(written: dict[str, str], months: Sequence[int]) -> datetime.date | None:
    if any(
        len(number) not in ((2, 4) if role == "y" else (1, 2)) for role, number in written.items()
    ):
        return None
    year = int(written.get("y", _ANY_YEAR))
    if len(written.get("y", "")) == 2:
        year += 2000 if year < 69 else 1900
    month = months[0] if months else int(written.get("m", 7))
    try:
        return datetime.date(year, month, int(written.get("d", 15)))
    except ValueError:
        return None


def _is_padded(written: dict[str, str], months: Sequence[int], text: str) -> bool:
    """12/25/2020 does not show whether it has leading zeros, and is taken to."""
    small = [number for role, number in written.items() if role != "y"]
    if any(number.startswith("0") for number in small):
        return True
    return all(len(number) == 2 for number in small) and not (months and " " in text)


def _number_writer(role: str, token: re.Match[str], is_padded: bool) -> Piece:
    if role == "y":
        width = len(token["number"])
        return lambda date: f"{date.year:04}"[-width:]
    suffix = token["suffix"] or ""

    def write(date: datetime.date) -> str:
        number = date.day if role == "d" else date.month
        if suffix.lower() == "er":
            return f"{number}{suffix if number == 1 else ''}"
        ending = suffix and ordinal_suffix(number)
        return f"{number:0{2 if is_padded else 1}}{ending.upper() if suffix.isupper() else ending}"

    return write


def _name_writer(word: DateWord, model: str) -> Piece:
    def write(date: datetime.date) -> str:
        name = word.series[date.month - 1 if word.kind == "month" else date.weekday()]
        if word.is_short:
            name = name[:4] if name.startswith("jui") else name[:3]  # juin and juillet
        return (
            name.upper() if model.isupper() else name.lower() if model.islower() else name.title()
        )

    return write
