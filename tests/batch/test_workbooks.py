import datetime
import io
import zipfile

import openpyxl
import pytest
from openpyxl.chart import BarChart, Reference
from openpyxl.chart.data_source import AxDataSource, StrData, StrRef, StrVal
from openpyxl.comments import Comment
from openpyxl.formatting.rule import FormulaRule
from openpyxl.styles import Font
from openpyxl.workbook.defined_name import DefinedName
from openpyxl.worksheet.datavalidation import DataValidation
from openpyxl.worksheet.hyperlink import Hyperlink
from openpyxl.worksheet.table import Table

from privkit import InputError
from privkit.formats import limits, workbooks

MAIL, LABEL = "ana@example.com", "<EMAIL_ADDRESS>"


def book_of(*rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    return book


def saved(book):
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


def opened(data, **options):
    return openpyxl.load_workbook(io.BytesIO(data), **options)


def everything_in(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return b"".join(map(archive.read, archive.namelist())).decode()


@pytest.mark.parametrize("columns", [None, ["note"]])
def test_no_part_of_a_workbook_keeps_an_identifier(scrubbed, columns):
    book = book_of([f"Export for {MAIL}"], ["id", "note"], [1, MAIL], [2, "profile"], [3, "x"])
    sheet = book.active
    sheet["A3"].comment = Comment(f"avoss:\nask {MAIL}", "avoss")
    sheet["B4"].hyperlink = f"mailto:{MAIL}"
    sheet["B5"] = f'=HYPERLINK("mailto:{MAIL}", "write")'
    sheet["A5"].number_format = f'0 "{MAIL}"'
    sheet["A4"] = f"='{MAIL}'!A1"
    sheet.oddHeader.center.text = MAIL
    sheet["A2"].hyperlink = Hyperlink("A2", location=f"'{MAIL}'!A1")
    sheet.add_data_validation(DataValidation("list", formula1=f'"{MAIL}"', sqref="B3"))
    hidden = book.create_sheet(MAIL)
    hidden.sheet_state, hidden.print_area, hidden.print_title_rows = "veryHidden", "A1:B2", "1:1"
    hidden.append(["other", "columns"])
    hidden.append([1, MAIL])
    book.properties.creator = book.properties.title = MAIL
    book.defined_names["boss"] = DefinedName("boss", attr_text=f'"{MAIL}"')

    result = scrubbed("a.xlsx", saved(book), columns=columns)

    assert "example.com" not in everything_in(result)
    assert "avoss" not in everything_in(result)
    first, second = opened(result).worksheets
    assert (first["B3"].value, first["A3"].comment.text) == (LABEL, f"ask {LABEL}")
    assert (second.sheet_state, second["B2"].value) == ("veryHidden", LABEL)


def test_what_was_not_scrubbed_stays(scrubbed):
    day = datetime.datetime(2024, 1, 31, 9, 30)
    rows = [("code", "n", "ok", "created_at", "sum"), ("007", 1.5, True, day, "=B2*2")]
    book = book_of(*rows)
    book.active["A1"].font = Font(bold=True)
    book.active.column_dimensions["A"].width = 30
    book.active.merge_cells("A4:B4")
    data = workbooks.saved(book, {(1, "E2"): 3.0})

    result = scrubbed("a.xlsx", data)

    sheet = opened(result).active
    assert list(sheet.values)[:2] == rows
    assert (sheet["A1"].font.bold, sheet.column_dimensions["A"].width) == (True, 30)
    assert str(sheet.merged_cells) == "A4:B4"
    assert opened(result, data_only=True).active["E2"].value == 3
    assert scrubbed("a.xlsx", data) == result


def fitted_book(word):
    """Each thing that is no cell says `word`."""
    book = book_of(["note", "amount"], [MAIL, 1], ["fine", 2])
    sheet = book.active
    book.defined_names.add(DefinedName("rate", attr_text="Sheet!$B$2", comment=word))
    sheet["D1"] = "=rate*SUM(Sales[amount])"
    sheet.add_table(Table(displayName="Sales", ref="A1:B3"))
    sheet.add_data_validation(DataValidation("list", formula1=f'"fine,{word}"', sqref="A2:A9"))
    sheet.conditional_formatting.add("A2:A3", FormulaRule([f'A2="{word}"'], font=Font(bold=True)))
    sheet.oddFooter.left.text = word
    chart = BarChart()
    chart.title = word
    chart.add_data(Reference(sheet, 2, 1, 2, 3), titles_from_data=True)
    shown = StrRef("Sheet!$A$2:$A$3", StrData(pt=[StrVal(0, MAIL)]))
    chart.series[0].cat = AxDataSource(strRef=shown)
    sheet.add_chart(chart, "F2")
    return saved(book)


def fittings_in(data):
    book = opened(data)
    sheet = book.active
    things = book.defined_names, sheet.data_validations, sheet.conditional_formatting, sheet._charts
    return [*map(len, things), sheet.oddFooter.left.text, sheet["D1"].value, *sheet.tables]


def test_clean_charts_rules_and_names_stay(scrubbed):
    data = fitted_book("open")
    assert MAIL in everything_in(data)
    result = scrubbed("a.xlsx", data)
    assert fittings_in(result) == [1, 1, 1, 1, "open", "=rate*SUM(Sales[amount])", "Sales"]
    assert MAIL not in everything_in(result)
    assert not scrubbed.summary.files[0].notes


def test_others_go_and_are_counted(scrubbed):
    file = io.BytesIO(fitted_book("bo@example.com"))
    with zipfile.ZipFile(file, "a") as archive:
        archive.writestr("xl/media/image1.png", MAIL)
    result = scrubbed("a.xlsx", file.getvalue())
    assert fittings_in(result) == [0, 0, 0, 0, None, None, "Sales"]
    assert "example.com" not in everything_in(result)
    assert "image (1), defined name (1), validation (1)" in scrubbed.summary.files[0].notes[0]


def test_text_of_a_cell_known_by_its_header_stays_nowhere(scrubbed):
    book = book_of(["n", "password"], [1, "sesame"], ['=COUNTIF(B:B,"sesame")', "other"])
    book.active.add_data_validation(DataValidation("list", formula1='"x,Sesame"', sqref="B2"))
    assert "esame" not in everything_in(scrubbed("a.xlsx", saved(book)))


def test_portions_give_what_the_whole_gives(scrubbed):
    book = book_of(["n", "secret", "note"], *([n, "x", f"a{n}@example.com"] for n in range(99)))
    for row in (2, 3, 90):
        book.active.cell(row, 1).comment = Comment(f"ask b{row}@example.com", "")
    options = {"operator": "number", "drop_columns": ["secret"]}
    whole = scrubbed("a.xlsx", saved(book), **options)
    summary = scrubbed.summary.files
    assert scrubbed("a.xlsx", saved(book), shard_size=60, workers=2, **options) == whole
    assert scrubbed.summary.files == summary


def test_formula_whose_result_is_an_identifier_gives_way_to_the_scrubbed_result(scrubbed):
    data = workbooks.saved(book_of(["n", "note"], [1, "=LOWER(Z9)"]), {(1, "B2"): MAIL})
    assert opened(scrubbed("a.xlsx", data)).active["B2"].value == LABEL


def test_text_that_looks_like_a_formula_stays_text(scrubbed):
    book = book_of(["n", "note"], [1, f"=cmd {MAIL}"])
    book.active["B2"].data_type = "s"
    cell = opened(scrubbed("a.xlsx", saved(book))).active["B2"]
    assert (cell.value, cell.data_type) == (f"=cmd {LABEL}", "s")


def test_number_is_read_as_its_format_shows_it(scrubbed):
    book = book_of(["n", "value"], [1, 2025550143])
    book.active["B2"].number_format = r"[<=9999999]###\-####;\(###\)\ ###\-####"
    assert opened(scrubbed("a.xlsx", saved(book))).active["B2"].value == "<PHONE_NUMBER>"


def test_dropped_column(scrubbed):
    book = book_of(["a", "secret", "b"], [1, "x", MAIL])
    result = scrubbed("a.xlsx", saved(book), column_rules={"secret": "drop"})
    assert list(opened(result).active.values) == [("a", "b"), (1, LABEL)]


def test_one_far_cell_costs_nothing(scrubbed):
    book = book_of(["a", "b"], [1, 2])
    book.active["Z1048576"] = MAIL
    assert opened(scrubbed("a.xlsx", saved(book))).active["Z1048576"].value == LABEL


def test_bad_workbooks_are_refused(scrubbed, monkeypatch):
    data = saved(book_of(["a", "b"], [1, MAIL]))
    with pytest.raises(InputError, match="not xlsx"):
        scrubbed("a.xlsx", data[:-50])
    with pytest.raises(InputError, match="column 'typo'"):
        scrubbed("a.xlsx", data, columns=["typo"])
    monkeypatch.setattr(limits, "WORKBOOK_BYTES", 1000)
    with pytest.raises(InputError, match="over the limit"):
        scrubbed("a.xlsx", data)
