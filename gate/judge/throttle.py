"""One shared pause and pace for all calls to a provider, learned from its refusals."""

import asyncio
import math
import time
from collections import deque
from dataclasses import dataclass

LONGEST_WAIT = 120  # seconds; a server that asks for more will not serve this run
_CALM = 20  # a refusal costs one wait, so the pace is held for this many before it is tested
_CHEAP = 0.25  # after a wait this short, testing the limit again costs next to nothing
_FASTEST = 10_000  # calls a second
_GENTLE = 0.04  # the slower the pace grows, the better its refusal shows the limit


@dataclass(frozen=True)
class _Pace:
    rate: float  # calls a second
    hold: float  # seconds before it starts to grow
    growth: float  # per second, as a logarithm

    def after(self, seconds: float) -> float:
        grown = self.growth * max(0, seconds - self.hold)
        if self.growth <= _GENTLE:
            grown *= max(1, 3 * grown)  # far past the old limit, that limit is gone
        return self.rate * math.exp(min(30, grown))


class Throttle:
    """Calls go unpaced until the first 429. Then all pause, and go on at the rate that was served.

    The limit may be higher than it looked, or rise, so the pace grows again after a while.
    """

    def __init__(self) -> None:
        self._turn = asyncio.Lock()
        self._served: deque[float] = deque()  # send times of the recent calls that were not refused
        self._start = 0.0  # when calls last resumed
        self._pause_until = self._next = 0.0
        self._refusals: list[tuple[float, float]] = []  # send time and wait, until calls resume
        self._pace: _Pace | None = None
        self._burst = 0  # the calls served at once before the first refusal
        self._last_served = 0  # between the last two pauses

    async def turn(self) -> float:
        """Wait until a call may go out, and return that time."""
        async with self._turn:
            while (delay := max(self._pause_until, self._next) - time.monotonic()) > 0:
                await asyncio.sleep(delay)
            now = time.monotonic()
            self._start = self._start or now
            if self._refusals:
                self._pace = self._learn(*self._refusals[0])
                self._start, self._next, self._refusals = now, now, []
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
            self._refusals.append((sent, wait))

    def _learn(self, refused_at: float, wait: float) -> _Pace | None:
        span, ran, old = max(wait, 1), refused_at - self._start, self._pace
        recent = sum(sent > refused_at - span for sent in self._served)
        served = sum(sent >= self._start for sent in self._served)
        if not recent:
            return old  # a server that serves nothing shows no rate
        if wait < _CHEAP:
            if old and not served:
                # The first call after the wait was refused too, so the pace is not to blame.
                return _Pace(min(2 * old.rate, _FASTEST), 0, old.growth)
            return _Pace(max(recent, served / max(ran + wait, 0.01)), 0, math.log(1.5))
        if old is None or not self._burst:
            # This may be a window's whole allowance, or a small bucket that refills fast.
            self._burst = recent
            return _Pace(recent / span, 0, math.log(4) / span)
        repeated, self._last_served = served == self._last_served, served
        if len(self._refusals) == 1 and served < 0.75 * self._burst and not repeated:
            return old  # so soon after a pause, a lone refusal is an overload and not a limit
        window, bucket = min(recent, self._burst) / span, self._refill(refused_at, span)
        rate, held = max(window, bucket), ran <= old.hold
        if held:
            rate = min(rate, 0.97 * old.rate)
        if rate < 0.8 * old.after(ran) and (held or bucket > window):
            return _Pace(rate, 0, _GENTLE / span)  # a rough figure, so test it at once
        hold = max(_CALM * wait, 2 * min(ran, old.hold))
        return _Pace(rate * (0.98 if window > bucket else 1), hold, _GENTLE / span)

    def _refill(self, refused_at: float, span: float) -> float:
        """A token bucket's rate: what it served beyond one burst, it refilled in that time."""
        earlier = (refused_at - sent for sent in reversed(self._served) if sent < refused_at)
        rates = ((n - self._burst) / ago for n, ago in enumerate(earlier, 1) if ago > span / 4)
        return max(rates, default=0)
