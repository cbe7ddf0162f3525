import hashlib
from concurrent.futures import ThreadPoolExecutor

import pandas as pd

import privkit


def budget(client, table):
    return next(one for one in client.get("/v1/tables").json() if one["name"] == table)["budget"]


def test_an_analyst_sees_only_listed_tables_and_gets_charged_answers(analyst, examples):
    tables = analyst.get("/v1/tables").json()
    assert [table["name"] for table in tables] == ["purchases"]
    assert tables[0]["columns"] == ["region", "month", "product", "amount"]
    query = {"people": True, "epsilon": 1}
    hidden, missing = (analyst.post(f"/v1/tables/{t}/query", json=query) for t in ("hidden", "x"))
    assert (hidden.status_code, hidden.text) == (404, missing.text)

    assert analyst.post("/v1/tables/purchases/preview", json=query).json()["affordable"]
    answer = analyst.post("/v1/tables/purchases/query", json=query)
    assert answer.elapsed.total_seconds() > 0.24
    [row] = answer.json()["rows"]
    # Noise of scale 1 passes 30 once in 1e13 runs.
    assert abs(row["value"] - pd.read_csv(examples / "purchases.csv")["customer"].nunique()) < 30
    assert budget(analyst, "purchases")["spent"]["epsilon"] == 1


def test_an_error_names_fields_and_not_the_command_s_options(analyst):
    query = {"mean": "amount", "bounds": [0, 100], "max_rows": 5, "error": 1}
    error = analyst.post("/v1/tables/purchases/preview", json=query).json()["error"]
    assert error.endswith("give a guess with group_rows")


def test_free_replies_are_the_same_for_tables_that_differ_by_a_person(running, tmp_path):
    rows = "".join(f"p{n},{n % 7},north\n" for n in range(50))
    (tmp_path / "a.csv").write_text(f"who,pay,area\n{rows}")
    (tmp_path / "b.csv").write_text(f"who,pay,area\n{rows}rich,1e300,island\n")
    config = """
    ledger: ledger.sqlite
    budgets: {one: {epsilon: 1}}
    tables: {a: {path: a.csv, unit: who, budget: one}, b: {path: b.csv, unit: who, budget: one}}
    """
    queries = [
        {"sum": "area", "epsilon": 0.1},
        {"count": True, "by": "who", "epsilon": 0.1},
        {"count": True, "where": "who == 'rich'", "epsilon": 0.1},
        {"count": True, "where": "area == 'island' and", "epsilon": 0.1},
        {"count": True, "where": "area == 'island'", "epsilon": 2},
        {"mean": "pay", "where": "pay > 100", "error": 1},
        {"sum": "islan", "epsilon": 0.1},
    ]
    with running(tmp_path, "--model", "none", config=config) as server, server.client() as client:
        a, b = client.get("/v1/tables").json()
        assert a | {"name": "b"} == b
        for query in queries:
            for action in ("query", "preview"):
                a, b = (client.post(f"/v1/tables/{t}/{action}", json=query) for t in "ab")
                assert (a.status_code, a.text) == (b.status_code, b.text)
                assert a.status_code in (403, 422)
        assert budget(client, "a")["queries"] == 0

        (tmp_path / "ledger.sqlite").write_text("not a ledger" * 100)
        broken = client.post("/v1/tables/a/query", json={"people": True, "epsilon": 0.1})
        assert broken.status_code == 503
        assert str(tmp_path) not in broken.text


def test_analysts_racing_through_two_workers_cannot_overspend(running, tmp_path, examples):
    digests = [hashlib.sha256(name.encode()).hexdigest() for name in ("ann", "bo")]
    config = f"""
    ledger: ledger.sqlite
    tokens:
      ann: {{sha256: {digests[0]}, scopes: [stats]}}
      bo: {{sha256: {digests[1]}, scopes: [stats]}}
    budgets: {{one: {{epsilon: 1}}}}
    tables: {{t: {{path: {examples}/purchases.csv, unit: customer, budget: one}}}}
    """
    with running(tmp_path, "--workers", "2", "--model", "none", config=config) as server:

        def ask(token):
            with server.client(token, verify=False) as client:
                query = {"people": True, "epsilon": 0.1}
                return client.post("/v1/tables/t/query", json=query).status_code

        with ThreadPoolExecutor(20) as pool:
            statuses = list(pool.map(ask, ["ann", "bo"] * 20))
        assert sorted(statuses) == [200] * 10 + [403] * 30
        with server.client() as owner:
            assert 'query",status="200"} 10.0' in owner.get("/metrics").text
    assert server.process.returncode == 0
    assert privkit.Budget("one", ledger=tmp_path / "ledger.sqlite").spent.epsilon == 1
