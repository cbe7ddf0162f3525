"""Upload a file, poll its job, download the result and delete it."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import Annotated, Any, Literal

from fastapi import Form, Response, UploadFile
from fastapi.responses import FileResponse
from pydantic import BaseModel, ConfigDict, Field, field_validator

from privkit.formats import FORMATS, ReadOptions
from privkit.formats.kinds import compression_of, format_of
from privkit.service.jobs.store import NO_ROOM, Job, Kind, State
from privkit.service.policies import chosen
from privkit.service.replies import Refusal, without_flags
from privkit.service.routing import Call, GuardedRoute, guarded_router, needs
from privkit.service.text import ColumnPaths

_QUEUE_IS_FULL = "the queue of jobs is full"
_RESULT_NAMES = {"scrub": "scrubbed", "share": "shared"}
_MOST_SHARED_ROWS = 10_000_000
_SCHEMA_BYTES = 1_000_000


class UploadRoute(GuardedRoute):
    """A full queue or disk refuses an upload before it is sent."""

    @contextmanager
    def admitted(self, call: Call) -> Iterator[None]:
        if not self.body_field:
            yield
            return
        service = call.service
        call.expect(("multipart/form-data",), service.limits.upload_bytes)
        if len(service.jobs.unfinished()) + service.uploads_under_way >= service.limits.queued_jobs:
            raise Refusal(429, _QUEUE_IS_FULL)
        _check_room(call, int(call.headers.get("content-length", 0)))
        service.uploads_under_way += 1
        try:
            yield
        finally:
            service.uploads_under_way -= 1


router = guarded_router("Jobs", UploadRoute)


class Upload(BaseModel):
    model_config = ConfigDict(extra="forbid")

    file: UploadFile = Field(description="Its extension gives the format. Its name is not kept.")
    input_format: str | None = Field(
        None, description="Instead of the extension.", json_schema_extra={"enum": [*FORMATS]}
    )
    encoding: str | None = Field(None, pattern=r"^[\w -]{1,40}$")
    delimiter: str | None = None
    header: bool | None = None


class ScrubUpload(Upload):
    policy: str | None = None
    columns: ColumnPaths = Field([], description="The only columns to scrub. Repeatable.")
    lines: bool = Field(False, description="Each line of plain text is a record.")
    on_error: Literal["stop", "skip"] = "stop"


class ShareUpload(Upload):
    """The options are those of `privkit share`."""

    target: str | None = None
    task: Literal["classification", "regression"] | None = None
    k: int | None = None
    rows: int | None = Field(None, le=_MOST_SHARED_ROWS)
    prototypes_only: bool = False
    unit: str | None = None
    one_row_per_person: bool = False
    keep_text: ColumnPaths = []
    identifiers: ColumnPaths = []
    as_data: ColumnPaths = []
    drop_columns: ColumnPaths = []
    drop_small_classes: bool = False
    sheet: str | None = None
    decimal: Literal[".", ","] | None = None
    date_order: Literal["dmy", "mdy"] | None = None
    missing: ColumnPaths = []
    categorical: ColumnPaths = []
    epsilon: str | None = Field(None, description="Be differentially private, at this cost.")
    budget: str | None = Field(None, description="With `epsilon`: one of the server's budgets.")
    schema_file: UploadFile | None = Field(
        None, alias="schema", description="With `epsilon`: the columns and their types."
    )


class JobInfo(BaseModel):
    model_config = ConfigDict(from_attributes=True)

    id: str
    kind: Kind
    state: State
    progress: float = Field(description="From 0 to 1. A share job stays at 0 until it is done.")
    created: datetime
    expires: datetime | None = Field(description="When an ended job and its result are removed.")
    summary: dict[str, Any] | None = Field(description="Counts, or share's report. No values.")
    error: str | None

    @field_validator("error")
    @classmethod
    def _names_fields(cls, error: str | None) -> str | None:
        return error and without_flags(error)


@router.post("/v1/jobs/scrub", openapi_extra=needs("scrub"), status_code=202)
def start_scrub(
    form: Annotated[ScrubUpload, Form(media_type="multipart/form-data")],
    call: Call,
    response: Response,
) -> JobInfo:
    """Scrub a file. The result has the same format."""
    form.policy = chosen(call.service.policies, form.policy).name
    return _start("scrub", form, {}, call, response)


@router.post("/v1/jobs/share", openapi_extra=needs("share"), status_code=202)
def start_share(
    form: Annotated[ShareUpload, Form(media_type="multipart/form-data")],
    call: Call,
    response: Response,
) -> JobInfo:
    """Make a stand-in for a training table. The job fails unless the release passes its check."""
    return _start("share", form, _private_options(form, call), call, response)


@router.get("/v1/jobs", openapi_extra=needs("scrub", "share"))
def jobs(call: Call) -> list[JobInfo]:
    """This token's jobs, oldest first."""
    return list(map(JobInfo.model_validate, call.service.jobs.owned_by(call.caller.identity)))


@router.get("/v1/jobs/{id}", openapi_extra=needs("scrub", "share"))
def job(id: str, call: Call) -> JobInfo:
    return JobInfo.model_validate(_own_job(call, id))


@router.get(
    "/v1/jobs/{id}/result",
    openapi_extra=needs("scrub", "share"),
    response_class=FileResponse,
    responses={200: {"content": {"application/octet-stream": {}}}},
)
def job_result(id: str, call: Call) -> FileResponse:
    """The file that a job made. 409 until the job is done."""
    job = _own_job(call, id)
    if job.state != "done":
        raise Refusal(409, f"there is no result: the job's state is {job.state}")
    name = _RESULT_NAMES[job.kind] + job.extension
    return FileResponse(job.result, media_type="application/octet-stream", filename=name)


@router.delete("/v1/jobs/{id}", openapi_extra=needs("scrub", "share"), status_code=204)
def delete_job(id: str, call: Call) -> None:
    """Stop the job if it is running, and remove its files."""
    call.service.jobs.remove(_own_job(call, id))


def _private_options(form: ShareUpload, call: Call) -> dict[str, Any]:
    if not (form.epsilon or form.budget or form.schema_file):
        return {}
    if not (form.epsilon and form.budget and form.schema_file):
        raise Refusal(422, "epsilon: give epsilon, budget and schema together")
    if form.budget not in call.service.budgets or not call.caller.spends(form.budget):
        raise Refusal(403, "budget: not one that this token may spend")
    budget = call.service.budgets[form.budget]
    budget.price(form.epsilon)
    if (form.schema_file.size or 0) > _SCHEMA_BYTES:
        raise Refusal(413, f"schema: larger than {_SCHEMA_BYTES:,} bytes")
    # Latin-1 carries any bytes through JSON unchanged.
    return {"ledger": str(budget.ledger), "schema": form.schema_file.file.read().decode("latin-1")}


def _check_room(call: Call, size: int) -> None:
    if size > call.service.jobs.room():
        raise Refusal(429, NO_ROOM)


def _start(
    kind: Kind, form: Upload, more: dict[str, Any], call: Call, response: Response
) -> JobInfo:
    _check_room(call, form.file.size or 0)
    sent = form.model_dump(exclude={"file", "input_format", "schema_file"}, exclude_defaults=True)
    options = sent | more
    reading: dict[str, Any] = {"encoding": form.encoding, "delimiter": form.delimiter}
    for field, value in reading.items():
        try:
            ReadOptions(**{field: value})
        except ValueError:
            raise Refusal(422, f"{field}: not a valid {field}") from None
    job = call.service.jobs.add(
        call.caller.identity, kind, _extension(form), options, form.file.file
    )
    if job is None:
        raise Refusal(429, _QUEUE_IS_FULL)
    response.headers["Location"] = f"/v1/jobs/{job.id}"
    return JobInfo.model_validate(job)


def _extension(form: Upload) -> str:
    """Built from our own names, so that nothing of the caller's becomes a part of a path."""
    name = form.file.filename or ""
    format = form.input_format or format_of(name)
    if format not in FORMATS:
        raise Refusal(
            422, f"input_format: name the file for it, or give one of {', '.join(FORMATS)}"
        )
    compression = {"gzip": ".gz", "zstd": ".zst"}.get(compression_of(name) or "", "")
    return f".{'txt' if format == 'text' else format}{compression}"


def _own_job(call: Call, name: str) -> Job:
    job = call.service.jobs.get(name)
    if job is None or job.owner != call.caller.identity:
        raise Refusal(404, "id: this token has no such job, or it has expired")
    return job
