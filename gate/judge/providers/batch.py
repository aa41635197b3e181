"""What OpenAI's and Anthropic's batch APIs have in common."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import ClassVar

from gate.errors import JudgeChanged, JudgeStopped
from gate.inputs.records import Json
from gate.judge.call import CallFailed, Connection, Prompt, Reply, Request, Response
from gate.judge.providers.base import HttpBackend
from gate.judge.providers.values import decode, encode, text_at

Results = dict[str, Reply | CallFailed]


class BatchRejected(JudgeStopped):
    """The batch has ended and nothing in it ran, so there is nothing to come back for."""


class Batches(ABC):
    max_requests: ClassVar[int]
    max_bytes: ClassVar[int]

    def __init__(self, backend: HttpBackend, suffix: str) -> None:
        self.backend = backend
        self.root = backend.url.removesuffix(suffix)

    @abstractmethod
    def entry(self, key: str, body: Json) -> Json:
        """One request as the batch holds it."""

    @abstractmethod
    async def create(self, entries: list[bytes], connection: Connection) -> str:
        """Start one batch and return its id."""

    @abstractmethod
    def outcome(self, line: Json) -> tuple[int, Json] | None:
        """A result as the status and body of a direct call, or None if it never ran."""

    async def submit(
        self,
        prompts: Iterator[tuple[str, Prompt]],
        connection: Connection,
        accepted: Callable[[str, list[str]], None],
    ) -> None:
        keys: list[str] = []
        entries: list[bytes] = []
        size = 0
        for key, prompt in prompts:
            entry = encode(self.entry(key, self.backend.body(prompt)))
            if keys and (len(keys) == self.max_requests or size + len(entry) >= self.max_bytes):
                accepted(await self.create(entries, connection), keys)
                keys, entries, size = [], [], 0
            keys.append(key)
            entries.append(entry)
            size += len(entry) + 1
        if keys:
            accepted(await self.create(entries, connection), keys)

    async def post(
        self, path: str, body: bytes, connection: Connection, headers: Mapping[str, str] = {}
    ) -> str:
        """Create something, and return its id."""
        url = self.backend.with_query(self.root + path)
        response = await connection.send(Request(url, {**self.backend.headers, **headers}, body))
        data = decode(response.body)
        if not 200 <= response.status < 300 or not text_at(data, "id"):
            raise self.backend.faults.at(self.root + path).of(response, data)
        return text_at(data, "id")

    async def get(self, path: str, connection: Connection) -> bytes | None:
        """None if the provider no longer has it."""
        url = self.backend.with_query(self.root + path)
        response = await connection.send(Request(url, self.backend.headers, method="GET"))
        if 200 <= response.status < 300:
            return response.body
        data = decode(response.body)
        if response.status in (404, 410):
            if isinstance(data, dict):
                return None
            raise unreadable()  # a gateway's page says nothing about a batch that was paid for
        raise self.backend.faults.at(self.root + path).of(response, data)

    def results(self, files: Iterable[bytes]) -> Results:
        results: Results = {}
        lines = [decode(line) for file in files for line in file.splitlines() if line.strip()]
        if lines and not any(text_at(line, "custom_id") for line in lines):
            raise unreadable()
        for line in lines:
            if not (key := text_at(line, "custom_id")):
                continue
            if (outcome := self.outcome(line)) is None:
                message = "the batch expired or was cancelled before this request ran"
                results[key] = CallFailed("timeout", message, retry=True)
                continue
            try:
                results[key] = self.backend.read(Response(outcome[0], {}, b""), outcome[1])
            except CallFailed as failure:
                results[key] = failure
            except (JudgeStopped, JudgeChanged) as stop:
                # Raising would lose replies that were paid for. A direct call meets the same fault.
                results[key] = CallFailed("unavailable", str(stop))
        return results


def unreadable() -> CallFailed:
    return CallFailed("unavailable", "the response is not the batch API's", retry=True)
