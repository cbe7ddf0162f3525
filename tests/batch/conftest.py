import json

import pytest

import privkit
from privkit.detection import long_texts, stretches


@pytest.fixture
def small_windows(monkeypatch):
    """Makes a text of a few kilobytes long, in this process."""
    monkeypatch.setattr(long_texts, "WINDOW", 1000)
    monkeypatch.setattr(long_texts, "MARGIN", 200)
    monkeypatch.setattr(stretches, "_SIZE", 700)


@pytest.fixture
def scrubbed(tmp_path):
    """The bytes that a file of this name and content gives, by default under `contact`."""

    def run(name, content, **options):
        source, output = tmp_path / "in" / name, tmp_path / "out" / name
        source.parent.mkdir(exist_ok=True)
        source.write_bytes(content.encode() if isinstance(content, str) else content)
        options = {"policy": "contact", "workers": 1, "force": True, **options}
        run.summary = privkit.scrub_files(source, output, **options)
        return output.read_bytes().decode() if isinstance(content, str) else output.read_bytes()

    return run


@pytest.fixture
def dataset(tmp_path):
    """A JSON Lines file of 400 records, and the bytes that `contact` should make of it."""

    def lines(address):
        records = ({"n": n, "text": f"Mail {address(n)} about café {n}."} for n in range(400))
        return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records).encode()

    path = tmp_path / "data.jsonl"
    path.write_bytes(lines(lambda n: f"user{n}@example.com"))
    return path, lines(lambda n: "<EMAIL_ADDRESS>")
