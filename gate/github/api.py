"""GitHub's API. No call can hang, and the token goes to no other host and into no message."""

import json
import queue
import threading
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from time import monotonic, sleep, time
from typing import Any, TypeVar

import httpx
from pydantic import TypeAdapter, ValidationError

from gate import __version__
from gate.errors import GateError
from gate.judge.providers.waits import wait_hint
from gate.text import code, redact

ATTEMPTS = 3
BACKOFF = 0.5
TIMEOUT = 15.0  # per request, in all. GitHub itself gives up after 10 s.
DOWNLOAD_TIMEOUT = 120.0
PATIENCE = 70.0  # for all waits and failed requests together: enough for one secondary limit
BRIEF = 4.0  # the timeout once patience has run out
MAX_BYTES = 100_000_000  # the largest file that GitHub serves
MAX_PAGES = 100
T = TypeVar("T")


class ApiError(GateError):
    """`wait` is the pause after which the request could succeed, or None if it cannot."""

    def __init__(self, problem: str, status: int | None = None, wait: float | None = None) -> None:
        super().__init__(problem)
        self.status, self.wait = status, wait
        self.refused = status in (403, 404) and wait is None  # for want of a permission


@dataclass(frozen=True)
class Reply:
    content: bytes
    more: bool  # there is a next page

    def read(self, shape: type[T]) -> T:
        try:
            return TypeAdapter(shape).validate_json(self.content)
        except ValidationError:
            raise ApiError("the reply is not what GitHub's API sends", wait=0) from None


class Api:
    def __init__(self, environ: Mapping[str, str]) -> None:
        self.root = (environ.get("GITHUB_API_URL") or "https://api.github.com").rstrip("/")
        self.repository = f"{self.root}/repos/{environ.get('GITHUB_REPOSITORY')}"
        self._graphql = environ.get("GITHUB_GRAPHQL_URL") or f"{self.root}/graphql"
        self._token = environ.get("GITHUB_TOKEN", "").strip()
        self._patience = PATIENCE

    def get(self, url: str, shape: type[T], **query: str | int) -> T:
        return self.request("GET", url, params=query).read(shape)

    def pages(self, url: str, shape: type[list[T]], **query: str | int) -> list[T]:
        found: list[T] = []
        # The Link header says only whether to go on. Its address could name any host.
        for page in range(1, MAX_PAGES + 1):
            reply = self.request("GET", url, params={**query, "per_page": 100, "page": page})
            found += reply.read(shape)
            if not reply.more:
                return found
        raise ApiError(f"GitHub lists over {len(found):,} entries")

    def download(self, url: str, **headers: str) -> bytes:
        return self.request("GET", url, timeout=DOWNLOAD_TIMEOUT, headers=headers).content

    def request(self, method: str, url: str, **options: Any) -> Reply:
        """Send a request that is safe to repeat, and retry it."""
        attempt = 1
        while True:
            try:
                return self.once(method, url, **options)
            except ApiError as error:
                self.pause(error, attempt)
                attempt += 1

    def pause(self, error: ApiError, attempt: int) -> None:
        """Wait before the next attempt, or raise `error` if there is to be none."""
        if error.wait is None or attempt >= ATTEMPTS:
            raise error
        wait = max(error.wait, BACKOFF * attempt)
        if wait > self._patience:
            raise error
        self._patience -= wait
        sleep(wait)

    def hurry(self) -> None:
        """Retry no more: a cancelled job has only seconds left."""
        self._patience = 0

    def once(self, method: str, url: str, timeout: float | None = None, **options: Any) -> Reply:
        timeout = (timeout or TIMEOUT) if self._patience > 0 else BRIEF
        outcome: queue.SimpleQueue[Reply | ApiError] = queue.SimpleQueue()
        client, started = self._client, monotonic()

        def exchange() -> None:
            try:
                # Downloads redirect to storage. httpx drops the token when the origin changes.
                with client.stream(
                    method, url, timeout=timeout, follow_redirects=method == "GET", **options
                ) as response:
                    outcome.put(self._receive(response))
            except Exception as error:
                # The error's own text could quote a header.
                outcome.put(ApiError(f"GitHub cannot be reached ({type(error).__name__})", wait=0))

        # httpx times each read and not the whole, so a trickle would never end.
        threading.Thread(target=exchange, daemon=True).start()
        try:
            result = outcome.get(timeout=timeout)
        except queue.Empty:
            result = ApiError(f"GitHub did not answer within {timeout:g} s", wait=0)
        if isinstance(result, ApiError):
            self._patience -= monotonic() - started
            raise result
        return result

    @cached_property
    def login(self) -> str:
        """Whose token this is. Only GraphQL answers that for every kind of token."""
        try:
            reply = self.request("POST", self._graphql, json={"query": "{ viewer { login } }"})
            return str(reply.read(dict[str, Any])["data"]["viewer"]["login"])
        except (ApiError, LookupError, TypeError):
            return "github-actions[bot]"

    @cached_property
    def _client(self) -> httpx.Client:
        if not (self._token.isascii() and self._token.isprintable()):
            raise ApiError("`GITHUB_TOKEN` holds characters that no token has")
        headers = {
            "Accept": "application/vnd.github+json",
            "User-Agent": f"pairwise-gate/{__version__}",
            "X-GitHub-Api-Version": "2022-11-28",
        }
        if self._token:
            headers["Authorization"] = f"Bearer {self._token}"
        # A kept connection would be stale after a long run, and would need closing.
        return httpx.Client(headers=headers, limits=httpx.Limits(max_keepalive_connections=0))

    def _receive(self, response: httpx.Response) -> Reply | ApiError:
        content = bytearray()
        for chunk in response.iter_bytes():
            content += chunk
            if len(content) > MAX_BYTES:
                return ApiError(f"GitHub's reply is over {MAX_BYTES:,} bytes")
        if response.is_success:
            return Reply(bytes(content), "next" in response.links)
        try:
            message = redact(str(json.loads(content)["message"]), [self._token])
        except (ValueError, LookupError, TypeError):
            message = ""
        problem = f"GitHub answered {response.status_code} {code(message) if message else ''}"
        return ApiError(problem.strip(), response.status_code, _wait(response, message))


def _wait(response: httpx.Response, message: str) -> float | None:
    status, headers = response.status_code, response.headers
    if status not in (403, 429) and status < 500:
        return None
    if (after := wait_hint(headers)) is not None:
        return after
    reset = headers.get("x-ratelimit-reset", "")
    if headers.get("x-ratelimit-remaining") == "0" and reset.isdecimal():
        return float(reset) - time() + 1
    if status == 429 or "secondary rate limit" in message.lower():
        return 60
    return None if status == 403 else 0
