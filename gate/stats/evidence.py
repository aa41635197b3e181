"""Tests that the mean of scores between 0 and 1 is above a value.

Scores come as a mapping from score to count. Each test is monotone: raising a score never weakens
the evidence. To test for "below", mirror the scores.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from statistics import NormalDist

Scores = Mapping[float, float]


def mirrored(scores: Scores) -> dict[float, float]:
    return {1 - score: count for score, count in scores.items()}


def mean(scores: Scores) -> float | None:
    total = sum(scores.values())
    return math.fsum(score * count for score, count in scores.items()) / total if total else None


def single_look_p(scores: Scores, null: float) -> float:
    """The p-value of Gaffke's test, for a sample whose size was fixed in advance.

    Add one score of 0, weight all scores by a flat Dirichlet draw, and take the chance that the
    weighted mean is at most `null`. Without ties this is the exact binomial test, and at 0.5 it is
    the sign test. That chance is the tail of a sum of exponentials, found here by a saddlepoint.
    """
    terms = [(score - null, count) for score, count in scores.items() if count and score != null]
    top = max((gap for gap, _ in terms), default=0)
    if top <= 0:
        return 1.0
    terms.append((-null, 1))
    tilt = _saddlepoint(terms, -1 / null, 1 / top)
    deviance = 2 * sum(count * math.log1p(-tilt * gap) for gap, count in terms)
    if deviance < 1e-8:
        return 0.5
    root = math.copysign(math.sqrt(deviance), tilt)
    wald = tilt * math.sqrt(sum(count * (gap / (1 - tilt * gap)) ** 2 for gap, count in terms))
    return NormalDist().cdf(root + math.log(wald / root) / root)


def _saddlepoint(terms: Sequence[tuple[float, float]], low: float, high: float) -> float:
    """Where the tilted sum has mean 0: Newton's method, kept inside its bracket."""
    tilt = 0.0
    for _ in range(100):
        slope = curve = 0.0
        for gap, count in terms:
            tilted = gap / (1 - tilt * gap)
            slope += count * tilted
            curve += count * tilted * tilted
        if slope * slope < 1e-20 * curve:
            break
        low, high = (low, tilt) if slope > 0 else (tilt, high)
        step = tilt - slope / curve
        tilt = step if low < step < high else (low + high) / 2
    return tilt


class Bettor:
    """Bets a fixed share of its wealth on each score being above the null's mean.

    If the null is true the bets are fair, so the chance that the wealth ever reaches 1/alpha is at
    most alpha (Ville's inequality), however often one looks. Several stakes are averaged because
    the best one depends on the unknown size of the effect.
    """

    def __init__(self, stakes: Sequence[float]) -> None:
        self._stakes = stakes
        self._logs = [0.0] * len(stakes)

    def bet(self, score: float, null: float, times: float = 1) -> None:
        gain = score / null - 1
        self._logs = [
            log + times * math.log1p(stake * gain)
            for log, stake in zip(self._logs, self._stakes, strict=True)
        ]

    def reached(self, alpha: float) -> bool:
        goal = math.log(len(self._logs) / alpha)
        top = max(self._logs)
        return top >= goal or sum(math.exp(log - goal) for log in self._logs) >= 1


def lower_bound(shown_above: Callable[[float], bool]) -> float:
    """The largest mean that a test rules out, to four decimals."""
    low, high = 0, 10_000
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if shown_above(middle / 10_000) else (low, middle)
    return low / 10_000
