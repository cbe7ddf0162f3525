"""Tables inside a text: delimited rows under a line of headers, and rows of label and value."""

import re
from collections.abc import Generator, Iterator

from privkit.detection import labels
from privkit.detection.headers import Field, read_header
from privkit.detection.lexicon import compiled
from privkit.detection.patterns.labelled import span_of_value
from privkit.detection.patterns.scanning import Page, Rule, judged
from privkit.detection.spans import Span
from privkit.detection.vocabulary import NAME, ROLE

_LONGEST_LINE = 4000
_MOST_MISFITS = 3  # lines in a row of another width: a damaged row, a cell with line breaks
_ROW = rf"([^\r\n]{{1,{_LONGEST_LINE}}}+)\r?(?:\n|\Z)"
_STRING_OPENING = r".*\": ?\""  # the table may be a JSON value
_SQL_VALUE = r"N?'((?:[^']|'')*+)'|[^\s,'()]++(?:\([^()]*+\))?"
_SQL_ROW = r"[\s,]{0,40}+\(((?:'[^']{0,4000}+'|\([^()]*+\)|[^'()\"])*+)\)"
_RULED_LINE = r"[\s|:+=-]*"


def _find(page: Page, ends: list[int]) -> Iterator[Span]:
    text, done = page.plain, 0
    for end in ends:
        start = text.rfind("\n", max(end - _LONGEST_LINE, 0), end - 1) + 1
        if end <= done or end - start > _LONGEST_LINE:
            continue
        if opening := compiled(_STRING_OPENING).match(text, start, end):
            start = opening.end()
        line = text[start:end].rstrip("\r\n")
        delimiter, cells, fields = _read_line(line, page.settings.language)
        known = [field for field in fields if field.kind]
        filled = [cell for cell in cells if cell[0] < cell[1]]
        if len(filled) == 2 and delimiter in "\t|" and len(known) == 1:
            if known[0].sure and fields[cells.index(filled[0])].kind:
                yield from span_of_value(page, known[0], *(start + at for at in filled[1]))
        elif known and is_header(line, page.settings.language):
            done = yield from _under_headers(page, fields, delimiter, end, len(text))


def is_header(line: str, language: str) -> bool:
    """Whether a line names a table's columns, and a personal one among them."""
    _, cells, fields = _read_line(line, language)
    known, filled = sum(bool(field.kind) for field in fields), sum(a < b for a, b in cells)
    is_list = ", " in line and 3 * known < filled  # that happens to hold a word such as "phone"
    return filled > 1 and not is_list and any(map(_is_personal, fields))


def _read_line(line: str, language: str) -> tuple[str, list[tuple[int, int]], list[Field]]:
    delimiter = max("\t|;,", key=line.count)
    if delimiter == "," and ", " in line and line.count(" ") > 2 * line.count(","):
        return delimiter, [], []  # a sentence
    cells = _cells(line, 0, len(line), delimiter)
    return delimiter, cells, [read_header(line[slice(*cell)], language) for cell in cells]


def _is_personal(field: Field) -> bool:
    return field.kind in (NAME, ROLE) or (field.sure and field.kind in labels.ALL)


def _under_headers(
    page: Page, fields: list[Field], delimiter: str, start: int, end: int
) -> Generator[Span, None, int]:
    """The spans of the rows from `start` on. Returns where the last row ends."""
    done, misfits = start, 0
    while misfits <= _MOST_MISFITS and (line := compiled(_ROW).match(page.plain, start, end)):
        start = line.end()
        if compiled(_RULED_LINE).fullmatch(line[1]):
            continue
        cells = _cells(page.plain, *line.span(1), delimiter)
        if len(cells) != len(fields):
            misfits += 1
            continue
        done, misfits = start, 0
        for field, cell in zip(fields, cells, strict=True):
            if field.kind and cell[0] < cell[1]:
                yield from span_of_value(page, field, *cell)
    return done


def _cells(text: str, start: int, end: int, delimiter: str) -> list[tuple[int, int]]:
    cell = compiled(
        rf" *+(?:\"((?:[^\"]|\"\")*+)\" *+(?![^{delimiter}])|([^{delimiter}\"]*+)[^{delimiter}]*+)"
    )
    cells = []
    while start <= end and (match := cell.match(text, start, end)):
        first = match.start(match.lastindex or 0)
        cells.append((first, first + len(match[match.lastindex or 0].rstrip())))
        start = match.end() + 1
    return cells


@judged(
    labels.ALL,
    r"(?i)\)\s*values\s*\(",
    r"(?i)\(([\w\s,\"`\[\]]{1,1000}+)\)\s{0,20}values(?=\s{0,20}\()",
    (1050, 1),
)
def _insert(page: Page, match: re.Match[str]) -> Iterator[Span]:
    """The rows of an SQL INSERT, under its list of columns."""
    fields = _columns(page, match[1])
    position = match.end()
    while row := compiled(_SQL_ROW).match(page.plain, position):
        position = row.end()
        values = compiled(_SQL_VALUE).finditer(page.plain, *row.span(1))
        for field, value in zip(fields, values, strict=False):
            if value[1] or value[0].isdigit():
                yield from span_of_value(page, field, *value.span(value.lastindex or 0))


@judged(
    labels.ALL,
    r"\) FROM stdin;\r?\n",
    r"\(([\w ,\"]{1,2000}+)\) FROM stdin;\r?\n(?P<rows>(?:(?!\\\.)[^\n]++\n?)*+)",
    (2020, 0),
)
def _copy(page: Page, match: re.Match[str]) -> Iterator[Span]:
    """The rows of a PostgreSQL dump."""
    return _under_headers(page, _columns(page, match[1]), "\t", *match.span("rows"))


def _columns(page: Page, listing: str) -> list[Field]:
    return [read_header(c.strip(' \n"`[]'), page.settings.language) for c in listing.split(",")]


_TITLE = r"[A-Za-z][\w#.-]*+"
_ALIGNED_CELL = r"[^\s\"]+(?: [^\s\"]+)*"
_ALIGNED_ROW = r"(?=[^\n]*?(?:  |--))[^\n]++\n?"


@judged(
    labels.ALL,
    r"(?m)(?:^|\") *[A-Za-z](?:[\w#.-]| +[A-Za-z])*  +[A-Za-z](?:[\w#.-]| +[A-Za-z])* *\r?\n",
    rf"(?m)(?:^|(?<=\"))(?=[^\n]{{0,400}}?  )( *+{_TITLE}(?: ++{_TITLE}){{1,40}}+) *+\r?\n"
    rf"(?P<rows>(?:{_ALIGNED_ROW})*+)",
    (400, 0),
)
def _aligned(page: Page, match: re.Match[str]) -> Iterator[Span]:
    """Columns that are lined up with spaces, as pandas and command-line tools print them."""
    # One space may lie between two titles, or within one.
    titles = [
        (*title.span(), field)
        for regex in (r"\S+", _ALIGNED_CELL)
        for title in compiled(regex).finditer(match[1])
        if (field := read_header(title[0], page.settings.language)).kind
    ]
    if not any(_is_personal(field) for *_, field in titles):
        return
    by_start = {start: field for start, _, field in titles}
    by_end = {end: field for _, end, field in titles}
    for row in compiled(_ALIGNED_ROW).finditer(page.plain, *match.span("rows")):
        for cell in compiled(_ALIGNED_CELL).finditer(page.plain, *row.span()):
            start, end = cell.span()
            if above := by_start.get(start - row.start()) or by_end.get(end - row.start()):
                yield from span_of_value(page, above, start, end)


RULES = (
    _aligned,
    _insert,
    _copy,
    Rule(
        labels.ALL,
        r"(?m)(?:^|\": ?\")[ |\"]*[A-Za-z][\w \"#.()/-]*(?:[,;|\t][\w \"#.()/-]*)+\r?(?:\n|\z|\"})",
        _find,
    ),
)
