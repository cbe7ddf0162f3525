from decimal import Decimal

import pandas as pd
import pyarrow as pa
import pytest

import privkit
from privkit import InputError, UsageError

EXACT = {"epsilon": 1e9}


@pytest.fixture
def csv(tmp_path):
    def write(*lines):
        path = tmp_path / "table.csv"
        path.write_text("\n".join(lines) + "\n", encoding="utf-8")
        return path

    return write


def total(table, **options):
    return table.sum("x", max_total=1e4, **EXACT, **options)["value"].round(2).tolist()


def test_a_person_must_be_defined(visits):
    budget = privkit.Budget("b", 1)
    for options in ({}, {"unit": "person", "one_row_per_person": True}, {"unit": "nobody"}):
        with pytest.raises(UsageError):
            privkit.PrivateTable(visits, budget=budget, **options)


def test_spellings_of_one_person_are_one_and_rows_of_nobody_need_a_choice(private):
    units = [1, 1.0, "1", " 01 ", "1.00", "Ana@example.com", "ana@example.com", None, "", "NA"]
    frame = pd.DataFrame({"person": pd.Series(units, dtype=object)})
    with pytest.raises(InputError, match=r"record 8: .*blank_unit"):
        private(frame)
    for choice, expected in (("drop", [7, 2]), ("separate", [10, 5])):
        table = private(frame, blank_unit=choice)
        answer = table.query(count=True, people=True, max_rows=100, **EXACT)
        assert answer["value"].tolist() == expected


def test_marks_for_no_value_hold_in_text_typed_columns_and_units(private):
    cells = {"person": [1, 2, 3, -9], "x": [5.0, -9, 2, 100], "y": ["1", " TBD", "2", "4"]}
    table = private(
        pa.table(cells), missing=["-9", "tbd"], types={"y": "number"}, blank_unit="drop"
    )
    answer = table.query(sum=["x", "y"], max_total={"x": 200, "y": 200}, **EXACT)
    assert answer["value"].round().tolist() == [7, 3]


MOMENTS = ["2023-12-31 23:30:00 -0500", "2024-01-01 00:30:00 +0100", "2024-04-07 12:00:00 +0100"]


@pytest.mark.parametrize(
    ("period", "keys"),
    [
        ("day", ["2023-12-31", "2024-01-01", "2024-04-07"]),
        ("week", ["2023-12-25", "2024-01-01", "2024-04-01"]),
        ("month", ["2023-12", "2024-01", "2024-04"]),
        ("quarter", ["2023-Q4", "2024-Q1", "2024-Q2"]),
        ("year", ["2023", "2024"]),
    ],
)
def test_times_are_grouped_by_period_as_their_clocks_showed(private, period, keys):
    table = private(pd.DataFrame({"at": [*MOMENTS, ""] * 3}), None, types={"at": "date"})
    found = table.count(by="at", period=period, **EXACT)
    assert found["at"].tolist() == [*keys, pd.NA]
    declared = table.count(by="at", period=period, keys=f"{keys[0]}..{keys[-1]}", **EXACT)
    assert declared.query("value > 0")["at"].tolist() == keys
    assert declared["value"].sum() == 9


def test_zoned_times_keep_their_clock_and_a_date_in_a_filter_is_its_whole_day(private):
    at = pd.to_datetime(["2024-01-31 23:30", "2024-02-01 00:30"]).tz_localize("Asia/Tokyo")
    table = private(pd.DataFrame({"at": at, "shop": 1}), None)
    months = pd.period_range("2024-01", periods=3, freq="M")
    assert table.count(by="at", period="month", keys=months, **EXACT)["value"].tolist() == [1, 1, 0]
    pairs = {"by": ["shop", "at"], "period": {"at": "year"}, "keys": [(1, 2024), (1, None)]}
    assert table.count(**pairs, **EXACT)["value"].tolist() == [2, 0]
    for where, rows in (("at <= '2024-01-31'", 1), ("at <= '2024-01-31 12:00'", 0)):
        assert table.count(where=where, **EXACT)["value"][0] == rows


def test_every_source_gives_the_same_answer(private, visits, tmp_path):
    visits.to_csv(tmp_path / "v.csv.gz", index=False)
    visits.to_parquet(tmp_path / "v.parquet")
    visits.to_json(tmp_path / "v.jsonl", orient="records", lines=True)
    typed = visits.astype({"city": "category", "floor": "Int8", "amount": "float32"})
    decimals = visits.assign(amount=[Decimal(str(amount)) for amount in visits["amount"]])
    expected = visits.query("floor == 1").groupby("city")["amount"].sum().tolist()
    arrow = pa.Table.from_batches(pa.Table.from_pandas(decimals).to_batches(1000))
    for source in (typed, decimals, arrow, *tmp_path.glob("v.*")):
        answer = private(source).sum("amount", by="city", where="floor = 1", **EXACT)
        assert answer["value"].tolist() == pytest.approx(expected)


@pytest.mark.parametrize(
    ("cells", "options", "cause"),
    [
        (["1,5", "2,5", "3"], {}, "record 1: .*--decimal"),
        (["1,5", "2,5"], {"types": {"x": "number"}, "skip_unreadable": True}, "--decimal"),
        (["1.500", "999", "2.000"], {}, "--decimal"),
        (["1", "2", "secret"], {}, "record 3: .*types="),
        (["", "", "secret"], {}, "record 3: .*types="),
        (["1", "2", "secret"], {"types": {"x": "number"}}, "record 3: .*--skip-unreadable"),
        (["secret", "secret"], {"types": {"x": "number"}, "skip_unreadable": True}, "nor is any"),
        (["01/02/2024"], {"types": {"x": "date"}}, "--date-order"),
    ],
)
def test_doubt_is_refused_with_its_cause_and_no_value(private, csv, cells, options, cause):
    path = csv("person;x", *(f"{person};{cell}" for person, cell in enumerate(cells)))
    with pytest.raises(InputError, match=cause) as raised:
        private(path, **options)
    assert "secret" not in str(raised.value)


def test_declared_spellings_are_read(private, csv):
    path = csv("person;x;day", "1;1.000,5;01/02/2024", "2;2,25;02/01/2024", "3;oops;NA")
    types = {"x": "number", "day": "date"}
    table = private(path, decimal=",", date_order="dmy", types=types, skip_unreadable=True)
    assert total(table) == [1002.75]
    assert total(table, where="day >= '2024-02-01'") == [1000.5]
    assert total(table, by="day", keys=[pd.Timestamp("2024-01-02")]) == [2.25]


def test_text_is_never_summed_as_nothing(private, csv):
    table = private(csv("person,x", "1,low", "2,high"))
    with pytest.raises(UsageError, match="holds text"):
        total(table)


def test_a_key_is_not_spelled_as_its_first_cell_is(private, csv):
    rows = [f"{person},{key},1" for person, key in enumerate(["7.000 ", *["7", "010"] * 5])]
    table = private(csv("person,key,x", *rows))
    assert table.count(by="key", **EXACT)["key"].tolist() == ["7", "010"]
    assert total(table, by="key", keys=[10, 7]) == [5, 6]
    zeros = private(pd.DataFrame({"key": [-0.0, *[0.0] * 9]}), None).count(by="key", **EXACT)
    assert str(zeros["key"][0]) == "0.0"


def test_the_unit_tells_the_header_from_a_title(private, csv):
    assert total(private(csv("Orders, 2025", "", "person,x,y", "1,5,a", "2,6,b"))) == [11]


def test_a_header_alone_is_an_empty_table(private, csv):
    assert total(private(csv("person,x"))) == [0]


@pytest.mark.parametrize("cells", [[], [None]], ids=["no rows", "no values"])
@pytest.mark.parametrize(
    ("kind", "constant"),
    [
        (pa.timestamp("s"), "'2024-01-01'"),
        (pa.bool_(), "true"),
        (pa.string(), "'a'"),
        (pa.int8(), "1"),
        (pa.float32(), "1"),
    ],
    ids=str,
)
def test_no_type_of_column_fails_for_being_empty(private, cells, kind, constant):
    table = private(pa.table({"x": pa.array(cells, kind)}), None)
    where = f"x = {constant} or x is null"
    assert table.query(count=True, distinct="x", by="x", where=where, **EXACT).empty
    assert table.count(by="x", keys=[None], **EXACT)["value"][0] == len(cells)


def test_accents_are_one_key_however_they_are_stored(private, csv):
    table = private(csv("person,key", *["1,Su\u0308d", "2,S\xfcd", "3,S\xfcd"]))
    assert table.count_people(by="key", **EXACT).loc[0, ["key", "value"]].tolist() == ["S\xfcd", 3]


def test_nothing_after_loading_touches_the_source(private, csv):
    path = csv("person,x", "1,5")
    table = private(path)
    path.unlink()
    assert total(table) == [5]
    assert repr(table) == "<PrivateTable of x; budget 'test'>"


def test_a_key_column_may_be_named_like_a_result(private):
    answer = private(pd.DataFrame({"value": [4, 4]}), None).count(by="value", keys=[4], **EXACT)
    assert answer.loc[0, ["value_key", "value"]].tolist() == [4, 2]
