"""Email addresses, URLs, host names, and IP and MAC addresses."""

import ipaddress
import re
from collections.abc import Iterator

from privkit.detection.lexicon import compiled, either, words
from privkit.detection.patterns.calendar import SMALL_NUMBER
from privkit.detection.patterns.catalogue import is_valid
from privkit.detection.patterns.cues import label_before
from privkit.detection.patterns.scanning import Page, Rule, exact, judged
from privkit.detection.spans import Span

_LETTER = r"\w\x7f"
_HOST_PART = rf"[{_LETTER}][{_LETTER}-]{{0,62}}+"
_MAILBOX = (
    rf"[{_LETTER}](?:[{_LETTER}.+%*-]{{1,64}}+|'(?=\w)|[&!#$~](?=[A-Za-z.]{{1,30}}@)){{0,4}}+"
)
_EMAIL = (
    rf"(?<![{_LETTER}]){_MAILBOX}@(?:{_HOST_PART}\.){{1,8}}(?:xn--\w+|[A-Za-z]{{2,24}}|\x7f{{2,6}})"
)
_NO_DOMAINS = words("png jpg jpeg gif svg service socket timer target")
_METHODS = words("dot transpose reshape sum mean")
_WORDS_BEFORE = r"[^@]*\x7f(?=\w+[\w.+-]*@)"

# Endings that are seldom a file's extension or an attribute in code.
_SURE_ENDINGS = either("com org net edu gov")
_COUNTRY_ENDINGS = either("""
    uk de fr nl ca au nz jp cn ru br ch se dk fi ie eu es cz za mx kr tw hk sg gr hu ro ua il io tv
    ly co biz me
""")
_NEXT_WORD = rf"@.*\.(?:{_SURE_ENDINGS}|{_COUNTRY_ENDINGS})(\.?[A-Z][a-z]{{2,}})\Z"
_ANY_ENDING = r"(?:[a-z]{2}|info|app|dev|xyz|site|online|blog|shop|link|page|tech|cloud|mil|int)"
_URL_TAIL = (
    r"(?:[^\s<>\"'`\\|()\[\]{}\x01\x7f,;]++|[,;'](?=[\w%])|\([^\s()<>\"]{0,200}+\)|\[\w{0,40}\])*+"
)


def _emails(page: Page, ends: list[int]) -> Iterator[Span]:
    """Search only the word around each @: chat logs hold very many."""
    text, done = page.plain, 0
    for end in ends:
        if end > done:
            start = max(done, end - 400, text.rfind(" ", done, end))
            done = stop if (stop := text.find(" ", end)) >= 0 else len(text)
            for match in compiled(_EMAIL).finditer(text, start, done):
                if not _is_no_email(match):
                    yield _email(match)


def _is_no_email(match: re.Match[str]) -> bool:
    """`git@github.com`, `logo@2x.png`, `getty@tty1.service`, `a@b.dot(c)`."""
    host, _, ending = match[0].lower().rpartition(".")
    is_call = ending in _METHODS and match.string.startswith("(", match.end())
    is_scale = host[-3:-2] == "@" and host[-2].isdigit() and host[-1] == "x"
    return is_call or is_scale or ending in _NO_DOMAINS or host.startswith("git@")


def _email(match: re.Match[str]) -> Span:
    """Without the words that touch it: in a script that has no spaces, or after a lost one."""
    start, end = match.span()
    if "\x7f" in match[0] and (glued := compiled(_WORDS_BEFORE).match(match.string, start, end)):
        start = glued.end()
    if not match[0].islower() and (glued := compiled(_NEXT_WORD).search(match.string, start, end)):
        end = glued.start(1)
    return Span(start, end, "EMAIL_ADDRESS", 1.0)


_AT = r"(?: ?[\[({<] ?(?:at?|@) ?[\])}>] ?| @ ?|@\s{1,2}| at |@|_at_|-at-)"
_DOT = r"(?: ?[\[({<] ?(?:dot|\.) ?[\])}>] ?| dot |-dot-| \. |\.)"
_SPELT = r"(?:\w(?: as in \w{2,12})?,? ){2,30}\w\b(?: as in \w{2,12})?"
_PIECE = r"[\w+]{1,40}+(?:-(?!at-|dot-)\w{1,40}+){0,4}"
_PROVIDER = either("gmail hotmail yahoo outlook icloud aol protonmail gmx")


_NO_MAILBOX = r"(?i)(?:me|us|it|is|him|her|them|you|are|online|account|hosted|works?) ?[a@]"


@judged(
    "EMAIL_ADDRESS",
    r"(?i)[\[({<] ?(?:at|@|dot) ?[\])}>]|\(a\) ?\w+\.\w"
    r"|[ -]dot[ -](?:com|org|net|edu|gov|[a-z]{2})\b"
    rf"|\w ?@\s+\w|\w @\w+\.\w| at {_PROVIDER}|@{_PROVIDER}[^.]",
    rf"(?i)(?<![\w.'])(?:{_SPELT}|{_PIECE})"
    rf"(?:(?:{_DOT}| (?:underscore|dash|hyphen) )(?:{_SPELT}|{_PIECE})){{0,4}}"
    rf"(?:(?: (?:\d{{1,4}}|{SMALL_NUMBER})){{1,4}}(?= at \w+ dot))?(?P<at>{_AT})"
    rf"(?:(?:{_PIECE}{_DOT}){{1,4}}(?:{_SURE_ENDINGS}|{_COUNTRY_ENDINGS}|(?<=dot.)(?:ai|in|us|it))"
    rf"|(?<=@){_PROVIDER})\b",
    (90, 60),
)
def _disguised_email(_: Page, match: re.Match[str]) -> Iterator[Span]:
    is_prose = match["at"] in (" at ", " @", " @ ") and compiled(_NO_MAILBOX).match(match[0])
    if not is_prose:
        yield Span(*match.span(), "EMAIL_ADDRESS", 0.7)


def _url_span(page: Page, start: int, end: int, score: float) -> Span:
    url = page.plain[start:end].rstrip(".,;:!?*'")
    # In a row of a table, a comma ends the field.
    if page.plain[start - 1 : start] in (",", ";"):
        url = url.partition(page.plain[start - 1])[0]
    return Span(start, start + len(url), "URL", score)


def _url(trigger: str, opening: str, back: int) -> Rule:
    rest = rf"(?:[{_LETTER}:]|\[[\da-f:]{{1,45}}+\]?){_URL_TAIL}(?:(?<=[/=._-])\x7f++{_URL_TAIL})*+"
    return judged("URL", f"(?i){trigger}", f"(?i){opening}{rest}", (back, 3))(
        lambda page, match: [_url_span(page, *match.span(), 0.95)]
    )


@judged(
    "URL",
    r"(?i)(?:^|[^\w/@.-]|[^/]/|\W[.-])[a-z\d][a-z\d.-]*"
    rf"\.(?:(?:{_SURE_ENDINGS}|{_COUNTRY_ENDINGS})\b|{_ANY_ENDING}/)",
    rf"(?i)(?<![\w.$@-])(?<!://)(?:[a-z\d][a-z\d-]{{0,62}}+\.){{1,8}}"
    rf"(?:(?P<sure>{_SURE_ENDINGS}(?:\.[a-z]{{2}})?)|{_COUNTRY_ENDINGS}|{_ANY_ENDING}(?=/\w))"
    rf"(?![\w(@=-]|\.\w| =)(?::\d{{2,5}})?(?P<path>[/?]\w{_URL_TAIL})?",
    (100, 5),
)
def _host(page: Page, match: re.Match[str]) -> Iterator[Span]:
    """A host name without a scheme, unless it reads as code: `java.net`, `self.de`, `ASP.NET`."""
    name = match[0].partition("/")[0]
    is_code = compiled(
        r"(?i)(?:self|this|java|javax|android|system|os|np|scipy|asp|vb|ado|socket|std)\."
    ).match(name)
    # A full stop with no space after it: "done.De facto".
    is_prose = not match["sure"] and not match["path"] and not name.rpartition(".")[2].islower()
    is_file = compiled(r"(?i)\.(?:py|js|sh|rb|rs|md|so|cc|pl|go|ts|cs|gz)\Z").search(name)
    if not (is_code or is_prose or is_file):
        yield _url_span(page, *match.span(), 0.7)


_OCTET = r"(?:25[0-5]|2[0-4]\d|[01]?\d?\d)"
_VERSION_WORD = (
    r"(?i)(?:\b(?:versions?|ver|v|release|build|firmware|rev|section|clause|paragraph|chapter|oid"
    r"|table|figure|fig|item|step|rule|article"
    r"|kernel|driver|(?:up|down)grad\w+ (?:to|from))|[a-z]version|[=~>]=|\b[A-Z]\w+/)[\s:=\"'(.]*\Z"
)
_UPGRADE = (
    r"(?i)\b(?:(?:up|down)grad|bump|install|version)(?!.*\b(?:ip|dns|at|on|host|server)\b).*\Z"
)
_PRODUCT = r"[a-z] (?!Server|Host|Client|Address|Gateway|Router|Proxy)[A-Z][a-z]\w* \Z"


@judged(
    "IP_ADDRESS",
    r"\d\.\d{1,3}\.\d{1,3}\.\d",
    rf"(?=\d)(?<![^\W_])(?<!\d\.)(?:{_OCTET}\.){{3}}{_OCTET}(?![^\W_]|\.\d{{1,3}}\b)",
    (24, 8),
)
def _ipv4(page: Page, match: re.Match[str]) -> Iterator[Span]:
    left = page.before(match.start(), 24).rpartition("@")[2]
    is_version = compiled(_VERSION_WORD).search(left) and not match[0].startswith("192.168.")
    # A product's name before small numbers: "with Chrome 3.0.195.38".
    is_product = match[0][1] == match[0][3] == "." and (
        compiled(_PRODUCT).search(left) or compiled(_UPGRADE).search(page.before(match.start(), 40))
    )
    if not (is_version or is_product or match[0].startswith(("0.", "127.", "255."))):
        yield Span(*match.span(), "IP_ADDRESS", 0.9)


@judged(
    "IP_ADDRESS",
    r"[\da-fA-F]::|::[\da-fA-F]|(?::[\da-fA-F]{1,4}){6}",
    r"(?i)(?<![\w.])(?:[\da-f]{1,4}+|:(?=:))(?::{1,2}[\da-f]{1,4}+){0,8}+"
    r"(?:::|(?:\.\d{1,3}){3})?(?!\w)",
    (44, 40),
)
def _ipv6(page: Page, match: re.Match[str]) -> Iterator[Span]:
    # Slices and scope operators are valid addresses too, but no real one lacks a long number.
    if not compiled(r"(?=[a-fA-F]{0,3}\d)\w{3,4}:|\.\d").search(match[0]):
        return
    is_slice = page.before(match.start(), 1) == "[" and compiled(r"\d+::\d*").fullmatch(match[0])
    if is_slice or compiled(r"[14-9][\d:]*").fullmatch(match[0]):  # no range in use starts so
        return
    for address in (match[0], match[0].rpartition(":")[0]):  # the second drops a port
        try:
            ipaddress.IPv6Address(address)
        except ValueError:
            continue
        yield Span(match.start(), match.start() + len(address), "IP_ADDRESS", 0.9)
        return


@judged(
    "MAC_ADDRESS",
    r"(?:[:-][\da-fA-F]{2}){5}|\.[\da-fA-F]{4}\.[\da-fA-F]{4}\b",
    r"(?i)(?<!\w)(?<!\b[\da-f]{2}[:-])"
    r"(?:[\da-f]{2}([:-])(?:[\da-f]{2}\1){4}[\da-f]{2}(?!\1[\da-f]{2}\b)"
    r"|(?=[\d.]*[a-f])[\da-f]{4}\.[\da-f]{4}\.[\da-f]{4})(?!\w)",
    (18, 4),
)
def _mac(page: Page, match: re.Match[str]) -> Iterator[Span]:
    is_date = match[1] == "-" and not compiled(r"[a-fA-F]").search(match[0])
    is_meant = not is_date or label_before(page, match.start()).kind == "MAC_ADDRESS"
    if is_meant and is_valid("MAC_ADDRESS", match[0]):
        yield Span(*match.span(), "MAC_ADDRESS", 0.9)


RULES = (
    Rule(frozenset(["EMAIL_ADDRESS"]), rf"[{_LETTER}.+*-]@[{_LETTER}][{_LETTER}-]*\.", _emails),
    _disguised_email,
    _url("https?://", "https?://", 8),
    _url(r"(?:^|[^/])\bwww\d?\.", r"\bwww\d?\.", 5),
    _url(r"(?:[^ps]|[^t]p|[^p]s|[^t]ps)://", r"(?<![a-z])[a-z][a-z\d+]{1,15}+://", 19),
    _host,
    _ipv4,
    _ipv6,
    _mac,
    # Providers spell a customer's address into its host name: 203-0-113-9.dsl.example.net.
    exact(
        "IP_ADDRESS",
        0.7,
        r"\d-\d{1,3}-\d{1,3}-\d{1,3}\.[A-Za-z]|\bip-\d+-\d",
        rf"(?=\d)(?:(?<![\d.])(?:{_OCTET}-){{3}}{_OCTET}(?=\.[A-Za-z][\w-]*\.[A-Za-z\d])"
        rf"|(?<=\bip-)(?:{_OCTET}-){{3}}{_OCTET}\b)",
        (18, 40),
    ),
)
