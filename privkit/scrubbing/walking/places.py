"""Field paths such as `messages[].content`, and what the chosen columns and rules say of each."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from privkit.detection import Span
from privkit.errors import InputError

KEEP, DROP, SCRUB = "keep", "drop", "scrub"
MAX_DEPTH = 200


@dataclass(slots=True, eq=False)
class Place:
    """A column, or a position in nested values. It is worked out once and serves many batches."""

    path: str = ""
    #: The path with labels for the identifiers in its keys, fit for messages.
    shown: str = ""
    parent: "Place | None" = None
    depth: int = 0
    #: The header or key, or None for the items of a list.
    name: str | None = None
    shown_name: str = ""
    name_spans: Sequence[Span] = ()
    selected: bool = True
    #: The user's paths that match this very place.
    named_as: tuple[str, ...] = ()
    #: The user asked for this place by name, so its numbers and dates are read as text too.
    is_named: bool = False
    #: KEEP, DROP, SCRUB or the label of every value here.
    rule: str | None = None
    is_subject: bool = False
    #: False where a header is missing, so that the stand-in name says nothing of the cells.
    has_header: bool = True
    children: dict[object, "Place"] = field(default_factory=dict)
    items: "Place | None" = None
    scanned: bool = field(init=False)
    #: Values here are scanned, and there is nothing else to do.
    plain: bool = field(init=False)

    def __post_init__(self) -> None:
        self.scanned = self.selected and self.rule not in (KEEP, DROP)
        self.plain = self.scanned and not self.name_spans and not self.is_subject

    @property
    def column(self) -> str | None:
        """What the detector is told that the text stands under."""
        return self.path if self.path and self.has_header else None

    @property
    def label(self) -> str | None:
        return None if self.rule in (KEEP, DROP, SCRUB) else self.rule

    def told(self, error: Exception) -> str:
        """An error's message with this column before it."""
        return f"column {self.shown!r}: {error}" if self.shown else str(error)


class Layout:
    """The tree of places met so far under one choice of columns."""

    def __init__(
        self,
        columns: Sequence[str] | None,
        rules: Mapping[str, str],
        subject: str | None,
        find_in_names: Callable[[Sequence[str], str | None], Sequence[Sequence[Span]]],
    ) -> None:
        self.columns = columns
        self.rules = rules
        self.subject = subject
        self.has_paths = bool(columns or rules or subject is not None)
        self.root = Place(selected=columns is None)
        self.size = 0
        self._chosen = _Paths(columns or ())
        self._ruled = _Paths(rules)
        self._subject = _Paths([] if subject is None else [subject])
        self._find_in_names = find_in_names

    def children(self, parent: Place, keys: Iterable[object]) -> list[Place]:
        """The place of each key under `parent`. New keys are scanned for identifiers together."""
        keys = list(keys)
        new = [key for key in dict.fromkeys(keys) if key not in parent.children]
        if new:
            names = list(map(str, new))
            found = self._find_in_names(names, parent.column) if parent.scanned else [()] * len(new)
            for key, name, spans in zip(new, names, found, strict=True):
                parent.children[key] = self._named(parent, name, spans)
        return [parent.children[key] for key in keys]

    def unnamed(self, position: int) -> Place:
        """The place of a column without a header. It goes by its number, counted from 1."""
        key = (Layout.unnamed, position)
        if key not in self.root.children:
            place = self._named(self.root, str(position + 1), ())
            place.has_header = False
            self.root.children[key] = place
        return self.root.children[key]

    def items(self, parent: Place) -> Place:
        if parent.items is None:
            parent.items = Place(
                path=f"{parent.path}[]",
                shown=f"{parent.shown}[]",
                parent=parent,
                depth=self._deeper(parent),
                selected=parent.selected,
                is_named=parent.is_named,
                rule=parent.rule,
                has_header=parent.has_header and bool(parent.path),
            )
        return parent.items

    def _named(self, parent: Place, name: str, spans: Sequence[Span]) -> Place:
        shown_name = name
        for span in reversed(spans):
            shown_name = f"{shown_name[: span.start]}<{span.label}>{shown_name[span.end :]}"
        dot = "." if parent.path else ""
        path = f"{parent.path}{dot}{name}"
        chosen_as = self._chosen.matching(path)
        ruled_as = self._ruled.matching(path)
        subject_as = self._subject.matching(path)
        rule = self.rules[ruled_as[0]] if ruled_as else parent.rule
        return Place(
            path=path,
            shown=f"{parent.shown}{dot}{shown_name}",
            parent=parent,
            depth=self._deeper(parent),
            name=name,
            shown_name=shown_name,
            name_spans=spans,
            selected=parent.selected or bool(chosen_as),
            named_as=(*chosen_as, *ruled_as, *subject_as),
            is_named=rule is not None or any("*" not in path for path in chosen_as),
            rule=rule,
            is_subject=bool(subject_as),
        )

    def _deeper(self, parent: Place) -> int:
        if parent.depth >= MAX_DEPTH:
            raise InputError(f"values are nested more than {MAX_DEPTH} levels deep")
        self.size += 1
        return parent.depth + 1


class _Paths:
    """Paths as a user wrote them: letter case and `[]` do not matter, and `*` is any text."""

    def __init__(self, paths: Iterable[str]) -> None:
        self._exact: dict[str, list[str]] = {}
        self._wild: list[tuple[str, re.Pattern[str]]] = []
        for path in paths:
            if "*" in (plain := _plain(path)):
                regex = ".*".join(map(re.escape, plain.split("*")))
                self._wild.append((path, re.compile(regex, re.DOTALL)))
            else:
                self._exact.setdefault(plain, []).append(path)

    def matching(self, path: str) -> tuple[str, ...]:
        """The paths that name `path`, exact ones first."""
        plain = _plain(path)
        wild = (written for written, regex in self._wild if regex.fullmatch(plain))
        return (*self._exact.get(plain, ()), *wild)


def _plain(path: str) -> str:
    return path.replace("[]", "").replace("[*]", "").strip().lstrip(".").casefold()
