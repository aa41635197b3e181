import math
import random

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from tests.support.simulate import World, cases_of, read

BETTER = {"L": "T", "T": "W"}
RANKS = {"fail": 0, "inconclusive": 1, "pass": 2}


def standing(letters, minimum=0.4, group=1, early_stop=False):
    return read(cases_of(letters, group), minimum, early_stop).standing()


@pytest.mark.parametrize(
    ("letters", "expected"),
    [
        ("L" * 75 + "=" * 425, "fail"),
        ("L" * 12 + "T" * 400, "pass"),
        ("L" * 5, "inconclusive"),  # five coin flips agree 3% of the time
        ("L" * 6, "fail"),
        ("W" * 3, "inconclusive"),
        ("W" * 4, "pass"),
        ("=", "pass"),
        ("T====", "pass"),
        ("T===", "inconclusive"),  # had it lost, the suite would be at 0.375
        ("L=========", "inconclusive"),
        ("E=========", "inconclusive"),
        ("D=========", "inconclusive"),
        ("L" * 20 + "T" * 80, "inconclusive"),
        ("W" * 30 + "U" * 70, "inconclusive"),
        ("L" * 30 + "E" * 70, "inconclusive"),
        ("W" * 60 + "E" * 5, "pass"),
        ("L" * 60 + "E" * 5, "fail"),
        ("U" * 10 + "=" * 490, "inconclusive"),  # ten losses there would fail
        ("", "inconclusive"),
    ],
)
def test_standing(letters, expected):
    assert standing(letters) == expected


def test_repeats_do_not_add_to_n():
    sample = read(cases_of("W" * 15, group=5))
    assert (sum(sample.decided.all.values()), sample.standing()) == (3, "inconclusive")


def test_a_group_scores_its_mean_and_its_changed_cases_their_own():
    sample = read(cases_of("WL==" + "WWTD" + "LE==" + "====", group=4))
    assert sample.decided.all == {0.5: 2, 2.5 / 3: 1, 1 / 3: 1}
    assert sample.worst.changed == {0.5: 1, 2.5 / 3: 1, 0: 1}
    assert sample.best.changed == {0.5: 2, 2.5 / 3: 1}
    assert sample.disagreement_rate == 1 / 7


def test_the_shortcut_weighs_groups_alike():
    assert standing("T===" * 2 + "====", group=4) == "pass"
    assert standing("T===" * 3, group=4) == "inconclusive"


def test_identical_outputs_do_not_end_a_run_that_the_changed_ones_fail():
    sample = read(cases_of("=" * 400 + "L" * 100))
    assert sample.standing() == "fail" and sample.stopped_early and sample.read < 430


def test_a_limit_in_breach_means_judge_on():
    assert read(cases_of("W" * 400)).read < 10
    assert read(cases_of("D" * 60 + "W" * 340)).read == 100
    assert read(cases_of("DDDW" * 100)).read == 400


def test_a_small_suite_gets_one_look():
    assert read(cases_of("W" * 149)).read == 149


def test_a_prefix_that_was_cut_short_decides_nothing():
    cases = cases_of("W" * 100)
    cases[90].outcome = "not_judged"
    sample = read(cases)
    assert (sample.read, sample.standing(), sample.only_noise()) == (90, "inconclusive", False)


@pytest.mark.parametrize(
    ("letters", "noise"),
    [
        ("WL" * 10, True),
        ("WL" * 10 + "E", True),
        ("WL" * 5 + "U" * 10, False),
        ("LLLLE", True),
        ("LLLLLE", False),
        ("DD", False),
    ],
)
def test_only_noise(letters, noise):
    sample = read(cases_of(letters))
    assert (sample.standing(), sample.only_noise()) == ("inconclusive", noise)


@given(
    size=st.sampled_from([3, 8, 20, 60, 170, 420]),
    weights=st.tuples(*[st.integers(1, 9)] * 3, st.integers(0, 30), *[st.integers(0, 1)] * 2),
    group=st.sampled_from([1, 1, 3]),
    seed=st.integers(0, 999),
)
@example(size=60, weights=(1, 3, 1, 0, 0, 0), group=1, seed=1)
def test_improving_outcomes_one_by_one_never_worsens_the_verdict(size, weights, group, seed):
    draw = random.Random(seed)
    letters, ranks = draw.choices("WTL=DE", weights, k=size), []
    for _ in range(10):
        ranks.append(RANKS[standing(letters, group=group, early_stop=True)])
        for index in draw.sample(range(size), 1 + size // 20):
            letters[index] = BETTER.get(letters[index], letters[index])
    assert ranks == sorted(ranks)


@given(st.text("WTL=E", min_size=1, max_size=40), st.sampled_from([1, 10]))
def test_the_interval_tells_the_same_story_as_the_verdict(letters, times):
    sample = read(cases_of(letters * times))
    low, high = sample.interval()
    assert low <= high
    if sample.standing() == "pass" and not sample.nothing_got_worse():
        assert low >= 0.4
    if sample.standing() == "fail":
        assert high <= 0.5 and sample.measurably_worse()


@pytest.mark.parametrize(
    "settings",
    [
        {"cases": 20, "ties": 0},
        {"cases": 160, "ties": 0.7},
        {"cases": 400, "ties": 0.2, "flips": 0.3},
        {"cases": 450, "group": 3, "errors": 0.05},
    ],
    ids=str,
)
def test_false_verdicts_are_as_rare_as_promised(settings):
    """A quick version of benchmarks/error_rates.py, with two standard errors of slack."""
    for truth, verdict, limit in ((0.4, "pass", 0.05), (0.5, "fail", 0.025)):
        found = World(truth=truth, **settings).simulate(200)
        assert found[verdict] <= limit + 2 * math.sqrt(limit / 200)
        assert found["covered"] >= 0.89


@pytest.mark.parametrize(
    ("unit", "groups"), [("LL" + "=" * 18, 30), ("LLL" + "=" * 17, 25), ("L====", 15)]
)
def test_a_groups_untouched_outputs_do_not_water_down_its_losses(unit, groups):
    assert standing(unit * groups, group=len(unit)) == "fail"


def test_groups_that_gain_more_than_the_others_lose_do_not_fail():
    assert standing("L=========" * 20 + "W" * 40, group=10) != "fail"


def test_a_dip_just_under_the_minimum_is_no_early_fail():
    sample = read(cases_of("LTTT" * 25 + "TTTTTTTTTL" * 40))
    assert sample.standing() == "pass" and sample.measurably_worse()
