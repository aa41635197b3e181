"""Which items a calibration asks about, and how."""

import os
import time

from tests.support.judge import answer, fair
from tests.support.project import ERROR, PASS


def test_each_subject_is_repeated_and_probed_where_the_judge_saw_the_fault(project, judge):
    project.config["floor"]["criteria"] = ["right"]
    project.config["calibration"] |= {"probes": ["padding"], "min_items": 19}
    project.edit("calibration/labels.jsonl", 8, label="b")  # the votes on p2 now differ
    project.edit("calibration/items.jsonl", 2, b=answer("b1", 2) + " And so on." * 300)
    misjudged = {"a0": "tie", "s0": "pass", "s1": "fail"}
    judge.decide = lambda asked: next(
        (said for name, said in misjudged.items() if asked.mentions(name)), fair(asked)
    )
    ran = project.calibrate()
    assert ran.exit == PASS
    probed = {item["id"] for item in ran.result["items"] if item["probes"]}
    assert probed == {f"p{n}" for n in (1, *range(3, 20))} | {f"s{n}" for n in range(2, 20, 2)}
    assert ran.result["pairwise"]["repeated"] == ran.result["criteria"]["right"]["repeated"] == 10
    assert ran.result["criteria"]["right"]["false_alarms_per_run"] == 20 / 10  # cases, good items
    assert not any(asked.mentions("a2") for asked in ran.asked)
    lengths = [len(text) for asked in ran.asked for text in asked.answers if "Answer a1 " in text]
    assert max(lengths) > 3300  # padded past its rival


def test_old_reports_are_compared_like_with_like(project):
    project.gold(30)
    project.config["calibration"]["min_items"] = 5
    first = project.calibrate()
    dev = [project.calibrate("--split", "dev").result for _ in range(3)]
    last = project.calibrate().result
    names = [path.name for path in project.reports()]
    assert first.result["upgrade"] is dev[0]["upgrade"] is None
    assert (dev[2]["upgrade"]["previous"], dev[2]["upgrade"]["changed"]) == (names[2], [])
    assert (last["upgrade"]["previous"], last["upgrade"]["changed"]) == (names[0], ["the gold"])
    tuned = f"tuned on them: {len(dev[0]['items'])} items."
    assert any(tuned in note for note in last["notes"])
    assert not any("tuned" in note for each in (first.result, *dev) for note in each["notes"])


def test_answers_are_kept_for_a_day(project):
    folder = project.root / ".gate/cache"
    folder.mkdir(parents=True)
    for hours in (23.5, 24.5):
        (path := folder / f"calibrating-{hours}.sqlite").touch()
        os.utime(path, (time.time() - hours * 3600,) * 2)
    project.calibrate()
    assert [path.name for path in folder.glob("calibrating-*")] == ["calibrating-23.5.sqlite"]


def test_judges_are_counted_as_tried_on_any_part_of_this_gold(project):
    def calibrate(version, edited):
        project.rubric["version"] = version
        rows = project.read("calibration/items.jsonl")
        for row in rows[:edited]:
            row["input"] += "?"
        project.write("calibration/items.jsonl", rows)
        return project.calibrate().result["judges_tried"]

    project.gold(2)
    assert [calibrate(1, 0), calibrate(2, 1), calibrate(3, 4)] == [1, 2, 1]


def test_a_damaged_report_does_not_stand_in_the_way_of_a_new_one(project):
    project.gold(2)
    project.calibrate()
    project.reports()[0].write_text("{")
    report = project.calibrate().result
    assert report["upgrade"] is None and "not a whole calibration" in report["notes"][-1]


def test_a_minimum_for_a_tag_that_no_item_has_is_refused_before_any_call(project):
    project.config["calibration"]["min_kappa_by_tag"] = {"hard": 0.5}
    ran = project.calibrate()
    assert (ran.exit, ran.asked) == (ERROR, []) and "hard" in ran.text
