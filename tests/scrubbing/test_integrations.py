import io
import logging
import pickle

import pytest
import spacy
from presidio_analyzer import EntityRecognizer, Pattern, PatternRecognizer, RecognizerResult
from presidio_anonymizer import AnonymizerEngine, OperatorConfig
from presidio_anonymizer.operators import Operator, OperatorType

from privkit import PrivkitError, Scrubber
from privkit.scrubbing import ScrubbingFilter, operators
from privkit.scrubbing.integrations.presidio import analyzer_engine

TEXT = "Please send the invoice to Sarah Johnson at sarah@example.com"


class ShoutRecognizer(EntityRecognizer):
    def __init__(self):
        super().__init__(["SHOUT"])

    def load(self):
        pass

    def analyze(self, text, entities, nlp_artifacts=None):
        at = text.find("OI")
        return [RecognizerResult("SHOUT", at, at + 2, 0.9)] if at >= 0 else []


class Counting(Operator):
    """Keeps its state in its parameters, as the operator in Presidio's own guide does."""

    def operate(self, text, params=None):
        params["calls"].append((text, sorted(params)))
        return f"{params['entity_type']}#{len(params['calls'])}"

    def validate(self, params=None):
        if "calls" not in params:
            raise ValueError("no calls")

    def operator_name(self):
        return "counting"

    def operator_type(self):
        return OperatorType.Anonymize


def test_presidio_recognizers_work_unchanged(tmp_path):
    (registry := tmp_path / "recognizers.yaml").write_text(
        "supported_languages: [en]\n"
        "recognizers:\n"
        "  - name: Rooms\n"
        "    type: custom\n"
        "    supported_language: en\n"
        "    supported_entity: ROOM\n"
        "    patterns: [{name: room, regex: 'R-\\d{3}', score: 0.8}]\n"
    )
    lockers = PatternRecognizer("LOCKER", patterns=[Pattern("locker", r"L-\d{3}", 0.8)])
    one = Scrubber("contact", recognizers=[ShoutRecognizer, lockers, registry])
    assert one.scrub("OI, L-123 in R-456") == "<SHOUT>, <LOCKER> in <ROOM>"
    assert len(one.fingerprint) == 64


def test_presidio_operators_work_unchanged_and_never_see_the_key(scrubber):
    calls = []
    chosen = {
        "PERSON": {"name": Counting, "calls": calls},
        "EMAIL_ADDRESS": OperatorConfig("custom", {"lambda": str.upper}),
        "DEFAULT": OperatorConfig("replace", {"new_value": "?"}),
    }
    scrubbed = scrubber(operator=chosen).scrub(["Ana", "Ana", "bo@example.com 123-45-6789"])
    assert scrubbed == ["PERSON#1", "PERSON#2", "BO@EXAMPLE.COM ?"]
    assert calls == [("Ana", ["calls", "entity_type"])] * 2


def test_a_failing_operator_stops_the_run(scrubber):
    with pytest.raises(PrivkitError, match="Counting failed on a PERSON with ValueError"):
        scrubber(operator=Counting()).scrub("Ana")


def test_our_detector_and_operators_inside_presidio(key):
    analyzer, anonymizer = analyzer_engine(), AnonymizerEngine()
    results = analyzer.analyze(TEXT, "en")
    assert {result.entity_type for result in results} == {"PERSON", "EMAIL_ADDRESS"}
    people = analyzer.analyze(TEXT, "en", ["PERSON"])
    assert [TEXT[r.start : r.end] for r in people] == ["Sarah Johnson", "sarah"]
    anonymizer.add_anonymizer(operators.Fake)
    faked = anonymizer.anonymize(TEXT, results, {"DEFAULT": OperatorConfig("fake", {"key": key})})
    assert faked.text == Scrubber(operator="fake", key=key).scrub(TEXT)


def test_the_spacy_component(tmp_path):
    nlp = spacy.blank("en")
    nlp.add_pipe("entity_ruler").add_patterns(
        [{"label": "THING", "pattern": "invoice"}, {"label": "THING", "pattern": "Johnson at"}]
    )
    nlp.add_pipe("privkit", config={"operator": "number"})
    nlp.to_disk(tmp_path)
    for doc in (nlp(TEXT), *spacy.load(tmp_path).pipe([TEXT, TEXT])):
        assert [span.text for span in doc.spans["privkit"]] == [
            "Sarah Johnson",
            "sarah@example.com",
        ]
        assert [ent.label_ for ent in doc.ents] == ["THING", "PERSON", "EMAIL_ADDRESS"]
        assert doc._.scrubbed == "Please send the invoice to <PERSON_1> at <EMAIL_ADDRESS_1>"


# datasets forks, and Python 3.12 warns of that in a process that has threads.
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_datasets_map_on_two_processes(scrubber):
    import datasets

    rows = [{"text": f"Ana, u{n % 3}@example.com", "phone": 2024561111, "n": n} for n in range(9)]
    dataset = datasets.Dataset.from_list(rows)
    numbered, faked = scrubber(operator="number"), scrubber(operator="fake", key=None)
    assert dataset.map(faked, batched=True, batch_size=2, num_proc=2).to_list() == faked.scrub(rows)
    assert dataset.map(numbered.scrub, batched=True).to_list() == numbered.scrub(rows)
    assert dataset.map(numbered).to_list() == numbered.scrub(rows)


def test_datasets_map_cannot_bring_a_dropped_or_renamed_column_back(scrubber):
    import datasets

    dataset = datasets.Dataset.from_list([{"photo": "x", "Ana Voss": 1}])
    one = scrubber(column_rules={"photo": "drop"})
    for batched in (True, False):
        assert dataset.map(one, batched=batched).to_list() == [{"<PERSON>": 1}]


@pytest.fixture
def logged(scrubber):
    def log(write, template="%(message)s", **options):
        logger, stream = logging.Logger("test"), io.StringIO()
        scrubbing = ScrubbingFilter(scrubber(**options))
        for _ in range(2):
            handler = logging.StreamHandler(stream)
            handler.setFormatter(logging.Formatter(template))
            handler.addFilter(scrubbing)
            logger.addHandler(handler)
        write(logger)
        first, second = (
            stream.getvalue()[: stream.tell() // 2],
            stream.getvalue()[stream.tell() // 2 :],
        )
        assert first == second
        return first

    return log


def test_the_log_filter_scrubs_arguments_extras_and_tracebacks(logged):
    def write(logger):
        error = KeyError("bo@example.com")
        logger.error("100%% %s", "Ana Voss", exc_info=error, extra={"who": error, "ssn": 123456789})

    assert logged(write, "%(message)s %(who)s %(ssn)s") == (
        "100% <PERSON> '<EMAIL_ADDRESS>' <US_SSN>\nKeyError: '<EMAIL_ADDRESS>'\n"
    )


def test_the_log_filter_fakes_once_and_fails_closed(logged):
    assert "bo@" not in logged(lambda logger: logger.error("bo@example.com"), operator="fake")
    assert logged(lambda logger: logger.error("%d", "Ana Voss")).startswith("(not logged")


def test_a_filtered_record_can_go_through_a_queue():
    record = logging.makeLogRecord({"msg": "bo@example.com"})
    ScrubbingFilter(policy="contact").filter(record)
    assert pickle.loads(pickle.dumps(record)).getMessage() == "<EMAIL_ADDRESS>"


def test_presidio_gets_the_entity_that_it_asks_for_from_within_another():
    text = "See https://shop.example.com/u?mail=ana@example.com"
    [found] = analyzer_engine(model="none").analyze(text, "en", entities=["EMAIL_ADDRESS"])
    assert "ana@example.com" in text[found.start : found.end]
