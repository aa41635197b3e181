"""Amazon Bedrock's Converse API, with a Bedrock API key."""

import re
from collections.abc import Mapping
from urllib.parse import quote

from gate.errors import GateError
from gate.inputs.records import Json
from gate.judge.call import Prompt, Usage
from gate.judge.providers.base import Completion, HttpBackend
from gate.judge.providers.params import refuse_misplaced
from gate.judge.providers.values import count_at, dig, encode, list_at, text_at

_REGION = r"[a-z]{2}(-[a-z]+)+-\d+"
# A model without a prompt cache rejects a request that holds a cache point.
_CACHING = re.compile(r"anthropic\.claude-(?!instant)[a-z]{2,}-\d|amazon\.nova-")


class Bedrock(HttpBackend):
    key_variable = "AWS_BEARER_TOKEN_BEDROCK"
    key_hosts = rf"bedrock-runtime(-fips)?\.{_REGION}\.amazonaws\.com"
    reserved = ("modelId", "messages", "system")
    schema_fields = ("outputConfig.textFormat",)
    limit_fields = ("inferenceConfig.maxTokens",)
    endings = {
        "end_turn": "done",
        "max_tokens": "output_limit",
        "model_context_window_exceeded": "context_limit",
        "guardrail_intervened": "refused",
        "content_filtered": "refused",
        "malformed_model_output": "malformed",
        "malformed_tool_use": "malformed",
        "tool_use": "malformed",
    }

    def own_url(self, environ: Mapping[str, str]) -> str:
        region = (environ.get("AWS_REGION") or environ.get("AWS_DEFAULT_REGION", "")).strip()
        if not re.fullmatch(_REGION, region):
            raise GateError(
                "`provider: bedrock` needs a region. Set `base_url`, such as "
                "`https://bedrock-runtime.us-east-1.amazonaws.com`, or `AWS_REGION`."
            )
        return f"https://bedrock-runtime.{region}.amazonaws.com"

    def path(self, base: str) -> str:
        return f"{base}/model/{quote(self.model, safe='')}/converse"

    def configure(self) -> None:
        refuse_misplaced(self.settings.params, "inferenceConfig")
        self.warm_first = bool(_CACHING.search(self.model))

    def fields(self, prompt: Prompt) -> dict[str, Json]:
        fields: dict[str, Json] = {}
        if prompt.system:
            cache_point = [{"cachePoint": {"type": "default"}}] if self.warm_first else []
            fields["system"] = [{"text": prompt.system}, *cache_point]
        fields["messages"] = [{"role": "user", "content": [{"text": prompt.user}]}]
        if prompt.schema is not None:
            schema = {"name": "verdict", "schema": encode(prompt.schema).decode()}
            fields["outputConfig"] = {
                "textFormat": {"type": "json_schema", "structure": {"jsonSchema": schema}}
            }
        return fields

    def completion(self, data: Json) -> Completion:
        blocks, usage = list_at(data, "output", "message", "content"), dig(data, "usage")
        read = count_at(usage, "cacheReadInputTokens")
        written = count_at(usage, "cacheWriteInputTokens")
        return Completion(
            text="".join(text_at(block, "text") for block in blocks),
            stop=text_at(data, "stopReason"),
            model=self.model,  # the response does not name it
            usage=Usage(
                input=count_at(usage, "inputTokens") + read + written,
                output=count_at(usage, "outputTokens"),
                cache_read=read,
                cache_write=written,
            ),
        )
