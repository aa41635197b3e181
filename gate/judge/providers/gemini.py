"""The Gemini API's generateContent."""

import re
from urllib.parse import quote

from gate.errors import GateError
from gate.inputs.records import Json
from gate.judge.call import Prompt, Usage
from gate.judge.providers.base import Completion, HttpBackend
from gate.judge.providers.params import refuse_misplaced
from gate.judge.providers.values import count_at, dig, list_at, text_at


class Gemini(HttpBackend):
    default_url = "https://generativelanguage.googleapis.com"
    key_variable = "GEMINI_API_KEY"
    key_hosts = r"generativelanguage\.googleapis\.com"
    # The API reads every field in snake case too.
    reserved = ("model", "contents", "systemInstruction", "system_instruction")
    schema_fields = (
        "generationConfig.responseMimeType",
        "generationConfig.response_mime_type",
        "generationConfig.responseJsonSchema",
        "generationConfig.response_json_schema",
        "generationConfig.responseSchema",
        "generationConfig.response_schema",
        "generationConfig.responseFormat",
        "generationConfig.response_format",
    )
    limit_fields = ("generationConfig.maxOutputTokens", "generationConfig.max_output_tokens")
    endings = {
        "STOP": "done",
        "MAX_TOKENS": "output_limit",
        "CONTINUATION": "output_limit",
        "MODEL_ARMOR": "refused",
        "SAFETY": "refused",
        "RECITATION": "refused",
        "LANGUAGE": "refused",
        "BLOCKLIST": "refused",
        "PROHIBITED_CONTENT": "refused",
        "SPII": "refused",
        "ESCALATION": "refused",
        "PUP_LIMITED_DISABLED": "refused",
        "OTHER": "refused",
        "MALFORMED_RESPONSE": "malformed",
        "MALFORMED_FUNCTION_CALL": "malformed",
        "UNEXPECTED_TOOL_CALL": "malformed",
    }

    def path(self, base: str) -> str:
        if not re.search(r"/v\d\w*$", base := base.partition("/models")[0]):
            base += "/v1beta" if self.model.endswith("-latest") else "/v1"
        return f"{base}/models/{quote(self.model.removeprefix('models/'), safe='')}:generateContent"

    def auth(self, key: str) -> dict[str, str]:
        return {"x-goog-api-key": key}

    def configure(self) -> None:
        params = self.settings.params
        if "generation_config" in params:
            raise GateError("Spell `params.generation_config` as `generationConfig`.")
        refuse_misplaced(params, "generationConfig")
        for name in ("candidateCount", "candidate_count"):
            if count_at(params, "generationConfig", name) > 1:
                raise GateError(f"Only one reply a call is read. Remove `{name}`; use `samples`.")

    def fields(self, prompt: Prompt) -> dict[str, Json]:
        fields: dict[str, Json] = {}
        if prompt.system:
            fields["systemInstruction"] = {"parts": [{"text": prompt.system}]}
        fields["contents"] = [{"role": "user", "parts": [{"text": prompt.user}]}]
        if prompt.schema is not None:
            fields["generationConfig"] = {
                "responseMimeType": "application/json",
                "responseJsonSchema": prompt.schema,
            }
        return fields

    def completion(self, data: Json) -> Completion:
        candidate = next(iter(list_at(data, "candidates")), None)
        parts, usage = list_at(candidate, "content", "parts"), dig(data, "usageMetadata")
        thoughts = count_at(usage, "thoughtsTokenCount")
        return Completion(
            text="".join(text_at(part, "text") for part in parts if not dig(part, "thought")),
            stop=text_at(candidate, "finishReason"),
            model=text_at(data, "modelVersion"),
            usage=Usage(
                input=count_at(usage, "promptTokenCount"),
                output=count_at(usage, "candidatesTokenCount") + thoughts,
                cache_read=count_at(usage, "cachedContentTokenCount"),
                reasoning=thoughts,
            ),
            refusal=text_at(data, "promptFeedback", "blockReason"),
        )
