"""Routes that check a token's scope and a body's size before the body is read."""

import asyncio
from collections.abc import AsyncGenerator, Callable, Coroutine, Iterator, Sized
from contextlib import aclosing, contextmanager
from typing import TYPE_CHECKING, Any, cast

from fastapi import APIRouter, Request, Response
from fastapi.routing import APIRoute
from pydantic import BaseModel, ConfigDict

from privkit.formats.json_values import BadJson, parse_line
from privkit.service.access import Caller
from privkit.service.config import Scope
from privkit.service.replies import Error, Refusal

if TYPE_CHECKING:
    from privkit.service.state import Service

_STALL_SECONDS = 30
_MOST_FORM_FIELDS = 1000
_FIELD_BYTES = 4096


class Body(BaseModel):
    """A misspelt option would be a silent miss, so it is refused."""

    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False)


class Call(Request):
    """A request that the gate let in."""

    most_bytes = 0

    @property
    def service(self) -> "Service":
        return cast("Service", self.app.state.service)

    @property
    def caller(self) -> Caller:
        return cast(Caller, self.user)

    def check_count(self, field: str, records: Sized) -> None:
        if len(records) > (most := self.service.limits.records):
            raise Refusal(413, f"{field}: at most {most:,} in one request")

    def expect(self, media_types: tuple[str, ...], most_bytes: int) -> None:
        self.most_bytes = most_bytes
        self._check_size(int(self.headers.get("content-length", 0)))
        given = self.headers.get("content-type", "").partition(";")[0].strip().lower()
        if given not in media_types:
            raise Refusal(415, f"Content-Type: send {media_types[0]}")

    async def stream(self) -> AsyncGenerator[bytes]:
        size = 0
        async with aclosing(super().stream()) as chunks:
            while True:
                try:
                    async with asyncio.timeout(_STALL_SECONDS):
                        chunk = await anext(chunks)
                except TimeoutError:
                    raise Refusal(408, f"body: nothing came for {_STALL_SECONDS} s") from None
                size += len(chunk)
                self._check_size(size)
                yield chunk
                if not chunk:
                    return

    async def json(self) -> Any:
        try:
            return parse_line((await self.body()).decode())
        except UnicodeDecodeError:
            raise Refusal(400, "body: not UTF-8") from None
        except BadJson as error:
            raise Refusal(400, f"body: {error.cause}, at character {error.position}") from None

    def form(self, **limits: Any) -> Any:
        return super().form(max_files=2, max_fields=_MOST_FORM_FIELDS, max_part_size=_FIELD_BYTES)

    def _check_size(self, size: int) -> None:
        if size > self.most_bytes:
            raise Refusal(413, f"body: larger than the limit of {self.most_bytes:,} bytes")


class GuardedRoute(APIRoute):
    """Enforces the scopes that the route's OpenAPI entry states, so the two cannot differ."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()
        scopes = [option["bearer"][0] for option in (self.openapi_extra or {})["security"]]

        async def guarded(request: Request) -> Response:
            call = Call(request.scope, request.receive)
            if call.caller.scopes.isdisjoint(scopes):
                raise Refusal(403, f"Authorization: this needs the scope {' or '.join(scopes)}")
            with self.admitted(call):
                return await handle(call)

        return guarded

    @contextmanager
    def admitted(self, call: Call) -> Iterator[None]:
        if self.body_field:
            call.expect(("application/json",), call.service.limits.body_bytes)
        yield


def needs(*scopes: Scope) -> dict[str, Any]:
    """A route's `openapi_extra`: any one of `scopes` will do."""
    return {"security": [{"bearer": [scope]} for scope in scopes]}


def guarded_router(tag: str, route_class: type[GuardedRoute] = GuardedRoute) -> APIRouter:
    refused = {"model": Error, "description": "Refused. `error` names the field and the cause."}
    return APIRouter(tags=[tag], route_class=route_class, responses={"4XX": refused})
