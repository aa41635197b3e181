"""Agreement between two raters."""

import math
from collections import Counter
from collections.abc import Sequence

Z_95 = 1.959963984540054
Ratings = Sequence[tuple[str, str]]


def kappa(ratings: Ratings) -> float | None:
    """Cohen's kappa. Undefined without ratings, or when both raters always give one label."""
    n, chance = len(ratings), _chance_matches(ratings)
    if chance == n * n:
        return None
    return (n * sum(first == second for first, second in ratings) - chance) / (n * n - chance)


def kappa_interval(ratings: Ratings) -> tuple[float, float] | None:
    """A 95% interval, from the large-sample variance of Fleiss, Cohen and Everitt.

    That variance is 0 when every rating matches, so there the exact binomial bound stands in.
    """
    value, n = kappa(ratings), len(ratings)
    if value is None:
        return None
    chance = _chance_matches(ratings) / n**2
    if value == 1:
        return max(-1.0, (0.025 ** (1 / n) - chance) / (1 - chance)), 1.0
    rows, columns = (Counter(side) for side in zip(*ratings, strict=True))
    spread = sum(
        count / n * ((first == second) - (columns[first] + rows[second]) / n * (1 - value)) ** 2
        for (first, second), count in Counter(ratings).items()
    )
    variance = max(0.0, spread - (value - chance * (1 - value)) ** 2) / (n * (1 - chance) ** 2)
    margin = Z_95 * math.sqrt(variance)
    return max(-1.0, value - margin), min(1.0, value + margin)


def items_to_settle(ratings: Ratings, threshold: float) -> int | None:
    """How many more items, agreeing like these, would move the interval off `threshold`."""
    value, interval = kappa(ratings), kappa_interval(ratings)
    if value is None or interval is None or not interval[0] < threshold < interval[1]:
        return None
    margin = value - interval[0] if threshold < value else interval[1] - value
    gap = max(abs(value - threshold), 0.01)  # closer than this, no labelling effort is worth it
    return max(1, math.ceil(len(ratings) * ((margin / gap) ** 2 - 1)))


def _chance_matches(ratings: Ratings) -> int:
    second_totals = Counter(second for _, second in ratings)
    return sum(second_totals[first] for first, _ in ratings)
