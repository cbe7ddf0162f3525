"""How a delimited file spells its rows: finding the dialect, splitting fields, quoting them."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from privkit.formats.sources import Source
from privkit.formats.text import Chunk, count_lines, split_lines

DELIMITERS = ",;\t|"
_SAMPLE_LINES = 60
_DETECTED_LINES = 16
_LONGEST_LINE = 400
_DECLARATION = re.compile(r'"?sep=(.)"?[\r\n]', re.IGNORECASE)
_QUOTED = re.compile(r'(?<![^,;\t| \r\n])"(?:[^"]++|"")*+(?:"|\Z)')
_BACKSLASHED_QUOTE = re.compile(r'(?<![^,;\t|\r\n])"[^"\r\n]*\\"[^",;\t|\r\n]')


class Row(NamedTuple):
    fields: list[str]  # As spelt in the file, quotes included.
    ending: str
    line: int


@dataclass(frozen=True)
class Dialect:
    """A field is quoted only if its quote closes at the field's end; any other quote is text."""

    delimiter: str = ","
    newline: str = "\n"
    padded: bool = False  # A space follows each delimiter.
    backslash: bool = False  # A quote inside quotes is \" instead of "".

    def rows(self, chunk: Chunk) -> Iterator[Row]:
        """The rows of a chunk. Joined again, they give its text exactly."""
        line = chunk.line
        if '"' not in chunk.text:
            for number, text in enumerate(split_lines(chunk.text), line):
                content = text.rstrip("\r\n")
                yield Row(content.split(self.delimiter), text[len(content) :], number)
            return
        fields: list[str] = []
        breaks = 1
        for field, ending in self._field.findall(chunk.text):
            fields.append(field)
            if "\n" in field:
                breaks += count_lines(field)
            if ending == self.delimiter:
                continue
            if ending or fields != [""]:
                yield Row(fields, ending, line)
            fields, line, breaks = [], line + breaks, 1

    def cells(self, row: Row) -> list[str]:
        if self.padded:
            return [self._unquote(field.removeprefix(" ")) for field in row.fields]
        return [self._unquote(field) if '"' in field else field for field in row.fields]

    def spell(self, cell: str, like: str = "") -> str:
        """A cell as a field, with the padding and the quotes of the field that it replaces."""
        padding = " " if self.padded and like.startswith(" ") else ""
        like = like.removeprefix(padding)
        # A quote stays in a bare field only where the file had it so.
        needs_quotes = '"' in cell and ('"' not in like or cell[0] == '"' != like[0])
        if not (needs_quotes or self._quoted.fullmatch(like) or self._special.search(cell)):
            return padding + cell
        escaped = cell.replace('"', '\\"' if self.backslash else '""')
        return f'{padding}"{escaped}"{like[len(like.rstrip(" ")) :]}'

    def open_from(self, text: str, start: int) -> int | None:
        """Where a quote opens that the text does not close."""
        if '"' not in text:
            return None
        end = _end_of(self._closed, text, start)
        return end if end < len(text) else None

    def is_regular(self, text: str) -> bool:
        """Whether the quoting is of the kind that every CSV parser reads alike."""
        if '"' not in text:
            return not self.padded
        return not (self.padded or self.backslash) and _end_of(self._regular, text, 0) == len(text)

    def has_open_quote(self, row: Row) -> bool:
        """Tab-separated files often quote nothing, so a lone quote in one is text."""
        return self.delimiter != "\t" and any(
            field.startswith('"') and field.count('"') == 1 for field in row.fields
        )

    def _unquote(self, field: str) -> str:
        match = self._quoted.fullmatch(field)
        return match[1].replace('\\"' if self.backslash else '""', '"') if match else field

    @property
    def _inside(self) -> str:
        return r'(?:[^"\\]++|\\[\s\S])*+' if self.backslash else r'(?:[^"]++|"")*+'

    @property
    def _ends(self) -> str:
        return re.escape(self.delimiter) + r"\r\n"

    @property
    def _spaces(self) -> str:
        return "" if self.delimiter == " " else " *+"

    @cached_property
    def _special(self) -> re.Pattern[str]:
        return re.compile(f"[{self._ends}]")

    @cached_property
    def _quoted(self) -> re.Pattern[str]:
        return re.compile(f'"({self._inside})"{self._spaces}')

    @cached_property
    def _field(self) -> re.Pattern[str]:
        quoted = f'{" ?" * self.padded}"{self._inside}"{self._spaces}(?![^{self._ends}])'
        return re.compile(rf"({quoted}|[^{self._ends}]*+)(\r\n|[{self._ends}]|\Z)")

    @cached_property
    def _closed(self) -> re.Pattern[str]:
        after_padding = f"|(?<![^{self._ends}] )(?<= )" * self.padded
        opened = f'(?:(?<![^{self._ends}]){after_padding})"{self._inside}'
        closed = f'{opened}"{self._spaces}(?![^{self._ends}])'
        return _repeated(rf'[^"]++|{closed}|(?!{opened}\Z)"')

    @cached_property
    def _regular(self) -> re.Pattern[str]:
        ends = self._ends
        return _repeated(rf'[^"]++|(?<![^{ends}])"{self._inside}"(?![^{ends}])|(?<=[^{ends}])"')


def guess_dialect(source: Source, sample: str) -> Dialect:
    # With the text of quoted cells taken out, each line is a row.
    lines = split_lines(_QUOTED.sub('"q"', sample))
    bare = list(islice(filter(str.strip, lines), _SAMPLE_LINES))
    declared = _DECLARATION.match(sample)
    delimiter = source.options.delimiter or (declared[1] if declared else _detect(source, bare))
    return Dialect(
        delimiter,
        newline_of(bare[0] if bare else ""),
        padded=is_padded(bare, delimiter),
        backslash=_BACKSLASHED_QUOTE.search(sample) is not None,
    )


def newline_of(text: str) -> str:
    match = re.search(r"\r\n?|\n", text)
    return match[0] if match else "\n"


def is_padded(lines: list[str], delimiter: str) -> bool:
    text = "".join(lines)
    spaced, quoted = text.count(delimiter + " "), text.count(delimiter + '"')
    return delimiter != " " and spaced > 0 and spaced + quoted == text.count(delimiter)


def usual_delimiter(format: str) -> str:
    return "\t" if format == "tsv" else ","


def _detect(source: Source, lines: list[str]) -> str:
    """CleverCSV's choice among the usual delimiters, or an error where that is in doubt."""
    # It refuses NUL and undecoded bytes, and would try an apostrophe or a tilde as the quote.
    lines = [re.sub(r"[\0\ud800-\udfff\r\n'~]", "", line[:_LONGEST_LINE]) for line in lines]
    rows_with = Counter(mark for line in lines for mark in DELIMITERS if mark in line)
    most = max(rows_with.values(), default=0)
    if 3 * most <= len(lines):  # One column, in which it would take any mark for a delimiter.
        return usual_delimiter(source.format)
    if len(rows_with) == 1:  # Nothing to choose, and its import takes a fifth of a second.
        return next(iter(rows_with))

    import clevercsv

    rows = [line for line in lines if any(mark in line for mark in rows_with)]
    found = clevercsv.Detector().detect("\n".join(rows[:_DETECTED_LINES]), delimiters=DELIMITERS)
    if found is None or rows_with[found.delimiter] < most:
        choices = " or ".join(map(repr, rows_with))
        raise source.error(f"the delimiter could be {choices}; give --delimiter")
    return str(found.delimiter)


def _repeated(pattern: str) -> re.Pattern[str]:
    # Early releases of Python 3.11 end a possessive repeat wrongly unless each turn is atomic.
    return re.compile(f"(?:(?>{pattern}))*+")


def _end_of(pattern: re.Pattern[str], text: str, start: int) -> int:
    match = pattern.match(text, start)
    return match.end() if match else start
