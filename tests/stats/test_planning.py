import math

import pytest
from pytest import approx
from scipy import stats

from gate.stats.agreement import items_to_settle, kappa, kappa_interval
from gate.stats.power import Suite
from tests.support.simulate import World


def test_near_the_minimum_a_large_suite_fails_when_its_mean_falls_short():
    # It is surely shown to be below 0.5, so only the mean's own spread is left.
    spread = math.sqrt((0.19 + 0.4 / 4 - 0.39**2) / 2000)
    found = Suite(2000, early_stop=False).chances(0.39, 0.4)
    assert found.fails == approx(stats.norm.cdf(0.01 / spread))


@pytest.mark.parametrize("truth", [0, 0.3, 0.39, 0.41, 0.5, 1])
def test_the_chances_are_those_of_outcomes_that_exclude_each_other(truth):
    passes, fails, read = Suite(400).chances(truth, 0.4)
    assert min(passes, fails) >= 0 and passes + fails <= 1 and 0 < read <= 400


@pytest.mark.parametrize("truth", [0.35, 0.5])
def test_disagreements_count_as_cases_that_are_not_there(truth):
    half, small = Suite(800, usable=0.5).chances(truth, 0.4), Suite(400).chances(truth, 0.4)
    assert (half.passes, half.fails) == approx((small.passes, small.fails))
    assert half.units_read == approx(2 * small.units_read, abs=1)


@pytest.mark.parametrize(("truth", "ties"), [(0.1, 0.2), (0.9, 0.2), (0, 0), (1, 0)])
def test_a_lopsided_win_rate_leaves_room_for_few_ties(truth, ties):
    assert Suite(8).chances(truth, 0.4) == approx(Suite(8, ties=ties).chances(truth, 0.4))


def test_a_certain_result_is_read_as_fast_as_the_boldest_bet_grows():
    # A stake of 0.75 on a win at 0.4 returns 2.125, and early looks have 3% to spend.
    assert Suite(400).chances(1, 0.4).units_read == math.ceil(math.log(2 / 0.03, 2.125))


@pytest.mark.parametrize("suite", [Suite(149), Suite(400, early_stop=False), Suite(400, usable=0)])
@pytest.mark.parametrize("truth", [0, 1])
def test_with_no_way_to_stop_early_all_is_read(suite, truth):
    assert suite.chances(truth, 0.4).units_read == suite.units


@pytest.mark.parametrize("gap", [-0.03, 0.03])
def test_the_items_to_settle_kappa_follow_the_side_that_is_in_doubt(gap):
    ratings = [("a", "a"), ("b", "b")] * 19 + [("a", "b"), ("b", "a")]
    value, (low, high) = kappa(ratings), kappa_interval(ratings)
    assert high == 1  # so the two sides differ
    margin = value - low if gap < 0 else high - value
    # A margin shrinks with the square root of the count.
    assert 40 + items_to_settle(ratings, value + gap) == approx(40 * (margin / gap) ** 2, abs=1)


@pytest.mark.parametrize(("cases", "truth"), [(400, 0.15), (1000, 0.36)])
def test_an_early_fail_comes_roughly_when_the_decision_code_finds_it(cases, truth):
    found = World(cases, truth, ties=0.3).simulate(60)["read"]
    assert Suite(cases, ties=0.3).chances(truth, 0.4).units_read == approx(found, rel=0.5)
