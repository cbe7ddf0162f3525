import io
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Barrier

import numpy as np
import pandas as pd
import pytest

import privkit
from privkit.formats.frames import Spelling
from privkit.formats.options import TypeOptions
from privkit.sharing.pooling import Pool
from privkit.sharing.synthesis import Draft


def owner(seed, low, rows=1000):
    rng = np.random.default_rng(seed)
    x = low + rng.integers(0, 12, rows)
    return pd.DataFrame({"x": x, "kind": rng.choice(["a", "b"], rows)})


def test_a_pool_takes_only_what_it_lacks(cli, seed_file, tmp_path):
    pool = tmp_path / "pool.csv"
    assert privkit.share(owner(0, 0), into=pool, seed=0).report.pooling.pool_rows == 1000
    first = pd.read_csv(pool)

    both = pd.concat([owner(1, 0, 500), owner(2, 100, 500)])[["kind", "x"]]
    result = cli("share", "--into", pool, "--seed-file", seed_file, stdin=both.to_csv(index=False))

    assert (result.exit_code, result.stdout) == (0, "")
    grown = pd.read_csv(pool)
    assert (grown.value_counts().sub(first.value_counts()).dropna() >= 0).all()
    assert 1000 <= (grown["x"] < 50).sum() < 1100
    assert (grown["x"] > 50).sum() == 500
    assert (grown["x"][:1000] > 50).any()


def test_a_pool_with_other_columns_is_left_alone(tmp_path):
    (pool := tmp_path / "pool.csv").write_text("x,z\n1,2\n")
    with pytest.raises(privkit.InputError, match="'kind', 'z'"):
        privkit.share(owner(0, 0), into=pool, force=True)
    assert pool.read_text() == "x,z\n1,2\n"


def add(pool, rows, label=None):
    """Offer rows as one prototype, without the slow check."""
    draft = Draft(rows, np.zeros(len(rows), dtype=int))
    rng = np.random.default_rng(0)
    return Pool.at(pool, TypeOptions()).add(draft, list(rows), label, Spelling(), rng)[1]


@pytest.fixture
def stored_pool(tmp_path):
    return shutil.copytree(Path(__file__).with_name("pool_v1"), tmp_path / "pool") / "pool.csv"


def test_a_stored_pool_opens_and_a_newer_one_is_refused(stored_pool):
    assert add(stored_pool, owner(0, 100, 10)).pool_rows == 14
    before, label = stored_pool.read_bytes(), stored_pool.with_suffix(".csv.pool")
    label.write_text(label.read_text().replace("1", "2"))
    with pytest.raises(privkit.InputError, match="format 2: it needs a newer privkit"):
        privkit.share(owner(0, 0), into=stored_pool, force=True)
    assert stored_pool.read_bytes() == before


def test_a_table_that_is_no_pool_is_left_alone(stored_pool):
    stored_pool.with_suffix(".csv.pool").unlink()
    with pytest.raises(privkit.InputError, match=r"not a pool.*pool\.csv\.pool.*--force"):
        privkit.share(owner(0, 0), into=stored_pool)


def test_owners_who_add_at_once_lose_nothing(tmp_path):
    pool, together = tmp_path / "pool.csv", Barrier(4)

    def take_turn(number):
        together.wait()
        return add(pool, pd.DataFrame({"x": 1000 * number + np.arange(50)})).pool_rows

    with ThreadPoolExecutor(4) as owners:
        assert sorted(owners.map(take_turn, range(4))) == [50, 100, 150, 200]
    assert pd.read_csv(pool)["x"].nunique() == 200


def test_a_class_that_the_pool_lacks_is_added_where_it_has_others(tmp_path):
    pool, rows = tmp_path / "pool.csv", owner(0, 0, 100)
    offers = [add(pool, rows.assign(y=y), "y").added for y in ("no", "no", "yes")]
    assert offers == [1, 0, 1]


def test_few_real_rows_are_outside_their_release(loans, loans_release):
    flags = privkit.envelope(loans_release, loans.drop(columns="defaulted"), target="defaulted")
    assert flags["outside"].mean() < 0.06


def test_each_way_of_being_outside_is_named():
    rng = np.random.default_rng(0)
    a = rng.random(2000)
    release = pd.DataFrame({"a": a, "b": a + rng.normal(0, 0.03, 2000), "c": "x"})
    new = pd.DataFrame(
        {"a": [0.5, 0.1, 9.0, 0.5, None], "b": [0.5, 0.9, 0.99, 0.5, 0.5], "c": list("xxxqx")},
        index=list("vwxyz"),
    )
    flags = privkit.envelope(release, new)
    assert flags["outside"].to_dict() == {"v": False, "w": True, "x": True, "y": True, "z": True}
    assert flags["reason"].tolist()[1:] == [
        "far from every cluster",
        "out of range",
        "unseen category",
        "missing",
    ]
    assert flags["column"].tolist()[2:] == ["a", "c", "a"]


def test_the_envelope_command(cli, loans_path, loans_release, tmp_path):
    loans_release.write(release := tmp_path / "release.csv")
    new = loans_path.with_name("loans-new.csv")
    result = cli("envelope", release, new, "--target", "defaulted")
    flags = pd.read_csv(io.StringIO(result.stdout))
    assert flags["row"][flags["outside"]].tolist() == [3, 6]
    assert "2 of 8 rows" in result.stderr
    assert "lacks 'defaulted'" in cli("envelope", release, new).stderr


def test_a_column_of_rare_categories_is_shared_and_flags_no_one(loans):
    towns = loans[["defaulted", "amount", "income"]].assign(
        city=[f"Town {number % 700}" for number in range(len(loans))]
    )
    release = privkit.share(towns, target="defaulted", seed=1)
    assert set(release.data["city"]) == {"other"}
    assert privkit.envelope(release, towns, target="defaulted")["outside"].mean() < 0.1
