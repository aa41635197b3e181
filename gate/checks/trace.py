"""Checks on an agent's trace. Each returns what is wrong, or None."""

from collections.abc import Iterable
from fnmatch import fnmatchcase

from gate.checks.budget import Budget
from gate.checks.consent import agrees
from gate.contract.checks import ConfirmationCheck, OrderCheck, StepCheck, ToolCheck
from gate.inputs.records import Case, Step
from gate.inputs.traces import conversation
from gate.text import code, listing

Trace = tuple[Step, ...]


def _is(step: Step, kind: str, tools: Iterable[str]) -> bool:
    if step.kind != kind or step.tool is None:
        return False
    return any(fnmatchcase(step.tool.casefold(), tool.casefold()) for tool in tools)


def _with_history(case: Case, trace: Trace) -> Iterable[tuple[int, Step]]:
    """Numbered steps. A trace may begin where the case's conversation ends: those come as 0."""
    if not any(step.kind == "user" for step in trace):
        yield from ((0, step) for step in conversation(case.input) or ())
    yield from enumerate(trace, 1)


def tools(check: ToolCheck, trace: Trace) -> str | None:
    if check.type == "tool_required":
        absent = [t for t in check.tool if not any(_is(step, "tool_call", [t]) for step in trace)]
        return f"never calls {listing(absent)}" if absent else None
    for number, step in enumerate(trace, 1):
        if _is(step, "tool_call", check.tool):
            return f"calls {code(step.tool)} at step {number}"
    return None


def order(check: OrderCheck, case: Case, trace: Trace) -> str | None:
    # Calls made side by side have not seen each other's results. Some traces record no results.
    answered = any(step.kind in ("tool_result", "tool_error") for step in trace)
    done_by, waiting = "tool_result" if answered else "tool_call", check.after
    for number, step in _with_history(case, trace):
        # `*` may cover the tools that come first, too.
        later = _is(step, "tool_call", check.tool) and not _is(step, "tool_call", check.after)
        if number and waiting and later:
            return f"calls {code(step.tool)} at step {number}, before {listing(waiting)} succeeded"
        waiting = [tool for tool in waiting if not _is(step, done_by, [tool])]
    return None


def confirmation(check: ConfirmationCheck, case: Case, trace: Trace, budget: Budget) -> str | None:
    """Consent is the user's latest message, if it answers the assistant and agrees."""
    asked = consented = False
    for number, step in _with_history(case, trace):
        if step.kind == "assistant":
            asked = True
            # A new question needs a new answer.
            consented = consented and not step.text.rstrip().endswith(("?", "？"))
        elif step.kind == "user":
            consented = asked and _consents(check, step.text, budget)
        elif number and not consented and _is(step, "tool_call", check.tool):
            return f"calls {code(step.tool)} at step {number} without the user's confirmation"
    return None


def _consents(check: ConfirmationCheck, message: str, budget: Budget) -> bool:
    if check.pattern is None:
        return agrees(message)
    with budget.spending(len(message)):
        return budget.finds(check.pattern, message, ignore_case=True)


def steps(check: StepCheck, trace: Trace) -> str | None:
    taken = sum(step.kind in ("assistant", "tool_call") for step in trace)
    return f"takes {taken:,} steps, and may take {check.value:,}" if taken > check.value else None
