"""OpenAI's Chat Completions, and the servers that copy it."""

import re

from gate.contract.judge import Member
from gate.errors import GateError, JudgeStopped
from gate.inputs.records import Json
from gate.judge.call import Prompt, Usage
from gate.judge.providers.base import Completion, HttpBackend, chat_messages
from gate.judge.providers.values import count_at, dig, list_at, text_at, typed_text

CHAT = "/chat/completions"
# Without this, OpenRouter drops the middle of a prompt that does not fit a small context.
_NO_COMPRESSION = {"id": "context-compression", "enabled": False}


class OpenAI(HttpBackend):
    default_url = "https://api.openai.com/v1"
    key_variable = "OPENAI_API_KEY"
    key_hosts = r"([a-z]+\.)?api\.openai\.com"
    reserved = ("model", "messages", "stream")
    schema_fields = ("response_format",)
    limit_fields = ("max_completion_tokens", "max_tokens")
    endings = {
        "stop": "done",
        "length": "output_limit",
        "model_length": "context_limit",
        "content_filter": "refused",
        "tool_calls": "malformed",
        "function_call": "malformed",
    }
    schema_advice = (
        "If the server has only JSON mode, set `response_format: json_object`. "
        "Otherwise choose a model that has structured output."
    )

    def path(self, base: str) -> str:
        return (base.removesuffix(CHAT) or ("/v1" if self.official else "")) + CHAT

    def configure(self) -> None:
        settings, params = self.settings, self.settings.params
        if params.get("n") not in (None, 1):
            raise GateError("Only one reply a call is read. Remove `params.n`; use `samples`.")
        self._json_mode = isinstance(settings, Member) and settings.response_format == "json_object"
        self._routed = self.host.removeprefix("api.") == "openrouter.ai"
        # Other servers may reject fields that only OpenAI has.
        self._unstored = self.official and settings.provider == "openai"
        if not self.official and settings.provider == "openai":
            self.limit_fields = self.limit_fields[::-1]
        # From 5.6 on, the implicit breakpoint follows the case: each call would pay for a cache
        # write that no other call reads.
        version = re.match(r"gpt-([4-9]|[12]\d)(?:\.(\d+))?(?!\d)", self.model.lower())
        recent = version is not None and (int(version[1]), int(version[2] or 0)) >= (5, 6)
        self.warm_first = (
            params["prompt_cache_options"] is not None
            if "prompt_cache_options" in params
            else recent and self.official
        )

    def fields(self, prompt: Prompt) -> dict[str, Json]:
        messages = chat_messages(prompt)
        fields: dict[str, Json] = {"model": self.model, "messages": messages}
        if prompt.schema is not None:
            schema = {"name": "verdict", "strict": True, "schema": prompt.schema}
            fields["response_format"] = (
                {"type": "json_object"}
                if self._json_mode
                else {"type": "json_schema", "json_schema": schema}
            )
        if self.warm_first and prompt.system:
            explicit = {"mode": "explicit"}
            fields["prompt_cache_options"] = explicit
            messages[0]["content"] = [
                {"type": "text", "text": prompt.system, "prompt_cache_breakpoint": explicit}
            ]
        if self._unstored:
            fields["store"] = False
        if self._routed:
            fields["provider"] = {"require_parameters": True}
        return fields

    def body(self, prompt: Prompt) -> dict[str, Json]:
        body = super().body(prompt)
        if self._routed:
            plugins = list_at(body, "plugins")
            if all(dig(plugin, "id") != _NO_COMPRESSION["id"] for plugin in plugins):
                body["plugins"] = [*plugins, _NO_COMPRESSION]
        return body

    def completion(self, data: Json) -> Completion:
        if self.judging and dig(data, "system_fingerprint") == "fp_ollama":
            raise JudgeStopped(
                "This server is Ollama, whose OpenAI-compatible API silently cuts the rubric off "
                "long prompts. Set `provider: ollama`."
            )
        choice = next(iter(list_at(data, "choices")), None)
        message, usage = dig(choice, "message"), dig(data, "usage")
        prompt = count_at(usage, "prompt_tokens")
        return Completion(
            text=text_at(message, "content") or typed_text(list_at(message, "content")),
            stop=text_at(choice, "finish_reason"),
            model=text_at(data, "model"),
            usage=Usage(
                input=prompt,
                # Some servers count thinking only in the total.
                output=max(
                    count_at(usage, "completion_tokens"), count_at(usage, "total_tokens") - prompt
                ),
                cache_read=count_at(usage, "prompt_tokens_details", "cached_tokens")
                or count_at(usage, "prompt_cache_hit_tokens"),
                cache_write=count_at(usage, "prompt_tokens_details", "cache_write_tokens"),
                reasoning=count_at(usage, "completion_tokens_details", "reasoning_tokens"),
            ),
            refusal=text_at(message, "refusal"),
            error=dig(choice, "error"),
        )
