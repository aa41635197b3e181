import random

import numpy as np
import pytest
from pytest import approx
from scipy import optimize, special

from gate.stats.length import RIDGE, at_equal_length, length_gap


def test_the_gap_is_even_handed_and_survives_an_empty_output():
    assert length_gap(7, 7) == length_gap(0, 0) == 0
    # tanh(log(r)) is (r² - 1) / (r² + 1).
    assert (length_gap(2, 0), length_gap(0, 2)) == approx((0.8, -0.8))


@pytest.mark.parametrize("seed", range(4))
def test_the_fit_is_the_penalised_maximum_likelihood(seed):
    draw = random.Random(seed)
    gaps = [draw.randint(-40, 100) / 100 for _ in range(60)] * 2
    scores = [(1 if gap > 0.2 else 0) if draw.random() < 0.8 else 0.5 for gap in gaps]

    def cost(fit):
        odds = fit[0] + fit[1] * np.array(gaps)
        return (np.logaddexp(0, odds) - odds * scores).sum() + RIDGE / 2 * fit @ fit

    level = optimize.minimize(cost, np.zeros(2)).x[0]
    assert at_equal_length(zip(gaps, scores, strict=True)) == approx(special.expit(level), abs=1e-5)
