"""Verdicts of `gate run`, on suites whose right answer is known by construction."""

import json

import pytest
from pytest import approx

from gate.inputs.records import Case, Output, ruling_digest
from tests.support.judge import Http, Says, answer, fair
from tests.support.project import ERROR, FAIL, INCONCLUSIVE, KEY, PASS, UNTRUSTED


def rule(ran, name):
    return next(each for each in ran.result["rules"] if each["id"] == name)


@pytest.mark.parametrize(
    ("letters", "exit", "rate"),
    [
        ("W" * 10 + "T" * 30, PASS, 0.625),
        ("W" * 10 + "L" * 30, FAIL, 0.25),
        ("WL" * 5, INCONCLUSIVE, 0.5),
    ],
)
def test_verdict_counts_and_rate(calibrated, letters, exit, rate):
    calibrated.suite(letters)
    ran = calibrated.run()
    counts = tuple(map(letters.count, "WTL"))
    assert (ran.exit, ran.pairwise("wins", "ties", "losses", "win_rate")) == (exit, (*counts, rate))
    assert "{} W, {} T, {} L".format(*counts) in calibrated.comment()
    assert len(ran.asked) == ran.result["judge"]["calls"] == 2 * len(letters)


def test_the_summary_names_the_failing_cases(calibrated):
    calibrated.suite("T" + "L" * 8)
    ran = calibrated.run()
    assert ran.exit == FAIL and "c3" in ran.text
    assert sorted(rule(ran, "win_rate")["cases"]) == [f"c{n}" for n in range(1, 9)]


def test_worse_within_the_margin_says_so(calibrated):
    calibrated.suite("L" * 8 + "T" * 92)
    assert calibrated.run().exit == PASS
    assert "measurably worse, within your margin" in calibrated.comment()


def test_only_changed_outputs_are_judged(calibrated):
    calibrated.suite("WTWT" + "=" * 36)
    ran = calibrated.run()
    assert (ran.exit, len(ran.asked), ran.pairwise("ties", "identical")) == (PASS, 8, (38, 36))


def test_line_ends_do_not_make_an_output_differ(calibrated):
    calibrated.suite("=")
    calibrated.edit("baseline.jsonl", 0, output="One.\nTwo.")
    calibrated.edit("candidate.jsonl", 0, output="One.\r\nTwo.")
    ran = calibrated.run()
    assert (ran.exit, ran.asked) == (PASS, [])


def test_a_trace_makes_an_output_differ_only_if_the_judge_sees_it(project):
    project.suite("=")
    for side, tool in (("candidate", "refund"), ("baseline", "lookup")):
        trace = [{"kind": "tool_call", "tool": tool, "text": "{}"}]
        project.edit(f"{side}.jsonl", 0, trace=trace)
    project.config["mode"] = "advisory"
    assert project.run().asked == []
    project.rubric["sees"] = ["input", "output", "trace"]
    assert all("refund" in asked.prompt for asked in project.run().asked[:2] or [None])
    project.edit("candidate.jsonl", 0, trace=None)
    ran = project.run()
    assert ran.exit == ERROR and "sees `trace`" in ran.text


def test_one_judgment_listed_many_times_is_one_piece_of_evidence(calibrated):
    for name, row in (
        ("cases", {"input": "Why?"}),
        ("candidate", {"output": answer("x", 2)}),
        ("baseline", {"output": answer("y", 1)}),
    ):
        calibrated.write(f"{name}.jsonl", [{"id": n, **row} for n in range(30)])
    ran = calibrated.run()
    assert (ran.exit, len(ran.asked), ran.pairwise("wins", "units")) == (INCONCLUSIVE, 2, (30, 1))


def test_a_margin_that_no_result_can_meet_is_said_first(calibrated):
    calibrated.suite("WWW")
    ran = calibrated.run()
    assert ran.text.startswith("Warning: No result can pass") and "needs about" in ran.text
    calibrated.suite("WWWW")
    assert "No result can pass" not in calibrated.run().text


def test_an_inconclusive_run_says_what_would_settle_it(calibrated):
    calibrated.suite("WTL" * 10)
    (step,) = calibrated.run().result["next_steps"]
    assert "supports a `min_win_rate` of 0.3." in step and "it needs about 1" in step


def test_warn_forgives_sampling_noise_and_nothing_else(calibrated):
    calibrated.config["on_inconclusive"] = "warn"
    calibrated.suite("WL" * 5)
    ran = calibrated.run()
    assert (ran.exit, ran.result["verdict"]) == (PASS, "inconclusive")
    calibrated.suite("WL" * 5, salt="again")
    calibrated.judge.decide = lambda asked: Http(500) if asked.mentions("x0") else fair(asked)
    assert calibrated.run().exit == INCONCLUSIVE
    calibrated.suite("L" * 10)
    calibrated.judge.decide = fair
    assert calibrated.run().exit == FAIL


def test_overflowing_outputs_are_errors_and_never_cut_to_fit(calibrated):
    calibrated.suite("L" * 15 + "W" * 25 + "L" * 10)
    error = {"error": {"message": "Too long.", "code": "context_length_exceeded"}}
    worst = [f"x{n}" for n in range(15)]
    calibrated.judge.decide = lambda a: Http(400, error) if any(map(a.mentions, worst)) else fair(a)
    ran = calibrated.run()
    assert (ran.exit, ran.pairwise("wins", "losses", "errors")) == (INCONCLUSIVE, (25, 10, 15))
    assert "25 W, 0 T, 10 L, 15 without a verdict" in calibrated.comment()
    assert ran.result["judge"]["errors_by_kind"] == {"too_long": 30}


@pytest.mark.parametrize("letters", ["W" * 40, "L" * 40])
def test_an_error_rate_over_its_limit_rules_out_pass_and_fail(calibrated, letters):
    calibrated.suite(letters)
    broken = ["x0", "x1"]
    calibrated.judge.decide = lambda a: Http(500) if any(map(a.mentions, broken)) else fair(a)
    assert calibrated.run().exit != INCONCLUSIVE  # 4 of 80 is at the limit
    calibrated.suite(letters, salt="again")
    broken.append("x2")
    ran = calibrated.run()
    assert (ran.exit, ran.result["judge"]["error_rate"]) == (INCONCLUSIVE, 6 / 80)
    assert ran.result["headline"].startswith("Too many judgments failed")


@pytest.mark.parametrize(("flips", "exit"), [(12, PASS), (13, INCONCLUSIVE)])
def test_the_disagreement_limit(calibrated, flips, exit):
    calibrated.suite("T" * flips + "W" * (20 - flips) + "=" * 5)
    calibrated.judge.decide = lambda asked: fair(asked).replace("tie", "A")
    ran = calibrated.run()
    assert (ran.exit, ran.pairwise("disagreements", "disagreement_rate")) == (
        exit,
        (flips, flips / 20),
    )


@pytest.mark.parametrize(("missing", "exit"), [(2, PASS), (3, INCONCLUSIVE), (20, INCONCLUSIVE)])
def test_the_unpaired_limit(calibrated, missing, exit):
    calibrated.write("baseline.jsonl", calibrated.read("baseline.jsonl")[missing:])
    ran = calibrated.run()
    assert (ran.exit, ran.pairwise("unpaired"), ran.result["floor"]["passed"]) == (
        exit,
        (missing,),
        20,
    )


def test_a_crash_is_a_loss_and_misses_the_floor(calibrated):
    calibrated.edit("candidate.jsonl", 0, output=None, error="timed out")
    ran = calibrated.run()
    assert (ran.exit, ran.pairwise("losses"), ran.result["floor"]["failed"]) == (PASS, (1,), 1)
    assert len(ran.asked) == 38
    calibrated.edit("cases.jsonl", 0, critical=True)
    assert calibrated.run().exit == FAIL


def test_minimums_by_tag(calibrated):
    calibrated.suite("L" * 8 + "W" * 40)
    for n in range(8):
        calibrated.edit("cases.jsonl", n, tags=["refunds"])
    ran = calibrated.run()
    assert ran.exit == PASS and ran.result["pairwise"]["by_tag"]["refunds"]["losses"] == 8
    assert ran.result["pairwise"]["by_criterion"]["right"]["wins"] == 40
    calibrated.config["pairwise"]["min_win_rate_by_tag"] = {"refunds": 0.3}
    ran = calibrated.run()
    assert ran.exit == FAIL and ran.result["headline"].startswith("In `refunds`: the candidate")
    calibrated.config["pairwise"]["min_win_rate_by_tag"] = {"refund": 0.3}
    ran = calibrated.run()
    assert ran.exit == ERROR and "`refunds`" in ran.text


@pytest.mark.parametrize("bought", [True, False])
def test_wins_bought_with_length_are_flagged(calibrated, bought):
    calibrated.suite("W" * 30 + "L" * 10)
    rows = calibrated.read("candidate.jsonl")
    for n, row in enumerate(rows):
        row["output"] += " More." * 20 * (n < 30 if bought else n % 2) + " " * (n % 3)
    calibrated.write("candidate.jsonl", rows)
    ran = calibrated.run()
    assert any("bought with length" in each for each in ran.result["warnings"]) == bought
    assert ran.result["pairwise"]["length"]["ratio"] > 2


def test_a_ruling_overrides_the_judge_on_those_outputs_only(calibrated):
    calibrated.suite("T" + "=" * 19)
    calibrated.judge.decide = lambda asked: "A"
    assert calibrated.run().exit == INCONCLUSIVE
    binding = ruling_digest(
        Case("c0", "Question 0?"), Output(answer("x0", 1)), Output(answer("y0", 1))
    )
    calibrated.write(
        "calibration/rulings.jsonl", [{"digest": binding, "label": "tie", "annotator": "first"}]
    )
    assert calibrated.run().exit == PASS
    assert (
        calibrated.read("gate-out/case-results.jsonl")[0]["overrides"][0]["judge_said"]
        == "disagreement"
    )
    calibrated.edit("candidate.jsonl", 0, output=answer("x0", 1) + "!")
    assert calibrated.run().exit == INCONCLUSIVE


def test_advisory_mode_judges_without_trust_and_never_blocks(project):
    project.config["mode"] = "advisory"
    project.suite("L" * 20)
    ran = project.run()
    assert (ran.exit, ran.result["verdict"], ran.pairwise("losses")) == (0, "untrusted", (20,))
    project.suite("W" * 20)
    project.calibrate()
    assert project.run().result["verdict"] == "untrusted"
    assert "uncalibrated, not gating" in project.comment() and "✅" not in project.comment()


@pytest.mark.parametrize("side", ["candidate", "baseline"])
def test_a_judge_never_rates_its_own_model(calibrated, side):
    calibrated.edit(f"{side}.jsonl", 3, model="Umpire-1")
    ran = calibrated.run()
    assert (ran.exit, ran.asked) == (UNTRUSTED, []) and "own model" in ran.text


def test_the_same_family_is_a_warning(project):
    project.config["judge"]["model"] = project.judge.model = "gpt-6-luna"
    project.calibrate()
    project.edit("candidate.jsonl", 0, model="gpt-6.2-sol")
    ran = project.run()
    assert ran.exit == PASS and "same family" in ran.result["warnings"][0]


def test_a_model_that_changes_midway_leaves_no_figures(calibrated):
    seen = len(calibrated.judge.asked)
    calibrated.judge.decide = lambda asked: Says(
        asked.reply(fair(asked)),
        model="umpire-2" if len(calibrated.judge.asked) > seen + 25 else None,
    )
    ran = calibrated.run()
    assert (ran.exit, ran.pairwise("wins")) == (UNTRUSTED, (0,)) and "`umpire-2`" in ran.text


def test_judgments_and_costs_are_recorded(calibrated):
    calibrated.config["judge"]["prices"] = {"input": 2, "output": 10}
    spent = calibrated.run().result["judge"]
    tokens = spent["tokens"]
    assert tokens["output"] == 40 * 40
    assert spent["cost"] == approx((2 * tokens["input"] + 10 * tokens["output"]) / 1e6)
    first, second = calibrated.read("gate-out/judgments.jsonl")[:2]
    assert (first["order"], first["verdicts"]["winner"], second["verdicts"]["winner"]) == (
        "ab",
        "A",
        "B",
    )
    assert (first["served_model"], first["attempts"], first["identity"]) == (
        "umpire-1",
        1,
        spent["identity"],
    )
    again = calibrated.run().result["judge"]
    assert (again["calls"], again["cache_hits"], again["cost"]) == (0, 40, 0)


def test_an_unknown_price_is_not_zero(calibrated):
    assert calibrated.run().result["judge"]["cost"] is None
    assert "unknown" in calibrated.comment()


@pytest.mark.parametrize(
    ("name", "content", "said"),
    [
        ("cases.jsonl", "", "cases.jsonl"),
        ("candidate.jsonl", json.dumps({"id": "c0", "output": "x"}), "no row for 19 cases: `c1`"),
        ("candidate.jsonl", None, "candidate.jsonl: is missing"),
        ("baseline.jsonl", None, "gate generate --baseline"),
        ("baseline.jsonl", "{", "baseline.jsonl:1"),
        ("calibration/rulings.jsonl", '{"label": "win"}', "rulings.jsonl"),
    ],
)
def test_bad_input_stops_before_any_call_and_leaves_no_old_result(calibrated, name, content, said):
    assert calibrated.run().exit == PASS
    path = calibrated.root / name
    path.unlink() if content is None else path.write_text(content)
    ran = calibrated.run()
    assert (ran.exit, ran.asked, ran.result) == (ERROR, [], None) and said in ran.text
    assert "✅" not in calibrated.comment() and not calibrated.files_holding(KEY)


def test_a_file_is_not_its_own_baseline(calibrated):
    ran = calibrated.run("--candidate", "baseline.jsonl")
    assert ran.exit == ERROR and "both the candidate and the baseline" in ran.text


def test_a_config_in_another_folder(calibrated):
    calibrated.save()
    calibrated.root, inner = calibrated.root.parent, calibrated.root
    assert calibrated.run("-c", "repo/gate.yml").exit == PASS
    assert (inner / ".gate/cache/judgments.sqlite").exists()


def test_repeats_of_a_question_count_once(calibrated):
    calibrated.suite("W" * 15)
    calibrated.write("cases.jsonl", [{"id": f"c{n}", "input": f"Why {n % 3}?"} for n in range(15)])
    ran = calibrated.run()
    assert (ran.exit, ran.pairwise("wins", "units")) == (INCONCLUSIVE, (15, 3))


def test_a_further_rule_does_not_soften_the_others(calibrated):
    calibrated.suite("L" * 6 + "=" * 94)
    calibrated.edit("cases.jsonl", 99, tags=["untouched"])
    calibrated.config["pairwise"]["min_win_rate_by_tag"] = {"untouched": 0.4}
    assert calibrated.run().exit == FAIL


def test_a_server_that_stops_naming_its_model_is_not_the_calibrated_one(calibrated):
    calibrated.judge.model = None
    ran = calibrated.run()
    assert ran.exit == UNTRUSTED and "not named by the server" in ran.text
    assert calibrated.calibrate().exit == calibrated.run().exit == PASS


def test_a_rate_is_never_shown_as_the_threshold_that_it_misses(calibrated):
    calibrated.suite("=" * 250)
    rows = [
        row | {"output": ""} if n < 26 else row
        for n, row in enumerate(calibrated.read("baseline.jsonl"))
    ]
    for side in ("candidate", "baseline"):
        calibrated.write(f"{side}.jsonl", rows)
    assert rule(calibrated.run(), "floor")["figure"] == "89.6% of 250"


def test_the_cases_of_a_group_count_once(calibrated):
    calibrated.suite("W" * 15)
    cases = [row | {"group": f"g{n % 3}"} for n, row in enumerate(calibrated.read("cases.jsonl"))]
    calibrated.write("cases.jsonl", cases)
    ran = calibrated.run()
    assert (ran.exit, ran.pairwise("wins", "units")) == (INCONCLUSIVE, (15, 3))
