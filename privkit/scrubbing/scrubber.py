"""The Scrubber: a policy and a key, to use again and again."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from copy import copy
from functools import cached_property, partial
from os import PathLike
from typing import TYPE_CHECKING, Any, TypeVar, cast

from privkit.detection import Cell, Detector, Span, Stretch
from privkit.errors import UsageError
from privkit.scrubbing import reporting
from privkit.scrubbing.engine import Columns, Engine
from privkit.scrubbing.finding import with_lookalikes
from privkit.scrubbing.fingerprints import fingerprint
from privkit.scrubbing.keys import HOW_TO_GET_A_KEY, Key, KeySource, load_key
from privkit.scrubbing.operators import Operator, Record
from privkit.scrubbing.policy import Policy
from privkit.scrubbing.policy_file import PolicySource, load_policy
from privkit.scrubbing.policy_rules import extend
from privkit.scrubbing.restoring import Restorer
from privkit.scrubbing.results import Finding, Tally
from privkit.scrubbing.walking.column_checks import check_required, check_rules
from privkit.scrubbing.walking.dispatch import is_one_record, walk_batch, walk_copy
from privkit.scrubbing.walking.fields import Gathered
from privkit.scrubbing.walking.places import DROP, KEEP, Layout

if TYPE_CHECKING:
    from privkit.scrubbing.vault import Vault

T = TypeVar("T")
ColumnChoice = str | Iterable[str] | None

_MOST_SHARED_ENGINES = 4
_shared_engines: dict[str, Engine] = {}


class Scrubber:
    """Scrubs strings, lists, dicts, pandas and Arrow data. Reusable, thread-safe and picklable.

    policy: a built-in name, a policy file, or a mapping with a policy file's keys.
    operator: one operator for every label, or a mapping from label to operator.
    key: a `Key`, a key file or raw bytes. Without it, PRIVKIT_KEY is read if a key is needed.
    subject: the column that says whom a record is about. `shift` needs it.
    columns: the only paths to scrub, such as `messages[].content`. By default every field is.
    keep_columns, drop_columns: paths to leave unread, and to leave out.
    column_rules: for a path, "keep", "drop", "scrub", or the label of all its values.

    The other options add to the policy as the same keys of a policy file do.
    """

    def __init__(
        self,
        policy: PolicySource = "default",
        *,
        operator: Any = None,
        key: KeySource | None = None,
        model: str | PathLike[str] | None = None,
        label_map: Mapping[str, str] | None = None,
        language: str | None = None,
        subject: str | None = None,
        date_order: str | None = None,
        columns: ColumnChoice = None,
        keep_columns: ColumnChoice = None,
        drop_columns: ColumnChoice = None,
        column_rules: Mapping[str, str] | None = None,
        allow: Iterable[str] | None = None,
        deny: Mapping[str, Iterable[str]] | None = None,
        recognizers: Iterable[Any] | None = None,
    ) -> None:
        rules = {
            "operator": operator,
            "model": model,
            "label_map": label_map,
            "language": language,
            "subject": subject,
            "date_order": date_order,
            "columns": {
                **(column_rules or {}),
                **dict.fromkeys(_paths(keep_columns) or (), KEEP),
                **dict.fromkeys(_paths(drop_columns) or (), DROP),
            },
            "allow": allow,
            "deny": deny,
            "recognizers": recognizers,
        }
        self.policy = extend(load_policy(policy), rules)
        self.columns = _paths(columns)
        if self.policy.uses("shift") and self.policy.subject is None:
            raise UsageError(
                "the shift operator needs the column that says whom a record is about: "
                "give --subject COLUMN"
            )
        self._key, is_random = _key_for(self.policy, key)
        #: False if the key was made up for this scrubber, so that no other run can match it.
        self.resumable = not is_random

    def scrub(self, data: T, *, columns: ColumnChoice = None, vault: "Vault | None" = None) -> T:
        """`data` without its identifiers, as the same type. `data` itself is left as it is.

        A string or a dict is one record; a list holds one for each item, and a table for each row.
        With `vault`, the stand-ins of `number` and `fake` are noted there for `restore`.
        """
        engine, paths = self._engine, self._chosen(columns)
        if vault is not None:
            scrubbed, gathered = engine.scrub_into(vault, walk_copy, data, paths)
        elif isinstance(data, str) and paths is None and self.policy.subject is None:
            [spans] = engine.find_in_texts([data])
            return cast("T", engine.rewriter.splice(data, spans, Record()) if spans else data)
        else:
            scrubbed, gathered = engine.scrub(walk_copy, data, paths)
        _check_columns(gathered)
        return cast("T", scrubbed)

    __call__ = scrub

    def detect(self, data: Any, *, columns: ColumnChoice = None) -> list[Any]:
        """What `scrub` would act on.

        A string gives its `Span`s, and a dict its `Finding`s, which name the column too. A list,
        a series or a table gives one such list for each record.
        """
        paths = self._chosen(columns)
        if isinstance(data, str) and paths is None:
            return list(self._engine.find_in_texts([data])[0])
        gathered = self._engine.detect(walk_copy, data, paths)
        _check_columns(gathered)
        found: list[list[Any]] = reporting.findings(gathered)
        for record in found:
            record[:] = [Span(*f[1:5]) if f.column is None else f for f in record]
        return found[0] if is_one_record(data) else found

    def restore(self, data: T, *, columns: ColumnChoice = None, vault: "Vault | None" = None) -> T:
        """`data` with the originals in place of encrypted tokens and `vault`'s stand-ins."""
        restorer = Restorer(self._key or load_key(), vault)
        restored, gathered = self._engine.restore(restorer, walk_copy, data, self._chosen(columns))
        _check_columns(gathered)
        return cast("T", restored)

    def scrub_batch(self, batch: T) -> tuple[T, Tally]:
        """Scrub a list of records or `Rows`, in place, or an Arrow batch, and count the spans."""
        scrubbed, gathered = self._engine.scrub(walk_batch, batch, self.columns)
        return scrubbed, reporting.tally(gathered)

    def detect_batch(self, batch: Any) -> tuple[list[list[Finding]], Tally]:
        gathered = self._engine.detect(walk_batch, batch, self.columns)
        return reporting.findings(gathered), reporting.tally(gathered)

    def restore_batch(self, batch: T) -> tuple[T, Tally]:
        restorer = Restorer(self._key or load_key())
        restored, gathered = self._engine.restore(restorer, walk_batch, batch, self.columns)
        return restored, reporting.tally(gathered)

    def dropped_columns(self, header: Sequence[str]) -> list[int]:
        """The positions in `header` of the columns that the policy drops."""
        layout = Layout((), self.policy.columns, None, lambda *_: ())
        places = layout.children(layout.root, header)
        return [at for at, place in enumerate(places) if place.rule == DROP]

    def check_columns(self, tally: Tally) -> None:
        """Refuse chosen columns that no record had. `tally` counts a whole dataset."""
        if tally.records:
            check_required(
                [*(self.columns or ()), self.policy.subject], tally.matched, tally.columns
            )
            check_rules(self.policy.columns, tally.matched, tally.columns)

    def detect_names(self, texts: Sequence[str]) -> list[list[Span]]:
        """The spans of texts that belong to no record, such as titles and file names."""
        return list(map(list, self._engine.find_in_texts(texts)))

    def detect_headers(self, names: Sequence[str]) -> list[list[Span]]:
        """The spans of column names, where the model must be surer than in prose."""
        return list(map(list, self._engine.find_in_headers(names)))

    def detect_long(self, text: str) -> Iterator[Stretch]:
        """What `detect` gives for a text longer than the detector's window, a stretch at a time."""
        lookalikes = self._engine.lookalikes or (lambda text: [])
        for start, part, spans in self.detector.detect_long(Cell(text)):
            yield Stretch(start, part, list(with_lookalikes(spans, lookalikes(part))))

    @property
    def detector(self) -> Detector:
        return self._engine.detector

    def replacer(self) -> Callable[[str, Sequence[Span]], str]:
        """A function that replaces spans in the parts of one document, given in order."""
        return partial(self._engine.rewriter.splice, record=Record())

    def for_columns(self, columns: ColumnChoice) -> "Scrubber":
        """The same scrubber with another choice of columns; None chooses all."""
        other = object.__new__(type(self))
        vars(other).update(vars(self), columns=_paths(columns), _engine=self._engine)
        vars(other).pop("fingerprint", None)
        return other

    def with_detector(self, detector: Detector) -> "Scrubber":
        """The same scrubber, which asks `detector` about records. Headers stay with its own."""
        other = self.for_columns(self.columns)
        other._engine = copy(self._engine)
        other._engine.detector = detector
        return other

    def load(self) -> None:
        """Load the patterns and the model now, rather than at the first text."""
        self._engine.find_in_texts(["Ana Voss, +1 202 555 0143, ana@example.com"])

    @property
    def uses_model(self) -> bool:
        return self.policy.detection.model != "none"

    @cached_property
    def fingerprint(self) -> str:
        """A digest of the settings and the key. The key cannot be worked out from it."""
        return fingerprint(self.policy, self._key, self.columns)

    @cached_property
    def _engine(self) -> Engine:
        return Engine(self.policy, self._key)

    def _chosen(self, columns: ColumnChoice) -> Columns:
        return self.columns if columns is None else _paths(columns)

    def __getstate__(self) -> dict[str, Any]:
        state = {**vars(self), "fingerprint": self.fingerprint}
        state.pop("_engine", None)
        return dict(sorted(state.items()))

    def __setstate__(self, state: dict[str, Any]) -> None:
        """A worker is sent the scrubber with every task, and builds its engine once."""
        vars(self).update(state)
        policy = self.policy
        # A fingerprint cannot vouch for users' own objects.
        is_data = all(isinstance(recognizer, str) for recognizer in policy.detection.recognizers)
        if is_data and all(choice.built_in for choice in policy.choices):
            if (engine := _shared_engines.get(self.fingerprint)) is None:
                if len(_shared_engines) >= _MOST_SHARED_ENGINES:
                    _shared_engines.clear()
                engine = _shared_engines[self.fingerprint] = self._engine
            self._engine = engine

    def __repr__(self) -> str:
        operator = self.policy.operator
        name = operator.built_in or type(operator.operator).__name__
        return f"Scrubber(policy={self.policy.extends!r}, operator={name!r})"


def _paths(columns: ColumnChoice) -> Columns:
    if columns is None:
        return None
    is_many = isinstance(columns, Iterable) and not isinstance(columns, str)
    # An empty choice would pass everything through unscanned, so it counts as none.
    return tuple(map(str, columns if is_many else [columns])) or None


def _key_for(policy: Policy, source: KeySource | None) -> tuple[Key | None, bool]:
    """The key to use, and whether it was made up."""
    ours = [c.operator for c in policy.choices if isinstance(c.operator, Operator)]
    keyed = [operator for operator in ours if operator.key_use != "none"]
    if source is None and not keyed:
        return None, False
    if key := load_key(source):
        return key, False
    for operator in keyed:
        if operator.key_use == "required":
            raise UsageError(f"the {operator.name} operator needs a key: {HOW_TO_GET_A_KEY}")
    return Key.generate(), True


def _check_columns(gathered: Gathered) -> None:
    if gathered.records:
        gathered.check_columns()
