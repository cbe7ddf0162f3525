import random

import pytest

import privkit

VALUES = ["415-555-0132", "4111 1111 1111 1111", "ana.voss@example.com", "536-90-4399"]
WRAPPERS = [
    ("<b>", "</b>"),
    ('<span class="hit" style="color: red">', "</span>"),
    ("<a href='#top'><em>", "</em></a>"),
    ("[b]", "[/b]"),
    ("<wbr>", ""),
    ("<!-- x -->", ""),
]


@pytest.mark.parametrize("policy", ["default", "contact"])
def test_markup_at_any_place_in_an_identifier_hides_none_of_it(policy):
    rng, scrubber = random.Random(0), privkit.Scrubber(policy=policy)
    for _ in range(300):
        value, (opening, closing) = rng.choice(VALUES), rng.choice(WRAPPERS)
        start, end = sorted(rng.sample(range(len(value) + 1), 2))
        parts = ["Use ", value[:start], opening, value[start:end], closing, value[end:], " now."]
        text = "".join(parts)
        masked = {at for span in scrubber.detect(text) for at in range(span.start, span.end)}
        for index in (1, 3, 5):
            places = enumerate(parts[index], len("".join(parts[:index])))
            assert all(at in masked for at, sign in places if sign.isalnum()), text


@pytest.mark.parametrize(
    ("text", "scrubbed"),
    [
        (r"tel 415\-555\-0132, bob\.lee@example\.com", "tel <PHONE_NUMBER>, <EMAIL_ADDRESS>"),
        ("| **Password** | sunflower |\n", "| **Password** | <SECRET> |\n"),
        ("> > or call (415)\n> > 555-0132 today", "> > or call <PHONE_NUMBER> today"),
        ("# phone +48 601\n# 234 567\n", "# phone <PHONE_NUMBER>\n"),
        ("It arrived in time. Mar-\ngaret signed.", "It arrived in time. <PERSON> signed."),
        ("J O H N   S M I T H\nEngineer", "<PERSON>   <PERSON>\nEngineer"),
        ("on 3<sup>rd</sup> March 1980.", "on <DATE_TIME>."),
        ("<b>Marta</b> <b>Kowalczyk</b> wrote", "<b><PERSON></b> <b><PERSON></b> wrote"),
        ("<a>ana@example.com</a><a>Reply</a>", "<a><EMAIL_ADDRESS></a><a>Reply</a>"),
        ("See /data/john_smith_resume.docx", "See /data/<PERSON>_resume.docx"),
        ("cv-priya-raman.pdf is attached", "cv-<PERSON>.pdf is attached"),
        (r"\textbf{Anna Lindqvist} wrote", r"\textbf{<PERSON>} wrote"),
    ],
)
def test_what_a_reader_sees_goes(text, scrubbed):
    assert privkit.scrub(text) == scrubbed


@pytest.mark.parametrize(
    "text",
    [
        "x = 415**555 - 132**2",
        "IMG_2041.jpg, annual_report_2023.pdf and q3-sales-summary.xlsx",
        "C O N T E N T S",
        "The Govern-\nment said so.",
        '<td style="padding:4px;border:1px solid #ccc;font-family:Georgia">Total</td>',
    ],
)
def test_harmless_markup_stays(text):
    assert privkit.scrub(text) == text


def test_markup_is_found_anywhere_in_a_long_text():
    filler = "Nothing to see in this line.\n" * 100
    text = filler.join(["", "Call <b>415</b>-555-0132.\n", "Mail bob\\.lee@example\\.com\n", ""])
    expected = ["", "Call <b><PHONE_NUMBER>.\n", "Mail <EMAIL_ADDRESS>\n", ""]
    assert privkit.scrub(text) == filler.join(expected)


def test_a_style_excuses_nothing_beside_it():
    text = '<p style="color:red" title="Photo by Ana Voss">Ingrid Solheim wrote this.</p>'
    expected = '<p style="color:red" title="Photo by <PERSON>"><PERSON> wrote this.</p>'
    assert privkit.scrub(text) == expected


@pytest.mark.parametrize("operator", ["fake", "mask", "hash", "generalize"])
def test_no_operator_gives_back_a_split_value(operator):
    text = "Call <b>415</b>-867-<i>5309</i>, born <b>March</b> 23, 1980."
    scrubbed = privkit.scrub(text, operator=operator, key=b"k" * 32)
    assert "5309" not in scrubbed
    assert "March</b> 23, 1980" not in scrubbed
