"""Traces, conversations and vendors' replies in one neutral form."""

import json

from gate.inputs.messages import (
    BODY_KEYS,
    REASONING,
    ROLES,
    STEP_KINDS,
    is_call,
    to_steps,
    type_of,
)
from gate.inputs.records import Json, Output, Step
from gate.inputs.values import BadValue, is_blank, json_or_text, not_json, parse_json
from gate.text import listing

_SPAN_MESSAGES = ("gen_ai.input.messages", "gen_ai.output.messages")
# An object with a `role` and any other key is the application's own answer, not a vendor's.
_MESSAGE_KEYS = frozenset({
    *BODY_KEYS, *REASONING, "role", "id", "type", "name", "model", "status", "phase", "source",
    "annotations", "metadata", "internal", "usage", "finish_reason", "stop_reason", "stop_sequence",
    "reasoning_content", "reasoning_details", "thinking_blocks", "provider_specific_fields",
})  # fmt: skip


def read_trace(value: Json) -> tuple[Step, ...]:
    """What a system did, without what would tell the judge which system it is. Raises BadValue."""
    if is_blank(value):
        return ()
    return tuple(step for step in to_steps(_messages(value)) if step.kind != "system")


def conversation(value: Json) -> tuple[Step, ...] | None:
    """A case's input as steps, if it is a list of messages. Raises BadValue for a broken one."""
    if isinstance(value, list) and any(_is_message(each) or _is_step(each) for each in value):
        return tuple(to_steps(value))
    return None


def unwrap(value: Json) -> Output | None:
    """The answer inside a vendor's response or messages, or None if `value` is neither.

    Shown whole, these would give the judge the model's name and its reasoning, and their ids would
    make equal answers differ.
    """
    if not _is_reply(value):
        return None
    steps, details = read_trace(value), value if isinstance(value, dict) else {}
    model = details.get("model") if isinstance(details.get("model"), str) else None
    # One reply says nothing of what came before it, so it is no proof that no tool was called.
    trace = steps if any(step.kind != "assistant" for step in steps) else ()
    if error := details.get("error"):
        message = error.get("message") if isinstance(error, dict) else None
        return Output(error=str(message or error), trace=trace, model=model)
    return Output(final_answer(steps), trace=trace, model=model)


def final_answer(steps: tuple[Step, ...]) -> Json:
    """What the assistant said last. Calls that nothing answered are part of the answer."""
    start = len(steps)
    while start and steps[start - 1].kind in ("assistant", "tool_call"):
        start -= 1
    text = "\n\n".join(step.text for step in steps[start:] if step.kind == "assistant")
    calls = [
        {"tool": step.tool, "arguments": json_or_text(step.text)}
        for step in steps[start:]
        if step.kind == "tool_call"
    ]
    if calls:
        return {"text": text, "calls": calls} if text else {"calls": calls}
    # A transcript may end with the user's goodbye or a tool's result.
    return text or next((step.text for step in reversed(steps) if step.kind == "assistant"), "")


def _is_message(value: Json) -> bool:
    return (
        isinstance(value, dict)
        and str(value.get("role")).strip().lower() in ROLES
        and any(key in value for key in BODY_KEYS)
    )


def _is_step(value: Json) -> bool:
    return isinstance(value, dict) and value.get("kind") in STEP_KINDS and "text" in value


def _is_vendor_block(part: Json) -> bool:
    kind = type_of(part)
    if kind in REASONING:
        return any(key in part for key in ("signature", "summary", "data", "encrypted_content"))
    return is_call(kind) and "name" in part and ("call_id" in part or "input" in part)


def _is_reply(value: Json) -> bool:
    if isinstance(value, list):
        return any(
            _is_reply(each) or _is_vendor_block(each) for each in value if type(each) is dict
        )
    if not isinstance(value, dict):
        return False
    if _is_message(value):
        plain = type_of(value) == "message" or _MESSAGE_KEYS.issuperset(value)
        return value["role"] == "assistant" and plain
    if value.keys() == {"messages"}:
        return isinstance(value["messages"], list) and _is_reply(value["messages"])
    return _reply_messages(value) is not None


def _reply_messages(value: dict[str, Json]) -> list[Json] | None:
    """The messages in a response's envelope."""
    if value.get("object") == "response" and isinstance(output := value.get("output"), list):
        return output
    choices = value.get("choices")
    if isinstance(choices, list) and choices and isinstance(choices[0], dict):
        if not _is_message(message := choices[0].get("message")):
            return None
        if len(choices) > 1:
            raise BadValue(f"holds {len(choices)} choices. Give each its own row.")
        return [message]
    if "model" in value and _is_message(value.get("message")):  # Ollama
        return [value["message"]]
    return None


def _messages(value: Json) -> list[Json]:
    value = _decoded(value)
    messages: list[Json] = []
    history: list[Json] = []
    for entry in value if isinstance(value, list) else [value]:
        if not isinstance(entry, dict) or "role" in entry:
            messages.append(entry)
        elif (span := _span_messages(entry)) is not None:
            # Each request to a model repeats the conversation so far.
            messages += span[_shared_start(history, span) :]
            history = span
        elif isinstance(entry.get("messages"), list):
            messages += entry["messages"]
        else:
            messages += [entry] if (inner := _reply_messages(entry)) is None else inner
    return messages


def _decoded(value: Json) -> Json:
    try:
        return parse_json(value) if isinstance(value, str) else value
    except json.JSONDecodeError as error:
        raise BadValue(f"{not_json(error)} Write it as a JSON list of messages.") from None


def _span_messages(span: dict[str, Json]) -> list[Json] | None:
    attributes = span.get("attributes", span)
    if not isinstance(attributes, dict) or not any(key.startswith("gen_ai.") for key in attributes):
        return None
    messages = []
    for key in _SPAN_MESSAGES:
        if not isinstance(found := _decoded(attributes.get(key) or []), list):
            raise BadValue(f"has a `{key}` that is not a list of messages.")
        messages += found
    if not messages:
        # Skipping a tool's span could hide a call from the checks.
        raise BadValue(
            f"has a span with no messages, only {listing(attributes)}. "
            "Give the spans of the model's calls, with their content recorded."
        )
    return messages


def _shared_start(earlier: list[Json], later: list[Json]) -> int:
    shared = 0
    for before, after in zip(earlier, later, strict=False):
        if before != after and to_steps([before]) != to_steps([after]):
            break
        shared += 1
    return shared
