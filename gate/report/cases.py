"""What every format says about one case."""

from gate.contract.rubric import WINNER
from gate.decision.cases import CaseResult, Finding, FindingStatus, Outcome
from gate.inputs.records import Case, as_text
from gate.inputs.traces import conversation
from gate.judge.judgment import Judgment
from gate.text import code, listing

# Worst first.
OUTCOMES: dict[Outcome, str] = {
    "loss": "loss",
    "error": "judge error",
    "disagreement": "disagreement",
    "uncertain": "uncertain",
    "unpaired": "no baseline",
    "tie": "tie",
    "win": "win",
    "not_judged": "not judged",
}
FINDINGS: dict[FindingStatus, str] = {
    "fail": "failed",
    "disputed": "confirmed once in two",
    "cleared": "alarm cleared",
    "uncertain": "uncertain",
    "error": "judge error",
}
_PLACE = {outcome: place for place, outcome in enumerate(OUTCOMES)}
_SIDES = {"ab": {"A": "candidate", "B": "baseline"}, "ba": {"A": "baseline", "B": "candidate"}}


def input_text(case: Case) -> str:
    steps = conversation(case.input)
    if steps is None:
        return as_text(case.input)
    return "\n".join(f"{step.tool or step.kind}: {step.text}" for step in steps)


def went_badly(case: CaseResult) -> bool:
    return case.outcome == "loss" or case.floor == "fail"


def lost_criteria(case: CaseResult) -> list[str]:
    return [name for name, outcome in case.by_criterion.items() if outcome == "loss"]


def worst_first(case: CaseResult) -> tuple[bool, bool, bool, int, bool, int]:
    """A sort key."""
    return (
        not case.critical_failure,
        not went_badly(case),
        not case.findings and case.outcome != "loss",
        _PLACE[case.outcome],
        case.floor != "fail",
        -len(lost_criteria(case)),
    )


def sides(judgment: Judgment) -> dict[str, str]:
    """Who was behind the judge's A and B."""
    return _SIDES.get(judgment.order, {})


def legend(judgment: Judgment) -> str:
    return ", ".join(f"{letter} is the {side}" for letter, side in sides(judgment).items())


def losing_judgment(case: CaseResult) -> Judgment | None:
    """One that explains why the baseline won."""
    for judgment in case.judgments:
        if sides(judgment).get(judgment.verdicts.get(WINNER, "")) == "baseline":
            return judgment
    return None


def finding_name(finding: Finding) -> str:
    return "the system itself" if finding.kind == "crash" else code(finding.id)


def describe(case: CaseResult) -> str:
    """What happened to a case, as a short message."""
    parts = []
    if case.outcome == "loss" and (lost := lost_criteria(case)):
        parts.append(f"loss on {listing(lost, 3)}")
    elif case.outcome != "not_judged" or not case.findings:
        parts.append(OUTCOMES[case.outcome])
    for status, words in FINDINGS.items():
        names = [
            finding_name(finding) + (" (critical)" if finding.critical else "")
            for finding in case.findings
            if finding.status == status
        ]
        if names:
            parts.append(f"{words}: {', '.join(names)}")
    return "; ".join(parts)
