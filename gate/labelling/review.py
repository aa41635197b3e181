"""Reviewing a run's doubtful cases. These votes become rulings, and never enter the gold.

The judge chose these cases, so they are no fair sample to measure it on.
"""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, cast

from gate.contract.rubric import WINNER
from gate.decision.cases import CaseResult
from gate.errors import GateError
from gate.inputs.records import Output, Ruling, ruling_digest
from gate.inputs.votes import person
from gate.judge.voting import is_split
from gate.labelling.tasks import Task, Vote
from gate.labelling.workspace import Workspace, subject_key

# The candidate is the first of a task's outputs.
_RULING = {"a": "win", "b": "loss", "tie": "tie", "pass": "pass", "fail": "fail"}
_LABEL = {ruling: label for label, ruling in _RULING.items()}


@dataclass
class Review:
    workspace: Workspace
    annotator: str
    title: str = field(default="review", init=False)

    def tasks(self, *, everything: bool = False) -> list[Task]:
        rulings = self.workspace.rulings.records()
        tasks: dict[str, Task] = {}
        for result in self.workspace.results:
            for outputs, subjects in self._doubts(result, everything):
                binding = ruling_digest(result.case, *outputs)
                found = {
                    subject: rulings.get((binding, subject_key(subject))) for subject in subjects
                }
                labels = {
                    subject: _LABEL[ruling.label] if ruling else None
                    for subject, ruling in found.items()
                    if ruling is None or self._is_own(ruling)
                }
                if labels:
                    tasks.setdefault(binding, Task(result.case, outputs, labels))
        # By digest, as the run's own order could tell why a case is here.
        return [tasks[binding] for binding in sorted(tasks)]

    def save(self, votes: Sequence[Vote]) -> None:
        with self.workspace.locked():
            rulings = self.workspace.rulings.records()
            changes: dict[Hashable, Ruling | None] = {}
            for vote in votes:
                binding = ruling_digest(vote.task.case, *vote.task.outputs)
                key = binding, subject_key(vote.subject)
                if key in rulings and not self._is_own(rulings[key]):
                    raise GateError("Someone else has ruled on this item meanwhile. Skip it.")
                label = cast(Any, vote.label and _RULING[vote.label])
                changes[key] = label and Ruling(
                    binding, label, self.annotator, vote.criterion, vote.task.case.id
                )
            self.workspace.rulings.put(changes)

    def _is_own(self, ruling: Ruling) -> bool:
        return person(ruling.annotator) == person(self.annotator)

    def _doubts(
        self, result: CaseResult, everything: bool
    ) -> Iterator[tuple[tuple[Output, ...], list[str]]]:
        if result.candidate.error is not None or not (everything or result.review_reasons):
            return
        criteria = self.workspace.contract.floor_criteria
        unsettled = ("disagreement", "uncertain", *["error"] * result.needs_a_ruling)
        in_doubt = result.outcome in unsettled or is_split(result.judgments, [WINNER])
        if result.baseline and not result.identical and (everything or in_doubt):
            yield (result.candidate, result.baseline), [WINNER]
        flagged = any(
            finding.status in unsettled
            or (finding.critical and finding.status in ("fail", "disputed"))
            for finding in result.findings
            if finding.kind == "criterion"
        )
        # Every criterion is asked: asking only one would tell what the judge said.
        gradings = [each for each in result.judgments if each.order == "single"]
        if everything or flagged or is_split(gradings, criteria):
            yield (result.candidate,), criteria
