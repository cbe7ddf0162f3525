"""What the parts of an audit have to say in words."""

from dataclasses import dataclass, field

from privkit.auditing.survivors import Survivor
from privkit.auditing.verdict import Finding


@dataclass
class Remarks:
    """Findings decide the verdict. Cautions stand beside it, and notes say how it was measured."""

    findings: list[Finding] = field(default_factory=list)
    cautions: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    survivors: list[Survivor] = field(default_factory=list, repr=False)  # Never in the report.
