"""Everything about a private release that can be settled, or refused, before the data is read."""

from dataclasses import dataclass

from privkit.auditing.columns import MAX_NUMERIC_CLASSES
from privkit.errors import UsageError
from privkit.formats.frames import Spelling, column_named
from privkit.formats.locations import Location
from privkit.formats.spelling import ColumnSpelling, DateSpelling
from privkit.sharing.formal.schema import Field, Schema, SchemaSource, read_schema
from privkit.sharing.options import Options
from privkit.stats.budget import Budget
from privkit.stats.cost import Amount

MAX_CLASSES = 100


@dataclass(frozen=True)
class Plan:
    schema: Schema
    options: Options
    target: int | None
    classify: bool
    unit: str | None
    budget: Budget
    epsilon: Amount

    @property
    def names(self) -> list[str]:
        return [field.name for field in self.schema.fields]

    @property
    def label(self) -> str | None:
        """The column that holds classes."""
        return self.names[self.target] if self.classify and self.target is not None else None

    @property
    def spelling(self) -> Spelling:
        """Plain spellings, since the input's own would depend on its cells."""
        days = ColumnSpelling(DateSpelling("%Y-%m-%d"))
        return Spelling({field.name: days for field in self.schema.fields if field.type == "date"})

    @property
    def undeclared(self) -> list[str]:
        """The columns whose categories must be chosen from the data, which costs delta."""
        return [f.name for f in self.schema.fields if not f.ordered and f.categories is None]


def plan_release(
    options: Options,
    epsilon: Amount,
    budget: Budget | str | None,
    ledger: Location | None,
    schema: SchemaSource | None,
) -> Plan:
    refusals = {
        "a seed: noise that can be repeated protects no one": options.seed is not None,
        "--keep-text: scrubbing gives no such guarantee": options.keep_text,
        "--method lace: it releases real rows": options.method == "lace",
        "--k or --drop-small-classes: noise takes the place of a least size": options.k
        or options.drop_small_classes,
        "--identifier, --as-data or --drop-column: the schema lists the columns to share": (
            options.identifiers or options.as_data or options.drop_columns
        ),
    }
    for reason, given in refusals.items():
        if given:
            raise UsageError(f"--epsilon cannot be used with {reason}")
    if budget is None or schema is None:
        raise UsageError(
            "--epsilon needs --budget NAME to charge, and --schema FILE to declare the columns "
            "and their types"
        )
    if options.unit is None and not options.one_row_per_person:
        raise UsageError("--epsilon protects people, so it needs --unit or --one-row-per-person")

    declared = read_schema(schema)
    names = [field.name for field in declared.fields]
    unit = None if options.unit is None else str(options.unit)
    if unit is not None and column_named(names, unit) is not None:
        raise UsageError(f"the unit {unit!r} is not shared; take it out of the schema")
    target, classify = None, False
    if options.target is not None:
        if (name := column_named(names, options.target)) is None:
            raise UsageError(f"the schema has no column {options.target!r}, which is the target")
        target = names.index(str(name))
        classify = _holds_classes(declared.fields[target], options)
        if len(declared.fields[target].categories or ()) > MAX_CLASSES:
            raise UsageError(f"with --epsilon a target can have at most {MAX_CLASSES} classes")

    if not isinstance(budget, Budget):
        budget = Budget(budget, ledger=ledger)
    elif ledger is not None:
        raise UsageError("a Budget has its own ledger; give ledger= only with a budget's name")
    plan = Plan(declared, options, target, classify, unit, budget, epsilon)
    if plan.undeclared and not budget.delta:
        raise UsageError(
            f"budget {budget.name!r} is pure (delta 0), so it cannot take categories from the "
            f"data: list them in the schema for {plan.undeclared[0]!r}. Nothing was charged"
        )
    budget.price(epsilon)
    budget.check_unit(unit)
    return plan


def _holds_classes(field: Field, options: Options) -> bool:
    few = field.bounds is not None and field.bounds[1] - field.bounds[0] < MAX_NUMERIC_CLASSES
    if options.task == "regression" and not field.ordered:
        raise UsageError(f"--task regression needs numbers or dates in {field.name!r}")
    if options.task == "classification" and field.ordered and not few:
        raise UsageError(f"--task classification needs {field.name!r} to be declared a category")
    return not field.ordered or (few and options.task != "regression")
