import json
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gate.inputs.records import Output, Step
from gate.inputs.traces import conversation, read_trace, unwrap
from gate.inputs.values import BadValue
from gate.inputs.writers import step_row

STEPS = (
    Step("user", "Where is it?"),
    Step("tool_call", '{"id": 7, "q": "é"}', "find"),
    Step("tool_result", '{"city": "Oslo"}', "find"),
    Step("assistant", "In Oslo."),
)
ARGUMENTS, RESULT = {"q": "é", "id": 7}, '{"city":"Oslo"}'
SYSTEM, USER = {"role": "system", "content": "secret"}, {"role": "user", "content": "Where is it?"}
FUNCTION = {"name": "find", "arguments": json.dumps(ARGUMENTS)}
CALLING = {"role": "assistant", "content": None, "tool_calls": [{"id": "c", "function": FUNCTION}]}
ANSWER = {"role": "assistant", "content": "In Oslo.", "reasoning_content": "secret"}
BLOCKS = [
    {"type": "thinking", "thinking": "secret", "signature": "s"},
    {"type": "text", "text": "In Oslo."},
]
ITEMS = [
    {"type": "reasoning", "summary": [{"type": "summary_text", "text": "secret"}]},
    {
        "type": "message",
        "role": "assistant",
        "content": [{"type": "output_text", "text": "In Oslo."}],
    },
]


def parts(role, **part):
    return {"role": role, "parts": [part]}


OTEL = [
    parts("user", type="text", content="Where is it?"),
    parts("assistant", type="tool_call", id="c", name="find", arguments=ARGUMENTS),
    parts("tool", type="tool_call_response", id="c", response={"city": "Oslo"}),
    parts("assistant", type="text", content="In Oslo."),
]


def span(given, output):
    messages = {"gen_ai.input.messages": json.dumps(given), "gen_ai.output.messages": [output]}
    return {"kind": "CLIENT", "attributes": messages | {"gen_ai.request.model": "secret"}}


FORMATS = {
    "chat": [
        SYSTEM,
        USER,
        CALLING,
        {"role": "tool", "tool_call_id": "c", "content": RESULT},
        ANSWER,
    ],
    "older chat": [
        USER,
        {"role": "assistant", "function_call": FUNCTION},
        {"role": "function", "name": "find", "content": RESULT},
        {"role": "assistant", "content": "<think>secret</think>\nIn Oslo."},
    ],
    "responses": [
        {"role": "developer", "content": "secret"},
        USER,
        {"type": "function_call", "id": "fc", "call_id": "c", **FUNCTION},
        {"type": "function_call_output", "id": "other", "call_id": "c", "output": RESULT},
        {"object": "response", "model": "secret", "output": ITEMS},
    ],
    "anthropic": {
        "system": "secret",
        "messages": [
            USER,
            {
                "role": "assistant",
                "content": [{"type": "tool_use", "id": "c", "name": "find", "input": ARGUMENTS}],
            },
            {
                "role": "user",
                "content": [
                    {
                        "type": "tool_result",
                        "tool_use_id": "c",
                        "content": [{"type": "text", "text": RESULT}],
                    }
                ],
            },
            {"role": "assistant", "model": "secret", "content": BLOCKS},
        ],
    },
    "otel": OTEL,
    "pydantic-ai": [
        *OTEL[:2],
        parts("user", type="tool_call_response", id="c", result=RESULT),
        OTEL[3],
    ],
    "spans": [span(OTEL[:1], OTEL[1] | {"finish_reason": "tool_call"}), span(OTEL[:3], OTEL[3])],
    "inspect": [
        USER,
        {
            "role": "assistant",
            "content": "",
            "tool_calls": [{"id": "c", "function": "find", "arguments": ARGUMENTS}],
        },
        {"id": "m", "role": "tool", "tool_call_id": "c", "function": "find", "content": RESULT},
        {"role": "assistant", "content": [{"type": "reasoning", "reasoning": "secret"}, BLOCKS[1]]},
    ],
    "steps": [{"kind": "system", "text": "secret"}, *map(step_row, STEPS)],
}


@pytest.mark.parametrize("name", FORMATS)
def test_one_behaviour_gives_the_same_steps_in_every_format(name):
    assert read_trace(FORMATS[name]) == read_trace(json.dumps(FORMATS[name])) == STEPS


@pytest.mark.parametrize(
    "result",
    [
        {"role": "tool", "content": "", "error": {"type": "timeout", "message": "down"}},
        {"role": "user", "content": [{"type": "tool_result", "content": "down", "is_error": True}]},
    ],
)
def test_a_failed_tool_is_an_error_step(result):
    assert read_trace([CALLING, result])[1] == Step("tool_error", "down", "find")


def test_hosted_tools_media_and_a_tools_own_data_are_kept():
    found = [{"type": "web_search_result", "url": "u", "encrypted_content": "secret"}]
    listing = [{"type": "file", "path": "a.txt"}]
    assert read_trace(
        [
            {"role": "user", "content": [{"type": "image_url", "image_url": {"url": "data:"}}]},
            {"type": "web_search_call", "id": "ws", "action": {"query": "q"}},
            {"type": "mcp_call", "name": "drop", "arguments": "{}", "output": "done"},
            {"type": "server_tool_use", "id": "s", "name": "search", "input": {}},
            {"type": "web_search_tool_result", "tool_use_id": "s", "content": found},
            {"role": "tool", "name": "ls", "content": listing},
        ]
    ) == (
        Step("user", "[image]"),
        Step("tool_call", '{"query": "q"}', "web_search"),
        Step("tool_call", "{}", "drop"),
        Step("tool_result", "done", "drop"),
        Step("tool_call", "{}", "search"),
        Step("tool_result", '[{"url": "u"}]', "search"),
        Step("tool_result", '[{"path": "a.txt", "type": "file"}]', "ls"),
    )


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ({"role": "assistant", "content": [{"type": "hologram"}]}, "the type `hologram`"),
        ({"role": "assistant", "content": "", "toolCalls": [{}]}, "`toolCalls`, which is not read"),
        ({"role": "assistant", "text": "a"}, "has no `content`"),
        ({"role": "robot", "content": "a"}, "the role `robot`"),
        ({"role": "assistant", "tool_calls": [{"id": "c"}]}, "no name"),
        ({"kind": "tool_call", "text": "{}"}, "the tool's name"),
        ({"kind": "tool_call", "tool": "a", "arguments": {}}, "has `arguments`"),
        ({"attributes": {"gen_ai.tool.name": "drop"}}, "a span with no messages"),
    ],
)
def test_unknown_content_is_refused(entry, message):
    with pytest.raises(BadValue, match=message):
        read_trace([USER, entry])


def test_a_conversation_keeps_its_system_message():
    assert conversation([SYSTEM, USER]) == (Step("system", "secret"), STEPS[0])
    for other in ("Hi", [], ["a"], USER, [{"name": "Ann", "role": "user"}]):
        assert conversation(other) is None


@pytest.mark.parametrize(
    "reply",
    [
        {"id": "x", "model": "m", "choices": [{"message": ANSWER, "finish_reason": "stop"}]},
        {"type": "message", "role": "assistant", "model": "m", "content": BLOCKS, "container": 1},
        {"object": "response", "model": "m", "error": None, "output": ITEMS},
        {"model": "m", "message": ANSWER, "done": True},
    ],
)
def test_a_vendors_reply_is_reduced_to_its_answer(reply):
    assert unwrap(reply) == Output("In Oslo.", model="m")


def test_other_replies():
    assert unwrap(BLOCKS) == unwrap(ITEMS) == unwrap(ANSWER) == Output("In Oslo.")
    assert unwrap(FORMATS["chat"]) == Output("In Oslo.", trace=STEPS)
    assert unwrap(CALLING).output == {"calls": [{"tool": "find", "arguments": ARGUMENTS}]}
    assert unwrap({"object": "response", "output": [], "error": {"message": "x"}}).error == "x"
    for own in ({"choices": ["a"]}, ANSWER | {"score": 1}, [{"type": "reasoning"}], USER):
        assert unwrap(own) is None


def _words(value):
    if isinstance(value, dict):
        value = [*value, *value.values()]
    return (
        {value}
        if isinstance(value, str)
        else set().union(*map(_words, value if isinstance(value, list) else []))
    )


words = st.sampled_from(sorted(_words(FORMATS) | {"choices", "message", "image", "error", "audio"}))
junk = st.recursive(
    st.none() | st.booleans() | st.integers(0, 1) | words,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(words, inner, max_size=3),
    max_leaves=4,
)


def _damaged(value, draw):
    """One value somewhere is replaced, or one key added."""
    if isinstance(value, dict | list) and value and draw(st.integers(0, 5)):
        keys = list(value) if isinstance(value, dict) else range(len(value))
        copy, key = value.copy(), draw(st.sampled_from(keys))
        copy[key] = _damaged(value[key], draw)
        return copy
    return value | {draw(words): draw(junk)} if isinstance(value, dict) else draw(junk)


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(st.sampled_from(list(FORMATS)), st.data())
def test_a_damaged_trace_is_read_or_refused(name, data):
    value = _damaged(_damaged(FORMATS[name], data.draw), data.draw)
    for read in (conversation, unwrap):
        with suppress(BadValue):
            read(value)
    with suppress(BadValue):
        steps = read_trace(value)
        assert all(type(step.text) is str and step.kind != "system" for step in steps)
        assert read_trace([step_row(step) for step in steps]) == steps
