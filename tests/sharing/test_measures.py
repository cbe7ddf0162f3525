"""Quantities that are written as text go through the method as numbers."""

import datetime

import numpy as np
import pandas as pd
import pytest

import privkit

FORMS = {
    "weight": r"\d+\.\d kg",
    "stay": r"\d+ days",
    "arrived": r"\d\d:\d\d",
    "left": r"(1[0-2]|[1-9]):\d\d [AP]M",
    "waited": r"\d+:\d\d:\d\d",
    "returned": "Yes|No",
}


@pytest.fixture(scope="module")
def visits():
    rng, size = np.random.default_rng(0), 1500
    weight, hour = rng.normal(80, 15, size), rng.integers(0, 24, size)
    minutes = rng.integers(0, 60, size)
    times = [datetime.time(*time) for time in zip(hour, minutes, strict=True)]
    return pd.DataFrame(
        {
            "weight": [f"{kilos:.1f} kg" for kilos in weight],
            "stay": [f"{n} day" if n == 1 else f"{n} days" for n in rng.integers(1, 200, size)],
            "arrived": [f"{time:%H:%M}" for time in times],
            "left": [f"{time:%I:%M %p}".lstrip("0") for time in rng.permutation(times)],
            "waited": [f"{n // 60}:{n % 60:02}:00" for n in rng.integers(0, 3000, size)],
            "returned": np.where(weight + 3 * hour + rng.normal(0, 9, size) > 115, "Yes", "No"),
        }
    )


@pytest.mark.parametrize("name", ["shared.csv", "shared.xlsx"])
def test_units_and_times_keep_their_form_and_what_they_tell(visits, tmp_path, name):
    visits.to_csv(tmp_path / "visits.csv", index=False)
    privkit.share(tmp_path / "visits.csv", target="returned", seed=1).write(tmp_path / name)
    rows = (pd.read_csv if name.endswith("csv") else pd.read_excel)(tmp_path / name)
    for column, form in FORMS.items():
        assert rows[column].str.fullmatch(form).all(), column
    assert rows.drop(columns="returned").nunique().min() > 100
    score = rows["weight"].str[:-3].astype(float) + 3 * rows["arrived"].str[:2].astype(int)
    assert ((score > 115) == (rows["returned"] == "Yes")).mean() > 0.8


def test_typed_times_and_periods_come_back_as_such(visits, tmp_path):
    times = (visits["arrived"] + ":07.25").map(datetime.time.fromisoformat)
    frame = pd.DataFrame({"at": times, "day": pd.period_range("2020-01-01", periods=len(times))})
    rows = privkit.share(frame, seed=1).data
    assert set(map(type, rows["at"])) == {datetime.time}
    assert rows["day"].dtype == frame["day"].dtype
    assert rows.nunique().min() > 100

    visits[["weight"]].assign(at=times).to_parquet(tmp_path / "in.parquet")
    privkit.share(tmp_path / "in.parquet", seed=1).write(tmp_path / "out.parquet")
    assert set(map(type, pd.read_parquet(tmp_path / "out.parquet")["at"])) == {datetime.time}


def test_mixed_units_are_not_taken_for_one(visits):
    mixed = visits["weight"].where(visits.index % 2 == 0, visits["weight"].str.replace("kg", "lb"))
    release = privkit.share(visits.assign(weight=mixed), as_data=["weight"], seed=1)
    assert set(release.data["weight"]) == {"other"}


@pytest.mark.parametrize(("column", "cell"), [("weight", "150 lb"), ("arrived", "refused")])
def test_a_stray_cell_is_named(visits, column, cell):
    frame = visits.copy()
    frame.loc[6, column] = cell
    with pytest.raises(privkit.InputError, match=f"'{column}', data row 7: the other cells are"):
        privkit.share(frame)


def test_a_release_with_merged_categories_passes_its_audit(visits):
    codes = np.random.default_rng(1).integers(0, 300, len(visits))
    frame = visits.assign(code=[f"c{code}x{code % 7}" for code in codes])
    release = privkit.share(frame[:750], target="returned", as_data=["code"], k=40, seed=1)
    assert set(release.data["code"]) == {"other"}
    report = privkit.audit(frame[:750], release.data, holdout=frame[750:], target="returned")
    assert report.verdict == "pass"
