"""Counting calls, tokens and money, and holding the hard caps."""

import asyncio

from gate.judge.call import Usage
from gate.judge.spend import Spend


class CapReached(Exception):
    """The next call would break `max_calls` or `max_cost`. The argument names which."""


class Budget:
    def __init__(self, max_calls: int | None, max_cost: float | None) -> None:
        self.max_cost = max_cost
        self.calls = 0
        self.cache_hits = 0
        self._max_calls = max_calls
        self._tokens = Usage()
        self._cost: float | None = 0
        self._committed = 0.0  # spent, plus the worst case of each call whose bill is not known
        self._open = 0
        self._settled = asyncio.Event()

    async def reserve(self, worst_case: float) -> None:
        """Claim one call. While calls in flight may still free enough money, wait for them."""
        while self._open and not self._affords(worst_case):
            self._settled.clear()
            await self._settled.wait()
        self.claim(worst_case)
        self._open += 1

    def claim(self, worst_case: float) -> None:
        if not self._affords(worst_case):
            raise CapReached("max_cost")
        if self._max_calls is not None and self.calls >= self._max_calls:
            raise CapReached("max_calls")
        self.calls += 1
        self._committed += worst_case

    def release(self, unspent: float) -> None:
        self._committed -= unspent
        self._open -= 1
        self._settled.set()

    def record(self, usage: Usage | None, cost: float | None) -> None:
        self._tokens += usage or Usage()
        self._cost = None if cost is None or self._cost is None else self._cost + cost

    def spend(self) -> Spend:
        return Spend(
            calls=self.calls, cache_hits=self.cache_hits, tokens=self._tokens, cost=self._cost
        )

    def _affords(self, worst_case: float) -> bool:
        return self.max_cost is None or self._committed + worst_case <= self.max_cost
