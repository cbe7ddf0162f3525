from pathlib import Path

import pandas as pd
import pytest

import privkit

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture(scope="session")
def loans_path():
    return EXAMPLES / "loans.csv"


@pytest.fixture(scope="session")
def loans(loans_path):
    return pd.read_csv(loans_path, dtype={"income": "Int64"})


@pytest.fixture(scope="session")
def loans_release(loans):
    return privkit.share(loans, target="defaulted", seed=1)


@pytest.fixture
def seed_file(tmp_path):
    (path := tmp_path / "seed").write_text("0\n")
    return path
