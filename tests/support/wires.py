"""Each HTTP provider's wire format as examples, and a connection that sends nothing."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field

from gate.contract.judge import Member
from gate.judge.call import Prompt, Response, Usage
from gate.judge.providers.registry import open_backend
from tests.support.batches import anthropic_message, chat_completion

KEY = "sk-test-0123456789abcdef"
THOUGHT = "a private thought"
SERVED = "judge-2027-01-01"
SCHEMA = {
    "type": "object",
    "properties": {
        "why": {"type": "string"},
        "verdict": {"type": "string", "enum": ["pass", "fail"]},
    },
    "required": ["why", "verdict"],
    "additionalProperties": False,
}
PROMPT = Prompt("评分标准, in JSON", "The case", SCHEMA)


class Canned:
    def __init__(self, body, status=200, headers=None):
        raw = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.response = Response(status, headers or {}, raw)

    async def send(self, request):
        self.request = request
        return self.response


def ask(backend, connection, prompt=PROMPT):
    """Nothing here waits, so no event loop is needed."""
    try:
        backend.ask(prompt, connection).send(None)
    except StopIteration as done:
        return done.value
    raise AssertionError("the provider waited for something")


@dataclass
class Wire:
    provider: str
    url: str
    auth: dict
    variable: str | None
    build: Callable  # (text, stop reason) to a response that also holds thinking
    stops: tuple  # good, truncated, refused
    usage: Usage
    limit: str
    error: Callable  # message to an error body
    too_long: dict
    gone: tuple
    served: str = SERVED
    defaults: dict = field(default_factory=dict)

    def open(self, environ=None, kind=Member, **settings):
        settings = {"provider": self.provider, "model": "judge"} | self.defaults | settings
        if environ is None:
            environ = {self.variable or "UNUSED": KEY}
        return open_backend(kind(**settings), environ | {"AWS_REGION": "eu-west-1"})

    def reply(self, text="{}", stop=None):
        return self.build(text, stop or self.stops[0])

    def request(self, prompt=PROMPT, **settings):
        ask(self.open(**settings), connection := Canned(self.reply()), prompt)
        return connection.request

    def body(self, prompt=PROMPT, **settings):
        return json.loads(self.request(prompt, **settings).body)


def nested(path, value):
    for name in reversed(path.split(".")):
        value = {name: value}
    return value


def _chat(text, stop):
    reply = chat_completion(text, SERVED)
    reply["choices"][0]["finish_reason"] = stop
    reply["choices"][0]["message"]["reasoning_content"] = THOUGHT
    reply["usage"]["prompt_tokens_details"] = {"cached_tokens": 60, "cache_write_tokens": 30}
    reply["usage"]["completion_tokens_details"] = {"reasoning_tokens": 15}
    return reply


def _messages(text, stop):
    reply = anthropic_message(text, SERVED) | {"stop_reason": stop}
    reply["content"].insert(0, {"type": "thinking", "thinking": THOUGHT, "signature": "s"})
    reply["usage"] |= {
        "input_tokens": 10,
        "cache_read_input_tokens": 60,
        "cache_creation_input_tokens": 30,
        "output_tokens_details": {"thinking_tokens": 15},
    }
    return reply


def _generated(text, stop):
    parts = [{"text": THOUGHT, "thought": True}, {"text": text}]
    return {
        "candidates": [{"content": {"role": "model", "parts": parts}, "finishReason": stop}],
        "modelVersion": SERVED,
        "usageMetadata": {
            "promptTokenCount": 100,
            "cachedContentTokenCount": 60,
            "candidatesTokenCount": 5,
            "thoughtsTokenCount": 15,
        },
    }


def _conversed(text, stop):
    content = [{"reasoningContent": {"reasoningText": {"text": THOUGHT}}}, {"text": text}]
    return {
        "output": {"message": {"role": "assistant", "content": content}},
        "stopReason": stop,
        "metrics": {"latencyMs": 1},
        "usage": {
            "inputTokens": 10,
            "outputTokens": 20,
            "totalTokens": 120,
            "cacheReadInputTokens": 60,
            "cacheWriteInputTokens": 30,
        },
    }


def _local(text, stop):
    return {
        "model": SERVED,
        "message": {"role": "assistant", "content": text, "thinking": THOUGHT},
        "done": True,
        "done_reason": stop,
        "prompt_eval_count": 100,
        "eval_count": 20,
    }


def openai_error(message, **fields):
    return {"error": {"message": message, "type": None, "param": None, "code": None} | fields}


def anthropic_error(message, kind="api_error", **fields):
    return {"type": "error", "error": {"type": kind, "message": message} | fields}


def gemini_error(message, *details):
    return {"error": {"message": message, "status": "UNKNOWN", "details": list(details)}}


_CHAT = {
    "build": _chat,
    "stops": ("stop", "length", "content_filter"),
    "usage": Usage(100, 20, 60, 30, 15),
    "limit": "max_completion_tokens",
    "error": openai_error,
    "too_long": openai_error("Reduce it.", code="context_length_exceeded"),
}
OPENAI = Wire(
    "openai",
    "https://api.openai.com/v1/chat/completions",
    {"authorization": f"Bearer {KEY}"},
    "OPENAI_API_KEY",
    gone=(404, openai_error("No access.", code="model_not_found")),
    **_CHAT,
)
AZURE = Wire(
    "azure",
    "https://acme.openai.azure.com/openai/v1/chat/completions",
    {"api-key": KEY},
    "AZURE_OPENAI_API_KEY",
    gone=(404, openai_error("Nothing is deployed here.", code="DeploymentNotFound")),
    defaults={"base_url": "https://acme.openai.azure.com/"},
    **_CHAT,
)
ANTHROPIC = Wire(
    "anthropic",
    "https://api.anthropic.com/v1/messages",
    {"x-api-key": KEY},
    "ANTHROPIC_API_KEY",
    _messages,
    ("end_turn", "max_tokens", "refusal"),
    Usage(100, 20, 60, 30, 15),
    "max_tokens",
    anthropic_error,
    anthropic_error("prompt is too long: 300000 tokens > 200000 maximum"),
    (404, anthropic_error("model: judge", "not_found_error")),
)
GEMINI = Wire(
    "gemini",
    "https://generativelanguage.googleapis.com/v1/models/judge:generateContent",
    {"x-goog-api-key": KEY},
    "GEMINI_API_KEY",
    _generated,
    ("STOP", "MAX_TOKENS", "SAFETY"),
    Usage(100, 20, 60, 0, 15),
    "generationConfig.maxOutputTokens",
    gemini_error,
    gemini_error("The input token count (9) exceeds the maximum number of tokens allowed (8)."),
    (404, gemini_error("models/judge is not found for API version v1")),
)
BEDROCK = Wire(
    "bedrock",
    "https://bedrock-runtime.eu-west-1.amazonaws.com/model/judge/converse",
    {"authorization": f"Bearer {KEY}"},
    "AWS_BEARER_TOKEN_BEDROCK",
    _conversed,
    ("end_turn", "max_tokens", "guardrail_intervened"),
    Usage(100, 20, 60, 30),
    "inferenceConfig.maxTokens",
    lambda message: {"message": message},
    {"message": "Input is too long for requested model."},
    (400, {"message": "The provided model identifier is invalid."}),
    served="judge",
)
OLLAMA = Wire(
    "ollama",
    "http://localhost:11434/api/chat",
    {},
    None,
    _local,
    ("stop", "length", None),
    Usage(100, 20),
    "options.num_predict",
    lambda message: {"error": message},
    {"error": "the input length exceeds the context length"},
    (404, {"error": "model 'judge' not found"}),
)
WIRES = [OPENAI, AZURE, ANTHROPIC, GEMINI, BEDROCK, OLLAMA]
