"""Filling the cache through a provider's batch API. A later job resumes from the same cache."""

import asyncio
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress

from gate.digest import digest
from gate.errors import GateError
from gate.inputs.records import Case, Output
from gate.judge.budget import CapReached
from gate.judge.call import CallFailed, Prompt, Reply
from gate.judge.connection import HttpConnection
from gate.judge.panel import Judge
from gate.judge.providers.batch import BatchRejected
from gate.judge.providers.registry import open_batch
from gate.judge.retry import within
from gate.judge.schedule import together
from gate.judge.voter import Ballot, Voter

MAX_RESULTS_BYTES = 2**30
REQUEST_SECONDS = 1800  # uploads and results can be hundreds of megabytes


async def fill_cache(
    judge: Judge, questions: Iterable[tuple[Case, tuple[Output, ...]]], wait_seconds: float
) -> bool:
    """Whether every batch has ended. What a batch failed to answer is left for live calls."""
    queues = {voter: _Queue(judge, voter) for voter in judge.voters}
    for case, answers in questions:
        for voter, ballot in judge.ballots(case, answers):
            queues[voter].want(ballot)
    deadline = time.monotonic() + wait_seconds
    return all(await together([queue.drain(deadline) for queue in queues.values()]))


class _Queue:
    def __init__(self, judge: Judge, voter: Voter) -> None:
        self._shared, self._voter = judge.shared, voter
        self._api = open_batch(voter.member, self._shared.environ)
        self._wanted: dict[str, Ballot] = {}
        self._key = f"{voter.scope}.batches"
        self._batches: dict[str, list[str]] = self._shared.cache.get(self._key) or {}

    def want(self, ballot: Ballot) -> None:
        key = self._voter.key(ballot)
        if self._shared.cache.get(key) is None:
            self._wanted[digest(key)[:40]] = ballot

    async def drain(self, deadline: float) -> bool:
        async with HttpConnection(MAX_RESULTS_BYTES) as connection:
            await self._submit(connection)
            pause = 1.0
            while True:
                for batch in self._running():
                    with suppress(CallFailed):  # the next poll tries again
                        await self._collect(batch, connection)
                if not self._running() or time.monotonic() + pause > deadline:
                    return not self._running()
                await asyncio.sleep(pause)
                pause = min(2 * pause, 60)

    def _running(self) -> list[str]:
        return [name for name, keys in self._batches.items() if self._wanted.keys() & keys]

    async def _submit(self, connection: HttpConnection) -> None:
        queued = {key for keys in self._batches.values() for key in keys}
        if fresh := [key for key in self._wanted if key not in queued]:
            submitting = self._api.submit(self._prompts(fresh), connection, self._remember)
            try:
                await within(REQUEST_SECONDS, submitting)
            except CallFailed as failure:
                problem = f"The batch was not accepted: {failure.message}. Run again."
                raise GateError(problem) from None

    def _prompts(self, keys: list[str]) -> Iterator[tuple[str, Prompt]]:
        with suppress(CapReached):  # the live calls that follow meet the same cap, and report it
            for key in keys:
                prompt = self._shared.prompter.prompt(self._wanted[key].question)
                self._shared.budget.claim(self._voter.worst_case(prompt))
                yield key, prompt

    def _remember(self, batch: str, keys: list[str]) -> None:
        self._batches[batch] = keys
        self._shared.cache.put(self._key, self._batches)

    async def _collect(self, batch: str, connection: HttpConnection) -> None:
        try:
            results = await within(REQUEST_SECONDS, self._api.collect(batch, connection))
        except BatchRejected:
            self._forget(batch)
            raise
        if results is None:
            return
        for key, outcome in results.items():
            self._voter.bill(outcome, batch=True)
            if key in self._wanted and isinstance(outcome, Reply):
                with suppress(CallFailed):
                    self._voter.keep(self._wanted[key], outcome, latency=0)
        self._forget(batch)

    def _forget(self, batch: str) -> None:
        del self._batches[batch]
        self._shared.cache.put(self._key, self._batches)
