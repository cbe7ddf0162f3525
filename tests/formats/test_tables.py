import csv
import io

import openpyxl
import pyarrow as pa
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from privkit import InputError, UsageError
from privkit.formats import ReadOptions, open_table, write_table

CLEAN = {"code": ["007", "012", "013"], "city": ["Köln", "a b", "Oslo"], "n": ["1", "2", ""]}
TEXT = "code,city,n\n007,Köln,1\n012,a b,2\n013,Oslo,\n"
AS_SAVED = {
    "clean": TEXT.encode(),
    "mark": TEXT.encode("utf-8-sig"),
    "windows": TEXT.replace("\n", "\r\n").replace(",", ";").encode("cp1252"),
    "unicode text": TEXT.replace(",", "\t").encode("utf-16"),
    "pipes": TEXT.replace(",", "|").encode(),
    "old mac": TEXT.replace("\n", "\r").encode(),
    "padded": TEXT.replace(",", ", ").encode(),
    "declared": ("sep=;\n" + TEXT.replace(",", ";")).encode(),
    "title": ("Sales, north,\nMade by:,me\n,,\n" + TEXT).encode(),
    "empty rows": TEXT.replace("1\n", "1\n\n,,\n  \n").encode(),
    "short row": TEXT.replace("Oslo,", "Oslo").encode(),
    "trailing delimiter": TEXT.replace("\n", ",\n").encode(),
    "joined exports": TEXT.replace("1\n", "1\n\ufeffcode,city,n\n").encode(),
    "fenced": f"```csv\n{TEXT}```\n".encode(),
    "units": TEXT.replace(",n\n", ",n\n-,,(kg)\n").encode(),
    "ruled": TEXT.replace(",n\n", ",n\n----,----,---\n").encode(),
    "quoted": TEXT.replace("a b", '"a b"').replace("code", '"code"').encode(),
}


@pytest.fixture
def read(tmp_path):
    def run(data, name="a.csv", options=None, **keywords):
        (tmp_path / name).write_bytes(data.encode() if isinstance(data, str) else data)
        return open_table(tmp_path / name, options, **keywords).read().to_pydict()

    return run


@pytest.mark.parametrize("form", AS_SAVED)
def test_files_as_saved_give_the_clean_table(read, form):
    assert read(AS_SAVED[form]) == CLEAN
    assert read(AS_SAVED[form], columns=list(CLEAN), fixed=True) == CLEAN


@pytest.mark.parametrize(
    "footer", ["Total,,3", ',Grand Total:,"1,003"\nAverage,,1.5', "\nSource: survey,,", "(3 rows)"]
)
def test_footers_are_left_out_or_with_fixed_refused(read, footer):
    assert read(f"{TEXT}{footer}\n") == CLEAN
    with pytest.raises(InputError, match="the last row holds totals or a note"):
        read(f"{TEXT}{footer}\n", columns=["n"], fixed=True)


@pytest.mark.parametrize(
    "text",
    [
        "knee,age\nTotal,61\nPartial,70\nTotal,58\n",
        "firm,city\nShell,London\nEni,Rome\nTotal,Paris\n",
        "first,second\n+,-\n-,-\n+++,+++\n",
        "unit\nkg\n-\ncm\n",
        "text,label\nhello,1\nbye,0\nRe: hello,\n",
    ],
)
def test_records_that_resemble_asides_stay(read, text):
    assert {len(cells) for cells in read(text).values()} == {3}


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("cp1252", ["Hélène Lefèvre", "José Muñoz", "Jürgen Weiß"]),
        ("cp1252", ["Peña"]),
        ("cp1252", ["£5"]),
        ("cp1250", ["Łukasz Wiśniewski", "Małgorzata Dąbrowska", "Paweł Zając"]),
        ("cp1251", ["Иван Петров", "Ольга Смирнова"]),
        ("cp932", ["山田太郎", "佐藤さくら"]),
    ],
)
def test_code_page_is_told_from_a_few_rows_among_many(read, encoding, names):
    names = ["John Smith"] * 200 + names
    text = "id,name\n" + "".join(f"{number},{name}\n" for number, name in enumerate(names))
    assert read(text.encode(encoding))["name"] == names


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("1;ÅÄÖ;ÆØÅ".encode("cp1252"), "could be Windows-1252 .* give --encoding cp1252 or"),
        ("a,b\n1,José était là\n".encode() + b"2,caf\xe9\n", "mixes UTF-8 with other bytes"),
        (b"Export, March\n\nname;filed as\nAna Voss;Voss, Ana\n", "the delimiter could be"),
    ],
)
def test_doubt_about_the_file_names_the_option(read, data, message):
    with pytest.raises(InputError, match=message):
        read(data)


def test_with_fixed_a_misspelt_column_below_a_title_is_the_one_named(read):
    with pytest.raises(InputError, match="no column 'citty'; the nearest is 'city'"):
        read("Orders, 2025\n" + TEXT, columns=["code", "citty"], fixed=True)


def test_with_fixed_and_no_columns_a_title_is_passed_over(read):
    assert read("Sales\n\n" + TEXT.replace(",", ";"), fixed=True) == CLEAN
    assert read("Sales, 2025\n" + TEXT, fixed=True, naming=["city"]) == CLEAN


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("1,red\n2,blue\n", ["column_1", "column_2"]),
        ("Ana,red\nBo,red\nCy,red\n", ["column_1", "column_2"]),
        ("land,2019,2020\nPeru,1,2\nChad,3,4\n", ["land", "2019", "2020"]),
        ("0,1,2\n5.1,3.5,1.4\n", ["0", "1", "2"]),
        ("Person,,Visit\nname,ssn,ward\nAna,1,red\nBo,2,blue\n", ["name", "ssn", "ward"]),
        ("name,size\n,cm\nAna,1\nBo,2\n", ["name", "size"]),
        ("surname,2024\nVoss,15\nBell,7\n", ["surname", "2024"]),
        (",a,a\n0,1,2\n", ["column_1", "a", "a_2"]),
        ("note\nhello\ngood\nfine\nthanks\n", ["note"]),
        ("a;b\n1,5;2,5\n3,5;4,5\n", ["a", "b"]),
        ("size, cm;b\n1,5;2,5\n3,5;4\n", ["size, cm", "b"]),
    ],
)
def test_names(read, text, names):
    assert list(read(text)) == names


def test_header_option_overrules_the_guess(read):
    assert read("a,b\nc,d\n", options=ReadOptions(header=False))["column_1"] == ["a", "c"]
    assert read("7,9\n1,2\n", options=ReadOptions(header=True)) == {"7": ["1"], "9": ["2"]}


def test_columns_are_found_in_any_case_and_named_as_asked(read):
    assert read("Unit Price,x\n1,2\n", columns=["unit_price"]) == {"unit_price": ["1"]}
    with pytest.raises(InputError, match="no column 'citty'; the nearest is 'city'"):
        read(TEXT, columns=["citty"])


@pytest.mark.parametrize(
    "row",
    [
        b"1,\xe9\xff\x81,3",
        b"1;2;3;4;5",
        b"1",
        b'1,"a"b,3',
        b"\0a\0b\0c\0d",
    ],
)
@pytest.mark.parametrize("header", [b"code,city,n\n", b"n,u,city\n"])
def test_with_fixed_no_row_changes_how_another_is_read(read, header, row):
    others = "7,Köln,1\n8,Oslo,2\n".encode()
    alone = read(header + others, columns=["city"], fixed=True)["city"]
    assert read(header + row + b"\n" + others, columns=["city"], fixed=True)["city"][1:] == alone


@pytest.mark.parametrize("fixed", [False, True])
@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.csv", TEXT + "1,2,3,4\n", "line 5: the row has 4 cells"),
        ("a.csv", TEXT + '1,"x,3\n4,y,5\n', "line 5: a quote opens"),
        ("a.csv", "city\nBern\nKöln, Ulm\nOslo\nRiga\n", "line 3: the row has 2 cells"),
        ("a.jsonl", '{"a": 1}\n{"a": \n', "line 2: broken JSON"),
        ("a.json", '{"a": {"0": 1, "1": 2}}', "one JSON object with no single list"),
        ("a.json", '{"a": [{"b": 1}], "c": [{"b": 2}]}', "one JSON object with no single list"),
        ("a.json", '[{"a": 1},\n3]', "line 2: .* must be a JSON object"),
    ],
)
def test_malformed_record_is_an_error_with_its_line(read, name, text, message, fixed):
    with pytest.raises(InputError, match=message):
        read(text, name, fixed=fixed)


def test_with_fixed_a_hint_never_comes_from_a_record(read):
    with pytest.raises(InputError, match=r"no column 'osla'$"):
        read(TEXT, columns=["osla"], fixed=True)


def test_records_within_an_object_are_the_table(read):
    text = '{"count": 2, "links": {"next": null}, "data": [{"a": 1}, {"a": 2}]}'
    assert read(text, "a.json") == {"a": ["1", "2"]}


def test_json_key_that_comes_late(read):
    text = ('{"a": true}' + " " * 1000 + "\n") * 1100 + '{"b": [1, "x"]}\n'
    assert {name: cells[-1] for name, cells in read(text, "a.jsonl").items()} == {
        "a": None,
        "b": '[1, "x"]',
    }


cells = st.text('a ,"\né;', max_size=4).map("x{}".format)


@settings(max_examples=50, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.tuples(cells, cells), max_size=5), st.sampled_from(["", "\n\n"]))
def test_both_parsers_agree_with_the_standard_writer(read, rows, untidy):
    file = io.StringIO()
    csv.writer(file).writerows([("left", "right"), *rows])
    table = read(file.getvalue() + untidy, columns=["left", "right"], fixed=True)
    assert list(zip(*table.values(), strict=True)) == rows


@pytest.mark.parametrize(
    "extension", ["csv", "tsv", "json", "jsonl", "parquet", "arrow", "xlsx", "csv.gz", "jsonl.zst"]
)
def test_round_trip(tmp_path, extension):
    table = pa.table({"code": ["007", "=1+1"], "a, b": ['say "é"\nagain', "x\ty"]})
    write_table(table, tmp_path / f"a.{extension}")
    opened = open_table(tmp_path / f"a.{extension}")
    assert opened.read() == opened.read() == table
    assert open_table(tmp_path / f"a.{extension}", columns=[]).read().num_rows == 2


def test_written_like_the_input(tmp_path):
    (tmp_path / "a.csv").write_bytes(AS_SAVED["windows"])
    table = open_table(tmp_path / "a.csv")
    write_table(table.read(), tmp_path / "b.csv", like=table)
    assert (tmp_path / "b.csv").read_bytes() == AS_SAVED["windows"]
    with pytest.raises(UsageError, match="must end in"):
        write_table(table.read(), tmp_path / "b.doc")


def test_sheet_is_chosen_by_its_columns_or_by_name(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    for title, names in (("one", ["a", "b"]), ("two", ["c", "d"])):
        sheet = book.create_sheet(title)
        for row in (["Title"], [], names, [None, "kg"], [1, 2.5], ["Total", 2.5]):
            sheet.append(row)
    path = tmp_path / "a.xlsx"
    book.save(path)
    assert open_table(path, columns=["d"]).read().to_pydict() == {"d": ["2.5"]}
    assert open_table(path, ReadOptions(sheet="one")).names == ["a", "b"]
    with pytest.raises(InputError, match="--sheet"):
        open_table(path)
