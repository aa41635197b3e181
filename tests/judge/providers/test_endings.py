"""Stop reasons that only some providers have."""

import pytest

from gate.contract.judge import ModelSettings
from gate.judge.call import CallFailed
from tests.support.wires import ANTHROPIC, BEDROCK, GEMINI, Canned, ask


@pytest.mark.parametrize("wire", [ANTHROPIC, BEDROCK], ids=lambda wire: wire.provider)
def test_a_stop_sequence_ends_a_systems_answer_but_not_a_verdict(wire):
    reply = Canned(wire.reply("Hello", "stop_sequence"))
    assert ask(wire.open(kind=ModelSettings), reply).text == "Hello"
    with pytest.raises(CallFailed):
        ask(wire.open(), reply)


@pytest.mark.parametrize(
    ("stop", "kind"), [("CONTINUATION", "truncated"), ("MODEL_ARMOR", "refused")]
)
def test_a_cut_or_blocked_reply_is_not_paid_for_again(stop, kind):
    with pytest.raises(CallFailed) as caught:
        ask(GEMINI.open(), Canned(GEMINI.reply(stop=stop)))
    assert (caught.value.kind, caught.value.retry) == (kind, False)
