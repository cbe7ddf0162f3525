"""An open workbook, and every text in it."""

import re
import zipfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from privkit.formats import workbooks
from privkit.formats.rewriting.workbook.fittings import Fitting, fittings_of, never_kept
from privkit.formats.rewriting.workbook.formulas import literals
from privkit.formats.sources import Source

_DIGIT_PICTURE = re.compile(r"[#0() ]*(?:-[#0() ]+)+")


@dataclass(frozen=True)
class OldSheet:
    sheet: Any
    rows: dict[int, list[Any]]  # By number, as they are shown.
    formulas: dict[str, Any]  # By coordinate.
    fittings: list[Fitting]

    def comments(self) -> dict[str, tuple[str, int]]:
        """Each comment's text and row, by coordinate."""
        cells = (cell for cell in workbooks.cells_of(self.sheet) if cell.comment)
        return {cell.coordinate: (_without_author(cell.comment), cell.row) for cell in cells}

    def asides(self) -> dict[str, int]:
        """The texts that either stay as they are or go with their holder, and a row of each."""
        return {text: row for text, row in reversed(list(self._asides())) if text.strip()}

    def _asides(self) -> Iterator[tuple[str, int]]:
        yield self.sheet.title, 0
        yield from ((text, 0) for fitting in self.fittings for text in fitting.texts)
        styles = set()
        for cell in workbooks.cells_of(self.sheet):
            if cell.hyperlink and cell.hyperlink.target:
                yield cell.hyperlink.target, cell.row
            if cell.has_style and cell.style_id not in styles:
                styles.add(cell.style_id)
                yield from ((text, cell.row) for text in quoted_in(cell.number_format))
            if self.formulas and isinstance(formula := self.formulas.get(cell.coordinate), str):
                yield from ((text, cell.row) for text in literals(formula))


@dataclass(frozen=True)
class OldBook:
    sheets: list[OldSheet]
    epoch: Any
    unscannable: Counter[str]


def read_book(source: Source) -> OldBook:
    with source.open_seekable() as file:
        book = workbooks.load_workbook(source, file, formulas=False)
        formulas = workbooks.load_formulas(source, file)
        with zipfile.ZipFile(file) as archive:
            unscannable = never_kept(archive)
    sheets = [
        OldSheet(
            sheet,
            workbooks.rows_of(sheet, source, _as_shown),
            formulas.get(sheet.title, {}),
            list(fittings_of(sheet, is_first=index == 0)),
        )
        for index, sheet in enumerate(book.worksheets)
    ]
    if not sheets:
        raise source.error("it has no sheet of cells")
    return OldBook(sheets, book.epoch, unscannable)


def quoted_in(number_format: str) -> list[str]:
    return re.findall(r'"([^"]*)"', number_format)


def _as_shown(cell: Any) -> Any:
    """A phone or social security number can be stored bare and get its dashes from a format."""
    if type(cell.value) is not int or cell.value < 0 or "-" not in cell.number_format:
        return cell.value
    picture = cell.number_format.rpartition(";")[2].replace("\\", "")
    places = picture.count("0") + picture.count("#")
    if not _DIGIT_PICTURE.fullmatch(picture) or picture[0] == "-" or cell.value >= 10**places:
        return cell.value
    digits = iter(str(cell.value).zfill(places))
    return re.sub("[#0]", lambda _: next(digits), picture)


def _without_author(comment: Any) -> str:
    """Excel starts a comment with its author's name, which need not look like a name."""
    text, signature = str(comment.text or ""), f"{comment.author}:"
    return text.removeprefix(signature).lstrip() if text.startswith(signature) else text
