"""Applies the keys of a policy file, or the same as a mapping, to the policy that they extend."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from privkit.detection import CustomPattern, labels
from privkit.errors import InputError, UsageError
from privkit.scrubbing.operators import choose
from privkit.scrubbing.policy import LABEL_GROUPS, Policy
from privkit.scrubbing.walking.places import DROP, KEEP, SCRUB
from privkit.suggestions import unknown

_LABEL = re.compile(r"[A-Z][A-Z0-9_]{0,63}")


def extend(policy: Policy, rules: Mapping[str, Any], folder: Path = Path()) -> Policy:
    """`policy` with `rules` applied. Files that the rules name are looked for in `folder`."""
    _only(rules, [*_RULES, "version", "extends"], "key")
    # In this order, the rules that bring in labels come before those that refer to labels.
    for name, apply in _RULES.items():
        if rules.get(name) is not None:
            try:
                policy = apply(policy, rules[name], folder)
            except UsageError as error:
                message = str(error)
                raise UsageError(message if name in message else f"{name}: {message}") from None
    return policy


def _only(mapping: Any, names: Collection[str], kind: str) -> Mapping[str, Any]:
    for name in _mapping(mapping):
        if name not in names:
            raise UsageError(unknown(kind, name, names))
    return _mapping(mapping)


def _mapping(value: Any) -> Mapping[str, Any]:
    if not isinstance(value, Mapping):
        raise UsageError("expected `name: value` pairs")
    return value


def _listed(value: Any) -> list[Any]:
    is_many = isinstance(value, Iterable) and not isinstance(value, str | Mapping)
    return list(value) if is_many else [] if value is None else [value]


def _text(value: Any) -> str:
    if not isinstance(value, str | PathLike) or not str(value):
        raise UsageError("expected text")
    return str(value)


def _flag(value: Any) -> bool:
    if not isinstance(value, bool):
        raise UsageError("expected true or false")
    return value


def _one_of(value: Any, *choices: str) -> str:
    if value not in choices:
        raise UsageError(unknown("choice", value, choices))
    return str(value)


def _share(value: Any) -> float:
    if type(value) not in (int, float) or not 0 <= value <= 1:
        raise UsageError("expected a number from 0 to 1")
    return float(value)


def _new_label(name: Any) -> str:
    """A label that a rule brings in. It need not be one of ours."""
    label = _text(name).strip().upper()
    if not _LABEL.fullmatch(label):
        raise UsageError("a label is a letter, then up to 63 letters, digits or _")
    return label


def _labels(policy: Policy, name: Any) -> list[str]:
    """The labels that a known label or a group stands for."""
    if (group := LABEL_GROUPS.get(_text(name).lower())) is not None:
        return sorted(group)
    settings = policy.detection
    known = labels.ALL.union(
        settings.deny,
        (pattern.label for pattern in settings.patterns),
        (settings.label_map or {}).values(),
        filter(_LABEL.fullmatch, policy.columns.values()),
    )
    if name.upper() in known:
        return [name.upper()]
    if settings.recognizers:
        return [name]  # Their labels are not known until they are loaded.
    raise UsageError(unknown("label", name, [*known, *LABEL_GROUPS]))


def _terms(value: Any, folder: Path) -> tuple[str, ...]:
    """Terms given in place, and those of `{file: PATH}` entries, one to a line."""
    terms: list[str] = []
    for entry in _listed(value):
        if isinstance(entry, str):
            terms.append(entry)
        elif isinstance(entry, PathLike):
            terms += _lines(folder / entry)
        elif isinstance(entry, Mapping):
            terms += _lines(folder / _text(_only(entry, ["file"], "key").get("file")))
        else:
            raise UsageError("expected texts, or `file: PATH`")
    return tuple(sorted(set(filter(None, map(str.strip, terms)))))


def _lines(path: Path) -> list[str]:
    try:
        return path.read_text("utf-8-sig").splitlines()
    except UnicodeDecodeError:
        raise InputError(f"{path}: not UTF-8 text: save it as UTF-8") from None


def _detecting(policy: Policy, **changes: Any) -> Policy:
    return replace(policy, detection=replace(policy.detection, **changes))


def _min_age(policy: Policy, value: Any, folder: Path) -> Policy:
    if type(value) is not int or value < 0:
        raise UsageError("expected a whole number")
    return _detecting(policy, min_age=value)


def _model(policy: Policy, value: Any, folder: Path) -> Policy:
    beside = folder / _text(value)
    is_beside = (
        folder != Path() and value not in ("default", "accurate", "none") and beside.is_dir()
    )
    return _detecting(policy, model=str(beside if is_beside else value))


def _label_map(policy: Policy, value: Any, folder: Path) -> Policy:
    pairs = {str(theirs): _new_label(ours) for theirs, ours in _mapping(value).items()}
    return _detecting(policy, label_map=pairs)


def _allow(policy: Policy, value: Any, folder: Path) -> Policy:
    return _detecting(policy, allow=(*policy.detection.allow, *_terms(value, folder)))


def _deny(policy: Policy, value: Any, folder: Path) -> Policy:
    if not isinstance(value, Mapping) or "file" in value:
        raise UsageError("put the terms under their label, such as `PERSON: [...]`")
    deny = dict(policy.detection.deny)
    for name, terms in value.items():
        label = _new_label(name)
        deny[label] = (*deny.get(label, ()), *_terms(terms, folder))
    return _detecting(policy, deny=deny)


def _patterns(policy: Policy, value: Any, folder: Path) -> Policy:
    added = tuple(map(_pattern, _listed(value)))
    return _detecting(policy, patterns=policy.detection.patterns + added)


def _pattern(entry: Any) -> CustomPattern:
    import regex

    if isinstance(entry, CustomPattern):
        return entry
    entry = _only(entry, ["label", "regex", "score", "context"], "key")
    if not entry.get("label") or not entry.get("regex"):
        raise UsageError("each needs a `label` and a `regex`")
    label = _new_label(entry["label"])
    try:
        regex.compile(_text(entry["regex"]))
    except regex.error as error:
        raise UsageError(f"the regex for {label} is not valid: {error}") from None
    context = tuple(map(_text, _listed(entry.get("context"))))
    return CustomPattern(
        label, entry["regex"], _share(entry.get("score", CustomPattern.score)), context
    )


def _recognizers(policy: Policy, value: Any, folder: Path) -> Policy:
    def located(entry: Any) -> Any:
        is_file = isinstance(entry, str | PathLike) and str(entry).endswith((".yaml", ".yml"))
        return str((folder / entry).resolve(strict=True)) if is_file else entry

    added = tuple(map(located, _listed(value)))
    return _detecting(policy, recognizers=policy.detection.recognizers + added)


def _columns(policy: Policy, value: Any, folder: Path) -> Policy:
    def rule(written: Any) -> str:
        if _text(written).lower() in (KEEP, DROP, SCRUB):
            return str(written).lower()
        if _LABEL.fullmatch(written) or written.upper() in labels.ALL:
            return _new_label(written)
        raise UsageError(unknown("rule", written, [KEEP, DROP, SCRUB, *labels.ALL]))

    rules = {str(path): rule(written) for path, written in _mapping(value).items()}
    # Of two rules for one column the first counts, so the new ones go in front.
    return replace(policy, columns={**rules, **policy.columns, **rules})


def _chosen_labels(policy: Policy, value: Any, folder: Path) -> Policy:
    def expanded(names: Any) -> set[str]:
        return {label for name in _listed(names) for label in _labels(policy, name)}

    before = policy.detection.thresholds
    if isinstance(value, Mapping):
        changes = _only(value, ["add", "remove"], "key")
        wanted = (expanded(changes.get("add")) | set(before)) - expanded(changes.get("remove"))
    else:
        wanted = expanded(value)
    settings = policy.detection
    if not (wanted or settings.deny or settings.patterns or settings.recognizers or policy.columns):
        raise UsageError("a policy must remove at least one label")
    return _detecting(policy, thresholds={label: before.get(label) for label in sorted(wanted)})


def _thresholds(policy: Policy, value: Any, folder: Path) -> Policy:
    changes = _by_label(policy, value, _share)
    return _detecting(policy, thresholds={**policy.detection.thresholds, **changes})


def _operator(policy: Policy, value: Any, folder: Path) -> Policy:
    """One operator for all labels, or a mapping by label in which DEFAULT serves the others."""
    if not isinstance(value, Mapping) or "name" in value:
        return replace(policy, operator=choose(value), operators={})
    return _operators(policy, value, folder)


def _operators(policy: Policy, value: Any, folder: Path) -> Policy:
    by_label = dict(_mapping(value))
    if default := by_label.pop("DEFAULT", None):
        policy = replace(policy, operator=choose(default), operators={})
    return replace(policy, operators={**policy.operators, **_by_label(policy, by_label, choose)})


def _by_label(policy: Policy, value: Any, read: Callable[[Any], Any]) -> dict[str, Any]:
    """A label's own entry overrules its group's."""
    entries = sorted(_mapping(value).items(), key=lambda e: str(e[0]).lower() not in LABEL_GROUPS)
    return {label: read(entry) for name, entry in entries for label in _labels(policy, name)}


_Rule = Callable[[Policy, Any, Path], Policy]
_RULES: dict[str, _Rule] = {
    "model": _model,
    "label_map": _label_map,
    "language": lambda policy, value, _: _detecting(policy, language=_text(value).lower()),
    "keep_timestamps": lambda policy, value, _: _detecting(policy, keep_timestamps=_flag(value)),
    "keep_row_keys": lambda policy, value, _: _detecting(policy, keep_row_keys=_flag(value)),
    "years": lambda policy, value, _: _detecting(policy, years=_one_of(value, "birth", "all")),
    "lone_months": lambda policy, value, _: _detecting(policy, lone_months=_flag(value)),
    "min_age": _min_age,
    "allow": _allow,
    "deny": _deny,
    "patterns": _patterns,
    "recognizers": _recognizers,
    "columns": _columns,
    "labels": _chosen_labels,
    "thresholds": _thresholds,
    "operator": _operator,
    "operators": _operators,
    "subject": lambda policy, value, _: replace(policy, subject=_text(str(value))),
    "date_order": lambda policy, value, _: replace(policy, date_order=_one_of(value, "dmy", "mdy")),
}
