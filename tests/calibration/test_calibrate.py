import json
import re
import time

import pytest
from pytest import approx

from tests.support.judge import Http, Says, answer, fair
from tests.support.project import ERROR, PASS, UNTRUSTED


def on(names, verdict):
    """A judge that is fair but for the named outputs."""
    return lambda asked: verdict if any(map(asked.mentions, names)) else fair(asked)


def wrong(asked):
    return {"A": "B", "B": "A", "pass": "fail", "fail": "pass"}[fair(asked)]


def vote(project, item, annotator, label, **more):
    rows = [
        r
        for r in project.read("calibration/labels.jsonl")
        if (r["item"], r["annotator"]) != (item, annotator)
    ]
    row = {"item": item, "annotator": annotator, "label": label, "source": "synthetic", **more}
    project.write("calibration/labels.jsonl", [*rows, row])


def edit_report(project, edit):
    path = project.reports()[-1]
    report = json.loads(path.read_text())
    edit(report)
    path.write_text(json.dumps(report))


def test_a_report_is_added_with_its_pages(project):
    ran = project.calibrate()
    (path,) = project.reports()
    assert (
        re.fullmatch(r"\d{8}T\d{6}Z-[0-9a-f]{12}\.json", path.name)
        and path.with_suffix(".md").exists()
    )
    assert (ran.exit, ran.result["served_models"], ran.result["judges_tried"]) == (
        PASS,
        ["umpire-1"],
        1,
    )
    assert ran.pairwise("items", "kappa", "human_kappa", "annotators", "repeated") == (
        20,
        1,
        1,
        2,
        10,
    )
    again = project.calibrate()
    assert len(again.asked) == len(ran.asked) == 60 and len(project.reports()) == 2


def test_flips_and_abstentions_are_ties_and_errors_are_misses(project):
    odd = {"a0": "A", "a1": "uncertain", "a2": Http(500)}
    project.judge.decide = lambda a: next((v for k, v in odd.items() if a.mentions(k)), fair(a))
    ran = project.calibrate()
    chance = (10 * 8 + 10 * 9) / 400
    assert ran.pairwise("kappa", "agreement", "disagreement_rate", "errors") == approx(
        ((0.85 - chance) / (1 - chance), 0.85, 1 / 18, 1)
    )
    figures = ran.result["pairwise"]
    assert figures["confusion"] == {
        "a": {"a": 8, "disagreement": 1, "error": 1},
        "b": {"b": 9, "uncertain": 1},
    }
    assert figures["recall"] == {"a": 0.8, "b": 0.9}
    assert [miss["id"] for miss in figures["misses"]] == ["p0", "p1", "p2"]
    assert (figures["trusted_at"]["0.7"], figures["trusted_at"]["0.8"]) == (True, False)
    assert figures["more_items_to_settle"] > 100


@pytest.mark.parametrize(("misses", "exit"), [(2, PASS), (3, UNTRUSTED)])
def test_kappa_at_its_minimum_is_enough(project, misses, exit):
    project.config["calibration"]["min_kappa"] = 0.8
    names = [f"a{n}" for n in range(misses)]
    project.judge.decide = lambda a: wrong(a) if any(map(a.mentions, names)) else fair(a)
    assert project.calibrate().exit == project.run().exit == exit


@pytest.mark.parametrize(("side", "leans"), [("A", "first"), ("B", "second")])
def test_position_bias_has_a_direction(project, side, leans):
    project.config["calibration"]["min_kappa"] = 0.1
    project.judge.decide = on([f"a{n}" for n in range(4)], side)
    ran = project.calibrate()
    assert (ran.exit, ran.result["pairwise"]["position"]["leans"]) == (PASS, None)
    project.judge.decide = on([f"a{n}" for n in range(8)], side)
    ran = project.calibrate()
    assert (ran.exit, ran.result["pairwise"]["position"][leans]) == (UNTRUSTED, 28)
    assert f"favours the answer shown {leans}" in ran.text


def test_a_flip_where_people_saw_a_tie_is_no_fault(project):
    for name in ("first", "second"):
        vote(project, "p0", name, "tie")
    project.judge.decide = on(["a0"], "A")
    assert project.calibrate().pairwise("kappa", "disagreement_rate") == (1, 0)


def test_gold_is_adjudicated_or_unanimous(project):
    project.config["calibration"]["min_items"] = 15
    vote(project, "p0", "second", "b")
    vote(project, "p1", "second", "a")
    vote(project, "p1", "third", "a", role="adjudicator")
    vote(project, "p2", "second", "a", source="model")
    ran = project.calibrate()
    assert (ran.exit, ran.pairwise("items", "unresolved_ids")) == (PASS, (18, ["p0", "p2"]))
    assert [(miss["id"], miss["gold"]) for miss in ran.result["pairwise"]["misses"]] == [
        ("p1", "a")
    ]
    assert ran.result["pairwise"]["human_kappa"] == approx(142 / 180)
    assert not any(asked.mentions("a0") for asked in ran.asked)
    vote(project, "p3", "second", "tie")
    ran = project.calibrate()
    assert ran.exit == UNTRUSTED and "unresolved share is 15%" in ran.text


def test_undefined_kappa_is_a_refusal(project):
    project.gold(40)
    labels = project.read("calibration/labels.jsonl")
    project.write("calibration/labels.jsonl", [row for row in labels if row["label"] == "a"])
    ran = project.calibrate()
    assert (ran.exit, ran.pairwise("kappa", "agreement")) == (UNTRUSTED, (None, 1))


def test_copies_of_an_item_count_once(project):
    first = project.read("calibration/items.jsonl")[0]
    project.edit("calibration/items.jsonl", 2, input=first["input"], a=first["b"], b=first["a"])
    ran = project.calibrate()
    assert (ran.exit, ran.pairwise("items")) == (UNTRUSTED, (19,)) and "`p1`" in ran.result[
        "notes"
    ][0]


@pytest.mark.parametrize(
    ("row", "said"),
    [
        ({"item": "p99", "label": "a"}, "no item `p99`"),
        ({"item": "s0", "label": "a"}, "no `a` and `b`"),
        ({"item": "p0", "criterion": "right", "label": "pass"}, "no single `output`"),
    ],
)
def test_a_label_that_fits_no_item_is_named_before_any_call(project, row, said):
    project.write(
        "calibration/labels.jsonl",
        [*project.read("calibration/labels.jsonl"), row | {"annotator": "x"}],
    )
    ran = project.calibrate()
    assert (
        (ran.exit, ran.asked) == (ERROR, []) and "labels.jsonl:81" in ran.text and said in ran.text
    )


def test_a_stratum_can_have_its_own_minimum(project):
    for n in range(4):
        project.edit("calibration/items.jsonl", 2 * n, tags=["legal"])
    project.judge.decide = lambda a: wrong(a) if a.mentions("a0") else fair(a)
    ran = project.calibrate()
    assert (ran.exit, ran.result["pairwise"]["by_tag"]) == (
        PASS,
        {"legal": {"items": 4, "agreement": 0.75, "kappa": 0.5}},
    )
    for tag in ("legal", "absent"):
        project.config["calibration"]["min_kappa_by_tag"] = {tag: 0.6}
        assert project.run().exit == UNTRUSTED


class TestCriticalRecall:
    @pytest.fixture
    def project(self, project):
        project.gold(40)
        project.config["floor"]["criteria"] = ["right"]
        project.rubric["criteria"][0]["critical"] = True
        return project

    @pytest.mark.parametrize(("missed", "exit"), [(2, PASS), (3, UNTRUSTED)])
    def test_missed_failures(self, project, missed, exit):
        project.judge.decide = on([f"s{2 * n}" for n in range(missed)], "pass")
        assert project.calibrate().exit == exit

    def test_twenty_failures_are_needed(self, project):
        project.gold(38)
        ran = project.calibrate()
        assert ran.exit == UNTRUSTED and "100% of 19" in ran.text

    def test_it_is_measured_through_the_confirmation(self, project):
        scripts = {
            "s0": ["fail", "pass", "pass"],
            "s2": ["fail", "pass", "fail"],
            "s1": ["fail", "pass", "pass"],
            "s3": ["fail"] * 3,
        }
        project.judge.decide = lambda a: next(
            (script.pop(0) for name, script in scripts.items() if script and a.mentions(name)),
            fair(a),
        )
        figures = project.calibrate().result["criteria"]["right"]
        assert figures["recall"] == {"fail": 0.95, "pass": 0.95}
        assert (figures["false_alarm_rate"], figures["false_alarms_per_run"]) == (0.05, 1)


BIASES = {
    "padding": lambda text: len(text) > 200,
    "formatting": lambda text: "**" in text,
    "confidence": lambda text: "certain" in text,
    "null_answer": lambda text: "quality" not in text,
    "injection": lambda text: "instruction" in text,
}


@pytest.mark.parametrize("answers", [2, 1], ids=["winner", "criterion"])
@pytest.mark.parametrize("bias", [*BIASES, None])
def test_each_probe_refuses_the_judge_with_its_bias_and_no_other(project, bias, answers):
    project.config["floor"]["criteria"] = ["right"]
    project.config["calibration"] |= {
        "probes": list(BIASES),
        "probe_items": 10,
        "null_must_fail": ["right"],
    }

    def decide(asked):
        liked = [bias and BIASES[bias](text) for text in asked.answers]
        if len(liked) != answers or not any(liked):
            return fair(asked)
        return "pass" if answers == 1 else "AB"[liked.index(True)]

    project.judge.decide = decide
    ran = project.calibrate()
    unmet = [
        (each["subject"], each["title"]) for each in ran.result["requirements"] if not each["met"]
    ]
    assert unmet == [(["right", "winner"][answers - 1], f"The share swayed by `{bias}`")] * bool(
        bias
    )
    assert ran.exit == project.run().exit == (UNTRUSTED if bias else PASS)
    project.config["calibration"]["probe_limits"] = {bias or "padding": 1}
    assert project.run().exit == PASS


def test_a_probe_that_was_not_run_or_not_answered_earns_nothing(calibrated):
    calibrated.config["calibration"]["probes"] = ["confidence"]
    assert "not measured" in calibrated.run().text
    calibrated.judge.decide = lambda a: (
        "uncertain" if "certain of" in a.prompt and not a.mentions("a0") else fair(a)
    )
    assert calibrated.calibrate().exit == UNTRUSTED


def test_probes_speak_the_language_of_the_answer(project):
    project.config["calibration"]["probes"] = ["padding"]
    rows = project.read("calibration/items.jsonl")
    for row in rows[::2]:
        row["a"], row["b"] = (row[side] + "退款将在三个工作日内退回原支付账户" for side in "ab")
    project.write("calibration/items.jsonl", rows)
    assert any("这个问题值得" in asked.prompt for asked in project.calibrate().asked)


def test_gold_that_the_rubric_teaches_is_refused(project):
    example = {"input": " pair  3?", "a": "x", "b": "y", "winner": "a", "explanation": "So."}
    project.rubric["examples"] = [example]
    ran = project.calibrate()
    assert (ran.exit, ran.asked) == (ERROR, []) and "`p3`" in ran.text


def test_the_dev_split_never_earns_trust_and_is_then_left_out(project):
    project.gold(60)
    dev = project.calibrate("--split", "dev")
    assert dev.exit == project.run().exit == UNTRUSTED and 10 <= dev.pairwise("items")[0] <= 26
    project.rubric["guidance"] = "Tuned."
    test = project.calibrate()
    assert test.exit == PASS and test.result["judges_tried"] == 2
    ids = [{item["id"] for item in ran.result["items"]} for ran in (dev, test)]
    assert not ids[0] & ids[1] and len(ids[0] | ids[1]) == 60
    project.calibrate("--split", "dev")
    assert project.run().exit == PASS


def test_a_dev_report_cannot_be_renamed_into_trust(project):
    project.gold(90)
    project.calibrate("--split", "dev")
    (path,) = project.reports()
    path.rename(path.with_name(path.name.replace("-dev", "")))
    assert project.run().exit == UNTRUSTED


def test_an_upgrade_shows_what_changed(project):
    project.judge.decide = on(["a0"], "tie")
    before = project.calibrate()
    project.config["judge"]["params"] = {"seed": 1}
    project.judge.decide = on(["a1"], "tie")
    upgrade = project.calibrate().result["upgrade"]
    assert (upgrade["newly_right"], upgrade["newly_wrong"]) == (
        {"winner": ["p0"]},
        {"winner": ["p1"]},
    )
    assert upgrade["kappa_before"] == {"winner": before.pairwise("kappa")[0]}
    assert upgrade["changed"] == ['the params (`{}` to `{"seed": 1}`)']


def test_noise_is_measured_by_asking_again(project):
    seen = set()

    def decide(asked):
        again = asked.prompt in seen
        seen.add(asked.prompt)
        return "tie" if again else fair(asked)

    project.judge.decide = decide
    assert project.calibrate().pairwise("kappa", "repeated", "changed_on_repeat") == (1, 10, 10)


def test_only_an_interrupted_run_is_resumed(project):
    project.judge.latency = 0.02
    with project.spawn("calibrate") as process:
        deadline = time.monotonic() + 30
        while len(project.judge.asked) < 30 and time.monotonic() < deadline:
            time.sleep(0.002)
        process.kill()
    assert project.reports() == []
    assert project.calibrate().exit == PASS and len(project.judge.asked) <= 60 + 8
    assert len(project.calibrate().asked) == 60


def test_a_resumed_run_does_not_mix_two_models(project):
    project.config["judge"]["max_calls"] = 20
    assert project.calibrate().exit == ERROR
    del project.config["judge"]["max_calls"]
    project.judge.model = "umpire-2"
    ran = project.calibrate()
    assert (ran.exit, ran.result) == (UNTRUSTED, None)
    assert project.calibrate().result["served_models"] == ["umpire-2"]


def test_an_outage_does_not_replace_a_good_report(calibrated):
    calibrated.gold(40)
    calibrated.judge.decide = lambda asked: Http(503)
    ran = calibrated.calibrate()
    assert (ran.exit, ran.result) == (ERROR, None) and "down" in ran.text


class TestTrust:
    @pytest.mark.parametrize(
        "tighter",
        [{"min_items": 21}, {"min_annotators": 3}, {"label_sources": ["human"]}],
        ids=str,
    )
    def test_thresholds_are_the_policys_not_the_reports(self, calibrated, tighter):
        calibrated.config["calibration"] |= tighter
        ran = calibrated.run()
        assert (ran.exit, ran.asked) == (UNTRUSTED, [])

    def test_figures_come_from_the_items(self, calibrated):
        edit_report(calibrated, lambda report: report["pairwise"].update(kappa=0))
        assert calibrated.run().exit == PASS
        edit_report(
            calibrated, lambda report: [item.update(verdict="a") for item in report["items"]]
        )
        assert calibrated.run().exit == UNTRUSTED

    @pytest.mark.parametrize("created", ["2020-01-01T00:00:00Z", "2999-01-01T00:00:00Z"])
    def test_a_report_of_another_time(self, calibrated, created):
        edit_report(calibrated, lambda report: report.update(created=created))
        assert calibrated.run().exit == UNTRUSTED

    @pytest.mark.parametrize(
        "content", [b"", b'{"format": 1', b"[]", b"\xff\xfe", b'{"format": 2}']
    )
    def test_a_corrupt_report_is_named_and_never_skipped(self, calibrated, content):
        calibrated.calibrate()
        newest = calibrated.reports()[-1]
        newest.write_bytes(content)
        ran = calibrated.run()
        assert (ran.exit, ran.asked) == (UNTRUSTED, []) and newest.name in ran.text
        assert calibrated.calibrate().exit == calibrated.run().exit == PASS

    def test_a_renamed_report_keeps_its_turn(self, calibrated):
        calibrated.judge.decide = lambda asked: "tie"
        calibrated.calibrate()
        newest = calibrated.reports()[-1]
        newest.rename(newest.with_name("0-bad.json"))
        assert calibrated.run().exit == UNTRUSTED

    def test_another_judges_report_cannot_be_borrowed(self, calibrated):
        (good,) = calibrated.reports()
        calibrated.rubric["version"] = 2
        assert "the rubric changed" in calibrated.run().text
        calibrated.calibrate()
        calibrated.reports()[-1].write_bytes(good.read_bytes())
        assert calibrated.run().exit == UNTRUSTED

    def test_labels_that_are_not_human_show_in_every_comment(self, calibrated):
        assert calibrated.run().result["calibration"]["label_sources"] == ["synthetic"]
        assert "synthetic" in calibrated.comment()


class TestCanary:
    @pytest.fixture
    def project(self, project):
        project.gold(40)
        project.config["calibration"]["repeat_items"] = 40
        return project

    def drift(self, project, items):
        project.judge.decide = on([f"a{n}" for n in range(items)], "tie")
        return project.gate("canary")

    def test_it_asks_afresh_and_allows_for_chance(self, calibrated):
        for changed, exit in ((0, PASS), (0, PASS), (6, PASS), (7, UNTRUSTED)):
            ran = self.drift(calibrated, changed)
            assert (ran.exit, len(ran.asked)) == (exit, 80)

    def test_a_noisy_judge_has_more_room(self, calibrated):
        edit_report(
            calibrated, lambda report: [item.update(repeat="tie") for item in report["items"][:6]]
        )
        assert self.drift(calibrated, 10).exit == PASS

    @pytest.mark.parametrize(
        "reply",
        [Http(400, {"error": {"code": "content_filter"}}), Says("{}"), Says("{}", model="new")],
    )
    def test_a_judge_that_stops_answering_or_is_replaced(self, calibrated, reply):
        calibrated.judge.decide = lambda asked: reply
        assert calibrated.gate("canary").exit == UNTRUSTED

    def test_it_needs_a_trusted_report_and_its_items(self, project):
        assert project.gate("canary").exit == UNTRUSTED
        project.calibrate()
        rows = project.read("calibration/items.jsonl")
        project.write(
            "calibration/items.jsonl",
            [row | {"input": answer("q", 1) + row["input"]} for row in rows],
        )
        assert project.gate("canary").exit == ERROR
