"""A policy's checks, applied to outputs."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from gate.checks import text, trace
from gate.checks.budget import Budget
from gate.contract.checks import (
    Check,
    ConfirmationCheck,
    LengthCheck,
    OrderCheck,
    ReferenceCheck,
    RegexCheck,
    SchemaCheck,
    StepCheck,
    TextCheck,
    ToolCheck,
    TraceCheck,
)
from gate.errors import InputError
from gate.inputs.records import Case, Output
from gate.text import code, listing

if TYPE_CHECKING:
    from gate.checks.schema import Schema


class Checks:
    def __init__(self, checks: Sequence[Check], config: str) -> None:
        self._checks, self._config = checks, config
        self._budgets = {check.id: Budget() for check in checks}
        self._schemas: dict[str, Schema] = {}
        for check in checks:
            if isinstance(check, SchemaCheck):
                from gate.checks import schema

                self._schemas[check.id] = schema.Schema(check, self._budgets[check.id])

    def validate(self, cases: Iterable[Case], outputs: Iterable[Output]) -> None:
        """Refuse a check that could never apply: it would look like a check that passed."""
        cases, outputs = list(cases), list(outputs)
        tags = {tag for case in cases for tag in case.tags}
        # A system that crashed on every case has failed, and its config is not to blame.
        untraced = not any(o.trace for o in outputs) and any(o.error is None for o in outputs)
        for check in self._checks:
            if unknown := [tag for tag in check.tags if tag not in tags]:
                problem = f"is for the tag {code(unknown[0])}, which no case has."
                raise self._error(check, f"{problem} They have {listing(sorted(tags)) or 'none'}.")
            if isinstance(check, ReferenceCheck) and not any(
                case.reference is not None for case in cases if _applies(check, case)
            ):
                problem = "needs a `reference`, and none of its cases has one."
                raise self._error(check, f"{problem} Add that column, or remove the check.")
            if isinstance(check, TraceCheck) and untraced:
                problem = "needs a `trace`, and no output has one."
                raise self._error(check, f"{problem} Record traces, or remove the check.")

    def failures(self, case: Case, output: Output) -> list[tuple[Check, str]]:
        """Raises InputError for a check that cannot finish, which is no verdict on the output."""
        failed = []
        for check in self._checks:
            if output.error is not None and not (isinstance(check, TraceCheck) and output.trace):
                continue
            try:
                if _applies(check, case) and (detail := self._fault(check, case, output)):
                    failed.append((check, detail))
            except (TimeoutError, MemoryError):
                raise self._error(
                    check,
                    f"ran out of time on case {code(case.id)}. Simplify it: a repeat inside a "
                    "repeat, such as `(a|aa)+`, can take exponential time.",
                ) from None
            except RecursionError:
                problem = f"follows `$ref` without end on case {code(case.id)}. Break the loop."
                raise self._error(check, problem) from None
        return failed

    def _fault(self, check: Check, case: Case, output: Output) -> str | None:
        if isinstance(check, TraceCheck) and not output.trace:
            return "has no trace to check"
        match check:
            case LengthCheck():
                return text.length(check, output)
            case TextCheck() | RegexCheck():
                return text.search(check, output, self._budgets[check.id])
            case ReferenceCheck():
                return text.equals_reference(check, case, output)
            case SchemaCheck():
                return self._schemas[check.id].fault(output)
            case ToolCheck():
                return trace.tools(check, output.trace)
            case OrderCheck():
                return trace.order(check, case, output.trace)
            case ConfirmationCheck():
                return trace.confirmation(check, case, output.trace, self._budgets[check.id])
            case StepCheck():
                return trace.steps(check, output.trace)

    def _error(self, check: Check, problem: str) -> InputError:
        return InputError(self._config, f"the check `{check.id}` {problem}")


def _applies(check: Check, case: Case) -> bool:
    return not check.tags or any(tag in check.tags for tag in case.tags)
