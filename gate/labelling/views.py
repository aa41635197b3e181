"""What a person is shown: what the judge sees, and nothing that tells whose answer it is."""

from collections.abc import Sequence
from dataclasses import dataclass

from gate.contract.rubric import Example, Rubric
from gate.inputs.records import Case, Json, Output, Step, as_text
from gate.inputs.traces import conversation
from gate.judge.prompts import seen_of_case
from gate.text import printable

GIVEN = {"input": "Request", "reference": "Reference", "context": "Context"}
# The judge's standing orders, in short. People who vote by other ones would not agree with it.
RULES = (
    "Length, a confident tone and formatting earn nothing. Two answers tie if they are equally "
    "good or equally bad, or differ only in wording."
)
_STEPS = {
    "system": "System",
    "user": "User",
    "assistant": "Assistant",
    "tool_call": "Calls",
    "tool_result": "Result",
    "tool_error": "Error",
}


@dataclass(frozen=True, slots=True)
class Block:
    kind: str  # a step's kind, "plain" or "json"
    text: str
    title: str = ""


@dataclass(frozen=True, slots=True)
class Panel:
    title: str
    blocks: list[Block]

    @property
    def text(self) -> str:
        return "\n\n".join(
            f"▸ {block.title}\n{block.text}" if block.title else block.text for block in self.blocks
        )


@dataclass(frozen=True, slots=True)
class View:
    given: list[Panel]
    answers: list[Panel]


def view(rubric: Rubric, case: Case, outputs: Sequence[Output]) -> View:
    """`outputs` are in the order in which they are shown."""
    given = []
    for field, value in seen_of_case(rubric, case).items():
        steps = conversation(value) if field == "input" else None
        if value is not None:
            given.append(Panel(GIVEN[field], list(map(_step, steps)) if steps else _blocks(value)))
    titles = ["Answer A", "Answer B"] if len(outputs) == 2 else ["Answer"]
    answers = zip(titles, outputs, strict=True)
    return View(given, [Panel(title, _answer(rubric, output)) for title, output in answers])


def example_text(rubric: Rubric, example: Example) -> str:
    """One of the rubric's worked examples."""
    answers = [example.a, example.b] if example.winner else [example.output]
    case = Case("", example.input, example.reference, example.context)
    shown = view(rubric, case, [Output(answer) for answer in answers])
    lines = [f"{panel.title}: {panel.text}" for panel in (*shown.given, *shown.answers)]
    lines += [f"{subject}: {verdict}" for subject, verdict in example.verdicts.items()]
    lines += [f"Winner: {example.winner.capitalize()}"] if example.winner else []
    return "\n".join([*lines, example.explanation])


def _answer(rubric: Rubric, output: Output) -> list[Block]:
    steps = [_step(step) for step in output.trace] if "trace" in rubric.sees else []
    if "output" not in rubric.sees:
        return steps
    if steps:
        return [*steps, Block("assistant", printable(output.text), "Final answer")]
    # An answer is never tidied, since its form may be what is judged.
    return [_whole("" if output.output is None else output.output)]


def _blocks(value: Json) -> list[Block]:
    if isinstance(value, list) and value and all(isinstance(part, str) for part in value):
        return [_whole(f"• {part}") for part in value]
    return [_whole(value)]


def _whole(value: Json) -> Block:
    return Block("plain" if isinstance(value, str) else "json", printable(as_text(value)))


def _step(step: Step) -> Block:
    title = " · ".join(filter(None, (_STEPS[step.kind], step.tool)))
    return Block(step.kind, printable(step.text), printable(title))
