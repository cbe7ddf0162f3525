"""A text as its reader sees it, without the markup and line breaks that can split an identifier.

The engine reads such a text twice, since markup can also hold an identifier or part two words.
"""

import re
from collections.abc import Iterator

from privkit.detection import labels
from privkit.detection.lexicon import compiled, either
from privkit.detection.merging import merge
from privkit.detection.normalising import Edit, Normalised
from privkit.detection.patterns.scanning import Page, Rule
from privkit.detection.spans import Span

#: The label of a stretch that the engine should read a second time.
MARKED_UP = "MARKED_UP"
#: Characters at a stretch's cut ends. They are context, and what is found in them lacks its own.
MARGIN = 200
_REACH = 1200  # around markup; an opening tag with its style can be long

_INLINE = either("""
    a abbr b bdi big code del em font i ins mark nobr o:p s small span strong sub sup tt u wbr
""")
_ATTRIBUTE = (
    r"""\s{1,20}+[\w:-]{1,40}+(?:=(?:"[^"<>]{0,900}+"|'[^'<>]{0,900}+'|[^\s"'<>]{1,200}+))?"""
)
_TAG = rf"(?i:</?{_INLINE}(?:{_ATTRIBUTE}){{0,20}}+ ?/?>)|<!--[\w .-]{{0,60}}?-->"
_BBCODE = r"(?i:\[/?(?:[biu]|color|size|font)(?:=[\w #]{1,20})?\])"
_EMPHASIS = r"(?<![\d*])\*\*\*?(?!\*)|(?<!\*)\*\*\*?(?![\d*])"  # not a power, nor a mask
_ESCAPED = r"[-._+()*#@!|]"
_QUOTING = r" {0,8}(?:(?:> ?){1,12}|(?:#|//|\*) (?!@))"  # but not a comment's @param
_UNFINISHED_PHONE = r"\+[1-9]\d{0,2}(?:[ -]\d{1,4}){1,2}"
_LETTERS_APART = r"[A-Za-z](?: {1,3}[A-Za-z]){4}"

_DOCUMENT = either(
    "pdf docx? odt rtf xlsx? csv pptx? jpe?g png heic tiff? mp[34] m4a wav eml msg zip"
)
_FILE_NAME = rf"[A-Za-z\d]{{1,30}}+(?:[_-][A-Za-z\d]{{1,30}}+){{1,8}}+(?=\.(?i:{_DOCUMENT})\b)"

_UNSEEN = (
    rf"(?P<markup>(?:{_TAG}|{_BBCODE}|{_EMPHASIS})++)"
    rf"|(?P<escape>\\)(?={_ESCAPED})"
    rf"|(?<=[a-z])(?P<hyphen>-\r?\n(?:{_QUOTING})?)(?=[a-z]{{2}})"
    rf"|(?<!\S){_UNFINISHED_PHONE}(?P<wrap>\r?\n(?:{_QUOTING})?)(?=\d{{2,4}}(?: |-?\d|[.,]))"
    rf"|\n(?P<quoting>{_QUOTING})"
    rf"|(?<![\w-])(?P<file>{_FILE_NAME})"
    rf"|(?<![^\s\"])(?P<apart>{_LETTERS_APART}(?: {{1,3}}[A-Za-z](?!\w))*+)(?!\w)"
)
_REST_OF_WORD = r"[^\W\d_]{1,20}+(?![^\W\d_])"
_START_OF_WORD = r"\b[A-Z][A-Za-z]{0,20}\Z"


def as_seen(page: Page) -> tuple[Normalised, list[tuple[int, int]]]:
    """The text that a reader sees, and its stretches that may show a name only now."""
    unseen = list(compiled(_UNSEEN).finditer(page.plain))
    edits = [edit for match in unseen for edit in _edits(match)]
    seen = Normalised(page.text)
    seen.apply(edits)
    mended: dict[int, int] = {}
    for start, _, replacement in edits:
        if not replacement and start and page.plain[start - 1].isalpha():
            join = seen.locate(start - 1, start)[1]
            rest = compiled(_REST_OF_WORD, re.UNICODE).match(seen.text, join)
            if rest and (word := compiled(_START_OF_WORD).search(page.before(start, 22))):
                mended[rest.end()] = min(join - len(word[0]), mended.get(rest.end(), join))
    files = [seen.locate(*match.span()) for match in unseen if match["file"]]
    return seen, [*files, *((start, end) for end, start in mended.items())]


def _edits(match: re.Match[str]) -> Iterator[Edit]:
    start, end = match.span(match.lastgroup or 0)
    if match.lastgroup == "apart":
        spaces = compiled(r"(?<! ) (?! )").finditer(match.string, start, end)
        yield from ((*space.span(), "") for space in spaces)
    elif match.lastgroup == "file":  # A date or a number keeps its dashes.
        marks = compiled(r"(?<=\D)[_-]|[_-](?=\D)").finditer(match.string, start, end)
        yield from ((*mark.span(), " ") for mark in marks)
    else:
        yield start, end, " " if match.lastgroup == "wrap" or _parts_words(match) else ""


def _parts_words(match: re.Match[str]) -> bool:
    """Whether markup stands where a style sheet would put space: `<b>Name</b><i>Ana</i>`."""
    text, (start, end) = match.string, match.span()
    before, after = text[start - 1 : start], text[end : end + 1]
    return (
        match.lastgroup == "markup" and after.isupper() and (before.islower() or before.isdigit())
    )


def _stretches(page: Page, ends: list[int]) -> list[Span]:
    size = len(page.plain)
    return merge(Span(max(at - _REACH, 0), min(at + _REACH, size), MARKED_UP, 0) for at in ends)


_TRIGGER = (
    rf"(?i:</{_INLINE}>|<wbr)|<!--|\[/\w+\]|\*\*|\\{_ESCAPED}|[a-z]-\r?\n[ >]*[a-z]"
    rf"|[_-][A-Za-z\d]+\.(?i:{_DOCUMENT})\b"
    rf"|{_UNFINISHED_PHONE}\r?\n|\w[).-]?\r?\n *(?:>|# |// |\* )|\b{_LETTERS_APART}"
)
RULES = (Rule(labels.ALL, _TRIGGER, _stretches),)
