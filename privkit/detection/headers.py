"""What a column header, a JSON key or a form label says of its values."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from privkit.detection import labels
from privkit.detection import vocabulary as known
from privkit.detection.lexicon import words
from privkit.detection.normalising import normalise
from privkit.detection.other_scripts import in_english
from privkit.detection.vocabulary import COORDINATE, FIGURE, NAME, ROLE, ROW_KEY, TIMESTAMP

_LONGEST_PHRASE = 4  # words
_LONGEST_HEADER = 200  # characters read, from the end
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|#")
_REMARK = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")
_PATH_STEP = re.compile(r"(?<=[\w\]]{2})\.(?=\w\w)")
_LAST_FOUR = re.compile(r"last[ _-]?(?:4|four)(?:[ _-]?digits)?\Z", re.IGNORECASE)
_WRAPPERS = words("data record records row rows result results root body payload attributes fields")
_DATE_WORDS = words("date dt time datetime timestamp ts year month day")


class Field(NamedTuple):
    """What a name says: a label or one of the vocabulary's other kinds, and whether for sure."""

    kind: str | None = None
    sure: bool = False


UNKNOWN = Field()


def column_label(column: str, language: str = "en") -> str | None:
    """The label of the cells under a header, such as PERSON for `surname`, or None."""
    kind, sure = read_header(column, language)
    if kind in (NAME, COORDINATE):
        return "PERSON" if kind == NAME else "LOCATION"
    if kind in labels.ALL and (sure or kind in ("ADDRESS", "DATE_TIME", "USERNAME")):
        return kind
    return None


@lru_cache(maxsize=4096)
def field_of_column(column: str | None, language: str) -> Field:
    """What a cell's header says of it."""
    return UNKNOWN if column is None or says_nothing(column) else read_header(column, language)


@lru_cache(maxsize=4096)
def says_nothing(column: str) -> bool:
    """Whether a header only counts the columns, as `col3`, `x` and `Unnamed: 0` do."""
    name = "".join(split(column))
    return column.isascii() and (len(name) < 2 or name in known.UNNAMED)


@lru_cache(maxsize=4096)
def read_header(column: str, language: str = "en") -> Field:
    """Read a header, or a path to a nested field such as `customers[].name`."""
    header = in_english(normalise(column[-_LONGEST_HEADER:]).text)
    if last_four := _LAST_FOUR.search(header):
        kind = read_header(header[: last_four.start()], language).kind
        return Field(kind if kind in labels.NUMBERS or kind == "PHONE_NUMBER" else "ID", True)
    steps = [found for step in _PATH_STEP.split(_REMARK.sub("", header)) if (found := split(step))]
    if not steps:
        return read_words(split(header), language)
    leaf = steps[-1]
    if len(leaf) > 1 and leaf[0] in known.FLAGS:
        return Field(FIGURE, True)
    if leaf[0] == "id" and len(leaf) == 2:
        leaf = leaf[::-1]
    if leaf[:2] == ["age", "at"]:
        leaf = ["age"]
    is_name_part = len(leaf) == 1 and leaf[0] in known.NAME_PARTS
    field = Field(NAME) if is_name_part else read_words(leaf, language)
    if len(steps) > 1 and len(leaf) == 1 and steps[-2][-1] not in _WRAPPERS:
        parent = [*steps[-2][:-1], _singular(steps[-2][-1], language)]
        nested = read_words(parent + leaf, language)
        if nested.kind and (leaf == ["id"] or read_words(parent, language).kind == "ADDRESS"):
            return Field(nested.kind, True)
        if field.kind == NAME or (nested.kind in labels.ALL and not field.sure):
            return nested
    return _read_head_first(leaf, language) or field


def split(name: str) -> list[str]:
    """The lower-case words of folded text in any naming style."""
    return [word.lower() for word in _WORD.findall(name)]


def read_words(name: Sequence[str], language: str) -> Field:
    """Read the phrase that `name` ends with, in the light of the words before it."""
    phrases, numbered, end = _phrases(language), "", len(name)
    while end:
        last = name[end - 1]
        if numbered or may_end_name(last, language):
            for start in range(max(end - _LONGEST_PHRASE, 0), end):
                phrase = "".join(name[start:end])
                is_short_for = numbered in ("no", "nr", "num", "#") and f"{phrase}number" in phrases
                if is_short_for or (numbered and phrase not in phrases):
                    phrase += "number"
                if phrase in phrases and not (start == end - 1 > 0 and _is_filler(phrase)):
                    return _qualify(phrases[phrase], phrase, name[:start], numbered, language)
        if last in known.NUMBER_WORDS:
            numbered = last
        elif last not in known.TRAILERS:
            if parts := _unglue(last, language):
                return read_words([*name[: end - 1], *parts, *name[end:]], language)
            break
        end -= 1
    if name and name[-1] in ("id", "ids"):
        return Field(ROW_KEY)
    return phrases.get(name[-1], UNKNOWN) if name else UNKNOWN


@lru_cache(maxsize=16384)
def may_end_name(word: str, language: str) -> bool:
    """A quick test that most words fail: can a field's name end with this one?"""
    return word in _endings(language) or bool(_unglue(word, language))


def is_field_name(name: Sequence[str], language: str) -> bool:
    """Whether these words name a field and say nothing else."""
    phrases = _phrases(language)
    return "".join(name) in phrases or all(word in phrases or _is_filler(word) for word in name)


def _is_filler(word: str) -> bool:
    return word in known.NUMBER_WORDS or word in known.TRAILERS


def _qualify(
    field: Field, phrase: str, before: Sequence[str], numbered: str, language: str
) -> Field:
    kind = field.kind
    if kind == NAME:
        return _whose_name(before, language)
    if numbered:
        if kind == ROLE or (kind in ("USERNAME", "PERSON") and not field.sure):
            return Field("ID", True)
        if kind in labels.NUMBERS or kind in ("PHONE_NUMBER", "POSTCODE"):
            return Field(kind, True)
        if kind in ("LOCATION", "ADDRESS", "ORGANIZATION", "SECRET", "DATE_TIME", TIMESTAMP):
            is_code = kind == "SECRET" and field.sure and numbered != "id"  # PIN number
            return field if is_code else Field(ROW_KEY, True)
    if not before:
        return field
    if kind == "ADDRESS" and before[-1] in known.MACHINE_PARTS:
        return Field(FIGURE, True)
    if phrase == "pass" and before[-1] in known.SYSTEMS:
        return Field(kind, True)
    if kind == "AGE" and before[-1] in ("max", "min", "cache", "file", "account", "average"):
        return Field(FIGURE, True)
    if phrase in _DATE_WORDS:
        event = _phrases(language).get(before[-1], UNKNOWN)
        if event.kind in (TIMESTAMP, "DATE_TIME"):
            return Field(event.kind, True)
    return field


def _whose_name(before: Sequence[str], language: str) -> Field:
    if not before:
        return Field(NAME)
    owner = _phrases(language).get(before[-1], UNKNOWN).kind
    if before[-1] in known.PERSONAL or owner in (ROLE, "PERSON"):
        return Field("PERSON", before[-1] not in ("the", "s", "agent", "driver", "parent", "child"))
    if owner in ("LOCATION", "ORGANIZATION", "USERNAME"):
        return Field(owner, owner != "LOCATION" or _phrases(language)[before[-1]].sure)
    return UNKNOWN


def _read_head_first(name: Sequence[str], language: str) -> Field | None:
    """Read `name of patient` as `patient name`, and `teléfono de contacto` as `teléfono`."""
    for position, word in enumerate(name[1:-1], 1):
        if word in known.CONNECTORS and "".join(name) not in _phrases(language):
            head, rest = name[:position], name[position + 1 :]
            if word == "of" and head[-1] in known.NUMBER_WORDS:
                return Field(FIGURE, True)
            field = read_words([*rest, *head], language)
            return field if field.kind else None
    return None


def _singular(word: str, language: str) -> str:
    return next(
        (w for w in (word[:-1], word[:-2]) if word[-1] == "s" and w in _phrases(language)), word
    )


def _unglue(word: str, language: str) -> tuple[str, str] | None:
    """Split a compound such as `customername`, `homephone` or `PATIENTID`."""
    phrases = _phrases(language)
    if len(word) <= 30 and word not in phrases:
        for cut in range(2, len(word) - 1):
            head, tail = word[:cut], word[cut:]
            if tail in phrases and phrases[tail].sure and len(tail) >= 8:
                return head, tail
            is_head = cut > 2 and (head in phrases or head in known.TRAILERS)
            if is_head and (tail in known.NUMBER_WORDS or (len(tail) > 3 and tail in phrases)):
                return head, tail
        if word.endswith("nummer") and len(word) > 9:  # Rentenversicherungsnummer
            return word[:-6], "identifier"
    return None


@cache
def _phrases(language: str) -> dict[str, Field]:
    phrases = {}
    for kind, listing in known.PHRASES.items():
        for entry in listing.split():
            phrase, _, only_in = entry.partition("@")
            if only_in in ("", language):
                phrases[phrase.rstrip("?")] = Field(kind, kind != ROLE and phrase[-1] != "?")
    return phrases


@cache
def _endings(language: str) -> frozenset[str]:
    tails = {phrase[cut:] for phrase in _phrases(language) for cut in range(len(phrase))}
    return known.NUMBER_WORDS | known.TRAILERS | tails
