import pytest

from gate.calibration.trust import Trust
from gate.decision.advice import out_of_reach, size_advice, suite_like
from gate.decision.cases import Override
from gate.decision.result import ContractChange, ContractState, Tally
from gate.inputs.records import Ruling
from gate.stats.power import Suite
from tests.decision.builders import decided, evidence, finding, judgment, result, rule, suite

WINNING, LOSING, NOISY = "W" * 10, "L" * 10, "WL" * 5
REFUSED = judgment("error", error_kind="refused")
EXPIRED = Trust(["It expired.", "Its kappa is low."])


def changed(source, *free):
    changes = [ContractChange(description="x", free=each) for each in free]
    return ContractState(source=source, changes=changes)


@pytest.mark.parametrize(
    ("pairs", "floors", "trust", "verdict", "exit_code"),
    [
        (WINNING, "", None, "pass", 0),
        (WINNING, "UU", None, "inconclusive", 3),
        (NOISY, "", None, "inconclusive", 3),
        (NOISY, "FF", None, "fail", 1),
        (LOSING, "", EXPIRED, "untrusted", 4),
    ],
)
def test_the_worst_rule_decides(pairs, floors, trust, verdict, exit_code):
    outcome = result(evidence(suite(pairs, floors)), trust=trust)
    assert (outcome.verdict, outcome.exit_code, outcome.advisory) == (verdict, exit_code, False)


@pytest.mark.parametrize(
    ("pairs", "floors", "around", "exit_code"),
    [
        (NOISY, "", {}, 0),
        (NOISY, "UU", {}, 3),
        (NOISY + "--", "", {}, 3),
        (NOISY, "", {"state": changed("base", False)}, 3),
        ("WWWUU", "", {}, 3),
        (NOISY, "FF", {}, 1),
        (NOISY, "", {"trust": EXPIRED}, 4),
    ],
)
def test_warn_forgives_noise_only_when_it_is_alone(pairs, floors, around, exit_code):
    found = evidence(suite(pairs, floors), on_inconclusive="warn")
    assert result(found, **around).exit_code == exit_code


@pytest.mark.parametrize("trust", [Trust([]), EXPIRED])
@pytest.mark.parametrize("pairs", [WINNING, LOSING])
def test_advisory_mode_neither_passes_nor_blocks(pairs, trust):
    outcome = result(evidence(suite(pairs), mode="advisory"), trust=trust)
    assert (outcome.verdict, outcome.exit_code, outcome.advisory) == ("untrusted", 0, True)
    assert (trust.problems or ["still advisory"])[0] in outcome.headline
    assert ("is calibrated" in rule(outcome, "calibration").reason) == (not trust.problems)


def test_an_advisory_run_does_not_ask_for_the_label():
    outcome = result(evidence(suite(WINNING), mode="advisory"), state=changed("base", False))
    assert outcome.next_steps == ["To start gating, remove `mode: advisory`."]


def test_a_refused_judge_shows_no_figures_and_all_of_its_problems():
    outcome = result(evidence(suite(WINNING)), trust=EXPIRED, judged=False)
    assert [each.id for each in outcome.rules] == ["calibration"]
    assert (outcome.pairwise.wins, outcome.pairwise.not_judged, outcome.notes) == (0, 10, [])
    assert (outcome.reasons, outcome.next_steps) == (EXPIRED.problems, [EXPIRED.next_step])


@pytest.mark.parametrize(
    ("state", "verdict", "figure"),
    [
        (changed("base", True), "pass", None),
        (changed("base", True, False, False), "inconclusive", "2 changes, not accepted"),
        (changed("accepted", False), "pass", "1 change, accepted"),
    ],
)
def test_any_change_that_is_not_free_waits_for_the_label(state, verdict, figure):
    outcome = result(evidence(suite(WINNING)), state=state)
    found = rule(outcome, "contract")
    assert (outcome.verdict, found and found.figure) == (verdict, figure)
    assert len(outcome.next_steps) == (verdict != "pass")


def test_the_label_is_offered_beside_the_steps_of_the_deciding_rules_alone():
    outcome = result(evidence(suite(NOISY, "FF")), state=changed("base", False))
    [step] = outcome.next_steps
    assert outcome.verdict == "fail" and "gate:accept-contract" in step


def test_a_cause_is_given_before_its_symptom():
    outcome = decided(suite(NOISY + "---"))
    assert outcome.reasons == [rule(outcome, id).reason for id in ("unpaired_rate", "win_rate")]
    assert outcome.headline == outcome.reasons[0]


@pytest.mark.parametrize(
    ("pairs", "headline"),
    [
        ("===", "No output changed"),
        ("=" * 9 + "-", "No output with a baseline changed"),
        (WINNING, "better than the baseline"),
        ("WT" + "=" * 18, "won or tied"),
        ("WL" * 50, "within your margin"),
    ],
)
def test_a_pass_claims_no_more_than_was_shown(pairs, headline):
    outcome = decided(suite(pairs))
    assert outcome.verdict == "pass" and headline in outcome.headline


class TestNotes:
    def test_a_full_run_needs_none(self):
        assert decided(suite(WINNING)).notes == []

    @pytest.mark.parametrize(("letter", "bar"), [("W", "40%"), ("L", "50%")])
    def test_an_early_stop_says_how_far_it_read_and_what_was_cleared(self, letter, bar):
        outcome = decided(suite(letter * 200))
        read = outcome.pairwise.wins + outcome.pairwise.losses
        enough, exhaustive = outcome.notes
        assert enough.startswith(f"{read} of 200 pairs") and f"cleared {bar}" in enough
        assert "--exhaustive" in exhaustive

    @pytest.mark.parametrize("cap", [None, "max_calls"])
    def test_a_spent_cap_is_not_called_a_known_verdict(self, cap):
        found = evidence(suite(LOSING, "?"))
        found.cap = cap
        assert bool(result(found).notes) == (cap is None)

    def test_free_ties_and_groups_are_counted(self):
        cases = suite("WW===")
        cases[1].unit = cases[0].unit
        identical, groups = decided(cases).notes
        assert identical.endswith(": 3.") and "5 pairs are 4 units" in groups


class TestAdvice:
    def test_a_run_lends_its_rates_once_it_has_ten_verdicts(self):
        def like(**counts):
            return suite_like(Tally(**counts), 50, early_stop=False)

        assert like(wins=3, ties=2, losses=5, disagreements=30) == Suite(50, 0.2, 0.25, False)
        assert like(wins=3, ties=2, losses=4, disagreements=30) == Suite(50, early_stop=False)
        assert like(ties=40).ties < 1  # or no size would ever seem to be needed

    def test_more_cases_are_asked_for_only_where_they_would_help(self):
        needed = Suite(1).units_needed(0.4)
        assert size_advice(Suite(20), 0.4).endswith(f"it needs about {needed}.")
        assert size_advice(Suite(needed), 0.4).endswith("a `min_win_rate` of 0.4.")
        assert size_advice(Suite(1), 0.5).endswith("no `min_win_rate` at all.")

    @pytest.mark.parametrize(
        ("pairs", "hopeless"),
        [
            ("???", True),  # three wins come 6.4% of the time at a win rate of 0.4
            ("????", False),
            ("L???", True),
            ("L" * 9, False),  # that is a fail, not a suite too small
            ("-", False),
        ],
    )
    def test_a_suite_that_no_result_can_pass(self, pairs, hopeless):
        assert bool(out_of_reach(evidence(suite(pairs)))) == hopeless


@pytest.mark.parametrize(
    ("fields", "reasons"),
    [
        ({}, []),
        ({"outcome": "disagreement"}, ["disagreement"]),
        ({"outcome": "uncertain"}, ["abstention"]),
        ({"findings": (finding("uncertain", critical=True), finding("fail"))}, ["abstention"]),
        ({"findings": (finding("fail", critical=True), finding("error"))}, ["critical failure"]),
        ({"findings": (finding("disputed", critical=True),)}, ["critical failure"]),
        ({"findings": (finding("fail", critical=True, kind="check"),)}, []),
        ({"outcome": "error", "judgments": (REFUSED, judgment("A"))}, ["no verdict"]),
        ({"findings": (finding("error"),), "judgments": (REFUSED,)}, ["no verdict"]),
        ({"outcome": "error", "judgments": (judgment("error"),)}, []),  # a rerun may answer
        ({"judgments": (REFUSED,)}, []),  # the rest of the panel did
        ({"split": True}, ["panel split"]),
        ({"split": True, "overrides": (Override(Ruling("", "win", "x"), "tie"),)}, []),
    ],
)
def test_people_review_only_what_the_judge_left_in_doubt(fields, reasons):
    [case] = suite("W")
    for name, value in fields.items():
        setattr(case, name, value)
    assert case.review_reasons == reasons
