"""Compare an original with a release: is the release safe, useful and fair?"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from privkit.auditing.auditor import audit as audit
    from privkit.auditing.report import Report as Report

# `share` imports single measures from this package, and should not pay for the rest.
_MODULE_OF = {"audit": "auditor", "Report": "report"}
__all__ = ["Report", "audit"]


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULE_OF[name]}"), name)
