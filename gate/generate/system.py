"""What every kind of system is given, and how its reply is read."""

import json
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from gate.contract.system import SystemSettings
from gate.inputs.readers import parse_output
from gate.inputs.records import Case, Json, Output
from gate.inputs.tables import Row
from gate.inputs.values import BadValue, not_json, parse_json, pick


class CaseFailed(Exception):
    """The system gave no output for one case."""


@dataclass(frozen=True)
class System:
    answer: Callable[[Case], Awaitable[Output]]  # raises CaseFailed
    secrets: tuple[str, ...] = ()


def request_for(case: Case) -> dict[str, Json]:
    """All that a system may know of a case. The reference would give the answer away."""
    return (case.extra or {}) | {"id": case.id, "input": case.input, "context": case.context}


def encode(value: Json) -> bytes:
    # ASCII, so that it reads the same in any locale.
    return json.dumps(value).encode()


def too_slow(settings: SystemSettings) -> CaseFailed:
    return CaseFailed(f"no output within {settings.timeout_seconds:g} s (`timeout_seconds`)")


def decode(text: str) -> Json:
    try:
        return parse_json(text)
    except json.JSONDecodeError as error:
        raise CaseFailed(f"the reply {not_json(error)} It was: {text[:4000]}") from None
    except BadValue as error:
        raise CaseFailed(f"the reply cannot be read: {error}") from None


def read_reply(reply: Json, settings: SystemSettings) -> Output:
    if settings.output and isinstance(reply, str):
        reply = decode(reply)
    try:
        output = pick(reply, settings.output) if settings.output else reply
        trace = pick(reply, settings.trace) if settings.trace else None
    except BadValue as error:
        raise CaseFailed(f"the reply {error}") from None
    if output is None and not trace:
        raise CaseFailed("the output is null")
    try:
        return parse_output(Row(0, {"output": output, "trace": trace}))
    except BadValue as error:
        raise CaseFailed(f"the reply cannot be read: {error}") from None
