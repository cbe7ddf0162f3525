"""Presidio's catalogue of national, medical and vehicle numbers, with its checks and context."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from typing import Any

from privkit.detection import labels
from privkit.detection.caching import cached
from privkit.detection.headers import split
from privkit.detection.lexicon import compiled, words
from privkit.detection.normalising import fold
from privkit.detection.patterns import presidio_files
from privkit.detection.patterns.cues import is_inside_token, is_quantity
from privkit.detection.patterns.scanning import Page
from privkit.detection.spans import Span

# privkit has rules of its own for these, or leaves them (UUIDs). Presidio's take code for URLs
# and addresses, scan once for each phone region, and download a suffix list to check an email.
_REPLACED = tuple(f"/{name}_recognizer.py" for name in words("date email ip phone url uuid"))
# Other rules find these by shape, and ask only for Presidio's check.
_CHECKED_ONLY = words("CREDIT_CARD CRYPTO IBAN_CODE MAC_ADDRESS")

#: Labels whose shape needs no context, and the lowest of Presidio's scores that has that shape.
_DISTINCTIVE = {
    **dict.fromkeys(words("US_SSN US_ITIN US_MBI UK_NINO UK_NHS UK_DRIVING_LICENCE CA_SIN"), 0.5),
    **dict.fromkeys(words("ES_NIF ES_NIE FI_PERSONAL_IDENTITY_CODE SG_NRIC_FIN IN_PAN"), 0.5),
    **dict.fromkeys(words("KR_RRN KR_FRN DE_SOCIAL_SECURITY DE_VAT_ID PH_UMID IN_GSTIN"), 0.5),
    **dict.fromkeys(words("SE_PERSONNUMMER IN_VEHICLE_REGISTRATION"), 0.5),
    **dict.fromkeys(words("IT_FISCAL_CODE CA_POSTAL_CODE US_PROVIDER_TAX_ID"), 0.3),
    **dict.fromkeys(words("IN_AADHAAR UK_POSTCODE AU_MEDICARE"), 0.0),
}
_MAY_BE_DISTINCTIVE = r"[^A-Z]*+[A-Z]|(?=.*\D)(?:\D*+\d){9}"  # a capital, or nine digits in groups
# Context words so common that they count only for a match that a checksum or letters confirm.
_VAGUE = words("""
    us united states document travel check save debit bank security social individual tax payer
    driver permit identification id identity provider taxonomy billing medical certificate
    association authorization auth approval specialty referring infusion medication pharmacy canada
    ontario quebec alberta vehicle registration reg car auto mot pass ort ag ug kg firma stadt pi
    cf fin epic pan sin nas tin bir cms invoice rechnung carta documento praxis address delivery
    shipping mailing correspondence sars dha license licence member policy insurance subscriber
""")
_HOME_COUNTRY = {"en": "US", "de": "DE", "es": "ES", "it": "IT"}
_WITH_CONTEXT, _ALONE, _WEAK = 0.8, 0.7, 0.4
_SHORTEST = 5  # characters; a shorter number needs a label just before it
_WORDS_BEFORE, _WORDS_AFTER, _MARGIN = 7, 4, 12


@dataclass(frozen=True)
class Entry:
    """One of a recognizer's patterns."""

    file: str
    recognizer: str
    label: str
    source: str
    flags: int
    score: float
    has_check: bool
    context: tuple[str, ...]

    @cached_property
    def regex(self) -> Any:
        try:
            return re.compile(self.source, self.flags)
        except re.error:
            import regex  # slower to load, but it has variable look-behind

            return regex.compile(self.source, self.flags)

    @property
    def is_distinctive(self) -> bool:
        return self.score >= _DISTINCTIVE.get(self.label, 2)

    def check(self, text: str) -> bool | None:
        """True if a checksum confirms the text, False if the recognizer rejects it."""
        if not self.has_check:
            return None
        recognizer = presidio_files.recognizers_in(self.file)[self.recognizer]
        verdict: bool | None = recognizer.validate_result(text)
        return False if recognizer.invalidate_result(text) else verdict


def is_valid(label: str, text: str) -> bool:
    """Whether Presidio's check for a label lets the text pass."""
    return entries_for(label)[0].check(text) is not False


@cache
def entries_for(label: str) -> list[Entry]:
    """Presidio's patterns for a label."""
    return [entry for entry in _entries() if entry.label == label]


def find_catalogued(page: Page, starts: list[int], end: int, use_context: bool) -> Iterator[Span]:
    """The catalogue's matches that begin at one of `starts`, in a number that runs to `end`."""
    text = page.plain
    if end - min(starts) < _SHORTEST and not page.settings.low_thresholds:
        return
    named = _named_near(page, min(starts), end) if use_context else {}
    may_be_distinctive = compiled(_MAY_BE_DISTINCTIVE).match(text, min(starts), end)
    unnamed = _worth_trying(page.settings.low_thresholds, bool(may_be_distinctive))
    entries = _entries()
    for index in sorted({*unnamed, *named}) if named else unnamed:
        entry = entries[index]
        for start in starts:
            if match := entry.regex.match(text, start, end + _MARGIN):
                found = match[0].rstrip()
                last = start + len(found)
                if not (is_inside_token(text, start, last) or is_quantity(page, start, last)):
                    is_home = entry.label[:2] == _HOME_COUNTRY.get(page.settings.language)
                    if score := _score(entry, found, named.get(index)):
                        yield Span(start, last, entry.label, score + 0.01 * is_home)


def _score(entry: Entry, text: str, clearly_named: bool | None) -> float:
    has_letters = text != text.swapcase()
    if text != text.upper() and not (clearly_named and sum(map(str.isdigit, text)) > 1):
        return 0
    checked = entry.check(text)
    if checked is False:
        return 0
    is_telling = checked or (has_letters and entry.score >= 0.3 and len(text) >= 7)
    if clearly_named or (clearly_named is False and is_telling):
        return _WITH_CONTEXT + 0.1 * bool(checked)
    is_spaced_out = entry.label != "UK_POSTCODE" or " " in text
    if entry.is_distinctive and not text.isdigit() and is_spaced_out:
        return _ALONE + 0.1 * bool(checked)
    return min(entry.score, _WEAK)


def _named_near(page: Page, start: int, end: int) -> dict[int, bool]:
    """The entries whose context words stand near or in the header, and whether clear ones do."""
    left = page.text[max(start - 80, 0) : start].lower()
    stretches = [
        _words(left)[start > 80 :][-_WORDS_BEFORE:],
        _words(page.text[end : end + 40].lower().partition("\n")[0])[:_WORDS_AFTER],
        _header_words(page.column),
    ]
    contexts, named = _contexts(), dict[int, bool]()
    for stretch in stretches:
        for position, word in enumerate(() if contexts.keys().isdisjoint(stretch) else stretch):
            for phrase, index in contexts.get(word, ()):
                if stretch[position : position + len(phrase)] == phrase:
                    named[index] = named.get(index) or len(phrase) > 1 or word not in _VAGUE
    return named


def is_named_by(column: str | None) -> bool:
    """Whether a header holds a word that begins one of the catalogue's context phrases."""
    return column is not None and not _contexts().keys().isdisjoint(_header_words(column))


_words = re.compile(r"[^\W\d_]+").findall


@lru_cache(maxsize=1024)
def _header_words(column: str | None) -> list[str]:
    return [*split(fold(column)), *_words(column.lower())] if column else []


@cache
def _worth_trying(thresholds: tuple[tuple[str, float], ...], may_be_distinctive: bool) -> list[int]:
    """The entries that can reach their threshold without context."""
    lowered = dict(thresholds)
    return [
        index
        for index, entry in enumerate(_entries())
        if entry.label not in _CHECKED_ONLY
        if (may_be_distinctive and entry.is_distinctive)
        or entry.score >= lowered.get(entry.label, 2)
    ]


@cache
def _contexts() -> dict[str, list[tuple[list[str], int]]]:
    """By first word, each context phrase and the entry that it speaks for."""
    contexts = defaultdict(list)
    for index, entry in enumerate(_entries()):
        for phrase in entry.context if entry.label not in _CHECKED_ONLY else ():
            if parts := _words(phrase.lower()):
                contexts[parts[0]].append((parts, index))
    return dict(contexts)


@cache
def _entries() -> list[Entry]:
    listing = json.loads(cached("catalogue", presidio_files.installation(), _list_patterns))
    return [
        Entry(file, name, label if label in labels.ALL else "ID", *rest)
        for file, name, label, *rest in listing
    ]


def _list_patterns() -> bytes:
    listing = []
    for file in presidio_files.recognizer_files():
        if file.endswith(_REPLACED) or "phone" in file:
            continue
        for name, recognizer in presidio_files.recognizers_in(file).items():
            checks = (recognizer.validate_result, recognizer.invalidate_result)
            has_check = any(not c.__qualname__.startswith("PatternRecognizer.") for c in checks)
            label, flags = recognizer.supported_entities[0], int(recognizer.global_regex_flags)
            listing += [
                (file, name, label, each.regex, flags, each.score, has_check, recognizer.context)
                for each in recognizer.patterns
            ]
    return json.dumps(listing).encode()
