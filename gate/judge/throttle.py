"""One shared pause and pace for all calls to a provider, learned from its refusals."""

import asyncio
import math
import time
from collections import deque

LONGEST_WAIT = 120  # seconds; a server that asks for more will not serve this run


class Throttle:
    """Calls go unpaced until the first 429. Then all pause, and resume at the rate that was served.

    One refusal says little, as it may only show the size of a burst. So the pace grows quickly
    until two refusals agree on the rate, and from then on stays just under it, probing rarely.
    """

    def __init__(self) -> None:
        self._turn = asyncio.Lock()
        self._served: deque[float] = deque()  # send times of the calls not refused, since `_start`
        self._start = 0.0  # when calls last resumed, or next will
        self._pause_until = 0.0
        self._next = 0.0
        self._refusal: tuple[float, float] | None = None  # its time and wait, until calls resume
        self._rate: float | None = None
        self._settled = False
        self._span = 1.0

    async def turn(self) -> float:
        """Wait until a call may go out, and return that time."""
        async with self._turn:
            while (delay := max(self._pause_until, self._next) - time.monotonic()) > 0:
                await asyncio.sleep(delay)
            now = time.monotonic()
            if self._refusal:
                self._learn(*self._refusal)
                self._start, self._refusal = now, None
            if self._rate:
                gap = 1 / self._pace(self._rate, now - self._start)
                # From the slot and not from now, or each late wake-up would lower the rate.
                self._next = max(self._next, now - gap) + gap
            self._served.append(now)
            while self._served[0] < now - LONGEST_WAIT:
                self._served.popleft()
            return now

    def pause(self, seconds: float) -> None:
        self._pause_until = max(self._pause_until, time.monotonic() + min(seconds, LONGEST_WAIT))

    def refused(self, sent: float, wait: float) -> None:
        """The call that went out at `sent` was refused, and the server wants `wait` seconds."""
        self.pause(wait)
        if sent in self._served:
            self._served.remove(sent)
            self._refusal = self._refusal or (sent, wait)

    def _learn(self, refused_at: float, wait: float) -> None:
        self._span = max(wait, 1)
        recent = sum(sent > refused_at - self._span for sent in self._served)
        # A wait of 20 ms is a fine-grained limiter, so the time really spent is the better base.
        spent = min(self._span, max(refused_at - self._start + wait, 0.01))
        rate = max(recent, 1) / spent
        self._settled = self._rate is not None and abs(rate - self._rate) <= 0.15 * self._rate
        self._rate = min(rate, self._rate * 0.99) if self._rate and self._settled else rate
        self._served.clear()

    def _pace(self, rate: float, elapsed: float) -> float:
        spans = elapsed / self._span
        if self._settled:
            return rate * (0.98 + 0.02 * (spans / 30) ** 3)
        return rate * math.pow(4, min(spans, 20))
