"""Dates that name their month."""

import re
from collections.abc import Iterator
from functools import partial

from privkit.detection.lexicon import compiled, either, words
from privkit.detection.patterns import calendar
from privkit.detection.patterns.cues import UNITS, is_quantity
from privkit.detection.patterns.dates import DATE, DAY, YEAR, dated
from privkit.detection.patterns.scanning import Page, Rule, exact, judged
from privkit.detection.settings import Settings
from privkit.detection.spans import Span

_DAY = rf"{DAY}(?!\d)(?: ?(?:st|nd|rd|th)\b|er\b|o\b)?"
_ORDINAL = rf"(?:(?:twenty|thirty)[ -])?{either(calendar.ORDINALS)}\b"
_YEAR = (
    rf"(?:{YEAR}(?!\d)|'\d\d\b"
    rf"|(?:nineteen|twenty|two thousand(?: and)?)[ -](?:oh )?{calendar.SMALL_NUMBER})"
)
_SHORT_YEAR = rf"\d\d(?![\w:%]|[.,]\d| ?[ap]\.?m\b| {UNITS}\b)"
_SAID_YEAR = (
    rf",? (?:{either(calendar.TENS)}(?:[ -]{either(calendar.ONES)})?|[3-9]\d(?![.,]\d))"
    r"(?=[.,?\n\"]|\Z)"
)
_JOINED = r"(?: ?[-/&] ?|, | (?:to|and|or|y|et|und|e|al|au|bis) )"
_OF = r"\.?,?(?: of| del?| del ano)?[\s/_-]{0,2}"

_FEAST = r"(?:(?:christmas|new year's) (?:day|eve)|(?:boxing|valentine's) day)"

_ALSO_WORDS = words("may march mar dec sep oct set out ago gen mag")
_PREPOSITION = r"(?i)\b(?:on|by|since|until|till|from|due|dated|before|after|for|of|through|in) \Z"
_SEASON_WORD = r"(?i)\b(?:in|since|until|last|next|this|early|late|mid|of|by|from|during)[ -]\Z"

_WEEKDAY_AND_DAY = exact(
    DATE,
    0.6,
    r"(?i)(?:day|mon|tue|wed|thu|fri|sat|sun),? (?:the )?\d\d?(?:st|nd|rd|th)\b",
    rf"(?i)\b{either(calendar.WEEKDAYS)},? (?:the )?{DAY}(?:st|nd|rd|th)\b",
    (20, 1),
)


def rules(settings: Settings) -> list[Rule]:
    """The rules for the settings' language, beside English."""
    full = words(f"{calendar.MONTHS['en']} {calendar.MONTHS[settings.language]}")
    short = words(f"{calendar.SHORT_MONTHS['en']} {calendar.SHORT_MONTHS[settings.language]}")
    # A whole date is plain in any language; a part of one only in the language that was chosen.
    months = short | words(" ".join(calendar.MONTHS.values()))
    trigger = rf"(?i)(?:\b|\d|_){either(months)}(?:\b|\d|_)"
    found = [judged(DATE, trigger, _date(months), (50, 26))(partial(_judge, full | short))]
    found.append(
        exact(DATE, 0.7, rf"(?i){_FEAST}", rf"(?i)\b{_FEAST},? (?:of )?{YEAR}\b", (16, 10))
    )
    found.append(_WEEKDAY_AND_DAY)
    if settings.lone_months or settings.years == "all":
        lone = rf"(?i)\b{either(full)}\b"
        found.append(judged(DATE, lone, lone, (10, 1))(_lone_month))
    return found


def _date(months: frozenset[str]) -> str:
    month = rf"{either(months)}(?![a-z])"
    day_first = (
        rf"(?:(?<![:$])(?<!\d[.,])(?:{_DAY}{_JOINED}){{0,4}}{_DAY}|{_ORDINAL}(?= of| day))"
        rf"(?: day)?(?: of| de)?[\s./-]{{0,2}}(?P<after_day>{month})"
        rf"(?!\.? {DAY}(?:st|nd|rd|th|, ?{YEAR}))(?P<year>{_OF}{_YEAR}|[ /-]?{_SHORT_YEAR})?"
    )
    year_first = rf"{YEAR}(?:[/-]|,? (?=\w+\.? {DAY}\b))(?P<after_year>{month})(?:\.?[ /-]{_DAY})?"
    last_day = rf"{_JOINED}{_DAY}(?![\w:]| ?[ap]m\b| {month}| {UNITS}\b)"
    month_first = (
        rf"(?P<first>{month})(?:(?:{_JOINED}{month})?{_OF}{_YEAR}(?!\w)"
        rf"|\.?[\s/-]{{0,2}}(?:the )?(?:{_DAY}(?![\w%]|[:.]\d\d\b)(?:{last_day})?|{_ORDINAL})"
        rf"(?:(?:,|,? of)?\s?{_YEAR}|[/-]{_SHORT_YEAR}|{_SAID_YEAR})?|-\d\d\b)"
    )
    # Most words are passed over on their first letters.
    starts = {word[:3] for word in months | words(calendar.WEEKDAYS + calendar.ORDINALS)}
    weekday = rf"(?:{either(calendar.WEEKDAYS)}\.?,? (?:the )?)?"
    forms = f"(?:{day_first}|{year_first}|{month_first})"
    return rf"(?i)(?<![^\W_])(?=\d|{either(starts)}){weekday}{forms}"


def _judge(own_months: frozenset[str], page: Page, match: re.Match[str]) -> Iterator[Span]:
    month = match["after_day"] or match["after_year"] or match["first"]
    has_year = compiled(r"\d{4}").search(match[0])
    if month.lower() not in own_months and not ((match["year"] and has_year) or " de " in match[0]):
        return
    if has_year or not _is_something_else(page, match, month):
        yield from dated(
            page, *match.span(), is_spelt_out=len(month) > 4 or month in ("June", "July")
        )


def _is_something_else(page: Page, match: re.Match[str], month: str) -> bool:
    """`these 5 may be`, `we march 20 miles`, `dec2`, a number that ends the line above."""
    start, end = match.span()
    if (
        "\n" in match[0]
        or is_quantity(page, end, end)
        or compiled(r"[a-z]+\d+").fullmatch(match[0])
    ):
        return True
    if page.plain[end : end + 1].isalnum():  # 7feb6df5
        return True
    if month == "May" and match["after_day"]:
        return page.plain.startswith((" I ", " we ", " not ", " be "), end)
    is_plain = compiled(r"\d(?:st|nd|rd|th)| of | de |\d[-/]\w+[-/]\d").search(match[0])
    return month in _ALSO_WORDS and not (
        is_plain or compiled(_PREPOSITION).search(page.before(start, 10))
    )


def _lone_month(page: Page, match: re.Match[str]) -> Iterator[Span]:
    is_plain = match[0].lower() not in ("may", "march", "august", "mars", "marco")
    is_introduced = compiled(_SEASON_WORD).search(page.before(match.start(), 8))
    if is_plain or (is_introduced and match[0] != "may"):
        yield Span(*match.span(), DATE, 0.55)
