import base64
import gzip
import json
import random
import textwrap

import pytest

import privkit

NOTE = "Please refund the order to my card as soon as you can. Write to ana@example.com. " * 2
HEADER = "Content-Transfer-Encoding: base64\n\n"


def b64(raw):
    return base64.b64encode(raw).decode()


@pytest.mark.parametrize(
    "encoded",
    [
        b64(NOTE.encode()),
        base64.urlsafe_b64encode(f"??>>{NOTE}".encode()).decode().rstrip("="),
        base64.encodebytes(NOTE.encode()).decode().rstrip(),
        "\n ".join(textwrap.wrap(b64(NOTE.encode()), 74)),
        b64(NOTE.encode("utf-16-le")),
        b64(f"Grüße, {NOTE}".encode("latin-1")),
        b64(gzip.compress(NOTE.encode())),
        b64(b64(NOTE.encode()).encode()),
        b64(b"\x08\x96\x01\x12\xa4\x01" + NOTE.encode() + b"\x18\x00"),
        NOTE.encode().hex(),
    ],
    ids=[
        "plain",
        "url",
        "wrapped",
        "folded",
        "wide",
        "latin-1",
        "gzip",
        "twice",
        "protobuf",
        "hex",
    ],
)
def test_encoded_text_with_an_identifier_goes_whole(encoded):
    assert privkit.scrub(f"body:\n{encoded}\n\nend") == "body:\n<EMAIL_ADDRESS>\n\nend"
    as_json = privkit.scrub(json.dumps({"body": encoded}), policy="contact")
    assert json.loads(as_json) == {"body": "<EMAIL_ADDRESS>"}


def test_the_model_reads_encoded_text():
    assert privkit.scrub(b64(b"I spoke to Ana Voss about it")) == "<PERSON>"


@pytest.mark.parametrize(
    ("before", "raw"),
    [
        ("photo ", random.Random(0).randbytes(3000)),
        (HEADER, "Иван Петров просил перезвонить ему завтра".encode("koi8-r")),
        ("log ", gzip.compress(b"\0" * 10_000_000)),
    ],
    ids=["file", "unknown charset", "bomb"],
)
def test_what_cannot_be_read_goes(before, raw):
    text = f"{before}{base64.encodebytes(raw).decode()}\nend"
    assert privkit.scrub(text) == f"{before}<ATTACHMENT>\n\nend"


def test_keys_hashes_and_harmless_text_are_not_taken_for_identifiers():
    draw = random.Random(0)
    tokens = [b64(draw.randbytes(size)) for size in (12, 16, 32, 64, 512) for _ in range(40)]
    tokens += [draw.randbytes(size).hex() for size in (8, 16, 32) for _ in range(40)]
    tokens.append(b64(b"the parcel was late and the box was wet"))
    text = "".join(f"trace {token} done\n" for token in tokens)
    assert privkit.scrub(text, policy="contact") == text
    assert "<ATTACHMENT>" not in privkit.scrub(text)
