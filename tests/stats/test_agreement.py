import random

import numpy as np
import pytest
from pytest import approx
from scipy import stats
from statsmodels.stats.inter_rater import cohens_kappa

from gate.stats.agreement import items_to_settle, kappa, kappa_interval


@pytest.mark.parametrize("seed", range(20))
def test_kappa_and_its_interval_match_statsmodels(seed):
    draw, table, ratings = random.Random(seed), np.zeros((4, 4)), []
    for _ in range(draw.randint(40, 300)):
        gold = draw.choice([0, 0, 1, 1, 1, 2])
        said = gold if draw.random() < 0.7 else draw.randrange(4)
        table[gold, said] += 1
        ratings.append((str(gold), str(said)))
    reference = cohens_kappa(table)
    assert kappa(ratings) == approx(reference.kappa)
    assert kappa_interval(ratings) == approx((reference.kappa_low, reference.kappa_upp))


@pytest.mark.parametrize("ratings", [[], [("a", "a")] * 50])
def test_undefined(ratings):
    assert kappa(ratings) is kappa_interval(ratings) is items_to_settle(ratings, 0.7) is None


def test_perfect_agreement_is_not_certainty():
    low = stats.binomtest(20, 20).proportion_ci().low
    assert kappa_interval([("a", "a"), ("b", "b")] * 10) == approx((2 * low - 1, 1))


def test_the_interval_stays_within_what_kappa_can_be():
    assert kappa_interval([("a", "a"), ("b", "b")] * 5 + [("a", "b")])[1] == 1
    assert kappa_interval([("a", "b"), ("b", "a")] * 5 + [("a", "a")])[0] == -1


@pytest.mark.parametrize("threshold", [0.7, 0.85])
def test_that_many_more_items_do_settle_it(threshold):
    ratings = [("a", "a"), ("b", "b")] * 44 + [("a", "b"), ("b", "a")] * 6
    times = 1 + items_to_settle(ratings, threshold) / 100
    assert items_to_settle(ratings * int(times), threshold) is not None
    assert items_to_settle(ratings * (int(times) + 1), threshold) is None


def test_a_judge_with_one_answer_has_a_kappa_of_exactly_nothing():
    assert kappa_interval([("a", "a"), ("b", "a")] * 50) == approx((0, 0), abs=1e-6)
