"""What the caller asks of `share`, and the combinations that make no sense."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Literal

from privkit.errors import UsageError

DEFAULT_K = 20
LEAST_K = 5
MOST_ROWS = 20_000_000

Method = Literal["prototypes", "lace"]
Task = Literal["classification", "regression"]


@dataclass(frozen=True)
class Options:
    target: Hashable | None = None
    task: Task | None = None
    k: int | None = None
    rows: int | None = None
    prototypes_only: bool = False
    unit: Hashable | None = None
    one_row_per_person: bool = False
    keep_text: Sequence[Hashable] = ()
    identifiers: Sequence[Hashable] = ()
    as_data: Sequence[Hashable] = ()
    drop_columns: Sequence[Hashable] = ()
    drop_small_classes: bool = False
    method: Method = "prototypes"
    sensitive: Hashable | None = None
    accept_risk: bool = False
    seed: int | None = None

    def __post_init__(self) -> None:
        for name, least in (("k", LEAST_K), ("rows", 1), ("seed", 0)):
            value = getattr(self, name)
            if value is not None and not (isinstance(value, Integral) and int(value) >= least):
                raise UsageError(f"--{name} must be a whole number, {least} or more")
        lace = self.method == "lace"
        faults = {
            "--method is prototypes or lace": self.method not in ("prototypes", "lace"),
            "--task is classification or regression": self.task
            not in (None, "classification", "regression"),
            f"--rows can be at most {MOST_ROWS:,}": (self.rows or 0) > MOST_ROWS,
            "--task needs --target": self.task and self.target is None,
            "give --unit or --one-row-per-person, not both": self.unit is not None
            and self.one_row_per_person,
            "give --rows or --prototypes-only, not both": self.rows and self.prototypes_only,
            "--method lace needs a --target that holds classes": lace
            and (self.target is None or self.task == "regression"),
            "--method lace takes no --k, --rows, --prototypes-only or --keep-text": lace
            and (self.k or self.rows or self.prototypes_only or self.keep_text),
            "--accept-risk and --sensitive are for --method lace only": not lace
            and (self.accept_risk or self.sensitive is not None),
        }
        for message, found in faults.items():
            if found:
                raise UsageError(message)


def column_names(given: str | Sequence[Hashable]) -> list[Hashable]:
    """One name may be given without a list."""
    return [given] if isinstance(given, str) else list(given)
