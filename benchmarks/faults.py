"""240 seeded schedules of one to three faults, against `gate ci` as a process."""

import tempfile
import traceback
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from benchmarks.common import table
from tests.support.faults import KINDS, survive

SCHEDULES = 240
ENDINGS = {0: "pass", 1: "fail", 2: "error", 3: "inconclusive", 4: "untrusted"}


def attempt(seed):
    with tempfile.TemporaryDirectory() as folder:
        try:
            return survive(seed, Path(folder))
        except Exception:
            print(f"Schedule {seed} broke a promise:\n{traceback.format_exc()}", flush=True)
            return None


def main():
    with ProcessPoolExecutor(3) as pool:
        survived = [each for each in pool.map(attempt, range(SCHEDULES)) if each]
    endings = Counter(ENDINGS.get(exit, "interrupted") for _, exit in survived)
    table(("ending under the faults", "schedules"), endings.most_common())
    least = min(sum(kind in kinds for kinds, _ in survived) for kind in KINDS)
    print(f"{len(survived)} of {SCHEDULES} survived. Each fault was in {least} or more.")
    assert len(survived) == SCHEDULES
