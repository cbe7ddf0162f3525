import datetime
import io
import subprocess
import sys

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pandas.testing import assert_frame_equal

from privkit import InputError, Scrubber

MAIL, LABEL = "ana@example.com", "<EMAIL_ADDRESS>"
MOMENT = datetime.datetime(2021, 3, 4, 5, 6, 7)


@pytest.fixture
def table():
    return pa.table(
        {
            "id": [1, 2],
            "note": pa.array([f"write to {MAIL}", None], pa.large_string()),
            "phone": [2024561111, None],
            "price": [1.5, 2.0],
            "date_of_birth": [datetime.date(1980, 2, 3), None],
            "created_at": [MOMENT, MOMENT],
        },
        metadata={"owner": MAIL},
    )


def test_typed_columns_become_text_only_if_their_header_says_so(scrubber, table):
    scrubbed = scrubber().scrub(table)
    assert scrubbed.to_pydict() == {
        **table.to_pydict(),
        "note": [f"write to {LABEL}", None],
        "phone": ["<PHONE_NUMBER>", None],
        "date_of_birth": ["<DATE_TIME>", None],
    }
    assert scrubbed.schema.field("note").type == pa.large_string()
    assert scrubbed.schema.metadata is None


def test_every_batch_has_the_schema_that_was_foretold(scrubber, table):
    for policy in ("default", "contact", "hipaa"):
        one = scrubber(policy)
        for batch in table.to_batches(max_chunksize=1):
            assert one.scrub(batch).schema == one.scrub(table[:0]).schema


def test_hipaa_leaves_no_timestamp(scrubber, table):
    assert scrubber("hipaa").scrub(table)["created_at"].to_pylist() == ["2021", "2021"]


@pytest.mark.parametrize(
    ("kind", "wrap"),
    [
        (pa.string_view(), lambda text: text),
        (pa.json_(), lambda text: f'"{text}"'),
        (pa.dictionary(pa.int8(), pa.string()), lambda text: text),
        (pa.list_(pa.string()), lambda text: [None, text]),
        (pa.large_list(pa.list_(pa.string())), lambda text: [[], None, [text]]),
        (pa.list_(pa.string(), 2), lambda text: [text, "ok"]),
        (pa.list_view(pa.string()), lambda text: [text]),
        (pa.struct({"a": pa.string(), "n": pa.int8()}), lambda text: {"a": text, "n": 1}),
        (pa.list_(pa.struct({"a": pa.string()})), lambda text: [None, {"a": text}]),
        (pa.map_(pa.string(), pa.string()), lambda text: [(text, "ok"), ("k", text)]),
        (pa.map_(pa.string(), pa.int8()), lambda text: [(text, 1)]),
        (pa.map_(pa.int8(), pa.list_(pa.string())), lambda text: [(1, [text])]),
    ],
    ids=str,
)
def test_every_kind_of_arrow_column_sliced_and_in_chunks(scrubber, kind, wrap):
    def column(text):
        array = pa.array([wrap("cut off"), wrap(text), None, wrap("fine")], kind)[1:]
        return pa.chunked_array([array, array])

    scrubbed = scrubber().scrub(pa.table({"c": column(MAIL)}))["c"]
    scrubbed.validate(full=True)
    assert scrubbed.type == kind
    assert scrubbed.to_pylist() == column(LABEL).to_pylist()
    assert scrubber().scrub(column(MAIL).chunk(0)).to_pylist() == column(LABEL).chunk(0).to_pylist()


def test_a_maps_keys_tell_what_its_values_are(scrubber):
    column = pa.array([[("surname", "Quibell")]], pa.map_(pa.string(), pa.string()))
    scrubbed = scrubber().scrub(pa.table({"m": column, "note": ["ask Quibell"]}))
    assert scrubbed.to_pylist() == [{"m": [("surname", "<PERSON>")], "note": "ask <PERSON>"}]


def test_unused_dictionary_entries_and_categories_do_not_survive(scrubber):
    table = pa.table({"c": pa.array([MAIL, "fine"]).dictionary_encode()}).slice(1)
    pq.write_table(scrubber().scrub(table), file := io.BytesIO(), compression=None)
    assert MAIL.encode() not in file.getvalue()
    assert list(scrubber().scrub(table.to_pandas())["c"].cat.categories) == ["fine"]


def test_binary_columns_are_refused_unless_named(scrubber):
    table = pa.table({"photo": [b"\0"], "note": [MAIL]})
    with pytest.raises(InputError, match="'photo' holds binary data"):
        scrubber().scrub(table[:0])
    assert scrubber(column_rules={"photo": "keep"}).scrub(table)["photo"] == table["photo"]
    assert scrubber(column_rules={"photo": "drop"}).scrub(table).column_names == ["note"]


def test_a_frame_agrees_with_its_table(scrubber, table):
    frame = table.to_pandas()
    frame.attrs["owner"] = MAIL
    before = frame.copy()
    scrubbed = scrubber().scrub(frame)
    assert pa.Table.from_pandas(scrubbed).to_pydict() == scrubber().scrub(table).to_pydict()
    assert not scrubbed.attrs
    assert_frame_equal(frame, before)


def test_a_clean_frame_comes_back_as_it_was(scrubber):
    frame = pd.DataFrame(
        {
            "size": pd.Categorical(["small", None], ["small", "medium", "large"], ordered=True),
            "stars": pd.Categorical([1, 5]),
            "count": pd.array([1, None], "Int8"),
            "mixed": ["007", 7],
            "took": pd.to_timedelta([1, 2], "s"),
            "bin": pd.cut([1, 2], 2),
            "ok": [True, False],
        },
        index=[7, 7],
    )
    assert_frame_equal(scrubber().scrub(frame), frame)
    assert_frame_equal(scrubber().scrub(frame[:0]), frame[:0])


@pytest.mark.parametrize("dtype", [object, "str", "string", "category", pd.ArrowDtype(pa.string())])
def test_a_series_keeps_its_dtype_and_its_gaps(scrubber, dtype):
    series = pd.Series([MAIL, None, "fine"], index=[3, 3, 1], dtype=dtype)
    scrubbed = scrubber().scrub(series)
    assert scrubbed.dropna().tolist() == [LABEL, "fine"]
    assert (scrubbed.dtype.name, scrubbed.name) == (series.dtype.name, None)
    assert scrubbed.index.equals(series.index)


def test_indexes_and_column_names_are_scrubbed(scrubber):
    index = pd.MultiIndex.from_arrays([[MAIL], [123456789]], names=[None, "ssn"])
    frame = pd.DataFrame([[1, 2, MAIL, MAIL]], index, ["Ana Voss", "Ben Okoro", 0, 0])
    scrubbed = scrubber().scrub(frame)
    assert list(scrubbed.columns) == ["<PERSON>", "<PERSON>_2", 0, 0]
    assert list(scrubbed.index) == [(LABEL, "<US_SSN>")]
    assert scrubbed.iloc[0].tolist() == [1, 2, LABEL, LABEL]


def test_names_in_the_levels_of_a_pivot_table(scrubber):
    columns = pd.MultiIndex.from_tuples(
        [("sum", "Ana Voss"), ("sum", "Ben Okoro")], names=["", MAIL]
    )
    scrubbed = scrubber().scrub(pd.DataFrame([[1, 2]], columns=columns))
    assert list(scrubbed.columns) == [("sum", "<PERSON>"), ("sum", "<PERSON>_2")]
    assert scrubbed.columns.names == ["", LABEL]


def test_only_chosen_columns_change_and_a_misspelt_one_is_named(scrubber):
    frame = pd.DataFrame({"note": [MAIL], "to": [MAIL]})
    assert scrubber().scrub(frame, columns=["note"]).iloc[0].tolist() == [LABEL, MAIL]
    with pytest.raises(InputError, match="unknown column 'notes': did you mean 'note'"):
        scrubber().scrub(frame, columns=["notes"])


def test_a_rule_may_match_no_column_but_not_nearly_match_one(scrubber):
    frame = pd.DataFrame({"diagnosis": ["-"], "line2": ["-"]})
    assert scrubber(column_rules={"photo": "drop", "line1": "drop"}).scrub(frame).equals(frame)
    with pytest.raises(InputError, match="did you mean 'diagnosis'"):
        scrubber(column_rules={"diagnosys": "drop"}).scrub(frame)


def test_card_numbers_under_a_header_that_says_nothing_stop_the_run(scrubber):
    cards = [*range(500), None, 4012888888881881]
    exact = pa.array(cards, pa.decimal128(19))
    for data in (pa.table({"c7": cards}), pa.table({"c7": exact}), pd.DataFrame({"c7": cards})):
        with pytest.raises(InputError, match="'c7' holds numbers that look like CREDIT_CARD"):
            scrubber().scrub(data)
        scrubbed = scrubber(column_rules={"c7": "scrub"}).scrub(data)
        assert [str(cell) for cell in scrubbed["c7"]][-1] == "<CREDIT_CARD>"
    moments = pa.table({"c7": range(1_600_000_000_000_000, 1_600_000_000_001_000)})
    assert scrubber().scrub(moments) == moments


def test_phones_held_as_integers_stop_the_run_and_large_amounts_do_not(scrubber):
    with pytest.raises(InputError, match="look like PHONE_NUMBER"):
        scrubber().scrub(pa.table({"reach": [2025550143, 3125550177, 4155552671]}))
    amounts = pa.table({"reach": [1200, 56_000_123, 2025550143]})
    assert scrubber().scrub(amounts) == amounts


def test_arrow_text_is_rewritten_without_pandas(tmp_path):
    pq.write_table(pa.table({"note": [f"é {MAIL}", None, ""]}), path := tmp_path / "in.parquet")
    code = (
        "import sys, privkit, pyarrow.parquet as pq;"
        "table = privkit.scrub(pq.ParquetFile(sys.argv[1]).read(), policy='contact');"
        "print(ascii(table['note'].to_pylist()), 'pandas' in sys.modules)"
    )
    printed = subprocess.check_output([sys.executable, "-c", code, path], text=True)
    assert printed == f"{[f'é {LABEL}', None, '']!a} False\n"


def test_a_value_is_read_under_the_name_beside_it(scrubber):
    pairs = [("ssn", "536904399"), ("weight", "536904399"), ("Last name", "Young")]
    rows = [{"key": key, "value": value} for key, value in pairs]
    expected = ["<US_SSN>", "536904399", "<PERSON>"]
    nested = [{"attributes": rows, "note": "ask Young"}]
    for record in (scrubber().scrub(nested)[0], scrubber().scrub(pa.array(nested))[0].as_py()):
        assert [pair["value"] for pair in record["attributes"]] == expected
        assert record["note"] == "ask <PERSON>"
    assert list(scrubber().scrub(pd.DataFrame(rows))["value"]) == expected


def test_an_acronym_in_a_header_is_no_place():
    row = dict.fromkeys(["VAT", "LOS", "ROAS", "DAU"], 1)
    assert Scrubber().scrub(row) == row
