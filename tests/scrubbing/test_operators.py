import datetime
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from privkit import InputError, Scrubber, UsageError

TEXT = "Ana Voss: ana@example.com"


@pytest.mark.parametrize(
    ("operator", "expected"),
    [
        ("label", "<PERSON>: <EMAIL_ADDRESS>"),
        ("redact", ": "),
        ("keep", TEXT),
        ("mask", "********: ***************"),
        ({"name": "label", "new_value": "[x]"}, "[x]: [x]"),
        ({"name": "mask", "keep_last": 8, "masking_char": "#"}, "########: #######mple.com"),
        ({"name": "mask", "chars_to_mask": 2, "from_end": True}, "Ana Vo**: ana@example.c**"),
        ({"PERSON": "redact"}, ": <EMAIL_ADDRESS>"),
        ({"PERSON": "keep", "DEFAULT": "number"}, "Ana Voss: <EMAIL_ADDRESS_1>"),
    ],
)
def test_plain_operators(scrubber, operator, expected):
    assert scrubber(operator=operator).scrub(TEXT) == expected


def test_a_kept_label_does_not_shelter_what_is_within_it(scrubber):
    scrubbed = scrubber(operator={"URL": "keep"}).scrub(
        "see https://example.com/?to=bo@example.com"
    )
    assert scrubbed.startswith("see https://example.com/")
    assert "bo@" not in scrubbed


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"operator": "fkae"}, "did you mean 'fake'"),
        ({"operator": {"PERSN": "fake"}}, "did you mean 'PERSON'"),
        ({"operator": {"name": "mask", "keep_lsat": 4}}, "did you mean 'keep_last'"),
        ({"operator": {"name": "mask", "keep_last": -1}}, "must be a whole number"),
        ({"operator": "hash"}, "needs a key"),
        ({"operator": "encrypt"}, "needs a key"),
        ({"operator": "shift"}, "--subject"),
        ({"operator": 3}, "not an operator"),
    ],
)
def test_bad_options_are_refused_before_any_text(options, message):
    with pytest.raises(UsageError, match=message):
        Scrubber(**options)


def test_numbers_follow_a_person_through_a_record_and_start_again_in_the_next(scrubber):
    records = [
        {"a": "Ana met Ben Okoro.", "b": ["ANA VOSS, Okoro, Voss"]},
        {"b": ["Okoro"], "a": "Ana"},
    ]
    assert scrubber(operator="number").scrub(records) == [
        {"a": "<PERSON_1> met <PERSON_2>.", "b": ["<PERSON_1>, <PERSON_2>, <PERSON_1>"]},
        {"b": ["<PERSON_1>"], "a": "<PERSON_2>"},
    ]


def test_a_shared_surname_joins_no_two_people(scrubber):
    family = scrubber(operator="number", deny={"PERSON": ["Ana Voss", "Ben Voss", "Voss"]})
    assert family.scrub("Ana Voss; Ben Voss; Voss") == "<PERSON_1>; <PERSON_2>; <PERSON_3>"


def test_hashes_join_across_labels_and_spellings_under_one_key(replaced):
    ssn = replaced("hash", "US_SSN", "123-45-6789")
    assert re.fullmatch("<h1:[0-9a-f]{24}>", ssn)
    assert ssn == replaced("hash", "ID", 123456789)
    assert ssn != replaced("hash", "US_SSN", "123-45-6789", key=b"another key of 16+")
    assert len(set(replaced("hash", "PERSON", "Ana Voss", "ANA  VO\u200bSS"))) == 1
    assert len(set(replaced("hash", "ID", "1.11.1.1", "11.1.1.1", "a1B", "A1b"))) == 4


@pytest.mark.parametrize(
    ("label", "value", "expected"),
    [
        ("DATE_TIME", "4th of March 1984", "1984"),
        ("DATE_TIME", "2020-03-04T10:00:00Z", "2020"),
        ("DATE_TIME", "March 4", "<DATE_TIME>"),
        ("AGE", "34", "30-39"),
        ("AGE", "104", "90+"),
        ("AGE", "ninety", "<AGE>"),
        ("POSTCODE", "62704-1234", "627**"),
        ("POSTCODE", "03601", "000**"),
        ("POSTCODE", 2139, "21**"),
        ("UK_POSTCODE", "SW1A 2AA", "SW1A"),
        ("CA_POSTAL_CODE", "K1A 0B1", "K1A"),
        ("PERSON", "Ana", "<PERSON>"),
    ],
)
def test_generalize(replaced, label, value, expected):
    assert replaced("generalize", label, value) == expected


def test_hipaa_keeps_only_what_safe_harbor_allows(scrubber):
    year = datetime.date.today().year
    records = [
        {"date_of_birth": f"{year - 89}-02-03", "zip": "62704", "age": "89"},
        {"date_of_birth": f"{year - 90}-02-03", "zip": "03601", "age": "90"},
    ]
    assert scrubber("hipaa").scrub(records) == [
        {"date_of_birth": str(year - 89), "zip": "627**", "age": "89"},
        {"date_of_birth": "<DATE_TIME>", "zip": "000**", "age": "90+"},
    ]


@pytest.fixture(scope="module")
def shifted(scrubber):
    def shift(who, *dates, **options):
        rules = {"who": "drop", "when": "DATE_TIME"}
        one = scrubber(operator="shift", subject="who", column_rules=rules, **options)
        return one.scrub({"when": list(dates), "who": who})["when"]

    return shift


SPELLINGS = ["%Y-%m-%d", "%m/%d/%Y", "%Y%m%d", "%d-%b-%y", "%Y-%m-%dT08:30:00+01:00"]


@given(st.dates(datetime.date(1972, 1, 1), datetime.date(2060, 1, 1)), st.integers(0, 99))
def test_shift_keeps_a_persons_intervals_in_every_spelling(shifted, date, who):
    start = datetime.date(2000, 1, 1)
    offset = datetime.date.fromisoformat(shifted(who, str(start))[0]) - start
    assert 0 < abs(offset.days) <= 364
    spellings = [s for s in SPELLINGS if date.month != 5 or "%b" not in s]  # May is not short.
    moved = shifted(str(who), *map(date.strftime, spellings), date_order="mdy")
    assert moved == list(map((date + offset).strftime, spellings))
    assert shifted(who, f"{date:%d.%m.%Y}") == [f"{date + offset:%d.%m.%Y}"]


def test_shift_rewrites_names_weekdays_and_ordinals(shifted):
    dates = ["2020-03-21", "Saturday, MARCH 21ST, 2020", "21 de marzo de 2020", "last spring"]
    assert shifted("p1", *dates) == [
        "2020-03-18",
        "Wednesday, MARCH 18TH, 2020",
        "18 de marzo de 2020",
        "<DATE_TIME>",
    ]


def test_shift_differs_by_person_and_hides_dates_of_nobody(shifted):
    assert len({shifted(who, "2020-03-04")[0] for who in range(20)}) > 15
    assert shifted("", "2020-03-04") == ["<DATE_TIME>"]


def test_shift_does_not_guess_when_the_day_may_be_first(shifted):
    for date in ("03/04/2020", "4/4/20"):
        with pytest.raises(InputError, match=r"column 'when.*--date-order"):
            shifted("p1", date)
    _, slashed, iso = shifted("p1", "25/12/2020", "03/04/2020", "2020-04-03", date_order="dmy")
    assert slashed.split("/")[::-1] == iso.split("-")


@pytest.mark.parametrize("order", [None, "dmy"])
def test_a_day_first_date_gets_the_fake_of_its_day(scrubber, order):
    dates = [f"{day:02}/{month:02}/2020" for day in range(1, 29) for month in range(1, 13)]
    faker = scrubber(operator="fake", date_order=order)
    fakes = faker.scrub({"date_of_birth": dates})
    for date, fake in zip(dates, fakes["date_of_birth"], strict=True):
        day = datetime.datetime.strptime(date, "%d/%m/%Y").date()
        new = datetime.datetime.strptime(fake, "%d/%m/%Y").date()
        if order or day.day != day.month:
            assert faker.scrub({"dob": str(day)}) == {"dob": str(new)}


def test_shift_needs_its_subject_column(scrubber):
    with pytest.raises(InputError, match="unknown column 'who'"):
        scrubber(operator="shift", subject="who").scrub([{"when": "2020-03-04"}])
