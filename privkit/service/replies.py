"""JSON replies, and the one shape of an error: `{"error": "field: cause"}`, with no value."""

import json
import re
from collections.abc import Mapping
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel
from starlette.exceptions import HTTPException

from privkit.errors import PrivacyError, PrivkitError
from privkit.scrubbing import RecordError

# A caller's own key may be data, so it is shown only if it is spelt like a field or a label.
_LIKE_A_FIELD = re.compile(r"[a-z_]{1,32}|[A-Z_]{1,32}")
# An option as the command line spells it, and as Python does in brackets after it.
_FLAG = re.compile(r"(?<![\w'\"-])--([a-z]+(?:-[a-z]+)*)| \([a-z_]+=(?:True)?\)")
_PLURALS = {"column": "columns", "identifier": "identifiers", "drop_column": "drop_columns"}
_encode = json.JSONEncoder(separators=(",", ":")).encode


class Error(BaseModel):
    error: str


class Refusal(HTTPException):
    """FastAPI lets only this kind through while it reads a body."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(status, message, {"Retry-After": "1"} if status == 429 else None)


def reply(content: Any, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    """In ASCII, which can also carry the half of a surrogate pair that a client cut off."""
    return Response(_encode(content), status, headers, "application/json")


def error_reply(status: int, message: str, headers: Mapping[str, str] | None = None) -> Response:
    return reply({"error": message}, status, headers)


def without_flags(message: str) -> str:
    """An engine's message, with its options named as fields are."""

    def field(flag: re.Match[str]) -> str:
        name = (flag[1] or "").replace("-", "_")
        return _PLURALS.get(name, name)

    return _FLAG.sub(field, message)


def answer_errors(app: FastAPI) -> None:
    @app.exception_handler(HTTPException)
    async def refused(request: Request, error: HTTPException) -> Response:
        return error_reply(error.status_code, error.detail, error.headers)

    @app.exception_handler(RequestValidationError)
    async def invalid(request: Request, error: RequestValidationError) -> Response:
        # Of a union's alternatives, the one that got furthest is the one that was meant.
        fault = max(error.errors(), key=lambda fault: len(fault["loc"]))
        cause = "no such field" if fault["type"] == "extra_forbidden" else fault["msg"]
        cause = cause.removeprefix("Value error, ")
        return error_reply(422, f"{_field(fault)}: {cause[:1].lower()}{cause[1:]}")

    @app.exception_handler(PrivkitError)
    async def from_engine(request: Request, error: PrivkitError) -> Response:
        place = f"records[{error.record}]: " if isinstance(error, RecordError) else ""
        status = 403 if isinstance(error, PrivacyError) else 422
        return error_reply(status, place + without_flags(str(error)))


def _field(fault: Mapping[str, Any]) -> str:
    source, *steps = fault["loc"]
    path = ""
    for step in steps:
        if isinstance(step, int):
            path += f"[{step}]"
        else:
            path += f".{step}" if _LIKE_A_FIELD.fullmatch(step) else ".*"
    return path.removeprefix(".") or str(source)
