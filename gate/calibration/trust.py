"""May this judge gate? Decided before any call, from its latest report's own items."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from gate.calibration.figures import all_figures
from gate.calibration.report import Evidence, Figures, Header, Measured
from gate.calibration.requirements import requirements
from gate.calibration.store import CorruptReport, ReportFile, latest
from gate.contract.load import Contract
from gate.contract.policy import CalibrationSettings
from gate.contract.rubric import WINNER
from gate.inputs.records import LabelSource
from gate.judge.identity import Identity
from gate.text import code, count

WARN_DAYS = 14
CALIBRATE = "Run `gate calibrate`, and commit the report."
_LABEL_FIRST = f"Label a sample of a run with `gate label`. {CALIBRATE}"


@dataclass(frozen=True)
class Trust:
    problems: list[str]  # none means trusted
    next_step: str = CALIBRATE
    warnings: list[str] = field(default_factory=list)
    report: str = ""
    evidence: Evidence | None = None
    figures: Figures | None = None  # for the winner
    age_days: int = 0

    @property
    def served_models(self) -> list[str | None]:
        return self.evidence.served_models if self.evidence else []


def assess(
    contract: Contract, identity: Identity, reports: Sequence[ReportFile], now: datetime
) -> Trust:
    settings, file = contract.policy.calibration, latest(reports, identity.short)
    try:
        if file is None:
            labelled = reports or contract.tree.file(contract.path(settings.labels))
            return Trust([_why_none(identity, reports)], CALIBRATE if labelled else _LABEL_FIRST)
        evidence = file.read(Evidence)
    except CorruptReport as error:
        return Trust([str(error)])
    name = code(file.name)
    served = len(evidence.served_models) == len(contract.policy.judge.members)
    if evidence.identity != identity or evidence.split != "test" or not served:
        return Trust([f"The report {name} is not the calibration that its name says."])
    figures = all_figures(evidence.items, contract)
    problems = [
        each.problem for each in requirements(figures, evidence.items, settings) if not each.met
    ]
    age = now - min(evidence.created, file.written)
    left, warnings = timedelta(days=settings.max_age_days) - age, []
    if max(evidence.created, file.written) > now + timedelta(days=1):
        problems.append(f"The report {name} is dated in the future. Remove it.")
    elif left < timedelta(0):
        limit = f"`max_age_days` is {settings.max_age_days}"
        problems.append(f"The report {name} has expired: it is {age.days} days old, and {limit}.")
    elif left <= timedelta(days=WARN_DAYS):
        warnings.append(f"The calibration expires in {count(left.days, 'day')}. {CALIBRATE}")
    return Trust(
        problems, CALIBRATE, warnings, file.name, evidence, figures[WINNER], max(age.days, 0)
    )


def label_sources(entries: Sequence[Measured], settings: CalibrationSettings) -> list[LabelSource]:
    used = {vote.source for entry in entries for vote in entry.votes}
    return [source for source in settings.label_sources if source in used]


def _why_none(identity: Identity, reports: Sequence[ReportFile]) -> str:
    if any(each.identity == identity.short for each in reports):
        return "This judge has only been run on the dev split, which never earns trust."
    previous = latest(reports)
    if previous is None:
        return "This judge has not been calibrated against people."
    changes = " and ".join(identity.changes_from(previous.read(Header).identity))
    return f"The judge is not the one in {code(previous.name)}: {changes} changed."
