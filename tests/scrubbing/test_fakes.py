import hashlib
import ipaddress
import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from privkit import PrivkitError
from privkit.detection import labels
from privkit.scrubbing import unrelated_fakes
from privkit.scrubbing.fakes import fake
from privkit.scrubbing.fakes.pools import POOL_FILE, pools
from privkit.scrubbing.fakes.words import words_for


def shape(text):
    return re.sub("[0-9]", "9", re.sub("[A-Z]", "A", re.sub("[a-z]", "a", text)))


def test_one_person_stays_one_person(replaced):
    full, formal, first, typed = replaced(
        "fake", "PERSON", "Ana Voss", "Ms VOSS", "Ana", "ana voss's"
    )
    given_name, surname = full.split()
    assert (formal, first, typed) == (f"Ms {surname.upper()}", given_name, f"{full.lower()}'s")
    email = replaced("fake", "EMAIL_ADDRESS", "ana.voss@acme.com")
    assert re.fullmatch(rf"{given_name}\.{surname}@\w+\.example\.(com|net|org)".lower(), email)


def test_a_keys_fakes_never_change(replaced, samples):
    for label, value, expected in json.loads((samples / "fakes-1.json").read_text("utf-8")):
        assert replaced("fake", label, value) == expected


def test_the_released_pool_is_never_edited():
    content = json.dumps(json.loads(POOL_FILE.read_bytes())).encode()
    assert hashlib.sha256(content).hexdigest().startswith("e16c190cd6e6c45e949a67b8")


def test_a_newer_pool_is_refused(tmp_path):
    (path := tmp_path / "pools.json").write_text('{"version": 2}')
    with pytest.raises(PrivkitError, match="newer privkit"):
        pools(path)


def test_another_key_gives_other_fakes(replaced):
    assert replaced("fake", "PERSON", "Ana Voss") != replaced(
        "fake", "PERSON", "Ana Voss", key=b"another key of 16+"
    )


def test_no_two_known_names_or_serial_numbers_merge(key):
    words = words_for(key.secret)
    for label, values in [
        ("PERSON", list(pools().names)),
        ("ID", [f"{n:04}" for n in range(3000)]),
    ]:
        fakes = [fake(words, label, value) for value in values]
        assert None not in fakes
        assert len(set(fakes)) == len(values)


@given(
    st.sampled_from(sorted(labels.ALL)), st.text(min_size=1) | st.text("0123 -+./:@aZ", min_size=1)
)
def test_any_text_under_any_label_gets_something_else(key, label, text):
    assert fake(words_for(key.secret), label, text) != text


@pytest.mark.parametrize("label", ["PERSON", "ADDRESS", "USERNAME", "ID", "URL", "ORGANIZATION"])
def test_no_letter_of_another_script_is_left(replaced, label):
    assert replaced("fake", label, "राहुल 王伟 Иван ٣٤").isascii()


def test_addresses_keep_their_form_and_share_their_town(replaced):
    town = replaced("fake", "LOCATION", "Springfield")
    address = replaced("fake", "ADDRESS", "12 Court Street, Apt 4B, Springfield, IL 62704")
    assert re.fullmatch(
        rf"\d\d (?!Court)\w+ Street, Apt \d[A-Z], {town}, (?!IL)\w\w \d{{5}}", address
    )


@pytest.mark.parametrize(
    ("spellings", "reserved"),
    [
        (["(202) 456-1111", "+1 202.456.1111"], r"[2-9]\d\d55501\d\d"),
        (["07911 123456", "+44 (0)7911 123456", "0044 7911 123456"], r"7700900\d{3}"),
    ],
)
def test_phones_are_fictional_and_keep_their_format(replaced, spellings, reserved):
    fakes = replaced("fake", "PHONE_NUMBER", *spellings)
    assert list(map(shape, fakes)) == list(map(shape, spellings))
    [national] = {re.sub(r"\D", "", number)[-10:] for number in fakes}
    assert re.fullmatch(reserved, national)


def test_phones_can_be_kept_apart_instead(replaced):
    numbers = [f"+44 7911 12{n:04}" for n in range(200)]
    fakes = replaced({"name": "fake", "distinct_phones": True}, "PHONE_NUMBER", *numbers)
    assert len({number for number in fakes if number.startswith("+44 ")}) == len(numbers)


def test_network_addresses_and_ssns_are_never_anyones(replaced):
    v4, v6 = map(ipaddress.ip_address, replaced("fake", "IP_ADDRESS", "8.8.8.8", "2a00:1450::1"))
    assert v4.is_reserved
    assert v6 in ipaddress.ip_network("2001:db8::/32")
    assert re.fullmatch(r"9\d\d-[0-4]\d-\d{4}", replaced("fake", "US_SSN", "123-45-6789"))


@pytest.mark.parametrize(
    ("label", "recognizer", "value"),
    [
        ("CREDIT_CARD", "CreditCardRecognizer", "4012 8888 8888 1881"),
        ("CREDIT_CARD", "CreditCardRecognizer", "378282246310005"),
        ("IBAN_CODE", "IbanRecognizer", "GB82 WEST 1234 5698 7654 32"),
        ("UK_NHS", "NhsRecognizer", "401 023 2137"),
        ("ABA_ROUTING_NUMBER", "AbaRoutingRecognizer", "121000358"),
        ("AU_TFN", "AuTfnRecognizer", "876 543 210"),
        ("ES_NIF", "EsNifRecognizer", "55555555K"),
        ("ES_NIE", "EsNieRecognizer", "Z8078221M"),
        ("FI_PERSONAL_IDENTITY_CODE", "FiPersonalIdentityCodeRecognizer", "131052-308T"),
        ("IT_FISCAL_CODE", "ItFiscalCodeRecognizer", "RSSMRA85T10A562S"),
        ("PL_PESEL", "PlPeselRecognizer", "44051401359"),
        ("US_NPI", "UsNpiRecognizer", "1234567893"),
    ],
)
def test_check_digits_satisfy_presidio(label, recognizer, value):
    from presidio_analyzer import predefined_recognizers

    is_valid = getattr(predefined_recognizers, recognizer)().validate_result
    assert is_valid(value)
    for seed in range(10):
        made = fake(words_for(bytes([seed]) * 16), label, value)
        assert is_valid(made)
        assert shape(made) == shape(value)


def test_special_categories_get_no_invented_fact(replaced):
    assert replaced("fake", "HEALTH", "diabetes") == "<HEALTH>"


def test_unrelated_fakes_depend_on_the_seed_alone():
    for label in sorted(labels.DEFAULT_POLICY - {labels.ATTACHMENT}):
        assert not any("<" in made for made in unrelated_fakes(label, 2, seed=1))
    names = unrelated_fakes("PERSON", 100, seed=1)
    assert names == unrelated_fakes("PERSON", 100, seed=1) != unrelated_fakes("PERSON", 100, seed=2)
    assert len(set(names)) > 95
    assert all(name.isalpha() for name in unrelated_fakes("PERSON", 20, part="first"))
