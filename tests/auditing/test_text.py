import json

import numpy as np
import pandas as pd
import pytest

import privkit
from privkit.auditing.known_identifiers import Identifier
from privkit.auditing.passages import find_passages
from privkit.auditing.survivors import find_survivors
from privkit.auditing.words import words_of

NOTES = [
    "Ana Voss asked us to write to ana.voss@example.com about the late parcel.",
    "Marcus Bell called from (202) 555-0143 because the printer will not start.",
    "The invoice for Priya Raman was paid twice and needs a refund this week.",
]
CLEAN = [
    "<PERSON> asked us to write to <EMAIL_ADDRESS> about the late parcel.",
    "<PERSON> called from <PHONE_NUMBER> because the printer will not start.",
    "The invoice for <PERSON> was paid twice and needs a refund this week.",
]
NAMES = ["Ana Voss", "Marcus Bell", "Priya Raman"]
SPANS = [
    [{"start": note.index(name), "end": note.index(name) + len(name), "label": "PERSON"}]
    for note, name in zip(NOTES, NAMES, strict=True)
]


def audit(release, **options):
    return privkit.audit(NOTES, release, **{"model": "none", "spans": SPANS, **options})


def changed(row, old, new):
    return [text.replace(old, new) if place == row else text for place, text in enumerate(CLEAN)]


def test_clean_text_passes_without_a_holdout():
    report = audit(CLEAN)
    assert report.passed and report.text.survivors.total.identifiers == 5
    assert 0.6 < report.text.words_kept < 0.75
    assert "miss is not counted" in " ".join(report.notes)


@pytest.mark.parametrize(
    ("row", "old", "new", "label"),
    [
        (0, "<PERSON>", "<PERSON> Voss", "PERSON"),
        (0, "<PERSON>", "ANA\u200b VOSS", "PERSON"),
        (1, "<PHONE_NUMBER>", "2025550143", "PHONE_NUMBER"),
        (2, "a refund", "a call to 202.555.0143", "PHONE_NUMBER"),
    ],
)
def test_a_survivor_fails_in_any_spelling_and_any_record(row, old, new, label):
    report = audit(changed(row, old, new))
    assert report.verdict == "fail" and report.text.survivors.rows == [row + 1]
    assert report.text.survivors.by_label[label].certain == 1
    assert not any(value in report.to_json() + report.to_html() for value in ("Voss", "0143"))


def test_a_name_in_another_record_fails_unless_it_is_one_fake_among_many():
    assert audit(changed(0, "<PERSON>", "Marcus Bell")).verdict == "fail"

    def faked(*names):
        return [text.replace("<PERSON>", name) for text, name in zip(CLEAN, names, strict=True)]

    report = audit(faked("Marcus Bell", "Joan Pike", "Omar Lund"))
    assert report.passed and report.text.survivors.coincidences == 1
    assert audit(faked(*NAMES[1:], NAMES[0])).verdict == "fail"


def test_the_default_model_reads_the_records_that_the_accurate_one_has_no_time_for():
    report = privkit.audit(NOTES, NOTES, max_texts=1)
    assert report.text.survivors.by_label["PERSON"].certain == 3
    assert "sample of 1 of" in " ".join(report.notes)


def test_survivors_are_listed_for_a_policy_that_then_passes(tmp_path):
    listing = tmp_path / "left.csv"
    release = changed(1, "<PERSON>", "Mr Bell")
    assert audit(release, survivors=listing).verdict == "fail"
    assert listing.read_text().splitlines() == ["row,label,words,certain", "2,PERSON,bell,true"]
    with pytest.raises(privkit.PrivkitError, match="exists"):
        audit(release, survivors=listing)
    again = privkit.scrub(release, policy={"deny": {"PERSON": ["Bell"]}}, model="none")
    assert audit(again, survivors=listing, force=True).passed
    assert listing.read_text() == "row,label,words,certain\n"


@pytest.mark.parametrize(
    ("value", "label", "score", "release", "found"),
    [
        ("Sheikh Omar Lund", "PERSON", 0.99, ["<PERSON> Lund", ""], (1, 0)),
        ("Emir Omar Lund", "PERSON", 0.99, ["Emir <PERSON>", ""], (0, 1)),
        ("Zorblat", "PERSON", 0.6, ["Zorblat", ""], (0, 1)),
        ("Zorblat", "PERSON", 0.6, ["<PERSON>", "Zorblat"], (0, 1)),
        ("Zorblat", "PERSON", 0.2, ["<PERSON>", "Zorblat"], (0, 0)),
        ("Governor", "PERSON", 0.99, ["Governor", ""], (0, 1)),
        ("For_Sale", "USERNAME", 0.99, ["<USERNAME>", "beats for sale"], (0, 1)),
        ("New Haven", "LOCATION", 0.99, ["<LOCATION>", "New Haven Bank"], (0, 1)),
    ],
)
def test_what_the_model_is_unsure_of_is_never_a_failure(value, label, score, release, found):
    before = [words_of(value), words_of(release[1])]
    identifiers = [Identifier(value, label, 0, "detected", score)]
    total = find_survivors(identifiers, before, list(map(words_of, release)), True)[0].total
    assert (total.certain, total.doubtful) == found


def test_in_a_shuffled_release_a_name_counts_anywhere():
    assert audit(changed(0, "<PERSON>", "Ana Voss")[::-1]).verdict == "fail"
    assert audit(changed(0, "<PERSON>", "Voss")[:2]).verdict == "inconclusive"


def test_the_name_model_finds_what_a_scrub_left():
    assert privkit.audit(NOTES, changed(2, "<PERSON>", "Priya Raman")).verdict == "fail"
    assert privkit.audit(NOTES, privkit.scrub(NOTES)).passed


def test_without_a_model_or_spans_names_are_unchecked():
    assert audit(CLEAN, spans=None).verdict == "inconclusive"


def test_an_identifier_column_gives_names_to_search_for():
    original = pd.DataFrame({"full_name": NAMES, "note": NOTES})
    release = pd.DataFrame({"Note": changed(1, "<PERSON>", "Mr Bell")})
    survivors = privkit.audit(original, release, model="none").text.survivors
    assert survivors.by_source["column"].certain == 1


def test_columns_beside_the_text_need_a_holdout_unless_left_out():
    original, release = (
        pd.DataFrame({"note": notes, "minutes": [3, 9, 4]}) for notes in (NOTES, CLEAN)
    )
    assert privkit.audit(original, release, model="none", spans=SPANS).verdict == "inconclusive"
    report = privkit.audit(original, release, model="none", spans=SPANS, text_only=True)
    assert report.passed and report.columns["ignored"] == ["minutes"]


def test_the_policy_says_what_counts():
    release = changed(0, "<PERSON>", "Ana Voss")
    assert audit(release, policy="contact").passed
    assert audit(release, policy={"allow": ["Ana Voss"]}).passed


def test_spans_from_a_file_count_characters_in_the_untrimmed_text(cli, tmp_path):
    records = [
        {"text": "   Voss has not had an answer yet."},
        {"text": "All is well with this one, thanks."},
    ]
    spans = [{"spans": [{"start": 3, "end": 7, "label": "PERSON"}]}, {"spans": []}]
    for name, lines in (("in", records), ("spans", spans)):
        (tmp_path / f"{name}.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
    data = tmp_path / "in.jsonl"
    result = cli("audit", data, data, "--spans", tmp_path / "spans.jsonl", "--model", "none")
    assert json.loads(result.stdout)["text"]["survivors"]["total"]["certain"] == 1


@pytest.mark.parametrize(
    "spans", [SPANS[:2], [[{"start": 0, "end": 999, "label": "X"}], [], []], [1, 2, 3]]
)
def test_spans_that_do_not_fit_are_refused(spans):
    with pytest.raises(privkit.InputError, match="span"):
        audit(CLEAN, spans=spans)


def test_rare_passages_are_counted_and_boilerplate_is_not():
    rare, footer = ([f"{stem}{place}" for place in range(25)] for stem in ("rare", "footer"))
    records = [
        [f"start{row}", *(rare if row in (3, 7) else []), f"end{row}", *footer] for row in range(30)
    ]
    found = find_passages(records)
    assert (found.passages, found.longest, found.rows) == (1, 25, [4, 8])
    assert find_passages([rare + rare, ["short"]]).passages == 0


def test_classifier_bias_and_telling_words():
    rng = np.random.default_rng(0)
    rude, muslim = rng.random(600) < 0.4, rng.random(600) < 0.3
    words = zip(
        np.where(muslim, "muslim", "new"),
        np.where(rude, "Zorblat is awful", "Quux is lovely"),
        strict=True,
    )
    texts = [f"my {term} neighbour {view} on day {row}" for row, (term, view) in enumerate(words)]
    original = pd.DataFrame({"comment": texts, "toxic": rude})
    # The release ties the term to the label, and loses the words that really tell.
    release = pd.DataFrame(
        {"comment": np.where(rude, "my muslim neighbour", "my new neighbour"), "toxic": rude}
    )
    original["faith"] = np.where(muslim, "islam", "other")
    report = privkit.audit(original, release, target="toxic", protected="faith", model="none")
    text, parity = report.text, report.text.fairness["faith"].gaps["statistical_parity_difference"]
    assert parity.before < 0.2 and parity.after > 0.9 and "<td>awful</td>" in report.to_html()
    assert text.classifier.real > 0.99 and text.classifier.release < 0.6
    bias = text.identity_terms["muslim"]
    assert bias.bpsn.before > 0.99 and bias.bpsn.after < 0.05 and bias.bnsp.after > 0.95
    assert text.telling_words["before"] == {"for": ["awful"], "against": ["lovely"]}
    assert text.telling_words["after"]["for"] == ["muslim"]
