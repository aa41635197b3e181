"""Errors and wait hints in each provider's own words."""

import pytest

from gate.errors import JudgeChanged, JudgeStopped
from gate.judge.call import CallFailed
from tests.support.wires import (
    ANTHROPIC,
    GEMINI,
    OPENAI,
    THOUGHT,
    Canned,
    anthropic_error,
    ask,
    gemini_error,
    openai_error,
)

DATE = {"date": "Sat, 02 Jan 2027 10:00:00 GMT"}


def fault(status, body, headers=None, wire=OPENAI, **settings):
    with pytest.raises((CallFailed, JudgeStopped, JudgeChanged)) as caught:
        ask(wire.open(**settings), Canned(body, status, headers))
    return caught.value


def quota(name):
    return gemini_error("You exceeded your current quota.", {"violations": [{"quotaId": name}]})


@pytest.mark.parametrize(
    ("status", "body"),
    [
        (429, openai_error("m", type="insufficient_quota")),
        (429, openai_error("m", code="credit_balance_exhausted")),
        (429, openai_error("m", code="billing_not_active")),
        (429, openai_error("m", code="organization_usage_limit_exceeded")),
        (429, openai_error("m", code="project_spend_limit_exceeded")),
        (429, anthropic_error("m", details={"error_code": "enforced_spend_limit_reached"})),
        (400, anthropic_error("You have reached your specified workspace API usage limits.")),
        (400, anthropic_error("Your credit balance is too low")),
        (429, quota("GenerateRequestsPerDayPerProjectPerModel")),
        (429, [gemini_error("Quota exceeded for metric: requests, limit: 0, model: m")]),
        (200, openai_error("m", code=402)),
        (400, openai_error("m", code="Arrearage")),
    ],
)
def test_spent_quota_stops_the_run(status, body):
    stop = fault(status, body)
    assert isinstance(stop, JudgeStopped) and "quota" in str(stop)


@pytest.mark.parametrize(
    ("status", "body", "kind", "retry"),
    [
        (400, openai_error("m", code="content_filter"), "refused", False),
        (400, openai_error("m", innererror={"code": "ResponsibleAIPolicyViolation"}), "refused", 0),
        (400, openai_error("m", code="data_inspection_failed"), "refused", False),
        (403, openai_error("m", code=403, metadata={"reasons": ["violence"]}), "refused", False),
        (400, openai_error("m", type="exceed_context_size_error"), "too_long", False),
        (400, {"message": "This model's maximum context length is 8 tokens"}, "too_long", False),
        (400, openai_error("Range of input length should be [1, 8]"), "too_long", False),
        (429, openai_error("Request too large for m on tokens per min"), "too_long", False),
        (400, openai_error("m", code="json_validate_failed"), "unreadable", True),
        (429, quota("GenerateRequestsPerMinute"), "rate_limited", True),
        (429, {"message": "Too many tokens, please wait."}, "rate_limited", True),
        (200, {"choices": [{"error": {"code": 502, "message": "m"}}]}, "unavailable", True),
        (200, openai_error("The model was not ready"), "unavailable", True),
        (503, openai_error("No channel", code="model_not_found"), "unavailable", True),
        (404, openai_error("m", metadata={"provider_name": "Host"}), "unavailable", True),
        (200, openai_error("m", code=401, metadata={"provider_name": "H"}), "unavailable", True),
    ],
)
def test_faults_of_one_call(status, body, kind, retry):
    failure = fault(status, body)
    assert (failure.kind, failure.retry) == (kind, retry)


def test_dashscope_means_a_rate_limit_by_insufficient_quota():
    url = "https://dashscope-intl.aliyuncs.com/compatible-mode/v1"
    assert fault(429, openai_error("m", code="insufficient_quota"), base_url=url).retry


def test_gemini_refuses_a_key_with_a_400():
    body = gemini_error("Pass another.", {"reason": "API_KEY_INVALID"})
    assert "GEMINI_API_KEY" in str(fault(400, body, wire=GEMINI))


def test_a_server_that_wants_a_key_says_how_to_send_one():
    assert "api_key_env" in str(fault(401, b"", base_url="https://own.example/v1"))


@pytest.mark.parametrize(
    ("body", "named"),
    [
        (openai_error("Use another.", param="max_tokens"), "params.max_tokens"),
        (anthropic_error("thinking.budget_tokens: not allowed"), "params.thinking.budget_tokens"),
        ({"detail": [{"loc": ["body", "topK"], "msg": "Extra input"}]}, "params.top_k"),
        (openai_error("This response_format type is unavailable"), "response_format: json_object"),
        (openai_error("The model: `response_format` is not found"), "response_format: json_object"),
    ],
)
def test_a_rejection_names_the_setting(body, named):
    params = {"max_tokens": 9, "top_k": 1, "thinking": {"type": "enabled", "budget_tokens": 9}}
    stop = fault(400, body, params=params)
    assert isinstance(stop, JudgeStopped) and f"`{named}`" in str(stop)


@pytest.mark.parametrize(
    ("headers", "wait"),
    [
        ({"retry-after-ms": "1500", "retry-after": "9"}, 1.5),
        ({"retry-after-ms": "soon", "retry-after": "0.25"}, 0.25),
        ({"retry-after": "0"}, 0),
        ({"retry-after": "86400"}, 86400),
        ({"retry-after": "Sat, 02 Jan 2027 10:00:30 GMT"} | DATE, 30),
        ({"retry-after": "Sat, 01 Jan 2000 10:00:30 GMT"}, 0),
        ({"x-ratelimit-remaining-tokens": "0", "x-ratelimit-reset-tokens": "6m0.5s"}, 360.5),
        ({"retry-after": "inf"}, None),
        ({"retry-after": "-1"}, None),
        ({}, None),
    ],
)
def test_wait_hints(headers, wait):
    assert fault(429, b"", headers).wait == wait


def test_a_wait_hint_in_the_body():
    assert fault(429, gemini_error("m", {"retryDelay": "34s"}), wire=GEMINI).wait == 34


def test_x_should_retry_overrides_the_status():
    assert fault(400, openai_error("m"), {"x-should-retry": "true"}).retry
    assert not fault(503, openai_error("m"), {"x-should-retry": "false"}).retry


@pytest.mark.parametrize(("left", "pauses"), [("0", (0.25, 7)), ("1", (0, 0)), ("-1", (0, 0))])
def test_a_reply_asks_for_a_pause_only_when_nothing_remains(left, pauses):
    openai = {
        "x-ratelimit-remaining-requests": left,
        "x-ratelimit-reset-requests": "250ms",
        "x-ratelimit-remaining-tokens": "900",
        "x-ratelimit-reset-tokens": "1h",
    }
    anthropic = DATE | {
        "anthropic-ratelimit-output-tokens-remaining": left,
        "anthropic-ratelimit-output-tokens-reset": "2027-01-02T10:00:07Z",
    }
    assert pauses == tuple(
        ask(wire.open(), Canned(wire.reply(), 200, headers)).pause
        for wire, headers in ((OPENAI, openai), (ANTHROPIC, anthropic))
    )


@pytest.mark.parametrize(
    ("status", "body"),
    [
        (500, openai_error(f"Failed to parse input at pos 0: <think>{THOUGHT}")),
        (500, openai_error(f"{THOUGHT}</think> broken")),
        (200, f'data: {{"delta": {{"reasoning": "{THOUGHT}"}}}}'.encode()),
        (502, f'{{"reasoning": "{THOUGHT}'.encode()),
    ],
)
def test_messages_hold_no_thinking(status, body):
    assert THOUGHT not in fault(status, body).message
