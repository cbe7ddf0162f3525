"""Whether a value looks like what its header, key or label says that it is."""

from privkit.detection import labels
from privkit.detection.headers import Field, split
from privkit.detection.lexicon import compiled, either
from privkit.detection.names import ordinary_words
from privkit.detection.settings import Settings
from privkit.detection.vocabulary import (
    ALSO_FIRST_NAMES,
    BLANKS,
    COORDINATE,
    NAME,
    ROLE,
    ROW_KEY,
    TIMESTAMP,
)

#: A longer value is running text that happens to stand under the header.
LONGEST_VALUE = 200

_NAME_WORD = r"[A-Za-z\x7f][A-Za-z\x7f'.-]*+"
_ANY_NAME = rf"{_NAME_WORD}(?:,? {{1,2}}{_NAME_WORD}){{0,5}}"
_CAPITALISED = r"[A-Z\x7f][A-Za-z\x7f'.-]*+"
_PROPER_NAME = rf"{_CAPITALISED}(?:,? (?:[a-z]{{1,3}} ){{0,2}}{_CAPITALISED}){{0,4}}"
_STATUS = "(?i)" + either("""
    active inactive open closed new done running stopped started failed error ok success enabled
    disabled on off up down ready idle draft complete completed cancell?ed approved rejected paid
    online offline remote local global default other all any installed in_progress resolved merged
    established listen sleeping waiting queued processing shipped delivered
""")
_PLACEHOLDER = (
    r"\$\{.*|\$\(.*|\$[A-Z_]+|\$[a-z_]+|%\(?\w*\)?[s%]?|\{\{.*|\{\w*\}|<[\w -]*>?|\[[A-Za-z _]*\]"
    r"|\\N|[*xX.#?_-]+|(?i:(?:your|enter|insert)[_ -](?:\w+[_ -])?(?:key|token|secret|password)\w*)"
    r"|str|string|String|int|bool|text|any|bytes|Optional\b.*|varchar.*"
)
_DATE_LIKE = (
    r".*\d[-/. ]\d\d?[-/. ]\d.*|(?:19|20)\d\d[01]\d[0-3]\d.*|[0-3]\d[0-3]\d(?:19|20)\d\d"
    r"|\d{9,10}(?:\d{3}|\.\d+)?"
)
_COORDINATE = r"[\[( ]*-?\d{1,3}[.,]\d+(?:[,; ]+-?\d{1,3}[.,]\d+)?[\]) ]*"


def label_of_value(field: Field, value: str, settings: Settings) -> str | None:
    """The label of a whole, folded value in such a field, or None if it does not fit."""
    kind, sure = field
    if kind in labels.SPECIAL and value.lower() in ("yes", "no", "true", "false"):
        return kind
    if kind is None or is_placeholder(value):
        return None
    if kind == "SECRET":
        return kind if (sure and len(value) > 2) or looks_random(value) else None
    if len(value) > LONGEST_VALUE:
        return None
    digits, spaces = sum(map(str.isdigit, value)), value.count(" ")
    if kind in (ROLE, NAME, "PERSON"):
        return _person(field, value, digits, settings)
    if kind == ROW_KEY:
        return "ID" if digits and not spaces and not settings.keep_row_keys else None
    if kind in labels.NUMBERS:
        is_number = digits > 0 or not spaces if sure else digits >= 5 and not _is_decimal(value)
        return kind if is_number and not _has_words(value) else None
    if kind == COORDINATE:  # `lat` is a latency too, but that has fewer decimals
        is_precise = sure or compiled(r"[.,]\d{3}").search(value)
        return _if("LOCATION", _COORDINATE, value) if is_precise else None
    if kind == TIMESTAMP:
        return None if settings.keep_timestamps else _if("DATE_TIME", _DATE_LIKE, value)
    match kind:
        case "USERNAME":
            fits = spaces == 0 or (spaces <= 3 and bool(compiled(_PROPER_NAME).fullmatch(value)))
            if "@" in value[1:] or "/" in value or not fits:
                return None
            return "PERSON" if spaces else "ID" if value.isdigit() else kind
        case "EMAIL_ADDRESS":
            fits = spaces == 0 and (sure or "@" in value) and not value.isdigit()
        case "PHONE_NUMBER":
            fits = digits >= (4 if sure else 7) and not _has_words(value)
        case "POSTCODE":
            fits = digits > 0 and len(value) <= 12 and (sure or digits >= 4)
        case "ADDRESS":
            fits = sure or bool(
                compiled(r"(?!0x)(?=.*[A-Za-z]{3})[^@]* [^@]*|[A-Z][a-z]+").fullmatch(value)
            )
        case "LOCATION":
            is_name = compiled(_PROPER_NAME).fullmatch(value) and not compiled(_STATUS).fullmatch(
                value
            )
            fits = (
                len(value) > 1 and spaces <= 6 and (not value.isdigit() if sure else bool(is_name))
            )
        case "DATE_TIME":
            is_year = compiled(
                r"(?:1[89]|20)\d\d(?:\.0)?|\d{5,8}|.*\d.*[A-Za-z]{3}.*\d\d"
            ).fullmatch(value)
            fits = bool(
                compiled(_DATE_LIKE).fullmatch(value) or (sure and is_year)
            ) and not _has_words(value)
        case "AGE":
            age = compiled(r"(\d{1,3})(?:[.,]\d+|\+| ?[A-Za-z]+)?").fullmatch(value)
            fits = bool(age and settings.min_age <= int(age[1]) <= 125)
        case "IP_ADDRESS" | "MAC_ADDRESS":
            fits = bool(compiled(r"(?!127\.|0\.)[\da-fA-F:.-]{7,}").fullmatch(value))
        case "URL":
            fits = spaces == 0 and sure
        case _:
            fits = sure and kind in labels.ALL
    return kind if fits else None


def is_placeholder(value: str) -> bool:
    """Whether this stands for no value: `N/A`, `null`, `****`, `${PASSWORD}`, `<PERSON>`."""
    return value.lower().replace(" ", "") in BLANKS or bool(compiled(_PLACEHOLDER).fullmatch(value))


def looks_random(value: str) -> bool:
    """Whether this is made like a token, and not like a word, a path or a name in code."""
    if len(value) < 8 or " " in value or value[0] in "/." or "://" in value:
        return False
    if compiled(r"\.[a-z]{2,4}\Z").search(value):
        return False
    is_mixed = compiled(r"(?=.*\d)(?=.*[A-Za-z]).*[!@#$%^&*]").match(value) is not None
    if is_wordy(value):
        return is_mixed
    changes = len(compiled(r"\d[A-Za-z]|[A-Za-z]\d").findall(value))
    is_jumbled = len(value) >= 20 and len(split(value)) > len(value) / 3.5
    return changes >= 2 or is_mixed or is_jumbled or (len(value) >= 16 and changes > 0)


def is_wordy(value: str) -> bool:
    """Whether a token is mostly words, as a name in code is: `load_x509_certificate`."""
    found = compiled(r"(?=[a-z]{0,3}[aiou]|[A-Z])[A-Za-z][a-z]{3,}").findall(value)
    return len(found) > 1 and sum(map(len, found)) > len(value) / 2


def _person(field: Field, value: str, digits: int, settings: Settings) -> str | None:
    if field == Field("PERSON", True):
        return (
            "PERSON" if value.count(" ") <= 8 and "@" not in value and digits < len(value) else None
        )
    is_key = digits >= 4 or (digits and looks_random(value))
    if field.kind == ROLE and is_key and " " not in value and "@" not in value:
        return None if _is_decimal(value) or compiled(r"\d{4}-\d\d-").match(value) else "ID"
    if compiled(_STATUS).fullmatch(value) or len(value.strip()) < 2:
        return None
    # Ordinary words are more often a thing's name. If they are a person's, the model will say so.
    name = value.lower().split()
    is_named = name[0] in ALSO_FIRST_NAMES and value.istitle() and len(name) < 3
    if not is_named and settings.model != "none" and ordinary_words().issuperset(name):
        return None
    if field.kind == NAME or is_named:
        return _if("PERSON", _ANY_NAME, value)
    return _if("PERSON", _PROPER_NAME, value) if " " in value and value[-1] != "." else None


def _is_decimal(value: str) -> bool:
    """A trailing .0 is what a column of whole numbers with gaps is saved with."""
    return compiled(r"-?\d*[.,]\d*[1-9]\d*").fullmatch(value) is not None


def _has_words(value: str) -> bool:
    return len(compiled(r"\b[A-Za-z][a-z]{2,}\b").findall(value)) >= 2 and " " in value


def _if(label: str, regex: str, value: str) -> str | None:
    return label if compiled(regex).fullmatch(value) else None
