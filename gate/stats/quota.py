"""Whether a fixed set of cases holds enough passes, from a sample without replacement."""

import math

from gate.stats.evidence import Bettor

WRONG = 0.01
STAKES = (0.1, 0.3, 0.6, 0.95)


def passes_needed(rate: float, cases: int) -> int:
    return math.ceil(round(rate * cases, 9))  # 0.07 * 100 is a hair over 7


class Quota:
    """Evidence that at least `needed` of `population` draws are hits, read in a random order."""

    def __init__(self, population: int, needed: int) -> None:
        self._left, self._missing = population, needed
        self._bettor = Bettor(STAKES)

    def draw(self, hit: bool) -> None:
        if 1 < self._missing <= self._left:
            # If the quota is missed, this is the highest chance that the next draw hits.
            self._bettor.bet(hit, (self._missing - 1) / self._left)
        self._left -= 1
        self._missing -= hit

    @property
    def met(self) -> bool:
        return self._missing <= 0 or (self._missing <= self._left and self._bettor.reached(WRONG))
