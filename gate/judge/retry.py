"""Getting a call through: a slot, a deadline, and bounded retries that obey the server."""

import asyncio
import random
import time
from collections.abc import Awaitable, Callable
from typing import Self, TypeVar

from gate.errors import GateError, JudgeStopped
from gate.judge.call import CallFailed, Connection
from gate.judge.connection import HttpConnection
from gate.judge.throttle import LONGEST_WAIT, Throttle

T = TypeVar("T")
_OUTAGE_KINDS = ("unavailable", "timeout", "rate_limited")
_FREE_REFUSALS = 10  # a request that is refused more often is the cause itself


async def within(seconds: float, attempt: Awaitable[T]) -> T:
    try:
        async with asyncio.timeout(seconds):
            return await attempt
    except TimeoutError:
        message = f"no whole reply within {seconds:g} s (`timeout_seconds`)"
        raise CallFailed("timeout", message, retry=True) from None


class Dispatcher:
    """All calls to one model. Use it as an async context manager."""

    def __init__(
        self, concurrency: int, max_retries: int, slots: asyncio.Semaphore | None = None
    ) -> None:
        self.throttle = Throttle()
        self._max_retries = max_retries
        self._slots = slots or asyncio.Semaphore(concurrency)
        self._idle: list[HttpConnection] = []
        self._flying: set[asyncio.Task[object]] = set()
        self._answers = 0
        self._slowest = 0.0
        self._stopped: GateError | None = None
        self._failures_in_a_row = 0
        self._patience = max(50, 2 * concurrency)
        self.outage: CallFailed | None = None  # set once the server is taken to be down

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, error: object, *_: object) -> None:
        if self._flying and not error:
            # Nobody waits for these any more, but they are paid for: let them reach the cache.
            await asyncio.wait(self._flying, timeout=2 * self._slowest + 1)
        for task in self._flying:
            task.cancel()
        await asyncio.gather(*self._flying, return_exceptions=True)
        for connection in self._idle:
            await connection.close()

    async def call(self, attempt: Callable[[Connection], Awaitable[T]]) -> T:
        """Run `attempt` until it works, or raise its last CallFailed."""
        retries, free, answers_at_refusal = 0, _FREE_REFUSALS, -1
        while True:
            try:
                return await self._once(attempt, _backoff(retries))
            except CallFailed as failure:
                if failure is self.outage:
                    raise failure.with_traceback(None) from None
                # While others get through, a 429 is only a queue and costs no retry.
                if failure.kind == "rate_limited" and free and self._answers > answers_at_refusal:
                    free, answers_at_refusal = free - 1, self._answers
                    continue
                if not failure.retry or retries >= self._max_retries:
                    self._give_up(failure)
                    raise
                if failure.kind in ("unavailable", "timeout"):
                    jittered = _backoff(retries) * random.uniform(0.5, 1)
                    await asyncio.sleep(jittered if failure.wait is None else failure.wait)
                retries += 1

    async def _once(self, attempt: Callable[[Connection], Awaitable[T]], backoff: float) -> T:
        await self._slots.acquire()
        try:
            sent = await self.throttle.turn()
            if refusal := self._stopped or self.outage:
                raise refusal
        except BaseException:
            self._slots.release()
            raise
        task = asyncio.create_task(self._fly(attempt, sent, backoff))
        self._flying.add(task)
        task.add_done_callback(self._landed)
        return await asyncio.shield(task)

    async def _fly(
        self, attempt: Callable[[Connection], Awaitable[T]], sent: float, backoff: float
    ) -> T:
        connection = self._idle.pop() if self._idle else HttpConnection()
        try:
            answer = await attempt(connection)
        except CallFailed as failure:
            if failure.retry and (failure.wait or 0) > LONGEST_WAIT:
                self._stopped = JudgeStopped(
                    f"The provider asks for a wait of {failure.wait:,.0f} s ({failure.message}). "
                    "Run again then, or raise your quota."
                )
                raise self._stopped from None
            if failure.kind == "rate_limited":
                self.throttle.refused(sent, backoff if failure.wait is None else failure.wait)
            raise
        except GateError as error:
            self._stopped = error
            raise
        finally:
            self._idle.append(connection)
        self._answers += 1
        self._failures_in_a_row = 0
        self._slowest = max(self._slowest, time.monotonic() - sent)
        return answer

    def _landed(self, task: asyncio.Task[object]) -> None:
        self._flying.discard(task)
        self._slots.release()
        if not task.cancelled():
            task.exception()  # or asyncio reports it when the caller has gone

    def _give_up(self, failure: CallFailed) -> None:
        if failure.kind not in _OUTAGE_KINDS:
            return  # a useless reply is no sign of an outage, nor of its end
        self._failures_in_a_row += 1
        if self._failures_in_a_row >= self._patience and not self.outage:
            message = f"{self._patience} calls in a row failed, the last with: {failure.message}"
            self.outage = CallFailed(failure.kind, message)


def _backoff(retries: int) -> float:
    return min(30.0, 2.0**retries)
