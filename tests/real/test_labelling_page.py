"""The labelling page in real Chromium, worked by scripted voters."""

import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

from tests.labelling.voters import (
    ITEMS,
    LABELS,
    SCRIPT,
    by_quality,
    first_run,
    label,
    right_labels,
    spawned,
)
from tests.support.browser import open_page
from tests.support.judge import fair

pytestmark = pytest.mark.real


@contextmanager
def labelling(project, *arguments):
    faults = []
    with spawned(project, *arguments) as (process, voter), open_page() as tab:
        tab.on("pageerror", lambda error: faults.append(error))
        tab.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        tab.goto(voter.url)
        tab.wait_for_selector(".answer")
        yield tab, process
    assert not faults


def at(tab, item):
    expect(tab.locator("#task")).to_have_attribute("data-item", str(item))


def work_through(tab, process, choose=by_quality):
    """Votes by keyboard on every open item, finishes, and returns what the command then said."""
    while item := tab.locator("#task").get_attribute("data-item"):
        tab.keyboard.press(choose(*tab.locator(".answer").all_inner_texts())[0].lower())
        expect(tab.locator("#task")).not_to_have_attribute("data-item", item)
    tab.get_by_role("button", name="Finish").click()
    expect(tab.locator(".end")).to_contain_text("Next: ")
    said = process.stdout.read()
    assert process.wait() == 0
    return said


def test_two_annotators_and_an_adjudicator_get_from_a_run_to_a_trusted_report(project):
    def hasty(*texts):
        return "tie" if len(texts) == 2 and "Answer x1" in str(texts) else by_quality(*texts)

    first_run(project, "WL0" * 8, min_items=20)
    with labelling(project, "--as", "first", *SCRIPT) as session:
        assert "Next: `gate label --as NAME`" in work_through(*session)
    with labelling(project, "--as", "second", *SCRIPT) as session:
        assert "Next: `gate label adjudicate --as NAME`" in work_through(*session, hasty)
    with labelling(project, "adjudicate", "--as", "third", *SCRIPT) as session:
        assert "Next: `gate calibrate`" in work_through(*session)
    ran = project.calibrate()
    assert ran.exit == 0 and ran.result["trusted"], ran
    winner = ran.result["pairwise"]
    assert (winner["items"], winner["kappa"], winner["unresolved"]) == (24, 1, 0)
    assert winner["human_kappa"] < 1 and ran.result["criteria"]["right"]["kappa"] == 1


def test_a_ruling_in_the_page_overrides_the_judge_in_the_next_run(project):
    project.rubric["criteria"][0]["critical"] = True
    project.config["floor"]["criteria"] = None
    project.gold(40)
    assert project.calibrate().exit == 0
    project.judge.decide = lambda asked: (
        "fail" if len(asked.answers) == 1 and asked.mentions("x3") else fair(asked)
    )
    assert project.run().result["verdict"] == "fail"
    with labelling(project, "review", "--as", "first") as session:
        assert "`gate run` applies it" in work_through(*session)
    assert project.run().result["verdict"] == "pass"


def test_keys_undo_skip_and_coming_back(project):
    criterion = project.rubric["criteria"][0]
    project.rubric["criteria"] += [criterion | {"id": name} for name in ("kind", "safe")]
    label(first_run(project), "sample", "--pairs", 2, "--singles", 2)

    def saved():
        expect(tab.locator("#saved")).to_have_text("Saved")
        return [(row.get("criterion"), row["label"]) for row in project.read(LABELS)]

    with labelling(project, "--as", "first", *SCRIPT) as (tab, process):
        tab.keyboard.down("t")
        at(tab, 1)
        tab.keyboard.down("t")  # held, so it is a repeat
        tab.keyboard.up("t")
        assert saved() == [(None, "tie")]
        tab.keyboard.press("u")
        at(tab, 0)
        assert saved() == []
        tab.keyboard.press("s")
        at(tab, 1)
        best = by_quality(*tab.locator(".answer").all_inner_texts())
        tab.locator(f"#ballot [data-choice={best}]").dblclick(delay=60)
        at(tab, 2)
        (row,) = project.read(LABELS)
        assert row["label"] == right_labels(project)[row["item"]]
        tab.keyboard.type("pfp")
        at(tab, 3)
        assert saved()[1:] == [("right", "pass"), ("kind", "fail"), ("safe", "pass")]
        tab.keyboard.press("ArrowLeft")
        at(tab, 2)
        tab.keyboard.type("jp")
        assert ("kind", "pass") in saved() and len(saved()) == 4
        tab.reload()
        at(tab, 0)
        expect(tab.locator("#count")).to_have_text("2 of 4 done")
        process.kill()
        process.wait()
        tab.keyboard.press("a")
        expect(tab.locator("#problem")).to_contain_text("Not saved")
        expect(tab.locator("#count")).to_have_text("2 of 4 done")
        at(tab, 0)


def test_hostile_text_stays_text(project):
    hostile = "</div><script>alert(1)</script><img src=x onerror=alert(2)>[x](javascript:1) 退款😀"
    project.rubric |= {"sees": ["input", "output", "trace"], "guidance": hostile}
    project.rubric["criteria"][0]["question"] = hostile
    shutil.rmtree(project.root / "calibration")
    trace = [{"kind": "tool_call", "tool": hostile, "text": hostile}]
    asked = [{"role": "user", "content": hostile}]
    item = {
        "id": hostile,
        "input": asked,
        "a": hostile + "\u202e",
        "a_trace": trace,
        "b": "w" * 9000,
    }
    project.write(ITEMS, [item])
    with labelling(project, "--as", "<b>first</b>", *SCRIPT) as (tab, _):
        shown = tab.locator("body").inner_text()
        assert shown.count(hostile) == 6 and "as <b>first</b>" in shown and "\u202e" not in shown
        assert tab.locator("body :is(script, img, a)").count() == 0
        assert tab.locator("#task").evaluate("main => main.scrollWidth <= main.clientWidth")
