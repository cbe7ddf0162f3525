"""A long text or cell gives what `privkit.scrub` gives, however it is stored and cut."""

import csv
import gzip
import io
import json
import random

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import privkit
from privkit import InputError
from privkit.batch import detect_files, restore_files
from privkit.detection import Detector, long_texts
from privkit.detection.engine import Engine
from privkit.formats import ReadOptions
from privkit.formats.rewriting import Windows, cut, long_strings
from privkit.formats.sources import Source

KEY = bytes(range(32))
SENTENCES = [
    "I spoke to Mr George Whitfield about it.",
    "see Whitfield/notes",
    "Ana Voss moved to New York on 5 May 2020.",
    "voss said “no” 🙂",
    'Call 202 555 0143, or mail "ana@example.com".',
    "The pump was checked and works well.",
    "C:\\temp\\ and a%20b, café",
    "<PERSON:pk1:abc>",
    "-----BEGIN PRIVATE" + " KEY-----\n" + ("QUJD" * 16 + "\n") * 20,
]


def prose(seed, count):
    chance = random.Random(seed)
    sentences = chance.choices(SENTENCES, [3, 6, 3, 6, 6, 30, 6, 1, 1], k=count)
    return "".join(sentence + chance.choice([" ", " ", "\n", "\r\n"]) for sentence in sentences)


@pytest.mark.parametrize("seed", range(12))
def test_file_gives_what_the_string_gives(scrubbed, small_windows, monkeypatch, seed):
    chance = random.Random(seed)
    monkeypatch.setattr(long_texts, "SECTION", chance.choice([2500, 10**6]))
    text = prose(seed, 200)[: chance.choice([999, 1000, 1001, 2000, 2100, 4000, 9000, 9000])]
    operator = ["number", "encrypt", "label"][seed % 3]
    options = {"policy": "default", "operator": operator, "key": KEY}
    expected = privkit.Scrubber(**options).scrub(text)
    assert expected != text
    for size in (1, chance.randrange(1000, 5000), 10**6):
        encoding = chance.choice(["utf-8", "utf-16"])
        result = scrubbed("a.txt", text.encode(encoding), shard_size=size, **options)
        assert result.decode(encoding) == expected
    packed = scrubbed("a.txt.gz", gzip.compress(text.encode()), shard_size=1, **options)
    assert gzip.decompress(packed).decode() == expected


def test_workers_read_their_own_windows(scrubbed):
    text, encoding = prose(0, 200) + "It works. " * 40_000 + prose(1, 200), "utf-16"
    result = scrubbed("a.txt", text.encode(encoding), shard_size=1, workers=2, operator="number")
    assert result.decode(encoding) == privkit.scrub(text, policy="contact", operator="number")


def test_worker_refuses_text_that_is_not_what_was_cut(tmp_path):
    (tmp_path / "a.txt").write_text("ana@example.com " * 100)
    source = Source.at(tmp_path / "a.txt", ReadOptions())
    _, second, *_ = cut(source, 500, windows=Windows(500, 50), compression=None)
    assert second.for_worker().read() == second.text
    (tmp_path / "a.txt").write_text("")
    with pytest.raises(InputError, match="changed while"):
        second.for_worker().read()


def test_detect_lists_the_spans_of_the_string(tmp_path, small_windows):
    text = prose(0, 200)
    (tmp_path / "a.txt").write_bytes(text.encode())
    options = {"policy": "contact", "shard_size": 1, "workers": 1, "show_text": True}
    summary = detect_files(tmp_path / "a.txt", tmp_path / "spans.jsonl", **options)
    listed = json.loads((tmp_path / "spans.jsonl").read_text())["spans"]
    spans = privkit.Scrubber("contact").detect(text)
    assert [(span["start"], span["text"]) for span in listed] == [
        (span.start, text[span.start : span.end]) for span in spans
    ]
    assert (summary.records, sum(summary.labels.values())) == (1, len(spans))


def test_table_read_as_text_keeps_its_header_in_every_window(scrubbed, small_windows):
    text = "id,password,state\n" + "".join(f"{n},hunter{n},open\n" for n in range(300))
    result = scrubbed("a.txt", text, shard_size=1)
    assert "hunter" not in result
    assert result == privkit.Scrubber("contact").scrub(text)


def test_identifier_across_a_cut_is_replaced_once(scrubbed, small_windows):
    result = scrubbed("a.txt", "call 202 555 0143 or " * 600, shard_size=1)
    assert result == "call <PHONE_NUMBER> or " * 600


def test_name_found_in_one_window_goes_in_the_others(scrubbed, small_windows, monkeypatch):
    filler = "The pump was checked and works well.\n" * 100
    text = f"see whitfield/notes\n{filler}I spoke to Mr George Whitfield about it.\n"
    assert "hitfield" not in scrubbed("a.txt", text, policy="default", shard_size=1)
    assert not scrubbed.summary.files[0].notes
    monkeypatch.setattr(long_texts, "SECTION", 2000)
    scrubbed("a.txt", text, policy="default", shard_size=1)
    assert "2,000 characters" in scrubbed.summary.files[0].notes[0]


def stored(form, records):
    if form == "parquet":
        file = io.BytesIO()
        pq.write_table(pa.Table.from_pylist(records), file)
        return file.getvalue()
    if form == "json":
        return json.dumps(records, indent=1).replace("/", "\\/").encode()
    if form == "jsonl":
        return "".join(json.dumps(each, ensure_ascii=False) + "\n" for each in records).encode()
    text = io.StringIO()
    writer = csv.DictWriter(text, list(records[0]), delimiter="," if form == "csv" else "\t")
    writer.writeheader()
    writer.writerows(records)
    return text.getvalue().encode()


@pytest.fixture
def short_limit(monkeypatch, small_windows):
    monkeypatch.setattr(long_strings, "LONG", 2000)


@pytest.mark.parametrize("form", ["jsonl", "json", "csv", "tsv", "parquet"])
def test_long_cell(scrubbed, short_limit, form, monkeypatch):
    note = prose(1, 300) + "bo@example.com"
    records = [
        {"n": "1", "email": "cy@example.com", "note": "short", "kept": "x"},
        {"n": "2", "email": "bo@example.com", "note": note, "kept": prose(2, 200)},
        {"n": "3", "email": "", "note": "ana@example.com or so " * 200, "kept": "y"},
    ]
    options = {"operator": "number", "keep_columns": ["kept"]}
    expected = stored(form, privkit.Scrubber("contact", **options).scrub(records))
    kinds, detect_long = [], Detector.detect_long
    monkeypatch.setattr(
        Detector,
        "detect_long",
        lambda *given: kinds.append(type(given[1].text)) or detect_long(*given),
    )
    result = scrubbed(f"a.{form}", stored(form, records), shard_size=500, **options)
    assert [kind.__name__ for kind in kinds] == ["LongText"] * 2
    if form == "parquet":
        result, expected = (pq.read_table(pa.BufferReader(data)) for data in (result, expected))
    assert result == expected


def test_names_pass_between_a_long_cell_and_its_record(scrubbed, short_limit):
    note = "see whitfield/notes\n" + "It works. " * 300 + "\nAsk Mrs Ana Okafor about it."
    record = {"name": "George Whitfield", "note": note, "path": "x/okafor/y"}
    result = json.loads(scrubbed("a.jsonl", json.dumps(record), policy="default", shard_size=500))
    assert result == privkit.scrub(record)
    assert "whitfield" not in result["note"]
    assert "okafor" not in result["path"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.jsonl", '{"%s": 1}\n'),
        ("a.csv", "%s\n\nid,note\n1,x\n2,y\n"),
        ("a.csv", "id,note\n1,x\n2,%s\n"),
        ("a.log", "%s\n"),
    ],
    ids=["key", "title", "bare cell", "line"],
)
def test_long_text_anywhere_is_scanned_and_restored(scrubbed, short_limit, tmp_path, name, text):
    text %= "ana@example.com wrote. " * 200
    options = {"shard_size": 100, "lines": True, "key": KEY}
    assert "example.com" not in scrubbed(name, text, operator="encrypt", **options)
    restore_files(tmp_path / "out" / name, tmp_path / name, workers=1, **options)
    assert (tmp_path / name).read_text() == text


def test_bare_long_cell_gets_quotes_if_it_needs_them(scrubbed, short_limit):
    operator = {"name": "mask", "masking_char": ","}
    text = "id,note\n1,x\n2," + "ana@example.com wrote. " * 200 + "\n"
    rows = list(csv.reader(io.StringIO(scrubbed("a.csv", text, operator=operator, shard_size=9))))
    assert [len(row) for row in rows] == [2, 2, 2]


@pytest.mark.parametrize(
    ("name", "text", "line"),
    [
        ("a.jsonl", '1\n"' + "a" * 5000 + '\\q"\n', 2),
        ("a.csv", 'a,b\n1,x\n1,"' + "a\n" * 3000 + '"\n2,"open\n', 3004),
    ],
    ids=["within", "after"],
)
def test_fault_near_a_long_string_has_its_line(scrubbed, short_limit, name, text, line):
    with pytest.raises(InputError, match=f"line {line}: "):
        scrubbed(name, text, shard_size=100)


def test_stopped_run_reads_no_part_of_a_huge_object_twice(tmp_path, small_windows, monkeypatch):
    record = {"data": [f"Mail user{n}@example.com now" for n in range(200)]}
    source, output = tmp_path / "a.json", tmp_path / "b.json"
    source.write_text(json.dumps(record))
    read, find = [], Engine.find

    def stop_midway(engine, cells, **options):
        if len(read) > 100 and None not in read:
            read.append(None)
            raise KeyboardInterrupt
        read.extend(text for text, _ in cells if "@" in text)
        return find(engine, cells, **options)

    monkeypatch.setattr(Engine, "find", stop_midway)
    with pytest.raises(KeyboardInterrupt):
        privkit.scrub_files(source, output, policy="contact", shard_size=1000)
    privkit.scrub_files(source, output, policy="contact", shard_size=1000)
    assert list(filter(None, read)) == record["data"]
    assert json.loads(output.read_text()) == {"data": ["Mail <EMAIL_ADDRESS> now"] * 200}


def test_stopped_run_reads_no_window_of_a_long_cell_twice(tmp_path, short_limit, monkeypatch):
    note = "Mail ana@example.com about it. " * 120
    source, output = tmp_path / "a.jsonl", tmp_path / "b.jsonl"
    source.write_text(json.dumps({"note": note}))
    starts, read_window = [], long_texts.read_window

    def read_two(engine, cell, start, *rest):
        if len(starts) == 2:
            starts.append(None)
            raise KeyboardInterrupt
        starts.append(start // long_texts.WINDOW)
        return read_window(engine, cell, start, *rest)

    monkeypatch.setattr(long_texts, "read_window", read_two)
    with pytest.raises(KeyboardInterrupt):
        privkit.scrub_files(source, output, policy="contact", shard_size=1000)
    assert not any(b"ana@" in path.read_bytes() for path in tmp_path.glob(".b*/*/parts/*"))
    privkit.scrub_files(source, output, policy="contact", shard_size=1000)
    assert starts == [0, 1, None, 2, 3]
    assert json.loads(output.read_text())["note"] == note.replace(
        "ana@example.com", "<EMAIL_ADDRESS>"
    )
