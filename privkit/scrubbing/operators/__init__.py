"""Operators turn a span's text into what replaces it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from importlib import import_module
from typing import Any

from privkit.errors import UsageError
from privkit.scrubbing.operators.base import Operator, Record
from privkit.scrubbing.operators.generalizing import Generalize
from privkit.scrubbing.operators.keyed import Encrypt, Hash
from privkit.scrubbing.operators.numbering import Number
from privkit.scrubbing.operators.plain import Keep, Label, Mask, Redact
from privkit.scrubbing.operators.realistic import Fake, Shift
from privkit.suggestions import unknown

__all__ = [
    "OPERATOR_NAMES",
    "Choice",
    "Encrypt",
    "Fake",
    "Generalize",
    "Hash",
    "Keep",
    "Label",
    "Mask",
    "Number",
    "Operator",
    "Record",
    "Redact",
    "Shift",
    "choose",
]

_BUILT_IN = {
    kind.name: kind
    for kind in (Label, Redact, Mask, Keep, Number, Hash, Fake, Encrypt, Shift, Generalize)
}
OPERATOR_NAMES = tuple(_BUILT_IN)


@dataclass(frozen=True)
class Choice:
    """An operator, ours or one of Presidio's kind, with its options."""

    operator: Any
    options: Mapping[str, Any] = field(default_factory=dict)

    @property
    def built_in(self) -> str | None:
        return self.operator.name if type(self.operator) in _BUILT_IN.values() else None

    def as_data(self) -> str | dict[str, Any]:
        kind = type(self.operator)
        name = self.built_in or f"{kind.__module__}:{kind.__qualname__}"
        return {"name": name, **self.options} if self.options else name


def choose(wanted: Any) -> Choice:
    """The operator that `wanted` means.

    That is a name, "module:Class", a Presidio operator or its class, a Presidio `OperatorConfig`,
    or a mapping with one of those as `name` and the options beside it.
    """
    if isinstance(wanted, Choice):
        return wanted
    options: dict[str, Any] = {}
    if isinstance(wanted, Mapping):
        options = dict(wanted)
        if (wanted := options.pop("name", None)) is None:
            raise UsageError("an operator with options needs a `name`")
    elif isinstance(getattr(wanted, "operator_name", None), str):
        wanted, options = _from_presidio(wanted.operator_name), dict(wanted.params)
    if isinstance(wanted, str):
        wanted = _named(wanted)
    operator = wanted() if isinstance(wanted, type) else wanted
    if not hasattr(operator, "operate"):
        raise UsageError(f"a value of type {type(operator).__name__} is not an operator")
    if isinstance(operator, Operator):
        operator.check_options(options)
    return Choice(operator, options)


def _named(name: str) -> Any:
    module, colon, attribute = name.partition(":")
    if not colon:
        if (kind := _BUILT_IN.get(name.strip().lower())) is None:
            raise UsageError(unknown("operator", name, _BUILT_IN))
        return kind
    try:
        return getattr(import_module(module), attribute)
    except (ImportError, AttributeError, ValueError) as error:
        raise UsageError(f"cannot load the operator {name!r}: {error}") from None


def _from_presidio(name: str) -> Any:
    """In an `OperatorConfig`, a name that both libraries have means Presidio's operator."""
    from presidio_anonymizer.operators import OperatorsFactory

    return OperatorsFactory().get_anonymizers().get(name, name)
