import gzip
import random

import pyarrow as pa
import pytest

import privkit
from privkit import InputError
from privkit.formats import limits

MAIL, LABEL = "ana@example.com", "<EMAIL_ADDRESS>"


def long_text(count=600):
    return "".join(f"Line {n} says that user{n % 7}@example.com wrote.\r\n" for n in range(count))


def test_lines_are_records_and_keep_their_endings(scrubbed):
    result = scrubbed("a.log.1", f"{MAIL}\r\n\nbo@example.com", lines=True, operator="number")
    assert result == "<EMAIL_ADDRESS_1>\r\n\n<EMAIL_ADDRESS_1>"
    assert scrubbed.summary.records == 3


@pytest.mark.parametrize(
    "data",
    [
        random.Random(0).randbytes(2000),
        bytes(2000),
        b"%PDF-1.7\nana@example.com",
        b"x\n" * 100 + MAIL.encode("utf-16-le"),
        b"\xff\xfea\x00\x00\xd8b\x00",
    ],
    ids=["random", "zeros", "pdf", "appended utf-16", "broken utf-16"],
)
def test_what_cannot_be_read_is_refused(scrubbed, data):
    with pytest.raises(InputError, match=r"binary data|not utf-16-le"):
        scrubbed("a.txt", data)


@pytest.mark.parametrize("text", ["Zoë", "Où êtes-vous ?", "“Größe” – 5 €"])
def test_short_windows_1252_is_read(scrubbed, text):
    assert scrubbed("a.txt", text.encode("cp1252")) == text.encode("cp1252")


def test_gzip_header_loses_the_original_name(scrubbed, tmp_path):
    with (tmp_path / "x").open("wb") as file, gzip.GzipFile(MAIL, "wb", fileobj=file) as packed:
        packed.write(long_text().encode())
    result = scrubbed("a.txt.gz", (tmp_path / "x").read_bytes(), shard_size=3000)
    assert b"ana@" not in result
    assert gzip.decompress(result).decode() == privkit.scrub(long_text(), policy="contact")


def test_zstd(scrubbed, dataset):
    path, expected = dataset
    packed = pa.compress(path.read_bytes(), "zstd", asbytes=True)
    result = scrubbed("a.jsonl.zst", packed, shard_size=3000)
    assert pa.CompressedInputStream(pa.BufferReader(result), "zstd").read() == expected


@pytest.mark.parametrize(("codec", "extension"), [("gzip", "gz"), ("zstd", "zst")])
def test_cut_off_archive_is_refused(scrubbed, codec, extension):
    packed = pa.compress(long_text().encode(), codec, asbytes=True)
    with pytest.raises(InputError, match="damaged or cut short"):
        scrubbed(f"a.txt.{extension}", packed[:-20])


def test_expansion_limit(scrubbed, monkeypatch):
    monkeypatch.setattr(limits, "FREE_EXPANSION_BYTES", 1000)
    with pytest.raises(InputError, match="expands past"):
        scrubbed("a.txt.zst", pa.compress(b"a\n" * 500_000, "zstd", asbytes=True))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.jsonl", '1\n"' + "a" * 5000 + '"'),
        ("a.json", '[1,\n"' + "a" * 5000 + '"]'),
        ("a.csv", 'a,b\n1,"' + "a\n" * 5000 + '"'),
    ],
    ids=["jsonl", "json", "csv"],
)
def test_record_limit(scrubbed, monkeypatch, name, text):
    monkeypatch.setattr(limits, "RECORD_CHARACTERS", 1000)
    with pytest.raises(InputError, match=r"line 2: .*longer than the limit"):
        scrubbed(name, text, shard_size=100)
