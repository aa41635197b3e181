"""Ollama's native chat API, the only one of its two that can be told not to cut a prompt."""

import re

from gate.inputs.records import Json
from gate.judge.call import Prompt, Usage
from gate.judge.providers.base import Completion, HttpBackend, chat_messages
from gate.judge.providers.params import refuse_misplaced
from gate.judge.providers.values import count_at, text_at


class Ollama(HttpBackend):
    default_url = "http://localhost:11434"
    key_variable = "OLLAMA_API_KEY"
    key_hosts = r"ollama\.com"
    reserved = ("model", "messages", "stream", "truncate", "shift")
    schema_fields = ("format",)
    limit_fields = ("options.num_predict",)
    endings = {"stop": "done", "length": "output_limit"}

    def path(self, base: str) -> str:
        return re.sub(r"/(v1|api|api/chat)$", "", base) + "/api/chat"

    def configure(self) -> None:
        refuse_misplaced(self.settings.params, "options")

    def fields(self, prompt: Prompt) -> dict[str, Json]:
        fields: dict[str, Json] = {"model": self.model, "messages": chat_messages(prompt)}
        if prompt.schema is not None:
            fields["format"] = prompt.schema
        return fields | {"stream": False, "truncate": False, "shift": False}

    def completion(self, data: Json) -> Completion:
        return Completion(
            text=text_at(data, "message", "content"),
            stop=text_at(data, "done_reason"),
            model=text_at(data, "model"),
            usage=Usage(count_at(data, "prompt_eval_count"), count_at(data, "eval_count")),
        )

    def truncation_advice(self) -> str:
        return f"{super().truncation_advice()}, or `params.options.num_ctx` if the context filled"
