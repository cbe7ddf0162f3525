import json
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from privkit.detection import Cell, Detector, Settings, Span, labels, long_texts, merge
from privkit.detection.caching import cached
from privkit.detection.lexicon import as_atomic
from privkit.detection.normalising import fold, normalise

PATTERNS = Detector(Settings(model="none", thresholds=dict.fromkeys(labels.ALL)))
DEFAULT = Detector()
PIECES = [
    *("Ana Voss", "Mr ", "ana@example.com", "415-555-0132", "4111 1111 1111 1111", "5 May 2020"),
    *("12 Oak Street", "name: ", '"ssn":', "password=", "http://a.io/", "/home/", "@", "<a>"),
    *("</a>", "account ", "born ", "Leeds", "AB12", "%40", "\\n", "\\u00e9", "\\ud83d", "\\"),
    *("&amp;", "\u200b", "e\u0301", "\ud83d", "İ", "ﬁ", "王", "４", "\x00", "\x1b[0m"),
    *("=C3=A9", "=\n", "=?utf-8?Q?a_b?=", "[.]", "电话", "PID|1|", "five ", "your pin?", "secret "),
    *" \n\t,.:=\"'()-/07",
]
TEXTS = st.lists(st.sampled_from(PIECES) | st.text(max_size=2), max_size=14).map("".join)
CELLS = st.builds(Cell, TEXTS, st.sampled_from([None, "note", "surname", "id", "phone", "dob"]))
SPANS = st.builds(
    lambda start, length, label: Span(start, start + length, label, 0.5),
    st.integers(0, 30),
    st.integers(1, 8),
    st.sampled_from(["ID", "URL"]),
)


def covered(spans):
    return {n for span in spans for n in range(span.start, span.end)}


@settings(max_examples=50)
@given(st.lists(st.lists(CELLS, max_size=3), max_size=4))
@pytest.mark.parametrize("detector", [PATTERNS, DEFAULT], ids=["patterns", "default"])
def test_spans_are_ordered_and_owe_nothing_to_other_records(detector, records):
    together = detector.detect(records)
    assert together == [detector.detect([record])[0] for record in records]
    for record, found in zip(records, together, strict=True):
        for cell, spans in zip(record, found, strict=True):
            assert all(0 <= span.start < span.end <= len(cell.text) for span in spans)
            assert all(a.end <= b.start for a, b in pairwise(spans))


@given(st.lists(TEXTS.filter(lambda text: not set(text) & set('"\\')), min_size=1, max_size=3))
def test_scrubbed_json_is_still_json_of_the_same_shape(values):
    text = json.dumps({"rows": values})
    for span in reversed(DEFAULT.detect_texts([text])[0]):
        text = f"{text[: span.start]}X{text[span.end :]}"
    assert len(json.loads(text)["rows"]) == len(values)


@given(TEXTS)
def test_offsets_map_back_in_order(text):
    clean = normalise(text)
    assert fold(clean.text).isascii() and len(fold(clean.text)) == len(clean.text)
    sources = [clean.original(n, n + 1) for n in range(len(clean.text))]
    assert sources == sorted(sources)
    assert all(0 <= start < end <= len(text) for start, end in sources)


@given(
    st.from_regex(r"-?[0-9]{1,13}(\.[0-9]{1,17})?", fullmatch=True)
    | st.uuids().map(str)
    | st.datetimes().map(str),
    st.sampled_from(["c1", "colour", "id", "amount", "created_at", "bank"]),
)
@settings(max_examples=150)
def test_the_short_cut_for_inert_cells_changes_nothing(number, column):
    quick, read_in_full = PATTERNS.detect_texts([number, number + " "], column)
    assert quick == read_in_full


@given(st.lists(SPANS, max_size=8))
def test_merging_leaves_no_part_of_any_span(spans):
    merged = merge(spans)
    assert covered(merged) == covered(spans)
    assert all(a.end <= b.start for a, b in pairwise(merged))
    assert merge(reversed(spans)) == merged


def test_the_most_specific_label_wins():
    spans = [Span(0, 9, "ID", 0.9), Span(0, 9, "US_SSN", 0.6), Span(7, 11, "PERSON", 1.0)]
    assert merge(spans) == [Span(0, 11, "US_SSN", 0.6)]


def test_windows_change_nothing(monkeypatch):
    key = "-----BEGIN PRIVATE" + " KEY-----\n" + "QUJD" * 16 + ("\n" + "QUJD" * 16) * 40
    line = "Okafor wrote to r\u200b@example.com on 5 May 2020, see https://example.com/a%20b.\n"
    text = line * 30 + key + "\nend of key. " + line * 30 + "Ask Mr Okafor."
    whole = PATTERNS.detect_texts([text])
    assert len(whole[0]) == 60 * 4 + 2
    monkeypatch.setattr(PATTERNS, "window", 499)
    monkeypatch.setattr(long_texts, "MARGIN", 400)
    assert PATTERNS.detect_texts([text]) == whole


def test_threads_share_a_detector():
    texts = [f"Mr Voss{'x' * n} at a{n}@example.com, card 4111 1111 1111 1111" for n in range(200)]
    with ThreadPoolExecutor(4) as pool:
        threaded = list(pool.map(lambda text: PATTERNS.detect_texts([text])[0], texts))
    assert threaded == PATTERNS.detect_texts(texts)


def test_a_damaged_cache_is_built_again(tmp_path, monkeypatch):
    monkeypatch.setattr("privkit.detection.caching.user_cache_path", lambda _: tmp_path)
    assert cached("thing", "key", lambda: b"first") == b"first"
    assert cached("thing", "key", lambda: b"second") == b"first"
    (path,) = tmp_path.iterdir()
    path.write_bytes(path.read_bytes()[:-1])
    assert cached("thing", "key", lambda: b"third") == b"third"


def test_patterns_mean_the_same_without_possessive_groups():
    assert as_atomic(r"(?:a|(b)++[)(]\))*+c++(d){1,2}+") == (
        r"(?>(?:a|(?>(b)+)[)(]\))*)c++(?>(d){1,2})"
    )
