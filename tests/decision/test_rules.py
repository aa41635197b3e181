import pytest

from gate.decision.cases import Override
from gate.inputs.records import Ruling
from tests.decision.builders import (
    decided,
    evidence,
    filed,
    finding,
    judgment,
    result,
    rule,
    suite,
)

RERUN, REVIEW = "Run again", "gate label review"


def with_calls(pairs, errors, **fields):
    """Each case has one judgment, and the first `errors` of them failed."""
    cases = suite(pairs)
    for n, case in enumerate(cases):
        failed = judgment("error", "ab", case=case.case.id, **fields)
        case.judgments = (failed if n < errors else judgment("A", "ab"),)
    return cases


class TestWinRate:
    @pytest.mark.parametrize(
        ("pairs", "status", "reason", "next_step", "behind"),
        [
            ("W" * 20 + "LE", "pass", "", "", ""),
            ("L" * 5 + "T" * 50, "pass", "", "", ""),  # lower, but five losses can be chance
            ("L" * 12 + "T" * 137, "pass", "measurably worse", "", ""),
            ("L" * 12 + "EW", "fail", "is worse", "", "L"),
            ("WL" * 10 + "E", "inconclusive", "too few cases", "Add cases", "L"),
            ("WWWLEUU", "inconclusive", "turns on 3 cases", RERUN, "LEU"),
            ("WWWLUUU", "inconclusive", "turns on 3 cases", REVIEW, "LU"),
            ("DD", "inconclusive", "disagree on every pair", REVIEW, ""),
            ("--", "inconclusive", "No case has a baseline", "Refresh", ""),
            ("WWWWW?", "inconclusive", "before the run ended", "", ""),
        ],
    )
    def test_each_standing_names_its_cause_remedy_and_cases(
        self, pairs, status, reason, next_step, behind
    ):
        found = rule(decided(suite(pairs)), "win_rate")
        assert found.status == status
        assert reason in found.reason and bool(reason) == bool(found.reason)
        assert next_step in found.next_step and bool(next_step) == bool(found.next_step)
        assert found.cases == [f"c{n}" for n, letter in enumerate(pairs) if letter in behind]
        assert found.only_noise == (reason == "too few cases")

    def test_the_figure_gives_the_rate_its_interval_and_the_counts(self):
        # Nine wins in nine put the one-sided 95% bound at 0.05 ** (1 / 9), or 71.7%.
        assert rule(decided(suite("W" * 9)), "win_rate").figure == "100% (71–100%) · 9 W, 0 T, 0 L"
        # And nine losses the 97.5% one at 1 - 0.025 ** (1 / 9), or 33.6%.
        assert rule(decided(suite("L" * 9)), "win_rate").figure == "0% (0–34%) · 0 W, 0 T, 9 L"
        mixed = rule(decided(suite("WWWTTLDEEU")), "win_rate").figure
        assert mixed.startswith("67% ") and mixed.endswith("3 W, 2 T, 1 L, 3 without a verdict")
        assert rule(decided(suite("?")), "win_rate").figure == "not judged"

    @pytest.mark.parametrize(
        ("more", "verdict"),
        [("D" * 27, "fail"), ("D" * 28, "inconclusive"), ("--", "fail"), ("---", "inconclusive")],
    )
    def test_a_limit_in_breach_rules_out_a_fail(self, more, verdict):
        # 27 of 45 is the disagreement limit exactly, and 2 of 20 the unpaired one.
        assert decided(suite("L" * 18 + more)).verdict == verdict

    @pytest.mark.parametrize(("losses", "verdict"), [(20, "inconclusive"), (21, "fail")])
    def test_at_the_end_any_rate_under_the_minimum_fails(self, losses, verdict):
        assert decided(suite(("L" * losses).ljust(100, "T"))).verdict == verdict

    @pytest.mark.parametrize(("wins", "worse"), [(2, True), (3, False)])
    @pytest.mark.parametrize("ties", [0, 90])
    def test_a_suite_that_is_level_in_all_is_not_called_worse(self, wins, worse, ties):
        # Thirty groups of ten with one loss each weigh as much as three single wins.
        cases = suite("L" * 30 + "=" * 270 + "W" * wins + "T" * ties)
        for n, case in enumerate(cases[:300]):
            case.unit = str(n % 30)
        assert ("worse" in decided(cases).headline) == worse

    def test_a_tag_is_held_to_its_own_minimum(self):
        cases = suite("L" * 7 + "W" * 60)
        filed(cases[:7], tags=("refunds",))
        outcome = decided(cases, pairwise={"min_win_rate_by_tag": {"refunds": 0.3}})
        assert (outcome.verdict, rule(outcome, "win_rate").status) == ("fail", "pass")
        assert rule(outcome, "win_rate:refunds").threshold == "above 30%"
        assert outcome.headline == "In `refunds`: the candidate is worse than the baseline."

    @pytest.mark.parametrize(("kind", "step"), [("timeout", RERUN), ("refused", REVIEW)])
    def test_a_rerun_is_advised_while_it_could_answer_any_case(self, kind, step):
        cases = with_calls("EEWWW", 2, error_kind="refused")
        cases[0].judgments = (judgment("error", "ab", error_kind=kind), judgment("A", "ba"))
        assert step in rule(decided(cases), "win_rate").next_step


class TestFloor:
    @pytest.mark.parametrize(
        ("floors", "status", "figure", "next_step", "behind"),
        [
            ("F", "pass", "90% of 10", "", ""),
            ("FFU", "fail", "78% of 9, 1 without a verdict", "", "F"),
            ("FUE", "inconclusive", "88% of 8, 2 without a verdict", RERUN, "UE"),
            ("FU", "inconclusive", "89% of 9, 1 without a verdict", REVIEW, "U"),
            ("F?", "inconclusive", "1 of 10 failed, 1 not judged", "", ""),
            ("U??", "inconclusive", "0 of 10 failed, 1 without a verdict, 2 not judged", "", "U"),
        ],
    )
    def test_each_standing_names_its_remedy_and_cases(
        self, floors, status, figure, next_step, behind
    ):
        outcome = decided(suite("=" * 10, floors))
        found = rule(outcome, "floor")
        assert (outcome.verdict, found.status, found.figure) == (status, status, figure)
        assert bool(found.reason) == (status != "pass")
        assert next_step in found.next_step and bool(next_step) == bool(found.next_step)
        assert found.cases == [f"c{n}" for n, letter in enumerate(floors) if letter in behind]

    def test_only_failures_are_named_as_causes(self):
        cases = suite(floors="FFP")
        cases[2].findings = (finding("cleared", id="safe"),)
        outcome = decided(cases)
        assert "`right`" in outcome.headline and "`safe`" not in outcome.headline
        assert outcome.floor.failures == {"right": 2}

    @pytest.mark.parametrize(("tagged", "status"), [(2, "pass"), (1, "fail"), (0, "inconclusive")])
    def test_a_tag_has_its_own_minimum_and_never_holds_for_want_of_cases(self, tagged, status):
        cases = suite("=" * 10, "F")
        filed(cases[:tagged], tags=("t",))
        outcome = decided(cases, floor={"min_pass_rate_by_tag": {"t": 0.5}})
        found = rule(outcome, "floor:t")
        assert outcome.verdict == found.status == status
        assert bool(found.reason) == (status != "pass") and not found.next_step


class TestCritical:
    @pytest.mark.parametrize(
        ("statuses", "verdict", "figure", "next_step", "behind"),
        [
            ([], "pass", "none", "", []),
            (["cleared"], "pass", "1 cleared on asking again", "", []),
            (["error"], "inconclusive", "1 without a verdict", RERUN, ["c0"]),
            (["disputed"], "inconclusive", "1 to review", REVIEW, ["c0"]),
            (
                ["uncertain", "error"],
                "inconclusive",
                "1 to review, 1 without a verdict",
                REVIEW,
                ["c0", "c1"],
            ),
            (["disputed", "fail"], "fail", "1 failed, 1 to review", "", ["c1"]),
        ],
    )
    def test_one_finding_decides_whatever_the_rest_says(
        self, statuses, verdict, figure, next_step, behind
    ):
        cases = suite("W" * 30)
        cases[-1].findings = (finding("fail"),)
        for case, status in zip(cases, statuses, strict=False):
            case.findings = (finding(status, critical=True),)
        outcome = decided(cases, critical=True)
        found = rule(outcome, "critical")
        assert (outcome.verdict, found.figure, found.cases) == (verdict, figure, behind)
        assert next_step in found.next_step and bool(next_step) == bool(found.next_step)

    @pytest.mark.parametrize(
        ("criterion", "critical_case", "verdict"),
        [(True, None, "inconclusive"), (False, 0, "inconclusive"), (False, 1, "pass")],
    )
    def test_no_pass_before_all_that_is_critical_is_judged(self, criterion, critical_case, verdict):
        cases = suite("W" * 30, "?")
        if critical_case is not None:
            filed([cases[critical_case]], critical=True)
        assert decided(cases, critical=criterion).verdict == verdict

    @pytest.mark.parametrize("critical", [True, False])
    def test_one_critical_check_among_others_is_enough(self, critical):
        checks = [
            {"id": "some", "type": "min_length", "value": 1, "critical": critical},
            {"id": "more", "type": "min_length", "value": 2},
        ]
        cases = suite("W" * 30, "F")
        cases[0].findings = (finding("fail", critical=critical, kind="check", id="some"),)
        outcome = decided(cases, floor={"checks": checks})
        assert outcome.verdict == ("fail" if critical else "pass")
        assert bool(rule(outcome, "critical")) == critical


class TestLimits:
    @pytest.mark.parametrize(("errors", "status"), [(0, "pass"), (1, "pass"), (2, "inconclusive")])
    def test_the_error_rate_may_reach_its_limit(self, errors, status):
        outcome = decided(with_calls("W" * 20, errors))
        found = rule(outcome, "error_rate")
        assert (outcome.verdict, found.figure) == (status, f"{5 * errors}% ({errors} of 20)")
        assert outcome.judge.error_rate == errors / 20
        assert found.cases == ([] if status == "pass" else ["c0", "c1"])
        assert ("Too slow" in found.reason) == (status != "pass")
        losing = decided(with_calls("L" * 20, errors)).verdict
        assert losing == ("fail" if status == "pass" else status)

    def test_one_failed_call_of_one_is_all_of_them(self):
        outcome = decided(with_calls("E", 1))
        assert (outcome.judge.error_rate, rule(outcome, "error_rate").figure) == (
            1,
            "100% (1 of 1)",
        )

    @pytest.mark.parametrize("kind", ["refused", "truncated", "too_long"])
    def test_a_rerun_is_advised_only_where_it_could_help(self, kind):
        cases = with_calls("EE", 2, error_kind=kind)
        assert "Remove that cause" in rule(decided(cases), "error_rate").next_step
        cases[1].judgments = (judgment("error", "ab"),)
        assert RERUN in rule(decided(cases), "error_rate").next_step

    @pytest.mark.parametrize(
        ("criteria", "floor", "left"),
        [
            ([], "pass", ["ab", "single"]),
            ([None], "pass", ["single"]),
            (["right"], "pass", ["ab"]),
            ([None, "right"], "pass", []),
            (["right"], "error", ["ab", "single"]),  # another criterion still has no verdict
        ],
    )
    def test_errors_that_a_ruling_replaced_do_not_count(self, criteria, floor, left):
        [case] = suite("W")
        case.floor, case.judgments = floor, (judgment("error", "ab"), judgment("error"))
        case.overrides = tuple(Override(Ruling("", "pass", "x", c), "error") for c in criteria)
        found = evidence([case])
        found.win_rate.advance()
        assert [each.order for each in found.judgments()] == left

    def test_disagreements_are_a_share_of_the_pairs_decided_in_both_orders(self):
        outcome = decided(suite("DDW" + "EU=="))
        found = rule(outcome, "disagreement_rate")
        assert (found.status, found.figure) == ("inconclusive", "67% (2 of 3)")
        assert (found.cases, outcome.pairwise.disagreement_rate) == (["c0", "c1"], 2 / 3)
        assert decided(suite("D")).pairwise.disagreement_rate == 1

    def test_only_registered_cases_are_expected_to_have_a_baseline(self):
        cases = suite("---" + "W" * 4)
        cases[0].registered, cases[1].new = False, True
        found = rule(decided(cases), "unpaired_rate")
        assert (found.status, found.figure, found.cases) == ("inconclusive", "20% (1 of 5)", ["c2"])
        assert rule(decided(cases[:2] + cases[3:]), "unpaired_rate") is None
        assert evidence(cases[2:3]).unpaired()[1] == 1

    @pytest.mark.parametrize(("pairs", "verdict"), [("W" * 9, "inconclusive"), ("L" * 9, "fail")])
    def test_a_spent_cap_rules_out_a_pass_but_not_a_fail(self, pairs, verdict):
        found = evidence(suite(pairs))
        found.cap = "max_calls"
        assert result(found).verdict == verdict
