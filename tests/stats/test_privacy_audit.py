"""Measures privacy loss with real noise, on neighbouring inputs.

An audit fails if some event is likelier on one input than (epsilon, delta) allows, even at the
ends of its Clopper-Pearson interval. A sound mechanism fails one less than once in 10^7 runs.
To be quick, one query holds many independent trials, a group each, with a person of its own.
"""

import math
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from scipy.stats import beta

import privkit
from privkit.stats import contributions, limits, noise
from privkit.stats.noise import Allowance

TRIALS = 3000
DOUBT = 1e-9


def holds(first, second, epsilon, delta=0.0):
    cuts = np.unique(np.quantile(np.concatenate([first, second]), np.linspace(0.02, 0.98, 12)))
    for one, other in ((first, second), (second, first)):
        for side in (np.greater, np.less_equal):
            seen, rival = (side(sample[:, None], cuts).sum(axis=0) for sample in (one, other))
            least = np.nan_to_num(beta.ppf(DOUBT, seen, len(one) - seen + 1))
            most = np.nan_to_num(beta.isf(DOUBT, rival + 1, len(other) - rival), nan=1)
            if (least > math.exp(epsilon) * most + delta).any():
                return False
    return True


def audit_query(query, one_row=False, trials=TRIALS, accounting=None):
    """Each group holds one modest person, with or without a person of many large values."""
    groups = np.arange(trials)
    modest = pd.DataFrame({"person": groups, "group": groups, "x": 0.0})
    extreme = modest.assign(person=groups + trials)
    large = [extreme.assign(x=50.0 + row) for row in range(1 if one_row else 8)]
    samples = []
    for frame in (modest, pd.concat([modest, *large])):
        table = privkit.PrivateTable(
            frame,
            budget=privkit.Budget("b", 20, accounting=accounting, ledger=":memory:"),
            **({"one_row_per_person": True} if one_row else {"unit": "person"}),
        )
        samples.append(table.query(query, by="group", keys=groups, epsilon=1)["value"].to_numpy())
    # Gaussian noise at rho = 1/2 gives (1, 0.127)-DP.
    return holds(*samples, 1, 0.127 if accounting else 0)


BOUNDS = {"bounds": (0, 10), "max_rows": 2}
SUM = {"sum": "x", "max_total": 5}


@pytest.mark.parametrize(
    ("query", "options"),
    [
        ({"count": True}, {"one_row": True}),
        ({"count": True, "max_rows": 2}, {}),
        ({"people": True, "max_groups": 1}, {}),
        ({"distinct": "x", "max_rows": 2}, {}),
        (SUM, {}),
        (SUM, {"accounting": "zcdp"}),
        ({"mean": "x", **BOUNDS}, {}),
        ({"variance": "x", **BOUNDS}, {}),
        ({"median": "x", **BOUNDS}, {"trials": 500}),
        ({"histogram": "x", "bins": [0, 100], "max_rows": 2}, {}),
    ],
    ids=lambda value: "-".join(value),
)
def test_each_statistic_keeps_its_epsilon(query, options):
    assert audit_query(query, **options)


@pytest.mark.parametrize("accounting", [None, "zcdp"])
def test_the_audit_catches_an_understated_sensitivity(monkeypatch, accounting):
    monkeypatch.setattr(contributions, "SENSITIVITY", contributions.UNITS // 3)
    assert not audit_query(SUM, accounting=accounting)


@pytest.mark.parametrize(
    ("query", "trials"),
    [
        ({"count": True, "max_rows": 2}, 1000),
        ({"median": "x", "max_rows": 1, "bounds": (0, 10)}, 300),
    ],
    ids=["count", "median"],
)
def test_the_audit_catches_a_missing_cap(monkeypatch, query, trials):
    def uncapped(self, cap):
        return [(part * 4 * contributions.UNITS / cap).astype(np.int64) for part in self.parts]

    monkeypatch.setattr(contributions.Contributions, "scaled", uncapped)
    assert not audit_query(query, trials=trials)


def test_too_little_noise_is_stopped_by_the_privacy_map(monkeypatch):
    monkeypatch.setattr(noise, "_ROUNDING_ROOM", 0.999)
    for draw in (
        lambda: Allowance(Fraction(1)).add_noise(np.array([1]), 1),
        lambda: Allowance(Fraction(1), concentrated=True).add_noise(np.array([1]), 1),
        lambda: Allowance(Fraction(1)).select(np.array([1, 2]), 1),
        lambda: Allowance(Fraction(1), Fraction(1, 100)).threshold(np.array([1])),
    ):
        with pytest.raises(privkit.PrivacyError):
            draw()


def audit_selection(choose, first, second, trials=500):
    draws = [[choose(x, Allowance(Fraction(1))) for _ in range(trials)] for x in (first, second)]
    return holds(*map(np.array, draws), 1)


def test_selection_keeps_its_epsilon_and_a_false_claim_of_monotony_is_caught():
    scores = np.array([0, 1]), np.array([1, 0])
    assert audit_selection(lambda x, allowance: allowance.select(x, 1), *scores)
    assert not audit_selection(
        lambda x, allowance: allowance.select(2 * x, 1, monotonic=True), *scores
    )


def test_mechanisms_on_disjoint_rows_cost_one_epsilon_together():
    def total(counts, allowance):
        parts = allowance.for_disjoint_rows(len(counts))
        assert allowance.loss == 0
        return sum(part.add_noise(n, 4)[0] for part, n in zip(parts, counts, strict=True))

    assert audit_selection(total, np.array([[0], [0]]), np.array([[1], [3]]), trials=150)


def test_a_chosen_cap_keeps_its_epsilon_and_the_plain_maximum_is_caught():
    rows = np.full(4, 3.0), np.array([3.0, 3, 3, 3, 1000])
    assert audit_selection(limits.choose_row_cap, *rows, trials=300)
    assert not audit_selection(lambda x, _: x.max(), *rows)


def audit_threshold(trials, delta, gaussian=False):
    """A key that one person alone has may come out with a chance of at most delta."""
    allowance = Allowance(Fraction(1, 2) if gaussian else Fraction(1), delta, concentrated=gaussian)
    shown = np.zeros(trials)
    shown[allowance.threshold(np.ones(trials, dtype=np.int64)).positions] = 1
    return beta.ppf(DOUBT, shown.sum() + 1e-9, trials - shown.sum() + 1) <= delta


@pytest.mark.parametrize("gaussian", [False, True])
def test_thresholds_keep_their_delta(gaussian):
    assert audit_threshold(10_000, Fraction(1, 60), gaussian)


def test_the_audit_catches_a_threshold_run_at_the_level_charged_for(monkeypatch):
    """Without the step up, OpenDP 0.16 releases e times as many lone keys as its map reports."""
    monkeypatch.setattr(noise, "_THRESHOLD_STEP", 0)
    assert not audit_threshold(10_000, Fraction(1, 60))


@pytest.mark.parametrize("groups_each", [1, 30])
def test_key_selection_counts_people_not_rows(groups_each):
    """Each person has keys of their own, with many rows; at most delta of them may be exposed."""
    people = 3000 // groups_each
    key = np.repeat(np.arange(people * groups_each), 20)
    frame = pd.DataFrame({"person": key // groups_each, "key": key})
    budget = privkit.Budget("b", 5, delta=0.01, ledger=":memory:")
    table = privkit.PrivateTable(frame, unit="person", budget=budget)
    exposed = (table.count(by="key", epsilon=5)["key"] // groups_each).nunique()
    assert beta.ppf(DOUBT, exposed + 1e-9, people - exposed + 1) <= 0.01
