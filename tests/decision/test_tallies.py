import pytest
from pytest import approx

from gate.decision.result import FloorTally, Tally
from gate.decision.tallies import floor_tally, tally
from gate.inputs.records import Output
from tests.decision.builders import decided, filed, judgment, suite


def sized(*rows):
    """Judged pairs, from (letter, the candidate's length, the baseline's)."""
    cases = suite("".join(letter for letter, _, _ in rows))
    for case, (_, ours, theirs) in zip(cases, rows, strict=True):
        case.candidate, case.baseline = Output("x" * ours), Output("y" * theirs)
        case.by_criterion = {"right": case.outcome}
    return cases


def test_rates_leave_out_what_has_no_verdict():
    assert tally(case.outcome for case in suite("WWWWTTTLDDUEEE")) == Tally(
        wins=4, ties=3, losses=1, disagreements=2, uncertain=1, errors=3, win_rate=5.5 / 8
    )
    assert floor_tally(suite(floors="PPPFUUE??")) == FloorTally(
        passed=3, failed=1, uncertain=2, errors=1, not_judged=2, pass_rate=0.75
    )


def test_every_case_is_accounted_for_and_a_group_weighs_as_one():
    cases = suite("WWWL=D??-")
    cases[1].unit = cases[2].unit = cases[0].unit
    found = decided(cases).pairwise
    assert (found.wins, found.ties, found.losses, found.disagreements) == (3, 1, 1, 1)
    assert (found.not_judged, found.unpaired, found.identical) == (2, 1, 1)
    assert (found.units, found.win_rate) == (3, 0.5)


def test_a_tag_with_a_minimum_is_counted_in_full_and_others_as_far_as_was_read():
    cases = suite("W" * 400)
    filed(cases, tags=("held", "other"))
    outcome = decided(cases, pairwise={"min_win_rate_by_tag": {"held": 0.4}})
    by_tag = outcome.pairwise.by_tag
    assert by_tag["other"].wins == outcome.pairwise.wins < by_tag["held"].wins == 400
    assert outcome.floor.by_tag["other"].passed == 400


def test_criteria_are_counted_over_judged_pairs():
    cases = suite("WW=")
    cases[0].by_criterion, cases[1].by_criterion = {"right": "loss"}, {"right": "tie"}
    assert decided(cases).pairwise.by_criterion == {"right": Tally(ties=1, losses=1, win_rate=0.25)}
    unjudged = decided(cases[2:]).pairwise
    assert (unjudged.by_criterion, unjudged.length) == ({}, None)


def test_the_judges_errors_are_counted_by_kind():
    [case] = suite("E")
    case.judgments = (
        judgment("error", "ab"),
        judgment("error", "ba", error_kind="refused"),
        judgment("error"),
        judgment("pass", served_model="umpire-1"),
    )
    found = decided([case]).judge
    assert (found.judgments, found.errors, found.error_rate) == (4, 3, 0.75)
    assert found.errors_by_kind == {"timeout": 2, "refused": 1}
    assert found.served_models == ["umpire-1"]


def test_length_is_compared_over_pairs_with_a_verdict():
    cases = sized(("W", 30, 10), ("W", 20, 10), ("T", 10, 10), ("L", 10, 20), ("D", 900, 1))
    found = decided(cases).pairwise.length
    assert (found.ratio, found.raw_win_rate) == approx((70 / 50, 2.5 / 4))
    assert found.when_longer == Tally(wins=2, win_rate=1)
    assert found.when_shorter == Tally(losses=1, win_rate=0)
    assert decided(sized(("W", 5, 0))).pairwise.length.ratio is None


@pytest.mark.parametrize(
    ("rows", "warned"),
    [
        ([("W", 300, 100)] * 10 + [("L", 100, 300)] * 2, True),
        ([("W", 300, 100)] * 9 + [("L", 100, 300)] * 2, False),  # too few to suspect
        ([("W", 300, 100)] * 10 + [("L", 1000, 3000)] * 2, False),  # it writes less in all
        ([("W", 900, 100), ("W", 100, 200), ("W", 100, 100)] * 10, False),  # it wins either way
        ([("W", 300, 100)] * 10 + [("L", 300, 900)] * 2, True),  # 1.3 times as much
        ([("W", 300, 0)] * 10, False),
    ],
)
def test_a_warning_needs_wins_that_come_with_length(rows, warned):
    assert bool(decided(sized(*rows)).warnings) == warned
