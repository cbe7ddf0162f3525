from datetime import date, datetime
from decimal import Decimal

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from privkit import InputError
from privkit.formats.frames import read_frame, spell_frame, type_frame, write_frame
from privkit.formats.options import TypeOptions

CLEAN = """\
zip,amount,visits,seen,member,plan
02134,1234.5,3,2024-01-31,true,Basic
10001,0.25,,2024-02-01,false,Basic
94110,-20000.75,1200,,true,Premium
"""
SAVED = {
    "german": """\
zip;amount;visits;seen;member;plan
02134;1.234,50;3;31.01.2024;true;Basic
10001;0,25;;01.02.2024;false;Basic
94110;-20.000,75;1.200;;true;Premium
""",
    "american": """\
zip,amount,visits,seen,member,plan
02134,"$1,234.50",3,01/31/2024,Yes,Basic
10001,$0.25,N/A,02/01/2024,No,Basic
94110,"-$20,000.75","1,200",N/A,Yes,Premium
""",
    "month names": CLEAN.replace("2024-01-31", "31-Jan-24").replace("2024-02-01", "01-Feb-24"),
    "clean": CLEAN,
}


@pytest.fixture
def read(tmp_path):
    def read(text, **types):
        path = tmp_path / "in.csv"
        path.write_text(text)
        return read_frame(path, types=TypeOptions(**types))

    return read


def typed(*cells, **types):
    return type_frame(pd.DataFrame({"x": list(cells)}), TypeOptions(**types))[0]["x"]


def test_each_column_gets_its_type(read):
    frame, _ = read(CLEAN)
    assert frame["zip"].tolist() == ["02134", "10001", "94110"]
    assert frame["amount"].tolist() == [1234.5, 0.25, -20000.75]
    assert frame["visits"].dtype == "Int64" and frame["visits"].dropna().tolist() == [3, 1200]
    assert frame["seen"].dropna().tolist() == [datetime(2024, 1, 31), datetime(2024, 2, 1)]
    assert frame["member"].tolist() == [True, False, True]


@pytest.mark.parametrize("text", SAVED.values(), ids=SAVED)
def test_any_spelling_reads_as_the_clean_file_and_is_written_back(read, tmp_path, text):
    clean, _ = read(CLEAN)
    frame, spelling = read(text)
    pd.testing.assert_frame_equal(frame, clean)
    write_frame(frame, tmp_path / "out.csv", spelling)
    assert (tmp_path / "out.csv").read_text() == text


@pytest.mark.parametrize(
    "cells",
    [
        ["12.5%", "7.0%"],
        ["1 234,5 €", "12 €"],
        ["2024-01-31T09:30:00Z", "2024-02-01T23:05:59Z"],
        ["2024-01-31 09:30:00.250000", "2024-02-01 23:05:59.000001"],
        ["March 15, 2024", "May 20, 2023"],
        ["31/01/2024 09:30", "01/02/2024 17:45"],
        ["2024-01", "2023-12"],
        ["1.0", "41.0"],
        ["Y", "N"],
    ],
)
def test_text_cells_of_a_frame_come_back_as_they_were(cells):
    frame, spelling = type_frame(pd.DataFrame({"x": cells}, index=[7, 7]))
    assert not pd.api.types.is_string_dtype(frame["x"])
    assert spell_frame(frame, spelling)["x"].tolist() == cells


@settings(max_examples=40)
@given(
    st.lists(st.integers(-(10**10), 10**10), min_size=1, max_size=6),
    st.sampled_from([",.", ".,", " ,", "'."]),
)
def test_amounts_survive_a_round_trip_in_any_convention(cents, marks):
    cells = [f"{value / 100:,.2f}".translate(str.maketrans(",.", marks)) for value in cents]
    frame, spelling = type_frame(pd.DataFrame({"x": cells}))
    assert frame["x"].tolist() == [value / 100 for value in cents]
    assert spell_frame(frame, spelling)["x"].tolist() == cells


@pytest.mark.parametrize(
    ("cells", "option", "answer", "second"),
    [
        (["5", "1,234"], "decimal", ".", 1234),
        (["5", "1,234"], "decimal", ",", 1.234),
        (["01/01/2024", "01/02/2024"], "date_order", "dmy", datetime(2024, 2, 1)),
        (["01/01/2024", "01/02/2024"], "date_order", "mdy", datetime(2024, 1, 2)),
    ],
)
def test_doubt_is_an_error_that_names_the_place_and_the_option(cells, option, answer, second):
    flag = option.replace("_", "-")
    with pytest.raises(InputError, match=f"column 'x', data row 2: .*--{flag}") as error:
        typed(*cells)
    assert cells[1] not in str(error.value)
    assert typed(*cells, **{option: answer})[1] == second


def test_points_in_a_semicolon_file_are_in_doubt(read):
    with pytest.raises(InputError, match="--decimal"):
        read("count;plan\n1.200;a\n35;b\n")


def test_a_related_table_settles_doubt():
    _, spelling = type_frame(pd.DataFrame({"x": ["12/31/2023"]}))
    assert typed("01/02/2024", like=[*spelling.columns.values()])[0] == datetime(2024, 1, 2)


def test_a_word_among_numbers_is_an_error_with_two_ways_on():
    cells = [*map(str, range(30)), "refused"]
    with pytest.raises(InputError, match="data row 31: the other cells are numbers"):
        typed(*cells)
    assert typed(*cells, missing=["Refused"]).isna().tolist() == [False] * 30 + [True]
    assert typed(*cells, categorical=["X"]).tolist() == cells


@pytest.mark.parametrize(
    "cells",
    [
        ["+4915112345678", "+4930123456"],
        ["4111111111111111", "12"],
        ["1.2.10", "1.3.11"],
        ["None", "NA", "Some"],
        ["AA", "Aa", "aa"],
        ["F", "M"],
        ["F", "F"],
    ],
)
def test_codes_and_categories_stay_as_they_are(cells):
    assert typed(*cells).tolist() == cells


def test_letter_case_and_padding_do_not_split_a_category():
    assert typed("Male", "male", " Male ", "FEMALE").tolist() == ["Male", "Male", "Male", "FEMALE"]


def test_look_alikes_and_a_closing_point_do_not_split_a_category():
    cells = ["self employed"] * 2 + ["self\xa0employed", "\uff53elf employed", "self employed."]
    assert set(typed(*cells)) == {"self employed"}


def test_among_few_numbers_a_lone_word_is_a_stray_and_a_recurring_one_a_category():
    numbers = ["1", "2", "3"] * 5
    with pytest.raises(InputError, match="data row 16: the other cells are numbers"):
        typed(*numbers, "about 2")
    assert typed(*numbers, "more", "more").tolist() == [*numbers, "more", "more"]
    assert typed(*numbers, "#DIV/0!").isna().sum() == 1


def test_python_objects_become_typed_columns():
    objects = {
        "day": [date(2024, 1, 31), None],
        "price": [Decimal("1.50"), None],
        "flag": [True, None],
        "tags": [["a"], None],
        "nothing": [None, None],
    }
    frame, _ = type_frame(pd.DataFrame(objects, dtype=object))
    assert frame.iloc[0].tolist()[:4] == [datetime(2024, 1, 31), 1.5, True, "['a']"]
    assert frame.iloc[1].isna().all()


def test_parquet_keeps_its_types(tmp_path):
    table = pa.table(
        {
            "day": [date(2024, 1, 31), None],
            "n": [2**60 + 1, None],
            "code": ["12", "34"],
            "x": [0.5, 1],
        }
    )
    pq.write_table(table, tmp_path / "in.parquet")
    frame, spelling = read_frame(tmp_path / "in.parquet")
    write_frame(frame, tmp_path / "out.parquet", spelling)
    assert pq.read_table(tmp_path / "out.parquet").to_pylist() == table.to_pylist()


def test_a_row_of_totals_is_no_record(read):
    assert read("firm,sales\na,1.5\nb,2\nTotal,3.5\n")[0]["sales"].tolist() == [1.5, 2]
    assert read("firm,sales\na,1.5\nTotal,9\nb,2\n")[0]["sales"].tolist() == [1.5, 9, 2]


def test_a_header_alone_is_an_empty_frame(read):
    frame, _ = read("age,plan\n")
    assert frame.empty and list(frame.columns) == ["age", "plan"]
