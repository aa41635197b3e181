"""One screen's worth of questions for one person, and the shuffling of its sides."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Protocol

from gate.contract.rubric import WINNER
from gate.digest import digest
from gate.inputs.records import Case, Output
from gate.inputs.votes import person
from gate.labelling.workspace import Workspace


@dataclass(frozen=True, slots=True)
class Task:
    """A pair to compare, or one output to grade.

    Labels are in the files' terms, where `a` is the first of `outputs`. Choices are in the terms
    of what was shown, where `A` is on the left.
    """

    case: Case
    outputs: tuple[Output, ...]
    labels: dict[str, str | None]  # this person's own, by subject
    swapped: bool = False

    @property
    def is_pair(self) -> bool:
        return WINNER in self.labels

    @property
    def shown(self) -> tuple[Output, ...]:
        return self.outputs[::-1] if self.swapped else self.outputs

    @property
    def choices(self) -> dict[str, str]:
        """The label that each choice stands for."""
        if not self.is_pair:
            return {"pass": "pass", "fail": "fail"}
        left, right = ("b", "a") if self.swapped else ("a", "b")
        return {"A": left, "tie": "tie", "B": right}

    @property
    def chosen(self) -> dict[str, str | None]:
        """This person's choices so far, by subject."""
        choice = {label: choice for choice, label in self.choices.items()}
        return {subject: label and choice[label] for subject, label in self.labels.items()}

    @property
    def is_open(self) -> bool:
        return None in self.labels.values()

    def shuffled(self, annotator: str) -> "Task":
        """The sides follow from the person and the texts alone, so they can tell nothing else."""
        salt = person(annotator), self.case.digest()
        lots = [digest(salt, output.digest()) for output in self.outputs]
        return replace(self, swapped=lots[0] > lots[-1])


@dataclass(frozen=True, slots=True)
class Vote:
    task: Task
    subject: str
    label: str | None  # None takes the vote back

    @property
    def criterion(self) -> str | None:
        return None if self.subject == WINNER else self.subject


class Job(Protocol):
    """One person's work: labelling, adjudicating or reviewing."""

    title: str
    workspace: Workspace
    annotator: str

    def tasks(self, *, everything: bool = False) -> list[Task]:
        """What needs this person, and what they have done. `everything` adds what is settled."""

    def save(self, votes: Sequence[Vote]) -> None:
        """Put all of the votes on disk, in place of this person's earlier ones, or none."""


def queue(job: Job, *, everything: bool = False) -> list[Task]:
    """The tasks as this person is to see them."""
    # Pairs come first: an output graded alone would give away its side in a review.
    tasks = sorted(job.tasks(everything=everything), key=lambda task: not task.is_pair)
    return [task.shuffled(job.annotator) for task in tasks]
