"""The formal mode takes no seed, so each bound here is many deviations wide."""

import io
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binom

import privkit
from privkit.auditing.utility import predict
from privkit.sharing.formal.tree import Coded, dependence, private_partition
from privkit.stats.noise import Allowance

COLUMNS = {
    "x": {"type": "number", "range": [0, 100], "decimals": 1},
    "kind": {"type": "category", "categories": ["a", "b", "never"]},
    "day": {"type": "date", "range": ["2024-01-01", "2024-12-31"]},
    "y": "boolean",
}
TYPES = {name: kind if isinstance(kind, str) else kind["type"] for name, kind in COLUMNS.items()}


def table(rows=8000):
    rng = np.random.default_rng(0)
    x, kind = rng.uniform(0, 100, rows), rng.choice(["a", "b"], rows)
    day = pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(0, 366, rows), "D")
    y = (x + rng.normal(0, 5, rows) > 50) == (kind == "a")
    return pd.DataFrame({"x": x, "kind": kind, "day": day, "y": y, "name": "Ana Voss"})


def private(data, epsilon=1, columns=COLUMNS, **options):
    defaults = {
        "budget": privkit.Budget("test", epsilon=epsilon, ledger=":memory:"),
        "schema": {"columns": columns},
        "one_row_per_person": "unit" not in options,
    }
    return privkit.share(data, epsilon=epsilon, **{"target": "y", **defaults, **options})


def test_a_release_follows_the_schema_and_trains_a_model(tmp_path):
    release = private(table(), epsilon=20, rows=2000)
    rows = release.data
    assert (list(rows), len(rows)) == (list(COLUMNS), 2000)
    assert rows["x"].between(0, 100).all()
    assert (rows["x"] == rows["x"].round(1)).all()
    assert (rows["day"].dt.year == 2024).all()
    assert predict(rows, table(1000)[list(COLUMNS)], "y").score() > 0.9
    assert (release.report.verdict, release.report.check) == ("private", None)
    release.write(tmp_path / "out.csv")
    assert pd.read_csv(tmp_path / "out.csv")["day"].str.fullmatch(r"2024-\d\d-\d\d").all()


def test_undeclared_ranges_and_categories_are_paid_for():
    data = table()
    data.loc[0, ["kind", "x"]] = "unique", 1e9
    release = private(data, epsilon=2, columns=TYPES)
    assert set(release.data["kind"].dropna()) == {"a", "b"}
    assert 35 < release.data["x"].median() < 65
    assert release.data["day"].median().year == 2024
    assert release.report.guarantee.delta > 0


@pytest.mark.parametrize("rows", [0, 1, 30])
@pytest.mark.parametrize("columns", [COLUMNS, TYPES])
def test_no_table_is_too_small_and_types_do_not_depend_on_it(rows, columns):
    release = private(table(rows), columns=columns, rows=10)
    assert release.data.dtypes.astype(str).tolist() == [
        "float64",
        "string",
        "datetime64[us]",
        "boolean",
    ]
    assert len(release.data) == 10


def test_the_noise_spends_no_more_than_was_charged_and_covers_each_person(monkeypatch):
    """Watches the real mechanisms: one person with 500 rows must move each input by its bound."""
    seen = []
    add_noise, select, share_out = (
        Allowance.add_noise,
        Allowance.select,
        Allowance.for_disjoint_rows,
    )

    def watched_noise(self, totals, l1, l2=None):
        seen.append((self.loss, int(totals.sum()), l1))
        return add_noise(self, totals, l1, l2)

    def watched_select(self, scores, sensitivity, **options):
        seen.append((0, 0, sensitivity))
        return select(self, scores, sensitivity, **options)

    def watched_level(self, count):
        seen.append((self.loss, 0, 3))
        return share_out(self, count)

    monkeypatch.setattr(Allowance, "add_noise", watched_noise)
    monkeypatch.setattr(Allowance, "select", watched_select)
    monkeypatch.setattr(Allowance, "for_disjoint_rows", watched_level)
    data = table(3500).assign(who=np.minimum(np.arange(3500), 3000))
    private(data, epsilon=10, unit="who", schema={"columns": COLUMNS, "rows_per_person": 3})
    assert sum(loss for loss, _, _ in seen) == Fraction(10)
    assert {total for _, total, _ in seen} == {0, 3003}
    assert {bound for _, _, bound in seen} == {3}


def test_neighbouring_tables_give_releases_that_are_hard_to_tell_apart():
    """One person, with 30 rows of a kind that no one else has, is in one table and not the other.

    Each event may be e times likelier with them. The test has under 1 false alarm in 2,000 at that
    bound, and far fewer in fact. It must also catch a release that is not that private.
    """
    others = pd.DataFrame({"who": np.arange(40), "y": "a", "x": 0})
    tables = others, pd.concat([others, pd.DataFrame({"who": -1, "y": "b", "x": [1e308] * 30})])
    columns = {
        "y": {"type": "category", "categories": ["a", "b"]},
        "x": {"type": "number", "range": [0, 1], "decimals": 1},
    }

    def events(data, epsilon):
        release = private(
            data, epsilon, unit="who", schema={"columns": columns, "rows_per_person": 2}
        )
        assert len(release.report.notes) == 1
        rows = release.data
        return len(rows) > 41, (rows["y"] == "b").sum() > 1, (rows["x"] == 1).any(), len(rows) > 60

    def is_within_e(epsilon, runs=40):
        without, within = (
            np.sum([events(data, epsilon) for _ in range(runs)], axis=0) for data in tables
        )
        # If an event is at most e times likelier, at most e / (1 + e) of its cases are on one side.
        return binom.sf(within - 1, within + without, np.e / (1 + np.e)).min() > 1e-4

    assert is_within_e(1)
    assert not is_within_e(1000)


@given(st.integers(0, 2**32), st.integers(0, 60))
def test_one_row_moves_a_splits_score_by_less_than_one(seed, rows):
    rng = np.random.default_rng(seed)
    codes, other = np.minimum(rng.geometric(0.6, (2, rows + 1)) - 1, 4)
    sides = rng.random((8, 5)) < 0.5
    change = dependence(sides, codes, other, 5) - dependence(sides, codes[1:], other[1:], 5)
    assert np.abs(change).max() < 1


@pytest.mark.parametrize("seed", range(10))
def test_a_person_moves_a_levels_nodes_by_their_cap_in_all(monkeypatch, seed):
    cap, codes = 3, np.random.default_rng(seed).integers(0, 8, (3, 60))

    def scores_by_node(rows):
        seen, choices = [], np.random.default_rng(seed)

        def select(self, scores, sensitivity):
            assert (self.loss, sensitivity) == (1, cap)
            seen.append(scores)
            return choices.integers(len(scores))

        monkeypatch.setattr(Allowance, "select", select)
        columns = [Coded(column[:rows], 9, True) for column in codes]
        private_partition(columns, 0, 3, cap, Allowance(Fraction(3)))
        return seen

    pairs = zip(scores_by_node(60), scores_by_node(60 - cap), strict=True)
    moves = [np.abs(with_them - without).max() for with_them, without in pairs]
    assert len(moves) == 1 + 2 + 4
    assert max(moves[0], sum(moves[1:3]), sum(moves[3:])) <= cap


def test_the_command_charges_the_ledger_and_stops_when_it_is_spent(cli, loans_path, tmp_path):
    ledger = tmp_path / "other.sqlite"
    budget = privkit.Budget("loans", epsilon="1.5", ledger=ledger)
    command = (
        *("share", loans_path, "--target", "defaulted", "--one-row-per-person", "--epsilon", 1),
        *("--ledger", ledger, "--budget", "loans"),
        *("--schema", loans_path.with_name("loans.schema.yaml")),
    )
    first, second = cli(*command), cli(*command)
    assert "name" not in pd.read_csv(io.StringIO(first.stdout))
    assert "epsilon 1 and delta 0" in first.stderr
    assert (second.exit_code, second.stdout) == (3, "")
    assert budget.spent.epsilon == 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"seed": 0}, "a seed"),
        ({"keep_text": "name"}, "--keep-text"),
        ({"one_row_per_person": False}, "--unit"),
        ({"schema": None}, "--schema"),
        ({"target": "name"}, "schema has no column"),
        ({"columns": TYPES}, "pure"),
        ({"columns": {"y": "boolean", "absent": "integer"}}, "absent"),
        ({"columns": {"y": "boolean", "name": "integer"}}, "not a number"),
        ({"columns": {"y": "text"}}, "needs a type"),
        ({"columns": {"y": {"type": "integer", "range": [5, 1]}}}, "lowest, highest"),
        ({"columns": {"y": {"type": "integer", "max": 5}}}, "the key 'max'"),
        ({"schema": {"version": 2, "columns": COLUMNS}}, "newer"),
    ],
)
def test_a_mistake_costs_nothing(options, message):
    budget = privkit.Budget("pure", epsilon=1, delta=0, ledger=":memory:")
    with pytest.raises(privkit.PrivkitError, match=message):
        private(table(50), budget=budget, **options)
    assert budget.spent.epsilon == 0
