"""Every workflow under act, with the real container, a loopback judge and a loopback GitHub."""

import json
import shutil

import pytest

from gate import __version__
from tests.support.actions import ROOT, Runner, copy_sources, image, only_loopback
from tests.support.github import FORK, TOKEN, GitHub, commit, zipped
from tests.support.project import KEY, PASS

pytestmark = pytest.mark.real
SYSTEM = "def reply(case):\n    return 'Answer new of quality {}.'\n"


@pytest.fixture(scope="module", autouse=True)
def _no_network():
    image()
    with only_loopback():
        yield


@pytest.fixture
def github():
    with GitHub() as server:
        yield server


@pytest.fixture
def runner(tmp_path, github):
    return Runner(tmp_path / "runner", github)


@pytest.fixture
def team(project, github, runner):
    """A repository whose system beats its baseline, on the pull request that changes nothing."""

    def push(quality):
        (project.root / "app.py").write_text(SYSTEM.format(quality))
        github.push(project.root, base)

    def run(name, trigger, event=None, key=KEY, passes=True):
        workflow = ROOT / f"gate/scaffold/workflows/{name}.yml"
        secrets = {"OPENAI_API_KEY": key}
        done = runner.run(workflow, trigger, project.root, event, secrets)
        assert (done.returncode == 0) == passes, done.stdout
        return done.stdout

    project.config["judge"]["api_key_env"] = "OPENAI_API_KEY"
    project.config["system"] = {"python": "app:reply"}
    project.env["OPENAI_API_KEY"] = KEY
    project.suite("T" * 20)
    (project.root / "app.py").write_text(SYSTEM.format(2))
    assert project.calibrate().exit == PASS
    base = project.commit()
    push(2)
    project.push, project.workflow = push, run
    return project


def result(folder):
    (path,) = folder.glob("result.json")
    return json.loads(path.read_text())


def test_pushes_pull_requests_and_the_merge_queue(team, github, runner, judge):
    team.workflow("gate", "push", {"ref": "refs/heads/main"})
    calls = len(judge.asked)
    log = team.workflow("gate", "pull_request")
    assert "bot: passed" in github.posted()[0] and "verdict=pass" in log and "win-rate=1.0" in log
    assert len(judge.asked) == calls, "the push should have filled the cache"

    team.push(0)
    team.workflow("gate", "pull_request", passes=False)
    calls = len(judge.asked)
    team.workflow("gate", "merge_group", passes=False)
    assert len(judge.asked) == calls, "a failing gate should save its cache too"
    (comment,) = github.posted()
    (reports,) = runner.artifacts.iterdir()
    assert "bot: failed" in comment and result(reports)["contract"]["base"] == github.base
    assert judge.asked[-1].headers["authorization"] == f"Bearer {KEY}"
    for kept in (*reports.iterdir(), *runner.folder.glob("caches/*/*")):
        assert KEY.encode() not in kept.read_bytes() and TOKEN.encode() not in kept.read_bytes()


def test_a_failed_earlier_step_leaves_no_verdict(team, github):
    team.push("' + (")
    team.workflow("gate", "pull_request", passes=False)
    assert "earlier step of the job failed" in github.posted()[0]


def test_forks(team, github, runner):
    team.workflow("gate-fork-outputs", "pull_request", key="")
    assert not any(runner.artifacts.iterdir()), "our own branches are not its business"

    github.head_repository, github.read_only = FORK, True
    assert "Not evaluated" in team.workflow("gate", "pull_request", key="", passes=False)
    team.workflow("gate-fork-outputs", "pull_request", key="")
    uploaded = (runner.artifacts / "gate-candidate").iterdir()
    github.artifact = zipped({path.name: path.read_bytes() for path in uploaded})
    github.read_only = False
    team.git("checkout", "-q", github.base)
    team.workflow("gate-fork-judge", "workflow_run")
    assert "bot: passed" in github.posted()[0]
    assert (github.statuses[-1]["state"], github.statuses[-1]["sha"]) == ("success", github.head)


def test_a_release_is_held_to_the_last_releases_baseline(team, github, runner):
    team.git("tag", "v1.0.0", github.base)
    team.suite("W" * 20)
    team.write("baseline.jsonl", team.read("candidate.jsonl"))
    team.commit()
    team.git("tag", "v1.1.0-rc1")
    team.commit()
    team.git("tag", "v1.1.0")
    team.workflow("gate-release", "push", {"ref": "refs/tags/v1.1.0"})
    kept = result(runner.artifacts / "gate-evidence")
    assert kept["contract"]["baseline"] == f"baseline.jsonl@{github.base[:7]}"
    team.workflow("gate-release", "release", {"release": {"tag_name": "v1.1.0"}})
    assert result(runner.folder / "releases/v1.1.0")["pairwise"]["wins"] == 20


def test_a_manual_run(team, github):
    team.suite("L" * 20)
    team.commit()
    inputs = {"candidate": "baseline.jsonl", "baseline": "candidate.jsonl", "pr": "7"}
    team.workflow("gate-dispatch", "workflow_dispatch", {"inputs": inputs})
    assert "Run by hand" in github.posted()[0] and "20 W" in github.posted()[0]


def test_the_canary(team, judge):
    assert "steady" in team.workflow("gate-canary", "schedule")
    judge.decide = lambda _: "A"
    assert "not to be trusted" in team.workflow("gate-canary", "schedule", passes=False)


def test_shards(team, github, runner, judge):
    calls = len(judge.asked)
    team.workflow("gate-shards", "pull_request")
    assert len(list(runner.artifacts.glob("*/shard.json"))) == 4
    assert len(judge.asked) - calls == 40 and "20 W" in github.posted()[0]


def test_our_own_gate(tmp_path, github, runner):
    root = copy_sources(tmp_path / "ours")
    ignored = shutil.ignore_patterns(".gate", "reports")
    shutil.copytree(ROOT / "examples", root / "examples", ignore=ignored)
    github.push(root, commit(root))
    workflow = ROOT / ".github/workflows/gate.yml"
    done = runner.run(workflow, "pull_request", root)
    assert done.returncode == 0 and "support-bot: passed" in github.posted()[0], done.stdout

    config = root / "examples/support/gate.yml"
    config.write_text(config.read_text().replace("min_pass_rate: 0.9", "min_pass_rate: 0.5"))
    github.push(root, github.base)
    assert runner.run(workflow, "pull_request", root).returncode != 0
    assert "gate:accept-contract" in github.posted()[0]


def test_our_release_publishes_only_the_version_that_it_is_named_for(tmp_path, runner):
    root = copy_sources(tmp_path / "ours")
    sha, workflow = commit(root), ROOT / ".github/workflows/release.yml"
    assert runner.run(workflow, "push", root, {"ref": "refs/tags/v99.0.0"}).returncode != 0
    assert not (runner.folder / "registry").exists()
    done = runner.run(workflow, "push", root, {"ref": f"refs/tags/v{__version__}"})
    asked = (runner.folder / "registry").read_text().splitlines()
    assert [line for line in asked if line.startswith("push")] == [
        f"push ghcr.io/acme/shop:{__version__}",
        f"push ghcr.io/acme/shop:sha-{sha}",
    ], done.stdout
