"""Replaces spans with what their labels' operators give."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import compress, groupby
from operator import itemgetter
from typing import cast

from privkit.detection import Span, long_texts
from privkit.detection.stretches import stretches
from privkit.errors import InputError, PrivkitError
from privkit.long_text import LongText
from privkit.scrubbing.keys import Key
from privkit.scrubbing.operators import Choice, Encrypt, Operator, Record
from privkit.scrubbing.policy import Policy
from privkit.scrubbing.tokens import LOOKALIKE
from privkit.scrubbing.walking.fields import Field

Replace = Callable[[str, Record], str]
#: Rewrites one text of a record, given its spans.
Splice = Callable[[str, Sequence[Span], Record], str]

_REMEMBERED = 50_000
_LONGEST_REMEMBERED = 100


class Rewriter:
    """A policy's operators, ready to call. It holds no state that changes a result."""

    def __init__(self, policy: Policy, key: Key | None) -> None:
        self.policy = policy
        self.key = key
        #: Each text can be rewritten alone, so equal texts need rewriting only once.
        self.is_pure = all(c.built_in and not c.operator.reads_record for c in policy.choices)
        self._replace: dict[str, Replace] = {}

    def splice(self, text: str, spans: Sequence[Span], record: Record) -> str:
        if len(text) <= long_texts.WINDOW:
            return self._splice(text, spans, record)
        parts = (self._splice(part.text, part.spans, record) for part in stretches(text, spans))
        return cast(str, LongText(parts)) if isinstance(text, LongText) else "".join(parts)

    def _splice(self, text: str, spans: Sequence[Span], record: Record) -> str:
        pieces: list[str] = []
        done = 0
        for start, end, label, _ in spans:
            replace = self._replace.get(label) or self.replacer(label)
            pieces += text[done:start], replace(text[start:end], record)
            done = end
        pieces.append(text[done:])
        return "".join(pieces)

    def replacer(self, label: str) -> Replace:
        if label not in self._replace:
            choice = Choice(Encrypt()) if label == LOOKALIKE else self.policy.choice_for(label)
            self._replace[label] = _bound(choice, label, self.params(label))
        return self._replace[label]

    def params(self, label: str) -> dict[str, object]:
        """What a built-in operator is told besides the text."""
        return {
            **self.policy.choice_for(label).options,
            "entity_type": label,
            "key": self.key,
            "date_order": self.policy.date_order,
            "language": self.policy.detection.language,
        }

    def rewrite(self, fields: Sequence[Field], subjects: Mapping[int, str]) -> None:
        if not self.is_pure:
            rewrite_in_order(fields, subjects, self.splice)
            return
        record = Record()
        for field in fields:
            known: dict[str, tuple[Sequence[Span], str]] = {}
            edits = field.edits
            for at, text, spans in hits(field):
                entry = known.get(text)
                if entry is None or entry[0] != spans:
                    entry = known[text] = spans, self.splice(text, spans, record)
                edits[at] = entry[1]


def rewrite_in_order(fields: Sequence[Field], subjects: Mapping[int, str], splice: Splice) -> None:
    """Rewrite record by record, in reading order."""
    for number, entries in groupby(in_reading_order(fields), itemgetter(0)):
        record = Record(subjects.get(number))
        for _, field, at, text, spans in entries:
            try:
                field.edits[at] = splice(text, spans, record)
            except InputError as error:
                raise InputError(field.place.told(error)) from None


def in_reading_order(fields: Sequence[Field]) -> list[tuple[int, Field, int, str, Sequence[Span]]]:
    """Each text that has spans, as its record, field, index, text and spans."""
    with_spans = [field for field in fields if field.spans]
    entries = [(field.records[hit[0]], field, *hit) for field in with_spans for hit in hits(field)]
    if len(with_spans) > 1:
        entries.sort(key=lambda entry: (entry[0], entry[1].position(entry[2])[0]))
    return entries


def hits(field: Field) -> Iterator[tuple[int, str, Sequence[Span]]]:
    every = zip(range(len(field.spans)), field.texts, field.spans, strict=False)
    return compress(every, field.spans)  # type: ignore[arg-type]


def _bound(choice: Choice, label: str, params: Mapping[str, object]) -> Replace:
    operator = choice.operator
    if not isinstance(operator, Operator):
        return _foreign(choice, label)
    operate = operator.operate
    if operator.reads_record:
        return lambda text, record: operate(text, {**params, "record": record})
    if choice.built_in in ("label", "redact"):
        constant = operate("", params)
        return lambda text, record: constant
    known: dict[str, str] = {}

    def replace(text: str, record: Record) -> str:
        if (new := known.get(text)) is None:
            new = operate(text, params)
            if len(known) >= _REMEMBERED:
                known.clear()
            if len(text) <= _LONGEST_REMEMBERED:
                known[text] = new
        return new

    return replace


def _foreign(choice: Choice, label: str) -> Replace:
    """A Presidio operator, called as Presidio's engine calls it. It never sees our key."""
    operator = choice.operator

    def replace(text: str, record: Record) -> str:
        params = {**choice.options, "entity_type": label}
        try:
            operator.validate(params=params)
            new = operator.operate(text=text, params=params)
        except Exception as error:
            # Its own message may quote the text, so only the traceback carries it.
            cause = f"failed on a {label} with {type(error).__name__}"
            raise PrivkitError(f"the operator {type(operator).__name__} {cause}") from error
        if not isinstance(new, str):
            raise PrivkitError(f"the operator {type(operator).__name__} did not return text")
        return new

    return replace
