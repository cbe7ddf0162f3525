"""Personal numbers: those that a label introduces, and those whose shape gives them away."""

import re
import string
from collections.abc import Iterator
from functools import lru_cache

from privkit.detection import labels
from privkit.detection.headers import UNKNOWN, Field, read_words, says_nothing, split
from privkit.detection.lexicon import compiled, either
from privkit.detection.patterns.catalogue import find_catalogued, is_valid
from privkit.detection.patterns.cues import (
    IMPERSONAL,
    IPV4,
    ROUND_OR_EPOCH,
    UNITS,
    is_quantity,
    is_thing_number,
    label_before,
    label_nearby,
)
from privkit.detection.patterns.scanning import Page, Rule, exact, judged
from privkit.detection.patterns.values import is_wordy
from privkit.detection.spans import Span
from privkit.detection.vocabulary import ROLE, ROW_KEY

_LONGEST = 64
_NUMBER_LIKE = (
    r"(?:\d{3}(?:\b|[A-Za-z_])|\d\d[ ./-]\d\d\b|\d[A-Z]{1,4}\d|[A-Z]\d[\dA-Z]?[ -]?\d?[A-Z])"
)
_TOKEN_CHARACTERS = string.ascii_letters + string.digits + "-./_"
_TOKEN = r"[A-Za-z\d]++(?:[-./_][A-Za-z\d]++|:\d\d(?=-[A-Za-z]{2}-))*+"
_GLUED_WORD = r"(?<=\d{4})(?:[A-Z][a-z]{3,}|\.[A-Z][a-z]+|\.[a-z]{3,4})\Z"
_MORE_GROUPS = (
    rf"(?:(?: (?:(?!DOB|MRN|SSN|TEL)[A-Z]{{1,4}} ){{0,2}}| [-/] )"
    r"[A-Z]{0,4}\d[A-Z\d]*+(?:[-./][A-Z\d]++)*+"
    rf"(?![a-z:]|,\d{{3}}| (?i:{UNITS})\b)){{0,7}}(?P<letters> [A-Z]{{1,3}}\b(?![:#'-]| ?[#\d]))?"
)
_GROUP_BEFORE = r"(?<![\w.])(?:[A-Z]{1,3}-)?[A-Z\d]{1,4} \Z"
_NO_IDENTIFIER = (
    r"\d+\.\d+|\d{4}([-/.])\d\d?\1\d\d?(?:T\d\d)?|\d\d?([-/.])\d\d?\2\d{4}|0x[\da-fA-F]+|\d+(?:st|nd|rd|th|s|x\d+)"
    rf"|{IPV4}|\d+-?(?i:{UNITS})"
    r"|[^.]*+\.(?:[^.]*+\.)*[a-z]{2,}/.*|(?:[^.]*+\.){2,}[a-z]{2,}"  # a path, a host
)
_MACHINE_MADE = r"(?=.*[a-f])[\da-f]{12,}|(?i:[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12})"
_PART_OF_PATH = r"(?<![^\W_])(?=[A-Z]*\d)[A-Z\d-]{9,20}+(?=[_/]|\.[a-z]|\Z)"
_IN_A_LIST = r"(?:\d{1,4} ){9}"
_YEAR = r"(?:19|20)\d\d"
_NOT_A_YEAR_AFTER = r"(?i)(?:[:#=]|\b(?:end(?:s|ing)|no|number|id|four|digits)\b)[\w .]{0,6}\Z"
_NEXT_IN_LIST = r",? (?:and|or|y|et|und|&) |[,;] ?"

#: Shapes that Presidio lacks and that need no label.
_SHAPES = {
    "US_SSN": r"\d{3}-\d\d-\d{4}|[Xx]{3}-[Xx]{2}-\d{4}",
    "NATIONAL_ID": (
        r"\d{3}\.\d{3}\.\d{3}-\d\d"  # Brazil
        r"|\d\d?\.\d{3}\.\d{3}-[\dKk]"  # Chile
        r"|[A-Z]{4}\d{6}[HM][A-Z]{5}[A-Z\d]\d"  # Mexico
        r"|[1-8]\d{5}(?:19|20)\d\d[01]\d[0-3]\d{4}[\dX]"  # China
        r"|[12] \d\d [01]\d \d[\dAB] \d{3} \d{3}(?: \d\d)?"  # France
        r"|\d\d\.\d\d\.\d\d-\d{3}\.\d\d"  # Belgium
        r"|756\.\d{4}\.\d{4}\.\d\d"  # Switzerland
        r"|[0-3]\d[01]\d{3}-\d{4}"  # Denmark
        r"|\d\d[01]\d[0-3]\d-(?:\d{4}|\d{7}|\d\d-\d{4})"  # Sweden, Korea, Malaysia
        r"|784-\d{4}-\d{7}-\d"  # the Emirates
        r"|\d{5}-\d{7}-\d"  # Pakistan
        r"|2[0347]-\d{8}-\d"  # Argentina
        r"|\d-\d{4}-\d{5}-\d\d-\d"  # Thailand
        r"|\d{8}-?[A-HJ-NP-TV-Z]|[XYZ]-?\d{7}-?[A-Z]"  # Spain
    ),
    "TAX_ID": r"\d\d\.\d{3}\.\d{3}/\d{4}-\d\d",
    "ID": (
        r"\d:\d\d-[A-Za-z]{2,3}-\d{3,6}(?:-[A-Z]{2,4})*|\d{2,4}-(?:CV|CR|cv|cr)-\d{3,7}"  # courts
        r"|(?=\w{0,10}[A-Z]\w{0,9}[A-Z])[A-HJ-NPR-Z\d]{11}[A-Z\d]\d{5}"  # a vehicle's VIN
        r"|(?:EAC|WAC|LIN|SRC|MSC|NBC|IOE)\d{10}"  # a US immigration case
    ),
}
_ANY_SHAPE = "|".join(f"(?P<{label}>{shape})" for label, shape in _SHAPES.items())
_PLATE = either("""
    plates? reg rego registration tag_number kennzeichen kenteken matricula targa immatriculation
""")
_BOOKING = either("booking reservation confirmation pnr locator")
_APPLICATION = r"\d{3,6}/\d\d"  # how European courts number their cases


def _find(page: Page, ends: list[int]) -> list[Span]:
    text, done = page.plain, 0
    found: list[Span] = []
    labelled: Span | None = None
    for position in ends:
        if position <= done:
            continue
        start, done = _token_around(text, position - 1 - (text[position - 2] == " "))
        token = text[start:done]
        if len(token) > 10 and ("_" in token or "/" in token):  # a path or a file's name
            for part in compiled(_PART_OF_PATH).finditer(text, start, done):
                found += _by_shape(page, UNKNOWN, part.start(), part.end(), part.end())
        if len(token) <= _LONGEST and not compiled(_NO_IDENTIFIER).fullmatch(token):
            shaped, latest = _read(page, start, done, labelled)
            found += shaped
            if latest:
                found.append(labelled := latest)
                done = latest.end
    return found


def _read(
    page: Page, start: int, token_end: int, previous: Span | None
) -> tuple[list[Span], Span | None]:
    """What a token and the groups after it are by their shape, and what by their label."""
    text, token = page.plain, page.plain[start:token_end]
    groups = compiled(_MORE_GROUPS).match(text, token_end)
    assert groups is not None
    end = groups.start("letters") if groups["letters"] else groups.end()
    cue = label_before(page, start)
    is_short = groups.end() - start < 5 and not text[start - 2 : start - 1].isupper()
    if cue.kind is None and (is_short or compiled(_IN_A_LIST).match(text, start)):
        return [], None
    is_announced = cue.sure and cue.kind in labels.NUMBERS and end - start > 6
    if not is_announced and is_quantity(page, start, end):
        return [], None
    labelled = _labelled(page, cue, start, token_end, groups.end(), end)
    labelled = labelled or (previous and _next_in_list(page, previous, start, end))
    digits = _digits(text[start:end])
    is_word = digits < 6 and token != token.upper()
    if is_short or is_word or compiled(_MACHINE_MADE).fullmatch(token):
        return [], labelled
    may_be_meant = not labelled and cue.kind not in IMPERSONAL and digits >= 6
    if may_be_meant and (label := label_nearby(page, start, end)):
        labelled = Span(start, end, label, 0.6)
    return list(_by_shape(page, cue, start, token_end, end)), labelled


def _token_around(text: str, position: int) -> tuple[int, int]:
    """The run of letters, digits and inner punctuation that reaches `position`."""
    left = text[position - _LONGEST if position > _LONGEST else 0 : position]
    start = position - len(left) + len(left.rstrip(_TOKEN_CHARACTERS))
    if text[start - 1 : start] == ":" and compiled(r"\b\d:\d\d-[A-Za-z]").match(text, start - 2):
        start -= 2
    end = start
    while end < position and (token := compiled(_TOKEN).search(text, end)):
        start, end = token.span()
    glued = text[end - 1].islower() and compiled(_GLUED_WORD).search(
        text, max(end - 20, start), end
    )
    return start, glued.start() if glued else end


def _labelled(
    page: Page, cue: Field, start: int, token_end: int, loose_end: int, end: int
) -> Span | None:
    """The value that a label introduces. It may begin with short groups, as `AB 123 CD` does."""
    text, token = page.plain, page.plain[start:token_end]
    if cue.kind is None:
        prefix = compiled(r"[A-Za-z_.-]{2,24}+(?=\d{4})").match(token)
        cue = _read_prefix(prefix[0], page.settings.language) if prefix else cue
    for _ in range(3):
        if cue.kind or (group := _group_before(text, start)) is None:
            break
        start, cue = group, label_before(page, group)
    if cue.kind is None:
        return None
    if len(token) > 8 and not token.isdigit() and end - token_end < 4:
        end = token_end
    elif len(token) <= 6 and (cue.kind in labels.POSTCODES or text[start].isalpha()):
        end = loose_end if loose_end - start < 20 else end
    label = _label_for(page, cue, text[start:end], page.before(start, 24))
    return Span(start, end, label, 0.9 if cue.sure else 0.65) if label else None


@lru_cache(maxsize=1024)
def _read_prefix(prefix: str, language: str) -> Field:
    """The field that a token such as `MRN-20417` or `CUST00123` names by itself."""
    kind, sure = read_words(split(prefix), language)
    if kind in labels.NUMBERS and (sure or prefix.isupper()):
        return Field(kind, sure)
    return Field("ID", True) if kind == ROLE and prefix.isupper() else Field()


def _label_for(page: Page, cue: Field, value: str, left: str) -> str | None:
    kind, sure = cue
    digits = _digits(value)
    if kind in (ROLE, "USERNAME") or (kind == ROW_KEY and not page.settings.keep_row_keys):
        kind, sure = "ID", False
    if kind == "SECRET":
        return kind if sure and digits >= 3 and len(value) <= 12 else None
    if kind == "PHONE_NUMBER":  # a pager or an internal line; the phone rules find longer ones
        return kind if sure and value.isdigit() and digits in (5, 6) else None
    if kind == "POSTCODE":
        return kind if (digits >= 4 or (digits and value.isupper())) and len(value) <= 10 else None
    if kind not in labels.NUMBERS or is_wordy(value) or compiled(r"(?m)^\s*case \Z").search(left):
        return None
    if compiled(_YEAR).fullmatch(value) and not compiled(_NOT_A_YEAR_AFTER).search(left):
        return None
    if sure or compiled(r"[xX]+-?\d{4}").fullmatch(value):  # all but the end is masked
        return kind if digits >= 3 or (len(value) >= 5 and value.isupper()) else None
    if kind == "CREDIT_CARD" and digits < 12:
        return "ID" if digits >= 7 else None
    is_code = digits >= 2 and len(value) >= 6 and value.isupper() and "." not in value
    return kind if (digits >= 5 and value.count(".") != 2) or is_code else None


def _next_in_list(page: Page, previous: Span, start: int, end: int) -> Span | None:
    """The second of `accounts 20417733 and 20417790`."""
    if compiled(_NEXT_IN_LIST).fullmatch(page.plain, previous.end, start):
        count, before = _digits(page.plain[start:end]), _digits(page.plain[slice(*previous[:2])])
        if count >= 5 and abs(count - before) <= 1:
            return previous._replace(start=start, end=end)
    return None


def _by_shape(page: Page, cue: Field, start: int, token_end: int, end: int) -> Iterator[Span]:
    text = page.plain
    if is_thing_number(page, start, cue.kind):
        return
    starts = [start]
    while len(starts) < 4 and (group := _group_before(text, starts[-1])) is not None:
        starts.append(group)
    for first, last in {(start, token_end), (start, end), (starts[-1], end)}:
        if shape := compiled(_ANY_SHAPE).fullmatch(text, first, last):
            is_bare = shape[0].isdigit()
            if not (is_bare and cue.kind in IMPERSONAL):
                yield Span(first, last, shape.lastgroup or "ID", 0.68)
    if compiled(_APPLICATION).fullmatch(text, start, token_end):
        is_numbered = compiled(r"(?i)\bnos?\. ?\Z").search(page.before(start, 6))
        if is_numbered or token_end - start >= 8:
            yield Span(start, token_end, "ID", 0.7)
    if prefix := compiled(r"[A-Za-z]+[-_./](?=.{5})").match(text, start, token_end):
        starts.append(prefix.end())
    yield from find_catalogued(page, starts, end, use_context=cue.kind not in IMPERSONAL)


def _group_before(text: str, start: int) -> int | None:
    """Where a short group such as the `AB` of `AB 123` begins, if one stands before `start`."""
    if text[start - 1 : start] != " " or text[start - 2 : start - 1].islower():
        return None
    group = compiled(_GROUP_BEFORE).search(text, max(start - 9, 0), start)
    return group.start() if group else None


def _digits(text: str) -> int:
    return len(text) - len(text.encode().translate(None, b"0123456789"))


@judged(("US_SSN", "ID"), r"^ *\d{9,16}(?:\.0)? *\z", r"\A *((\d+)(?:\.0)?)", (64, 1))
def _unnamed_cell(page: Page, match: re.Match[str]) -> Iterator[Span]:
    """A long number that fills a cell, where no header says that it is harmless."""
    if says_nothing(page.column or "") and not compiled(ROUND_OR_EPOCH).fullmatch(match[2]):
        is_ssn = len(match[2]) == 9 and is_valid("US_SSN", match[2])
        yield Span(*match.span(1), "US_SSN" if is_ssn else "ID", 0.5)


RULES = (
    _unnamed_cell,
    Rule(
        labels.NUMBERS | labels.POSTCODES | {"SECRET", "PHONE_NUMBER"},
        # Not in the host of an address, nor in a <nick>: chat logs hold very many of both.
        rf"(?:(?:^|[^\w@.<-]|\W[@.-])[\w.-]*|<[A-Z\d.-]*){_NUMBER_LIKE}",
        _find,
    ),
    exact("US_SSN", 0.7, r"\*\*\*-\*\*-\d{4}", r"\*{3}-\*\*-\d{4}\b", (11, 1)),
    exact(
        "NATIONAL_ID",  # the US number of an immigrant's file
        0.8,
        r"\bA(?:#|-(?i:number))",
        r"\bA(?:#|-(?i:number)):? ?(A?\d{2,3}[ -]?\d{3}[ -]?\d{3})\b",
        (10, 16),
    ),
    # A booking's code may be all letters.
    exact(
        "ID",
        0.7,
        rf"(?i:{_BOOKING})[a-z :#]* [A-Z]{{6}}\b",
        rf"\b(?i:{_BOOKING}(?: code| number| ref\w*)?(?: is|[ :#]){{1,4}})(?<![A-Z]{4} )"
        r"(?!FAILED|NUMBER|STATUS|ISSUED|NEEDED|CLOSED)([A-Z]{6})\b",
        (44, 1),
    ),
    exact(
        "ID",
        0.8,
        rf"(?i)\b{_PLATE}\b",
        rf"(?i:\b{_PLATE}(?: number| no\.?| is| was| reads|[ :#]){{1,6}})(?=[A-Z -]{{0,9}}\d)"
        r"(?=[\d -]{0,9}[A-Z])([A-Z\d]{1,8}(?:[ -][A-Z\d]{1,6}){0,3})(?<! I)\b(?![a-z'])",
        (24, 30),
    ),
)
