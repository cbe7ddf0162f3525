"""A policy is data: which labels go, how, and how sure detection must be."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from privkit.detection import Settings, labels
from privkit.scrubbing.operators import Choice, choose


@dataclass(frozen=True)
class Policy:
    """`operators` holds the labels that do not get `operator`; `columns` the rules by path."""

    extends: str = "default"
    detection: Settings = field(default_factory=Settings)
    operator: Choice = field(default_factory=lambda: choose("label"))
    operators: Mapping[str, Choice] = field(default_factory=dict)
    columns: Mapping[str, str] = field(default_factory=dict)
    subject: str | None = None
    #: How `shift` and `fake` read 03/04/2020: dmy or mdy.
    date_order: str | None = None

    @property
    def choices(self) -> list[Choice]:
        return [self.operator, *self.operators.values()]

    def uses(self, operator: str) -> bool:
        return any(choice.built_in == operator for choice in self.choices)

    def choice_for(self, label: str) -> Choice:
        return self.operators.get(label, self.operator)

    def settings(self) -> Settings:
        """What to detect. Kept labels are not looked for: they could swallow others' spans."""
        thresholds = self.detection.thresholds
        acted_on = {
            label: threshold
            for label, threshold in thresholds.items()
            if self.choice_for(label).built_in != "keep"
        }
        keeps_all = all(choice.built_in == "keep" for choice in self.choices)
        return self.detection if keeps_all else replace(self.detection, thresholds=acted_on)


#: Names that stand for several labels in a policy.
LABEL_GROUPS = {
    "financial": labels.FINANCIAL,
    "government": labels.GOVERNMENT,
    "medical": labels.MEDICAL,
    "vehicles": labels.VEHICLES,
    "postcodes": labels.POSTCODES,
    "special": labels.SPECIAL,
}


def _usual(wanted: frozenset[str]) -> dict[str, float | None]:
    return dict.fromkeys(sorted(wanted))


_SAFE_HARBOR = choose({"name": "generalize", "safe_harbor": True})

BUILT_IN_POLICIES = {
    "default": Policy(),
    "contact": Policy("contact", Settings(_usual(labels.CONTACT_POLICY), model="none")),
    "hipaa": Policy(
        "hipaa",
        Settings(keep_timestamps=False, keep_row_keys=False, lone_months=True),
        operators=dict.fromkeys(["AGE", "DATE_TIME", "POSTCODE"], _SAFE_HARBOR),
    ),
    "strict": Policy(
        "strict", Settings(_usual(labels.ALL), keep_timestamps=False, years="all", min_age=0)
    ),
}
POLICY_NAMES = tuple(BUILT_IN_POLICIES)
