import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from privkit import InputError

MAIL, LABEL = "ana@example.com", "<EMAIL_ADDRESS>"

AS_SAVED = {
    "numbers": ("jsonl", '{"a":1.10,"b":1E400,"c":-0,"d":0.12345678901234567890123,"t":"@"}\n'),
    "spacing": ("jsonl", '{ "t" :"@" ,  "z":[ 1 ,null,true ] }  \r\n\r\n{"t": "x"}'),
    "escapes": ("jsonl", '{"t": "caf\\u00e9 a\\/b\\n@", "u": "\\u0041"}\n'),
    "half an emoji": ("jsonl", '{"t": "é @ \\ud83d"}\n'),
    "line separator": ("jsonl", '{"t": "a\u2028b @"}\n'),
    "repeated key": ("jsonl", '{"t": "@", "x": 1, "t": "@ again", "t": "fine"}\n'),
    "array": ("json", '[\n  {"t": "@"},\n  {"t": "x"} , {"t": ["@", []]}\n]\n'),
    "one object": ("json", '{\n  "t": {"deep": ["@"]},\n  "n": NaN\n}'),
    "lines named json": ("json", '{"t": "@"}\n{"t": "@"}\n'),
    "array named jsonl": ("jsonl", '[\n{"t": "@"},\n{"t": "@"}\n]'),
    "objects over lines": ("jsonl", '{\n"t": "@"\n}\n{\n"t": "@"\n}\n'),
    "empty array": ("json", " [ ]\n"),
    "empty file": ("json", ""),
}


@pytest.mark.parametrize("columns", [None, ["t"]])
@pytest.mark.parametrize("shard_size", [1, 1000])
@pytest.mark.parametrize("form", AS_SAVED)
def test_only_identifiers_change(scrubbed, form, shard_size, columns):
    extension, text = AS_SAVED[form]
    options = {"shard_size": shard_size, "columns": columns}
    result = scrubbed(f"a.{extension}", text.replace("@", MAIL), **options)
    assert result == text.replace("@", LABEL)


def test_keys_are_scrubbed_and_stay_distinct(scrubbed):
    result = json.loads(scrubbed("a.jsonl", f'{{"{MAIL}": 1, "bo@example.com": 2}}'))
    assert list(result.values()) == [1, 2]
    assert all(LABEL[:-1] in key for key in result)


def test_numbers_are_scanned_with_all_their_digits(scrubbed):
    text = '{"card": 4111111111111111, "big": 123456789012345678901234567890}'
    result = json.loads(scrubbed("a.jsonl", text))
    assert result == {"card": "<CREDIT_CARD>", "big": 123456789012345678901234567890}


def test_nested_field_is_chosen_by_path(scrubbed):
    record = {"owner": MAIL, "messages": [{"to": MAIL, "content": MAIL}]}
    result = json.loads(scrubbed("a.jsonl", json.dumps(record), columns=["messages[].content"]))
    assert result == {"owner": MAIL, "messages": [{"to": MAIL, "content": LABEL}]}


def test_dropping_a_field_keeps_the_digits_of_the_others(scrubbed):
    result = scrubbed("a.jsonl", '{"a": 1.10, "x": [1], "b": "é"}\n', column_rules={"x": "drop"})
    assert result == '{"a": 1.10, "b": "é"}\n'


def test_dropped_field_that_is_all_brackets_goes_too(scrubbed):
    assert scrubbed("a.jsonl", '{"a":1,"x":{}}', column_rules={"x": "drop"}) == '{"a":1}'


@pytest.mark.parametrize("shard_size", [1, 1000])
@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.jsonl", '{"a": 1}\n\n{"a": "@\n', "line 3: broken JSON"),
        ("a.jsonl", '{"a": 1}\n{"a": 1} "@"\n', "line 2: broken JSON"),
        ("a.json", '[\n{"a": 1},\n{"a": @}\n]', "line 3: broken JSON"),
        ("a.json", '[\n{"a": 1}\n{"a": "@"}\n]', "line 3: broken JSON"),
        ("a.json", '[\n{"a": "@"},\n{"a": 2}', "line 3: broken JSON"),
        ("a.json", '[\n1]\n"@"', "line 3: broken JSON"),
        ("a.jsonl", '1\n{"a":' + "[" * 100 + "]" * 100 + "}", "line 2: .* 100 levels"),
        ("a.jsonl", "1\n" + "[" * 100_000, "line 2: .* 100 levels"),
    ],
    ids=range(8),
)
def test_bad_json_gives_its_line_and_no_file(scrubbed, tmp_path, name, text, message, shard_size):
    with pytest.raises(InputError, match=message) as caught:
        scrubbed(name, text.replace("@", MAIL), shard_size=shard_size)
    assert MAIL not in str(caught.value)
    assert not list((tmp_path / "out").rglob("*"))


def test_skip_leaves_bad_lines_out_and_counts_them(scrubbed):
    text = f'{{"a": 1}}\n{MAIL}\n{{"a": 2}}\n{{"a": "{MAIL}'
    assert scrubbed("a.jsonl", text, on_error="skip") == '{"a": 1}\n{"a": 2}\n'
    assert (scrubbed.summary.records, scrubbed.summary.skipped) == (2, 2)


words = st.lists(st.sampled_from(["a", '"', "\\", "]", ",", "é", "\n", " @ "]), max_size=4)
values = st.recursive(
    st.none() | st.booleans() | st.integers(-99, 99) | words.map("".join),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from("xyz"), inner),
    max_leaves=6,
)


@settings(max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(values, st.integers(1, 30), st.sampled_from([None, 2]), st.booleans())
def test_any_document_keeps_its_spelling(scrubbed, value, shard_size, indent, ascii_only):
    text = json.dumps(value, indent=indent, ensure_ascii=ascii_only)
    result = scrubbed("a.json", text.replace("@", MAIL), shard_size=shard_size)
    assert result == text.replace("@", LABEL)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('// export\n[{"a": 1}]', "line 1: .*comments"),
        ('```json\n[{"a": 1}]\n```', "line 1: .*code fence"),
        ('[\n{"a": 1},\n]', "line 3: .*comma"),
        ('{"a": 1,}', "line 1: .*comma"),
        ("{'a': 1}", "line 1: .*double quotes"),
    ],
)
def test_common_mistake_is_named(scrubbed, text, cause):
    with pytest.raises(InputError, match=cause):
        scrubbed("a.json", text)
