"""The win rate with the effect of length taken out."""

import math
from collections import Counter
from collections.abc import Iterable

RIDGE = 0.5  # keeps the fit finite when length predicts every pair


def length_gap(ours: int, theirs: int) -> float:
    """From -1 (far shorter) to 1 (far longer)."""
    return math.tanh(math.log((ours + 1) / (theirs + 1)))


def at_equal_length(pairs: Iterable[tuple[float, float]]) -> float:
    """Fit a logistic curve of score on length gap, and read it where the gap is 0."""
    points = Counter((round(gap, 2), score) for gap, score in pairs)
    level = slope = 0.0
    for _ in range(50):
        pull_level, pull_slope = -RIDGE * level, -RIDGE * slope
        ll, ls, ss = RIDGE, 0.0, RIDGE
        for (gap, score), count in points.items():
            fitted = _logistic(level + slope * gap)
            weight = count * fitted * (1 - fitted)
            pull_level += count * (score - fitted)
            pull_slope += count * (score - fitted) * gap
            ll, ls, ss = ll + weight, ls + weight * gap, ss + weight * gap * gap
        determinant = ll * ss - ls * ls
        step_level = (ss * pull_level - ls * pull_slope) / determinant
        step_slope = (ll * pull_slope - ls * pull_level) / determinant
        level, slope = level + step_level, slope + step_slope
        if abs(step_level) + abs(step_slope) < 1e-8:
            break
    return _logistic(level)


def _logistic(value: float) -> float:
    return (1 + math.tanh(value / 2)) / 2
