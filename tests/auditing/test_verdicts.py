"""The measures that `share` rehearses with: they can fail, and they can pass."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

import privkit
from privkit import UsageError
from privkit.auditing import estimates, neighbours
from privkit.auditing.trials import run_trial
from privkit.auditing.verdict import Limits, judge

NUMBERS = ["age", "hours", "wage"]


def assess(original, holdout, release):
    return judge([run_trial(original, holdout, release, target="approved")])


def failed(assessment):
    return {finding.check for finding in assessment.findings if finding.verdict == "fail"}


def noisy(frame, size, seed=0):
    noise = np.random.default_rng(seed).standard_normal((len(frame), 3))
    return frame.assign(**(frame[NUMBERS] + size * noise * frame[NUMBERS].std().to_numpy()))


def morphed(frame):
    rng = np.random.default_rng(0)
    numbers, label = frame[NUMBERS].to_numpy(), frame["approved"].to_numpy()
    scaled = numbers / np.ptp(numbers, axis=0)
    distances = np.linalg.norm(scaled[:, None] - scaled, axis=2) + 9 * (label[:, None] == label)
    step = rng.uniform(0.15, 0.35, (len(frame), 1)) * rng.choice([-1, 1], (len(frame), 1))
    return frame.assign(**(frame[NUMBERS] + step * (numbers - numbers[distances.argmin(axis=1)])))


def test_a_copy_fails_every_check(thirds):
    original, holdout, _ = thirds
    assessment = assess(original, holdout, original)
    assert failed(assessment) == {"membership", "caught", "copies", "near_copies"}
    assert assessment.copies.rows == len(original)
    assert assessment.membership.outliers.auc.value > 0.95


@pytest.mark.parametrize("disguise", [lambda frame: noisy(frame, 0.01), morphed])
def test_a_disguised_copy_fails(thirds, disguise):
    original, holdout, _ = thirds
    assert failed(assess(original, holdout, disguise(original))) >= {"membership", "near_copies"}


@pytest.mark.parametrize("real", [3, 20])
def test_a_few_real_rows_fail_a_good_release(thirds, real):
    original, holdout, fresh = thirds
    assessment = assess(original, holdout, pd.concat([fresh[real:], original[:real]]))
    assert "copies" in failed(assessment) and "membership" not in failed(assessment)


def test_a_column_of_real_rare_values_fails_though_no_row_is_near(thirds):
    original, holdout, fresh = thirds
    assessment = assess(original, holdout, fresh.assign(wage=original["wage"].to_numpy()))
    assert assessment.verdict == "fail" and assessment.membership.strongest == "rare_values"


def test_independent_samples_pass(people):
    verdicts = [
        assess(*(people(500, [seed, part]) for part in range(3))).verdict for seed in range(10)
    ]
    assert verdicts.count("pass") >= 9


def test_chance_copies_in_a_plain_table_pass(people):
    original, holdout, fresh = (
        people(600, seed)[["age", "sex", "job", "approved"]] for seed in range(3)
    )
    assessment = assess(original, holdout, fresh)
    assert assessment.copies.members.value > 0.2 and assessment.verdict == "pass"


def test_real_rows_show_among_many_chance_copies(people):
    def table(seed):
        rows = people(400, seed)
        # Most rows have few possible values, and so meet by chance.
        return rows.assign(wage=rows["wage"].where(rows["owner"], 0))[
            ["age", "job", "wage", "approved"]
        ]

    original, holdout, fresh = map(table, range(3))
    assessment = assess(original, holdout, pd.concat([fresh, original[original["wage"] > 0][:18]]))
    assert assessment.copies.holdout.value > 0.15 and "copies" in failed(assessment)


def test_few_rows_are_inconclusive_until_splits_are_pooled(people):
    table = people(160, 0)
    splits = [table.sample(frac=1, random_state=seed) for seed in range(6)]
    honest = [
        run_trial(rows[:80], rows[80:], people(80, seed + 1)) for seed, rows in enumerate(splits)
    ]
    leaky = [run_trial(rows[:80], rows[80:], noisy(rows[:80], 0.3)) for rows in splits[:3]]
    assert judge(honest[:1]).verdict == "inconclusive"
    assert judge(honest).verdict == "pass"
    assert judge(leaky).verdict == "fail"
    assert judge(leaky).membership.tests["shadow"].auc.value > 0.6


@pytest.mark.parametrize("limits", [{"auc": 0.5}, {"auc": float("nan")}, {"caught": 5}])
def test_impossible_limits_are_refused(limits):
    with pytest.raises(UsageError):
        Limits(**limits)


scores = st.lists(st.integers(0, 9), min_size=1, max_size=30).map(np.array)


@settings(max_examples=30)
@given(scores, scores)
def test_auc_is_the_usual_one_inside_its_interval(positive, negative):
    found = estimates.auc(positive, negative)
    truth = [1] * len(positive) + [0] * len(negative)
    assert found.value == pytest.approx(roc_auc_score(truth, [*positive, *negative]))
    assert 0 <= found.low <= found.value <= found.high <= 1


def test_tied_scores_catch_no_more_than_guessing():
    assert estimates.caught(np.zeros(5000), np.zeros(5000)).value == pytest.approx(0.01, abs=0.006)


def test_searches_in_blocks_match_a_plain_search():
    rng = np.random.default_rng(0)
    queries, rows = rng.random((150, 3), np.float32), rng.random((9000, 3), np.float32)
    plain = np.linalg.norm(queries[:, None] - rows, axis=2).min(axis=1)
    assert neighbours.nearest(queries, rows) == pytest.approx(plain, abs=1e-4)
    codes, held = (rng.integers(0, 300, (count, 3), np.int32) for count in (50, 9000))
    weights = rng.integers(1, 120, (50, 3))
    plain = ((codes[:, None] == held) * weights[:, None]).sum(axis=2).max(axis=1)
    assert neighbours.best_match(codes, weights, held).tolist() == plain.tolist()


def test_a_few_copies_among_rows_that_repeat_by_chance_do_not_pass():
    rng = np.random.default_rng(3)
    original, holdout, fresh = (pd.DataFrame(rng.integers(0, 7, (300, 4))) for _ in range(3))
    release = pd.concat([fresh[15:], original[:15]])
    findings = privkit.audit(original, release, holdout=holdout).findings
    assert [one.verdict for one in findings if one.check == "copies"] == ["inconclusive"]


def test_rare_categories_do_not_tell_the_tests_who_is_a_member():
    rng = np.random.default_rng(0)
    real = pd.DataFrame({"town": [f"T{n}" for n in range(1200)], "x": rng.normal(size=1200)})
    release = pd.DataFrame({"town": "other", "x": rng.normal(size=600)})
    trial = run_trial(real[:600], real[600:], release)
    assert max(roc_auc_score(trial.member, scores) for scores in trial.scores.values()) < 0.56
