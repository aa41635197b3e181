"""The rows of users' tables.

Readers validate them. They are slotted dataclasses because a run may hold several hundred thousand.
"""

import json
from dataclasses import dataclass, field
from typing import Any, Literal

from gate.digest import digest

Json = Any
LabelSource = Literal["human", "model", "synthetic"]


def as_text(value: Json) -> str:
    """Text as it is, and any other JSON value as JSON."""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, indent=2)


@dataclass(frozen=True, slots=True)
class Step:
    """One step of a conversation or an agent's trace, whichever vendor's format it came in."""

    kind: Literal["system", "user", "assistant", "tool_call", "tool_result", "tool_error"]
    text: str  # a message, a call's arguments as JSON, or what the tool returned
    tool: str | None = None


@dataclass(frozen=True, slots=True)
class Case:
    id: str
    input: Json  # text, messages, or any other JSON value
    reference: Json = None
    context: Json = None
    tags: tuple[str, ...] = ()
    group: str | None = None
    critical: bool = False
    extra: dict[str, Json] | None = None  # other columns: for the system, never for the judge

    def digest(self) -> str:
        """What the case asks, whatever it is called and however it is filed."""
        return digest(self.input, self.reference, self.context)


@dataclass(frozen=True, slots=True)
class Output:
    output: Json = None
    error: str | None = None  # the system itself failed
    trace: tuple[Step, ...] = ()
    model: str | None = None

    @property
    def text(self) -> str:
        return "" if self.output is None else as_text(self.output)

    def digest(self, *, with_trace: bool = True) -> str:
        steps = [(step.kind, step.text, step.tool) for step in self.trace] if with_trace else []
        return digest(self.output, self.error is not None, steps)


@dataclass(frozen=True, slots=True)
class Item:
    """A calibration item: a case with two outputs to compare, one to grade, or both."""

    case: Case
    a: Output | None = None
    b: Output | None = None
    output: Output | None = None


@dataclass(frozen=True, slots=True)
class Label:
    """One vote on an item: on the pair if `criterion` is None, else on the single output."""

    item: str
    annotator: str
    label: Literal["a", "b", "tie", "pass", "fail"]
    criterion: str | None = None
    role: Literal["annotator", "adjudicator"] = "annotator"
    source: LabelSource = "human"
    line: int = field(default=0, compare=False)


@dataclass(frozen=True, slots=True)
class Ruling:
    """A person's verdict on exact outputs: on a pair if `criterion` is None, else on one output."""

    digest: str  # from `ruling_digest`
    label: Literal["win", "tie", "loss", "pass", "fail"]
    annotator: str
    criterion: str | None = None
    case: str | None = None  # for readers; the digest is what binds
    note: str | None = None
    line: int = field(default=0, compare=False)


def ruling_digest(case: Case, candidate: Output, baseline: Output | None = None) -> str:
    """What a ruling binds to. Pass the baseline for a ruling on the pair."""
    return "sha256:" + digest(case.digest(), candidate.digest(), baseline and baseline.digest())
