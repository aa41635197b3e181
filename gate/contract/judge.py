"""The `judge` section of gate.yml."""

from typing import Annotated, Literal, Self

from pydantic import Field, JsonValue, model_validator

from gate.contract.fields import Count, Rate, Seconds, Text
from gate.model import Settings

ProviderName = Literal[
    "openai", "anthropic", "azure", "gemini", "bedrock", "ollama", "command", "offline"
]
Price = Annotated[float, Field(ge=0)]


class Prices(Settings):
    """US dollars per million tokens."""

    input: Price
    """Input tokens that are not cached."""
    output: Price
    """Output tokens, reasoning included."""
    cache_read: Price | None = None
    """Tokens read from the provider's prompt cache. The `input` price if left out."""
    cache_write: Price | None = None
    """Tokens written to the provider's prompt cache. The `input` price if left out."""


class ModelSettings(Settings):
    """One model, and how to reach it."""

    provider: ProviderName
    """The wire format. `openai` also serves any compatible server, through `base_url`."""
    model: Text
    """The model's name at the provider (on Azure, the deployment's)."""
    base_url: Annotated[str, Field(pattern=r"^https?://[^\s/@]+(/\S*)?$")] | None = None
    """The provider's own endpoint if left out."""
    api_key_env: Annotated[str, Field(pattern=r"^[A-Z_][A-Z0-9_]*$")] | None = None
    """The environment variable that holds the key. Never the key itself."""
    params: dict[str, JsonValue] = {}
    """Sent as given. Nothing is sent by default."""
    command: list[str] | None = None
    """For `provider: command`: the program and its arguments."""


class Member(ModelSettings):
    """One model that votes."""

    response_format: Literal["json_schema", "json_object"] = "json_schema"
    """`json_object` is for OpenAI-compatible servers that have only JSON mode."""
    samples: Annotated[int, Field(ge=1, le=15, strict=True)] = 1
    """How many times this model is asked. Each answer is one vote."""
    prices: Prices | None = None
    """Your own prices, in place of the bundled price table."""

    @model_validator(mode="after")
    def _settings_fit_the_provider(self) -> Self:
        if (self.provider == "command") != bool(self.command):
            raise ValueError("`command` goes with `provider: command`. Set both or neither")
        if self.response_format != "json_schema" and self.provider not in ("openai", "azure"):
            raise ValueError("`response_format` is only for `openai` and `azure`. Remove it")
        if self.provider in ("command", "offline") and self.base_url:
            raise ValueError(f"`provider: {self.provider}` makes no request. Remove `base_url`")
        if self.provider == "offline" and (self.params or self.api_key_env):
            raise ValueError("`provider: offline` takes no `params` or `api_key_env`. Remove them")
        return self


class JudgeSettings(Member):
    panel: list[Member] = []
    """Further models that vote beside this one. The majority decides."""
    concurrency: Annotated[int, Field(ge=1, le=512, strict=True)] = 32
    """The most calls in flight. The gate slows down by itself when the provider says so."""
    timeout_seconds: Seconds = 120
    """The deadline of one call, from connecting to the last byte."""
    max_retries: Annotated[int, Field(ge=0, le=20, strict=True)] = 4
    """Further attempts after a passing fault or an unreadable reply."""
    max_error_rate: Rate = 0.05
    """The share of judgments that may end without a valid reply."""
    max_calls: Count | None = None
    """A hard cap on the requests of one command, retries included."""
    max_cost: Annotated[float, Field(gt=0)] | None = None
    """A hard cap on the cost of one command, in US dollars."""
    cache_megabytes: Count = 256
    """The size past which the least recently used judgments leave the cache."""

    @property
    def members(self) -> tuple[Member, ...]:
        return (self, *self.panel)

    @property
    def votes(self) -> int:
        return sum(member.samples for member in self.members)
