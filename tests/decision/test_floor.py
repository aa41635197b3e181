import pytest
from pytest import approx

from gate.decision.floor import floor_standing
from tests.decision.builders import evidence, filed, finding, judgment, result, suite


def sampled(floors, change=lambda cases: None, **settings):
    """Judges as a run does, revealing `floors` only as far as the sample asks."""
    cases, truths = suite(floors="?" * len(floors)), suite(floors=floors)
    change(cases)
    found = evidence(cases, **settings)

    def judge(case):
        case.floor = truths[int(case.rank)].floor

    for case in found.floor.always:
        judge(case)
    while not found.floor.advance():
        judge(found.floor.pool[found.floor.read])
    return found


@pytest.mark.parametrize(
    ("registered", "added", "standing"),
    [
        ("P" * 9 + "F", "", "pass"),
        ("P" * 9 + "F", "F", "fail"),
        ("P" * 8 + "FF", "P" * 30, "fail"),
        ("P" * 8 + "FU", "P" * 30, "inconclusive"),
        ("P" * 9 + "F", "?", "inconclusive"),
        ("", "P", "pass"),
        ("", "F", "fail"),
    ],
)
def test_added_cases_can_lower_the_rate_but_never_lift_it(registered, added, standing):
    cases = suite(floors=registered + added)
    for case in cases[len(registered) :]:
        case.registered = False
    assert floor_standing(cases, 0.9) == standing


@pytest.mark.parametrize(
    ("size", "early_stop", "pool"), [(149, True, 0), (150, True, 150), (150, False, 0)]
)
def test_only_a_large_suite_is_sampled(size, early_stop, pool):
    sample = evidence(suite(floors="?" * size), early_stop=early_stop).floor
    assert (len(sample.pool), len(sample.always)) == (pool, size - pool)


def test_added_critical_and_tagged_cases_are_never_left_to_chance():
    cases = suite(floors="???F" + "?" * 146)
    cases[0].registered = False
    filed(cases[1:2], critical=True)
    filed(cases[2:3], tags=("held",))
    filed(cases[4:5], tags=("other",))
    sample = evidence(cases[::-1], floor={"min_pass_rate_by_tag": {"held": 1}}).floor
    assert (sample.always, sample.pool) == (cases[:3], cases[4:])


@pytest.mark.parametrize(("floor", "standing"), [("P", "pass"), ("F", "fail")])
def test_a_sample_settles_what_the_count_cannot_yet(floor, standing):
    found = sampled(floor * 300)
    assert floor_standing(found.cases, 0.9) == "inconclusive"
    assert (found.floor.standing(), found.floor.stopped_early) == (standing, True)
    assert f"settled on {found.floor.read} of 300 cases" in " ".join(result(found).notes)


@pytest.mark.parametrize("floor", "UE")
def test_a_case_without_a_verdict_is_evidence_for_neither_side(floor):
    sample = sampled(floor * 150).floor
    assert (sample.read, sample.standing(), sample.stopped_early) == (150, "inconclusive", False)


def test_no_sample_passes_a_floor_with_a_critical_criterion():
    assert sampled("P" * 150, critical=True).floor.read == 150


def test_a_sample_that_was_cut_short_settles_nothing():
    sample = evidence(suite(floors="?" * 150)).floor
    assert not sample.advance()
    assert (sample.standing(), sample.stopped_early) == ("inconclusive", False)


@pytest.mark.parametrize(("failures", "read", "standing"), [(1, 150, "pass"), (2, 2, "fail")])
def test_the_last_failure_to_spare_does_not_fail_the_floor(failures, read, standing):
    # 149 of 150 is 99.3%. Critical criteria keep the passes from ending the sample.
    floors = ("F" * failures).ljust(150, "P")
    sample = sampled(floors, critical=True, floor={"min_pass_rate": 0.99}).floor
    assert (sample.read, sample.standing()) == (read, standing)


def test_a_sample_that_is_settled_by_its_last_case_did_not_stop_early():
    sample = sampled("P" * 150, floor={"min_pass_rate": 1}).floor
    assert (sample.read, sample.standing(), sample.stopped_early) == (150, "pass", False)


def test_a_full_count_overrules_the_sample():
    found = sampled("P" * 300)
    assert found.floor.standing() == "pass"
    for case in found.floor.pool[found.floor.read :]:
        case.floor = "fail"
    assert found.floor.standing() == "fail"


@pytest.mark.parametrize("always", [False, True])
def test_errors_over_their_limit_mean_judge_on(always):
    def add_calls(cases):
        filed(cases[:6], critical=always)
        for n, case in enumerate(cases):
            case.judgments = (judgment("error" if n < 6 else "pass"), judgment("A", "ab"))

    sample = sampled("P" * 300, add_calls).floor
    assert len(sample.always) + sample.read == 120  # where 6 errors come down to 5%


def test_a_critical_failure_ends_the_sample_without_a_word_on_the_rate():
    def break_one(cases):
        cases[3].findings = (finding("fail", critical=True),)

    found = sampled("PPPF" + "P" * 296, break_one, critical=True)
    assert (found.floor.read, found.floor.standing()) == (4, "inconclusive")
    assert not any("floor was settled" in note for note in result(found).notes)


def test_the_sample_stands_for_its_pool_but_not_for_the_failed_checks():
    cases = suite(floors="F" * 20 + "?" * 180)
    found = evidence(cases)
    for case, floor in zip(found.floor.pool, ["pass"] * 30 + ["fail"] * 10, strict=False):
        case.floor = floor
    assert result(found).floor.pass_rate == approx(0.75 * 180 / 200)


class TestAlreadyFailed:
    @pytest.mark.parametrize(
        ("pairs", "floors", "failed"),
        [
            ("W" * 150, "F" * 15, False),
            ("W" * 150, "F" * 16, True),
            ("W" * 149, "F" * 149, False),
            ("L" * 150, "", True),
            ("L" * 50 + "D" * 100, "", True),
            ("L" * 150 + "-" * 50, "", False),  # the unpaired limit rules out that fail
        ],
    )
    def test_a_large_run_ends_once_it_has_failed(self, pairs, floors, failed):
        found = evidence(suite(pairs, floors))
        found.win_rate.advance()
        assert found.already_failed() == failed

    @pytest.mark.parametrize(
        ("status", "critical", "early_stop", "failed"),
        [
            ("fail", True, True, True),
            ("fail", True, False, False),
            ("fail", False, True, False),
            ("disputed", True, True, False),
        ],
    )
    def test_only_a_confirmed_critical_failure_ends_it(self, status, critical, early_stop, failed):
        cases = suite("?" * 150)
        cases[0].findings = (finding(status, critical=critical), finding("uncertain"))
        assert evidence(cases, early_stop=early_stop).already_failed() == failed


def test_the_first_failure_too_many_ends_the_sample():
    found = sampled(("F" + "P" * 8) * 21 + "P" * 11)
    assert (found.floor.read, found.floor.standing()) == (20 * 9 + 1, "fail")
