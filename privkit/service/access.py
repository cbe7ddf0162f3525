"""Bearer tokens, and what each may do."""

import hashlib
import os
import secrets
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import get_args

from privkit.errors import UsageError
from privkit.service.config import Scope, TokenEntry

TOKEN_VARIABLE = "PRIVKIT_TOKEN"

_EVERY_SCOPE = frozenset(get_args(Scope))
_SHORTEST_EXPOSED_TOKEN = 16


@dataclass(frozen=True)
class Caller:
    """`name` is for logs, and jobs belong to `identity`. None means all.

    `budgets` are those that its share jobs may spend.
    """

    name: str
    identity: str = field(repr=False)
    scopes: frozenset[Scope] = _EVERY_SCOPE
    tables: frozenset[str] | None = None
    budgets: frozenset[str] | None = None

    def sees(self, table: str) -> bool:
        return self.tables is None or table in self.tables

    def spends(self, budget: str) -> bool:
        return self.budgets is None or budget in self.budgets


@dataclass(frozen=True)
class Tokens:
    """Callers by their token's digest, so that a look-up's timing tells nothing of a token."""

    callers: Mapping[str, Caller] = field(repr=False)
    #: The token that was made because none was given.
    made: str | None = field(default=None, repr=False)

    def caller(self, authorization: bytes) -> Caller | None:
        scheme, _, token = authorization.partition(b" ")
        return self.callers.get(_digest(token)) if scheme.lower() == b"bearer" else None


def load_tokens(entries: Mapping[str, TokenEntry], *, exposed: bool) -> Tokens:
    """The config's tokens, and PRIVKIT_TOKEN with every scope. `exposed` refuses short ones."""
    if not (entries or os.environ.get(TOKEN_VARIABLE)):
        made = secrets.token_urlsafe(24)
        # It changes at every start, and its jobs must outlive that.
        return Tokens({_digest(made.encode()): Caller("owner", "made at start")}, made)

    wanted = list(entries.items())
    owner = TokenEntry(env=TOKEN_VARIABLE, scopes=_EVERY_SCOPE)
    if os.environ.get(TOKEN_VARIABLE) and all(e.env != TOKEN_VARIABLE for e in entries.values()):
        wanted.append(("owner", owner))
    callers: dict[str, Caller] = {}
    for name, entry in wanted:
        digest = _digest(_read(entry.env, exposed)) if entry.env else str(entry.sha256).lower()
        if digest == _digest(b""):
            raise UsageError(f"tokens.{name}: the token is empty or not set")
        if digest in callers:
            raise UsageError(f"{callers[digest].name} and {name} have the same token")
        budgets = None if entry is owner else entry.budgets
        callers[digest] = Caller(name, digest, entry.scopes, entry.tables, budgets)
    return Tokens(callers)


def _read(variable: str, exposed: bool) -> bytes:
    token = os.fsencode(os.environ.get(variable, "")).strip()
    if not token:
        raise UsageError(f"set the variable {variable} to a token")
    if exposed and len(token) < _SHORTEST_EXPOSED_TOKEN:
        raise UsageError(
            f"{variable} needs {_SHORTEST_EXPOSED_TOKEN} characters or more to serve beyond "
            "loopback: make one with `openssl rand -hex 24`"
        )
    return token


def _digest(token: bytes) -> str:
    return hashlib.sha256(token.strip()).hexdigest()
