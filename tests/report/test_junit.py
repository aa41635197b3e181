from xml.etree import ElementTree

import pytest
from hypothesis import example, given, settings

from gate.report.junit import render_junit, render_junit_error
from tests.report import builders as make
from tests.report.builders import EVERYTHING_NASTY, hostile

OUTCOMES = ("win", "tie", "loss", "error", "disagreement", "not_judged")


def read(pieces):
    """Each test's kind by its name, once the totals are seen to be true."""
    root = ElementTree.fromstring("".join(pieces).encode())
    for suite in (root, *root):
        totals = {"tests": "testcase", "failures": "failure", "errors": "error"}
        for total, tag in (totals | {"skipped": "skipped"}).items():
            assert int(suite.get(total)) == len(list(suite.iter(tag)))
    return {t.get("name"): t[0].tag if len(t) else "passed" for t in root.iter("testcase")}


def mixed(verdict, **changes):
    return make.run([make.case(outcome, outcome) for outcome in OUTCOMES], verdict, **changes)


def test_failures_are_kept_apart_from_judge_errors():
    kinds = read(render_junit(mixed("fail")))
    expected = ["passed", "passed", "failure", "error", "skipped", "skipped"]
    assert [kinds[outcome] for outcome in OUTCOMES] == expected
    assert (kinds["Verdict"], kinds["Win rate"], kinds["Floor"]) == ("failure", "failure", "passed")


@pytest.mark.parametrize("verdict", ["pass", "inconclusive"])
def test_a_gate_that_does_not_block_shows_no_red_and_hides_no_loss(verdict):
    kinds = read(render_junit(mixed(verdict, exit_code=0)))
    assert set(kinds.values()) == {"passed", "skipped"}
    assert kinds["loss"] == kinds["error"] == "skipped"
    assert (kinds["Verdict"] == "passed") == (verdict == "pass")


@pytest.mark.parametrize("verdict", ["inconclusive", "untrusted"])
def test_a_gate_that_blocks_is_red_though_every_case_won(verdict):
    assert read(render_junit(make.run([make.case("a")], verdict, rules=[])))["Verdict"] == "error"


def test_advisory_mode_is_neither_red_nor_green():
    kinds = read(render_junit(mixed("untrusted", advisory=True, exit_code=0)))
    assert set(kinds.values()) == {"skipped"}


@settings(max_examples=100, derandomize=True, deadline=None, database=None)
@given(hostile)
@example(EVERYTHING_NASTY)
def test_any_text_gives_valid_xml(text):
    assert "failure" in read(render_junit(make.run_full_of(text))).values()
    assert read(render_junit_error(text, f"{text}\ud800")) == {"Verdict": "error"}
