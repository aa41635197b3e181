"""The pace under rate limits, on a clock that jumps to each next event."""

import asyncio
import math
import random
import selectors
import time
from functools import partial

import pytest

from gate.judge.call import CallFailed
from gate.judge.retry import Dispatcher
from tests.support.limiters import bucket, window


@pytest.fixture
def serve(monkeypatch):
    """Gives the seconds taken and the refusals. The last `doomed` of each ten calls never pass."""
    now = 1000.3

    class Jumping(selectors.DefaultSelector):
        def select(self, timeout=None):
            nonlocal now
            now += (timeout or 0) + 1e-7
            return []

    def run(limiter, calls, hint=math.ceil, doomed=0):
        draw, served, refused = random.Random(calls), [], []

        async def attempt(n, _):
            await asyncio.sleep(draw.uniform(0.002, 0.006))
            if wait := 0.05 if n % 10 >= 10 - doomed else limiter(now):
                refused.append(now)
                raise CallFailed("rate_limited", "429", retry=True, wait=hint(wait))
            served.append(now)
            await asyncio.sleep(0.2)

        async def ask():
            async with Dispatcher(64, 4) as dispatcher:
                asked = (dispatcher.call(partial(attempt, n)) for n in range(calls))
                await asyncio.gather(*asked, return_exceptions=True)

        with (
            monkeypatch.context() as patch,
            asyncio.Runner(loop_factory=lambda: asyncio.SelectorEventLoop(Jumping())) as runner,
        ):
            patch.setattr(time, "monotonic", lambda: now)
            runner.run(ask())
        assert len(served) == calls * (10 - doomed) // 10
        return max(served + refused) - served[0], len(refused)

    return run


@pytest.mark.parametrize("rate", [5, 50])
@pytest.mark.parametrize(
    ("limiter", "setting"),
    [(bucket, 5), (bucket, 15), (bucket, 500), (window, False), (window, True)],
)
def test_nine_tenths_of_a_fixed_rate_are_used(serve, rate, limiter, setting):
    calls = 60 * rate + 100
    seconds, refused = serve(limiter(rate, setting), calls)
    assert calls / seconds >= 0.9 * rate
    assert refused <= 64 + 0.05 * calls


def test_stray_refusals_do_not_wear_the_pace_down(serve):
    draw = random.Random(1)
    seconds, refused = serve(lambda now: draw.random() < 0.05, 1500)
    assert seconds <= 2 * refused


def test_a_limit_that_is_lifted_is_left_behind(serve):
    limited = bucket(5, 10)
    seconds, _ = serve(lambda now: now < 1010 and limited(now), 3000)
    assert seconds <= 80  # 600 at the old limit


@pytest.mark.parametrize("size", [1, 5, 50])
def test_exact_waits_use_the_whole_rate(serve, size):
    seconds, _ = serve(bucket(50, size + 0.5), 1500, hint=float)
    assert 1500 / seconds >= 0.9 * 50


def test_requests_that_are_always_refused_do_not_hold_up_the_rest(serve):
    seconds, refused = serve(lambda now: 0, 500, hint=float, doomed=6)
    assert refused <= 300 * 15 and seconds <= 0.05 * refused
