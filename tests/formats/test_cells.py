import math
from datetime import datetime

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from privkit.formats.cells import is_missing, read_booleans, read_dates, read_numbers


@pytest.mark.parametrize(
    ("cell", "undeclared", "point", "comma"),
    [
        ("12", 12, 12, 12),
        (" -1.5 ", -1.5, -1.5, None),
        ("1,5", None, None, 1.5),
        ("1,234", None, 1234, 1.234),
        ("0,234", None, None, 0.234),
        ("1.234", 1.234, 1.234, 1234),
        ("1,234.50", 1234.5, 1234.5, None),
        ("1.234,50", None, None, 1234.5),
        ("12,34,567", 1234567, 1234567, None),
        ("1\u202f234", 1234, 1234, 1234),
        ("-$5", -5, -5, -5),
        ("($1,200.00)", -1200, -1200, None),
        ("5,5 €", None, None, 5.5),
        ("5-", -5, -5, -5),
        ("−5", -5, -5, -5),
        ("5%", 0.05, 0.05, 0.05),
        ("1E3", 1000, 1000, 1000),
        ("-Inf", -math.inf, -math.inf, -math.inf),
        ("NaN", None, None, None),
        ("1 2", None, None, None),
        ("0x10", None, None, None),
        (None, None, None, None),
    ],
)
def test_numbers(cell, undeclared, point, comma):
    cells = pa.array([cell], pa.string())
    assert [read_numbers(cells, mark)[0].as_py() for mark in (None, ".", ",")] == [
        undeclared,
        point,
        comma,
    ]


@given(st.lists(st.text("0123456789.,+-eEinfaxd_ ", max_size=6), min_size=1, max_size=4))
def test_no_cell_changes_how_another_is_read(cells):
    together = read_numbers(pa.array([*cells, "not a number"])).to_pylist()[:-1]
    assert together == [read_numbers(pa.array([cell]))[0].as_py() for cell in cells]


@pytest.mark.parametrize(
    ("cell", "order", "expected"),
    [
        ("2024-02-29", None, datetime(2024, 2, 29)),
        ("2023-02-29", None, None),
        ("2024-13-01", None, None),
        ("2024-03", None, datetime(2024, 3, 1)),
        ("2024/3/4 5:06", None, datetime(2024, 3, 4, 5, 6)),
        ("2024-03-04T00:06:07.25+01:00", None, datetime(2024, 3, 3, 23, 6, 7, 250000)),
        ("4-Mar-99", None, datetime(1999, 3, 4)),
        ("March 4th, 2024 12:30 AM", None, datetime(2024, 3, 4, 0, 30)),
        ("13/02/2024", None, None),
        ("01/02/2024", "dmy", datetime(2024, 2, 1)),
        ("1/2/24 1:00 pm", "mdy", datetime(2024, 1, 2, 13)),
        ("13/02/2024", "mdy", None),
        (None, None, None),
    ],
)
def test_dates(cell, order, expected):
    assert read_dates(pa.array([cell, "soon"]), order).to_pylist() == [expected, None]


def test_booleans_and_missing_marks():
    cells = pa.chunked_array([["TRUE", " no"], ["N/A", None, "perhaps"]])
    assert read_booleans(cells).to_pylist() == [True, False, None, None, None]
    assert is_missing(cells).tolist() == [False, False, True, True, False]


def test_no_cells():
    cells = pa.array([], pa.string())
    assert len(read_numbers(cells, ",")) == len(read_dates(cells)) == len(is_missing(cells)) == 0


@pytest.mark.parametrize(
    "cell",
    ["2024-02-29", "2023-02-29", "2024-01-31T23:59:59Z", "2024-01-31 08:05:00.25", "", None],
)
def test_a_date_reads_alike_beside_plain_and_other_spellings(cell):
    beside = [read_dates(pa.array([cell, other]))[0] for other in ("2024-01-01", "1 May 2024")]
    assert beside[0] == beside[1]


def test_a_clock_time_can_stay_as_written():
    cells = pa.array(["2025-01-01 00:30 +0100"])
    assert [read_dates(cells, to_utc=utc)[0].as_py().year for utc in (True, False)] == [2024, 2025]
