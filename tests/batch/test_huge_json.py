import json
import random

import pytest

import privkit
from privkit.errors import InputError
from privkit.formats import limits

KEYS = ["data", "note", "телефон", "rows[]", "a@example.com", "b@example.com", "c@example.com", "x"]
LEAVES = [
    1.5,
    12,
    None,
    True,
    "café ☕",
    "mail ana@example.com",
    "[[[[]]]]",
    '"]}',
    "555 0132",
    {},
    [],
]


@pytest.fixture
def small_limits(monkeypatch):
    monkeypatch.setattr(limits, "HUGE_RECORD", 300)
    monkeypatch.setattr(limits, "LARGE_PART", 100)
    monkeypatch.setattr(limits, "WIDE_OBJECT", 4)


def value(rng, depth):
    if depth == 0 or rng.random() < 0.2:
        return rng.choice(LEAVES)
    if rng.random() < 0.5:
        return [value(rng, depth - 1) for _ in range(rng.randrange(8))]
    return {key: value(rng, depth - 1) for key in rng.sample(KEYS, rng.randrange(6))}


def test_an_opened_record_gives_the_bytes_of_a_whole_one(scrubbed, monkeypatch):
    rng, opened = random.Random(0), 0
    for _ in range(40):
        style = {"indent": rng.choice([None, 1]), "ensure_ascii": rng.random() < 0.5}
        text = json.dumps(value(rng, 5), **style) + "\n"
        whole = scrubbed("a.json", text, input_format="json")
        with monkeypatch.context() as patch:
            patch.setattr(limits, "HUGE_RECORD", 300)
            patch.setattr(limits, "LARGE_PART", 100)
            for size in (64, 100_000):
                assert scrubbed("a.json", text, shard_size=size) == whole
            opened += bool(scrubbed.summary.files[0].notes)
    assert opened > 10


def export(count):
    tickets = [
        {"id": n, "email": f"u{n}@example.com", "note": "call 415-555-0132"} for n in range(count)
    ]
    return {"owner": "ana@example.com", "result": {"tickets": tickets}, "next": "bo@example.com"}


def test_an_export_may_pass_the_limit_of_a_record(scrubbed, small_limits, monkeypatch):
    monkeypatch.setattr(limits, "RECORD_CHARACTERS", 2000)
    cleaned = scrubbed("a.json", json.dumps(export(300)), shard_size=200)
    assert json.loads(cleaned) == privkit.scrub(export(300), policy="contact")
    assert scrubbed.summary.records == 302


@pytest.mark.parametrize(
    "options",
    [
        {"columns": ["result.tickets[].note"]},
        {"keep_columns": ["result.tickets[].email"]},
        {"drop_columns": ["result.tickets[].email", "owner", "next"]},
    ],
)
def test_paths_reach_into_an_opened_record(scrubbed, small_limits, options):
    cleaned = scrubbed("a.json", json.dumps(export(30)), **options)
    assert json.loads(cleaned) == privkit.scrub(export(30), policy="contact", **options)


def test_an_opened_record_is_restored(scrubbed, small_limits, tmp_path):
    text, key = json.dumps([export(30), by_address(30)], indent=2), b"k" * 32
    assert "@" not in scrubbed("a.json", text, operator="encrypt", key=key)
    privkit.restore_files(tmp_path / "out/a.json", tmp_path / "back.json", key=key, workers=1)
    assert (tmp_path / "back.json").read_text() == text


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"id": 20,', '"id": 20', "line 107: broken JSON"),
        ('"next":', '"next"', "line 157: broken JSON: expecting ':'"),
        ('"next":', "7:", "line 157: broken JSON: a key needs double quotes"),
        ('bo@example.com"\n}', 'bo@example.com"', "line 157: broken JSON: expecting ',' or '}'"),
    ],
)
def test_a_fault_in_an_opened_record_has_its_line(scrubbed, small_limits, old, new, message):
    with pytest.raises(InputError, match=message):
        scrubbed("a.json", json.dumps(export(30), indent=1).replace(old, new), shard_size=64)


def by_address(count):
    users = {f"u{n}@example.com": {"phone": "415-555-0132", "n": n} for n in range(count)}
    return {"users": users, "more": ["ana@example.com"] * 9}


def test_a_wide_object_is_opened_and_loses_no_member(scrubbed, small_limits, monkeypatch):
    monkeypatch.setattr(limits, "RECORD_CHARACTERS", 2000)
    text = json.dumps(by_address(300), indent=1)
    cleaned = scrubbed("a.json", text, shard_size=200)
    assert cleaned == scrubbed("a.json", text, shard_size=700)
    users = json.loads(cleaned)["users"]
    assert list(users.values()) == [{"phone": "<PHONE_NUMBER>", "n": n} for n in range(300)]
    assert list(users)[3:5] == ["<EMAIL_ADDRESS>_4", "<EMAIL_ADDRESS>#5"]


def test_wide_objects_with_harmless_keys_give_the_bytes_of_whole_ones(scrubbed, monkeypatch):
    rng = random.Random(1)
    table = {name: {f"r{n}": value(rng, 2) for n in range(40)} for name in ("a", "b", "c")}
    table["b"].update(r3="x", r4="y", r39="z")
    text = json.dumps(table, indent=1).replace('@example.com":', '":')
    dropping = {"drop_columns": ["b.r3", "b.r4", "b.r39"]}
    whole, without = scrubbed("a.json", text), scrubbed("a.json", text, **dropping)
    for name, size in (("HUGE_RECORD", 300), ("LARGE_PART", 100), ("WIDE_OBJECT", 4)):
        monkeypatch.setattr(limits, name, size)
    assert scrubbed("a.json", text, shard_size=64) == whole
    assert json.loads(scrubbed("a.json", text, **dropping)) == json.loads(without)


def test_the_summary_names_no_column_that_the_file_lacks(scrubbed, small_limits):
    scrubbed("a.json", json.dumps(export(30)))
    assert scrubbed.summary.unchanged == ["result.tickets[].id"]


def test_dropping_a_long_array_is_refused(scrubbed, small_limits):
    with pytest.raises(InputError, match="drop the fields in it"):
        scrubbed("a.json", json.dumps(export(30)), drop_columns=["result"])
