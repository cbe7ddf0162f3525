"""privkit's detector as a Presidio recognizer."""

from typing import Any

from presidio_analyzer import (
    AnalysisExplanation,
    AnalyzerEngine,
    EntityRecognizer,
    RecognizerRegistry,
    RecognizerResult,
)
from presidio_analyzer.nlp_engine import NoOpNlpEngine

from privkit.scrubbing.policy_file import PolicySource
from privkit.scrubbing.scrubber import Scrubber


class PrivkitRecognizer(EntityRecognizer):  # type: ignore[misc]
    """Finds the labels of a policy. `options` are those of `Scrubber`."""

    def __init__(self, policy: PolicySource = "default", **options: Any) -> None:
        if language := options.pop("supported_language", None):
            options["language"] = language
        self.scrubber = Scrubber(policy, **options)
        settings = self.scrubber.policy.settings()
        entities = {*settings.thresholds, *settings.deny, *(p.label for p in settings.patterns)}
        for recognizer in settings.recognizers:
            entities.update(getattr(recognizer, "supported_entities", ()))
        super().__init__(sorted(entities), supported_language=settings.language)

    def load(self) -> None:
        """The detector loads itself at the first text."""

    def analyze(
        self, text: str, entities: list[str] | None, nlp_artifacts: Any = None
    ) -> list[RecognizerResult]:
        detector = self.scrubber.detector
        if entities and not set(entities).issuperset(self.supported_entities):
            thresholds = detector.settings.thresholds
            wanted = set(entities).intersection(self.supported_entities)
            detector = detector.only({label: thresholds.get(label) for label in wanted})
        return [
            RecognizerResult(label, start, end, score, AnalysisExplanation(self.name, score))
            for start, end, label, score in detector.detect_texts([text])[0]
        ]


def analyzer_engine(policy: PolicySource = "default", **options: Any) -> AnalyzerEngine:
    """An `AnalyzerEngine` that runs privkit's detector alone, and so needs no spaCy model."""
    recognizer = PrivkitRecognizer(policy, **options)
    languages = [recognizer.supported_language]
    return AnalyzerEngine(
        registry=RecognizerRegistry([recognizer], supported_languages=languages),
        nlp_engine=NoOpNlpEngine([{"lang_code": languages[0], "model_name": ""}]),
        supported_languages=languages,
    )
