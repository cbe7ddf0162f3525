"""What a formula says, and what it refers to."""

import re
from collections.abc import Collection
from typing import Any

from openpyxl.formula import Tokenizer
from openpyxl.formula.tokenizer import TokenizerError

_REFERENCE = re.compile(
    r"(?:'?(.+?)'?!)?(?:(\$?[A-Z]{1,3}\$?\d+|[$A-Z\d]+:[$A-Z\d]+)|([\w.]*)(?:\[.*)?)"
)


def literals(formula: str) -> list[str]:
    """The texts and long numbers written in a formula, and the texts as `&` would join them."""
    if (operands := _operands(formula)) is None:
        return [formula]
    texts = [token.value[1:-1] for token in operands if token.subtype == "TEXT"]
    numbers = [token.value for token in operands if token.subtype == "NUMBER"]
    joined = ["".join(texts)] if len(texts) > 1 else []
    return texts + joined + [number for number in numbers if len(number) > 6]


def refers_only_to(formula: str, sheets: Collection[str], names: Collection[str]) -> bool:
    """Whether it needs only these sheets, and these defined names and tables, in lower case.

    The empty name is the table around the formula, as in `SUM([Amount])`.
    """
    if (operands := _operands(formula)) is None:
        return False
    references = (_REFERENCE.fullmatch(t.value) for t in operands if t.subtype == "RANGE")
    return all(
        match
        and (match[1] is None or match[1].replace("''", "'") in sheets)
        and (match[2] or match[3].lower() in names)
        for match in references
    )


def _operands(formula: str) -> list[Any] | None:
    try:
        tokens = Tokenizer("=" + formula.removeprefix("=")).items
    except (TokenizerError, IndexError):
        return None
    return [token for token in tokens if token.type == "OPERAND"]
