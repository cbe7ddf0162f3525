import datetime
import decimal
import io
import random

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from privkit import InputError
from privkit.formats import columnar
from privkit.formats.kinds import ReadOptions
from privkit.formats.rewriting import cut, row_ranges
from privkit.formats.sources import Source

MAIL, LABEL = "ana@example.com", "<EMAIL_ADDRESS>"


def table(address, rows=60):
    texts = [f"write to {address}", None, "fine"] * (rows // 3)
    return pa.table(
        {
            "small": pa.array(range(rows), pa.int8()),
            "price": pa.array([decimal.Decimal("1.10")] * rows, pa.decimal128(5, 2)),
            "created_at": pa.array(
                [datetime.datetime(2024, 1, 31)] * rows, pa.timestamp("ns", "UTC")
            ),
            "note": pa.array(texts, pa.large_string()),
            "kind": pa.array(texts, pa.string()).dictionary_encode(),
            "messages": pa.array(
                [[{"content": text}] for text in texts],
                pa.list_(pa.field("element", pa.struct({"content": pa.string()}))),
            ),
        }
    )


def stored(form, data):
    file = io.BytesIO()
    if form == "parquet":
        pq.write_table(data, file, row_group_size=25, compression="none")
    else:
        with (pa.ipc.new_file if form == "arrow" else pa.ipc.new_stream)(file, data.schema) as out:
            out.write_table(data, 25)
    return file.getvalue()


def loaded(form, data):
    read = {"arrow": pa.ipc.open_file, "arrows": pa.ipc.open_stream}.get(form)
    return read(data).read_all() if read else pq.read_table(pa.BufferReader(data))


@pytest.mark.parametrize("rows", [0, 60])
@pytest.mark.parametrize("shard_size", [500, 1_000_000])
@pytest.mark.parametrize("form", ["parquet", "arrow", "arrows"])
def test_types_stay_and_no_copy_of_a_value_does(scrubbed, form, shard_size, rows):
    data = table(MAIL, rows).replace_schema_metadata({"owner": MAIL})
    result = scrubbed(f"a.{form}", stored(form, data), shard_size=shard_size)
    assert MAIL.encode() not in result
    assert loaded(form, result).schema == data.schema
    assert loaded(form, result).to_pylist() == table(LABEL, rows).to_pylist()


@pytest.mark.parametrize("form", ["parquet", "arrow"])
def test_unused_dictionary_entry_and_field_metadata_go(scrubbed, form):
    column = pa.DictionaryArray.from_arrays([0, 0], ["fine", MAIL])
    schema = pa.schema([pa.field("kind", column.type, metadata={"example": MAIL})])
    result = scrubbed(f"a.{form}", stored(form, pa.table([column], schema=schema)))
    assert MAIL.encode() not in result
    assert not loaded(form, result).schema.field("kind").metadata
    assert loaded(form, result)["kind"].to_pylist() == ["fine", "fine"]


@pytest.mark.parametrize("group_rows", [7, 130, 3000])
@pytest.mark.parametrize("form", ["parquet", "arrow"])
def test_any_range_of_rows_can_be_read_in_any_order(tmp_path, monkeypatch, form, group_rows):
    monkeypatch.setattr(columnar, "_ROW_GROUP_BYTES", 4000)  # The larger batches are mapped.
    monkeypatch.setattr(row_ranges, "_MOST_HELD_BYTES", 3000)
    data, path = pa.table({"n": range(1000), "note": ["fine"] * 1000}), tmp_path / f"a.{form}"
    if form == "parquet":
        pq.write_table(data, path, row_group_size=group_rows)
    else:
        with pa.ipc.new_file(path, data.schema) as file:
            file.write_table(data, group_rows)
    source = Source.at(path, ReadOptions())
    ranges = [piece.rows for piece in cut(source, 1600, windows=None, compression=None)]
    assert [row for rows in ranges for row in range(rows.start, rows.end)] == list(range(1000))
    assert max(rows.end - rows.start for rows in ranges) == 50
    for rows in [*ranges[::2], *random.Random(0).sample(ranges, 20), ranges[-1]]:
        read = pa.Table.from_batches(rows.read(source))
        assert read == data[rows.start : rows.end]


def test_typed_column_becomes_text_in_every_shard(scrubbed):
    data = pa.table({"ssn": [None] * 50 + [219099999]})
    result = loaded("parquet", scrubbed("a.parquet", stored("parquet", data), shard_size=100))
    assert result["ssn"].to_pylist() == [None] * 50 + ["<US_SSN>"]


def test_binary_column_needs_a_decision(scrubbed):
    data = stored("parquet", pa.table({"photo": [b"\x89PNG"], "note": [MAIL]}))
    with pytest.raises(InputError, match=r"a\.parquet.*photo.*binary"):
        scrubbed("a.parquet", data)
    for rule, names in (("keep", ["photo", "note"]), ("drop", ["note"])):
        result = scrubbed("a.parquet", data, column_rules={"photo": rule})
        assert loaded("parquet", result).column_names == names


@pytest.mark.parametrize("form", ["parquet", "arrow"])
def test_cut_off_file_is_refused(scrubbed, form):
    with pytest.raises(InputError, match="damaged or cut short"):
        scrubbed(f"a.{form}", stored(form, table(MAIL))[:-30])
