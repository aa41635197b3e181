"""Keeping the gold that a rubric was tuned on apart from the gold that earns trust."""

from collections.abc import Sequence

from gate.calibration.report import Evidence, Measured
from gate.calibration.store import ReportFile

DEV_SHARE = 0.3


def select(entries: Sequence[Measured], reports: Sequence[ReportFile], dev: bool) -> list[Measured]:
    """The split goes by question, so that no question is on both sides."""
    if dev:
        return [each for each in entries if int(each.question[:8], 16) < DEV_SHARE * 16**8]
    tuned = tuned_questions(reports)
    return [each for each in entries if each.question not in tuned]


def tuned_questions(reports: Sequence[ReportFile]) -> set[str]:
    return {item.question for each in reports if each.dev for item in each.read(Evidence).items}
