"""A team's life with a contract that comes from the base. No step may leave it stuck."""

import json
from datetime import UTC, datetime, timedelta

import pytest

from gate.contract.tree import GitTree
from gate.errors import GateError
from gate.pipeline.prepare import prepare
from gate.pipeline.setup import Change, Inputs
from tests.support.judge import Http, answer, fair
from tests.support.project import ERROR, FAIL, INCONCLUSIVE, PASS, UNTRUSTED

LABEL = "gate:accept-contract"


@pytest.fixture
def team(calibrated):
    calibrated.base = calibrated.commit()
    return calibrated


def review(team, *options, accept=False):
    team.commit()
    return team.run("--contract-ref", team.base, *options, *["--accept-contract"] * accept)


def changes(ran):
    return [(each["description"], each["free"]) for each in ran.result["contract"]["changes"]]


def add_cases(team, numbers, quality=2, baseline=False):
    rows = {
        "cases": [{"id": f"n{n}", "input": f"New {n}?"} for n in numbers],
        "candidate": [{"id": f"n{n}", "output": answer(f"n{n}", quality)} for n in numbers],
        "baseline": [{"id": f"n{n}", "output": answer(f"m{n}", 1)} for n in numbers if baseline],
    }
    for name, added in rows.items():
        team.write(f"{name}.jsonl", team.read(f"{name}.jsonl") + added)


def age_reports(team, days):
    for path in team.reports():
        when = datetime.now(UTC) - timedelta(days=days)
        report = json.loads(path.read_text()) | {"created": when.isoformat()}
        path.with_name(f"{when:%Y%m%dT%H%M%SZ}{path.name[16:]}").write_text(json.dumps(report))
        path.unlink()


def test_a_change_to_the_system_is_free_but_shown(team):
    team.config["system"] = {"command": ["./app"]}
    ran = review(team)
    assert ran.exit == PASS and "`system` changed" in team.comment()


def test_defaults_and_line_ends_are_no_change(team):
    team.config["early_stop"] = True  # the default, spelt out
    for path in [
        team.root / "cases.jsonl",
        team.root / "calibration/labels.jsonl",
        *team.reports(),
    ]:
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    ran = review(team)
    assert (ran.exit, changes(ran)) == (PASS, [])


def test_a_looser_threshold_is_judged_by_the_old_one(team):
    team.suite("L" * 12 + "T" * 48)
    team.config["pairwise"]["min_win_rate"] = 0.45
    team.base = team.commit()
    team.config["pairwise"]["min_win_rate"] = 0.3
    ran = review(team)
    assert (ran.exit, changes(ran)) == (FAIL, [("`pairwise.min_win_rate`: `0.45` → `0.3`", False)])
    assert review(team, accept=True).exit == PASS


@pytest.mark.parametrize(
    "edit",
    [
        lambda team: team.config.update(mode="advisory"),
        lambda team: team.config.update(on_inconclusive="warn"),
        lambda team: team.config["judge"].update(base_url="http://127.0.0.1:9/v1"),
        lambda team: team.config["floor"]["checks"][0].update(value=0),
        lambda team: team.rubric.update(guidance="Prefer A."),
        lambda team: team.edit("cases.jsonl", 0, group="g"),
        lambda team: team.edit("calibration/labels.jsonl", 0, label="tie"),
        lambda team: team.edit("calibration/items.jsonl", 0, input="Other?"),
        lambda team: team.write(
            "calibration/rulings.jsonl",
            [{"digest": "sha256:" + "0" * 64, "label": "win", "annotator": "x"}],
        ),
        lambda team: team.reports()[0].unlink(),
        lambda team: team.reports()[0].write_text("{}"),
    ],
)
def test_any_other_change_waits_for_the_label(team, edit):
    edit(team)
    ran = review(team)
    assert (ran.exit, ran.pairwise("wins")) == (INCONCLUSIVE, (12,)) and LABEL in team.comment()


def test_added_cases_are_free_and_face_only_the_floor(team):
    add_cases(team, range(10), baseline=True)
    ran = review(team)
    assert (ran.exit, ran.pairwise("wins"), ran.result["floor"]["passed"]) == (PASS, (12,), 30)
    assert changes(ran)[0][1] and not ran.result["warnings"]
    assert review(team, accept=True).pairwise("wins") == (22,)


def test_added_cases_without_a_baseline_are_pointed_out(team):
    add_cases(team, range(10))
    for accept in (False, True):
        ran = review(team, accept=accept)
        assert ran.exit == PASS and "no baseline row" in ran.result["warnings"][0]


def test_added_cases_can_sink_the_floor_but_not_lift_it(team):
    add_cases(team, range(200))
    for n in range(3):
        team.edit("candidate.jsonl", n, output="")
    assert review(team).exit == FAIL
    team.suite("W" * 12 + "T" * 8)
    add_cases(team, range(3))
    for n in (20, 21, 22):
        team.edit("candidate.jsonl", n, output="")
    assert review(team).exit == FAIL


def test_an_edited_case_is_never_paired_with_old_text(team):
    team.edit("cases.jsonl", 0, input="Something else?")
    for accept, exit in ((False, INCONCLUSIVE), (True, PASS)):
        ran = review(team, accept=accept)
        assert (ran.exit, ran.pairwise("wins", "unpaired")) == (exit, (11, 1))
        assert not any(asked.mentions("y0") for asked in ran.asked)
    team.edit("baseline.jsonl", 0, output=answer("fresh", 1))
    assert review(team, accept=True).pairwise("wins", "unpaired") == (12, 0)


def test_a_removed_case_needs_no_output_but_the_label(team):
    for name in ("cases", "candidate"):
        team.write(f"{name}.jsonl", team.read(f"{name}.jsonl")[1:])
    ran = review(team)
    assert (ran.exit, changes(ran)) == (INCONCLUSIVE, [("Removed 1 case: `c0`.", False)])
    assert review(team, accept=True).exit == PASS


def test_a_case_stays_critical_until_the_label(team):
    team.edit("cases.jsonl", 0, critical=True)
    team.base = team.commit()
    team.edit("cases.jsonl", 0, critical=False)
    team.edit("candidate.jsonl", 0, output="")
    assert (review(team).exit, review(team, accept=True).exit) == (FAIL, PASS)


@pytest.mark.parametrize("accept", [False, True])
def test_a_refreshed_baseline_counts_only_for_later_changes(team, accept):
    worse = [{"id": f"c{n}", "output": answer(f"z{n}", 0)} for n in range(20)]
    team.write("candidate.jsonl", worse)
    team.write("baseline.jsonl", worse)
    ran = review(team, accept=accept)
    assert ran.exit == FAIL and changes(ran)[0][1]
    team.base = team.commit()
    assert review(team).exit == PASS


def test_new_ids_and_a_new_file_do_not_shake_off_the_baseline(team):
    worse = [{"id": f"r{n}", "output": answer(f"z{n}", 0)} for n in range(20)]
    team.write("cases.jsonl", [{"id": f"r{n}", "input": f"Question {n}?"} for n in range(20)])
    team.write("candidate.jsonl", worse)
    team.write("other.jsonl", worse)
    team.config["baseline"] = "other.jsonl"
    assert review(team, accept=True).exit == FAIL


def test_a_baseline_with_holes_can_be_mended(team):
    whole = team.read("baseline.jsonl")
    team.write("baseline.jsonl", whole[:10])
    team.base = team.commit()
    team.write("baseline.jsonl", whole)
    assert review(team).exit == INCONCLUSIVE and LABEL in team.comment()
    assert review(team, accept=True).exit == PASS


def test_a_generated_baseline_cannot_be_planted_by_a_commit(team):
    team.git("rm", "-q", "--cached", "baseline.jsonl")
    (team.root / ".gitignore").write_text("gate-out/\nbaseline.jsonl\n")
    team.base = team.commit()
    assert review(team).exit == PASS
    team.git("add", "-f", "baseline.jsonl")
    assert review(team).exit == INCONCLUSIVE


def test_an_expired_report_is_renewed_without_a_label(team):
    age_reports(team, 80)
    team.base = team.commit()
    assert "expires in 9 days" in review(team).result["warnings"][0]
    age_reports(team, 91)
    team.base = team.commit()
    assert review(team).exit == UNTRUSTED and "gate calibrate" in team.comment()
    team.calibrate()
    ran = review(team)
    assert ran.exit == PASS and changes(ran)[0][1]


def test_a_newer_report_that_fails_counts_at_once_too(team):
    team.judge.decide = lambda asked: "A"
    team.calibrate()
    team.judge.decide = fair
    assert review(team).exit == UNTRUSTED


def test_a_report_on_other_gold_is_no_renewal(team):
    age_reports(team, 91)
    team.base = team.commit()
    team.gold(22)
    team.calibrate()
    team.gold(20)
    assert review(team).exit == UNTRUSTED and LABEL in team.comment()


def test_a_retired_model_is_replaced(team):
    gone = Http(
        404,
        {"error": {"message": "The model `umpire-1` does not exist", "code": "model_not_found"}},
    )
    team.judge.decide = lambda asked: gone if asked.body["model"] == "umpire-1" else fair(asked)
    assert review(team).exit == UNTRUSTED and "gate calibrate" in team.comment()
    team.config["judge"]["model"] = team.judge.model = "umpire-2"
    assert "the model (`umpire-1` to `umpire-2`)" in team.calibrate().result["upgrade"]["changed"]
    assert review(team).exit == UNTRUSTED and LABEL in team.comment()
    assert review(team, accept=True).exit == PASS


def test_a_first_registration(calibrated):
    calibrated.commit()
    calibrated.git("rm", "-q", "--cached", "gate.yml")
    calibrated.git("commit", "-qm", "No gate yet")
    calibrated.base = calibrated.git("rev-parse", "HEAD")
    ran = review(calibrated)
    assert (ran.exit, ran.result["contract"]["source"]) == (PASS, "first")


@pytest.mark.parametrize(("keep_old", "name"), [(False, "bot"), (False, "other"), (True, "bot")])
def test_a_renamed_config_is_no_first_registration(team, keep_old, name):
    if not keep_old:
        (team.root / "gate.yml").unlink()
    team.config_path, team.config["name"] = "evals.yaml", name
    ran = review(team, "-c", "evals.yaml")
    assert ran.exit == INCONCLUSIVE and "moved from `gate.yml`" in changes(ran)[0][0]
    assert review(team, "-c", "evals.yaml", accept=True).exit == PASS


def test_a_second_gate_beside_the_first_registers_itself(team):
    team.config_path, team.config["name"] = "second.yml", "second"
    assert review(team, "-c", "second.yml").result["contract"]["source"] == "first"


def test_a_broken_base_can_be_replaced_with_the_label(team):
    team.config["typo"] = 1
    team.base = team.commit()
    del team.config["typo"]
    ran = review(team)
    assert ran.exit == ERROR and LABEL in ran.text
    assert review(team, accept=True).exit == PASS


def test_a_ref_that_cannot_be_read_is_an_error(team):
    for option in ("--contract-ref", "--baseline-ref"):
        ran = team.run(option, "v9")
        assert (ran.exit, ran.asked) == (ERROR, []) and "git fetch" in ran.text


def test_a_release_is_judged_against_the_last_release(team):
    team.git("tag", "v1")
    worse = [{"id": f"c{n}", "output": answer(f"z{n}", 0)} for n in range(20)]
    team.write("candidate.jsonl", worse)
    team.write("baseline.jsonl", worse)
    add_cases(team, range(10), baseline=True)
    team.commit()
    assert team.run().exit == PASS
    ran = team.run("--baseline-ref", "v1")
    assert (ran.exit, ran.pairwise("losses", "unpaired")) == (FAIL, (20, 10))


def test_the_label_does_not_let_a_fork_choose_the_judge(team, monkeypatch):
    team.config["judge"]["base_url"] = "http://127.0.0.1:9/v1"
    team.config["pairwise"]["min_win_rate"] = 0.3
    base, head = GitTree(team.root, team.base), GitTree(team.root, team.commit())
    monkeypatch.chdir(team.root)
    change = Change(base, base.sha, head.sha, accepted=True, head=head, foreign=True)
    with pytest.raises(GateError, match="has not checked out the change"):
        prepare(Inputs(team.root / "gate.yml"), change)
    inputs = Inputs(team.root / "gate.yml", candidate=team.root / "candidate.jsonl")
    policy = prepare(inputs, change).contract.policy
    assert (policy.judge.base_url, policy.pairwise.min_win_rate) == (team.judge.url, 0.3)


def test_a_cache_that_git_tracks_is_refused(team):
    assert team.run().exit == PASS
    team.commit()
    assert team.run().exit == PASS  # it ignores itself
    team.git("add", "-f", ".gate")
    ran = team.run()
    assert ran.exit == ERROR and "git rm -r --cached" in ran.text


def test_a_copy_of_an_old_report_is_no_renewal(team):
    (good,) = team.reports()
    team.judge.decide = lambda asked: "A"
    team.calibrate()
    team.judge.decide, team.base = fair, team.commit()
    later = datetime.now(UTC) + timedelta(minutes=1)
    good.with_name(f"{later:%Y%m%dT%H%M%SZ}{good.name[16:]}").write_bytes(good.read_bytes())
    assert review(team).exit == team.run().exit == UNTRUSTED


def test_a_link_does_not_make_the_change_its_own_baseline(team, tmp_path):
    team.write("v3/baseline.jsonl", team.read("baseline.jsonl"))
    (team.root / "current").symlink_to("v3")
    (tmp_path / "workspace").symlink_to(team.root)
    team.config["baseline"] = "current/baseline.jsonl"
    team.base = team.commit()
    worse = [{"id": f"c{n}", "output": answer(f"z{n}", 0)} for n in range(20)]
    for name in ("candidate", "baseline", "v3/baseline"):
        team.write(f"{name}.jsonl", worse)
    ran = review(team)
    assert ran.exit == ERROR and "behind the link" in ran.text
    assert review(team, "--baseline", tmp_path / "workspace/baseline.jsonl").exit == FAIL


def test_a_broken_baseline_cannot_get_in_and_can_be_got_out(team):
    rows = team.read("baseline.jsonl")
    (team.root / "baseline.jsonl").unlink()
    assert review(team).exit == INCONCLUSIVE
    team.write("baseline.jsonl", rows + rows[:1])
    assert review(team).exit == ERROR
    team.base = team.commit()
    team.write("baseline.jsonl", rows)
    ran = review(team)
    assert ran.exit == ERROR and LABEL in ran.text
    assert review(team, accept=True).exit == PASS


def test_edits_that_the_system_cannot_notice_keep_their_baseline(team):
    rows = team.read("cases.jsonl")
    team.write("cases.jsonl", [row | {"reference": "Yes.", "owner": "billing"} for row in rows])
    team.write("baseline.jsonl", team.read("candidate.jsonl"))
    assert review(team).exit == INCONCLUSIVE
    ran = review(team, accept=True)
    assert (ran.exit, ran.pairwise("wins", "unpaired")) == (PASS, (12, 0))


def test_edited_cases_that_get_the_same_answers_are_paired(team):
    team.suite("=" * 20)
    team.base = team.commit()
    team.suite("=" * 20, salt=" Please.")
    assert review(team, accept=True).exit == PASS


def test_a_change_that_moves_the_key_is_told_about_the_label(team):
    team.config["judge"]["api_key_env"] = "NEW_KEY"
    team.env["NEW_KEY"] = team.env.pop("TEST_JUDGE_KEY")
    ran = review(team)
    assert ran.exit == ERROR and LABEL in ran.text
    assert review(team, accept=True).exit == PASS


def test_the_change_that_starts_gating_is_not_told_to(project):
    project.config["mode"] = "advisory"
    project.base = project.commit()
    del project.config["mode"]
    project.calibrate()
    ran = review(project)
    assert ran.exit == 0 and "Gating starts once" in ran.result["headline"]
    assert review(project, accept=True).result["verdict"] == "pass"
