import gzip
import io
import sqlite3
from contextlib import closing
from hashlib import sha256
from pathlib import Path

import pandas as pd
import pytest

import privkit
from privkit.service.config import Limits
from privkit.service.jobs.runner import Runner
from privkit.service.jobs.store import NO_ROOM, JobStore


@pytest.fixture
def ended(wait_for):
    def wait(client, started):
        assert started.status_code == 202, started.text
        address = started.headers["Location"]
        wait_for(lambda: client.get(address).json()["expires"])
        return address, client.get(address).json()

    return wait


def test_a_file_is_scrubbed_downloaded_and_deleted(clerk, owner, server, examples, ended, tmp_path):
    upload = ("../Zelda Quimby.CSV.gz", gzip.compress((examples / "tickets.csv").read_bytes()))
    form = {"policy": "numbered", "columns": ["customer", "message"]}
    address, job = ended(clerk, clerk.post("/v1/jobs/scrub", files={"file": upload}, data=form))
    expected = tmp_path / "clean.csv"
    summary = privkit.scrub_files(
        examples / "tickets.csv", expected, operator="number", columns=form["columns"]
    )
    assert (job["state"], job["progress"], job["summary"]["labels"]) == ("done", 1, summary.labels)
    result = clerk.get(f"{address}/result")
    assert gzip.decompress(result.content) == expected.read_bytes()
    assert 'filename="scrubbed.csv.gz"' in result.headers["Content-Disposition"]
    assert server.job_files() == ["result.csv.gz"]
    assert b"Zelda" not in next(server.folder.glob("jobs/*/jobs.sqlite")).read_bytes()

    assert owner.get("/v1/jobs").json() == []
    for method, path in (("GET", address), ("GET", f"{address}/result"), ("DELETE", address)):
        assert owner.request(method, path).status_code == 404
    assert clerk.get("/v1/jobs").json() == [job]
    assert clerk.delete(address).status_code == 204
    assert (clerk.get(address).status_code, server.job_files()) == (404, [])


def test_a_failed_job_names_the_line_and_keeps_nothing(clerk, server, ended):
    upload = ("a.jsonl", b'{"a": 1}\n{"name": Zelda}\n')
    address, job = ended(clerk, clerk.post("/v1/jobs/scrub", files={"file": upload}))
    assert job["state"] == "failed"
    assert job["error"].startswith("file, line 2")
    assert "Zelda" not in job["error"]
    assert (clerk.get(f"{address}/result").status_code, server.job_files()) == (409, [])
    clerk.delete(address)


def test_a_table_is_shared(owner, examples, ended):
    upload = ("loans.csv", (examples / "loans.csv").read_bytes())
    form = {"target": "defaulted", "rows": 300, "one_row_per_person": True}
    address, job = ended(owner, owner.post("/v1/jobs/share", files={"file": upload}, data=form))
    assert (job["state"], job["summary"]["verdict"]) == ("done", "pass")
    shared = pd.read_csv(io.BytesIO(owner.get(f"{address}/result").content))
    assert len(shared) == 300
    assert set(shared["email"]).isdisjoint(pd.read_csv(examples / "loans.csv")["email"])
    owner.delete(address)


def test_a_private_share_is_charged_to_a_budget_that_the_token_may_spend(
    owner, server, examples, ended
):
    files = {
        "file": ("loans.csv", (examples / "loans.csv").read_bytes()),
        "schema": ("schema.yaml", (examples / "loans.schema.yaml").read_bytes()),
    }
    form = {"target": "defaulted", "one_row_per_person": True, "epsilon": 3, "budget": "loans"}
    with server.client("partner-token") as partner:
        refused = partner.post("/v1/jobs/share", files=files, data=form | {"budget": "ample"})
        assert refused.status_code == 403
        address, job = ended(partner, partner.post("/v1/jobs/share", files=files, data=form))
        assert job["state"] == "done", job
        assert "defaulted" in pd.read_csv(io.BytesIO(partner.get(f"{address}/result").content))
        partner.delete(address)
    assert privkit.Budget("loans", ledger=server.folder / "ledger.sqlite").spent.epsilon == 3


def test_an_interrupted_private_share_is_not_charged_again(tmp_path, wait_for):
    store = JobStore(tmp_path, Limits())
    job = store.add("owner", "share", ".csv", {"epsilon": "1"}, io.BytesIO(b"a\n1\n"))
    store.note_progress(job, 0)
    runner = Runner(store, {}, None)
    runner.start()
    wait_for(lambda: store.get(job.id).expires)
    runner.stop()
    assert "twice" in store.get(job.id).error


def test_uploads_are_refused_while_the_stored_files_fill_their_quota(owner, server):
    kept = server.folder / "jobs" / "privkit-jobs" / "kept"
    kept.write_bytes(bytes(2_900_000))
    try:
        reply = owner.post("/v1/jobs/scrub", files={"file": ("a.txt", bytes(200_000))})
    finally:
        kept.unlink()
    assert (reply.status_code, reply.json()["error"]) == (429, NO_ROOM)


def test_an_upload_that_no_server_took_up_is_removed_after_a_week(tmp_path, monkeypatch):
    store = JobStore(tmp_path, Limits())
    job = store.add("owner", "scrub", ".txt", {}, io.BytesIO(b"Zelda"))
    store.sweep_unserved()
    assert job.upload.exists()
    monkeypatch.setattr("time.time", lambda: job.created + 8 * 24 * 3600)
    store.sweep_unserved()
    assert not job.folder.exists()


@pytest.mark.parametrize(
    ("kind", "name", "form", "field"),
    [
        ("scrub", "a.pdf", {}, "input_format"),
        ("scrub", "a.csv", {"input_format": "../csv"}, "input_format"),
        ("scrub", "a.csv", {"policy": "examples/policy.yaml"}, "policy"),
        ("scrub", "a.csv", {"encoding": "nonesuch"}, "encoding"),
        ("scrub", "a.csv", {"output": "clean.csv"}, "output"),
        ("share", "a.csv", {"into": "pool.csv"}, "into"),
        ("share", "a.csv", {"epsilon": 1}, "epsilon"),
    ],
)
def test_bad_options_and_paths_are_refused_at_once(owner, kind, name, form, field):
    reply = owner.post(f"/v1/jobs/{kind}", files={"file": (name, b"a\n1\n")}, data=form)
    assert (reply.status_code, reply.json()["error"].partition(":")[0]) == (422, field)


# The operator holds a job in the middle of its file for as long as the file `hold` exists.
HOLDING = """
import pathlib, time
class Holding:
    def validate(self, params): pass
    def operate(self, text, params):
        while text.startswith("last") and pathlib.Path(__file__).with_name("hold").exists():
            time.sleep(0.05)
        return "-"
"""


def test_jobs_are_stopped_resumed_after_a_kill_and_expire(running, wait_for, ended, tmp_path):
    (tmp_path / "holding.py").write_text(HOLDING)
    (tmp_path / "hold").touch()
    options = ["--policy", "contact", "--model", "none", "--operator", "holding:Holding"]
    variables = {"PRIVKIT_TOKEN": "owner-token", "PYTHONPATH": str(tmp_path)}
    line = "words " * 200 + "a@example.org\n"
    upload = {"file": ("a.txt", line * 2500 + "last@example.org\n")}

    def start(client):
        started = client.post("/v1/jobs/scrub", files=upload, data={"lines": True})
        wait_for(lambda: client.get(started.headers["Location"]).json()["progress"])
        return started

    with running(tmp_path, *options, variables=variables) as server, server.client() as owner:
        owner.delete(start(owner).headers["Location"])
        started = start(owner)
        assert server.job_files().count("upload.txt") == 1
        server.process.kill()
    (tmp_path / "hold").unlink()

    config = "limits: {result_hours: 0.001}"
    with (
        running(tmp_path, *options, config=config, variables=variables) as server,
        server.client() as owner,
    ):
        address, job = ended(owner, started)
        assert job["state"] == "done"
        assert owner.get(f"{address}/result").text == ("words " * 200 + "-\n") * 2500 + "-\n"
        wait_for(lambda: not server.job_files())
        assert owner.get(address).status_code == 404


def test_a_stored_job_of_format_1_is_opened_and_a_newer_format_is_refused(cli, tmp_path):
    database = tmp_path / "jobs" / "privkit-jobs" / "jobs.sqlite"
    database.parent.mkdir(parents=True)
    with closing(sqlite3.connect(database)) as connection:
        connection.executescript(Path(__file__).with_name("jobs_v1.sql").read_text())
        [job] = JobStore(tmp_path / "jobs", Limits()).owned_by(sha256(b"owner-token").hexdigest())
        assert (job.state, job.summary["records"], job.result.name) == ("done", 12, "result.csv")
        connection.execute("PRAGMA user_version = 2")
    result = cli("serve", "--port", 0, "--model", "none", "--jobs-folder", tmp_path / "jobs")
    assert "need a newer privkit" in result.stderr
