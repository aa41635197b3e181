import random

import pytest

from gate.stats.evidence import Bettor
from gate.stats.quota import Quota, passes_needed


def draws_until_met(hits, needed):
    quota = Quota(len(hits), needed)
    return next((n for n, hit in enumerate(hits, 1) if quota.draw(hit) or quota.met), None)


@pytest.mark.parametrize(("population", "needed"), [(150, 135), (150, 16), (300, 150)])
def test_one_hit_short_misleads_at_most_one_time_in_a_hundred(population, needed):
    draw, hits = random.Random(0), [n < needed - 1 for n in range(population)]
    wrong = sum(bool(draws_until_met(draw.sample(hits, population), needed)) for _ in range(700))
    assert wrong <= 7 + 5


def test_a_clean_suite_settles_soon_and_a_bare_one_at_its_last_hit():
    assert 44 <= draws_until_met([True] * 805, 725) <= 60  # 0.9 ** 44 is the first below 1%
    assert draws_until_met([False] * 10 + [True] * 90, 90) == 100
    assert draws_until_met([False] * 11 + [True] * 89, 90) is None


def test_a_quota_out_of_reach_is_never_met():
    quota = Quota(1000, 900)
    for hit in [True] * 800 + [False] * 101:
        quota.draw(hit)
    assert not quota.met


@pytest.mark.parametrize(("rate", "cases", "needed"), [(0.07, 100, 7), (0.9, 805, 725), (1, 3, 3)])
def test_passes_needed(rate, cases, needed):
    assert passes_needed(rate, cases) == needed


def test_each_bet_is_fair_against_a_suite_that_is_one_short(monkeypatch):
    odds = []
    monkeypatch.setattr(Bettor, "bet", lambda self, hit, chance: odds.append(chance))
    quota = Quota(6, 4)
    for hit in (True, False, False, True):
        quota.draw(hit)
    assert odds == [3 / 6, 2 / 5, 2 / 4, 2 / 3]  # hits left, if there are three in all
