"""Which contract, reports and baseline rows count. The base is a plain folder here."""

import json
import shutil
from datetime import timedelta

import pytest

from gate.calibration.gold import read_gold
from gate.calibration.report import Evidence
from gate.contract.load import load_local
from gate.contract.tree import WorkTree
from gate.errors import GateError
from gate.inputs.records import Output
from gate.judge.identity import identify
from gate.pipeline.baselines import find_baseline
from gate.pipeline.registration import register
from gate.pipeline.setup import Change, Inputs
from tests.decision.builders import IDENTITY, NOW
from tests.support.judge import answer


@pytest.fixture
def team(project):
    project.gold(2)
    project.suite("WW")
    project.save()
    return project


def branch(team):
    """All that is written after this is the change."""
    team.save()
    team.base = shutil.copytree(team.root, team.root.with_name("base"))


def propose(team, accepted=False, foreign=False, **options):
    team.save()
    change = Change(WorkTree(team.base), "base", "head", accepted, foreign=foreign)
    inputs = Inputs(team.root / team.config_path, **options)
    registration = register(inputs.config, change)
    candidate = (
        team.root / "candidate.jsonl",
        {case.id: Output("new") for case in registration.cases},
    )
    return registration, find_baseline(team.root, inputs, registration, change, candidate)


def tables(team, cases, baseline):
    team.write("cases.jsonl", [{"id": id, "input": text} for id, text in cases.items()])
    rows = [
        {"id": id, **({"output": text} if text else {"error": "x"})}
        for id, text in baseline.items()
    ]
    team.write("baseline.jsonl", rows)


@pytest.mark.parametrize(
    ("cases", "rows", "waiting", "accepted"),
    [
        ({"a": "A?"}, {"a": "worse"}, {"a": "old"}, {"a": "old"}),
        ({"z": "A?"}, {"z": "worse"}, {"z": "old"}, {"z": "old"}),
        ({"a": "Edited?"}, {"a": "fresh"}, {}, {"a": "fresh"}),
        ({"a": "Edited?"}, {"a": "old"}, {}, {}),
        ({"n": "New?"}, {"n": "fresh"}, {}, {"n": "fresh"}),
        ({"z": "Hole?"}, {"z": "fresh"}, {}, {"z": "fresh"}),
        ({"hole": "Hole?"}, {"hole": "fresh"}, {}, {"hole": "fresh"}),
        ({"crash": "Crash?"}, {"crash": "fresh"}, {"crash": ""}, {"crash": "fresh"}),
    ],
)
def test_the_changes_rows_fill_only_the_gaps_and_only_with_the_label(
    team, cases, rows, waiting, accepted
):
    old_cases = {"a": "A?", "hole": "Hole?", "crash": "Crash?"}
    tables(team, old_cases, {"a": "old", "crash": None})
    branch(team)
    tables(team, cases, rows)
    for label, expected in ((False, waiting), (True, accepted)):
        _, baseline = propose(team, label)
        assert {id: row.text for id, row in baseline.outputs.items()} == expected
        assert baseline.new == cases.keys() - old_cases.keys() - waiting.keys()
        assert ([each.free for each in baseline.changes], baseline.warnings) == ([True], [])


def test_new_tags_do_not_shake_off_a_baseline(team):
    tables(team, {"a": "Same?", "b": "Same?"}, {"a": "first", "b": "second"})
    branch(team)
    team.edit("cases.jsonl", 0, tags=["t"])
    _, baseline = propose(team, accepted=True)
    assert (baseline.outputs["a"].text, baseline.changes) == ("first", [])


@pytest.mark.parametrize(
    ("edit", "kept"),
    [
        ({"user": "two"}, False),
        ({"context": "More."}, False),
        ({"id": "z", "user": "two"}, False),
        ({"id": "z", "reference": "So.", "note": "Added."}, True),
    ],
)
def test_a_row_serves_only_the_request_that_it_answered(team, edit, kept):
    tables(team, {"a": "A?"}, {"a": "old"})
    team.edit("cases.jsonl", 0, user="one", plan="free")
    branch(team)
    team.edit("cases.jsonl", 0, **edit)
    _, baseline = propose(team, accepted=True)
    assert (bool(baseline.outputs), baseline.changes) == (kept, [])


def test_dropping_every_extra_column_is_no_edit(team):
    team.edit("cases.jsonl", 0, note="Old.")
    branch(team)
    team.suite("WW")
    assert list(propose(team, accepted=True)[1].outputs) == ["c0", "c1"]


def test_rows_that_a_change_drops_are_pointed_out(team):
    cases = {"a": "A?", "b": "B?", "hole": "Hole?"}
    tables(team, cases, {"a": "old", "b": "old"})
    branch(team)
    tables(team, cases, {"a": "old"})
    [warning] = propose(team)[1].warnings
    assert "merged, `b` will have no baseline row" in warning


def test_a_named_baseline_is_also_read_from_the_base(team):
    team.write("other.jsonl", [{"id": "c0", "output": "theirs"}])
    branch(team)
    team.write("other.jsonl", [{"id": "c0", "output": "worse"}])
    _, baseline = propose(team, baseline=team.root / "other.jsonl")
    assert baseline.outputs["c0"].text == "theirs"
    assert "`other.jsonl`" in baseline.changes[0].description


def test_a_named_baseline_that_is_not_committed_is_read_as_it_is(team):
    branch(team)
    team.write("other.jsonl", [{"id": "c0", "output": "made"}])
    _, baseline = propose(team, baseline=team.root / "other.jsonl")
    assert (baseline.outputs["c0"].text, baseline.changes) == ("made", [])


def test_moved_files_do_not_hide_what_the_base_asked_and_answered(team):
    branch(team)
    team.config |= {"cases": "moved.jsonl", "baseline": "worse.jsonl"}
    team.write("moved.jsonl", [*team.read("cases.jsonl")[:1], {"id": "c1", "input": "Edited?"}])
    _, baseline = propose(team, accepted=True)
    assert {id: row.text for id, row in baseline.outputs.items()} == {"c0": answer("y0", 1)}


@pytest.mark.parametrize(("mended", "accepted"), [(True, False), (False, True)])
def test_an_unreadable_baseline_needs_both_a_new_one_and_the_label(team, mended, accepted):
    rows = team.read("baseline.jsonl")
    (team.root / "baseline.jsonl").write_text("{")
    branch(team)
    if mended:
        team.write("baseline.jsonl", rows)
        assert [each.free for each in propose(team, accepted=True)[1].changes] == [False]
    with pytest.raises(GateError, match="base's baseline cannot be read"):
        propose(team, accepted)


def test_a_release_is_matched_by_its_own_cases_and_may_name_its_file(team):
    team.write("other.jsonl", [{"id": id, "output": "then"} for id in ("c0", "c1")])
    release = team.commit()
    team.edit("cases.jsonl", 1, input="Edited?")
    branch(team)
    _, baseline = propose(team, baseline=team.root / "other.jsonl", baseline_ref=release)
    assert {id: row.text for id, row in baseline.outputs.items()} == {"c0": "then"}
    with pytest.raises(GateError, match="is not in"):
        propose(team, baseline=team.root / "candidate.csv", baseline_ref=release)


def test_a_baseline_that_the_change_deletes_still_counts_and_is_missed(team):
    branch(team)
    (team.root / "baseline.jsonl").unlink()
    _, baseline = propose(team)
    assert (list(baseline.outputs), [each.free for each in baseline.changes]) == (
        ["c0", "c1"],
        [False],
    )


def add_report(team, days=0, *, named_for=None, suffix="", **content):
    own = load_local(team.root / "gate.yml")
    when, identity = NOW + timedelta(days=days), identify(own)
    usual = {"identity": identity, "served_models": [], "gold": "", "items": read_gold(own).entries}
    name = f"{when:%Y%m%dT%H%M%SZ}-{(named_for or identity).short}{suffix}.json"
    team.write(
        f"calibration/reports/{name}",
        [json.loads(Evidence(created=when, **usual | content).model_dump_json())],
    )


@pytest.mark.parametrize(
    ("report", "free"),
    [
        ({}, True),
        ({"suffix": "-dev"}, False),
        ({"named_for": IDENTITY}, False),
        ({"identity": IDENTITY}, False),
        ({"items": []}, False),
    ],
)
def test_only_a_report_on_the_same_judge_and_gold_counts_at_once(team, report, free):
    add_report(team)
    branch(team)
    add_report(team, 1, **report)
    registration, _ = propose(team)
    assert [each.free for each in registration.state.changes] == [free]
    assert len(registration.reports) == 1 + free


def test_a_base_without_gold_has_nothing_to_renew(team):
    branch(team)
    (team.base / "calibration/items.jsonl").unlink()
    add_report(team)
    assert propose(team)[0].reports == []


@pytest.mark.parametrize("verb", ["Removed", "Edited"])
def test_a_report_is_not_taken_back_for_free(team, verb):
    add_report(team)
    branch(team)
    team.reports()[0].unlink()
    if verb == "Edited":
        add_report(team, items=[])
    [change] = propose(team)[0].state.changes
    assert change.description.startswith(verb) and not change.free


@pytest.mark.parametrize("damage", ["missing", "broken"])
def test_a_fork_cannot_bring_the_only_contract(team, damage):
    branch(team)
    (team.base / "gate.yml").write_text("name: [")
    if damage == "missing":
        (team.base / "gate.yml").unlink()
    with pytest.raises(GateError):
        propose(team, accepted=True, foreign=True)
    state = propose(team, accepted=True)[0].state
    expected = ("first", []) if damage == "missing" else ("accepted", [False])
    assert (state.source, [each.free for each in state.changes]) == expected


@pytest.mark.parametrize(("foreign", "model"), [(False, "umpire-2"), (True, "umpire-1")])
def test_the_label_lets_only_our_own_branches_change_the_judge(team, foreign, model):
    branch(team)
    team.config["judge"]["model"] = "umpire-2"
    assert propose(team, True, foreign)[0].contract.policy.judge.model == model


@pytest.mark.parametrize("accepted", [False, True])
def test_the_registered_cases_are_the_bases_until_the_label(team, accepted):
    branch(team)
    team.suite("W")
    assert len(propose(team, accepted)[0].registered_cases) == (1 if accepted else 2)


@pytest.mark.parametrize(
    ("path", "source"),
    [("old.YAML", "base"), ("old.yml.bak", "first"), (".github/workflows/old.yml", "first")],
)
def test_a_former_config_is_looked_for_among_the_yaml_files(team, path, source):
    branch(team)
    (team.base / path).parent.mkdir(parents=True, exist_ok=True)
    (team.base / "gate.yml").rename(team.base / path)
    (team.base / "another-tool.yml").write_text("name: bot\njudge: x\n")
    (team.base / "a-list.yml").write_text("[1]")
    assert propose(team)[0].state.source == source
