import math
import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy import stats

from gate.stats.design import FALSE_FAIL, FALSE_PASS, STAKES, Design, Side
from gate.stats.evidence import Bettor, lower_bound, mean, mirrored, single_look_p

ONE_LOOK = Design.choose(1, early_stop=False)


@pytest.mark.parametrize(("n", "k"), [(5, 4), (20, 13), (100, 49), (100, 30), (5000, 2060)])
def test_without_ties_it_is_the_exact_binomial_test(n, k):
    exact = stats.binomtest(k, n, 0.4, alternative="greater").pvalue
    assert single_look_p({1: k, 0: n - k}, 0.4) == approx(exact, rel=0.01)


def test_at_one_half_it_is_the_sign_test():
    exact = stats.binomtest(12, 14, alternative="greater").pvalue
    assert single_look_p({1: 12, 0.5: 386, 0: 2}, 0.5) == approx(exact, rel=0.01)


def test_it_matches_its_definition_for_any_scores():
    scores = [0.9, 0.25, 0.5, 0.5, 1, 0.75, 0.1, 0.6, 0.8, 1 / 3]
    weights = np.random.default_rng(0).dirichlet(np.ones(11), 400_000)
    drawn = np.mean(weights @ [*scores, 0] <= 0.4)
    assert single_look_p({s: scores.count(s) for s in scores}, 0.4) == approx(drawn, rel=0.03)


def test_no_evidence():
    assert single_look_p({}, 0.4) == single_look_p({0.4: 9, 0: 3, 1: 0}, 0.4) == 1
    assert single_look_p({1: 5, 0: 4}, 0.5) == approx(0.5)
    assert mean({}) is None


@pytest.mark.parametrize(("n", "k"), [(10, 10), (30, 21), (400, 150), (7, 0)])
def test_without_ties_the_interval_is_clopper_pearson(n, k):
    scores, test = {1: k, 0: n - k}, stats.binomtest(k, n)
    low, high = test.proportion_ci(0.90).low, test.proportion_ci(0.95).high
    found = ONE_LOOK.interval(scores, scores, complete=True)
    assert found == approx((low, high), abs=0.006)
    assert found[0] <= low and found[1] >= high


@pytest.mark.parametrize("n", [*range(1, 26), 40, 61])
def test_one_look_keeps_its_promises_exactly(n):
    """By enumeration of every result, so with no simulation noise."""
    results = [(w, t, n - w - t) for w in range(n + 1) for t in range(n + 1 - w)]
    for null, limit, shown in (
        (0.3, FALSE_PASS, ONE_LOOK.shows_above),
        (0.4, FALSE_PASS, ONE_LOOK.shows_above),
        (0.45, FALSE_PASS, ONE_LOOK.shows_above),
        (0.5, FALSE_FAIL, ONE_LOOK.shows_below),
    ):
        hits = [r for r in results if shown({1: r[0], 0.5: r[1], 0: r[2]}, null, complete=True)]
        for ties in np.linspace(0, 2 * null - 1e-9, 10) if hits else ():
            chances = [null - ties / 2, ties, 1 - null - ties / 2]
            assert stats.multinomial.pmf(hits, n, chances).sum() <= limit


@given(st.tuples(*[st.integers(0, 300)] * 3), st.sampled_from([0.2, 0.4, 0.45, 0.5]))
def test_a_better_score_never_weakens_the_evidence(counts, null):
    w, t, l = counts  # noqa: E741
    loss, tie, win = (
        min(single_look_p({1: w + (s == 1), 0.5: t + (s == 0.5), 0: l + (s == 0)}, null), 0.4)
        for s in (0, 0.5, 1)
    )
    assert win <= tie * (1 + 1e-9) and tie <= loss * (1 + 1e-9)


def test_wealth_is_the_mean_over_stakes():
    bettor = Bettor([0.2, 0.5])
    bettor.bet(1, 0.4, 3)
    bettor.bet(0, 0.4)
    wealth = (1.3**3 * 0.8 + 1.75**3 * 0.5) / 2
    assert bettor.reached(1.001 / wealth) and not bettor.reached(0.999 / wealth)


def test_great_wealth_does_not_overflow():
    bettor = Bettor(STAKES)
    bettor.bet(1, 0.01, 10**6)
    assert bettor.reached(1e-9)


def test_a_fair_game_rarely_pays_however_often_one_looks():
    draw, rich = random.Random(0), 0
    for _ in range(500):
        bettor = Bettor(STAKES)
        rich += any(bettor.bet(draw.random() < 0.4, 0.4) or bettor.reached(0.1) for _ in range(150))
    assert 0.03 < rich / 500 <= 0.1 + 2 * math.sqrt(0.09 / 500)


@pytest.mark.parametrize(("units", "share"), [(149, 0), (150, 0.3), (399, 0.3), (400, 0.6)])
def test_the_budget_is_split_and_never_exceeded(units, share):
    design = Design.choose(units, early_stop=True)
    assert (design.passing.early, design.passing.final) == approx(
        (0.05 * share, 0.05 * (1 - share))
    )
    assert design.failing.early + design.failing.final == approx(0.025)
    assert design.looks_early == bool(share)
    assert Design.choose(units, early_stop=False) == Design(Side(0, 0.05), Side(0, 0.025))


def test_the_final_test_is_not_used_before_the_end():
    side, scores = Side(0.03, 0.02), {1: 30, 0.5: 40, 0: 30}
    assert side.shows_above(scores, 0.4, complete=True)
    assert not side.shows_above(scores, 0.4, complete=False)
    assert not Side(0, 0.05).shows_above({1: 99}, 0.4, complete=False)


def test_bounds():
    assert lower_bound(lambda null: null <= 0.31415) == 0.3141
    assert lower_bound(lambda null: False) == 0
    assert mirrored({1: 2, 0.25: 1}) == {0: 2, 0.75: 1}
