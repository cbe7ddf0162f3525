"""What the built-in operators share: presidio-anonymizer's operator interface."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal

from privkit.errors import UsageError
from privkit.scrubbing.keys import HOW_TO_GET_A_KEY, Key, load_key
from privkit.suggestions import unknown

Params = Mapping[str, Any]


@dataclass(slots=True)
class Record:
    """What an operator may know of the record that a span is in, and keep while it lasts."""

    subject: str | None = None
    notes: dict[str, Any] = field(default_factory=dict)


class Operator:
    """Has the methods of Presidio's `Operator` but is no subclass: importing that loads spaCy.

    Besides an operator's own `options`, `params` holds `entity_type`, `key` and `record`.
    """

    name: ClassVar[str]
    options: ClassVar[Mapping[str, type]] = {}
    key_use: ClassVar[Literal["none", "required", "random if missing"]] = "none"
    #: The result depends on the record, not on the label and the text alone.
    reads_record: ClassVar[bool] = False

    def operate(self, text: str, params: Params) -> str:
        raise NotImplementedError

    def validate(self, params: Params) -> None:
        self.check_options({k: v for k, v in params.items() if k not in _SUPPLIED})
        if self.key_use != "none" and params.get("key") is None:
            raise UsageError(f"the {self.name} operator needs a key: {HOW_TO_GET_A_KEY}")

    def operator_name(self) -> str:
        return self.name

    def operator_type(self) -> Any:
        from presidio_anonymizer.operators import OperatorType

        return OperatorType.Anonymize

    def check_options(self, options: Params) -> None:
        for name, value in options.items():
            if name not in self.options:
                raise UsageError(unknown(f"{self.name} option", name, self.options))
            kind = self.options[name]
            if type(value) is not kind or (isinstance(value, int) and value < 0):
                raise UsageError(f"the {self.name} option {name} must be {_IN_WORDS[kind]}")


_SUPPLIED = ("entity_type", "key", "record", "subject", "date_order", "language")
_IN_WORDS = {int: "a whole number, not negative", str: "text", bool: "true or false"}


def key_in(params: Params) -> Key:
    key = params["key"]
    return key if type(key) is Key else load_key(key)  # type: ignore[return-value]


def label_for(params: Params) -> str:
    """Also what an operator gives for a span that it cannot handle, so that nothing is left."""
    return f"<{params['entity_type']}>"
