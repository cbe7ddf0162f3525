import json
import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import privkit
from privkit import UsageError
from privkit.stats import Query
from privkit.stats.contributions import Rows

EXACT = {"epsilon": 1e9}
CITIES = ["Lima", "Oslo", "Pune"]


@pytest.mark.parametrize("unit", ["person", None])
@pytest.mark.parametrize("accounting", [None, "zcdp"])
def test_without_noise_every_statistic_matches_pandas(private, visits, unit, accounting):
    asked = dict.fromkeys(("distinct", "sum", "mean", "variance", "std", "median"), "amount")
    answer = private(visits, unit, accounting).query(
        count=True, people=True, quantiles={"amount": [0.9]}, by="city", epsilon=1e5, **asked
    )
    amounts = visits.groupby("city")["amount"]
    expected = {
        "count": amounts.size(),
        "people": visits.groupby("city")["person"].nunique() if unit else amounts.size(),
        "distinct": amounts.nunique(),
        "sum": amounts.sum(),
        "mean": amounts.mean(),
        "variance": amounts.var(ddof=0),
        "std": amounts.std(ddof=0),
        "median": amounts.median(),
        "quantile": amounts.quantile(0.9),
    }
    assert set(answer["statistic"]) == set(expected)
    for name, rows in answer.groupby("statistic"):
        assert list(rows["city"]) == CITIES
        assert list(rows["value"]) == pytest.approx(list(expected[name]), rel=5e-3), name


@pytest.mark.parametrize("statistics", [{}, {"sum": "amount"}, {"count": True, "sum": "amount"}])
def test_a_mean_is_of_rows_and_skips_missing_values(private, statistics):
    amounts = [10.0] * 9 + [110, np.nan, np.inf]
    frame = pd.DataFrame({"person": [1] * 9 + [2, 2, 3], "amount": amounts})
    answer = private(frame).query(mean="amount", **statistics, **EXACT)
    expected = {"mean": 20, "sum": 200, "count": 12}
    assert list(answer["value"]) == pytest.approx([expected[name] for name in answer["statistic"]])


def test_declared_limits_win_and_their_bias_shows(private):
    frame = pd.DataFrame({"person": [1] * 10 + [2], "amount": [20.0] * 10 + [-4]})
    table = private(frame)
    assert table.count(max_rows=2, **EXACT)["value"][0] == 3
    assert table.sum("amount", bounds=(0, 5), max_rows=2, **EXACT)["value"][0] == pytest.approx(10)
    answer = table.sum("amount", max_total=100, **EXACT)
    assert list(answer.loc[0, ["value", "clipped"]]) == pytest.approx([96, 0.5], abs=1e-4)
    assert answer.attrs["clipping"][0]["amount"] == pytest.approx(100, abs=0.1)
    assert "were clipped" in answer.attrs["notes"][0]


@pytest.mark.parametrize(("low", "high"), [(1990, 2020), (-500, -300), (-2, 5), (1e-4, 3e-4)])
def test_chosen_bounds_fit_the_values(private, low, high):
    frame = pd.DataFrame({"x": np.linspace(low, high, 5000)})
    answer = private(frame, None).mean("x", epsilon=1000)
    start, end = answer.attrs["limits"]["mean of x"]["bounds"]
    assert answer["value"][0] == pytest.approx((low + high) / 2, abs=(high - low) / 50)
    assert end - start < 200 * (high - low)


def test_limits_are_found_for_a_column_that_is_mostly_zero(private):
    person = np.arange(120_000) // 2
    frame = pd.DataFrame({"person": person, "paid": (person % 25 == 0) * 1.0, "week": person % 7})
    answer = private(frame).mean("paid", by="week", keys=range(7), epsilon=10)
    assert answer["value"].median() == pytest.approx(0.04, abs=0.02)


def test_too_few_people_for_limits_give_no_number(private):
    answer = private(pd.DataFrame({"x": np.zeros(10)}), None).query(count=True, mean="x", **EXACT)
    assert answer["value"][0] == 10
    assert math.isnan(answer["value"][1])
    assert list(answer.loc[1, ["low", "high"]]) == [-math.inf, math.inf]
    assert "Declare bounds" in answer.attrs["notes"][0]


def test_a_hundred_people_get_a_mean_without_bounds(private):
    values = np.random.default_rng(0).uniform(2e4, 6e4, 100)
    table = private(pd.DataFrame({"x": values}), None)
    answers = pd.concat([table.mean("x", epsilon=1) for _ in range(20)])
    close = (answers["value"] - values.mean()).abs() < 1e4
    assert (close & (answers["low"] < values.mean()) & (values.mean() < answers["high"])).sum() > 13


@pytest.mark.parametrize("statistic", ["count", "sum", "mean", "variance", "median"])
def test_bars_allow_for_what_chosen_limits_cut_off(private, statistic):
    """Amounts rise with activity, so every limit biases. 100 copies of a group are 100 trials."""
    random = np.random.default_rng(2)
    activity = random.lognormal(0, 1, 1000)
    person = random.choice(1000, 3000, p=activity / activity.sum())
    values = random.lognormal(0, 0.7, 3000) * activity[person] ** 0.5
    copy = np.repeat(np.arange(100), 3000)
    frame = pd.DataFrame({"copy": copy, "person": np.tile(person, 100) + copy * 1000})
    asked = {statistic: True if statistic == "count" else "x"}
    table = private(frame.assign(x=np.tile(values, 100)))
    answer = table.query(asked, by="copy", keys=range(100), epsilon=1)
    truth = {"count": len, "variance": np.var}.get(statistic) or getattr(np, statistic)
    assert ((answer["low"] <= truth(values)) & (truth(values) <= answer["high"])).mean() > 0.7
    assert (answer["high"] > answer["noise_high"]).mean() > 0.5


def test_a_group_that_chosen_bounds_clamp_whole_has_an_open_bar(private):
    x = np.concatenate([np.tile(np.linspace(1, 10, 1000), 300), np.full(300, 1e7)])
    table = private(pd.DataFrame({"x": x, "key": np.arange(len(x)) // 1000}), None)
    for statistic in (table.mean, table.median):
        answer = statistic("x", by="key", keys=range(301), epsilon=1)
        assert answer["high"].iloc[-1] >= 1e7 or answer["value"].iloc[-1] > 1e6


def test_a_median_with_a_wide_bar_is_not_rounded_to_zero(private):
    x = np.tile(np.linspace(20, 80, 60), 200)
    table = private(pd.DataFrame({"x": x, "key": np.arange(len(x)) // 60}), None)
    answer = table.median("x", by="key", keys=range(200), bounds=(0, 100), epsilon=0.5)
    assert 35 < answer["value"].median() < 65


def test_what_is_free_reads_no_row(private, visits, monkeypatch):
    """Else its running time would tell whether a filter matched."""
    table, sizes = private(visits), []
    query = {"count": True, "where": "amount > 50", "by": "city", "keys": CITIES, "max_rows": 5}
    where = Rows.where
    monkeypatch.setattr(
        Rows, "where", lambda rows, keep: sizes.append(len(keep)) or where(rows, keep)
    )
    table.preview(query, epsilon=1)
    table.budget.charge(1e12, unit="person", query={})
    with pytest.raises(privkit.PrivacyError):
        table.query(query, epsilon=1)
    assert sizes == [0, 0]


def test_a_median_of_whole_numbers_is_whole(private):
    ages = pd.DataFrame({"age": np.repeat(np.arange(20, 55), 1000)})
    assert private(ages, None).median("age", bounds=(0, 115), epsilon=20)["value"][0] == 37


def test_histogram_and_most_common(private, visits):
    table = private(visits)
    answer = table.histogram("amount", [20, 50, 80], by="floor", keys=[1, 0], **EXACT)
    expected = [
        np.histogram(visits.query(f"floor == {f}")["amount"], [20, 50, 80])[0] for f in (1, 0)
    ]
    assert list(answer["value"]) == list(np.concatenate(expected))
    assert list(answer["bin_low"]) == [20, 50, 20, 50]
    outside = (~visits["amount"].between(20, 80)).sum()
    assert f"about {outside:,} rows" in answer.attrs["notes"][-1]

    common = table.most_common("city", 2, by="floor", **EXACT)
    counts = visits.groupby("floor")["city"].value_counts().groupby("floor").head(2)
    assert list(zip(common["floor"], common["city"], strict=True)) == list(counts.index)


def test_declared_keys_all_appear_and_rare_keys_are_withheld(private, visits):
    rare = pd.DataFrame({"person": 9999, "city": "Rare", "floor": 0, "amount": [1.0] * 5000})
    table = private(pd.concat([rare, visits]).astype({"city": "string"}))
    found = table.count(by="city", epsilon=5)
    assert list(found["city"]) == CITIES
    assert "withheld" in found.attrs["notes"][0]

    sizes = visits.groupby(["city", "floor"]).size()
    crossed = table.count(
        by=["city", "floor"], keys={"city": ["Pune", "Bonn"], "floor": [1, 0]}, **EXACT
    )
    assert list(crossed["value"]) == [sizes["Pune", 1], sizes["Pune", 0], 0, 0]
    listed = table.count(by=["city", "floor"], keys=[("Oslo", 1), ("Lima", 0)], **EXACT)
    assert list(listed["value"]) == [sizes["Oslo", 1], sizes["Lima", 0]]
    partly = table.count(by=["city", "floor"], keys={"city": ["Lima"]}, **EXACT)
    assert list(partly["value"]) == list(sizes["Lima"])


@pytest.mark.parametrize(
    ("where", "rows"),
    [
        ("x > 1", 2),
        ("not x > 1", 1),
        ("x is null OR `the name` = 'O''Neil'", 2),
        ("x between 1 and 2 and ok = true", 1),
        ("`the name` not in ('a', \"b\")", 1),
        ("x != 2 or (day >= '2024-02-01' and day is not null)", 3),
    ],
)
def test_filters_treat_missing_values_as_sql_does(private, where, rows):
    frame = pd.DataFrame(
        {
            "x": [1, 2, 3, None],
            "the name": pd.array(["O'Neil", "a", None, "b"], dtype="string"),
            "ok": [True, False, True, True],
            "day": pd.to_datetime(["2024-01-01", None, "2024-01-05", "2024-02-01"]),
        }
    )
    assert private(frame, None).count(where=where, **EXACT)["value"][0] == rows


@pytest.mark.parametrize(
    "query",
    [
        {},
        {"sum": "city"},
        {"sum": "amout"},
        {"count": True, "by": "person"},
        {"count": True, "by": "city"},  # The budget is pure.
        {"count": True, "by": "city", "keys": ["Oslo", " Oslo"]},
        {"count": True, "by": "city", "keys": "Oslo"},
        {"count": True, "by": "floor", "keys": ["first"]},
        {"count": True, "by": "floor", "keys": range(10**12)},
        {"count": True, "keys": [1]},
        {"count": True, "period": "month"},
        {"count": True, "by": "city", "period": "month", "keys": ["2024-01"]},
        {"count": True, "by": "city", "period": "day", "keys": "0001-01-01..9999-01-01"},
        {"count": True, "where": "__import__('os')"},
        {"count": True, "where": "city > 3"},
        {"count": True, "where": "amount = 'high'"},
        {"count": True, "where": "(" * 500 + "floor = 1" + ")" * 500},
        {"count": True, "max_rows": 0},
        {"count": True, "seed": 1},
        {"count": True, "error": 1},
        {"mean": "amount", "bounds": (5, 5)},
        {"mean": "amount", "bounds": (0, math.inf)},
        {"mean": "amount", "max_total": 3},
        {"quantiles": {"amount": [50]}},
        {"histogram": "amount", "count": True},
        {"histogram": "amount", "bins": [3, 1]},
    ],
    ids=lambda query: str(query)[:60],
)
def test_a_mistake_costs_nothing(visits, query):
    budget = privkit.Budget("b", 1, delta=0, ledger=":memory:")
    with pytest.raises(UsageError):
        privkit.PrivateTable(visits, unit="person", budget=budget).query(query, epsilon=1)
    assert budget.history() == []


def test_a_query_and_its_answer_are_plain_data(private, visits):
    table = private(visits)
    query = Query.from_dict({"mean": "amount", "by": "city", "keys": CITIES, "epsilon": 0.1})
    answer = table.query(json.loads(json.dumps(query.to_dict())))
    (entry,) = table.budget.history()
    assert table.budget.spent.to_dict() == {"epsilon": 0.1, "delta": 0, "rho": 0}
    assert [row["city"] for row in entry.answer["rows"]] == list(answer["city"])
    assert entry.query["mean"] == ["amount"]


@pytest.mark.parametrize("unit", ["person", None])
@pytest.mark.parametrize("accounting", [None, "zcdp"])
def test_a_preview_is_free_and_gives_the_bars_that_follow(private, visits, unit, accounting):
    table = private(visits, unit, accounting)
    query = {"count": True, "people": True, "distinct": "floor", "sum": "amount", "by": "city"}
    query |= {"bounds": (0, 100), "max_rows": 5, "max_groups": 2, "epsilon": 2}
    preview = table.preview(query)
    assert table.budget.history() == []
    answer = table.query(query).query("city == 'Oslo'")
    assert list(preview["error"]) == pytest.approx(list((answer["high"] - answer["low"]) / 2))


def test_a_wanted_error_is_met_with_declared_or_released_limits(private, visits):
    table = private(visits)
    with pytest.raises(UsageError, match="max_total"):
        table.sum("amount", error=500)
    table.sum("amount", epsilon=5)
    answer = table.sum("amount", error=500)
    assert 490 < answer["high"][0] - answer["value"][0] <= 500
    assert float(table.budget.spent.epsilon) == pytest.approx(5 + answer.attrs["epsilon"])

    limits = {"bounds": (0, 100), "max_rows": 5, "error": 0.1}
    with pytest.raises(UsageError, match="group_rows"):
        table.mean("amount", **limits)
    mean = table.mean("amount", group_rows=len(visits), **limits)
    assert 0.05 < mean["high"][0] - mean["value"][0] <= 0.1


@pytest.mark.parametrize("statistic", ["count", "sum", "mean", "variance", "median"])
def test_intervals_cover_about_95_percent(private, statistic):
    """1,000 copies of a group are 1,000 trials. A true 93-98% fails under once in 10^6 runs."""
    values = np.random.default_rng(1).uniform(0, 10, 400)
    frame = pd.DataFrame({"copy": np.repeat(np.arange(1000), 400), "x": np.tile(values, 1000)})
    query = {"count": True} if statistic == "count" else {statistic: "x", "bounds": (0, 10)}
    answer = private(frame, None).query(query, by="copy", keys=range(1000), epsilon=0.5)
    truth = {"count": len, "variance": np.var}.get(statistic) or getattr(np, statistic)
    covered = ((answer["low"] <= truth(values)) & (truth(values) <= answer["high"])).mean()
    assert 0.885 < covered < 0.999


@pytest.mark.parametrize("epsilon", [1e-6, 1, 1e9])
@pytest.mark.parametrize("by", [{}, {"by": "city"}, {"by": "city", "keys": CITIES}], ids=str)
def test_an_empty_table_answers_in_the_same_form(private, visits, epsilon, by):
    everything = dict.fromkeys(("distinct", "sum", "mean", "std", "median"), "amount")
    for query in ({"count": True, "people": True, **everything}, {"histogram": "amount"}):
        full, empty = (
            private(data).query(query, epsilon=epsilon, **by) for data in (visits, visits[:0])
        )
        assert full.dtypes.to_dict() == empty.dtypes.to_dict()
        assert len(empty) == (0 if by == {"by": "city"} else len(full))


_plain = st.recursive(
    st.sampled_from(["amount", "city", "floor", "floor = 1", 1, 2, 0.5, None, True, 10**400])
    | st.floats()
    | st.text(st.characters(), max_size=3),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["amount", "city"]), inner, max_size=2)
    ),
    max_leaves=4,
)


@settings(max_examples=50)
@given(
    base=st.sampled_from(
        [
            {"count": True, "by": "floor"},
            {"mean": "amount", "by": ["city", "floor"]},
            {"histogram": "amount"},
        ]
    ),
    odd=st.dictionaries(st.sampled_from(list(vars(Query()))), _plain, min_size=1, max_size=2),
)
def test_any_plain_data_is_answered_or_refused_for_free(visits, base, odd):
    budget = privkit.Budget("b", 1e12, ledger=":memory:")
    table = privkit.PrivateTable(visits[:20], unit="person", budget=budget)
    try:
        table.query({"epsilon": 1, **base, **odd})
    except UsageError:
        assert budget.history() == []
    else:
        json.dumps(budget.history()[0].answer, allow_nan=False)
