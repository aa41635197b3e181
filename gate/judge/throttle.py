"""One shared pause and pace for all calls to a provider, learned from its refusals."""

import asyncio
import math
import time
from collections import deque
from dataclasses import dataclass

LONGEST_WAIT = 120  # seconds; a server that asks for more will not serve this run
_CALM = 20  # a refusal costs one wait, so the pace is held for this many before it is tested
_CHEAP = 0.25  # after a wait this short, testing the limit again costs next to nothing
_TELLING = 10  # a smaller first burst says too little about the rate


@dataclass(frozen=True)
class _Pace:
    rate: float  # calls a second
    hold: float  # seconds before it starts to grow
    growth: float  # per second, as a logarithm

    def after(self, seconds: float) -> float:
        return self.rate * math.exp(min(30, self.growth * max(0, seconds - self.hold)))


class Throttle:
    """Calls go unpaced until the first 429. Then all pause, and go on at the rate that was served.

    The limit may be higher than it looked, or rise, so the pace grows again after a while.
    """

    def __init__(self) -> None:
        self._turn = asyncio.Lock()
        self._served: deque[float] = deque()  # send times of the recent calls that were not refused
        self._start = 0.0  # when calls last resumed
        self._pause_until = self._next = 0.0
        self._refusal: tuple[float, float] | None = None  # its time and wait, until calls resume
        self._pace: _Pace | None = None
        self._burst = 0

    async def turn(self) -> float:
        """Wait until a call may go out, and return that time."""
        async with self._turn:
            while (delay := max(self._pause_until, self._next) - time.monotonic()) > 0:
                await asyncio.sleep(delay)
            now = time.monotonic()
            self._start = self._start or now
            if self._refusal:
                self._pace = self._learn(*self._refusal)
                self._start, self._next, self._refusal = now, now, None
            if self._pace:
                gap = 1 / self._pace.after(now - self._start)
                # From the slot and not from now, or each late wake-up would lower the rate.
                self._next = max(self._next, now - gap) + gap
            self._served.append(now)
            while self._served[0] < now - 2 * LONGEST_WAIT:
                self._served.popleft()
            return now

    def pause(self, seconds: float) -> None:
        self._pause_until = max(self._pause_until, time.monotonic() + min(seconds, LONGEST_WAIT))

    def refused(self, sent: float, wait: float) -> None:
        """The call that went out at `sent` was refused, and the server wants `wait` seconds."""
        self.pause(wait)
        if sent in self._served:
            self._served.remove(sent)
        if sent >= self._start:
            self._refusal = self._refusal or (sent, wait)

    def _learn(self, refused_at: float, wait: float) -> _Pace | None:
        span = max(wait, 1)
        recent = sum(sent > refused_at - span for sent in self._served)
        rate, ran, old = recent / span, refused_at - self._start, self._pace
        if not recent:
            return old  # a server that serves nothing shows no rate
        if wait < _CHEAP:
            served = sum(sent >= self._start for sent in self._served)
            return _Pace(max(rate, served / max(ran + wait, 0.01)), 0, math.log(1.5))
        if old is None:
            self._burst = recent
            sure = recent >= _TELLING
        elif ran <= old.hold:
            rate, sure = min(rate, 0.97 * old.rate), rate >= 0.8 * old.rate
        else:
            # A token bucket hides its rate until the growing pace has used up its burst.
            reached = old.after(ran)
            rate, sure = (
                max(rate, reached - math.sqrt(2 * self._burst * reached * old.growth)),
                True,
            )
        if not sure:
            return _Pace(rate, 0, math.log(4) / span)
        return _Pace(0.98 * rate, _CALM * wait, math.log(1.2) / span)
