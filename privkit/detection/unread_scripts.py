"""Names in scripts that the shipped models cannot read, found by failing closed.

A word stays only if it is listed as an ordinary one, or if its script has capitals and it has none.
So a rare word goes with the names, and a script with no list and no capitals goes whole.
"""

import gzip
from collections.abc import Iterator
from functools import cache, lru_cache
from importlib.resources import files

from privkit.detection.lexicon import compiled, words
from privkit.detection.spans import Span

#: Scripts that put no space between words: Thai, Lao, kana and Chinese characters.
UNSPACED = "\u0e01-\u0edf\u3005\u3041-\u309f\u30a1-\u30fa\u30fc\u3400-\u9fff"
_CASED = "\u0386\u0388-\u0556\u0561-\u0587\u1f00-\u1ffc"  # Greek, Cyrillic, Armenian
# From Hebrew to Khmer, less the punctuation of those scripts.
_CASELESS = (
    "\u0591-\u05bd\u05bf-\u05f2\u0620-\u065f\u066e-\u06d3\u06d5-\u0963\u0971-\u0dff\u0f40-\u1049"
    "\u1050-\u135f\u1380-\u17d3"
)
_HANGUL = "\uac00-\ud7a3"
_PART = f"([{UNSPACED}]+)|[{_CASED}]{{2,}}|[{_CASELESS}]{{2,}}|[{_HANGUL}]{{2,}}"
# One Greek or Cyrillic letter is a symbol, and those within a Latin word are look-alikes.
_UNREAD = f"[{UNSPACED}{_CASELESS}{_HANGUL}]+|(?<![A-Za-z{_CASED}])[{_CASED}]{{2,}}+(?![A-Za-z])"
_CASELESS_WORD = f" [{_CASELESS}\u0e01-\u0e4e]{{4,20}}+"

_ORDINARY, _UNLISTED = "ORDINARY", "UNLISTED"
_LISTED_SCORE, _UNLISTED_SCORE = 0.8, 0.45
_LONGEST_WORD = 12  # in an unspaced script

# Vowel marks are optional in Arabic and Hebrew, and Greek drops its accents in capitals.
_SPELLINGS = str.maketrans(
    "أإآیکёάέήίόύώς",
    "ااايكеαεηιουωσ",
    "".join(map(chr, [*range(0x591, 0x5C8), 0x640, *range(0x64B, 0x653)])),
)
_ATTACHED = r"([وف]?(?:[بكل]?(?:ال)?|لل)|ו?(?:ש|כש)?[בהכלמ]?ה?)"
_SENTENCE_OPENING = r"(?:^|[\n.!?:;\"«(>|*•—-])\s*\Z"

_CHINESE_SURNAMES = frozenset(
    "王李张張刘劉陈陳杨楊黄黃赵趙吴吳周徐孙孫马馬朱胡郭何林罗羅郑鄭梁谢謝宋唐许許韩韓冯馮邓鄧曹彭曾肖蕭"
    "田董袁潘蒋蔣蔡余杜叶葉程苏蘇魏吕呂丁任沈姚卢盧姜崔钟鍾谭譚陆陸汪范金石廖贾賈夏韦韋傅方白邹鄒孟熊秦"
    "邱江尹薛闫閻段雷侯龙龍史陶黎贺賀顾顧毛郝龚龔邵万萬钱錢严嚴覃武戴莫孔汤湯高洪赖賴庄莊森"
)
# Words of one character that are seldom in a name.
_CHINESE_GRAMMAR = frozenset(
    "的了是在和与與及或我你您他她它们們这這那哪个個些请請把被给給让讓对對从從到向往跟为為就都也还還又再才"
    "很太更最不没沒有要会會能可想说說问問找去来來做用看听聽叫发發打吗嗎呢吧啊呀着著过過得地之等并並但而"
    "已将將于於以由按每各该該此其所年月日号號时時点點分元次件上下里裡中前后後内內外好多少几幾两兩一二三"
    "四五六七八九十样様私今人的者気円"
)
_KOREAN_NAME = (
    "(?:남궁|황보|제갈|선우|[김이박최정강조윤장임한오서신권황안송전홍유류고문양손배백허남심노하곽성차주우구"
    "민진나지엄채원천방공현함변염여추도소석선설마길연위표명기반왕금옥육인맹제모탁국어은편용])"
    "[가강건경광교구국권규균근금기길나남다달대덕도동두란람래려련렬령례록룡리린림만명모무문미민범병보복봉빈"
    "삼상새서석선설섭성세소솔송수숙순슬승시식신아안애양언엽여연열영예오옥온완용우욱운웅원유윤율은을의이익인"
    "일임자장재전정제조종주준중지진찬창채천철청춘충태택표필하학한해혁현형혜호홍화환회효후훈휘흠희름]{2}"
)
_KOREAN_PARTICLES = words("은 이 을 의 도 만 가 나 하 한 해 인 일")


def simplify(word: str) -> str:
    """The spelling in which the lists hold a word."""
    return word.lower().translate(_SPELLINGS)


def stems(word: str) -> list[str]:
    """A word without the small ones that Arabic and Hebrew join to it: and, in, to, the."""
    cuts = range(1, min(len(word) - 2, 5))
    return [word[cut:] for cut in cuts if compiled(_ATTACHED).fullmatch(word, 0, cut)]


def blanked(text: str) -> str:
    """The text with line breaks for these scripts' words, which a model tags almost by chance."""
    return text if text.isascii() else compiled(_UNREAD).sub(lambda run: "\n" * len(run[0]), text)


def find_names(text: str) -> list[Span]:
    """The names, and the words that may be names."""
    found: list[Span] = []
    for start, end, kind in _suspects(text):
        label = "PERSON" if kind == _UNLISTED else kind
        score = _UNLISTED_SCORE if kind == _UNLISTED else _LISTED_SCORE
        last = found[-1] if found else None
        if last and last.label == label and text[last.end : start] in ("", " ", "-", "・"):
            found[-1] = Span(last.start, max(end, last.end), label, max(score, last.score))
        else:
            # With no capital to show a surname, the word after a first name is taken for one.
            surname = kind == "PERSON" and compiled(_CASELESS_WORD).match(text, end)
            found.append(Span(start, surname.end() if surname else end, label, score))
    return found


def _suspects(text: str) -> Iterator[tuple[int, int, str]]:
    for part in compiled(_PART).finditer(text):
        first, word = part.start(), part[0]
        if part[1]:
            yield from ((first + a, first + b, kind) for a, b, kind in _among_unspaced(word))
        elif "\uac00" <= word[0] <= "\ud7a3":
            if name := _korean_name(word):
                yield first, first + name[0], name[1]
        elif (kind := _kind_of_word(text, first, word)) != _ORDINARY:
            yield first, part.end(), kind


def _kind_of_word(text: str, start: int, word: str) -> str:
    simple = simplify(word)
    if word.title() == word.lower():
        return _kind_of_caseless(simple)
    name, is_ordinary = _names().get(simple), simple in _ordinary()
    if word.islower():
        return name if name and not is_ordinary else _ORDINARY
    if name:
        return name
    opening = compiled(_SENTENCE_OPENING).search(text[max(start - 8, 0) : start])
    is_before_capital = text[start + len(word) : start + len(word) + 2].lstrip(" ")[:1].isupper()
    is_capital_explained = word.isupper() or ((opening or len(word) < 4) and not is_before_capital)
    return _ORDINARY if is_ordinary and is_capital_explained else _UNLISTED


@lru_cache(maxsize=16384)
def _kind_of_caseless(word: str) -> str:
    for stem in [word, *stems(word)]:
        if stem in _names():
            return _names()[stem]
        if stem in _ordinary():
            return _ORDINARY
    return _UNLISTED


def _korean_name(word: str) -> tuple[int, str] | None:
    """The length and kind of the name that a word starts with. Particles follow it unspaced."""
    for length in range(min(len(word), _LONGEST_WORD), 1, -1):
        if length == 3 and compiled(_KOREAN_NAME).match(word):
            is_inflected = word[:2] in _ordinary() and word[2] in _KOREAN_PARTICLES
            if not (is_inflected or word[:3] in _ordinary()):
                return 3, "PERSON"
        if word[:length] in _names():
            return length, _names()[word[:length]]
        if word[:length] in _ordinary():
            break
    return None


def _among_unspaced(run: str) -> Iterator[tuple[int, int, str]]:
    """Cut a run into the longest listed words. What is left over may be a name."""
    start = 0
    while start < len(run):
        end, kind = _next_word(run, start)
        if kind in (_UNLISTED, "PERSON"):
            has_surname = run[start] in _CHINESE_SURNAMES
            while end < len(run):
                further, following = _next_word(run, end)
                is_given_name = has_surname and further - start <= 3 and _may_be_given(run[end])
                if following == _ORDINARY and not is_given_name:
                    break
                end = further
            kind = kind if end - start > 1 else _ORDINARY
        if kind != _ORDINARY:
            yield start, end, kind
        start = end


def _may_be_given(character: str) -> bool:
    return character >= "\u3400" and character not in _CHINESE_GRAMMAR


def _next_word(run: str, start: int) -> tuple[int, str]:
    names, ordinary = _names(), _ordinary()
    for end in range(
        min(start + _longest().get(run[start : start + 2], 0), len(run)), start + 1, -1
    ):
        if (word := run[start:end]) in ordinary:
            return end, _ORDINARY
        if word in names:
            return end, names[word]
    is_grammar = run[start] in _CHINESE_GRAMMAR or "\u3041" <= run[start] <= "\u309f"
    return start + 1, _ORDINARY if is_grammar else _UNLISTED


@cache
def _lists() -> dict[str, frozenset[str]]:
    stored = files("privkit_models").joinpath("other_scripts.txt.gz").read_bytes()
    lines = (line.partition(" ") for line in gzip.decompress(stored).decode().splitlines())
    return {kind: words(listing) for kind, _, listing in lines}


@cache
def _ordinary() -> frozenset[str]:
    return _lists()[_ORDINARY]


@cache
def _names() -> dict[str, str]:
    return {name: kind for kind in ("LOCATION", "PERSON") for name in _lists()[kind]}


@cache
def _longest() -> dict[str, int]:
    """By their first two characters, the length of the longest words of the unspaced scripts."""
    unspaced = filter(compiled(f"[{UNSPACED}]").match, [*_ordinary(), *_names()])
    return {word[:2]: len(word) for word in sorted(unspaced, key=len)}
