import json
import signal
import threading
from pathlib import Path

import pytest

from gate.github import api
from tests.support.github import FORBIDDEN, FORK, LABEL, TOKEN, Reply, zipped
from tests.support.judge import HANG, FakeJudge, answer
from tests.support.project import ERROR, FAIL, INCONCLUSIVE, KEY, PASS

LOSING = [{"id": f"c{n}", "output": answer(f"z{n}", 0)} for n in range(20)]


class Pull:
    """A pull request on a calibrated project."""

    def __init__(self, project, github):
        self.project, self.github, self.base = project, github, project.commit()

    def push(self):
        self.project.save()
        self.github.push(self.project.root, self.base)

    def enter(self, *event, **variables):
        self.project.env |= self.github.environ(self.project.root.parent, *event) | variables

    def ci(self, *event, options=(), **variables):
        self.enter(*event, **variables)
        ran = self.project.run(*options, command="ci")
        ran.summary = Path(self.project.env["GITHUB_STEP_SUMMARY"]).read_text("utf-8")
        lines = Path(self.project.env["GITHUB_OUTPUT"]).read_text().splitlines()
        ran.outputs = dict(line.split("=") for line in lines)
        for secret in (TOKEN, KEY):
            assert secret not in "".join([ran.text, ran.summary, *self.github.posted()])
        return ran

    def from_fork(self):
        """Push from a fork, and leave the default branch checked out."""
        self.github.head_repository = FORK
        self.push()
        self.project.git("checkout", "-q", self.base)
        self.project.save = lambda: None


@pytest.fixture
def pull(calibrated, github, waits):
    pull = Pull(calibrated, github)
    pull.push()
    return pull


def test_a_verdict_reaches_the_comment_summary_outputs_and_status(pull, github):
    ran = pull.ci()
    assert ran.exit == PASS and "::" not in ran.text, ran
    assert ran.outputs == {
        "verdict": "pass",
        "win-rate": "0.8",
        "disagreement-rate": "0.0",
        "judge-error-rate": "0.0",
    }
    (comment,) = github.posted()
    assert "bot: passed" in ran.summary and ran.summary.strip() in comment
    assert "/acme/shop/actions/runs/100" in comment

    pull.project.write("candidate.jsonl", LOSING)
    pull.push()
    ran = pull.ci()
    (comment,) = github.posted()
    assert ran.exit == FAIL and "bot: failed" in comment and "::error title=bot::" in ran.text
    assert [each["state"] for each in github.statuses] == [
        "pending",
        "success",
        "pending",
        "failure",
    ]
    assert github.statuses[-1]["sha"] == github.head
    assert {each["context"] for each in github.statuses} == {"pairwise-gate/bot"}


@pytest.mark.parametrize("fault", ["config", "candidate", "earlier step"])
def test_an_error_replaces_the_old_verdict(pull, github, fault):
    pull.ci()
    if fault == "config":
        pull.project.save = lambda: None
        (pull.project.root / "gate.yml").write_text("name: renamed\njudge: [\n")
    if fault == "candidate":
        (pull.project.root / "candidate.jsonl").write_text('{"id": "c0", "output": "x"}\n{\n')
    ran = pull.ci(options=["--abandon", "The build broke."] * (fault == "earlier step"))
    (comment,) = github.posted()
    assert (ran.exit, ran.outputs["verdict"], ran.result) == (ERROR, "error", None)
    assert "bot: no verdict" in comment and github.statuses[-1]["state"] == "error"
    place = {"config": "file=gate.yml,line=3", "candidate": "file=candidate.jsonl,line=2"}
    assert place.get(fault, "The build broke.") in ran.text


@pytest.mark.parametrize(
    ("number", "says"),
    [(signal.SIGINT, "interrupted"), (signal.SIGTERM, "interrupted"), (signal.SIGKILL, "yet")],
)
def test_a_stopped_run_leaves_no_old_verdict(pull, github, judge, number, says):
    pull.ci()
    pull.project.write("candidate.jsonl", LOSING)
    asked = threading.Event()
    judge.decide = lambda _: asked.set() or HANG
    # A shell leaves SIGINT ignored in what it starts in the background.
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pull.project.spawn("ci") as process:
        signal.signal(signal.SIGINT, previous)
        assert asked.wait(60)
        process.send_signal(number)
        process.communicate(timeout=60)
    (comment,) = github.posted()
    assert process.returncode != 0 and says in comment and "passed" not in comment
    assert github.statuses[-1]["state"] in ("error", "pending")


@pytest.mark.parametrize(
    "fault",
    [FORBIDDEN, "reset", "hang", Reply(200, b"<html>"), Reply(429, {}, {"Retry-After": 86400})],
    ids=str,
)
def test_a_broken_github_leaves_the_exit_code_alone(pull, github, monkeypatch, fault):
    monkeypatch.setattr(api, "TIMEOUT", 0.02 if fault == "hang" else 5)
    github.fail("", fault)
    ran = pull.ci()
    assert ran.exit == PASS and "passed" in ran.summary, ran
    assert "::warning title=Pairwise Gate::The comment was not posted" in ran.text


def test_a_label_is_taken_off_by_the_next_push(pull, github):
    pull.project.config["floor"]["min_pass_rate"] = 0.8
    pull.push()
    assert pull.ci().exit == INCONCLUSIVE and LABEL in github.posted()[0]
    github.label()
    assert pull.ci("pull_request", "labeled").exit == PASS
    assert pull.ci("merge_group").exit == PASS
    assert github.statuses[-1]["sha"] == github.merge
    pull.project.config["floor"]["min_pass_rate"] = 0.1
    pull.push()
    assert pull.ci().exit == INCONCLUSIVE
    assert github.labels == [] and len(github.posted()) == 1


@pytest.mark.parametrize("author", ["fork", "dependabot[bot]"])
def test_with_no_secrets_a_change_is_not_evaluated(pull, github, author):
    if author == "fork":
        github.head_repository, github.read_only = FORK, True
    pull.project.suite("=" * 20)
    pull.base = pull.project.commit()
    pull.push()
    ran = pull.ci(TEST_JUDGE_KEY="", GITHUB_ACTOR=author)
    assert (ran.exit, ran.outputs["verdict"]) == (ERROR, "error")
    assert "Not evaluated" in ran.summary and github.statuses == []


def test_a_forks_uploaded_outputs_are_judged_by_our_judge(pull, github):
    with FakeJudge() as theirs:
        pull.project.config["judge"]["base_url"] = theirs.url
        pull.from_fork()
        github.label()
        github.artifact = zipped({"outputs.jsonl": "\n".join(map(json.dumps, LOSING))})
        ran = pull.ci("workflow_run")
    assert ran.exit == FAIL and ran.asked and not theirs.asked, ran
    assert "bot: failed" in github.posted()[0]
    assert (github.statuses[-1]["state"], github.statuses[-1]["sha"]) == ("failure", github.head)
    assert pull.project.git("status", "--porcelain") == ""


@pytest.mark.parametrize("trigger", ["workflow_run", "pull_request_target"])
@pytest.mark.parametrize("committed", [True, False])
def test_the_default_branchs_outputs_never_stand_in_for_a_forks(pull, trigger, committed):
    pull.project.write("candidate.jsonl", LOSING)
    if not committed:
        (pull.project.root / "candidate.jsonl").unlink()
    pull.from_fork()
    assert pull.ci(trigger).exit == (FAIL if committed else ERROR)


def test_a_workflow_run_for_an_old_commit_leaves_the_comment(pull, github):
    pull.ci()
    before = github.posted()
    github.fail("pulls$", Reply(body=[]))
    assert pull.ci("workflow_run").exit == ERROR
    assert github.posted() == before


def test_a_manual_run_has_its_own_comment_and_no_status(pull, github):
    pull.project.write("worse.jsonl", LOSING)
    pull.ci()
    before = (github.posted(), list(github.statuses))
    ran = pull.ci("workflow_dispatch", options=["--pr", 7, "--candidate", "worse.jsonl"])
    *others, manual = github.posted()
    assert ran.exit == FAIL and "Run by hand" in manual
    assert (others, github.statuses) == before


def test_shards_are_merged_and_published(pull, github):
    pull.enter()
    for number, expected in ((1, ERROR), (2, PASS)):
        pull.project.gate("run", "--shard", f"{number}/2", "--out", f"shards/{number}")
        ran = pull.ci(options=["--shards", "shards"])
        assert (ran.exit, ran.asked) == (expected, []), ran
    assert "bot: passed" in github.posted()[0]


def test_a_release_is_told_to_name_its_baseline(pull, github):
    warning = "last release's baseline"
    assert warning not in pull.ci("push", GITHUB_REF="refs/heads/main").text
    assert warning in pull.ci("push", GITHUB_REF="refs/tags/v2").text
    assert warning in pull.ci("release").text
    assert warning not in pull.ci("release", options=["--baseline-ref", pull.base]).text
    assert github.requests == []
