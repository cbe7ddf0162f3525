"""The language of `where`: comparisons of a column with constants, joined by and, or and not.

A filter sees one row at a time, so it cannot raise any sensitivity. Nothing is evaluated as code.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import reduce

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from privkit.errors import UsageError
from privkit.stats.columns import Column
from privkit.stats.parsing import ColumnType

Constant = int | float | str | bool

MAX_LENGTH = 10_000
MAX_DEPTH = 32

_TOKEN = re.compile(
    r"""\s*(?:(?P<number>[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)(?!\w)
      |(?P<text>'(?:[^']|'')*'|"(?:[^"]|"")*")|(?P<quoted>`[^`]+`)
      |(?P<word>\w[\w.]*)|(?P<sign><=|>=|==|!=|<>|[<>=(),\[\]])|(?P<other>\S))""",
    re.VERBOSE,
)
_ORDERINGS = {"<": pc.less, "<=": pc.less_equal, ">": pc.greater, ">=": pc.greater_equal}


@dataclass(frozen=True)
class Comparison:
    """`operator` is an ordering, "in" or "null"."""

    column: str
    operator: str
    constants: tuple[Constant, ...] = ()

    @property
    def column_type(self) -> ColumnType | None:
        """What the column must be read as; None if any type would do."""
        if not self.constants:
            return None
        if isinstance(self.constants[0], str):
            return "text" if self.operator == "in" else "date"
        return "boolean" if isinstance(self.constants[0], bool) else "number"


@dataclass(frozen=True)
class Junction:
    """`operator` is "and", "or" or "not"."""

    operator: str
    parts: tuple["Filter", ...]


Filter = Comparison | Junction


def parse_filter(text: str) -> Filter:
    if len(text) > MAX_LENGTH:
        raise UsageError(f"a filter is at most {MAX_LENGTH:,} characters long")
    parser = _Parser(text)
    parsed = parser.junction("or", 0)
    parser.expect("", "'and', 'or' or the end")
    return parsed


def comparisons(node: Filter) -> Iterator[Comparison]:
    if isinstance(node, Comparison):
        yield node
    else:
        for part in node.parts:
            yield from comparisons(part)


def matching_rows(node: Filter, column: Callable[[str], Column]) -> NDArray[np.bool_]:
    """As in SQL, comparing a missing value gives neither true nor false, and drops the row."""
    return np.array(_truth(node, column).fill_null(False), dtype=bool)


def _truth(node: Filter, column: Callable[[str], Column]) -> pa.Array:
    if isinstance(node, Comparison):
        return _compare(node, column(node.column))
    parts = (_truth(part, column) for part in node.parts)
    if node.operator == "not":
        return pc.invert(next(parts))
    return reduce(pc.and_kleene if node.operator == "and" else pc.or_kleene, parts)


def _compare(node: Comparison, column: Column) -> pa.Array:
    if node.operator == "null" and column.has_numbers:
        return pa.array(np.isnan(column.numbers))
    if node.column_type == "number":
        column = column.as_numbers
        if node.operator != "in":
            numbers = pa.array(column.numbers, from_pandas=True)
            return _ORDERINGS[node.operator](numbers, float(node.constants[0]))
    elif node.operator in _ORDERINGS and not column.is_date:
        raise UsageError(
            f"column {column.name!r} is read as neither numbers nor dates, so it has no order"
            + column.hint("date")
        )
    constants = column.literals(node.constants)
    codes, levels = column.encoded
    if column.is_date and not any(":" in str(constant) for constant in node.constants):
        # A date with no time stands for its whole day.
        levels = levels.cast(pa.date32(), safe=False).cast(levels.type, safe=False)
    if node.operator == "null":
        truth = levels.is_null()
    elif node.operator == "in":
        truth = pc.if_else(levels.is_null(), None, pc.is_in(levels, constants))
    else:
        truth = _ORDERINGS[node.operator](levels, constants[0])
    return truth.take(codes)


class _Parser:
    def __init__(self, text: str) -> None:
        self._tokens = [
            (match.lastgroup, match[0].strip(), match.end() - len(match[0].strip()))
            for match in _TOKEN.finditer(text.rstrip())
        ]
        self._tokens = [(None, "", len(text)), *reversed(self._tokens)]

    def accept(self, *words: str) -> str | None:
        word = self._tokens[-1][1].lower()
        if word not in words:
            return None
        if word:
            self._tokens.pop()
        return word

    def expect(self, word: str, wanted: str | None = None) -> None:
        if self.accept(word) is None:
            raise self._error(wanted or repr(word))

    def junction(self, operator: str, depth: int) -> Filter:
        parts: list[Filter] = []
        while not parts or self.accept(operator):
            parts.append(self.junction("and", depth) if operator == "or" else self._term(depth))
        return parts[0] if len(parts) == 1 else Junction(operator, tuple(parts))

    def _term(self, depth: int) -> Filter:
        if depth > MAX_DEPTH:
            raise UsageError(f"a filter nests at most {MAX_DEPTH} deep")
        if self.accept("not"):
            return Junction("not", (self._term(depth + 1),))
        if self.accept("("):
            inner = self.junction("or", depth + 1)
            self.expect(")")
            return inner
        kind, word, _ = self._tokens[-1]
        if kind not in ("word", "quoted"):
            raise self._error("a column's name, in `backticks` if it has spaces or signs")
        self._tokens.pop()
        return self._comparison(word.strip("`"))

    def _comparison(self, column: str) -> Filter:
        node: Filter
        if ordering := self.accept(*_ORDERINGS):
            return Comparison(column, ordering, (self._constant(),))
        if equality := self.accept("=", "==", "!=", "<>"):
            node, negated = Comparison(column, "in", (self._constant(),)), equality in ("!=", "<>")
        elif self.accept("is"):
            node, negated = Comparison(column, "null"), bool(self.accept("not"))
            self.expect("null")
        else:
            negated = bool(self.accept("not"))
            node = self._between(column) if self.accept("between") else self._list(column)
        return Junction("not", (node,)) if negated else node

    def _between(self, column: str) -> Filter:
        low = Comparison(column, ">=", (self._constant(),))
        self.expect("and")
        return Junction("and", (low, Comparison(column, "<=", (self._constant(),))))

    def _list(self, column: str) -> Filter:
        self.expect("in", "=, !=, <, <=, >, >=, in, between or is null")
        bracket = self.accept("(", "[")
        if not bracket:
            raise self._error("a list in brackets")
        constants = [self._constant()]
        while self.accept(","):
            constants.append(self._constant())
        self.expect(")" if bracket == "(" else "]")
        return Comparison(column, "in", tuple(constants))

    def _constant(self) -> Constant:
        if truth := self.accept("true", "false"):
            return truth == "true"
        kind, word, _ = self._tokens[-1]
        if kind not in ("number", "text"):
            raise self._error("a number, 'quoted text', true or false")
        self._tokens.pop()
        if kind == "text":
            return word[1:-1].replace(word[0] * 2, word[0])
        return int(word) if re.fullmatch(r"[-+]?\d{1,20}", word) else float(word)

    def _error(self, wanted: str) -> UsageError:
        return UsageError(f"the filter needs {wanted} at character {self._tokens[-1][2] + 1}")
