import csv
import io

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from privkit import InputError

MAIL, LABEL = "ana@example.com", "<EMAIL_ADDRESS>"

AS_SAVED = {
    "plain": "id,note\n007,write to @\n1.50,fine\n",
    "crlf and no last newline": "id,note\r\n1,write to @\r\n2,fine",
    "old mac": "id,note\r1,write to @\r2,fine\r",
    "semicolons and decimal commas": "price;note\n1,50;write to @\n2,75;fine\n",
    "declared separator": "sep=;\nid;note\n1;a, b, c @\n",
    "tabs with a lone quote": 'id\tnote\n1\t"write to @\n2\t5 inches\n',
    "all quoted": '"id","note"\n"1","say ""hi"" to @"\n"2",""\n',
    "quoted line break": 'id,note\n1,"first\r\nwrite to @\nlast"\n2,fine\n',
    "backslashes": 'id,note\n1,"say \\"hi\\", to @"\n2,fine\n',
    "padded": 'id, note\n1, "hello, @"\n2, @\n',
    "bare quote": 'id,note\n1,a 5" disk for @\n2,fine\n',
    "title rows": "Export for @,\n\nid,note\n1,write to @\n2,fine\n",
    "empty and short rows": "id,note,x\n\n1,write to @\n,,\n2\n3,fine,y\n \n",
    "long row": "id,note\n1,fine\n2,fine\n3,hello, then, write to @\n",
    "unquoted line break": "id,note\n1,fine\n2,write\nto @\n3,fine\n",
    "repeated header": "id,note\n1,@\nid,note\n2,@\n",
    "repeated names": "note,note\nfine,@\n@,good\n",
    "header only": "id,note\n",
}


@pytest.mark.parametrize("columns", [None, ["note"]])
@pytest.mark.parametrize("shard_size", [1, 1000])
@pytest.mark.parametrize("form", AS_SAVED)
def test_only_identifiers_change(scrubbed, form, shard_size, columns):
    text = AS_SAVED[form]
    result = scrubbed("a.csv", text.replace("@", MAIL), shard_size=shard_size, columns=columns)
    assert result == text.replace("@", LABEL)


@pytest.mark.parametrize("shard_size", [5, 1000])
@pytest.mark.parametrize(
    ("encoding", "mark"),
    [
        ("utf-8", "\ufeff"),
        ("cp1252", ""),
        ("utf-16-le", "\ufeff"),
        ("utf-16-be", "\ufeff"),
        ("utf-16-le", ""),
        ("utf-16-be", ""),
        ("utf-32-le", "\ufeff"),
    ],
)
def test_output_has_the_input_encoding(scrubbed, encoding, mark, shard_size):
    text = mark + "id;note\r\n1;Crème brûlée à 5 € pour @\r\n2;été\r\n"
    result = scrubbed("a.csv", text.replace("@", MAIL).encode(encoding), shard_size=shard_size)
    assert result == text.replace("@", LABEL).encode(encoding)


def test_header_tells_what_bare_digits_are_below_a_title(scrubbed):
    text = "Staff list\nMade on Monday\n\nteam,ssn,desk\nred,219099999,4\nblue,219099998,5\n"
    assert "21909999" not in scrubbed("a.csv", text)


def test_header_shorter_than_its_rows_is_still_the_header(scrubbed):
    assert "21909999" not in scrubbed("a.csv", "ssn,desk\n219099999,4,7\n219099998,5,8\n")


def test_first_record_longer_than_the_sample(scrubbed):
    text = 'ssn,note\n219099999,"' + "yes; no; maybe, or not, then\n" * 10_000 + '"\n'
    assert scrubbed("a.csv", text) == text.replace("219099999", "<US_SSN>")


def test_caption_above_the_table_tells_what_its_neighbour_is(scrubbed):
    assert "21909999" not in scrubbed("a.csv", "SSN,219099999\n\na,b,c\n1,2,3\n4,5,6\n")


def test_first_row_without_a_header_is_a_record(scrubbed):
    assert scrubbed("a.csv", f"1,{MAIL}\n2,{MAIL}\n") == f"1,{LABEL}\n2,{LABEL}\n"
    assert scrubbed.summary.records == 2
    assert "no header" in scrubbed.summary.files[0].notes[0]


def test_identifier_in_a_header_goes(scrubbed):
    assert scrubbed("a.csv", f"day,hours of {MAIL}\nMon,1\n") == f"day,hours of {LABEL}\nMon,1\n"


def test_terse_headers_stay_and_a_first_row_of_names_goes(scrubbed):
    text = "smoker,workclass,loc\nno,private,12\n"
    assert scrubbed("a.csv", text, policy="default").startswith("smoker,workclass,loc\n")
    text = "Sarah Mitchell,wants a refund\nGeorge Whitfield,is happy\n"
    assert scrubbed("a.csv", text, policy="default").startswith("<PERSON>,wants a refund\n")


def test_dropped_column_leaves_the_other_fields_as_they_were(scrubbed):
    text = f'Title\n"id",secret,note\n"01",x,{MAIL}\n,,\n"02",y,fine\n'
    result = scrubbed("a.csv", text, column_rules={"secret": "drop"})
    assert result == f'Title\n"id",note\n"01",{LABEL}\n,\n"02",fine\n'


def test_quote_that_never_closes_is_an_error_with_its_line(scrubbed):
    with pytest.raises(InputError, match="line 4: a quote opens"):
        scrubbed("a.csv", 'id,note\n1,"two\nlines"\n2,"cut off\n3,fine\n', on_error="skip")


def test_late_windows_1252_byte_decides_the_encoding(scrubbed):
    start = b"id,note\n" + (b"1," + b"x " * 500 + b"\n") * 1100
    result = scrubbed("a.csv", start + f"2,José {MAIL}\n".encode("cp1252"))
    assert result == start + f"2,José {LABEL}\n".encode("cp1252")


def test_stray_byte_in_utf8_is_a_bad_record(scrubbed):
    data = "id,note\n1,José était là\n".encode() + b"2,caf\xe9\n3,fine\n"
    with pytest.raises(InputError, match="line 3: the bytes are not utf-8"):
        scrubbed("a.csv", data, encoding="utf-8")
    result = scrubbed("a.csv", data, encoding="utf-8", on_error="skip")
    assert result == data.replace(b"2,caf\xe9\n", b"")
    assert scrubbed.summary.skipped == 1


def test_options_overrule_the_guesses(scrubbed):
    data = f"имя:note\nЖук:{MAIL}\n".encode("cp1251")
    result = scrubbed("a.csv", data, encoding="cp1251", delimiter=":", columns=["note"])
    assert result.decode("cp1251") == f"имя:note\nЖук:{LABEL}\n"


cells = st.lists(st.sampled_from(["a", " ", ",", '"', "\n", "\r\n", "é", ";", " @ "]), max_size=5)


@settings(max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.tuples(cells, cells), max_size=6), st.integers(1, 60))
def test_agrees_with_the_standard_writer_at_any_shard_size(scrubbed, rows, shard_size):
    def spelt(address):
        file = io.StringIO()
        records = (["".join(cell).replace("@", address) for cell in row] for row in rows)
        csv.writer(file).writerows([("left", "right"), *records])
        return file.getvalue()

    assert scrubbed("a.csv", spelt(MAIL), shard_size=shard_size, header=True) == spelt(LABEL)
