import copy
import datetime
import pickle
import subprocess
import sys
from collections import namedtuple
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal

import numpy as np
import pytest

import privkit
from privkit import InputError
from privkit.detection import Cell, Detector, Span
from privkit.scrubbing import Finding, RecordError, Rows, Tally

MAIL = "ana@example.com"


def test_the_first_example():
    text = "Please send the invoice to Sarah Johnson at sarah@example.com"
    assert privkit.scrub(text) == "Please send the invoice to <PERSON> at <EMAIL_ADDRESS>"
    assert [span.label for span in privkit.detect(text)] == ["PERSON", "EMAIL_ADDRESS"]


def test_offsets_are_code_points():
    [span] = privkit.detect(f"😀 {MAIL}", policy="contact")
    assert (span.start, span.end) == (2, 2 + len(MAIL))


def test_nested_values_keep_their_types_and_the_input_is_untouched(scrubber):
    pair = namedtuple("Pair", "left right")
    data = {"a": [{"b": MAIL}, (MAIL, 3), {MAIL}, pair(MAIL, None)], "n": 1.5, "ok": True, "e": []}
    before = copy.deepcopy(data)
    label = "<EMAIL_ADDRESS>"
    scrubbed = scrubber().scrub(data)
    assert scrubbed == {**data, "a": [{"b": label}, (label, 3), {label}, (label, None)]}
    assert type(scrubbed["a"][3]) is pair
    assert data == before


def test_arrays_and_missing_values(scrubber):
    scrubbed = scrubber().scrub(np.array([MAIL, "fine"]))
    assert scrubbed.tolist() == ["<EMAIL_ADDRESS>", "fine"]
    dates = scrubber().scrub({"dob": np.array(["1980-02-03"], "M8[ns]")})
    assert dates["dob"].tolist() == ["<DATE_TIME>"]
    assert scrubber().scrub([None, "", MAIL]) == [None, "", "<EMAIL_ADDRESS>"]
    assert scrubber().scrub(None) is None
    assert scrubber().scrub([]) == []


def test_keys_are_scrubbed_in_order_and_numbered_when_they_collide(scrubber):
    scrubbed = scrubber().scrub({"<PERSON>": 0, "Ana Voss": 1, "x": 2, "Ben Okoro": 3})
    assert list(scrubbed.items()) == [
        ("<PERSON>", 0),
        ("<PERSON>_2", 1),
        ("x", 2),
        ("<PERSON>_3", 3),
    ]


def test_field_names_are_not_taken_for_people():
    fields = dict.fromkeys(["smoker", "workclass", "lat", "lon", "maxResults", "Ville", "Prénom"])
    assert privkit.scrub(fields) == fields
    people = privkit.scrub(dict.fromkeys(["Sarah Johnson", "sarah_johnson", "Sarah", MAIL]))
    assert not any("arah" in name or MAIL in name for name in people)
    assert privkit.scrub({"lat": None}, deny={"PERSON": ["lat"]}) == {"<PERSON>": None}


def test_a_key_tells_what_numbers_and_dates_are(scrubber):
    record = {
        "phone": 2024561111.0,
        "ssn": Decimal(123456789),
        "date_of_birth": datetime.date(1980, 2, 3),
        "misc": 4111111111111111,
        "quantity": 2024,
    }
    assert scrubber().scrub(record) == {
        "phone": "<PHONE_NUMBER>",
        "ssn": "<US_SSN>",
        "date_of_birth": "<DATE_TIME>",
        "misc": "<CREDIT_CARD>",
        "quantity": 2024,
    }


@pytest.mark.parametrize("path", ["messages[].content", "Messages.Content ", "*.content"])
def test_a_path_chooses_nested_fields(scrubber, path):
    chat = {"to": MAIL, "messages": [{"from": MAIL, "content": MAIL}]}
    expected = {"to": MAIL, "messages": [{"from": MAIL, "content": "<EMAIL_ADDRESS>"}]}
    assert scrubber().scrub(chat, columns=path) == expected


def test_a_chosen_path_covers_all_below_it(scrubber):
    scrubbed = scrubber().scrub({"a": {MAIL: [MAIL]}, "b": MAIL}, columns=["a"])
    assert scrubbed == {"a": {"<EMAIL_ADDRESS>": ["<EMAIL_ADDRESS>"]}, "b": MAIL}


@pytest.mark.parametrize("data", [{"note": MAIL}, [{"note": MAIL}], MAIL, [MAIL]])
def test_an_unknown_column_is_an_error_rather_than_a_leak(scrubber, data):
    with pytest.raises(InputError, match="unknown column 'notes'") as error:
        scrubber().scrub(data, columns=["notes"])
    assert MAIL not in str(error.value)


def test_an_empty_choice_of_columns_scrubs_all(scrubber):
    assert scrubber().scrub({"a": MAIL}, columns=[]) == {"a": "<EMAIL_ADDRESS>"}


def test_column_rules(scrubber):
    rules = {
        "photo": "drop",
        "desk": "keep",
        "badge": "EMPLOYEE",
        "meta": "keep",
        "meta.by": "scrub",
    }
    record = {"photo": b"\0", "desk": MAIL, "badge": 17, "meta": {"to": MAIL, "by": MAIL}}
    assert scrubber(column_rules=rules).scrub(record) == {
        "desk": MAIL,
        "badge": "<EMPLOYEE>",
        "meta": {"to": MAIL, "by": "<EMAIL_ADDRESS>"},
    }


def test_a_name_goes_from_its_whole_record_and_from_no_other(scrubber):
    records = [
        {"surname": "Quibell", "note": "ask Quibell"},
        {"surname": None, "note": "ask Quibell"},
    ]
    assert [r["note"] for r in scrubber().scrub(records)] == ["ask <PERSON>", "ask Quibell"]


@pytest.mark.parametrize("note", ["ask İPEK", "ask Ip\u200bek", "Ipek's", "ask I. Quibell", "none"])
def test_skipping_cells_loses_no_mention_that_the_detector_would_find(scrubber, note):
    record, one = {"full_name": "Ipek Quibell", "note": note}, scrubber()
    [spans] = Detector(one.policy.settings()).detect([[Cell(t, k) for k, t in record.items()]])
    assert [Span(*finding[1:5]) for finding in one.detect(record)] == [*spans[0], *spans[1]]


@pytest.mark.parametrize(("value", "kind"), [(b"ana", "binary data"), (object(), "type object")])
def test_what_cannot_be_scanned_is_refused_with_its_place(scrubber, value, kind):
    with pytest.raises(RecordError, match=f"'a\\[\\].b' holds .*{kind}") as error:
        scrubber().scrub([{}, {"a": [{"b": value}]}])
    assert pickle.loads(pickle.dumps(error.value)).record == 1


def test_endless_nesting_is_refused(scrubber):
    loop = []
    loop.append(loop)
    for scrub in (scrubber().scrub, scrubber().scrub_batch):
        with pytest.raises(InputError, match="nested more than 200"):
            scrub([loop])


def test_findings_give_the_place_without_the_keys_values(scrubber):
    found = scrubber().detect({"by": {MAIL: ["fine", "hi Ana"]}})
    assert [finding._replace(score=0) for finding in found] == [
        Finding("by.<EMAIL_ADDRESS>", 0, len(MAIL), "EMAIL_ADDRESS", 0, MAIL, True, MAIL),
        Finding("by.<EMAIL_ADDRESS>[1]", 3, 6, "PERSON", 0, "Ana", False, "hi Ana"),
    ]


def test_rows_of_any_length_under_a_header(scrubber):
    batch = Rows(
        ["note", "ssn", "x", MAIL], [["Ana", 123456789, "-", "1"], ["ok"], [*"abcd", MAIL]]
    )
    scrubbed, tally = scrubber(column_rules={"x": "drop"}).scrub_batch(batch)
    assert scrubbed.header == ["note", "ssn", "<EMAIL_ADDRESS>"]
    assert scrubbed.rows[:2] == [["<PERSON>", "<US_SSN>", "1"], ["ok"]]
    assert scrubbed.rows[2][-1] == "<EMAIL_ADDRESS>"
    assert tally.records == 3
    assert tally.columns["5"] == {"EMAIL_ADDRESS": 1}
    assert tally.unchanged == ["<EMAIL_ADDRESS>"]


def test_a_column_need_only_be_in_one_batch_of_a_dataset(scrubber):
    chosen, total = scrubber(columns=["note"]), Tally()
    total.add(chosen.scrub_batch([{"other": 1}])[1])
    with pytest.raises(InputError, match="unknown column 'note'"):
        chosen.check_columns(total)
    total.add(chosen.scrub_batch([{"note": "Ana"}])[1])
    chosen.check_columns(total)
    assert total.labels == {"PERSON": 1}


def test_a_pickled_scrubber_keeps_its_random_key(scrubber):
    original = scrubber(operator="fake", key=None)
    assert not original.resumable
    assert pickle.loads(pickle.dumps(original)).scrub("Ana Voss") == original.scrub("Ana Voss")
    assert scrubber(operator="fake", key=None).fingerprint != original.fingerprint


def test_the_fingerprint_follows_every_setting(scrubber):
    changes = [{}, {"operator": "mask"}, {"columns": "a"}, {"allow": ["x"]}, {"key": b"k" * 16}]
    assert len({scrubber(**change).fingerprint for change in changes}) == len(changes)
    assert scrubber().fingerprint == scrubber().fingerprint


def test_threads_share_a_scrubber(scrubber):
    records = [{f"k{n % 7}": f"Ana, u{n}@example.com", "b": "Okoro"} for n in range(200)]
    shared = scrubber(operator="number")
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(shared.scrub, records)) == scrubber(operator="number").scrub(records)


def test_plain_values_load_no_heavy_library():
    code = (
        "import privkit, sys; privkit.scrub([{'a': 'ana@example.com'}], operator='fake');"
        "print({'pandas', 'pyarrow', 'spacy', 'presidio_analyzer', 'faker'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_a_first_name_as_a_key_goes_and_a_field_name_stays():
    scrubbed = privkit.scrub({"Grace": 1, "Min": 2, "Max": 3, "fnlwgt": 4})
    assert list(scrubbed) == ["<PERSON>", "Min", "Max", "fnlwgt"]
