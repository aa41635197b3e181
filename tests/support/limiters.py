"""Rate limiters as servers have them. Each takes the time, and gives the wait or 0."""

import math
from collections import deque


def bucket(rate, size):
    tokens, last = size, 0

    def wait(now):
        nonlocal tokens, last
        tokens, last = min(size, tokens + (now - last) * rate), now
        if tokens < 1:
            return (1 - tokens) / rate
        tokens -= 1
        return 0

    return wait


def window(rate, sliding):
    served = deque()

    def wait(now):
        start = now - 1 if sliding else math.floor(now)
        while served and served[0] < start:
            served.popleft()
        if len(served) >= rate:
            return (served[0] if sliding else start) + 1 - now
        served.append(now)
        return 0

    return wait
