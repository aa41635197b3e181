"""Writing what the judge said onto a case. A person's ruling on those exact outputs wins."""

from gate.contract.rubric import WINNER
from gate.decision.cases import CaseResult, Finding, FloorStatus, Outcome, Override
from gate.inputs.records import ruling_digest
from gate.judge.voting import Comparison, Grading, Preference, explanation, is_split
from gate.pipeline.prepare import Prepared

_OUTCOMES: dict[Preference, Outcome] = {
    "a": "win",
    "b": "loss",
    "tie": "tie",
    "disagreement": "disagreement",
    "uncertain": "uncertain",
    "error": "error",
}
_WORST_FIRST: dict[str, FloorStatus] = {
    "fail": "fail",
    "error": "error",
    "disputed": "uncertain",
    "uncertain": "uncertain",
}


def critical_for(result: CaseResult, prepared: Prepared) -> list[str]:
    contract = prepared.contract
    return contract.floor_criteria if result.case.critical else contract.critical_criteria


def record_pair(result: CaseResult, comparison: Comparison, prepared: Prepared) -> None:
    result.judgments = comparison.judgments + result.judgments
    result.outcome = _OUTCOMES[comparison.preference()]
    result.by_criterion = {
        each.id: _OUTCOMES[comparison.preference(each.id)]
        for each in prepared.contract.rubric.criteria
    }
    result.split |= is_split(comparison.judgments, [WINNER])
    binding = (
        ruling_digest(result.case, result.candidate, result.baseline) if prepared.rulings else ""
    )
    ruling = prepared.rulings.get((binding, None))
    if ruling and ruling.label in ("win", "tie", "loss"):
        result.overrides += (Override(ruling, result.outcome),)
        result.outcome = ruling.label


def record_floor(result: CaseResult, grading: Grading, prepared: Prepared) -> None:
    criteria, critical = prepared.contract.floor_criteria, critical_for(result, prepared)
    result.judgments += grading.judgments
    result.split |= is_split(grading.judgments, criteria)
    binding = ruling_digest(result.case, result.candidate) if prepared.rulings else ""
    for name in criteria:
        grade = grading.grade(name, critical=name in critical)
        detail = explanation(
            grading.judgments, name, grade if grade in ("error", "uncertain") else "fail"
        )
        if ruling := prepared.rulings.get((binding, name)):
            result.overrides += (Override(ruling, grade),)
            grade = "pass" if ruling.label == "pass" else "fail"
            detail = ruling.note or f"Ruled by {ruling.annotator}."
        if grade != "pass":
            result.findings += (Finding(name, "criterion", grade, name in critical, detail),)
    statuses = {finding.status for finding in result.findings}
    result.floor = next((floor for each, floor in _WORST_FIRST.items() if each in statuses), "pass")
