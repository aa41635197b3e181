"""The `system` section of gate.yml: how `gate generate` runs the system under test."""

import shlex
from typing import Annotated, Self

from pydantic import Field, JsonValue, field_validator, model_validator

from gate.contract.fields import Seconds, Text
from gate.contract.judge import ModelSettings
from gate.model import Settings

KINDS = ("command", "python", "http", "model")
Variable = Annotated[str, Field(pattern=r"^[A-Z_][A-Z0-9_]*$")]
Header = Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]+$")]
# The settings that mean something to only some kinds of system.
_ONLY_FOR = {
    "interpreter": ("python",),
    "prompt": ("model",),
    "system_prompt": ("model",),
    "output": ("command", "python", "http"),
    "trace": ("command", "python", "http"),
    "max_retries": ("http", "model"),
}


class EndpointSettings(Settings):
    url: Annotated[str, Field(pattern=r"^https?://[^\s/@]+(/\S*)?$")]
    """Gets one POST a case."""
    body: JsonValue = None
    """The JSON to send, in which text is a template such as `{{ input }}`. The case if left out."""
    api_key_env: Variable | None = None
    """The environment variable whose value is sent as a bearer token."""
    headers: dict[Header, Annotated[str, Field(pattern=r"^[!-~]([ -~]*[!-~])?$")]] = {}
    """Headers that hold no secret."""
    headers_env: dict[Header, Variable] = {}
    """Secret headers, each with the environment variable that holds its value."""


class SystemSettings(Settings):
    command: Annotated[list[str], Field(min_length=1)] | None = None
    """A program and its arguments. It reads a case as JSON and prints the output."""
    python: Annotated[str, Field(pattern=r"^\S+:[\w.]+$")] | None = None
    """A function that takes a case, as `module:name` or `path/file.py:name`. It may be async."""
    http: EndpointSettings | None = None
    """An endpoint that takes a case."""
    model: ModelSettings | None = None
    """A model, asked with `prompt`."""
    interpreter: Text | None = None
    """For `python`: the Python that has your dependencies. The gate's own if left out."""
    prompt: Text | None = None
    """For `model`: the Jinja template file of the user message. The case's input if left out."""
    system_prompt: Text | None = None
    """For `model`: the Jinja template file of the system message."""
    output: Text | None = None
    """Where a JSON reply holds the output, such as `choices.0.message.content`. Else all of it."""
    trace: Text | None = None
    """Where a JSON reply holds the trace. Needs `output`."""
    concurrency: Annotated[int, Field(ge=1, le=256, strict=True)] = 4
    """The most cases in flight."""
    timeout_seconds: Seconds = 120
    """The deadline of one attempt at one case."""
    max_retries: Annotated[int, Field(ge=0, le=20, strict=True)] | None = None
    """For `http` and `model`: further attempts when the server is busy. 4 if left out."""

    @field_validator("command", mode="before", json_schema_input_type=list[str] | str | None)
    @classmethod
    def _split_words(cls, value: object) -> object:
        if not isinstance(value, str):
            return value
        words = shlex.split(value)
        if {"|", "||", "&&", ";", "<", ">", ">>", "2>&1"} & set(words):
            raise ValueError("no shell runs this. Put it in a script, or write `sh -c '...'`")
        return words

    @model_validator(mode="after")
    def _is_one_system(self) -> Self:
        if sum(getattr(self, kind) is not None for kind in KINDS) != 1:
            raise ValueError("set exactly one of `command`, `python`, `http` and `model`")
        for key, kinds in _ONLY_FOR.items():
            if getattr(self, key) is not None and self.kind not in kinds:
                raise ValueError(f"`{key}` does nothing with `{self.kind}`. Remove it")
        if self.trace and not self.output:
            raise ValueError("`trace` needs `output`. Say where the reply holds each")
        if self.model and self.model.provider in ("offline", "command"):
            raise ValueError(f"`provider: {self.model.provider}` only judges. Name a model's")
        if self.model and self.model.command:
            raise ValueError("`model.command` does nothing here. Remove it")
        return self

    @property
    def kind(self) -> str:
        return next(kind for kind in KINDS if getattr(self, kind) is not None)
