import pytest
from pytest import approx

from gate.stats.length import at_equal_length, length_gap
from gate.stats.power import Suite, tightest_minimum
from tests.support.simulate import World


@pytest.mark.parametrize(
    ("cases", "truth"),
    [(40, 0.5), (100, 0.5), (100, 0.4), (200, 0.35), (500, 0.5), (400, 0.44), (400, 0.3)],
)
def test_estimates_are_near_what_the_decision_code_does(cases, truth):
    expected, found = Suite(cases).chances(truth, 0.4), World(cases, truth).simulate(250)
    assert expected[:2] == approx((found["pass"], found["fail"]), abs=0.08)
    assert expected.units_read == approx(found["read"], rel=0.3)


def test_larger_suites_support_tighter_minimums():
    assert [tightest_minimum(n) for n in (1, 105, 200, 805)] == [None, 0.4, 0.42, 0.45]


def test_the_size_needed_is_the_least_that_supports_the_minimum():
    needed = Suite(10).units_needed(0.45)
    assert tightest_minimum(needed) == 0.45 and tightest_minimum(needed - needed // 20) == 0.44
    assert Suite(10, usable=0.5).units_needed(0.45) > 1.9 * needed
    assert Suite(10).units_needed(0.5) is None


def test_wins_that_follow_length_vanish_at_equal_length():
    bought = [(length_gap(300, 100), 1)] * 80 + [(length_gap(100, 300), 0)] * 20
    earned = [(length_gap(300, 100), 1), (length_gap(100, 300), 1)] * 40 + [(0, 0)] * 20
    assert at_equal_length(bought) < 0.65
    assert at_equal_length(earned) == approx(0.8, abs=0.01)
