"""What is particular to one provider."""

import subprocess
import sys

import pytest

from gate.contract.judge import ModelSettings
from gate.errors import GateError, JudgeStopped
from gate.judge.call import CallFailed, Prompt
from gate.judge.providers.registry import open_backend
from tests.support.wires import ANTHROPIC, AZURE, BEDROCK, GEMINI, OLLAMA, OPENAI, Canned, ask

HOST = "https://own.example"
DATED = "/openai/deployments/judge/chat/completions?api-version=2024-10-21"


@pytest.mark.parametrize(
    ("wire", "base", "path"),
    [
        (OPENAI, "/v1/", "/v1/chat/completions"),
        (OPENAI, "", "/chat/completions"),
        (OPENAI, "/v1/chat/completions", "/v1/chat/completions"),
        (AZURE, "/openai/v1/", "/openai/v1/chat/completions"),
        (AZURE, "/openai", "/openai/v1/chat/completions"),
        (AZURE, "?api-version=2024-10-21", DATED),
        (AZURE, DATED, DATED),
        (ANTHROPIC, "/v1", "/v1/messages"),
        (ANTHROPIC, "/anthropic", "/anthropic/v1/messages"),
        (GEMINI, "/v1beta", "/v1beta/models/judge:generateContent"),
        (OLLAMA, "/v1", "/api/chat"),
    ],
)
def test_base_urls_as_people_write_them(wire, base, path):
    assert wire.request(base_url=HOST + base).url == HOST + path


def test_model_names_in_paths():
    assert "/v1beta/models/g-latest:" in GEMINI.request(model="models/g-latest").url
    assert "/model/arn%3Aaws%2Fm%3A0/converse" in BEDROCK.request(model="arn:aws/m:0").url


def test_a_key_in_the_query_is_sent_but_not_shown():
    url = f"{HOST}/v1?code=0123456789"
    backend = OPENAI.open(base_url=url)
    assert OPENAI.request(base_url=url).url.endswith("completions?code=0123456789")
    assert "0123456789" in backend.secrets and "0123456789" not in backend.endpoint


@pytest.mark.parametrize(
    ("settings", "environ", "fix"),
    [
        ({"provider": "azure"}, {}, "base_url"),
        ({"provider": "bedrock"}, {}, "AWS_REGION"),
        ({"provider": "bedrock"}, {"AWS_REGION": "own.example/"}, "AWS_REGION"),
        ({"base_url": "http://[oops/v1"}, {}, "base_url"),
        ({"base_url": "http://host:port/v1"}, {}, "base_url"),
        ({"base_url": HOST, "params": {"n": 3}}, {}, "samples"),
        ({"provider": "ollama", "params": {"temperature": 0}}, {}, "params.options"),
        ({"provider": "gemini", "base_url": HOST, "params": {"top_p": 1}}, {}, "generationConfig"),
        ({"provider": "command"}, {}, "command"),
    ],
)
def test_mistakes_are_named_before_any_call(settings, environ, fix):
    with pytest.raises(GateError, match=fix):
        open_backend(ModelSettings(**{"provider": "openai", "model": "m"} | settings), environ)


def test_a_compatible_server_gets_nothing_of_openais_own():
    body = OPENAI.body(base_url=HOST, model="gpt-6-luna")
    assert list(body) == ["model", "messages", "response_format"]
    assert OPENAI.body()["store"] is False and "store" not in AZURE.body()
    with pytest.raises(CallFailed, match=r"params\.max_tokens"):
        ask(OPENAI.open(base_url=HOST), Canned(OPENAI.reply(stop="length")))


def test_json_mode():
    assert OPENAI.body(response_format="json_object")["response_format"] == {"type": "json_object"}


def test_a_system_under_test_may_set_its_own_format():
    params = {"response_format": {"type": "json_object"}}
    assert params.items() <= OPENAI.body(Prompt("", "u"), kind=ModelSettings, params=params).items()


def test_nested_params_join_ours_and_a_null_sends_nothing():
    body = ANTHROPIC.body(params={"output_config": {"effort": "low"}, "temperature": None})
    assert list(body["output_config"]) == ["format", "effort"] and "temperature" not in body
    assert ANTHROPIC.open().output_limit == body["max_tokens"]
    with pytest.raises(GateError, match=r"params\.output_config\.format"):
        ANTHROPIC.open(params={"output_config": {"format": {"type": "text"}}})


@pytest.mark.parametrize(
    ("wire", "settings", "marked"),
    [
        (OPENAI, {"model": "gpt-5.6-luna"}, True),
        (OPENAI, {"model": "gpt-6-luna"}, True),
        (OPENAI, {"model": "gpt-5.4-mini"}, False),
        (OPENAI, {"model": "gpt-6-luna", "params": {"prompt_cache_options": None}}, False),
        (AZURE, {"model": "gpt-6.2-sol"}, True),
        (AZURE, {"model": "gpt-35-turbo"}, False),
        (AZURE, {"params": {"prompt_cache_options": {"mode": "explicit"}}}, True),
        (ANTHROPIC, {}, True),
        (BEDROCK, {"model": "us.anthropic.claude-sonnet-5-6"}, True),
        (BEDROCK, {"model": "meta.llama4-scout-17b-instruct-v1:0"}, False),
        (GEMINI, {}, False),
    ],
)
def test_cache_breakpoints_sit_on_the_system_prompt_where_they_are_taken(wire, settings, marked):
    before_the_case = wire.request(**settings).body.partition(b"The case")[0]
    assert (b"cache" in before_the_case) == wire.open(**settings).warm_first == marked


def test_openrouter_may_neither_ignore_the_schema_nor_cut_the_prompt():
    params = {"provider": {"only": ["host"]}, "plugins": [{"id": "other"}]}
    body = OPENAI.body(base_url="https://openrouter.ai/api/v1", params=params)
    assert body["provider"] == {"require_parameters": True, "only": ["host"]}
    assert body["plugins"] == [{"id": "other"}, {"id": "context-compression", "enabled": False}]


def test_ollama_may_not_cut_the_prompt():
    assert {"truncate": False, "shift": False, "stream": False}.items() <= OLLAMA.body().items()
    with pytest.raises(JudgeStopped, match="provider: ollama"):
        ask(OPENAI.open(), Canned(OPENAI.reply() | {"system_fingerprint": "fp_ollama"}))


def test_an_entra_token_is_a_bearer():
    headers = AZURE.request(environ={AZURE.variable: "eyJa.b.c"}).headers
    assert headers["authorization"] == "Bearer eyJa.b.c" and "api-key" not in headers


def test_refusals_apart_from_the_stop_reason():
    chat = OPENAI.reply()
    chat["choices"][0]["message"]["refusal"] = "I will not."
    for wire, body in ((OPENAI, chat), (GEMINI, {"promptFeedback": {"blockReason": "SAFETY"}})):
        with pytest.raises(CallFailed) as caught:
            ask(wire.open(), Canned(body))
        assert (caught.value.kind, caught.value.retry) == ("refused", False)


def test_variations_of_compatible_servers():
    body = OPENAI.reply([{"type": "thinking", "text": "hm"}, {"type": "text", "text": "{}"}])
    body["choices"][0]["content_filter_results"] = {"error": {"code": "content_filter_error"}}
    body["usage"] = {
        "prompt_tokens": 10,
        "completion_tokens": 2,
        "total_tokens": 17,
        "prompt_cache_hit_tokens": 8,
        "prompt_tokens_details": None,
    }
    reply = ask(OPENAI.open(), Canned(body | {"model": None, "error": None}))
    assert (reply.text, reply.served_model) == ("{}", "judge")
    assert (reply.usage.output, reply.usage.cache_read) == (7, 8)


def test_only_the_provider_asked_for_is_imported():
    script = """
import sys
from gate.contract.judge import Member
from gate.judge.prices import Pricer
from gate.judge.providers.registry import open_backend
member = Member(provider="openai", model="m", base_url="http://127.0.0.1:9/v1")
open_backend(member, {}), Pricer(member).worst_case(1, 1)
print(*sys.modules)
"""
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    unwanted = ("httpx", "genai_prices", "anthropic", "gemini", "command", "offline", "batch")
    assert not [name for name in loaded if name.endswith(unwanted)]
