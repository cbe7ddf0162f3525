"""The config file: policies, tokens, private tables and limits."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    PositiveFloat,
    PositiveInt,
    ValidationError,
    ValidationInfo,
    model_validator,
)

from privkit.errors import InputError, UsageError
from privkit.scrubbing import POLICY_NAMES
from privkit.scrubbing.policy_file import read_yaml

CONFIG_VERSION = 1

Scope = Literal["scrub", "restore", "share", "stats", "metrics"]


def _beside_config(path: Path, info: ValidationInfo) -> Path:
    return Path(info.context or "", path.expanduser()).absolute()


def _policy_source(source: str, info: ValidationInfo) -> str:
    is_file = bool(Path(source).suffix) or len(Path(source).parts) > 1
    return str(_beside_config(Path(source), info)) if is_file else source


def _model_source(name: str, info: ValidationInfo) -> str:
    folder = _beside_config(Path(name), info)
    return str(folder) if "/" in name and folder.is_dir() else name


Name = Annotated[str, Field(pattern=r"^\w[\w.-]{0,63}$")]
LocalPath = Annotated[Path, AfterValidator(_beside_config)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class PolicyEntry(Section):
    """A built-in policy or a policy file, with the changes that `Scrubber` takes."""

    policy: Annotated[str, AfterValidator(_policy_source)] = "default"
    operator: str | dict[str, Any] | None = None
    model: Annotated[str, AfterValidator(_model_source)] | None = None
    language: str | None = None
    date_order: str | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, given: Any) -> Any:
        return {"policy": given} if isinstance(given, str) else given


class TokenEntry(Section):
    """The file never holds a token: only its digest, or the variable that holds it."""

    env: str | None = None
    sha256: Annotated[str, Field(pattern=r"^[0-9a-fA-F]{64}$")] | None = None
    scopes: frozenset[Scope]
    tables: frozenset[str] | None = None
    budgets: frozenset[str] = frozenset()

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if (self.env is None) == (self.sha256 is None):
            raise ValueError("give either env or sha256")
        return self


class BudgetEntry(Section):
    epsilon: str | int | float
    delta: str | int | float | None = None
    accounting: Literal["basic", "zcdp"] | None = None


class TableEntry(Section):
    """A file, its budget, and the options of `PrivateTable`."""

    path: LocalPath
    budget: str
    unit: str | None = None
    one_row_per_person: bool = False
    blank_unit: str | None = None
    columns: list[str] | None = None
    types: dict[str, str] | None = None
    decimal: str | None = None
    date_order: str | None = None
    skip_unreadable: bool = False
    missing: list[str] = []
    input_format: str | None = None
    encoding: str | None = None
    delimiter: str | None = None
    header: bool | None = None
    sheet: str | None = None


class Limits(Section):
    body_bytes: PositiveInt = 2_000_000
    records: PositiveInt = 1000
    open_requests: PositiveInt = 256
    regex_seconds: PositiveFloat = 2
    upload_bytes: PositiveInt = 1_000_000_000
    stored_bytes: PositiveInt = 10_000_000_000
    queued_jobs: PositiveInt = 16
    job_hours: PositiveFloat = 6
    result_hours: PositiveFloat = 24


class Config(Section):
    """The first of `policies` is the one that a request gets unless it names another."""

    version: Literal[1] = 1
    policies: dict[Name, PolicyEntry] = Field(
        default={name: PolicyEntry(policy=name) for name in POLICY_NAMES}, min_length=1
    )
    key_file: LocalPath | None = None
    tokens: dict[Name, TokenEntry] = {}
    ledger: LocalPath | None = None
    budgets: dict[str, BudgetEntry] = {}
    tables: dict[Name, TableEntry] = {}
    jobs_folder: LocalPath | None = None
    job_workers: PositiveInt | None = None
    limits: Limits = Limits()

    @model_validator(mode="after")
    def _tokens_name_what_exists(self) -> Self:
        for name, token in self.tokens.items():
            for kind in ("tables", "budgets"):
                if unknown := sorted(set(getattr(token, kind) or ()) - set(getattr(self, kind))):
                    raise ValueError(
                        f"tokens.{name}.{kind}: {unknown[0]!r} is not among the {kind}"
                    )
        return self

    def with_policies(self, sources: Sequence[str], **changes: str | None) -> "Config":
        """The command line's choice: `sources` instead of the policies, and `changes` to each."""
        named = {Path(source).stem: PolicyEntry(policy=source) for source in sources}
        if len(named) < len(sources):
            raise UsageError("two policies have the same name: rename one file")
        given = {option: value for option, value in changes.items() if value is not None}
        policies = {
            name: entry.model_copy(update=given) for name, entry in (named or self.policies).items()
        }
        return self.model_copy(update={"policies": policies})


def load_config(path: Path) -> Config:
    """Paths in the file are relative to its folder."""
    try:
        settings = read_yaml(path)
        version = settings.get("version")
        if isinstance(version, int) and version > CONFIG_VERSION:
            raise UsageError(f"the config has format {version}: it needs a newer privkit")
        return Config.model_validate(settings, context=path.parent)
    except UsageError as error:
        raise InputError(f"{path}: {error}") from None
    except ValidationError as error:
        fault = error.errors()[0]
        cause = "no such setting" if fault["type"] == "extra_forbidden" else fault["msg"]
        parts = [str(path), ".".join(map(str, fault["loc"])), cause.removeprefix("Value error, ")]
        raise InputError(": ".join(filter(None, parts))) from None
