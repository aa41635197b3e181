"""Suites with a known true win rate, put through the gate's own decision code."""

import random
from collections import Counter
from dataclasses import dataclass
from functools import cache

from gate.contract.policy import Policy
from gate.decision.cases import CaseResult
from gate.decision.win_rate import WinRate
from gate.inputs.records import Case, Output

OUTCOMES = {
    "W": "win",
    "T": "tie",
    "L": "loss",
    "=": "tie",
    "D": "disagreement",
    "U": "uncertain",
    "E": "error",
}


@cache
def policy(minimum=0.4):
    files = dict.fromkeys(("name", "cases", "baseline", "candidate", "rubric"), "x")
    return Policy.model_validate(
        files
        | {
            "judge": {"provider": "offline", "model": "coverage"},
            "pairwise": {"min_win_rate": minimum},
            "floor": {"min_pass_rate": 0.9},
        }
    )


def cases_of(letters, group=1):
    """Judged cases in the order given, `group` to a unit. `=` is an identical pair."""
    return [
        CaseResult(
            Case(f"{n:06}", ""),
            Output(""),
            Output(""),
            unit=str(n // group),
            rank=f"{n:06}",
            identical=letter == "=",
            outcome=OUTCOMES[letter],
        )
        for n, letter in enumerate(letters)
    ]


def read(cases, minimum=0.4, early_stop=True):
    sample = WinRate(cases, policy(minimum), minimum, early_stop=early_stop)
    sample.advance()
    return sample


@dataclass(frozen=True)
class World:
    cases: int
    truth: float
    ties: float = 0.4
    minimum: float = 0.4
    group: int = 1  # cases to a group; each copies the group's first outcome half of the time
    flips: float = 0
    errors: float = 0  # they strike only the outcomes that would speak against the false verdict
    identical: bool = False  # the ties are identical outputs

    def simulate(self, runs, seed=0):
        """How often it passed, failed and had the truth in its interval, and the cases read."""
        draw, found = random.Random(f"{self} {seed}"), Counter()
        weights = (self.truth - self.ties / 2, self.ties, 1 - self.truth - self.ties / 2)
        hidden = "win" if self.truth >= 0.5 else "loss"
        cases = cases_of("T" * self.cases, self.group)
        for _ in range(runs):
            outcomes = draw.choices(
                ("win", "tie", "loss"), [max(w, 0) for w in weights], k=self.cases
            )
            for n, case in enumerate(cases):
                first = n - n % self.group
                outcome = outcomes[first if first != n and draw.random() < 0.5 else n]
                if self.flips and draw.random() < self.flips:
                    outcome = "disagreement"
                elif self.errors and outcome == hidden and draw.random() < self.errors:
                    outcome = "error"
                case.outcome, case.identical = outcome, self.identical and outcome == "tie"
            sample = read(cases, self.minimum)
            low, high = sample.interval()
            found[sample.standing()] += 1
            found["covered"] += low <= self.truth <= high
            found["read"] += sample.read * self.group
        return {name: found[name] / runs for name in ("pass", "fail", "covered", "read")}
