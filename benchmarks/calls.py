"""Requests that `gate run` really sends for 805 cases at 0.40, with 40% ties, over 40 suites."""

import random
from statistics import fmean

from benchmarks.common import calibrated_project, table
from tests.support.project import FAIL, PASS

CASES, SUITES = 805, 40


def rows(project):
    for truth, expected in ((0.5, PASS), (0.6, PASS), (0.3, FAIL)):
        runs = []
        for seed in range(SUITES):
            letters = random.Random(seed).choices("WTL", (truth - 0.2, 0.4, 0.8 - truth), k=CASES)
            project.suite(letters, salt=f"{truth} {seed}")
            ran = project.run()
            runs.append(
                (len(ran.asked), CASES - ran.result["pairwise"]["not_judged"], ran.exit == expected)
            )
        calls, read, right = (fmean(column) for column in zip(*runs, strict=True))
        yield (
            f"{truth:.0%}",
            f"{right:.0%}",
            f"{read:.0f}",
            f"{calls:.0f}",
            f"{2 * CASES / calls:.1f}×",
        )


def main():
    with calibrated_project() as project:
        project.config["judge"]["concurrency"], project.judge.latency = 32, 0.02
        table(
            ("true win rate", "right verdict", "cases read", "calls", "fewer than 1,610"),
            rows(project),
        )
