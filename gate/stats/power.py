"""What a suite of a given size can show. These are approximations, for planning."""

import math
from dataclasses import dataclass, replace
from statistics import NormalDist
from typing import NamedTuple

from gate.stats.design import STAKES, Design, Side, early_margin
from gate.stats.evidence import lower_bound, mirrored, single_look_p

WANTED = 0.8  # the chance with which a harmless change should pass
USUAL_TIES = 0.4
_NORMAL = NormalDist()


class Chances(NamedTuple):
    passes: float
    fails: float
    units_read: int


@dataclass(frozen=True)
class Suite:
    units: int
    ties: float = USUAL_TIES  # of the units with a verdict
    usable: float = 1  # the share of units with a verdict: the rest are disagreements
    early_stop: bool = True

    def chances(self, truth: float, minimum: float) -> "Chances":
        scores, design = self._scores(truth), self._design
        below = self._chance(design.failing, mirrored(scores), 0.5)
        at_end = min(below, self._mean_under(minimum, truth, self._decided))
        read = self._decided
        if design.looks_early:
            read = min(read, _looks_needed(design.passing, scores, minimum))
        # Looks this far apart are close to independent.
        going, looks, expected = 1.0, 4.0, 0.0
        while design.looks_early and looks < read:
            stops = going * self._mean_under(self._early_fail_line(minimum, looks), truth, looks)
            going, expected, looks = going - stops, expected + stops * looks, 1.6 * looks
        fails = 1 - going * (1 - at_end)
        units = (expected + going * read) / self.usable if self.usable else self.units
        return Chances(
            going * self._passes(truth, minimum, at_end), fails, min(self.units, math.ceil(units))
        )

    def tightest_minimum(self) -> float | None:
        """The highest `min_win_rate` that a harmless change would still pass."""
        minimums = (hundredths / 100 for hundredths in range(49, 0, -1))
        return next((each for each in minimums if self._passes(0.5, each) >= WANTED), None)

    def units_needed(self, minimum: float) -> int | None:
        """The suite size at which a harmless change would pass `minimum`."""
        units = 2
        while replace(self, units=units)._passes(0.5, minimum) < WANTED:
            units += max(1, units // 50)
            if units > 10**6:
                return None
        return units

    @property
    def _design(self) -> Design:
        return Design.choose(self.units, early_stop=self.early_stop)

    @property
    def _decided(self) -> float:
        return max(self.units * self.usable, 1e-9)

    def _passes(self, truth: float, minimum: float, fails: float = 0) -> float:
        return min(self._chance(self._design.passing, self._scores(truth), minimum), 1 - fails)

    def _mean_under(self, line: float, truth: float, units: float) -> float:
        spread = sum(share * (score - truth) ** 2 for score, share in self._scores(truth).items())
        return _NORMAL.cdf((line - truth) / math.sqrt(max(spread, 1e-9) / units))

    def _early_fail_line(self, minimum: float, units: float) -> float:
        """The highest mean with which a prefix of this size fails."""

        def fails(mean: float) -> bool:
            counts = {score: share * units for score, share in self._scores(mean).items()}
            return self._design.shows_below(counts, 0.5, complete=False)

        line = lower_bound(fails)
        return min(line, minimum - early_margin(units)) if line else -math.inf

    def _scores(self, truth: float) -> dict[float, float]:
        ties = min(self.ties, 2 * truth, 2 - 2 * truth)
        return {1.0: truth - ties / 2, 0.5: ties, 0.0: 1 - truth - ties / 2}

    def _chance(self, side: Side, shares: dict[float, float], null: float) -> float:
        """The test's statistic is close to normal around its value at the expected counts."""
        counts = {score: share * self._decided for score, share in shares.items()}
        p = min(max(single_look_p(counts, null), 1e-15), 1 - 1e-15)
        return _NORMAL.cdf(_NORMAL.inv_cdf(side.final) - _NORMAL.inv_cdf(p))


def tightest_minimum(cases: int) -> float | None:
    return Suite(cases).tightest_minimum()


def _looks_needed(side: Side, shares: dict[float, float], null: float) -> float:
    """Wald's approximation."""
    growth = max(
        sum(share * math.log1p(stake * (score / null - 1)) for score, share in shares.items())
        for stake in STAKES
    )
    # About half of the stakes are near the best one and share in its growth.
    return math.log(2 / side.early) / growth if growth > 0 else math.inf
