"""What a suite of a given size can show. These are approximations, for planning."""

import math
from dataclasses import dataclass, replace
from statistics import NormalDist

from gate.stats.design import STAKES, Design, Side
from gate.stats.evidence import mirrored, single_look_p

WANTED = 0.8  # the chance with which a harmless change should pass
USUAL_TIES = 0.4
_NORMAL = NormalDist()


@dataclass(frozen=True)
class Suite:
    units: int
    ties: float = USUAL_TIES  # of the units with a verdict
    usable: float = 1  # the share of units with a verdict: the rest are disagreements
    early_stop: bool = True

    def chance_of_pass(self, truth: float, minimum: float) -> float:
        above = self._chance(self._design.passing, self._scores(truth), minimum)
        return min(above, 1 - self.chance_of_fail(truth, minimum))

    def chance_of_fail(self, truth: float, minimum: float) -> float:
        scores = self._scores(truth)
        variance = sum(share * (score - truth) ** 2 for score, share in scores.items())
        error = math.sqrt(max(variance, 1e-9) / max(self.units * self.usable, 1e-9))
        below = self._chance(self._design.failing, mirrored(scores), 0.5)
        return min(below, _NORMAL.cdf((minimum - truth) / error))

    def units_judged(self, truth: float, minimum: float) -> int:
        """About how many are read before the run can stop (Wald's approximation)."""
        design, scores = self._design, self._scores(truth)
        if not design.looks_early or not self.usable:
            return self.units
        needed = [_looks_needed(design.passing, scores, minimum)]
        if truth < minimum:
            needed.append(_looks_needed(design.failing, mirrored(scores), 0.5))
        return math.ceil(min(self.units, min(needed) / self.usable))

    def tightest_minimum(self) -> float | None:
        """The highest `min_win_rate` that a harmless change would still pass."""
        minimums = (hundredths / 100 for hundredths in range(49, 0, -1))
        return next((each for each in minimums if self.chance_of_pass(0.5, each) >= WANTED), None)

    def units_needed(self, minimum: float) -> int | None:
        """The suite size at which a harmless change would pass `minimum`."""
        units = 2
        while replace(self, units=units).chance_of_pass(0.5, minimum) < WANTED:
            units += max(1, units // 50)
            if units > 10**6:
                return None
        return units

    @property
    def _design(self) -> Design:
        return Design.choose(self.units, early_stop=self.early_stop)

    def _scores(self, truth: float) -> dict[float, float]:
        ties = min(self.ties, 2 * truth, 2 - 2 * truth)
        return {1.0: truth - ties / 2, 0.5: ties, 0.0: 1 - truth - ties / 2}

    def _chance(self, side: Side, shares: dict[float, float], null: float) -> float:
        """The test's statistic is close to normal around its value at the expected counts."""
        counts = {score: share * self.units * self.usable for score, share in shares.items()}
        p = min(max(single_look_p(counts, null), 1e-15), 1 - 1e-15)
        return _NORMAL.cdf(_NORMAL.inv_cdf(side.final) - _NORMAL.inv_cdf(p))


def tightest_minimum(cases: int) -> float | None:
    return Suite(cases).tightest_minimum()


def _looks_needed(side: Side, shares: dict[float, float], null: float) -> float:
    growth = max(
        sum(share * math.log1p(stake * (score / null - 1)) for score, share in shares.items())
        for stake in STAKES
    )
    # About half of the stakes are near the best one and share in its growth.
    return math.log(2 / side.early) / growth if growth > 0 else math.inf
