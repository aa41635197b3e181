"""3,000 calls at 200 ms against a judge that allows 50 a second, by the kind of limiter."""

import math
import time

from benchmarks.common import GATE, calibrated_project, forget, measure, table, write_suite
from tests.support.judge import Http, fair
from tests.support.limiters import bucket, window

RATE, CASES = 50, 1500
HINTS = {
    "milliseconds": lambda wait: {"retry-after-ms": str(math.ceil(wait * 1000))},
    "whole seconds": lambda wait: {"retry-after": str(math.ceil(wait))},
    "none": lambda wait: {},
}
LIMITERS = {
    "bucket of 50": lambda: bucket(RATE, RATE),
    "bucket of 5": lambda: bucket(RATE, 5),
    "fixed window": lambda: window(RATE, sliding=False),
    "sliding window": lambda: window(RATE, sliding=True),
}


def share_used(project, limiter, hint):
    served = []

    def decide(asked):
        now = time.monotonic()
        if wait := limiter(now):
            return Http(429, headers=hint(wait))
        served.append(now)
        return fair(asked)

    forget(project)
    project.judge.decide = decide
    measure(project, GATE, "run", "--exhaustive")
    assert len(served) == 2 * CASES, "a judgment was lost"
    used = len(served) / (served[-1] - served[0]) / RATE
    return f"{min(used, 1):.0%} ({len(project.judge.asked) - len(served)} refused)"


def main():
    with calibrated_project() as project:
        write_suite(project, "WWTTL" * (CASES // 5), 300)
        project.judge.latency = 0.2
        rows = (
            (name, *(share_used(project, make(), hint) for hint in HINTS.values()))
            for name, make in LIMITERS.items()
        )
        table(("limiter", *(f"wait hint: {name}" for name in HINTS)), rows)
