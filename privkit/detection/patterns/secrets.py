"""Keys, tokens and passwords that their form or their place gives away.

Those that follow a key or a form label are found in `labelled`.
"""

import re
from collections.abc import Iterator

from privkit.detection.headers import read_header
from privkit.detection.lexicon import compiled, either
from privkit.detection.patterns.cues import IMPERSONAL
from privkit.detection.patterns.scanning import Page, exact, judged
from privkit.detection.patterns.values import is_placeholder, looks_random
from privkit.detection.spans import Span

_SECRET = "SECRET"

#: How issuers start their tokens.
_PREFIX = "|".join(
    r"""
    gh[pousr]_ github_pat_ glpat- xox[abeoprs]- xapp- [sr]k_live_ [sr]k_test_ pk_live_ whsec_ sk-
    AIza ya29\. GOCSPX- hf_ npm_ pypi- dop_v1_ shp(?:at|ss|ca)_ sq0(?:atp|csp)- SG\. dckr_pat_
    hv[sb]\. lin_api_ gsk_ xai- r8_ pplx- ntn_ glsa_ sbp_ ATATT AGE-SECRET-KEY- key- dapi
    """.split()  # noqa: SIM905
)
_BASE64_LINE = r"[A-Za-z\d+/=]"
_KEY_KIND = r"(?:[A-Z\d]+ ){0,3}PRIVATE KEY(?: BLOCK)?"
_KEY_BODY = (
    rf"(?:\s{{1,40}}+(?:(?:Proc-Type|DEK-Info|Version|Comment): [^\n\"]{{0,100}}"
    rf"|{_BASE64_LINE}{{16,}}+|{_BASE64_LINE}++(?=\s*+(?:-----|={_BASE64_LINE}{{4}}\s)|\.\.\.|\"|\Z)))*+"
)


@judged(
    _SECRET,
    rf"\b(?:{_PREFIX})[\w-]{{8}}",
    rf"(?<![\w-])(?:{_PREFIX})((?:[\w-]|\.(?=\w)){{10,}}+=*)",
    (26, 12),
)
def _issued_token(_: Page, match: re.Match[str]) -> Iterator[Span]:
    is_also_a_word = match[0].startswith(("sk-", "key-", "dapi", "hf_", "npm_", "pypi-", "xai-"))
    is_long_run = compiled(r"[^\W_]{20}").search(match[1])
    if not is_also_a_word or is_long_run or (match[0][0] == "s" and looks_random(match[1])):
        yield Span(*match.span(), _SECRET, 0.95)


@judged(
    _SECRET,
    r"(?i)\b(?:bearer|basic|token|digest|apikey) [\w+/=.~-]{8}",
    r"(?i)\b(?:bearer|basic|token|digest|apikey) ([\w+/=~-]++(?:\.[\w+/=~-]++)*+)",
    (16, 1),
)
def _authorization(page: Page, match: re.Match[str]) -> Iterator[Span]:
    is_header = compiled(r"(?i)authorization\W{1,6}\Z").search(page.before(match.start(), 20))
    is_token = len(match[1]) >= 16 and looks_random(match[1])
    if is_token or (is_header and not is_placeholder(match[1])):
        yield Span(*match.span(1), _SECRET, 0.9)


@judged(
    (_SECRET, "USERNAME"),
    r"://[^\s:/@]*:[^\s@]+@",
    r"://([^\s:/@\"']{0,64}+):(?!\d{1,5}[/?])([^\s\"']{1,128})@(?=[\w\[])",
    (200, 2),
)
def _connection_string(_: Page, match: re.Match[str]) -> Iterator[Span]:
    if not is_placeholder(match[2]):
        yield Span(*match.span(2), _SECRET, 1.0)
    if match[1] and not is_placeholder(match[1]):
        yield Span(*match.span(1), "USERNAME", 0.9)


_PASSWORD = either("""
    password passwd passphrase passcode pwd pw psk contrasena passwort senha wachtwoord mot_de_passe
""")
_NOT_A_PASSWORD = r"(?i)[a-z]+(?:ed|ing|ly|ble|ive)|" + either("""
    a an the not no in on at to too for of and or but so very just still also now then always
    never only all already wrong right correct incorrect invalid valid fine ok okay good bad weak
    strong long short same different blank empty set sent lost gone it that this what there here
    my your his her our their its as from with if when like about something nothing case secure
    safe simple easy hard unknown known shown hidden kept root sudo one being been necessary
    default out up due don't isn't i you we they user get use work login log be do make change
    access reset stolen forgotten broken written
""")


_KEY = r"(?:(?:api|access|secret) key|token)"
_LETTERS_AND_MORE = r"[A-Za-z].*[\d@#$%^&*]|[\d@#$%^&*].*[A-Za-z]"
_REST_OF_PHRASE = r"(?: [A-Za-z]{3,12}){1,2} \d{1,4}\b|(?: [A-Za-z]{3,12}){3}\b"
_END_OF_CLAUSE = r"[.,;!\n\"]|\Z| and\b| but\b"


@judged(
    _SECRET,
    rf"(?i)\b(?:{_PASSWORD}|{_KEY})\b[^:=]",
    rf"(?i)\b(?:(?P<password>{_PASSWORD})|{_KEY})"
    r"(?:(?: (?:for|on|of|to)(?: [\w@.-]{1,30}){1,3}?)?"
    r"(?P<verb>'s| (?:is|was|to|est?|ist|lautet|e))"
    r"(?: now| still| set to| just)?:?)? "
    r"(?:(?P<quote>[\"'`])(?P<quoted>(?![,:}\]])[^\n\"'`]{1,80})(?P=quote)|(?P<bare>[^\s\"]{3,200}+))",
    (14, 100),
)
def _told_password(page: Page, match: re.Match[str]) -> Iterator[Span]:
    value = match["quoted"] or match["bare"].rstrip(".,;)?")
    start = match.start("quoted" if match["quoted"] else "bare")
    if not value or is_placeholder(value) or compiled(r"[/(<-]|\w+[:=]").match(value):
        return
    is_odd = len(value) >= 5 and compiled(_LETTERS_AND_MORE).search(value)
    if not match["password"]:
        is_secret = len(value) >= 12 and looks_random(value)
    elif is_odd or not match["verb"] or match["quoted"]:
        is_setting = match["quoted"] and not compiled(r" [a-z]").match(page.plain, match.end())
        is_secret = bool(is_odd or match["verb"] or is_setting)
    else:  # a plain word: "my password is sunshine", but not "my password is wrong"
        if more := compiled(_REST_OF_PHRASE).match(page.plain, start + len(value)):
            has_remark = any(map(compiled(_NOT_A_PASSWORD).fullmatch, (value + more[0]).split()))
            value += "" if has_remark else more[0]
        is_last = compiled(_END_OF_CLAUSE).match(page.plain, start + len(value))
        is_remark = match["verb"] == " to" or compiled(_NOT_A_PASSWORD).fullmatch(value.rstrip("!"))
        is_secret = bool(is_last and not is_remark)
    if is_secret:
        yield Span(start, start + len(value), _SECRET, 0.8)


_CREDENTIAL = either(r"""
    password passwd pwd passphrase creds credentials (?:secret|access|api).?key secret token
    securestring auth=\( net_user snmp-server_community chpasswd htpasswd login\(
""")
_PIPED = r"\| ?(?:sudo -S|chpasswd|passwd|docker login)"
_CANDIDATE = r"(?<![^\s\"'`:(,])(?![-/$<{%@#])[^\s\"'`:;,()<>\[\]{}=\\]{6,200}+(?![(:=\[])"
_STRONG = r"(?=.*[a-z])(?=.*[A-Z])(?=.*\d)[^./_]{8,}|(?=.*[a-zA-Z]{3})(?=.*\d)[^./]*[!#$%^&*][^./]*"
_TECHNICAL = (
    r"(?i)(?:sha|md|aes|rsa|utf-?|base|oauth|pkcs|pbkdf|wpa|ipv|win|ubuntu)\d|x509|[a-z]v\d\b"
)


@judged(
    _SECRET,
    rf"(?i){_CREDENTIAL}|{_PIPED}",
    rf"(?i:(?<![a-z]){_CREDENTIAL})(?=([^\n]{{6,100}}))"
    rf"|\becho [\"']?([^\n\"'|]{{3,80}}?)[\"']? ?{_PIPED}",
    (100, 8),
)
def _near_its_name(page: Page, match: re.Match[str]) -> Iterator[Span]:
    """What is made like a password or a key, later in the sentence that speaks of one."""
    if match[2] and not is_placeholder(match[2]):
        yield Span(*match.span(2), _SECRET, 0.8)
    elif match[1]:
        end = match.end() + len(compiled(r"[.?] |\", ?\"\w+\":|$").split(match[1])[0])
        for word in compiled(_CANDIDATE).finditer(page.plain, match.end(), end + 200):
            if word.start() >= min(end, match.end() + 50):
                break
            value = word[0].rstrip(".?")
            is_next = word.start() == match.end() + 1
            is_strong = compiled(_STRONG).fullmatch(value) and "@" not in value
            if match[0].lower().endswith(("secret", "token", "key")):  # these are long and random
                is_strong = is_strong and len(value) >= 16 and looks_random(value)
            if (is_strong or (is_next and looks_random(value))) and not (
                compiled(_TECHNICAL).search(value) and len(value) < 24
            ):
                yield Span(word.start(), word.start() + len(value), _SECRET, 0.7)


@judged(
    _SECRET,
    r"[A-Z]=[\"']?[\w+/-]{20}",
    r"(?<![\w?&-])([A-Z][A-Z\d_]{2,60})=[\"']?((?=\S{0,19}[a-z])(?=\S{0,19}[A-Z])[\w+/-]{20,}+=*)(?![.:])",
    (84, 1),
)
def _environment_variable(page: Page, match: re.Match[str]) -> Iterator[Span]:
    """A random value is a key, whatever its variable is called, unless that is a hash or an id."""
    kind = read_header(match[1], page.settings.language).kind
    if kind not in IMPERSONAL and looks_random(match[2]):
        yield Span(*match.span(2), _SECRET, 0.6)


_OPTION = r"--(?:pass|passwd|password|token|secret|api-key)"


@judged(
    _SECRET,
    rf"{_OPTION} |\s-u |--user |mysql\w* |sshpass |login -|redis-cli |(?i:identified by|cookie: )",
    rf"(?:{_OPTION} +|sshpass -p ?|(?i:identified by )(?=[\"'])"
    r"|(?:\s-u|--user) [\"']?[\w.@-]{1,64}:(?!\d+\b)|\bmysql\w* [^\n]{0,100}? -p(?=\S)"
    r"|\blogin (?:-[^\n]{0,100}? )?-p |redis-cli [^\n]{0,100}?-a )"
    r"(?:\"(?![,:}\]])([^\"\n]{1,200})\"|'([^'\"\n]{1,200})'|([^\s\"'-][^\s\"']*+))"
    r"|(?i:\bcookie): ([\w.-]{1,64}=[^\r\n\"']{8,}+)",
    (16, 130),
)
def _command_argument(_: Page, match: re.Match[str]) -> Iterator[Span]:
    group = match.lastindex or 0
    if not is_placeholder(match[group]):
        yield Span(*match.span(group), _SECRET, 0.85)


_CODE = r"(?:cvv|cvc|pin|otp|passcode|(?:security|verification|access|login|one-time) code)"

RULES = (
    _issued_token,
    _authorization,
    _connection_string,
    _told_password,
    _near_its_name,
    _environment_variable,
    _command_argument,
    exact(
        _SECRET,
        0.7,
        r"(?i)\bcode (?:\d+ to|(?:for|to) )|\bcombination ",
        r"(?i)\bcode (\d{4,8}) to (?:verify|confirm|log|sign|reset|unlock|open|enter|get in)"
        r"|(?<!error )(?<!zip )(?<!status )(?<!exit )\b(?:code|combination) (?:for|to) "
        r"(?:the|my|our)(?: [a-z]{2,12}){1,2} is (\d{4,8})\b",
        (24, 50),
    ),
    exact(
        _SECRET,
        0.8,
        rf"(?i)\b{_CODE}\b",
        rf"(?i)\b{_CODE}(?: [a-z']{{1,15}}){{1,6}} (?:is|was):? (\d{{3,8}})\b(?![.,]\d)"
        rf"|\b(\d{{4,8}}) is (?:your|my|the) (?:[\w-]{{1,20}} ){{0,2}}{_CODE}\b",
        (70, 70),
    ),
    exact(_SECRET, 0.9, r"(?:thin:|sqlplus )\w+/", r"(?:thin:|sqlplus )(\w+/[^\s@\"]+)", (70, 2)),
    exact(_SECRET, 0.95, r"A[KS]IA[A-Z\d]{8}", r"(?<![A-Z\d])A[KS]IA[A-Z\d]{12,}+", (12, 8)),
    exact(_SECRET, 0.95, r"\beyJ[\w-]{8}", r"\beyJ[\w-]{8,}+(?:\.[\w-]++){0,4}=*", (11, 1)),
    exact(_SECRET, 0.9, r"\d:AA[\w-]{8}", r"(?<!\d)\d{8,10}:AA[\w-]{30,}+", (22, 24)),
    exact(
        _SECRET,
        0.9,
        r"hooks\.slack\.com/|/api/webhooks/",
        r"(?:hooks\.slack\.com/\w{1,20}|/api/webhooks)/([\w/-]{16,}+)",
        (16, 40),
    ),
    exact(
        _SECRET,
        0.9,
        r"\$(?:2[abxy]|[156y]|apr1|argon2\w+|scrypt|pbkdf2[\w-]*)\$",
        r"\$(?:2[abxy]|[156y]|apr1|argon2\w{1,2}|scrypt|pbkdf2[\w-]{0,8})\$[\w./+=$,-]{20,}+",
        (16, 21),
    ),
    exact(
        _SECRET,
        1.0,
        r"PRIVATE KEY(?: BLOCK)? ?----",
        rf"-{{4,5}} ?BEGIN {_KEY_KIND} ?-{{4,5}}{_BASE64_LINE}*+{_KEY_BODY}"
        rf"(?:\s*+-{{4,5}} ?END {_KEY_KIND} ?-{{4,5}})?",
        (60, 2),
    ),
    # A key block that has lost its beginning.
    exact(
        _SECRET,
        1.0,
        r"END [A-Z\d ]*PRIVATE KEY",
        rf"(?<!{_BASE64_LINE})(?:{_BASE64_LINE}{{16,80}}+\s{{1,20}}+){{1,60}}+"
        rf"(?:{_BASE64_LINE}{{1,15}}+\s{{1,20}}+){{0,2}}-----END {_KEY_KIND}-*",
        (4000, 12),
    ),
)
