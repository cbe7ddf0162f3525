"""Phone numbers of any region."""

import re
from collections.abc import Iterator
from functools import lru_cache

from privkit.detection import labels
from privkit.detection.lexicon import compiled, either
from privkit.detection.patterns.cues import (
    IMPERSONAL,
    IPV4,
    ROUND_OR_EPOCH,
    is_inside_token,
    is_quantity,
    is_thing_number,
    label_before,
)
from privkit.detection.patterns.scanning import Page, exact, judged
from privkit.detection.spans import Span

_PHONE = "PHONE_NUMBER"
_LONGEST = 28
_NO_PUNCTUATION = str.maketrans("", "", "+()-./ ")
_CALLING = either(r"""
    call calls called calling phone phones phoned telephone tel text texted txt sms dial ring fax
    mobile cell whatsapp reach reached reachable contact\w* voicemail hotline helpline landline
    pager callback number_is my_number his_number her_number their_number your_number our_number
    new_number telefon\w* llam[ae]\w* movil appel\w* joindre joignable anrufen erreich\w* ruf\w*
    ligu?[ae]r? celular chiam\w+ cellulare bel bellen bereik\w*
""")
_NEAR_CALLING = rf"(?i)(?<![a-z]){_CALLING}(?![a-z(])"
_GROUP = r"(?:\(\+?\d{1,5}\)|\d++)"
_RUN = rf"(?=[\d(+])(?<![\d+])(?:\+ ?)?{_GROUP}(?:(?: ?[-/] ?|[ .])?{_GROUP}){{0,15}}"
_EXTENSION = r"(?i),? ?(?:x|ext\.?|extension|poste) ?\d{1,6}\b"
_IN_HOST_NAME = r"(?<=[A-Za-z]-)(?:\d{1,3}-){2,3}\d{1,3}\.[a-z]"
_OTHER_NUMBER = (
    r"\d{4}([-/.])\d\d?\1\d\d?(?:\D.*)?|\d\d?([-/.])\d\d?\2\d{4}(?:\D.*)?|\d+\.\d+"
    r"|(?:1[89]|20)\d\d(?:(?: ?[-/] ?| )(?:1[89]|20)\d\d)+|"
) + IPV4
_NORTH_AMERICAN = (
    r"(?:1[ .-]?)?(?:\(\d{3}\)[ .-]{0,3}|\d{3}(?: ?- ?|[ ./]))\d{3}(?: ?- ?|[ .])?\d{4}"
)
_NATIONAL = (
    r"0[1-9](?:(?: ?[-/] ?|[ .])?\d){7,11}"  # a trunk prefix, as most countries have
    r"|(?:\d{1,3} ?)?\((?:\d{2,4}|0\d{4})\)(?:(?: ?[-/] ?|[ .])?\d){6,10}|\(0\d{4}\) \d{5}"
    r"|(?=.{11})(?:00|011 )[1-9]\d{0,2}(?:[ .-]\(?\d{1,8}\)?){1,6}"
    r"|[6-9]\d\d([ .-])\d\d\1\d\d\1\d\d"  # Spain
    r"|(?:8[ -])?\d{2,3}([ -])\d{3}\2\d\d\2\d\d|8 \d{3} \d{3} \d{4}"  # Spain, Poland, Russia
    r"|[6-9]\d{4}[ -]\d{5}"  # India
    r"|1[3-9]\d([ -])\d{4}\3\d{4}"  # China
    r"|[1-9]\d[ -]\d{4,5}-\d{4}"  # Brazil, Mexico
    r"|[2-9]\d\d-\d{3}-\d{3}"
)
_CERTAIN_SHAPE = 0.85
_IBERIAN = r"[2679]\d\d \d{3} \d{3}"  # elsewhere, a number of millions
_LIST = r"[ .]\d[ .]\d |/.*/|^\d{5}-\d{4}$"  # or a ZIP code
_MAY_START = rf"{_NATIONAL}|{_NORTH_AMERICAN}|\(?\+|[^ ]{{7}}"  # within a list of numbers
_BARE = r"1?[2-9][0-8]\d[2-9]\d{6}|0[1-9]\d{8,9}|[6-9]\d{9}|1[3-9]\d{9}"
_LOCAL = r"([2-9]\d\d)-(\d{4})"


@judged(
    _PHONE,
    r"(?:^|[^\w@.-]|\D[._-]|\W@)\d(?:[ ()./-]{0,3}\d){6}|[A-Za-z]\d{3}[ .-]?\d{3,4}[ .-]?\d{3}",
    _RUN,
    (28, 1),
)
def _phone(page: Page, match: re.Match[str]) -> Iterator[Span]:
    """Take the longest stretch of groups that is a phone number, then go on after it."""
    text = page.plain
    if match.end() - match.start() < 7 or compiled(IPV4).fullmatch(match[0]):
        return
    if compiled(_IN_HOST_NAME).match(text, match.start()):
        return
    groups = [m.span() for m in compiled(rf"(?:\+ ?)?{_GROUP}").finditer(text, *match.span())]
    if len(groups) > 3 and text[groups[-1][0] - 1] == " " and is_quantity(page, *groups[-1]):
        groups.pop()  # +33 1 46 34 14 80 24 hours a day
    done = 0
    for index, (start, _) in enumerate(groups):
        if start < done or (index and text[start - 1] not in " /"):
            continue
        if (index or len(groups) > 11) and not compiled(_MAY_START).match(text, start):
            continue
        for _, end in reversed(groups[index : index + (8 if index else 16)]):
            if end - start < 7:
                break
            if end - start > _LONGEST:
                continue
            is_whole = end == groups[-1][1] and not index
            if text[end : end + 1] in " /" or end == match.end():
                extension = compiled(_EXTENSION).match(text, end)
                done = extension.end() if extension else end
                if score := _score(page, start, end, done, is_whole):
                    yield Span(start, done, _PHONE, score)
                    break
                done = 0


def _score(page: Page, start: int, end: int, extended_end: int, is_whole: bool) -> float:
    """`is_whole` says that no other group of digits stands next to the number."""
    number = page.plain[start:end]
    digits = number.translate(_NO_PUNCTUATION)
    if not 7 <= len(digits) <= 16 or compiled(r":\d\d").match(page.plain, end):
        return 0
    if number.startswith(("+", "(+")):
        if is_quantity(page, start, end) or compiled(r"\+\d{4,}\.\d+|\+0.*").fullmatch(number):
            return 0
        return 0.95 if _is_possible(digits) else 0.6 * (is_whole and len(digits) >= 9)
    shape = _shape_score(number, digits, is_whole, page.settings.language)
    if not (shape or is_whole or " " not in number) or compiled(_OTHER_NUMBER).fullmatch(number):
        return 0
    if is_quantity(page, start, end):
        return 0
    kind, sure = label_before(page, start)
    # Text that was taken from a PDF may have lost the space after a word.
    is_after_word = kind == _PHONE or shape == _CERTAIN_SHAPE
    if is_inside_token(page.plain, start, extended_end, may_follow_word=is_after_word):
        return 0
    if kind == _PHONE:
        return 0.95
    if sure and kind in labels.NUMBERS and shape != _CERTAIN_SHAPE and "(" not in number:
        return 0 if kind in page.settings.thresholds else shape  # the number rules name it
    if shape == _CERTAIN_SHAPE:
        return 0 if is_thing_number(page, start, kind) else shape
    if kind in IMPERSONAL and (sure or number.isdigit()):
        return shape if not number.isdigit() and is_called(page, start, end) else 0
    if is_whole and not compiled(ROUND_OR_EPOCH).fullmatch(number) and is_called(page, start, end):
        return 0.75
    return shape


def _shape_score(number: str, digits: str, is_whole: bool, language: str) -> float:
    """How much a number without a country code looks like a phone's, whatever stands around it."""
    if number.isdigit():
        return 0.55 * bool(is_whole and compiled(_BARE).fullmatch(number) and not _is_limit(number))
    if compiled(_NORTH_AMERICAN).fullmatch(number):
        is_from_list = not is_whole and number.replace(" ", "").isdigit()
        return 0 if is_from_list and min(digits[-10], digits[-7]) < "2" else _CERTAIN_SHAPE
    if compiled(_NATIONAL).fullmatch(number) and not compiled(_LIST).search(number):
        is_pairs = compiled(r"(?:\d\d? )+\d\d?").fullmatch(number)
        return 0.7 * (is_whole or (len(digits) >= 10 and not is_pairs))
    if language in ("es", "pt") and compiled(_IBERIAN).fullmatch(number):
        return 0.6 * is_whole
    local = compiled(_LOCAL).fullmatch(number)
    return 0.5 * bool(local and not _is_range(int(local[1]), local[2]))


def is_called(page: Page, start: int, end: int) -> bool:
    """Whether a word such as "call" or "mobile" stands near."""
    near = page.plain[max(start - 50, 0) : end + 25]
    return page.field.kind == _PHONE or bool(compiled(_NEAR_CALLING).search(near))


def _is_limit(number: str) -> bool:
    """Whether this is round, the digits in order, or an integer type's limit."""
    value = int(number)
    return number.endswith(("00000", "23456789")) or any(
        (value + step).bit_count() == 1 for step in (0, 1, 2)
    )


def _is_range(low: int, high: str) -> bool:
    return high[0] != "0" and (int(high) < 2 * low or (low % 10 == 0 and int(high) % 10 == 0))


@lru_cache(maxsize=4096)
def _is_possible(digits: str) -> bool:
    import phonenumbers  # only texts with an international number pay for loading it

    try:
        number = phonenumbers.parse(f"+{digits}")
    except phonenumbers.NumberParseException:
        return False
    verdict = phonenumbers.is_possible_number_with_reason(number)
    return verdict == phonenumbers.ValidationResult.IS_POSSIBLE


RULES = (
    _phone,
    # Broken over two lines, or set with bullets or underscores.
    exact(
        _PHONE,
        0.7,
        r"\d\d\d-\r?\n\d{3}|\d\) ?\r?\n\d{3}-|\d{3}[*_\x01]\d{3}[*_\x01]\d{4}",
        r"(?<![\d_])(?:(?:\(\d{3}\) ?|\d{3}-)(?:\r?\n)?\d{3}-(?:\r?\n)?"
        r"|[2-9]\d\d[*_\x01]\d{3}[*_\x01])\d{4}(?!\d)",
        (16, 10),
    ),
    exact(_PHONE, 0.7, r"8\d\d-[A-Z\d]*-?[A-Z]", r"\b1-8\d\d-(?:[A-Z\d]-?){6,9}[A-Z]\b", (16, 16)),
    exact(
        _PHONE,
        0.6,
        r"(?i)\b(?:ext\.?|extension|x) ?[:#]? ?\d(?:-?\d){2}",
        r"(?i)(?:\b(?:ext\.?|extension) ?[:#]? ?|\b(?:at|on|me|call) x)(\d(?:-?\d){2,5})\b",
        (20, 6),
    ),
)
