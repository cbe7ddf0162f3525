"""The new workbook: the old one's cells with their changes, and whatever else was found clean."""

from collections import Counter
from collections.abc import Iterable, Sequence
from copy import copy
from dataclasses import dataclass, field
from datetime import date, time, timedelta
from typing import Any

from openpyxl import Workbook
from openpyxl.comments import Comment
from openpyxl.utils.datetime import to_excel
from openpyxl.worksheet.hyperlink import Hyperlink

from privkit.formats import workbooks
from privkit.formats.rewriting.workbook.formulas import literals, refers_only_to
from privkit.formats.rewriting.workbook.reading import OldBook, OldSheet, quoted_in

_STYLES = ("font", "fill", "border", "alignment", "protection")
_PAGE_SETTINGS = ("orientation", "paperSize", "scale", "fitToWidth", "fitToHeight")


@dataclass
class Changes:
    """To one sheet. `rows` has new texts by position, or None for a row that is left out."""

    rows: dict[int, dict[int, str] | None] = field(default_factory=dict)
    dropped: set[int] = field(default_factory=set)
    comments: dict[str, str] = field(default_factory=dict)
    clean: set[str] = field(default_factory=set)


def build(old: OldBook, changes: Sequence[Changes]) -> tuple[bytes, list[str]]:
    """The workbook's bytes, and a remark on what it lacks."""
    book = _NewBook(old, changes)
    for sheet, its_changes in zip(old.sheets, changes, strict=True):
        book.copy_cells(sheet, its_changes)
    book.copy_fittings()
    data = book.saved()
    lost = ", ".join(f"{kind} ({count:,})" for kind, count in book.lost.items())
    return data, [f"left out, since it could hold or refer to identifiers: {lost}"] if lost else []


class _NewBook:
    def __init__(self, old: OldBook, changes: Sequence[Changes]) -> None:
        self.old = old
        self.new = Workbook()
        self.new.remove(self.new.worksheets[0])
        self.new.epoch = old.epoch
        self.lost = Counter(old.unscannable)
        self.cells_moved = any(each.dropped for each in changes)
        self.clean = {"", *(text for each in changes for text in each.clean)}
        self.removed = {
            workbooks.text_of(sheet.rows[number][at]).strip().casefold()
            for sheet, each in zip(old.sheets, changes, strict=True)
            for number, cells in each.rows.items()
            for at in cells or ()
        }
        self.names: set[str] = set()
        self.inner_links: list[tuple[str, Any]] = []
        self.styles: dict[int, Any] = {}
        self.formulas: list[tuple[str, Any, int]] = []  # Each with its new cell and sheet number.

    def copy_cells(self, old: OldSheet, changes: Changes) -> None:
        number, title = len(self.new.worksheets) + 1, old.sheet.title
        sheet = self.new.create_sheet(title if self._are_clean([title]) else f"Sheet {number}")
        sheet.sheet_state, sheet.freeze_panes = old.sheet.sheet_state, old.sheet.freeze_panes
        for cell in workbooks.cells_of(old.sheet):
            edits = changes.rows.get(cell.row, {})
            if edits is None or cell.column - 1 in changes.dropped:
                continue
            new = sheet.cell(
                cell.row, cell.column - sum(at < cell.column for at in changes.dropped)
            )
            text = edits.get(cell.column - 1)
            self._copy_cell(cell, new, text)
            if cell.comment:
                new.comment = Comment(changes.comments[cell.coordinate], "")
            if old.formulas and (formula := old.formulas.get(cell.coordinate)):
                if text is None and isinstance(formula, str) and self._are_clean(literals(formula)):
                    self.formulas.append((formula, new, number))
                else:
                    self.lost["formula, for its result"] += 1
        if not changes.dropped:
            _copy_shape(old.sheet, sheet)

    def copy_fittings(self) -> None:
        fittings = [
            (fitting, new)
            for old, new in zip(self.old.sheets, self.new.worksheets, strict=True)
            for fitting in old.fittings
        ]
        for fitting, sheet in sorted(fittings, key=lambda pair: pair[0].name is None):
            if self._are_clean(fitting.texts) and self._still_hold(fitting.formulas):
                fitting.attach(sheet)
                self.names |= {fitting.name.lower()} if fitting.name else set()
            else:
                self.lost[fitting.kind] += 1
        if not self.lost["table"]:
            self.names.add("")
        for place, cell in self.inner_links:
            if self._still_hold([place]):
                cell.hyperlink = Hyperlink(cell.coordinate, location=place)
            else:
                self.lost["hyperlink"] += 1

    def saved(self) -> bytes:
        results = {}
        for formula, cell, sheet in self.formulas:
            if not self._still_hold([formula]):
                self.lost["formula, for its result"] += 1
                continue
            result, cell.value = cell.value, formula
            if isinstance(result, date | time | timedelta):
                result = to_excel(result, self.new.epoch)  # type: ignore[no-untyped-call]
            results[sheet, cell.coordinate] = result
        states = [sheet.sheet_state for sheet in self.new.worksheets]
        if "visible" not in states:
            self.new.create_sheet()
        self.new.active = [*states, "visible"].index("visible")
        return workbooks.saved(self.new, results)

    def _copy_cell(self, old: Any, new: Any, text: str | None) -> None:
        workbooks.put(new, old.value if text is None else text)
        if text is None and old.data_type == "e":
            new.data_type = "e"
        if old.has_style:
            self._copy_style(old, new)
        if link := old.hyperlink:
            if text is not None or old.value is None or not self._are_clean([link.target or ""]):
                self.lost["hyperlink"] += 1
            elif link.target:
                new.hyperlink = link.target
            elif link.location and not literals(link.location):
                self.inner_links.append((link.location, new))

    def _copy_style(self, old: Any, new: Any) -> None:
        if old.style_id not in self.styles:
            for name in _STYLES:
                setattr(new, name, copy(getattr(old, name)))
            if self._are_clean(quoted_in(old.number_format)):
                new.number_format = old.number_format
            self.styles[old.style_id] = new._style
        new._style = copy(self.styles[old.style_id])

    def _are_clean(self, texts: Iterable[str]) -> bool:
        """A cell can be known by its header alone, so its text is not let through elsewhere."""
        return all(
            (text in self.clean or text.isspace())
            and self.removed.isdisjoint(
                item.strip().casefold() for item in (text, *text.split(","))
            )
            for text in texts
        )

    def _still_hold(self, formulas: Iterable[str]) -> bool:
        """Whether what they refer to is where it was."""
        sheets = self.new.sheetnames
        return not self.cells_moved and all(refers_only_to(f, sheets, self.names) for f in formulas)


def _copy_shape(old: Any, new: Any) -> None:
    for letter, column in old.column_dimensions.items():
        for name in ("width", "hidden", "min", "max"):
            setattr(new.column_dimensions[letter], name, getattr(column, name))
    for number, row in old.row_dimensions.items():
        new.row_dimensions[number].height = row.height
        new.row_dimensions[number].hidden = row.hidden
    for merged in sorted(map(str, old.merged_cells.ranges)):
        new.merge_cells(merged)
    new.auto_filter.ref = old.auto_filter.ref  # Its criteria are values of cells.
    new.sheet_properties.tabColor = old.sheet_properties.tabColor
    new.sheet_properties.pageSetUpPr = old.sheet_properties.pageSetUpPr
    new.sheet_view.showGridLines = old.sheet_view.showGridLines
    new.page_margins, new.print_area = old.page_margins, old.print_area
    new.print_title_rows, new.print_title_cols = old.print_title_rows, old.print_title_cols
    for name in _PAGE_SETTINGS:
        setattr(new.page_setup, name, getattr(old.page_setup, name))
