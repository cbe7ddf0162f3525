"""Reads and writes policy files."""

import os
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

from privkit.errors import InputError, UsageError
from privkit.scrubbing.policy import BUILT_IN_POLICIES, LABEL_GROUPS, Policy
from privkit.scrubbing.policy_rules import extend
from privkit.suggestions import unknown

POLICY_VERSION = 1
_MAX_DEPTH = 20

PolicySource = str | os.PathLike[str] | Mapping[str, Any] | Policy


def load_policy(source: PolicySource) -> Policy:
    """A built-in policy by name, a policy file, or a mapping with a policy file's keys."""
    if isinstance(source, Policy):
        return source
    if isinstance(source, Mapping):
        return _from_rules(source, Path())
    if isinstance(source, str) and source.lower() in BUILT_IN_POLICIES:
        return BUILT_IN_POLICIES[source.lower()]
    path = Path(source)
    if not path.exists():
        if path.suffix or len(path.parts) > 1:
            raise InputError(f"{path}: no such policy file")
        raise UsageError(unknown("policy", str(path), BUILT_IN_POLICIES))
    try:
        return _from_rules(read_yaml(path), path.parent)
    except UsageError as error:
        raise InputError(f"{path}: {error}") from None


def policy_text(rules: Mapping[str, Any]) -> str:
    """A policy file that holds `rules`."""
    import yaml

    class Dumper(yaml.SafeDumper):
        def ignore_aliases(self, data: Any) -> bool:
            return True

        def represent_list(self, data: Any) -> Any:
            is_flat = all(isinstance(item, str) for item in data)
            return self.represent_sequence("tag:yaml.org,2002:seq", data, flow_style=is_flat)

    for kind in (list, tuple):
        Dumper.add_representer(kind, Dumper.represent_list)
    versioned = {"version": POLICY_VERSION, **rules}
    return yaml.dump(versioned, Dumper=Dumper, sort_keys=False, allow_unicode=True, width=88)


def policy_rules(policy: Policy) -> dict[str, Any]:
    """Every setting of `policy`, as the keys of a policy file."""
    settings = policy.detection
    thresholds = {label: t for label, t in settings.thresholds.items() if t is not None}
    return {
        "extends": policy.extends,
        "labels": list(_grouped(dict.fromkeys(settings.thresholds, True))),
        "thresholds": _grouped(thresholds),
        "operator": policy.operator.as_data(),
        "operators": _grouped({label: c.as_data() for label, c in policy.operators.items()}),
        "subject": policy.subject,
        "date_order": policy.date_order,
        "columns": dict(policy.columns),
        "allow": list(settings.allow),
        "deny": {label: list(terms) for label, terms in settings.deny.items()},
        "patterns": [asdict(pattern) for pattern in settings.patterns],
        "recognizers": list(settings.recognizers),
        "model": settings.model,
        "label_map": settings.label_map and dict(settings.label_map),
        "language": settings.language,
        "keep_timestamps": settings.keep_timestamps,
        "keep_row_keys": settings.keep_row_keys,
        "years": settings.years,
        "lone_months": settings.lone_months,
        "min_age": settings.min_age,
    }


def _grouped(by_label: Mapping[str, Any]) -> dict[str, Any]:
    """The same entries, with one for each group whose labels all agree."""
    entries = dict(by_label)
    for name, group in LABEL_GROUPS.items():
        values = [by_label.get(label) for label in group]
        if values[0] is not None and values.count(values[0]) == len(values):
            entries = {label: value for label, value in entries.items() if label not in group}
            entries[name] = values[0]
    return entries


def _from_rules(rules: Mapping[str, Any], folder: Path) -> Policy:
    version = rules.get("version", POLICY_VERSION)
    if type(version) is not int or version < 1:
        raise UsageError(f"version: expected {POLICY_VERSION}")
    if version > POLICY_VERSION:
        raise UsageError(f"the policy has format {version}: it needs a newer privkit")
    base = str(rules.get("extends") or "default")
    if base.lower() not in BUILT_IN_POLICIES:
        raise UsageError(f"extends: {unknown('policy', base, BUILT_IN_POLICIES)}")
    return extend(BUILT_IN_POLICIES[base.lower()], rules, folder)


def read_yaml(path: Path) -> Mapping[str, Any]:
    """Like `yaml.safe_load`, but repeated keys are refused, and keys and list items stay text.

    Otherwise a name such as No would become False, and an ID such as 0123 the number 83.
    """
    import yaml

    scalars = yaml.constructor.SafeConstructor()
    built: dict[int, Any] = {}

    def build(node: Any, depth: int) -> Any:
        if isinstance(node, yaml.ScalarNode):
            try:
                return scalars.construct_object(node)
            except ValueError:
                raise UsageError(f"line {node.start_mark.line + 1}: not valid YAML") from None
        if depth > _MAX_DEPTH:
            raise UsageError(f"nested more than {_MAX_DEPTH} levels deep")
        if id(node) not in built:
            is_list = isinstance(node, yaml.SequenceNode)
            built[id(node)] = (items if is_list else pairs)(node.value, depth + 1)
        return built[id(node)]

    def items(nodes: list[Any], depth: int) -> list[Any]:
        return [n.value if isinstance(n, yaml.ScalarNode) else build(n, depth) for n in nodes]

    def pairs(nodes: list[Any], depth: int) -> dict[str, Any]:
        mapping: dict[str, Any] = {}
        for key, value in nodes:
            if not isinstance(key, yaml.ScalarNode) or key.value in mapping:
                raise UsageError(f"line {key.start_mark.line + 1}: a key is repeated or not text")
            mapping[key.value] = build(value, depth)
        return mapping

    try:
        root = yaml.compose(path.read_bytes(), getattr(yaml, "CSafeLoader", yaml.SafeLoader))
        rules = {} if root is None else build(root, 0)
    except yaml.MarkedYAMLError as error:
        line = f"line {error.problem_mark.line + 1}: " if error.problem_mark else ""
        raise UsageError(f"{line}not valid YAML: {error.problem}") from None
    except yaml.YAMLError:
        raise UsageError("not UTF-8 text: save it as UTF-8") from None
    if not isinstance(rules, dict):
        raise UsageError("expected `name: value` pairs, such as `extends: default`")
    return rules
