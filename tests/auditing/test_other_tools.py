"""A leak stays a leak however another tool spells it, and whatever is wrong with the holdout."""

import numpy as np
import pandas as pd
import pytest

import privkit


@pytest.fixture(scope="module")
def small(people):
    return [people(120, seed) for seed in (1, 2, 3)]


def checks(report, verdict):
    return {finding.check for finding in report.findings if finding.verdict == verdict}


def with_identifiers(frame, start):
    numbers = range(start, start + len(frame))
    return frame.assign(email=[f"person{number}@example.org" for number in numbers])


def test_a_copy_in_other_names_order_and_types_is_still_an_exact_copy(small):
    original, holdout, _ = small
    release = original.assign(
        age=original["age"].astype(float).astype(str),
        job=original["job"].str.upper() + " ",
        owner=original["owner"].astype(int),
        joined=original["joined"].dt.strftime("%d %b %Y"),
    )
    release = release.iloc[::-1, ::-1].rename(columns=str.title).drop(columns="Hours")
    report = privkit.audit(original, release, holdout=holdout)
    assert report.verdict == "fail" and report.risk.copies.rows == len(original)
    assert report.columns["dropped"] == ["hours"]


def test_a_copy_that_is_rescaled_shifted_and_recoded_fails(small):
    original, holdout, _ = small
    numbers = original[["age", "hours", "wage"]]
    release = original.assign(
        **(numbers - numbers.mean()) / numbers.std(),
        job=original["job"].factorize()[0] + 5,
        joined=original["joined"] + pd.Timedelta(days=4000),
    )
    report = privkit.audit(original, release.sample(frac=1, random_state=0), holdout=holdout)
    assert report.verdict == "fail" and "scale or coding" in " ".join(report.cautions)


def test_generalised_cells_are_compared_by_their_middles(small):
    original, holdout, _ = small
    decade = original["age"] // 10 * 10
    release = original.assign(
        age=decade.astype(str) + "-" + (decade + 9).astype(str),
        joined=original["joined"].dt.year,
        job="*",
    )
    report = privkit.audit(original, release, holdout=holdout)
    assert report.verdict == "fail" and "columns" not in checks(report, "inconclusive")


@pytest.mark.parametrize(
    "change",
    [
        lambda fresh, original: fresh.assign(pay=original["wage"]),
        lambda fresh, original: fresh.assign(age=np.where(original["age"] > 40, "old", "young")),
        lambda fresh, original: fresh.assign(job=fresh["job"].str[::-1]),
    ],
    ids=["added", "unreadable", "recoded"],
)
def test_a_column_that_cannot_be_compared_prevents_a_pass(small, change):
    original, holdout, fresh = small
    report = privkit.audit(original, change(fresh, original), holdout=holdout)
    assert "columns" in checks(report, "inconclusive") and not report.passed


@pytest.mark.parametrize(
    "leak",
    [
        lambda release, real: release.assign(email=real.to_numpy()[::-1]),
        lambda release, real: release.drop(columns="email").assign(
            contact="mailto:" + real.str.upper()
        ),
        lambda release, real: release.assign(email=[real[7], *release["email"][1:]]),
    ],
    ids=["shuffled", "renamed", "one"],
)
def test_identifiers_that_come_through_fail(small, leak):
    original, holdout, fresh = (with_identifiers(frame, 1000 * n) for n, frame in enumerate(small))
    report = privkit.audit(original, leak(fresh, original["email"]), holdout=holdout)
    assert checks(report, "fail") == {"identifiers"}
    assert "example.org" not in report.to_json().lower()


def test_fake_identifiers_pass_and_do_not_hide_real_rows(thirds):
    original, holdout, fresh = (with_identifiers(frame, 1000 * n) for n, frame in enumerate(thirds))
    assert privkit.audit(original, fresh, holdout=holdout).passed
    release = with_identifiers(pd.concat([fresh[20:], original[:20]]), 5000)
    assert "copies" in checks(privkit.audit(original, release, holdout=holdout), "fail")


def test_a_serial_key_fails_only_if_it_leads_to_the_source(small):
    original, holdout, fresh = (frame.assign(id=range(1, 121)) for frame in small)
    assert not checks(privkit.audit(original, fresh, holdout=holdout), "fail")
    shuffled = original.sample(frac=1, random_state=0)
    assert "identifiers" in checks(privkit.audit(original, shuffled), "fail")


def test_no_holdout_is_inconclusive_and_still_counts_copies(small):
    original, _, fresh = small
    assert privkit.audit(original, fresh).verdict == "inconclusive"
    report = privkit.audit(original, original)
    assert report.verdict == "inconclusive" and "repeats 120" in " ".join(report.cautions)


def test_a_holdout_that_overlaps_the_original_hides_no_copy(small):
    original, holdout, _ = small
    assert privkit.audit(original, original, holdout=original[:100]).verdict == "inconclusive"
    report = privkit.audit(original, original, holdout=pd.concat([original, holdout]))
    assert report.verdict == "fail" and "120 of the 240 held-out rows" in " ".join(report.cautions)


def test_a_holdout_of_the_same_people_is_no_holdout(small):
    original, holdout, fresh = small
    report = privkit.audit(
        with_identifiers(original, 0), fresh, holdout=with_identifiers(holdout, 0)
    )
    assert report.verdict == "inconclusive" and report.risk.membership is None


@pytest.mark.parametrize("noise", [0, 0.2])
def test_a_release_made_from_the_holdout_too_does_not_pass(thirds, noise):
    original, holdout, _ = thirds
    both = pd.concat([original, holdout])
    both["hours"] += noise * np.random.default_rng(0).standard_normal(len(both))
    assert "holdout" in checks(privkit.audit(original, both, holdout=holdout), "inconclusive")


def test_a_holdout_from_another_population_does_not_pass(small):
    original, holdout, fresh = small
    report = privkit.audit(original, fresh, holdout=holdout.assign(hours=holdout["hours"] + 25))
    assert "holdout" in checks(report, "inconclusive")


def test_rows_repeated_in_the_original_still_count_as_copies(small):
    original, holdout, fresh = small
    release = pd.concat([fresh[10:], original[:10]])
    report = privkit.audit(pd.concat([original] * 2), release, holdout=pd.concat([holdout] * 2))
    assert report.risk.copies.rows == 10 and report.verdict == "fail"


def test_odd_columns_and_tiny_tables_give_a_report(small):
    odd = {"blank": np.nan, "same": "x", "huge": np.inf, "none": None}
    frames = [frame.assign(**odd, gaps=frame["wage"].where(frame["owner"])) for frame in small]
    for rows in (1, 12):
        original, holdout, fresh = (frame[:rows] for frame in frames)
        report = privkit.audit(
            original,
            fresh,
            holdout=holdout,
            target="wage",
            protected=["age", "blank"],
            quasi_identifiers="same",
        )
        assert not report.passed and report.to_json() and report.to_html()


def test_common_names_that_stand_ins_hit_by_chance_are_no_leak_beside_a_small_holdout():
    rng = np.random.default_rng(0)
    letters = np.array(list("aeioubdklmnrst"))
    surnames = np.array(["".join(rng.choice(letters, 7)).title() for _ in range(20_000)])
    chances = 1 / np.arange(10, 10 + len(surnames))

    def table(rows):
        return pd.DataFrame({"last_name": rng.choice(surnames, rows, p=chances / chances.sum())})

    original, holdout = table(8000), table(1000)
    for release, leaks in ((table(8000), False), (original[::-1], True)):
        report = privkit.audit(original, release, holdout=holdout)
        assert report.identifiers["last_name"].leaks == leaks
