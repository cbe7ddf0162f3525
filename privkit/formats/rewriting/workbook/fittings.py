"""What a workbook holds besides cells: each thing with its texts, so that a clean one can stay."""

import re
import zipfile
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

from openpyxl.descriptors import Strict
from openpyxl.descriptors.serialisable import Serialisable
from openpyxl.worksheet.filters import AutoFilter
from openpyxl.worksheet.table import Table, TableColumn

from privkit.formats.rewriting.workbook.formulas import literals

# The attributes of openpyxl's objects that users can type into.
_FORMULAS = {"f", "formula", "formula1", "formula2", "attr_text"}
_TEXTS = {
    *("t", "v", "text", "name", "displayName", "comment", "description", "help", "statusBar"),
    *("customMenu", "prompt", "promptTitle", "error", "errorTitle", "formatCode", "separator"),
    *("totalsRowLabel", "tooltip"),
}
# A chart keeps a copy of the cells that it shows. It is drawn from the new cells without it.
_COPIES = {"numCache", "strCache", "multiLvlStrCache", "pivotSource"}
_NEVER_KEPT = {
    "image": r"xl/media/",
    "pivot table": r"xl/pivotTables/\w",
    "chart sheet": r"xl/chartsheets/\w+\.xml",
    "embedded file": r"xl/embeddings/",
    "link to another workbook": r"xl/externalLinks/\w+\.xml",
}
_SHAPE = re.compile(rb"<(?:\w+:)?sp[ >]")


@dataclass(frozen=True)
class Fitting:
    kind: str
    texts: list[str]
    formulas: list[str]
    attach: Callable[[Any], None]  # To the new sheet.
    name: str | None = None  # By which formulas refer to it.


def fittings_of(sheet: Any, *, is_first: bool) -> Iterator[Fitting]:
    """Names and tables come first, since the others may refer to them."""
    for name in sheet.parent.defined_names.values() if is_first else ():
        yield _fitting(
            "defined name", name, lambda new, it: new.parent.defined_names.add(it), name.name
        )
    for name in sheet.defined_names.values():
        yield _fitting("defined name", name, lambda new, it: new.defined_names.add(it), name.name)
    for table in map(_without_criteria, sheet.tables.values()):
        yield _fitting("table", table, lambda new, it: new.add_table(it), table.displayName)
    for rule in sheet.data_validations.dataValidation:
        yield _fitting("validation", rule, lambda new, it: new.add_data_validation(it))
    for cells in sheet.conditional_formatting:
        for rule in cells.rules:
            yield _fitting("conditional format", rule, partial(_add_format, str(cells.sqref)))
    for chart in sheet._charts:
        yield _fitting("chart", chart, lambda new, it: new.add_chart(it, it.anchor))
    if sheet.HeaderFooter:
        yield _fitting("print header", sheet.HeaderFooter, _set_print_header)


def never_kept(archive: zipfile.ZipFile) -> Counter[str]:
    """How many things of each kind there are that cannot be scanned."""
    names = [name for name in archive.namelist() if not name.endswith("/")]
    counts = Counter(
        kind for kind, start in _NEVER_KEPT.items() for name in names if re.match(start, name)
    )
    for name in names:
        if re.fullmatch(r"xl/drawings/\w+\.xml", name):
            counts["shape or text box"] += len(_SHAPE.findall(archive.read(name)))
    return +counts


def _fitting(
    kind: str, thing: Any, attach: Callable[[Any, Any], None], name: str | None = None
) -> Fitting:
    strings = list(_strings_in(thing, set()))
    formulas = [text for attribute, text in strings if attribute in _FORMULAS]
    texts = [text for attribute, text in strings if attribute in _TEXTS]
    texts += [text for formula in formulas for text in literals(formula)]
    if name:
        texts.append(re.sub(r"[_.]", " ", name))
    return Fitting(kind, texts, formulas, lambda new: attach(new, thing), name)


def _strings_in(thing: Any, seen: set[int]) -> Iterator[tuple[str, str]]:
    """Each string with its attribute's name. Copies of cells are removed on the way."""
    seen.add(id(thing))
    for attribute, value in list(vars(thing).items()):
        if attribute in _COPIES:
            setattr(thing, attribute, None)
            continue
        for item in value if isinstance(value, list | tuple) else [value]:
            if isinstance(item, str):
                yield attribute, item
            elif isinstance(item, Serialisable | Strict) and id(item) not in seen:
                yield from _strings_in(item, seen)


def _without_criteria(old: Any) -> Table:
    """A filter's criteria are values of cells."""
    return Table(
        id=old.id,
        displayName=old.displayName,
        ref=old.ref,
        headerRowCount=old.headerRowCount,
        totalsRowCount=old.totalsRowCount,
        tableStyleInfo=old.tableStyleInfo,
        autoFilter=AutoFilter(old.autoFilter.ref) if old.autoFilter else None,
        tableColumns=[
            TableColumn(
                column.id,
                name=column.name,
                totalsRowLabel=column.totalsRowLabel,
                totalsRowFunction=None if column.totalsRowFormula else column.totalsRowFunction,
            )
            for column in old.tableColumns
        ],
    )


def _add_format(cells: str, sheet: Any, rule: Any) -> None:
    sheet.conditional_formatting.add(cells, rule)


def _set_print_header(sheet: Any, header: Any) -> None:
    sheet.HeaderFooter = header
