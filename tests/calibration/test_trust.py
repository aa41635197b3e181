from datetime import timedelta

import pytest

from gate.calibration.report import Evidence
from gate.calibration.selection import select
from gate.calibration.store import latest, list_reports, next_time
from gate.calibration.trust import assess, label_sources
from gate.contract.policy import CalibrationSettings
from gate.judge.identity import Identity
from tests.calibration.builders import items
from tests.decision.builders import IDENTITY, NOW, contract, evidence, result, rule, suite

DAY, SECOND = timedelta(days=1), timedelta(seconds=1)
PAIRS = items((2, "a", "a"), (2, "b", "b"))
GRADED = items((2, "pass", "pass"), (2, "fail", "fail"), subject="right")
OTHER = Identity(digest="sha256:" + "b" * 64, parts={"model": "referee"})


class Folder:
    def __init__(self, root):
        self.contract = contract(root=root, calibration={"min_items": 4, "probes": []})
        self.path = root / "calibration/reports"
        self.path.mkdir(parents=True)

    def add(self, when=NOW, *, judge=IDENTITY, dev=False, name=None, **content):
        """`content` is what the report says, where that differs from its name."""
        usual = {"created": when, "identity": judge, "split": "dev" if dev else "test"}
        usual |= {"served_models": ["umpire-1"], "gold": "", "items": PAIRS + GRADED}
        name = name or f"{when:%Y%m%dT%H%M%SZ}-{judge.short}{'-dev' * dev}.json"
        (self.path / name).write_text(Evidence(**usual | content).model_dump_json())
        return name

    @property
    def reports(self):
        return list_reports(self.contract)

    @property
    def trust(self):
        return assess(self.contract, IDENTITY, self.reports, NOW)


@pytest.fixture
def folder(tmp_path):
    return Folder(tmp_path)


@pytest.mark.parametrize(
    ("age", "problem", "warning"),
    [
        (-DAY - SECOND, "in the future", ""),
        (-DAY, "", ""),  # clocks differ
        (76 * DAY - SECOND, "", ""),
        (76 * DAY, "", "in 14 days"),
        (90 * DAY, "", "in 0 days"),
        (90 * DAY + SECOND, "expired", ""),
    ],
    ids=str,
)
def test_a_report_counts_for_ninety_days(folder, age, problem, warning):
    folder.add(NOW - age)
    trust = folder.trust
    assert [problem in each for each in trust.problems] == [True] * bool(problem)
    assert [warning in each for each in trust.warnings] == [True] * bool(warning)
    assert trust.age_days == max(age.days, 0)


@pytest.mark.parametrize("off", [-91 * DAY, 2 * DAY], ids=str)
@pytest.mark.parametrize("where", ["name", "content"])
def test_of_two_dates_the_worse_one_counts(folder, off, where):
    folder.add(NOW + off * (where == "name"), created=NOW + off * (where == "content"))
    assert folder.trust.problems


@pytest.mark.parametrize(
    "content",
    [{"identity": OTHER}, {"split": "dev"}, {"served_models": []}, {"served_models": ["a", "b"]}],
)
def test_a_report_must_be_what_its_name_says(folder, content):
    folder.add(**content)
    [problem] = folder.trust.problems
    assert "not the calibration that its name says" in problem


def test_every_floor_criterion_needs_its_own_gold(folder):
    folder.add(items=PAIRS)
    [problem] = folder.trust.problems
    assert "`right`" in problem


def test_the_latest_report_of_this_judge_decides(folder):
    folder.add(NOW - 4 * DAY)
    failed = folder.add(NOW - 3 * DAY, items=[])
    other = folder.add(NOW - 2 * DAY, judge=OTHER)
    folder.add(NOW - DAY, dev=True)
    assert folder.trust.problems and folder.trust.report == failed
    assert latest(folder.reports).name == other


def test_a_copy_under_a_later_name_is_as_old_as_it_was(folder):
    newer = folder.add(NOW - 2 * DAY, items=[])
    folder.add(NOW, created=NOW - 3 * DAY)
    folder.add(NOW - DAY, created=NOW - 4 * DAY)
    assert folder.trust.report == newer
    folder.add(NOW - 2 * DAY + SECOND, created=NOW - 5 * DAY)
    (folder.path / newer).unlink()
    assert folder.trust.evidence.created == NOW - 3 * DAY


def test_reports_may_lie_in_the_root(folder):
    folder.path = folder.contract.home
    folder.contract = contract(root=folder.path, calibration={"reports": "."})
    assert folder.add() == folder.trust.report


def test_a_renamed_report_is_known_by_its_content(folder):
    folder.add(NOW - DAY, name="good.json")
    folder.add(dev=True, name="tuning.json")
    (folder.path / "notes.md").write_text("No report.")
    (folder.path / "old").mkdir()
    folder.add(name="old/archived.json", items=[])
    assert (folder.trust.problems, folder.trust.report) == ([], "good.json")


def test_a_missing_calibration_says_why(folder):
    assert "has not been calibrated" in folder.trust.problems[0]
    assert "gate label" in folder.trust.next_step
    folder.add(judge=OTHER)
    assert "gate label" not in folder.trust.next_step
    assert "`referee` to `umpire`" in folder.trust.problems[0]
    folder.add(dev=True)
    assert "only been run on the dev split" in folder.trust.problems[0]
    assert folder.trust.served_models == []


def test_a_run_shows_the_calibration_that_it_relied_on(folder):
    name = folder.add(NOW - 12 * DAY)
    outcome = result(evidence(suite("=")), trust=folder.trust)
    assert rule(outcome, "calibration").figure == "κ 1.00 (people 1.00), 12 days old"
    assert (outcome.calibration.report, outcome.calibration.kappa) == (name, 1)
    assert folder.trust.served_models == ["umpire-1"]


def test_gold_from_one_person_shows_no_kappa_of_people(folder):
    folder.contract = contract(root=folder.contract.home, calibration={"min_annotators": 1})
    folder.add(items=[each.model_copy(update={"votes": each.votes[:1]}) for each in PAIRS])
    outcome = result(evidence(suite("=")), trust=folder.trust)
    assert rule(outcome, "calibration").figure == "κ 1.00, 0 days old"


@pytest.mark.parametrize(("text", "said"), [('{"format": 2}', "newer format"), ("{}", "Restore")])
def test_a_report_from_a_newer_gate_is_not_called_damaged(folder, text, said):
    (folder.path / folder.add()).write_text(text)
    assert said in folder.trust.problems[0]


def test_a_run_shows_no_kappa_where_there_is_none(folder):
    folder.add(items=[])
    assert rule(result(evidence(suite("=")), trust=folder.trust), "calibration").figure == "none"


def test_only_sources_that_were_both_allowed_and_used_are_listed():
    assert label_sources(PAIRS, CalibrationSettings(label_sources=["model", "human"])) == ["human"]
    assert label_sources(PAIRS, CalibrationSettings(label_sources=["model"])) == []


@pytest.mark.parametrize(("ahead", "after"), [(-5, 0), (0, 1), (599, 600), (600, 0)])
def test_a_new_report_comes_after_those_of_the_last_minutes(folder, ahead, after):
    folder.add(NOW + ahead * SECOND)
    assert next_time(folder.reports, NOW + SECOND / 2) == NOW + after * SECOND


def test_three_questions_in_ten_are_for_tuning_and_are_left_out_once_used(folder):
    spread = [(1, "a", "a", {"question": f"{n * 16**16 // 100 + 16**12:016x}"}) for n in range(100)]
    entries = items(*spread)
    assert select(entries, [], dev=True) == entries[:30]
    folder.add(items=entries)
    assert select(entries, folder.reports, dev=False) == entries
    folder.add(judge=OTHER, dev=True, items=entries[:30])
    assert select(entries, folder.reports, dev=False) == entries[30:]


def test_a_team_that_has_labels_is_not_sent_to_label(folder):
    (folder.path.parent / "labels.jsonl").touch()
    assert folder.trust.next_step.startswith("Run `gate calibrate`")
