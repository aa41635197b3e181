import asyncio
import json

import pytest

from gate.contract.judge import Member
from gate.errors import GateError, JudgeStopped
from gate.judge.call import CallFailed, Prompt, Reply, Usage
from gate.judge.connection import HttpConnection
from gate.judge.providers.batch import BatchRejected
from gate.judge.providers.registry import open_backend, open_batch
from tests.support.batches import AnthropicBatches, OpenAIBatches
from tests.support.wires import KEY, SCHEMA, Canned

ANSWERS = {
    "expires": None,
    "long": (400, "invalid_request_error", "prompt is too long"),
    "broke": (402, "billing_error", "Pay first"),
    "busy": (529, "overloaded_error", "Overloaded"),
}


def echo(body):
    text = body["messages"][-1]["content"]
    return ANSWERS.get(text, text)


@pytest.fixture(params=[OpenAIBatches, AnthropicBatches])
def server(request):
    with request.param(echo) as server:
        yield server


def member(server):
    return Member(provider=server.provider, model="m", base_url=server.url, api_key_env="K")


def connected(action):
    async def run():
        async with HttpConnection() as connection:
            return await action(connection)

    return asyncio.run(run())


def submit(server, texts, **limits):
    api, accepted = open_batch(member(server), {"K": KEY}), {}
    vars(api).update(limits)
    prompts = ((f"k{n}", Prompt("rubric", text, SCHEMA)) for n, text in enumerate(texts))
    connected(lambda connection: api.submit(prompts, connection, accepted.__setitem__))
    return accepted


def collect(server, batch="batch_1"):
    api = open_batch(member(server), {"K": KEY})
    return connected(lambda connection: api.collect(batch, connection))


def test_a_batch_holds_the_requests_of_direct_calls_and_is_joined_by_key(server):
    texts = ["one\r\n--two", "三\u2028四"]
    assert submit(server, texts) == {"batch_1": ["k0", "k1"]}
    backend = open_backend(member(server), {"K": KEY})
    connected(lambda connection: backend.ask(Prompt("rubric", texts[0], SCHEMA), connection))
    assert json.dumps(server.batches["batch_1"]["k0"]) == json.dumps(server.direct[0])

    server.running = True
    assert collect(server) is None
    server.running = False
    assert collect(server) == {f"k{n}": Reply(texts[n], "m", Usage(100, 20)) for n in (0, 1)}
    assert all(KEY in str(headers) for _, _, headers in server.requests)


def test_requests_fail_one_by_one(server):
    submit(server, ["fine", *ANSWERS])
    results = collect(server)
    assert results.pop("k0").text == "fine"
    assert {key: (failure.kind, failure.retry) for key, failure in results.items()} == {
        "k1": ("timeout", True),
        "k2": ("too_long", False),
        "k3": ("unavailable", False),
        "k4": ("unavailable", True),
    }


def test_batches_split_at_either_limit(server):
    assert list(map(len, submit(server, "abcde", max_requests=2).values())) == [2, 2, 1]
    assert list(map(len, submit(server, ["汉" * 1000] * 3, max_bytes=8000).values())) == [2, 1]
    assert submit(server, []) == {}


def test_a_lost_batch_has_no_results(server):
    assert collect(server, "batch_9") == {}


@pytest.mark.parametrize(
    ("status", "body", "kind"),
    [(404, b"<html>", CallFailed), (200, b"<html>", CallFailed), (401, {}, JudgeStopped)],
)
def test_a_fault_while_polling_does_not_lose_the_batch(server, status, body, kind):
    with pytest.raises(kind):
        asyncio.run(open_batch(member(server), {"K": KEY}).collect("b", Canned(body, status)))


def test_the_key_never_follows_a_results_url_to_another_server():
    with AnthropicBatches(echo) as server, AnthropicBatches(echo) as other:
        submit(server, ["fine"])
        server.state = {"results_url": f"{other.url}/messages/batches/batch_1/results"}
        assert collect(server)["k0"].text == "fine" and not other.requests


def test_an_expired_batch_keeps_what_it_finished_and_a_failed_one_says_why():
    with OpenAIBatches(echo) as server:
        submit(server, ["fine"])
        server.state = {"status": "expired"}
        assert collect(server)["k0"].text == "fine"
        errors = {"data": [{"message": "Enqueued token limit reached"}]}
        server.state = {"status": "failed", "output_file_id": None, "errors": errors}
        with pytest.raises(BatchRejected, match="Enqueued token limit"):
            collect(server)


def test_other_providers_have_no_batches():
    with pytest.raises(GateError, match="--batch"):
        open_batch(Member(provider="gemini", model="m"), {})
