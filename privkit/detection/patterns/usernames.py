"""Usernames: chat nicks, handles, home folders, shell prompts and login messages."""

import re
from collections.abc import Iterator

from privkit.detection.lexicon import compiled, either, words
from privkit.detection.patterns.name_shapes import NOT_NAMES
from privkit.detection.patterns.scanning import Page, Rule, judged
from privkit.detection.spans import Span

_USERNAME = "USERNAME"

#: Accounts that belong to a machine, or stand for anyone.
SHARED_ACCOUNTS = words("""
    root admin administrator user username users name you yourname youruser yourusername myuser me
    guest public default shared all test ubuntu debian pi ec2-user www-data www nobody daemon git
    postgres mysql oracle redis jenkins runner app node vagrant docker jovyan linuxbrew ftp system
    foo bar example anonymous unknown none null sa deploy service
""")

_NICK = r"[\w\[\]\\`^{}|.\x7f-]{1,32}"
_TAGS = words("""
    a b i p u br hr em li ol ul td th tr div span img html head body title table script style code
    pre form input label button strong option h1 h2 h3 h4 string module stdin unknown eof t
""")


@judged(
    _USERNAME,
    r"(?m)(?:^|\"|\d\]? )< ?[@+]?[^\s<>]+> ",
    rf"(?m)<(?:(?P<timed>(?<=\d\] <)|(?<=:\d\d <))|(?<=^<)|(?<=\"<)) ?[@+]?(?P<nick>{_NICK})> ",
    (38, 0),
)
def _chat_prefix(page: Page, match: re.Match[str]) -> list[Span]:
    if match["timed"] is None:
        nick = match["nick"]
        is_closed = page.plain.find(f"</{nick}", match.end(), match.end() + 2000) >= 0
        if is_closed or nick.lower() in _TAGS or nick.isupper():
            return []
    return [Span(*match.span("nick"), _USERNAME, 0.95)]


@judged(
    (_USERNAME, "URL"),
    r"has (?:joined|left|quit) [#\[(]|is now known as |\d\] +\* ",
    rf"(?<!\S)({_NICK}) +(?:[\[(](?:[ni]=|~)?([^\s@]{{1,32}})@(?P<host>[^\s\])]{{1,80}})[\])] +"
    rf"has (?:joined|left|quit)|has (?:joined|left) #|is now known as ({_NICK}))"
    rf"|\[\d\d:\d\d\] +\* ({_NICK})",
    (140, 34),
)
def _chat_event(_: Page, match: re.Match[str]) -> Iterator[Span]:
    for group, found in enumerate(match.groups(), 1):
        if found:
            is_host = group == match.re.groupindex["host"]
            if not (is_host and compiled(r"[\d.]+|.*:.*:.*").fullmatch(found)):  # an IP address
                yield Span(*match.span(group), "URL" if is_host else _USERNAME, 0.9)


_CODE_WORDS = words("""
    override deprecated param params return returns throws exception see since author version link
    code type typedef property staticmethod classmethod abstractmethod dataclass media import
    keyframes font-face charset mixin include extend apply tailwind echo interface implementation
    end synthesize selector autowired component service controller entity test before after bean
    inject nullable nonnull input output injectable here channel everyone all todo example var
    http https reboot daily weekly hourly monthly latest objc escaping brief id
""")
_CODE_AFTER = (
    r"\(| =|/[a-z][\w-]*(?:[\"'/@]| from)"
    r"|\r?\n(?:\s{0,40}@[^\n]{1,200}\n){0,5}\s{0,40}(?:def|class|async|public|private|protected|fun|func)\b"
)
_PACKAGE_BEFORE = r"(?:install|add|from|import|\bi) [\"']?\Z"
_HANDLE = r"(\w{1,40}+(?:[.-]\w++){0,3}+)"
_TIME_OR_PRICE = r"(?i)\d[\d.-]*(?:[ap]m|k|x|[a-z]?hz|h\d*|ish)?"


@judged(
    _USERNAME,
    r"(?:^|[^\w@]|RT)@\w|\bu/\w\w\w",
    r"(?:@(?:(?<![\w@/=$`-]@)(?<!\w\.@)|(?<=RT@))|(?<![\w.])/?u/(?=\w{3}))"
    rf"{_HANDLE}(?:@[\w.-]+\w)?",
    (6, 2),
)
def _handle(page: Page, match: re.Match[str]) -> Iterator[Span]:
    if len(match[1]) > 1 and not _is_code(page, match):
        yield Span(*match.span(), _USERNAME, 0.9)


def is_handle(page: Page, position: int) -> bool:
    """Whether the @ at `position` may start a handle, and not a decorator, a package or a time."""
    match = compiled(rf"@{_HANDLE}").match(page.plain, position)
    return match is None or not _is_code(page, match)


def _is_code(page: Page, match: re.Match[str]) -> bool:
    start, end = match.span()
    if match[1].lower() in _CODE_WORDS or compiled(_CODE_AFTER).match(page.plain, end):
        return True
    if page.plain.startswith(":", end) and page.before(start, 3) == " * ":  # a comment in C
        return True
    if page.plain.startswith("/", end):
        return bool(compiled(_PACKAGE_BEFORE).search(page.before(start, 10)))
    return match[1][0].isdigit() and bool(compiled(_TIME_OR_PRICE).fullmatch(match[1]))


_HOMES = (
    r"(?<![\w.])/(?:(?:export|usr|var|mnt/\w)/)?(?:home|(?-i:Users))/"
    r"|(?:\b[a-z][:$][/\\]{1,2}|\\)(?:users|documents and settings)[/\\]{1,2}"
    r"|(?<![\w~])~(?=[a-z]+/)"
)
_FULL_NAME = r"[\w.'\x7f-]{1,40}+(?: (?-i:[A-Z])[\w.'-]{0,30}+){1,2}(?=[/\\])"


@judged(
    _USERNAME,
    r"(?i)[/\\](?:home|users|documents and settings)[/\\]|~[a-z]+/",
    rf"(?i)(?:{_HOMES})({_FULL_NAME}|[\w\x7f](?:[\w\x7f-]|\.(?=\w)){{0,40}}+)",
    (34, 2),
)
def _home_folder(_: Page, match: re.Match[str]) -> Iterator[Span]:
    name = match[1].lower()
    if name not in SHARED_ACCOUNTS and not name.endswith((".html", ".php", ".txt", " users")):
        yield Span(*match.span(1), _USERNAME, 0.9)


_ACCOUNT = r"([a-z](?:[\w-]|[.#](?=\w)){0,40}+)"
_NOT_ACCOUNTS = words("a wrong correct invalid taken already still incorrect working broken down")
_SERVICE = either("""
    user_?name login handle nick nickname gamertag insta instagram twitter snap snapchat discord
    skype telegram tiktok venmo ig github reddit wechat psn
""")
_RELEASE = either(r"latest next main master stable beta alpha canary dev head sha\d+ npm workspace")
_ACTION = either(r"""
    login logout sign\w+ register search new create update delete edit list current self profile
    settings auth\w* reset\w* verify count export import batch
""")
_ANNOUNCED = either(r"""
    logged_in_as login_-u
    (?:invalid|illegal|opened_for|closed_for)_user
    (?:accepted|failed|\[sudo\])_(?:password|publickey)_for(?!_i\w+_user)
""")


_NUMBERED_THING = either("issue case order ticket acct account invoice build item room unit pull")
_TAKES_ACCOUNT = (
    r"(?:(?:useradd|userdel|usermod|chown)(?: -[a-z]*[dgsu] \S+| -[a-z]+){0,4}"
    r"|sudo (?:adduser|passwd|-u)|su -"
    r"|(?:psql|mysql|pg_dump|mysqldump|crontab)(?: -\w \S+){0,4} -u)"
)


def _account(trigger: str, regex: str, reach: tuple[int, int]) -> Rule:
    @judged(_USERNAME, f"(?i){trigger}", f"(?i){regex}", reach)
    def judge(_: Page, match: re.Match[str]) -> Iterator[Span]:
        group = match.lastindex or 0
        name = match[group].lower()
        if name not in SHARED_ACCOUNTS and name not in NOT_NAMES and name not in _NOT_ACCOUNTS:
            yield Span(*match.span(group), _USERNAME, 0.8)

    return judge


RULES = (
    _chat_prefix,
    _chat_event,
    _handle,
    _home_folder,
    _account(
        r"logged in as |login -u |(?:id|al|for) user |(?:password|key) for ",
        rf"\b{_ANNOUNCED} [\"']?{_ACCOUNT}",
        (26, 16),
    ),
    _account(
        rf"\b{_SERVICE} is |cash ?app \$",
        rf"\b(?:(?:my|his|her|their|your|the) (?:\w{{1,12}} )?{_SERVICE} is [\"']?|cash ?app \$)"
        rf"{_ACCOUNT}",
        (36, 4),
    ),
    _account(
        rf"\b{_SERVICE} (?:id |handle )?[a-z]+[\d_]",
        rf"\b{_SERVICE} (?:id |handle )?(?=[a-z]{{2,20}}(?:_|\d\d)){_ACCOUNT}(?![@(=:])",
        (50, 42),
    ),
    _account(
        r"\w@\[?\d+\.\d+\.\d+\.\d", rf"(?<![\w.-]){_ACCOUNT}@\[?(?:\d{{1,3}}\.){{3}}\d", (58, 0)
    ),
    # After a bare "user", a word is an account only if it is quoted or is no plain word.
    _account(
        r"\b(?:user|username|login) (?:[\"']|[a-z-]+[\d_.]\w?)",
        r"\b(?:user(?:name)?|login) (?:[\"']([\w.-]{2,40})[\"']"
        rf"|(?=[a-z.-]*[\d_]|[a-z]+\.[a-z]{{3}}){_ACCOUNT}(?![@(=:]))",
        (44, 42),
    ),
    _account(
        r"@[\w.-]+(?::[~/]| ~)", rf"(?<![\w.-]){_ACCOUNT}@[\w-]{{1,60}}+(?::[~/]| ~)", (100, 0)
    ),
    # An account on a host without a domain, but not a package at a version.
    _account(
        r"[a-z\d]@[a-z][a-z\d-]+(?:[^\w.-]|\.\s|\.?\z)",
        rf"(?<![\w./@%+=-])(?=[\w.-]{{3}})(?-i:{_ACCOUNT}@(?!{_RELEASE}\b)[a-z]{{3}})"
        r"[\w-]*+(?![(@]|\.\w)",
        (100, 1),
    ),
    # In a resource's path, in the output of `ls -l` and of `id`, and in a comment in code.
    _account(
        r"[/:](?:users?|profiles?)/|[r-][w-][xt-][.+@]? +\d+ [a-z]|uid=\d+\(|(?:todo|fixme)\(",
        r"(?:(?:(?:/api|/v\d|GET |POST |\d:)/?(?:users?|profiles?)/)(?!\w+[.(]\w{2,4}\b(?!\w))"
        rf"(?!{_ACTION}\b)|[r-][w-][xt-][.+@]? {{1,6}}\d{{1,5}} |\b(?:uid=\d{{1,9}}|todo|fixme)\()"
        rf"{_ACCOUNT}",
        (24, 12),
    ),
    # In system and web server logs, in commit messages, and in the password file.
    _account(
        r"sudo(?:\[\d+\])?: |cron\[\d+\]: \(|\d - [a-z]",
        r"(?:sudo(?:\[\d+\])?: +(?=\S+ : )|cron\[\d+\]: \(|\.\d{1,3} - (?=\S+ \[\d))" + _ACCOUNT,
        (20, 50),
    ),
    _account(
        r"-by: [a-z]|request #\d+ from ",
        rf"(?:-by: (?=\S+ <)|request #\d{{1,9}} from (?=\S+/)){_ACCOUNT}",
        (26, 60),
    ),
    _account(r":[x*]:\d+:\d", rf"(?<![\w.-]){_ACCOUNT}(?=:[x*]:\d{{4,}}:\d)", (60, 1)),
    # A Discord tag.
    _account(
        r"[a-z\d]#\d{4}\b",
        rf"(?<![\w/.-])(?!{_NUMBERED_THING}#)(?-i:([a-z][\w.]{{3,30}}#\d{{4}}))\b",
        (40, 1),
    ),
    _account(
        r"\b(?:user(?:add|del|mod)|chown|adduser|passwd|su -) | -u [a-z]|--user(?:name)? ",
        rf"(?:\b{_TAKES_ACCOUNT} |--user(?:name)? )(?-i:(?=[a-z])){_ACCOUNT}(?!\S*[/=])",
        (100, 100),
    ),
    _account(
        r"\b(?:ssh|scp|sftp) [^\n@]*@",
        rf"\b(?:ssh|scp|sftp) (?:-\w (?:\S{{1,40}} )?){{0,3}}{_ACCOUNT}@",
        (100, 0),
    ),
)
