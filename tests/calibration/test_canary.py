import pytest

from gate.calibration.canary import _compare
from gate.calibration.report import Evidence
from tests.calibration.builders import items
from tests.decision.builders import IDENTITY, NOW
from tests.support.judge import Says, fair
from tests.support.project import PASS, UNTRUSTED


def compare(same=0, changed=0, errors=0, *, noise=0, subjects=1):
    """Against a report whose winner changed on `noise` of 20 repeats, and its criterion on all."""
    repeats = items((noise, "a", "a", {"repeat": "b"}), (20 - noise, "a", "a", {"repeat": "a"}))
    repeats += items((20, "pass", "pass", {"repeat": "fail"}), subject="right")
    report = Evidence(created=NOW, identity=IDENTITY, served_models=[], gold="", items=repeats)
    old = items((same + changed + errors, "a", "a"))
    new = items((same, "a", "a"), (changed, "a", "b"), (errors, "a", "error"))
    return _compare("winner", list(zip(old, new, strict=True)), report, subjects)


@pytest.mark.parametrize(
    ("changed", "noise", "subjects", "steady"),
    [
        # Fisher's one-sided p, for 20 verdicts against 20.
        (6, 0, 1, True),  # 1.01%
        (7, 0, 1, False),  # 0.42%
        (7, 0, 3, True),
        (11, 4, 1, True),  # 2.4%
        (13, 4, 1, False),  # 0.48%
    ],
)
def test_drift_is_change_beyond_the_judges_own_noise(changed, noise, subjects, steady):
    holds, line = compare(20 - changed, changed, noise=noise, subjects=subjects)
    assert holds == steady == ("within" in line)
    assert f"{changed} of 20 verdicts changed, against {noise} of 20" in line


def test_errors_are_no_changes_but_over_a_quarter_of_them_is_no_answer():
    holds, line = compare(30, errors=10)
    assert holds and "0 of 30 verdicts" in line
    holds, line = compare(29, errors=11)
    assert not holds and "no verdict on 11 of 40" in line


def test_each_subject_must_hold_on_the_items_that_had_a_verdict(project, judge):
    project.config["floor"]["criteria"] = ["right"]
    project.config["calibration"]["repeat_items"] = 20
    judge.decide = lambda asked: Says("{}") if asked.mentions("s0") else fair(asked)
    assert project.calibrate().exit == PASS
    judge.decide = lambda asked: "pass" if len(asked.answers) == 1 else fair(asked)
    ran = project.gate("canary")
    said = ran.text.replace("`", "")
    assert ran.exit == UNTRUSTED and "has drifted" in said
    assert "winner: 0 of 20 verdicts" in said and "right: 9 of 19 verdicts" in said

    project.config["calibration"]["min_items"] = 21
    ran = project.gate("canary")
    assert (ran.exit, ran.asked) == (UNTRUSTED, [])
