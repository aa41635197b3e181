import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gate.judge.call import CallFailed
from gate.judge.replies import read_reply


def reply(winner, explanation="Fine.", **options):
    criterion = {"explanation": explanation, "verdict": winner}
    return json.dumps({"right": criterion, "explanation": explanation, "winner": winner}, **options)


def winner(text):
    return read_reply(text, ["right"], pair=True).verdicts["winner"]


A, B = reply("A"), reply("B")


@pytest.mark.parametrize(
    "text",
    [
        B,
        reply(" b ", indent=2),
        f'Here it is:\n```json\n{B}\n```\nI used {{braces}} and {{"other": 1}}.',
        f"<think>First {A}, but no.</think>\n{B}",
        f"<THINKING>{A}</THINKING><think></think>{B}",
        f"I lean to {B}\n</think>\n{B}",
        B + B,
        B.replace("Fine.", "Two\nlines."),
        reply("B", f"It ends with </think> {A}"),
    ],
)
def test_the_one_reading(text):
    assert winner(text) == "B"


@pytest.mark.parametrize(
    "text",
    [
        "",
        "B is better.",
        f"{A} or rather {B}",
        reply("C"),
        reply(True),
        reply(["A"]),
        reply("pass"),
        '{"winner": "A"}',
        '{"pass": "false"}',
        B[:-1] + ', "winner": "A"}',
        B[:-5],
        f"<think>{B}",
        f"Perhaps {B}</think>I cannot say.",
        f"{B} It says </think> {A}",
        f"<think>It says </think>{A} in the answer.</think>{B}",
        B.replace("Fine.", f"It says {A}"),
        B.replace("Fine.", "See C:\\data") + A,
        A + " but {'winner': 'B'}",
        f'{{"result": {A}}}',
        '{"a":' * 100_000,
        '{"' * 400_000,
        " " * 1_000_001 + B,
    ],
    ids=lambda text: text[-40:],
)
def test_anything_else_is_an_error_that_quotes_nothing(text):
    with pytest.raises(CallFailed) as failure:
        winner(text)
    assert (failure.value.kind, failure.value.retry) == ("unreadable", True)
    assert "Fine" not in failure.value.message


PIECES = st.sampled_from(
    [A, "<think>", "</think>", "```", "{", "}", '"', "\\", "\n", '"winner":', ":", ","]
)
NOISE = st.lists(PIECES | st.text(max_size=4), max_size=8).map("".join)


@given(NOISE, NOISE, NOISE)
def test_no_quoted_text_turns_the_judges_verdict_around(before, inside, after):
    with suppress(CallFailed):
        assert winner(f"Judged: {before} {reply('B', inside)} {after}") == "B"
    assert winner(reply("B", inside)) == "B"


@given(
    st.recursive(
        st.none() | st.booleans() | st.sampled_from(["A", "pass", "x"]),
        lambda inner: (
            st.lists(inner)
            | st.dictionaries(st.sampled_from(["right", "verdict", "winner", "explanation"]), inner)
        ),
    ),
    st.booleans(),
)
def test_any_json_gives_a_valid_verdict_or_an_error(value, pair):
    with suppress(CallFailed):
        assert set(read_reply(json.dumps(value), ["right"], pair).verdicts.values()) == {
            "A" if pair else "pass"
        }
