"""Walks a batch in which short keys stand for texts that are too long to be held as strings."""

from collections.abc import Callable
from typing import Any, NamedTuple

from privkit.detection import long_texts
from privkit.long_text import LongText
from privkit.scrubbing.walking.fields import Field, Gathered


class WithLongTexts(NamedTuple):
    """The keys stay in `batch`. A text that changes is replaced in `texts`."""

    batch: Any
    texts: dict[str, LongText]


def open_long_texts(gathered: Gathered, texts: dict[str, LongText]) -> Callable[[], None]:
    """Put the texts in place of their keys. The result takes them out again, as edited."""

    def opened(field: Field, key: str) -> Any:
        # Only detecting and splicing can go through a text by slices.
        is_short = len(texts[key]) <= long_texts.WINDOW
        needs_string = is_short or field.place.label or gathered.skips_unreadable
        return str(texts[key]) if needs_string else texts[key]

    holders = {
        field: field.texts for field in gathered.fields if not texts.keys().isdisjoint(field.texts)
    }
    for field, keys in holders.items():
        field.texts = [opened(field, key) if key and key in texts else key for key in keys]

    def close() -> None:
        for field, keys in holders.items():
            field.texts = keys
            for at, key in enumerate(keys):
                if key and key in texts and at in field.edits:
                    new: str | LongText = field.edits.pop(at)
                    texts[key] = LongText([new]) if isinstance(new, str) else new

    return close
