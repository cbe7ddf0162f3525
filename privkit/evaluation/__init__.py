"""Measures a policy against text that the user has labelled."""

from typing import Any

from privkit.evaluation.gold import Gold, read_gold
from privkit.evaluation.scoring import Evaluation, score
from privkit.formats.options import ReadKeywords, read_options
from privkit.scrubbing import Scrubber

__all__ = ["Evaluation", "evaluate"]


def evaluate(gold: Gold, **options: Any) -> Evaluation:
    """Compare what `scrub` would remove with labelled spans, word by word.

    gold: a JSON Lines file, or its records: {"text", "spans": [{"start", "end", "label"}]}.
    options: those of `Scrubber`, and input_format, encoding, delimiter, header and sheet.
    """
    of_file = ReadKeywords.__annotations__.keys() & options.keys()
    reading = read_options({name: options.pop(name) for name in of_file})
    scrubber = Scrubber(**options)
    documents = read_gold(gold, reading)
    found = scrubber.detect([document.text for document in documents])
    settings = scrubber.policy.settings()
    return score(documents, found, removed={*settings.thresholds, *settings.deny})
