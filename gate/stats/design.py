"""How the error budget of the win rate is spent. docs/statistics.md gives the reasons."""

import math
from dataclasses import dataclass

from gate.stats.evidence import Bettor, Scores, lower_bound, mirrored, single_look_p

FALSE_PASS = 0.05
FALSE_FAIL = 0.025
STAKES = (0.15, 0.3, 0.5, 0.75)
SMALL_SUITE = 150  # below this many units there is no power to spare for early looks
LARGE_SUITE = 400
MARGIN = 0.13  # by simulation: more would slow the stop on a clear regression
_SLACK = 0.99  # covers the saddlepoint's own error


def early_margin(units: float) -> float:
    """How far under the minimum a prefix must be to fail early.

    A candidate just above it dips under by chance, and one of many looks would see that.
    """
    return MARGIN * math.log(units) / math.sqrt(units)


@dataclass(frozen=True)
class Side:
    """One claim's error budget: part for looks along the way, and the rest for the end."""

    early: float
    final: float

    def shows_above(self, scores: Scores, null: float, *, complete: bool) -> bool:
        if complete and single_look_p(scores, null) <= self.final * _SLACK:
            return True
        if not self.early:
            return False
        bettor = Bettor(STAKES)
        for score, count in scores.items():
            bettor.bet(score, null, count)
        return bettor.reached(self.early)


@dataclass(frozen=True)
class Design:
    passing: Side
    failing: Side

    @classmethod
    def choose(cls, units: int, *, early_stop: bool) -> "Design":
        share = 0.0
        if early_stop and units >= SMALL_SUITE:
            share = 0.6 if units >= LARGE_SUITE else 0.3
        sides = (Side(alpha * share, alpha * (1 - share)) for alpha in (FALSE_PASS, FALSE_FAIL))
        return cls(*sides)

    @property
    def looks_early(self) -> bool:
        return self.passing.early > 0

    def shows_above(self, scores: Scores, null: float, *, complete: bool) -> bool:
        return self.passing.shows_above(scores, null, complete=complete)

    def shows_below(self, scores: Scores, null: float, *, complete: bool) -> bool:
        return self.failing.shows_above(mirrored(scores), 1 - null, complete=complete)

    def interval(self, worst: Scores, best: Scores, *, complete: bool) -> tuple[float, float]:
        """All the win rates that neither test rules out, so it holds under the stopping too."""
        low = lower_bound(lambda null: self.shows_above(worst, null, complete=complete))
        high = lower_bound(lambda null: self.shows_below(best, 1 - null, complete=complete))
        return low, round(1 - high, 4)
