"""A rubric: what the judge is shown, and nothing else."""

from typing import Annotated, Literal, Self

from pydantic import Field, JsonValue, model_validator

from gate.contract.fields import Name, Text
from gate.model import Settings

WINNER = "winner"  # names the overall verdict wherever criteria are named by id
Visible = Literal["input", "reference", "context", "output", "trace"]


class Criterion(Settings):
    id: Name
    """Names the criterion in replies, labels and reports."""
    question: Text
    """One question with a yes or no answer."""
    pass_: Text = Field(alias="pass")
    """What can be observed in an output that passes."""
    fail: Text
    """What can be observed in an output that fails."""
    uncertain: Text | None = None
    """When the judge should abstain."""
    critical: bool = False
    """One confirmed failure fails the gate."""


class Example(Settings):
    """A worked example: `output` with `verdicts`, or `a` and `b` with `winner`."""

    input: JsonValue
    """What was asked."""
    reference: JsonValue = None
    """Shown if the rubric sees `reference`."""
    context: JsonValue = None
    """Shown if the rubric sees `context`."""
    output: JsonValue = None
    """A single answer."""
    verdicts: dict[str, Literal["pass", "fail", "uncertain"]] = {}
    """The right verdicts on `output`, by criterion."""
    a: JsonValue = None
    """The first of two answers."""
    b: JsonValue = None
    """The second of two answers."""
    winner: Literal["a", "b", "tie"] | None = None
    """The better of the two."""
    explanation: Text
    """Why, in a sentence or two."""

    @model_validator(mode="after")
    def _has_one_form(self) -> Self:
        single = (self.output is not None, bool(self.verdicts))
        pair = (self.a is not None, self.b is not None, self.winner is not None)
        if not ((all(single) and not any(pair)) or (all(pair) and not any(single))):
            raise ValueError("give `output` and `verdicts`, or `a`, `b` and `winner`")
        return self


class Rubric(Settings):
    name: Text
    """Names the rubric in reports."""
    version: Text
    """For your own records. Any edit changes the judge's identity, whatever this says."""
    sees: list[Visible] = ["input", "reference", "output"]
    """The only fields that reach the judge."""
    guidance: Text | None = None
    """What the judge should know about the product and its users."""
    criteria: Annotated[list[Criterion], Field(min_length=1, max_length=30)]
    """What is judged, most important first."""
    winner: Text | None = None
    """How to weigh the criteria when picking the better of two answers."""
    examples: list[Example] = []
    """Worked examples. Calibration refuses gold that overlaps them."""

    @model_validator(mode="after")
    def _is_coherent(self) -> Self:
        if "output" not in self.sees and "trace" not in self.sees:
            raise ValueError("the judge would see no answer. Add `output` or `trace` to `sees`")
        ids = [criterion.id for criterion in self.criteria]
        for name in ids:
            if name.lower() in (WINNER, "explanation", "verdict"):
                raise ValueError(f"`{name}` is a field of the judge's reply. Rename the criterion")
            if ids.count(name) > 1:
                raise ValueError(f"criterion `{name}` appears twice. Give each its own id")
        if any(name not in ids for example in self.examples for name in example.verdicts):
            raise ValueError(f"an example's `verdicts` may name only {', '.join(ids)}")
        return self
