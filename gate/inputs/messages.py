"""Vendors' messages as steps.

OpenAI chat and Responses, Anthropic, OpenTelemetry GenAI and Inspect share one shape: messages
with a role, which hold typed parts. Their names do not clash, so one walk reads any of them.
"""

import json
import re
from typing import Literal

from gate.inputs.records import Json, Step
from gate.inputs.values import BadValue, json_or_text
from gate.text import code, listing

Speaker = Literal["system", "user", "assistant"]
SPEAKERS: dict[str, Speaker] = {
    "system": "system", "developer": "system", "user": "user", "assistant": "assistant",
}  # fmt: skip
ROLES = (*SPEAKERS, "tool", "function")
STEP_KINDS = ("system", "user", "assistant", "tool_call", "tool_result", "tool_error")
BODY_KEYS = ("content", "parts", "refusal", "tool_calls", "function_call", "audio")
REASONING = ("reasoning", "thinking", "redacted_thinking")
# What a vendor keeps for itself: no part of the behaviour.
_HIDDEN = (*REASONING, "compaction", "mcp_list_tools", "cachePoint")
_TEXT = ("text", "input_text", "output_text", "refusal")
_MEDIA = {
    "image": "image", "image_url": "image", "input_image": "image", "computer_screenshot": "image",
    "audio": "audio", "input_audio": "audio", "output_audio": "audio", "video": "video",
    "file": "file", "input_file": "file", "document": "file", "container_upload": "file",
    "blob": "file", "uri": "file", "data": "data",
}  # fmt: skip
_CALL_IDS = ("call_id", "tool_call_id", "tool_use_id", "id")
_ARGUMENTS = ("arguments", "input", "args", "action", "server_tool_call")
_RESULTS = ("output", "response", "result", "results", "outputs", "content")
_BOOKKEEPING = frozenset({
    *_CALL_IDS, "type", "status", "name", "server_label", "container_id", "cache_control",
    "encrypted_content", "encrypted_index", "error", "is_error",
})  # fmt: skip
_PAYLOAD = frozenset({
    "text", "source", "image", "image_url", "file_id", "file_data", "audio", "document",
})  # fmt: skip
_BLOCK_KEYS = _PAYLOAD | {
    "type", "content", "detail", "cache_control", "citations", "annotations", "internal",
}  # fmt: skip
_THINKING = re.compile(r"\s*<(think|thinking)>.*?(</\1>\s*|\Z)", re.DOTALL)
_READ_KEYS = frozenset({*BODY_KEYS, "role", "tool_call_id"})
_encode = json.JSONEncoder(ensure_ascii=False, sort_keys=True).encode


def to_steps(messages: list[Json]) -> list[Step]:
    walk = _Walk()
    for number, message in enumerate(messages, 1):
        try:
            walk.entry(message)
        except BadValue as error:
            raise BadValue(f"message {number} {error}") from None
    return walk.steps


def is_call(kind: str) -> bool:
    return kind.endswith(("_call", "tool_use"))


def _is_result(kind: str) -> bool:
    return kind.endswith(("_call_output", "tool_result", "tool_call_response"))


def type_of(part: Json) -> str:
    return kind if isinstance(part, dict) and isinstance(kind := part.get("type"), str) else ""


def _first(part: dict[str, Json], keys: tuple[str, ...]) -> Json:
    for key in keys:
        if (value := part.get(key)) is not None:
            return value
    return None


def _canonical(value: Json) -> str:
    """One spelling for JSON, whether the vendor holds it as an object or as text."""
    if isinstance(value, str) and isinstance(value := json_or_text(value), str):
        return value
    return "" if value is None else _encode(value)


def _without_bookkeeping(value: Json) -> Json:
    if isinstance(value, list):
        return [_without_bookkeeping(each) for each in value]
    if isinstance(value, dict):
        return {k: _without_bookkeeping(v) for k, v in value.items() if k not in _BOOKKEEPING}
    return value


def _text_of(part: Json) -> str | None:
    """What a part says, or None if it is not something said or shown."""
    if isinstance(part, str):
        return part
    kind = type_of(part)
    if kind in _TEXT:
        text = _first(part, ("text", "content", "refusal"))
        return text if isinstance(text, str) else None
    if kind in _MEDIA:
        source = part.get("source")
        if type_of(source) == "text":  # a document given inline
            return _canonical(source.get("data"))
        modality = part.get("modality")
        return f"[{modality if modality in ('image', 'audio', 'video') else _MEDIA[kind]}]"
    return None


def _is_block(part: Json) -> bool:
    """A tool's own data may have a `type` too, as in a listing of files."""
    return (
        isinstance(part, dict)
        and _text_of(part) is not None
        and not _PAYLOAD.isdisjoint(part)
        and all(value is None or key in _BLOCK_KEYS for key, value in part.items())
    )


class _Walk:
    def __init__(self) -> None:
        self.steps: list[Step] = []
        self._tools: dict[str, str] = {}  # by call id
        self._open: dict[str, int] = {}  # unanswered calls, by tool

    def entry(self, entry: Json) -> None:
        if not isinstance(entry, dict):
            raise BadValue("is not an object. Give each message a `role` and a `content`.")
        if "role" in entry:
            self._message(entry)
        elif "kind" in entry and "type" not in entry:
            self._step(entry)
        elif type_of(entry):
            self._parts("assistant", [entry])
        else:
            raise BadValue(f"has no `role`, `type` or `kind`, only {listing(entry) or 'nothing'}.")

    def _step(self, entry: dict[str, Json]) -> None:
        kind, text, tool = entry["kind"], entry.get("text"), entry.get("tool")
        if kind not in STEP_KINDS:
            raise BadValue(f"has the kind {code(kind)}. Use one of {listing(STEP_KINDS, 6)}.")
        if unknown := entry.keys() - {"kind", "text", "tool"}:
            raise BadValue(f"has {listing(sorted(unknown))}. A step has `kind`, `text` and `tool`.")
        if not isinstance(tool, str | None) or (kind == "tool_call" and not tool):
            raise BadValue("needs the tool's name in `tool`.")
        self.steps.append(Step(kind, text if isinstance(text, str) else _canonical(text), tool))

    def _message(self, message: dict[str, Json]) -> None:
        role = str(message["role"]).strip().lower()
        if role not in ROLES:
            raise BadValue(f"has the role {code(role)}. Use one of {listing(ROLES, 6)}.")
        if message.keys().isdisjoint(BODY_KEYS):
            raise BadValue(f"has no `content`, only {listing(message)}. Put its text there.")
        for key, value in message.items():
            # A call under a name that is not read would slip past every trace check.
            unread = key not in _READ_KEYS and isinstance(value, list | dict)
            if unread and value and re.search("(?i)tool|call|function", key):
                raise BadValue(f"has {code(key)}, which is not read. Put calls in `tool_calls`.")
        content = message.get("parts") or message.get("content")
        parts = content if isinstance(content, list) else [] if content is None else [content]
        if role not in SPEAKERS:
            if parts and all(_is_result(type_of(part)) for part in parts):
                self._parts("user", parts)
            else:
                self._result({**message, "content": content})
            return
        if isinstance(content, dict) and not type_of(content):
            parts = [_canonical(content)]
        if isinstance(refusal := message.get("refusal"), str):
            parts = [*parts, refusal]
        if isinstance(audio := message.get("audio"), dict):
            parts = [*parts, audio.get("transcript") or "[audio]"]
        if parts:
            self._parts(SPEAKERS[role], parts)
        calls = message.get("tool_calls") or []
        if not isinstance(calls, list):
            raise BadValue("has `tool_calls` that are not a list.")
        for call in [*calls, *filter(None, [message.get("function_call")])]:
            self._call(call)

    def _parts(self, speaker: Speaker, parts: list[Json]) -> None:
        said: list[str] = []
        # Anthropic cuts a sentence into blocks around each citation.
        cited = any(isinstance(part, dict) and part.get("citations") for part in parts)

        def say() -> None:
            text = ("" if cited else "\n").join(said)
            if speaker == "assistant" and (thinking := _THINKING.match(text)):
                text = text[thinking.end() :]
            if text.strip():
                self.steps.append(Step(speaker, text))
            said.clear()

        for part in parts:
            kind = type_of(part)
            if (text := _text_of(part)) is not None:
                said.extend(filter(None, [text]))
            elif is_call(kind) or _is_result(kind):
                say()
                (self._call if is_call(kind) else self._result)(part)
            elif kind not in _HIDDEN:
                what = f"the type {code(kind)}" if kind else "no `type`"
                raise BadValue(
                    f"has a part with {what}, which cannot be read. "
                    'Write it as `{"type": "text", "text": ...}` or as a tool call, or remove it.'
                )
        say()

    def _call(self, call: Json) -> None:
        if not isinstance(call, dict):
            raise BadValue("has a tool call that is not an object.")
        inner = _first(call, ("function", "custom"))
        body = inner if isinstance(inner, dict) else call
        name = inner if isinstance(inner, str) else body.get("name")
        kind, arguments = type_of(call), _first(body, _ARGUMENTS)
        if (
            not name
            and kind.endswith("_call")
            and not kind.endswith(("function_call", "tool_call"))
        ):
            name = kind.removesuffix("_call")  # a hosted tool, such as `web_search_call`
            if arguments is None:
                arguments = _without_bookkeeping({k: call[k] for k in call if k not in _RESULTS})
        if not name or not isinstance(name, str):
            raise BadValue("has a tool call with no name.")
        if arguments is None:
            arguments = body.get("parameters")
        self.steps.append(Step("tool_call", _canonical(arguments) or "{}", name))
        self._open[name] = self._open.get(name, 0) + 1
        if isinstance(call_id := _first(call, _CALL_IDS), str | int):
            self._tools[str(call_id)] = name
        # Hosted tools carry their result in the call.
        if kind == "image_generation_call":
            self._result({"name": name, "content": "[image]"})
        elif _first(call, (*_RESULTS, "error")) is not None:
            self._result({**call, "name": name})

    def _result(self, result: dict[str, Json]) -> None:
        name = self._tools.get(str(_first(result, _CALL_IDS))) or _first(
            result, ("name", "function")
        )
        if not isinstance(name, str):
            name = next(iter(self._open)) if len(self._open) == 1 else None
        if name is not None and (waiting := self._open.pop(name, 0)) > 1:
            self._open[name] = waiting - 1
        value = _first(result, (*_RESULTS, "server_tool_call_response"))
        failed = bool(result.get("is_error")) or result.get("status") in ("failed", "error")
        blocks = value if isinstance(value, list) else [value]
        if blocks and all(map(_is_block, blocks)):
            value = "\n".join(_text_of(block) or "" for block in blocks)
        elif type_of(result).endswith("_tool_result"):  # a tool that the vendor runs
            failed = failed or type_of(value).endswith("_error")
            value = _without_bookkeeping(value)
        text = _canonical(value)
        if error := result.get("error"):
            message = error.get("message", error) if isinstance(error, dict) else error
            failed, text = True, "\n".join(dict.fromkeys(filter(None, [_canonical(message), text])))
        self.steps.append(Step("tool_error" if failed else "tool_result", text, name))
