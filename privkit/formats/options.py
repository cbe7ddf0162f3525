"""What a user says about a table, as the keywords of a public function and as readers take it."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, TypedDict

from privkit.errors import UsageError
from privkit.formats.kinds import ReadOptions

if TYPE_CHECKING:
    from privkit.formats.spelling import ColumnSpelling

DecimalMark = Literal[".", ","]
DateOrder = Literal["dmy", "mdy"]


class ReadKeywords(TypedDict, total=False):
    """How a file is laid out. Each is named as the command line's option is."""

    input_format: str | None
    encoding: str | None
    delimiter: str | None
    header: bool | None
    sheet: str | None


class TableKeywords(ReadKeywords, total=False):
    """How a file is laid out, and how its cells are spelled."""

    decimal: DecimalMark | None
    date_order: DateOrder | None
    missing: str | Sequence[str]
    categorical: str | Sequence[Hashable]


@dataclass(frozen=True)
class TypeOptions:
    """What a table's cells may leave open. None is worked out from the cells.

    `missing` adds marks for no value. `categorical` columns stay text, `verbatim` ones are not
    touched at all, and without `trim` no text loses its padding. `like` is a related table's
    spellings, which settle what nothing else does. Unless `strict`, a column of numbers or dates
    with a few other cells stays text, and is no error.
    """

    decimal: DecimalMark | None = None
    date_order: DateOrder | None = None
    missing: Sequence[str] = ()
    categorical: Sequence[Hashable] = ()
    verbatim: Sequence[Hashable] = ()
    trim: bool = True
    like: Sequence["ColumnSpelling"] = ()
    strict: bool = True

    def __post_init__(self) -> None:
        if self.decimal not in (None, ".", ","):
            raise UsageError("the decimal mark is '.' or ','")
        if self.date_order not in (None, "dmy", "mdy"):
            raise UsageError("the date order is 'dmy' or 'mdy'")
        for name in ("missing", "categorical"):
            if isinstance(one := getattr(self, name), str):
                object.__setattr__(self, name, (one,))


def read_options(keywords: Mapping[str, Any]) -> ReadOptions:
    """From `ReadKeywords`. Any other keyword is an error."""
    given = dict(keywords)
    if unknown := sorted(given.keys() - ReadKeywords.__annotations__):
        raise UsageError(f"unknown option {unknown[0]!r}")
    return ReadOptions(format=given.pop("input_format", None), **given)


def table_options(keywords: Mapping[str, Any]) -> tuple[ReadOptions, TypeOptions]:
    """From `TableKeywords`. Any other keyword is an error."""
    given = dict(keywords)
    of_cells = TableKeywords.__annotations__.keys() - ReadKeywords.__annotations__
    types = TypeOptions(**{name: given.pop(name) for name in of_cells & given.keys()})
    return read_options(given), types
