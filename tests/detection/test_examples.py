"""Texts in examples/, one a line, as the patterns alone must scrub them, or in with_model/ the
default detector.

⟦...⟧ must go, under a label if it starts with LABEL|. ⟨...⟩ may go. All else must stay.
⏎ is a line break, and ¦ is nothing: it keeps scanners from taking a made-up key for a real one.
"""

import json
import re
from pathlib import Path

import pytest

from privkit.detection import Detector, Settings

MARK = re.compile(r"⟦(?:([A-Z_]{3,})\|)?(.*?)⟧|⟨(.*?)⟩|([^⟦⟨]+)", re.DOTALL)
FILES = sorted(Path(__file__).with_name("examples").glob("*.txt"))
DETECTOR = Detector(Settings(model="none"))


def lines_of(path):
    lines = path.read_text("utf-8").splitlines()
    return [line.replace("⏎", "\n").replace("¦", "") for line in lines if not line.startswith("# ")]


def faults(line, detector=DETECTOR):
    parts = MARK.findall(line)
    text = "".join(gone or free or kept for _, gone, free, kept in parts)
    (spans,) = detector.detect_texts([text])
    masked = {n: span.label for span in spans for n in range(span.start, span.end)}
    found, start = [], 0
    for label, gone, free, kept in parts:
        places = range(start, start := start + len(gone or free or kept))
        if gone and any(text[n].isalnum() and n not in masked for n in places):
            found.append(f"left {gone!r}")
        elif label and {masked[n] for n in places if n in masked} != {label}:
            found.append(f"{gone!r} is {masked.get(places[0])}, not {label}")
        elif kept and (ruined := [n for n in places if n in masked and text[n] not in ", "]):
            found.append(f"took {''.join(text[n] for n in ruined)!r} for {masked[ruined[0]]}")
    return found


def left_in_json(line):
    """What survives when the text is escaped as a JSON string, which must stay valid."""
    parts = MARK.findall(line)
    escaped = json.dumps({"text": "".join(gone or free or kept for _, gone, free, kept in parts)})
    (spans,) = DETECTOR.detect_texts([escaped])
    for span in reversed(spans):
        escaped = f"{escaped[: span.start]}█{escaped[span.end :]}"
    left = json.loads(escaped)["text"]
    others = " ".join(free or kept for _, _, free, kept in parts)
    return [gone for _, gone, _, _ in parts if gone and gone in left and gone not in others]


@pytest.mark.parametrize("check", [faults, left_in_json])
@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_examples(path, check):
    assert {line: found for line in lines_of(path) if (found := check(line))} == {}


@pytest.mark.parametrize("name", ["namesakes", "other_scripts"])
def test_examples_with_the_model(name):
    lines, detector = lines_of(FILES[0].with_name("with_model") / f"{name}.txt"), Detector()
    assert {line: found for line in lines if (found := faults(line, detector))} == {}
