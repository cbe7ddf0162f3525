import os
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx2
import pytest

from privkit import Key

EXAMPLES = Path(__file__).parents[2] / "examples"
CONFIG = """
version: 1
policies:
  default: default
  contact: contact
  numbered: {{policy: default, operator: number}}
  reversible: {{policy: default, operator: encrypt}}
  support: {examples}/policy.yaml
key_file: key
jobs_folder: jobs
ledger: ledger.sqlite
tokens:
  clerk: {{env: CLERK, scopes: [scrub]}}
  analyst: {{env: ANALYST, scopes: [stats], tables: [purchases]}}
  partner: {{env: PARTNER, scopes: [share], budgets: [loans]}}
budgets:
  loans: {{epsilon: 5}}
  ample: {{epsilon: 100}}
tables:
  purchases: {{path: {examples}/purchases.csv, unit: customer, budget: ample}}
  hidden: {{path: {examples}/purchases.csv, unit: customer, budget: ample}}
limits:
  {{body_bytes: 300000, upload_bytes: 500000, stored_bytes: 3000000, records: 50, regex_seconds: 1}}
"""
TOKENS = {"PRIVKIT_TOKEN": "owner-token", "CLERK": "clerk-token", "ANALYST": "analyst-token"}
TOKENS["PARTNER"] = "partner-token"


@dataclass
class Server:
    process: subprocess.Popen
    folder: Path
    url: str = ""

    @property
    def log(self):
        return (self.folder / "log").read_text()

    def client(self, token="owner-token", **options):
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        return httpx2.Client(
            base_url=self.url, headers=headers, timeout=120, trust_env=False, **options
        )

    def job_files(self):
        return sorted(path.name for path in self.folder.glob("jobs/*/*/**/*") if path.is_file())


def wait_for(condition):
    deadline = time.monotonic() + 180
    while not (outcome := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return outcome


@contextmanager
def running(folder, *arguments, config=None, variables=TOKENS):
    """`privkit serve` as its own process, on a free loopback port."""
    if config is not None:
        (folder / "service.yaml").write_text(config)
        arguments += ("--config", folder / "service.yaml")
    command = [sys.executable, "-m", "privkit_cli", "serve", "--port", "0", *arguments]
    command += ["--jobs-folder", folder / "jobs"]
    environment = {name: value for name, value in os.environ.items() if "PRIVKIT" not in name}
    with (
        (folder / "log").open("w") as log,
        subprocess.Popen(command, stdout=log, stderr=log, env=environment | variables) as process,
    ):
        server = Server(process, folder)
        try:
            wait_for(lambda: "Serving on" in server.log or process.poll() is not None)
            assert process.poll() is None, server.log
            server.url = server.log.partition("Serving on ")[2].split()[0]
            yield server
        finally:
            process.terminate()


@pytest.fixture(scope="session", name="running")
def running_fixture():
    return running


@pytest.fixture(scope="session", name="wait_for")
def wait_for_fixture():
    return wait_for


@pytest.fixture(scope="session")
def examples():
    return EXAMPLES


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("service")
    Key.generate().save(folder / "key")
    with running(folder, "--access-log", config=CONFIG.format(examples=EXAMPLES)) as server:
        yield server


@pytest.fixture(scope="session")
def owner(server):
    with server.client() as client:
        yield client


@pytest.fixture(scope="session")
def clerk(server):
    with server.client("clerk-token") as client:
        yield client


@pytest.fixture(scope="session")
def analyst(server):
    with server.client("analyst-token") as client:
        yield client
