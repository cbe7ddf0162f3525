"""What new rows keep of the real ones. These skip the rehearsal, which is slow."""

import numpy as np
import pandas as pd
import pytest

from privkit.auditing.utility import measure_utility
from privkit.sharing.synthesis import Population, synthesize

ROWS = 900


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def made(columns, **options):
    frame = pd.DataFrame(columns)
    population = Population(frame, "y", True) if "y" in frame else Population(frame)
    return synthesize(population, 20, np.random.default_rng(1), **options).frame


def test_a_code_and_its_label_still_agree(rng):
    code = rng.integers(0, 9, ROWS)
    rows = made(
        {"code": code * 10, "label": [f"L{c * 7 % 9}" for c in code], "x": rng.random(ROWS)}
    )
    assert (rows["label"] == "L" + (rows["code"] // 10 * 7 % 9).astype(str)).all()
    assert rows["code"].nunique() == 9


def test_a_column_with_two_parents_agrees_with_both(rng):
    land = rng.integers(0, 3, ROWS)
    city, bank = (land * 3 + rng.integers(0, 3, ROWS) for _ in range(2))
    rows = made(pd.DataFrame({"city": city, "bank": bank, "land": land}).astype(str)).astype(int)
    assert (rows["city"] // 3 == rows["land"]).all()
    assert (rows["bank"] // 3 == rows["land"]).all()


def test_bands_and_conversions_follow_their_number(rng):
    age, metres = rng.integers(18, 80, ROWS), rng.normal(1.7, 0.1, ROWS).round(3)
    band = np.where(age < 30, "young", np.where(age < 60, "middle", "old"))
    rows = made({"age": age, "band": band, "m": metres, "mm": (metres * 1000).round()})
    assert (rows["band"].eq("young") == (rows["age"] < 30)).all()
    assert (rows["band"].eq("old") == (rows["age"] >= 60)).all()
    assert np.allclose(rows["mm"], rows["m"] * 1000)


def test_dates_keep_their_order_gaps_and_weekdays(rng):
    start = pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(0, 2000, ROWS), "D")
    end = pd.Series(start + pd.to_timedelta(rng.integers(1, 10, ROWS), "D"))
    month = pd.to_datetime(rng.integers(0, 300, ROWS).astype("datetime64[M]"))
    rows = made(
        {
            "start": start,
            "end": end.mask(rng.random(ROWS) < 0.2),
            "day": start.day_name(),
            "month": month,
        }
    )
    assert (rows["end"] - rows["start"]).dropna().dt.days.between(1, 9).all()
    assert 0.15 < rows["end"].isna().mean() < 0.25
    assert (rows["day"] == rows["start"].dt.day_name()).all()
    assert (rows["start"] == rows["start"].dt.normalize()).all()
    assert rows["month"].dt.is_month_start.all()


def test_a_rare_flag_is_not_tied_to_the_numbers_of_those_who_have_it(rng):
    x, flag = rng.random(4 * ROWS), rng.random(4 * ROWS) < 0.02
    rows = made({"x": x, "z": rng.random(len(x)), "flag": flag})
    nearest = np.abs(rows["x"][rows["flag"]].to_numpy()[:, None] - x).argmin(axis=1)
    assert flag[nearest].mean() < 0.5


def test_a_chain_of_orderings_holds(rng):
    low, middle, high = np.sort(rng.integers(0, 500, (3, ROWS)), axis=0)
    rows = made({"high": high, "low": low, "middle": middle})
    assert ((rows["low"] <= rows["middle"]) & (rows["middle"] <= rows["high"])).all()


def test_one_hot_columns_stay_one_hot(rng):
    flags = pd.get_dummies(rng.integers(0, 6, ROWS), dtype=int)
    rows = made(flags.assign(x=rng.random(ROWS)))
    assert (rows[list(flags)].sum(axis=1) == 1).all()


def test_types_and_precision_are_kept(rng):
    frame = pd.DataFrame(
        {
            "price": rng.lognormal(3, 1, ROWS).round(2),
            "hundreds": rng.integers(1, 900, ROWS) * 100,
            "byte": rng.integers(0, 256, ROWS).astype(np.uint8),
            "gapped": pd.Series(rng.integers(0, 99, ROWS), dtype="Int64").mask(
                rng.random(ROWS) < 0.6
            ),
            "flag": rng.random(ROWS) < 0.3,
            "constant": 7.5,
            "empty": np.nan,
        }
    )
    rows = made(frame)
    assert rows.dtypes.equals(frame.dtypes)
    assert (rows["price"] == rows["price"].round(2)).all()
    assert (rows["hundreds"] % 100 == 0).all()
    assert rows["gapped"].isna().sum() == frame["gapped"].isna().sum()
    assert (rows["constant"] == 7.5).all()
    assert rows["empty"].isna().all()


def test_rare_categories_and_extremes_never_come_through(rng):
    job = pd.Categorical(["astronaut"] * 19 + list(rng.choice(["a", "b"], ROWS - 19)))
    pay = np.append(1e9, rng.normal(100, 10, ROWS - 1))
    lone = np.where(np.arange(ROWS) < 5, 123.0, np.nan)
    rows = made({"job": job, "pay": pay, "twice": pay * 2, "lone": lone}, rows=5000)
    assert list(rows["job"].cat.categories) == ["a", "b"]
    assert rows["pay"].max() < np.sort(pay)[-10]
    assert rows["twice"].max() < 2 * np.sort(pay)[-10]
    assert not rows["pay"].isin(pay).any()
    assert rows["lone"].isna().all()


def test_a_column_of_mostly_rare_codes_becomes_other(rng):
    codes = np.where(rng.random(ROWS) < 0.3, "common", rng.integers(0, 400, ROWS).astype(str))
    assert set(made({"code": codes, "x": rng.random(ROWS)})["code"]) == {"common", "other"}


def test_what_one_person_repeats_is_still_rare(rng):
    people = np.where(np.arange(ROWS) < 200, 0, np.arange(ROWS))
    frame = pd.DataFrame(
        {"town": np.where(people, "big", "hamlet"), "pay": np.where(people, rng.random(ROWS), 50.0)}
    )
    rows = synthesize(Population(frame, people=people), 20, rng).frame
    assert set(rows["town"]) == {"big"}
    assert rows["pay"].max() < 1


def test_prototypes_only_gives_a_row_for_each(rng):
    y = np.arange(ROWS) % 2
    rows = made(
        {"x": rng.random(ROWS) + 10 * y, "c": np.where(y, "p", "q"), "y": y}, prototypes_only=True
    )
    assert ROWS / 100 <= len(rows) <= ROWS / 50
    assert ((rows["x"] > 5) == (rows["y"] == 1)).all()
    assert ((rows["c"] == "p") == (rows["y"] == 1)).all()


@pytest.mark.parametrize("classify", [True, False])
def test_a_model_learns_an_interaction_from_new_rows(rng, classify):
    frame = pd.DataFrame(rng.normal(size=(2000, 6)), columns=list("abcdef"))
    signal = frame["a"] * frame["b"] + rng.normal(0, 0.3, len(frame))
    frame["y"] = signal > 0 if classify else signal
    rows = synthesize(Population(frame[:1200], "y", classify), 20, rng).frame
    utility = measure_utility(frame[:1200], frame[1200:], rows, "y")
    assert utility.real > 0.7
    assert utility.loss < (0.03 if classify else 0.08)


@pytest.mark.parametrize("exceptions", [0, 0.03])
def test_smoothing_keeps_a_sharp_pattern_that_many_people_show(rng, exceptions):
    amount = rng.integers(0, 12, 3000)
    y = (amount + (rng.random(3000) < exceptions)) % 2
    rows = made({"amount": amount, "x": rng.random(3000), "y": y})
    assert (rows["amount"] % 2 != rows["y"]).mean() <= 2 * exceptions


def test_each_of_several_classes_keeps_its_size_and_its_place(rng):
    y = rng.choice(4, ROWS, p=[0.6, 0.2, 0.15, 0.05])
    rows = made({"x": y + rng.normal(0, 0.5, ROWS), "z": rng.random(ROWS), "y": y})
    assert (np.bincount(rows["y"]) == np.bincount(y)).all()
    assert np.allclose(rows.groupby("y")["x"].mean(), range(4), atol=0.3)
