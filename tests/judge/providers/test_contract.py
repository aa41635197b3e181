"""What every HTTP provider must do."""

import json
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gate.contract.judge import ModelSettings
from gate.errors import GateError, JudgeChanged, JudgeStopped
from gate.judge.call import CallFailed, Prompt, Reply
from gate.judge.providers.keys import MissingKey
from tests.support.wires import KEY, PROMPT, SCHEMA, THOUGHT, WIRES, Canned, ask, nested

pytestmark = pytest.mark.parametrize("wire", WIRES, ids=lambda wire: wire.provider)
PAGE = b"<html><head><title>Bad gateway</title></head><body>nginx</body></html>"


def raised(kind, wire, body, status=200, headers=None, **config):
    with pytest.raises(kind) as caught:
        ask(wire.open(**config), Canned(body, status, headers))
    return caught.value


def test_the_request_goes_to_the_provider_with_its_key(wire):
    request = wire.request()
    assert (request.method, request.url) == ("POST", wire.url)
    assert wire.auth.items() <= request.headers.items()
    assert KEY not in repr(request) + wire.open().endpoint + request.body.decode()


def test_the_request_holds_the_prompt_and_the_schema_in_order_and_no_defaults(wire):
    sent = wire.request().body.decode().replace('\\"', '"')
    assert sent.index(PROMPT.system) < sent.index(PROMPT.user)
    assert json.dumps(SCHEMA, separators=(",", ":")) in sent
    for unwanted in ("temperature", "top_p", "seed", '"n"', '"stop"', "null"):
        assert unwanted not in sent


def test_free_text_needs_no_schema_or_system(wire):
    sent = wire.request(Prompt("", "Hello \ud800"), kind=ModelSettings).body.decode().lower()
    assert "hello" in sent
    assert not any(word in sent for word in ("system", "schema", "format", "cache"))


def test_params_merge_into_the_request(wire):
    params = nested(wire.limit, 777)
    assert wire.open(params=params).output_limit == 777
    sent = wire.request(params=params).body.decode()
    assert ":777" in sent and "additionalProperties" in sent


def test_params_cannot_replace_the_prompt_or_the_schema(wire):
    ours = set(wire.body()) - {"store", "max_tokens"}
    for name in ours:
        with pytest.raises(GateError, match=f"params.{name}"):
            wire.open(params={name: "mine"})


def test_a_reply_has_its_text_model_and_usage_but_no_thinking(wire):
    reply = ask(wire.open(), Canned(wire.reply("好 \ud800")))
    assert reply == Reply("好 ?", wire.served, wire.usage)


def test_missing_usage_is_unknown_rather_than_zero(wire):
    body = {k: v for k, v in wire.reply().items() if "usage" not in k and "count" not in k}
    assert ask(wire.open(), Canned(body)).usage is None


@pytest.mark.parametrize("text", ["", '{"verdict": "pass"}'])
def test_truncation_names_the_setting_and_is_billed(wire, text):
    failure = raised(CallFailed, wire, wire.reply(text, wire.stops[1]))
    assert (failure.kind, failure.retry, failure.usage) == ("truncated", False, wire.usage)
    assert f"`params.{wire.limit}`" in failure.message and THOUGHT not in failure.message
    assert failure.served_model == wire.served


def test_only_the_normal_stop_reason_is_accepted(wire):
    assert raised(CallFailed, wire, wire.reply(stop="novel")).retry
    assert raised(CallFailed, wire, wire.reply(" \n")).kind == "unreadable"
    if refusal := wire.stops[2]:
        failure = raised(CallFailed, wire, wire.reply(stop=refusal))
        assert (failure.kind, failure.retry) == ("refused", False)


def test_overflow_fails_that_item_only(wire):
    for body, status in ((wire.too_long, 400), (PAGE, 413)):
        failure = raised(CallFailed, wire, body, status)
        assert (failure.kind, failure.retry) == ("too_long", False)


def test_passing_faults_are_retried(wire):
    kinds = {408: "timeout", 429: "rate_limited", 504: "timeout"}
    for status in (200, 408, 409, 429, 500, 502, 503, 504, 529):
        for body in (wire.error("Try later"), PAGE, b""):
            failure = raised(CallFailed, wire, body, status)
            assert (failure.kind, failure.retry) == (kinds.get(status, "unavailable"), True)


def test_an_error_beside_a_whole_answer_wins(wire):
    failure = raised(CallFailed, wire, wire.reply() | {"error": {"code": 429, "message": "Busy"}})
    assert (failure.kind, failure.usage) == ("rate_limited", wire.usage)


@pytest.mark.parametrize("status", [401, 402, 403])
def test_a_refused_key_or_spent_credit_stops_the_run_and_hides_the_key(wire, status):
    # The key straddles the point where the message is cut.
    body = wire.error("x" * 285 + f" {KEY} `\x1b[31m\n::error::")
    stop = str(raised(JudgeStopped, wire, body, status, environ={"K": KEY}, api_key_env="K"))
    assert KEY[:8] not in stop and stop.isprintable()
    assert ("credit" if status == 402 else "`K`") in stop


def test_a_rejected_parameter_is_named(wire):
    path = ".".join([*wire.limit.split(".")[:-1], "temperature"])
    body = wire.error("`temperature` is deprecated for this model, which was retired from that.")
    assert f"`params.{path}`" in str(raised(JudgeStopped, wire, body, 400, params=nested(path, 0)))


def test_a_retired_model_differs_from_a_wrong_url(wire):
    status, body = wire.gone
    assert "`judge`" in str(raised(JudgeChanged, wire, body, status))
    path = "/" + wire.url.split("/", 3)[3]
    for body in (PAGE, b"404 page not found", wire.error(f"Route {path} not found")):
        assert "base_url" in str(raised(JudgeStopped, wire, body, 404))


def test_a_redirect_is_not_followed(wire):
    headers = {"location": "https://new.example/v1?token=abc"}
    assert "`https://new.example/v1`" in str(raised(JudgeStopped, wire, b"", 307, headers))


def test_after_a_good_reply_an_unexplained_error_is_not_fatal(wire):
    backend = wire.open()
    ask(backend, Canned(wire.reply()))
    for body, status, retry in (
        (PAGE, 404, True),
        (PAGE, 403, True),
        (wire.error("No"), 400, False),
    ):
        with pytest.raises(CallFailed) as caught:
            ask(backend, Canned(body, status))
        assert caught.value.retry == retry
    with pytest.raises(JudgeStopped):
        ask(backend, Canned(wire.error("Revoked"), 401))
    with pytest.raises(JudgeChanged):
        ask(backend, Canned(wire.gone[1], wire.gone[0]))


def test_the_usual_key_never_goes_to_another_server(wire):
    host = wire.url.split("/")[2].partition(":")[0]
    for url in ("http://127.0.0.1:9/v1", f"https://{host}.example/v1", f"http://{host}"):
        assert KEY not in str(dict(wire.request(base_url=url).headers))
    paired = wire.request(base_url="https://own.example", api_key_env="K", environ={"K": KEY})
    assert KEY in str(dict(paired.headers))


def test_keys_as_people_paste_them(wire):
    request = wire.request(api_key_env="K", environ={"K": f" {KEY}\r\n"})
    assert any(value.endswith(KEY) for value in request.headers.values())
    for environ in ({}, {"K": " \n"}):
        with pytest.raises(MissingKey, match="`K`"):
            wire.open(environ, api_key_env="K")
    for broken in (f"{KEY}\nmore", f"“{KEY}”", f"Bearer {KEY}"):
        with pytest.raises(GateError, match="`K`") as caught:
            wire.open({"K": broken}, api_key_env="K")
        assert KEY not in str(caught.value)
    if wire.variable:
        with pytest.raises(MissingKey, match=wire.variable):
            wire.open({})


def places(value, path=()):
    yield path
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield from places(value[key], (*path, key))


def replaced(value, path, new):
    if not path:
        return new
    copy = value.copy()
    copy[path[0]] = replaced(value[path[0]], path[1:], new)
    return copy


def survives(wire, connection):
    with suppress(CallFailed, JudgeStopped, JudgeChanged):
        reply = ask(wire.open(), connection)
        assert reply.text.encode() and reply.served_model.encode() and 0 <= reply.pause < 1e30
        assert THOUGHT not in reply.served_model


def test_any_field_may_be_of_any_type(wire):
    detail = {"retryDelay": "1s", "reason": "r", "violations": [{"quotaId": "q"}]}
    error = {"code": 400, "param": "p", "details": [detail], "metadata": {"raw": "r"}}
    errors = [{"error": error}, {"detail": [{"loc": ["body"], "msg": "m"}]}, wire.error("m")]
    odd = [None, True, -1, 1.5, 10**400, float("nan"), "", "\ud800", [], [[]], {}, {"a": {}}]
    for body, status in [(wire.reply(), 200), *((error, 400) for error in errors)]:
        for path in places(body):
            for value in odd:
                survives(wire, Canned(replaced(body, path, value), status))
    for raw in (b"[" * 200_000, b"9" * 5000, b"\xff\xfe"):
        survives(wire, Canned(raw))


HEADERS = st.dictionaries(
    st.sampled_from(["retry-after", "retry-after-ms", "date", "x-ratelimit-reset-tokens"]),
    st.text("0123456789.-:+ TZmse,", max_size=30)
    | st.sampled_from(["nan", "0001-01-01T00:00+23:00", "1 Jan 99999999999 00:00 GMT", "١٢"]),
)


@settings(max_examples=40, derandomize=True, deadline=None, database=None)
@given(body=st.none() | st.binary(), status=st.just(200) | st.integers(100, 599), headers=HEADERS)
def test_no_response_raises_anything_else(wire, body, status, headers):
    headers["x-ratelimit-remaining-tokens"] = "0"
    survives(wire, Canned(wire.reply() if body is None else body, status, headers))
