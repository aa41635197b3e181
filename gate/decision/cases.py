"""What a run found out about each case: a line of case-results.jsonl."""

from dataclasses import dataclass, field
from typing import Literal

from gate.inputs.records import Case, Output, Ruling
from gate.judge.judgment import Judgment

Outcome = Literal[
    "win", "tie", "loss", "disagreement", "uncertain", "error", "unpaired", "not_judged"
]
FloorStatus = Literal["pass", "fail", "uncertain", "error", "not_judged"]
# A critical failure is asked twice more: `disputed` was confirmed once, `cleared` never.
FindingStatus = Literal["fail", "disputed", "cleared", "uncertain", "error"]


@dataclass(frozen=True, slots=True)
class Finding:
    """A check or floor criterion that did not simply pass, or the system's own failure."""

    id: str
    kind: Literal["check", "criterion", "crash"]
    status: FindingStatus
    critical: bool
    detail: str  # untrusted text


@dataclass(frozen=True, slots=True)
class Override:
    ruling: Ruling
    judge_said: str


@dataclass(slots=True)
class CaseResult:
    """Filled in as the run goes."""

    case: Case
    candidate: Output
    baseline: Output | None  # None if there is no usable one
    unit: str  # cases with the same unit are one piece of evidence
    rank: str  # its place in the order of judging
    registered: bool = True  # False if the change under test added or edited it
    new: bool = False  # added after the baseline was made, so none is expected
    identical: bool = False
    outcome: Outcome = "not_judged"
    counted: bool = False  # in the prefix that the win rate reads
    by_criterion: dict[str, Outcome] = field(default_factory=dict)
    floor: FloorStatus = "not_judged"
    findings: tuple[Finding, ...] = ()
    judgments: tuple[Judgment, ...] = ()
    overrides: tuple[Override, ...] = ()
    split: bool = False  # a panel was not unanimous

    def live_judgments(self, *, pair: bool) -> list[Judgment]:
        """The judgments that the verdict reads: those that no ruling has replaced."""
        if pair:
            ruled = any(each.ruling.criterion is None for each in self.overrides)
        else:
            ruled = self.floor != "error" and any(each.ruling.criterion for each in self.overrides)
        return [] if ruled else [j for j in self.judgments if (j.order != "single") == pair]

    @property
    def critical_failure(self) -> bool:
        return any(finding.critical and finding.status == "fail" for finding in self.findings)

    @property
    def needs_a_ruling(self) -> bool:
        """The judge cannot answer on this case, so a rerun would not help."""
        return any(judgment.failed_for_good for judgment in self.judgments)

    @property
    def review_reasons(self) -> list[str]:
        """Why a person should look at this case, if at all."""
        statuses = {finding.status for finding in self.findings if finding.kind == "criterion"}
        reasons = {
            "critical failure": any(
                finding.critical and finding.status in ("fail", "disputed")
                for finding in self.findings
                if finding.kind == "criterion"
            ),
            "disagreement": self.outcome == "disagreement",
            "abstention": self.outcome == "uncertain" or "uncertain" in statuses,
            "no verdict": "error" in (self.outcome, *statuses) and self.needs_a_ruling,
            "panel split": self.split and not self.overrides,
        }
        return [reason for reason, holds in reasons.items() if holds]


def unit_of(case: Case, asked: str) -> str:
    """`asked` is the case's digest. Repeats of one question are no independent evidence."""
    return asked[:32] if case.group is None else f"group {case.group}"
