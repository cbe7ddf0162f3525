import pytest

from privkit.detection import Cell, Detector, Settings, column_label

DETECTOR = Detector(Settings(model="none"))


def found(column, text, detector=DETECTOR):
    return [(text[s.start : s.end], s.label) for s in detector.detect_texts([text], column)[0]]


@pytest.mark.parametrize(
    ("label", "value", "headers"),
    [
        (
            "PERSON",
            "rose",
            "surname|SURNAME|Last Name|lastName|LASTNAME|last-name|\ufefffirst_name",
        ),
        ("PERSON", "Ng", "customer.name|name.first|patients[].name|Name of patient|CUSTOMERNAME"),
        ("PERSON", "de Wit", "Apellidos|Prénom|Nachname|nombre_del_paciente|Full name (optional)"),
        ("PERSON", "Ana Voss", "name|customer|assigned_to|Author|First|name[].given[]|to_name"),
        ("PHONE_NUMBER", "4155550132", "message|comment|phone.number"),
        ("USERNAME", "owl", "username|user_name|login|screenName"),
        ("US_SSN", "6904399", "ssn|SSN|Social Security No.|socialSecurityNumber|ssn_last4"),
        ("PHONE_NUMBER", "5550142", "phone|Phone 2|phone_home|homephone|phones[]|Teléfono|Tel."),
        ("PHONE_NUMBER", "4155550132.0", "mobile_number"),
        ("EMAIL_ADDRESS", "ana(at)example", "email|E-Mail|work_email|Email Address"),
        ("ID", "17", "customer_id|patientId|PATIENTID|id_customer|users[].id|MRN|Member #"),
        ("POSTCODE", "2134", "zip|ZIP Code|postal_code|address.zip|PLZ"),
        ("ADDRESS", "Am Markt 1", "address|address_line_1|street|Billing Address"),
        ("LOCATION", "reading", "city|Town|country|place_of_birth|address.state"),
        ("LOCATION", "-0.12776", "lng|Longitude"),
        (
            "DATE_TIME",
            "19740209",
            "dob|D.O.B.|date_of_birth|birthDate|admitted|Fecha de nacimiento",
        ),
        ("DATE_TIME", "2024-03-05T10:22:00Z", "admitted_at|discharge_time|when"),
        ("DATE_TIME", "1974", "birth_year"),
        ("AGE", "93", "age|patient_age|age_at_admission"),
        ("SECRET", "hunter", "password|api_key|DB_PASSWORD"),
        ("CREDIT_CARD", "4242", "card_number|credit_card|card_last4"),
        ("PL_PESEL", "44051401359", "notes_pesel_checked"),
    ],
)
def test_a_header_tells_what_its_cells_are(label, value, headers):
    for header in headers.split("|"):
        assert found(header, f" {value} ") == [(value, label)], header


@pytest.mark.parametrize(
    ("value", "headers"),
    [
        ("4155550132", "id|ticket_id|orderId|row|amount|total_bytes|items[].id"),
        ("2024-03-05T10:22:00Z", "created_at|updatedAt|timestamp|last_modified|meta.created"),
        ("2024-03-05", "created_at|created_date"),
        ("Blue Widget", "product.name|file_name|product_name|title|drug_name"),
        ("true", "email_verified|has_phone|mobile|admitted"),
        ("3", "number_of_customers|phone_count|admitted|user_count"),
        ("N/A", "surname|ssn|phone|address"),
        ("89", "age"),
        ("100", "max_age"),
        ("1.5714", "avg_cc|cc|account"),
        ("active", "state|customer|account"),
        ("0x7ffd5e8a", "memory_address|address"),
        ("the", "token|key"),
        ("Please send me the invoice again, as the first one never came.", "email|phone|customer"),
    ],
)
def test_other_cells_stay(value, headers):
    for header in headers.split("|"):
        assert found(header, value) == [], header


def test_a_row_key_column_is_still_scanned():
    assert found("id", "ana@example.com") == [("ana@example.com", "EMAIL_ADDRESS")]
    assert found("id", "536-90-4399") == [("536-90-4399", "US_SSN")]


def test_timestamps_and_row_keys_go_when_the_settings_say_so():
    detector = Detector(Settings(model="none", keep_timestamps=False, keep_row_keys=False))
    assert found("created_at", "1709634121", detector) == [("1709634121", "DATE_TIME")]
    assert found("ticket_id", "17", detector) == [("17", "ID")]
    assert found(None, "2024-03-05 10:22:01 INFO up", detector) == [
        ("2024-03-05 10:22:01", "DATE_TIME")
    ]
    assert (detector.leaves("id"), detector.column_label("id")) == (False, "ID")
    assert (DETECTOR.leaves("id"), DETECTOR.column_label("id")) == (True, None)


def test_column_label_needs_no_detector():
    headers = ["first_name", "income", "dob", "token", "religion"]
    assert list(map(column_label, headers)) == ["PERSON", None, "DATE_TIME", None, "RELIGION"]
    assert DETECTOR.column_label("religion") is None


@pytest.mark.parametrize("header", ["account", "cell", "customer", "lat", "member", "zip"])
def test_a_column_whose_numbers_may_go_has_a_label(header):
    assert found(header, "51.50735" if header == "lat" else "91234567")
    assert DETECTOR.column_label(header) is not None


def test_an_ambiguous_header_counts_in_its_own_language_only():
    assert (column_label("CAP"), column_label("CAP", "it")) == (None, "POSTCODE")


def test_a_name_spreads_through_its_record_and_no_further():
    note = Cell("Ask Okafor, or r\u200beply to OKAFOR.", "note")
    with_name, without = DETECTOR.detect(
        [[Cell("Okafor", "surname"), note], [Cell("", "surname"), note]]
    )
    assert [note.text[s.start : s.end] for s in with_name[1]] == ["Okafor", "OKAFOR"]
    assert without == [[], []]


@pytest.mark.parametrize("column", [None, "v", "col3", "Unnamed: 0", "field_2", "7"])
def test_long_numbers_go_under_a_header_that_says_nothing(column):
    cells = ["4539578763621486", "536904399", "85031012345", "1709629964", "250000000", "88213"]
    found = Detector(Settings(model="none")).detect_texts(cells, column)
    assert [[span.label for span in spans] for spans in found] == [
        *(["CREDIT_CARD"], ["US_SSN"], ["ID"]),
        *([], [], []),
    ]


@pytest.mark.parametrize(
    ("column", "cell", "label"),
    [
        ("name", "Will Young", "PERSON"),
        ("created_by", "Will", "PERSON"),
        ("name", "Office Chair", None),
        ("owner", "Sales", None),
        ("cc_last4", "4242", "CREDIT_CARD"),
        ("Last four digits", "4242", "ID"),
    ],
)
def test_cells_that_look_ordinary(column, cell, label):
    (spans,) = Detector().detect_texts([cell], column)
    assert [span[:3] for span in spans] == ([(0, len(cell), label)] if label else [])
