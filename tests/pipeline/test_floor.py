import pytest

from gate.inputs.records import Case, Output, ruling_digest
from tests.support.judge import Http, Says, answer, fair
from tests.support.project import FAIL, INCONCLUSIVE, PASS


@pytest.fixture
def floored(project):
    project.config["floor"]["criteria"] = ["right"]
    assert project.calibrate().exit == PASS
    return project


@pytest.fixture
def critical(project):
    project.gold(40)
    project.config["floor"]["criteria"] = ["right"]
    project.rubric["criteria"][0]["critical"] = True
    assert project.calibrate().exit == PASS
    return project


def grades(project, name, *verdicts):
    """The output `name` gets these grades, one ask after the other."""
    queue = iter(verdicts)
    alone = lambda asked: len(asked.answers) == 1 and asked.mentions(name)  # noqa: E731
    project.judge.decide = lambda asked: next(queue) if alone(asked) else fair(asked)


def singles(ran):
    return [asked for asked in ran.asked if len(asked.answers) == 1]


@pytest.mark.parametrize(("bad", "exit"), [(2, PASS), (3, FAIL)])
def test_the_pass_rate_must_reach_its_minimum(floored, bad, exit):
    floored.suite("0" * bad + "W" * (20 - bad))
    ran = floored.run()
    assert (ran.exit, ran.result["floor"]["pass_rate"]) == (exit, (20 - bad) / 20)
    assert ran.result["floor"]["failures"] == {"right": bad}


def test_unchanged_outputs_face_the_floor_too_and_are_graded_once(floored):
    floored.suite("0" * 10)
    floored.write("candidate.jsonl", floored.read("baseline.jsonl"))
    assert len(floored.run().asked) == 10
    floored.edit("candidate.jsonl", 0, output=answer("new", 2))
    ran = floored.run()
    assert (ran.exit, len(singles(ran))) == (FAIL, 1)


@pytest.mark.parametrize(("bad", "exit"), [(1, PASS), (2, INCONCLUSIVE), (3, FAIL)])
@pytest.mark.parametrize("unknown", ["uncertain", Http(500)])
def test_what_is_not_known_goes_against_both_verdicts(floored, bad, exit, unknown):
    floored.suite("0" * bad + "W" * (20 - bad))
    grades(floored, "x19", unknown)
    assert floored.run().exit == exit


def test_a_failed_check_saves_the_call(floored):
    floored.edit("candidate.jsonl", 0, output=" ")
    ran = floored.run()
    assert (ran.exit, len(singles(ran)), ran.result["floor"]["failures"]) == (
        PASS,
        19,
        {"not_empty": 1},
    )
    floored.config["floor"]["checks"][0]["critical"] = True
    assert floored.run().exit == FAIL


def test_criteria_outside_the_floor_do_not_count(project):
    project.rubric["criteria"].append(
        {"id": "kind", "question": "Kind?", "pass": "Yes", "fail": "No"}
    )
    project.config["floor"]["criteria"] = ["right"]
    project.judge.decide = lambda a: Says(
        a.reply(fair(a), **{"kind": "fail"} if len(a.answers) == 1 else {})
    )
    project.calibrate()
    assert project.run().exit == PASS


def test_a_minimum_by_tag(floored):
    floored.suite("0" + "W" * 19)
    for n in (0, 1):
        floored.edit("cases.jsonl", n, tags=["legal"])
    floored.config["floor"]["min_pass_rate_by_tag"] = {"legal": 0.5}
    assert floored.run().exit == PASS
    floored.config["floor"]["min_pass_rate_by_tag"] = {"legal": 0.6}
    assert floored.run().exit == FAIL


@pytest.mark.parametrize(
    ("verdicts", "exit", "status"),
    [
        (("fail", "fail", "fail"), FAIL, "fail"),
        (("fail", "pass", "fail"), INCONCLUSIVE, "disputed"),
        (("fail", "pass", "pass"), PASS, "cleared"),
        (("fail", "uncertain", "pass"), INCONCLUSIVE, "disputed"),
        (("fail", Http(500), "pass"), INCONCLUSIVE, "error"),
        (("fail", Http(500), "fail"), INCONCLUSIVE, "disputed"),
        (("uncertain",), INCONCLUSIVE, "uncertain"),
        ((Http(500),), INCONCLUSIVE, "error"),
    ],
)
def test_a_critical_alarm_is_asked_twice_more(critical, verdicts, exit, status):
    grades(critical, "x5", *verdicts)
    ran = critical.run()
    assert (ran.exit, len(singles(ran))) == (exit, 19 + len(verdicts))
    assert critical.read("gate-out/case-results.jsonl")[5]["findings"][0]["status"] == status
    assert "c5" in critical.comment()


def test_a_rerun_cannot_roll_the_dice_again(critical):
    grades(critical, "x5", "fail", "pass", "fail")
    critical.run()
    critical.judge.decide = fair
    ran = critical.run()
    assert (ran.exit, ran.asked) == (INCONCLUSIVE, [])


def test_a_critical_case_makes_every_criterion_critical(floored):
    floored.suite("0" + "W" * 19)
    assert floored.run().exit == PASS
    floored.edit("cases.jsonl", 0, critical=True)
    ran = floored.run()
    assert (ran.exit, len(ran.asked), ran.result["headline"]) == (
        FAIL,
        2,
        "Critical failure in `c0`.",
    )


def test_a_failed_check_does_not_hide_a_critical_failure(critical):
    critical.config["floor"]["checks"].append({"id": "short", "type": "max_length", "value": 40})
    critical.edit("candidate.jsonl", 0, output=answer("x0", 0) + " More." * 9)
    assert critical.run().exit == FAIL


@pytest.mark.parametrize(("label", "quality", "exit"), [("pass", 0, PASS), ("fail", 2, FAIL)])
def test_a_ruling_on_a_criterion(critical, label, quality, exit):
    critical.edit("candidate.jsonl", 0, output=answer("x0", quality))
    binding = ruling_digest(Case("c0", "Question 0?"), Output(answer("x0", quality)))
    ruling = {"digest": binding, "criterion": "Right", "label": label, "annotator": "first"}
    critical.write("calibration/rulings.jsonl", [ruling])
    assert critical.run().exit == exit
    critical.write("calibration/rulings.jsonl", [ruling | {"criterion": "rihgt"}])
    assert "`rihgt` count for no floor criterion" in critical.run().text


def test_a_large_suite_is_sampled_but_critical_cases_never(floored):
    floored.suite("=" * 400)
    for n in range(0, 400, 40):
        floored.edit("cases.jsonl", n, critical=True)
    ran = floored.run()
    assert ran.exit == PASS and ran.result["floor"]["stopped_early"] and len(ran.asked) < 90
    assert all(any(asked.mentions(f"y{n}") for asked in ran.asked) for n in range(0, 400, 40))
    assert floored.run().asked == []


def test_a_sample_can_fail_the_floor(floored):
    floored.suite("0=" * 200)
    floored.write("baseline.jsonl", floored.read("candidate.jsonl"))
    ran = floored.run()
    assert ran.exit == FAIL and len(ran.asked) < 40


def test_known_failures_count_against_the_sample_and_do_not_skew_its_rate(floored):
    floored.suite("=" * 400)
    rows = [
        row | {"output": ""} if n < 20 else row
        for n, row in enumerate(floored.read("baseline.jsonl"))
    ]
    for side in ("candidate", "baseline"):
        floored.write(f"{side}.jsonl", rows)
    ran = floored.run()
    assert (ran.exit, ran.result["floor"]["pass_rate"]) == (PASS, 0.95) and 90 < len(
        ran.asked
    ) < 150


def test_a_critical_criterion_is_judged_on_every_case(critical):
    critical.suite("=" * 160)
    ran = critical.run()
    assert (ran.exit, len(ran.asked)) == (PASS, 160)
    critical.suite("=" * 159 + "0")
    assert critical.run().exit == FAIL


def test_an_output_that_the_judge_always_refuses_goes_to_people(critical):
    grades(critical, "x5", Says(None, finish="content_filter"))
    ran = critical.run()
    assert ran.exit == INCONCLUSIVE and "gate label review" in ran.result["next_steps"][0]
    assert "no verdict" in critical.comment()
