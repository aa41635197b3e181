"""Labelling and adjudicating calibration items. These votes make the gold."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, cast

from gate.calibration.gold import resolve
from gate.contract.rubric import WINNER
from gate.digest import digest
from gate.errors import GateError
from gate.inputs.records import Item, Label, LabelSource, Output
from gate.inputs.votes import person
from gate.labelling.tasks import Task, Vote
from gate.labelling.workspace import Workspace, label_key, subject_key

State = Literal["waiting", "split", "gold"]


@dataclass(frozen=True, slots=True)
class Question:
    """One item on one subject, and where its votes stand."""

    item: Item
    subject: str
    votes: list[Label]
    state: State


def questions(workspace: Workspace) -> list[Question]:
    votes = defaultdict(list)
    for label in workspace.labels.records().values():
        votes[label.item, subject_key(label.criterion)].append(label)
    found = []
    for item in workspace.items.records().values():
        for subject in (WINNER, *workspace.contract.floor_criteria):
            if outputs_of(item, subject):
                cast_on = votes[item.case.id, subject_key(subject)]
                found.append(Question(item, subject, cast_on, _state(workspace, cast_on)))
    return found


def outputs_of(item: Item, subject: str) -> tuple[Output, ...]:
    return tuple(filter(None, (item.a, item.b) if subject == WINNER else (item.output,)))


def _state(workspace: Workspace, votes: list[Label]) -> State:
    settings = workspace.settings
    if resolve(votes, settings):
        return "gold"
    people = {person(vote.annotator) for vote in votes if vote.source in settings.label_sources}
    return "split" if len(people) >= settings.min_annotators else "waiting"


@dataclass
class Labelling:
    workspace: Workspace
    annotator: str
    source: LabelSource
    title: str = field(default="labelling", init=False)
    role: Literal["annotator", "adjudicator"] = field(default="annotator", init=False)

    def tasks(self, *, everything: bool = False) -> list[Task]:
        tasks: dict[tuple[str, bool], Task] = {}
        others: dict[str, int] = defaultdict(int)
        for question in questions(self.workspace):
            own = next((vote.label for vote in question.votes if self._is_own(vote)), None)
            if own or self._is_asked(question, everything):
                case, subject = question.item.case, question.subject
                blank = Task(case, outputs_of(question.item, subject), {})
                tasks.setdefault((case.id, subject == WINNER), blank).labels[subject] = own
                others[case.id] |= any(not self._is_own(vote) for vote in question.votes)
        # What others have begun comes first, so that half-done work already yields gold.
        return sorted(
            tasks.values(),
            key=lambda task: (
                task.is_open,
                -others[task.case.id],
                digest(self.annotator, task.case.id),
            ),
        )

    def save(self, votes: Sequence[Vote]) -> None:
        workspace = self.workspace
        with workspace.locked():
            self._refuse_stale(votes)
            changes: dict[Hashable, Label | None] = {}
            for vote in votes:
                item, label = vote.task.case.id, cast(Any, vote.label)
                changes[label_key(item, self.annotator, vote.criterion, self.role)] = (
                    label
                    and Label(item, self.annotator, label, vote.criterion, self.role, self.source)
                )
            workspace.labels.put(changes)

    def _is_own(self, vote: Label) -> bool:
        return vote.role == self.role and person(vote.annotator) == person(self.annotator)

    def _is_asked(self, question: Question, everything: bool) -> bool:
        return everything or question.state == "waiting"

    def _refuse_stale(self, votes: Sequence[Vote]) -> None:
        items = self.workspace.items.records()
        for vote in votes:
            item = items.get(vote.task.case.id)
            now = item and (item.case.digest(), outputs_of(item, vote.subject))
            if now != (vote.task.case.digest(), vote.task.outputs):
                path = self.workspace.items.path
                raise GateError(f"This item has changed in {path}. Run the command again.")


@dataclass
class Adjudication(Labelling):
    title: str = field(default="adjudication", init=False)
    role: Literal["annotator", "adjudicator"] = field(default="adjudicator", init=False)

    def _is_asked(self, question: Question, everything: bool) -> bool:
        ruled = any(vote.role == self.role for vote in self._counted(question.votes))
        return question.state == "split" and not ruled

    def _refuse_stale(self, votes: Sequence[Vote]) -> None:
        super()._refuse_stale(votes)
        taken = {
            (label.item, subject_key(label.criterion))
            for label in self._counted(list(self.workspace.labels.records().values()))
            if label.role == self.role and not self._is_own(label)
        }
        # Two adjudicators who differ would leave the item without gold.
        if any(
            vote.label and (vote.task.case.id, subject_key(vote.subject)) in taken for vote in votes
        ):
            raise GateError("Someone else has adjudicated this item meanwhile. Skip it.")

    def _counted(self, votes: list[Label]) -> list[Label]:
        return [vote for vote in votes if vote.source in self.workspace.settings.label_sources]
