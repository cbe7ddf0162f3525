"""Values that a key or a form label announces inside a text: `Surname: Voss`, `"pin": 4821`."""

import re
import string
from collections.abc import Iterator
from functools import lru_cache

from privkit.detection import labels
from privkit.detection.headers import (
    UNKNOWN,
    Field,
    is_field_name,
    may_end_name,
    read_header,
    split,
)
from privkit.detection.lexicon import compiled, either, words
from privkit.detection.patterns.bare_values import bare_value_end
from privkit.detection.patterns.cues import IMPERSONAL
from privkit.detection.patterns.name_shapes import NOT_NAMES, name_end
from privkit.detection.patterns.scanning import Page, Rule, judged
from privkit.detection.patterns.usernames import SHARED_ACCOUNTS
from privkit.detection.patterns.values import label_of_value
from privkit.detection.spans import Span
from privkit.detection.vocabulary import FIGURE, NAME, ROLE

_KEY_CHARACTERS = string.ascii_letters + string.digits + " _-.#'/()"
_TAG = r"</?(?:b|i|em|strong|span|label|t[dh]|d[dt])(?: [^<>\n]{1,100})?>"
_LEAD = (
    rf"[>=]?(?:[ \t*]|__+|{_TAG}|[|>]-?(?=\r?\n  )){{0,40}}+"  # the last opens a block in YAML
    r"(?:(?P<below>\r?\n[ \t]{0,40}+)|\[\s{0,40}+(?=[\"']))?"
)
_QUOTED = (
    r"\"((?:[^\"\n]|\"(?=\w)){1,4000}+)\""
    r"|'((?:[^'\"\n]|'(?=\w)|\"(?![,:}\]])){1,4000}+)'"  # never past the end of a JSON string
    r"|`([^`\"\n]{1,200})`"
)
_LINE_OF_VALUE = r"(?![^\n:=]{1,40}[:=](?:\s|\Z)|- |return\b|raise\b|pass\b)"
_NEXT_ITEM = r",\s{0,40}+(?=[\"'])"
_THING_KEY = either("price sku version dependencies image run uses kind arguments quantity qty")
_PAIR = (
    r"(?i)\b(?:name|key|field|label|id|type|system)[\"']? ?[:=] ?[\"']?([\w .:/-]{1,50}+)[\"']?"
    r"(?:,\s*|\s+)[\"']?value[\"']? ?\Z"
)
_NAME_PARTS = words("given family")
_MESSAGE_HEADERS = words("from to cc bcc")
_OTHER_KEYS = _MESSAGE_HEADERS | _NAME_PARTS
# Their own rules find these wherever they stand.
_SELF_EVIDENT = words("URL IP_ADDRESS MAC_ADDRESS EMAIL_ADDRESS")
_PASSED_OVER = {None, *IMPERSONAL, *_SELF_EVIDENT}


def _find(page: Page, ends: list[int]) -> Iterator[Span]:
    text, language, done = page.plain, page.settings.language, 0
    for end in ends:
        mark = end - 2
        left = text[mark - 40 if mark > 40 else 0 : mark]
        if mark < done or not _may_end_key(left.rstrip(" ").rpartition(" ")[2], language):
            continue
        key = _key_ending(page.words_before(mark, 60))
        field = _read_key(key, language)
        if field.kind == FIGURE and key.lower().endswith("value"):
            field = _named_beside(page, mark)
        elif key.lower() in _NAME_PARTS and _has_other_name_part(page, key, mark):
            field = Field("PERSON", True)
        if field.kind not in _PASSED_OVER:
            for span in _values(page, field, key, mark):
                done = span.end
                yield span


def _key_ending(left: str) -> str:
    head = left.rstrip(" \"'*]")
    return head[len(head.rstrip(_KEY_CHARACTERS)) :]


@lru_cache(maxsize=32768)
def _may_end_key(word: str, language: str) -> bool:
    """A quick test that most words before a colon fail. Those of other scripts fold to nothing."""
    name = split(_key_ending(word))
    if not name or "qq" in word.lower() or word.endswith(".q"):
        return True
    return name[-1] in _OTHER_KEYS or may_end_name(name[-1], language)


@lru_cache(maxsize=4096)
def _read_key(key: str, language: str) -> Field:
    key = compiled(r"  |(?<=\w{4}| [a-z]{3})\. |\d |/ | '| - ").split(key)[-1].strip(" '")
    if key.endswith(")") and "(" not in key:
        return UNKNOWN
    if key.lower() in _MESSAGE_HEADERS:
        return Field(ROLE) if key.istitle() else UNKNOWN
    return read_header(key, language)


def _has_other_name_part(page: Page, key: str, mark: int) -> bool:
    """Whether `family` stands near `given`, or the reverse, as in FHIR and citation records."""
    (other,) = _NAME_PARTS - {key.lower()}
    near = page.plain[max(mark - 160, 0) : mark + 160]
    return compiled(rf"(?i)\b{other}[\"']?:").search(near) is not None


def _named_beside(page: Page, mark: int) -> Field:
    """The field in a pair such as `name="ssn" value="..."`."""
    pair = compiled(_PAIR).search(page.before(mark, 90))
    field = read_header(pair[1], page.settings.language) if pair else UNKNOWN
    return field if field.sure else UNKNOWN


def _values(page: Page, field: Field, key: str, mark: int) -> Iterator[Span]:
    text = page.plain
    lead = compiled(_LEAD).match(text, mark + 1)
    assert lead is not None
    start = lead.end()
    if field.kind == NAME and not _is_a_persons(page, key, mark):
        return
    if quoted := compiled(_QUOTED).match(text, start):
        # The quote may close a string, as in input("Password: "), or open JSON within JSON.
        is_no_value = text[start + 1] in ",)]} " or text.startswith(('{"', '["'), start + 1)
        is_next_key = lead["below"] and text.startswith(":", quoted.end())
        while quoted and not (is_no_value or is_next_key):
            yield from span_of_value(page, field, *quoted.span(quoted.lastindex or 0))
            more = "[" in lead[0] and compiled(_NEXT_ITEM).match(text, quoted.end())
            quoted = compiled(_QUOTED).match(text, more.end()) if more else None
    elif text[start : start + 1] not in "{[":
        start += text.startswith('"', start)  # a string of several lines, or one that is cut off
        is_unrelated = lead["below"] and not compiled(_LINE_OF_VALUE).match(text, start)
        end = start if is_unrelated else bare_value_end(page, field, key, mark, start)
        if end > start:
            yield from span_of_value(page, field, start, end)


def span_of_value(page: Page, field: Field, start: int, end: int) -> Iterator[Span]:
    """The span of a delimited value, if it fits its field."""
    value = page.plain[start:end]
    label = label_of_value(field, value, page.settings)
    if field.kind == "USERNAME" and (value.lower() in SHARED_ACCOUNTS or len(value) < 2):
        return
    if field.kind == NAME and not _may_be_a_name(value):
        return
    if label == "SECRET" and compiled(r"[A-Z_]+_(?:TOKEN|KEY|SECRET|PASSWORD)").fullmatch(value):
        return  # the name of a variable that holds one
    if value.istitle() or " " in value:
        language = page.settings.language
        if is_field_name(split(value), language) and read_header(value, language) == field:
            return  # a caption: "label.password": "Password"
    if label == "ID" and not field.sure and len(value) < 5:
        return
    if label == "DATE_TIME" and not field.sure:
        return  # the date rules know a machine's timestamp when they see one
    if label:
        yield Span(start, end, label, 0.9 if field.sure else 0.7)


def _may_be_a_name(value: str) -> bool:
    is_code = value.islower() or compiled(r"[A-Z]\w*[a-z][A-Z]\w*|\S*-[a-z]+-\S*").fullmatch(value)
    return not is_code and NOT_NAMES.isdisjoint(value.lower().split())


def _is_a_persons(page: Page, key: str, mark: int) -> bool:
    """Whether a bare `name` is a person's, and not a product's, a package's or a step's."""
    near = page.plain[max(mark - 120, 0) : mark + 160]
    return key.strip()[:1].isupper() or not compiled(rf"(?i)\b{_THING_KEY}\W{{1,2}}[:=]").search(
        near
    )


@judged(
    labels.ALL,
    r"(?:[^>]|\]>)</[A-Za-z]",
    r"<(?:\w{1,20}:)?([A-Za-z][\w.-]{1,40})(?: [^<>\n]{1,100})?>"
    r"\s{0,20}+(?:<!\[CDATA\[([^\"\n]{1,200}?)\]\]>|([^<>\"\n]{1,200}?))\s{0,20}</",
    (260, 1),
)
def _element(page: Page, match: re.Match[str]) -> Iterator[Span]:
    field = read_header(match[1], page.settings.language)
    if field.kind != NAME or _is_a_persons(page, "", match.start()):
        yield from span_of_value(page, field, *match.span(match.lastindex or 0))


@judged(
    labels.ALL,
    r"[A-Za-z]</(?:b>:|strong>:|t[dh]>\s*<td|dt>)",
    rf">([A-Za-z][\w #.-]{{1,40}}+)(?:\s{{0,20}}+{_TAG}:?){{1,4}}+ ?([^<>\"\n]{{1,200}}+)(?=<)",
    (70, 320),
)
def _html_label(page: Page, match: re.Match[str]) -> Iterator[Span]:
    field = read_header(match[1], page.settings.language)
    is_header_row = read_header(match[2], page.settings.language).sure
    if not is_header_row and (field.sure or field.kind == NAME):
        yield from span_of_value(page, field, *match.span(2))


@judged(
    ("PERSON", "USERNAME", "SECRET"),
    r"(?i)(?:name|password|passcode)(?: - | ?\.\.\.|\r?\n)",
    r"(?m)(?:^|(?<=\"))([A-Z][A-Za-z ']{3,24}?)(?: - | ?\.{3,80}+ ?|(?P<below>\r?\n))"
    r"(?=([^\s\":][^\r\n\":]{1,60}+)(?:[\r\n\"]|\Z))",
    (40, 150),
)
def _label_without_colon(page: Page, match: re.Match[str]) -> Iterator[Span]:
    """A form's line: `Surname ..... Voss`, or a label with its value on the next line."""
    language, value = page.settings.language, match[3].rstrip()
    field, name = read_header(match[1], language), split(match[1])
    if field.kind == NAME and "..." in match[0] and name == ["name"]:
        field = Field("PERSON", True)
    if not (field.sure and is_field_name(name, language)) or read_header(value, language).kind:
        return
    if field.kind == "PERSON":
        fits = name_end(value, 0) == len(value)
    else:
        is_word = value.istitle() and value.isalpha()
        is_prose = is_word or value.count(" ") > (0 if match["below"] else 1)
        fits = field.kind in ("USERNAME", "SECRET") and not is_prose
    if fits:
        yield from span_of_value(page, field, match.start(3), match.start(3) + len(value))


@judged(
    labels.ALL,
    r"(?:set|with)[A-Z_]\w+\([\"']|(?i:\w like ')",
    r"(?:(?<![A-Za-z])(?:set|with)(\w{3,30})\(|\b(\w{3,30}) (?i:like) )[\"']([^\"'\n]{2,200})[\"']",
    (44, 204),
)
def _argument(page: Page, match: re.Match[str]) -> Iterator[Span]:
    """`setFirstName("Ana")`, and `ssn LIKE '123%'`."""
    field = read_header(match[1] or match[2], page.settings.language)
    is_code = match[1] or " LIKE " in match[0]
    if is_code and (field.sure or field.kind == "SECRET") and field.kind not in _PASSED_OVER:
        yield from span_of_value(page, field, *match.span(3))


@judged(
    labels.ALL,
    r"\w\([\"']\w+[\"'], ?[\"']",
    r"\w\([\"'](\w{3,40})[\"'], ?[\"']([^\"'\n]{2,200})[\"']\)",
    (48, 204),
)
def _two_arguments(page: Page, match: re.Match[str]) -> Iterator[Span]:
    """`define("DB_PASSWORD", "sunshine")`, but not `select("surname", "email")`."""
    field, second = (read_header(each, page.settings.language) for each in match.groups())
    if field.sure and field.kind not in _PASSED_OVER and not second.kind:
        yield from span_of_value(page, field, *match.span(2))


RULES = (
    _two_arguments,
    _label_without_colon,
    _argument,
    Rule(labels.ALL, r"[A-Za-z\x7f#.)\"'*\]]\d? *(?::[^:/]|=[^=])", _find),
    _element,
    _html_label,
)
