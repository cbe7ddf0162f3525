"""Private statistics for analysts who may not see the rows.

Tables are read and checked at start, where errors go to their owner. After that, `PrivateTable`
raises only for what is public: the query, the columns and the budget.
"""

import asyncio
import math
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated, Any

import fastapi
from pydantic import BaseModel, ConfigDict

import privkit
from privkit.errors import PrivkitError
from privkit.service.config import Config
from privkit.service.gate import log
from privkit.service.replies import Error, Refusal, reply, without_flags
from privkit.service.routing import Call, guarded_router, needs

if TYPE_CHECKING:
    from privkit.stats import Budget, PrivateTable

router = guarded_router("Private statistics")

_QUICKEST_ANSWER_SECONDS = 0.25

Query = Annotated[
    dict[str, Any],
    fastapi.Body(
        description="The options of `PrivateTable.query`.",
        examples=[{"count": True, "mean": "amount", "by": "region", "epsilon": 0.5}],
    ),
]
_NO_LEDGER: dict[int | str, dict[str, Any]] = {
    503: {"model": Error, "description": "The ledger cannot be reached."}
}


class TableInfo(BaseModel):
    name: str
    columns: list[str]
    budget: dict[str, Any]


class Answer(BaseModel):
    """`rows`, with the query's cost, limits and notes beside them."""

    model_config = ConfigDict(extra="allow")

    rows: list[dict[str, Any]]


def open_budgets(config: Config) -> dict[str, "Budget"]:
    """Those that the config lists, which are created if they are new."""
    return {
        name: privkit.Budget(name, ledger=config.ledger, **limits.model_dump())
        for name, limits in config.budgets.items()
    }


def open_tables(config: Config, budgets: Mapping[str, "Budget"]) -> dict[str, "PrivateTable"]:
    tables = {}
    for name, entry in config.tables.items():
        try:
            budget = budgets.get(entry.budget) or privkit.Budget(entry.budget, ledger=config.ledger)
            options = entry.model_dump(exclude={"path", "budget"})
            tables[name] = privkit.PrivateTable(entry.path, budget=budget, **options)
        except PrivkitError as error:
            raise type(error)(f"table {name}: {without_flags(str(error))}") from None
    return tables


@router.get("/v1/tables", openapi_extra=needs("stats"), responses=_NO_LEDGER)
def tables(call: Call) -> list[TableInfo]:
    """The tables that this token may query, and what is left of their budgets."""
    with _ledger_kept_private():
        return [
            TableInfo(name=name, columns=table.columns, budget=table.budget.to_dict())
            for name, table in call.service.tables.items()
            if call.caller.sees(name)
        ]


@router.post(
    "/v1/tables/{table}/query",
    openapi_extra=needs("stats"),
    response_model=Answer,
    responses=_NO_LEDGER,
)
async def query(table: str, body: Query, call: Call) -> fastapi.Response:
    """Charge the table's budget, and answer with differential privacy. 403 if it is spent."""
    started = time.monotonic()
    answer = await _answer(call, _table(call, table).query, body)
    # How long the work took depends on the rows, so the reply waits for the next doubling.
    doublings = math.ceil(
        math.log2(max((time.monotonic() - started) / _QUICKEST_ANSWER_SECONDS, 1))
    )
    await asyncio.sleep(started + _QUICKEST_ANSWER_SECONDS * 2**doublings - time.monotonic())
    return answer


@router.post(
    "/v1/tables/{table}/preview",
    openapi_extra=needs("stats"),
    response_model=Answer,
    responses=_NO_LEDGER,
)
async def preview(table: str, body: Query, call: Call) -> fastapi.Response:
    """What a query would cost and how wide its error bars would be. It is free."""
    return await _answer(call, _table(call, table).preview, body)


def _table(call: Call, name: str) -> "PrivateTable":
    if name not in call.service.tables or not call.caller.sees(name):
        raise Refusal(404, "table: not among those of /v1/tables")
    return call.service.tables[name]


async def _answer(call: Call, ask: Any, body: Query) -> fastapi.Response:
    from privkit.stats.answers import to_plain

    with _ledger_kept_private():
        return await call.service.batcher.run(lambda: reply(to_plain(ask(body))))


@contextmanager
def _ledger_kept_private() -> Iterator[None]:
    """Its errors name a path on the server."""
    from privkit.stats import LedgerError

    try:
        yield
    except LedgerError as error:
        log.error("%s", error)
        raise Refusal(503, "the ledger cannot be used; see the server's log") from None
