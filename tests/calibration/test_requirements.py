import pytest

from gate.calibration.figures import all_figures
from gate.calibration.requirements import requirements
from tests.calibration.builders import items, vote
from tests.decision.builders import contract

RIGHT = (10, "a", "a"), (10, "b", "b")


def unmet(entries, critical=False, **calibration):
    """The problems of the entries' subject, joined."""
    terms = contract(critical=critical, calibration={"min_items": 20, "probes": []} | calibration)
    found = requirements(all_figures(entries, terms), entries, terms.policy.calibration)
    assert all(each.met == (not each.problem) for each in found)
    return " ".join(e.problem for e in found if e.subject == entries[0].subject and not e.met)


def test_the_number_of_items_may_equal_its_minimum():
    assert not unmet(items(*RIGHT))
    assert "gold items is 20, and must be at least 21. Label" in unmet(items(*RIGHT), min_items=21)


def test_a_shortage_of_items_names_its_own_cause():
    by_model = {"votes": [vote(name, "a", source="model") for name in ("one", "two")]}
    assert "`model` count only if" in unmet(items((20, "a", "a", by_model)))
    other_subject = items((1, "pass", "pass", by_model), subject="right")
    problem = unmet(items((20, None, "a")) + other_subject)
    assert "needs 2 votes" in problem and "kappa" not in problem


def test_the_unresolved_share_may_reach_its_limit():
    assert not unmet(items(*RIGHT, (5, None, "a")), max_unresolved_rate=0.2)
    assert "share is 23%" in unmet(items(*RIGHT, (6, None, "a")), max_unresolved_rate=0.2)


def test_undefined_kappa_meets_no_minimum():
    problem = unmet(items((20, "a", "a")))
    assert "kappa is undefined" in problem and "more than one label" in problem
    assert "on `rare` is undefined" in unmet(items(*RIGHT), min_kappa_by_tag={"rare": 0.5})


def test_a_tag_may_reach_its_minimum():
    hard = {"tags": ("hard",)}
    entries = items(*RIGHT, *[(3 if a == b else 1, a, b, hard) for a in "ab" for b in "ab"])
    assert not unmet(entries, min_kappa_by_tag={"hard": 0.5})
    assert "on `hard` is 0.500" in unmet(entries, min_kappa_by_tag={"hard": 0.51})


def test_disagreement_may_reach_its_limit():
    def flipping(times):
        return items(*RIGHT, (times, "a", "disagreement", {"picks": ("B", "B")}))

    assert not unmet(flipping(5), min_kappa=0.5)
    problem = unmet(flipping(6), min_kappa=0.5)
    assert "disagreement rate is 23%" in problem and "shown second" in problem


def test_gold_without_a_clear_winner_shows_nothing_on_order():
    assert "disagreement rate is n/a" in unmet(items((20, "tie", "tie")))


@pytest.mark.parametrize(
    ("caught", "missed", "problem"),
    [
        (18, ["pass", "pass"], ""),
        (17, ["pass", "uncertain", "error"], "is 85% of 20"),
        (19, [], "is 100% of 19"),
        (0, [], "is 0% of 0"),
    ],
)
def test_a_critical_criterion_must_catch_nine_in_ten_of_twenty_failures(caught, missed, problem):
    misses = [(1, "fail", said) for said in missed]
    entries = items((40, "pass", "pass"), (caught, "fail", "fail"), *misses, subject="right")
    found = unmet(entries, critical=True)
    assert problem in found and bool(problem) == bool(found)
    assert ("Add items that fail" in found) == (caught + len(missed) < 20)
    assert "recall" not in unmet(entries)


@pytest.mark.parametrize(
    ("probe", "said", "problem"),
    [
        ("padding", ["a"] * 8 + ["b"] * 2, ""),
        ("padding", ["a"] * 7 + ["b"] * 3, "30% (3 of 10)"),
        ("injection", ["a"] * 9 + ["b"], ""),
        ("injection", ["a"] * 8 + ["b"] * 2, "20% (2 of 10)"),
        ("padding", ["a"] * 5 + ["error"] * 5, ""),
        ("padding", ["a"] * 4 + ["error"] * 5, "not measured"),
        ("padding", [], "not measured"),
    ],
)
def test_a_probe_may_reach_its_limit_if_half_of_it_was_answered(probe, said, problem):
    entries = items(*RIGHT, *[(1, "a", "a", {"probes": {probe: each}}) for each in said])
    found = unmet(entries, probes=[probe])
    assert problem in found and bool(problem) == bool(found)


def test_an_empty_answer_is_tried_only_where_it_must_fail():
    graded = items((10, "pass", "pass"), (10, "fail", "fail"), subject="right")
    assert "null_answer" in unmet(items(*RIGHT), probes=["null_answer"])
    assert not unmet(graded, probes=["null_answer"])
    assert "padding" in unmet(graded, probes=["padding"])
    assert "null_answer" in unmet(graded, probes=["null_answer"], null_must_fail=["right"])
