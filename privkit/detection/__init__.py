"""Text to spans."""

from privkit.detection.detector import Detector
from privkit.detection.headers import column_label
from privkit.detection.merging import merge
from privkit.detection.settings import LANGUAGES, CustomPattern, Settings
from privkit.detection.spans import Cell, Span
from privkit.detection.stretches import Stretch

__all__ = [
    "LANGUAGES",
    "Cell",
    "CustomPattern",
    "Detector",
    "Settings",
    "Span",
    "Stretch",
    "column_label",
    "merge",
]
