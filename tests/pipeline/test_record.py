"""From single judgments, through the vote, onto a case."""

from dataclasses import replace
from types import SimpleNamespace

import pytest

from gate.inputs.records import Output, Ruling, ruling_digest
from gate.judge.voting import Comparison, Grading, explanation, is_split, majority
from gate.pipeline.record import record_floor, record_pair
from tests.decision.builders import contract, filed, judgment, suite


def prepared(*rulings, **settings):
    by_key = {(each.digest, each.criterion): each for each in rulings}
    return SimpleNamespace(contract=contract(**settings), rulings=by_key)


def panel(verdicts, order="single", **fields):
    return tuple(judgment(v, order, member=n, **fields) for n, v in enumerate(verdicts.split()))


def compared(first, second):
    """By a panel that ties on the criterion, whichever winner it names."""
    judgments = panel(first, "ab", subject="winner") + panel(second, "ba", subject="winner")
    tied = (j if j.error else replace(j, verdicts=j.verdicts | {"right": "tie"}) for j in judgments)
    return Comparison(tuple(tied))


def asked(verdicts):
    return Grading(tuple(judgment(v, ask=n) for n, v in enumerate(verdicts.split())))


@pytest.mark.parametrize(
    ("votes", "verdict"),
    [
        ("pass pass fail", "pass"),
        ("pass pass error", "pass"),  # the third could not have changed it
        ("pass fail", "uncertain"),
        ("pass fail uncertain", "uncertain"),
        ("pass pass fail fail", "uncertain"),
        ("pass fail uncertain error", "uncertain"),  # nor could the fourth have made a majority
        ("pass error", "error"),
        ("pass fail error", "error"),
        ("pass error error", "error"),
        ("error error", "error"),
        ("error", "error"),
    ],
)
def test_a_majority_is_of_all_who_were_asked(votes, verdict):
    assert majority(panel(votes), "right") == verdict


@pytest.mark.parametrize(
    ("first", "second", "outcome"),
    [
        ("A", "B", "win"),
        ("B", "A", "loss"),
        ("tie", "tie", "tie"),
        ("A", "A", "disagreement"),
        ("A", "tie", "disagreement"),
        ("A", "uncertain", "uncertain"),
        ("uncertain", "error", "error"),
    ],
)
def test_a_pair_needs_both_orders_to_agree(first, second, outcome):
    [case] = suite("?")
    record_pair(case, compared(first, second), prepared())
    assert (case.outcome, len(case.judgments), case.split) == (outcome, 2, False)
    assert case.by_criterion == {"right": "error" if outcome == "error" else "tie"}


@pytest.mark.parametrize(
    ("asks", "floor", "status"),
    [
        ("pass", "pass", None),
        ("uncertain", "uncertain", "uncertain"),
        ("error", "error", "error"),
        ("fail fail fail", "fail", "fail"),
        ("fail pass pass", "pass", "cleared"),
        ("fail fail pass", "uncertain", "disputed"),
        ("fail fail error", "uncertain", "disputed"),
        ("fail pass uncertain", "uncertain", "disputed"),
        ("fail pass error", "error", "error"),
    ],
)
@pytest.mark.parametrize("by_case", [False, True])
def test_a_critical_alarm_is_confirmed_or_cleared_by_two_clear_answers(
    asks, floor, status, by_case
):
    [case] = suite(floors="?")
    filed([case], critical=by_case)
    record_floor(case, asked(asks), prepared(critical=not by_case))
    assert (case.floor, case.split) == (floor, False)
    assert [(f.status, f.critical) for f in case.findings] == [(status, True)] * bool(status)


def test_an_ordinary_failure_stands_whatever_was_said_on_asking_again():
    [case] = suite(floors="?")
    record_floor(case, asked("fail pass pass"), prepared())
    assert (case.floor, case.critical_failure) == ("fail", False)


def test_a_failed_check_outweighs_a_criterion_without_a_verdict():
    [case] = suite(floors="F")
    record_floor(case, asked("error"), prepared())
    assert case.floor == "fail"


@pytest.mark.parametrize(
    ("votes", "detail"),
    [
        ("pass fail fail", "It is fail."),
        ("fail uncertain uncertain", "It is uncertain."),
        ("fail error error", "Too slow."),
    ],
)
def test_a_finding_quotes_a_member_who_voted_for_it(votes, detail):
    [case] = suite(floors="?")
    record_floor(case, Grading(panel(votes)), prepared())
    assert case.findings[0].detail == detail


def test_a_cleared_alarm_still_quotes_the_alarm():
    [case] = suite(floors="?")
    again = panel("pass pass pass", ask=1) + panel("pass pass pass", ask=2)
    record_floor(case, Grading(panel("pass fail fail") + again), prepared(critical=True))
    assert (case.findings[0].status, case.findings[0].detail) == ("cleared", "It is fail.")


def test_an_explanation_falls_back_on_what_there_is():
    assert explanation(panel("error pass fail"), "right", "uncertain") == "It is pass."
    assert explanation(panel("error"), "right", "fail") == "Too slow."


def test_a_split_on_either_question_is_kept():
    for pair, floor in (("A A B", "pass pass pass"), ("A A A", "pass pass fail")):
        for order in (1, -1):
            [case] = suite("?", "?")
            steps = (record_pair, compared(pair, "B B B")), (record_floor, Grading(panel(floor)))
            for record, said in steps[::order]:
                record(case, said, prepared())
            assert (case.split, len(case.judgments)) == (True, 9)
    assert not is_split(panel("pass fail"), ["another"])


@pytest.mark.parametrize("label", ["win", "tie", "loss"])
def test_a_ruling_on_a_pair_binds_to_both_outputs(label):
    ruled, other = suite("??")
    other.baseline = Output("Another baseline.")
    ruling = Ruling(ruling_digest(ruled.case, ruled.candidate, ruled.baseline), label, "one")
    for case in (ruled, other):
        record_pair(case, compared("A", "A"), prepared(ruling))
    assert (ruled.outcome, ruled.overrides[0].judge_said) == (label, "disagreement")
    assert (other.outcome, other.overrides) == ("disagreement", ())


@pytest.mark.parametrize(
    ("label", "note", "details"),
    [("pass", None, []), ("fail", "Wrong sum.", ["Wrong sum."]), ("fail", None, ["Ruled by one."])],
)
def test_a_ruling_on_a_criterion_replaces_the_grade(label, note, details):
    [case] = suite(floors="?")
    ruling = Ruling(ruling_digest(case.case, case.candidate), label, "one", "right", note=note)
    record_floor(case, asked("uncertain"), prepared(ruling))
    assert (case.floor, case.overrides[0].judge_said) == (label, "uncertain")
    assert [each.detail for each in case.findings] == details
