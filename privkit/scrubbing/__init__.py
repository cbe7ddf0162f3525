"""Spans to safe text: policies, operators, keys and the vault."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from privkit.scrubbing.functions import detect, restore, scrub
from privkit.scrubbing.keys import Key, load_key
from privkit.scrubbing.operators import OPERATOR_NAMES
from privkit.scrubbing.policy import POLICY_NAMES, Policy
from privkit.scrubbing.policy_file import load_policy, policy_rules, policy_text
from privkit.scrubbing.results import Finding, RecordError, Tally
from privkit.scrubbing.scrubber import Scrubber
from privkit.scrubbing.walking.long_texts import WithLongTexts
from privkit.scrubbing.walking.rows import Rows

if TYPE_CHECKING:
    from privkit.scrubbing.fakes.unrelated import unrelated_fakes
    from privkit.scrubbing.integrations.log_filter import ScrubbingFilter
    from privkit.scrubbing.vault import Vault

__all__ = [
    "OPERATOR_NAMES",
    "POLICY_NAMES",
    "Finding",
    "Key",
    "Policy",
    "RecordError",
    "Rows",
    "Scrubber",
    "ScrubbingFilter",
    "Tally",
    "Vault",
    "WithLongTexts",
    "detect",
    "load_key",
    "load_policy",
    "policy_rules",
    "policy_text",
    "restore",
    "scrub",
    "unrelated_fakes",
]

# Most runs need none of these, so they are imported on first use.
_MODULE_OF = {
    "ScrubbingFilter": "integrations.log_filter",
    "Vault": "vault",
    "unrelated_fakes": "fakes.unrelated",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULE_OF[name]}"), name)
