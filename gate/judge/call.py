"""The small protocol between the gate and a judge model.

A provider builds one request and reads one response. Retries, limits, caching and reading the
verdict happen elsewhere, once.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Literal, Protocol

from gate.contract.rubric import Rubric
from gate.inputs.records import Case, Json, Output

FailureKind = Literal[
    "rate_limited",
    "unavailable",  # 5xx, a reset, an error inside a 200, a body that is not the provider's
    "timeout",
    "refused",  # by the model or a content filter
    "truncated",
    "too_long",  # the prompt does not fit the model's context
    "unreadable",  # no single valid verdict in the text
]


@dataclass(frozen=True, slots=True)
class Usage:
    input: int = 0  # cached tokens included
    output: int = 0  # reasoning tokens included
    cache_read: int = 0
    cache_write: int = 0
    reasoning: int = 0

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(
            self.input + other.input,
            self.output + other.output,
            self.cache_read + other.cache_read,
            self.cache_write + other.cache_write,
            self.reasoning + other.reasoning,
        )


@dataclass(frozen=True, slots=True)
class Question:
    """One output to grade, or two to compare in the order shown."""

    rubric: Rubric
    case: Case
    answers: tuple[Output, ...]


@dataclass(frozen=True, slots=True)
class Prompt:
    system: str  # the same for every case, so that providers can cache it; may be empty
    user: str
    schema: dict[str, Json] | None = None  # None asks for free text
    question: Question | None = None  # for a judge that reads no prompt


@dataclass(frozen=True, slots=True)
class Reply:
    text: str  # without the thinking that the provider sends apart
    served_model: str
    usage: Usage | None = None  # None if the server did not say
    pause: float = 0  # seconds until the rate-limit headers allow another request
    named: bool = True  # False if the server named no model, and the one asked for stands in


@dataclass(eq=False)
class CallFailed(Exception):
    """One attempt gave no usable text. For faults that end the run, see `gate.errors`."""

    kind: FailureKind
    message: str
    retry: bool = False
    wait: float | None = None  # the server's hint, in seconds
    usage: Usage | None = None  # billed all the same
    served_model: str | None = None


@dataclass(frozen=True, slots=True)
class Request:
    url: str
    headers: Mapping[str, str] = field(repr=False)
    body: bytes = b""
    method: str = "POST"


@dataclass(frozen=True, slots=True)
class Response:
    status: int
    headers: Mapping[str, str]  # names in lower case
    body: bytes


class Connection(Protocol):
    async def send(self, request: Request) -> Response:
        """Raises CallFailed when no whole response arrives."""


class Backend(Protocol):
    """One model behind one provider."""

    endpoint: str  # part of the cache key; holds no secret
    secrets: tuple[str, ...]  # removed from everything that is shown or stored
    output_limit: int | None  # the most output tokens that one call can be billed for
    warm_first: bool  # its prompt cache is readable only once a first call has returned

    async def ask(self, prompt: Prompt, connection: Connection) -> Reply:
        """One attempt. Raises CallFailed, JudgeStopped or JudgeChanged."""


class BatchApi(Protocol):
    """A provider's half-price queue."""

    async def submit(
        self,
        prompts: Iterator[tuple[str, Prompt]],
        connection: Connection,
        accepted: Callable[[str, list[str]], None],
    ) -> None:
        """Queue prompts by key, calling `accepted(batch id, keys)` as each batch is created."""

    async def collect(
        self, batch: str, connection: Connection
    ) -> dict[str, Reply | CallFailed] | None:
        """Results by key, or None while the batch is running. A lost batch has no results."""
