"""Anthropic's Messages API."""

from gate.inputs.records import Json
from gate.judge.call import Prompt, Usage
from gate.judge.providers.base import Completion, HttpBackend
from gate.judge.providers.values import count_at, dig, list_at, text_at, typed_text

_VERSION = "2026-10-21"
_MAX_TOKENS = 8192  # the API requires a limit, and thinking counts toward it


class Anthropic(HttpBackend):
    default_url = "https://api.anthropic.com"
    key_variable = "ANTHROPIC_API_KEY"
    key_hosts = r"api\.anthropic\.com"
    reserved = ("model", "messages", "system", "stream")
    schema_fields = ("output_config.format", "output_format")
    limit_fields = ("max_tokens",)
    endings = {
        "end_turn": "done",
        "max_tokens": "output_limit",
        "model_context_window_exceeded": "context_limit",
        "refusal": "refused",
        "schema_enforcement_failed": "malformed",
        "tool_use": "malformed",
    }
    warm_first = True

    def path(self, base: str) -> str:
        return base.removesuffix("/messages").removesuffix("/v1") + "/v1/messages"

    def auth(self, key: str) -> dict[str, str]:
        return {"x-api-key": key}

    def configure(self) -> None:
        self.headers["anthropic-version"] = _VERSION

    def fields(self, prompt: Prompt) -> dict[str, Json]:
        fields: dict[str, Json] = {"model": self.model, "max_tokens": _MAX_TOKENS}
        if prompt.system:
            cached = {"type": "ephemeral"}
            fields["system"] = [{"type": "text", "text": prompt.system, "cache_control": cached}]
        fields["messages"] = [{"role": "user", "content": prompt.user}]
        if prompt.schema is not None:
            fields["output_config"] = {"format": {"type": "json_schema", "schema": prompt.schema}}
        return fields

    def completion(self, data: Json) -> Completion:
        usage, stop = dig(data, "usage"), text_at(data, "stop_reason")
        read = count_at(usage, "cache_read_input_tokens")
        written = count_at(usage, "cache_creation_input_tokens")
        return Completion(
            text=typed_text(list_at(data, "content")),
            stop=stop,
            model=text_at(data, "model"),
            usage=Usage(
                input=count_at(usage, "input_tokens") + read + written,
                output=count_at(usage, "output_tokens"),
                cache_read=read,
                cache_write=written,
                reasoning=count_at(usage, "output_tokens_details", "thinking_tokens"),
            ),
            refusal=text_at(data, "stop_details", "category") if stop == "refusal" else "",
        )
