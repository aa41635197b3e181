import json
import os
import re
import signal
import subprocess
import threading

import pytest

from tests.support.actions import ROOT, image
from tests.support.github import GitHub, git, shallow_clone
from tests.support.judge import HANG, answer
from tests.support.project import FAIL, KEY, PASS

pytestmark = pytest.mark.real
INPUTS = "CANDIDATE BASELINE BASELINE_REF CONTRACT_REF PR SHARDS ENV JOB_STATUS"


@pytest.fixture
def github():
    with GitHub() as server:
        yield server


@pytest.fixture
def workspace(calibrated, github, tmp_path):
    """One commit of a pull request, owned by uid 1001. The container cannot reach its origin."""
    github.push(calibrated.root, calibrated.commit())
    root = shallow_clone(calibrated.root, tmp_path / "a workspace")
    subprocess.run(["chown", "-R", "1001:1001", root], check=True)
    return root


@pytest.fixture
def action(workspace, github, tmp_path):
    """Starts the Action's main step."""
    environ = github.environ(tmp_path) | {f"GATE_{name}": "" for name in INPUTS.split()}
    environ |= {
        "PATH": os.environ["PATH"],
        "TEST_JUDGE_KEY": KEY,
        "GITHUB_WORKSPACE": str(workspace),
        "GATE_IMAGE": image(),
        "GATE_CONFIG": "gate.yml",
        "GATE_OUT": "gate-out",
    }
    command = ["bash", ROOT / "action/run.sh"]
    return lambda: subprocess.Popen(command, cwd=workspace, env=environ)


def test_the_workspaces_owner_owns_all_that_is_written(action, workspace, github, tmp_path):
    assert action().wait(60) == PASS
    assert "bot: passed" in github.posted()[0]
    assert "verdict=pass" in (tmp_path / "GITHUB_OUTPUT").read_text()
    result = json.loads((workspace / "gate-out/result.json").read_text())
    assert (result["contract"]["source"], result["contract"]["base"]) == ("base", github.base)
    assert any((workspace / ".gate/cache").iterdir())
    assert {path.stat().st_uid for path in workspace.rglob("*")} == {1001}


def test_the_base_is_fetched_from_inside_the_container(action, workspace, calibrated, github):
    inner = workspace / ".git/origin"
    git(workspace, "clone", "-q", "--bare", "--no-hardlinks", calibrated.root, inner)
    git(workspace, "remote", "set-url", "origin", inner.as_uri())
    assert action().wait(60) == PASS
    assert git(workspace, "cat-file", "-t", github.base) == "commit"
    assert not any("/git/" in line for line, _ in github.requests)


def test_a_cancelled_step_reaches_the_gate(action, github, judge):
    asked = threading.Event()
    judge.decide = lambda _: asked.set() or HANG
    step = action()
    assert asked.wait(60)
    step.send_signal(signal.SIGINT)
    assert step.wait(60) != 0
    assert "interrupted" in github.posted()[0]


def test_any_user_finds_bytecode_and_working_libraries():
    script = (
        "import glob, importlib.util, os, argparse, gate, pydantic, scipy.stats, zstandard;"
        "import genai_prices.data, jsonschema, openpyxl, regex;"
        "assert round(scipy.stats.hypergeom.sf(0, 4, 2, 2), 3) == 0.833;"
        "assert zstandard.decompress(zstandard.compress(b'log')) == b'log';"
        "files = glob.glob(gate.__path__[0] + '/**/*.py', recursive=True);"
        "files += [argparse.__file__, pydantic.__file__];"
        "assert all(os.path.exists(importlib.util.cache_from_source(file)) for file in files)"
    )
    command = ["docker", "run", "--rm", "--user", "54321", "--read-only", "--entrypoint", "python"]
    subprocess.run([*command, image(), "-c", script], check=True)


def test_the_commands_for_other_ci(project, tmp_path):
    project.config["judge"]["api_key_env"] = "OPENAI_API_KEY"
    project.env["OPENAI_API_KEY"] = KEY
    project.calibrate()
    project.commit()
    project.git("checkout", "-q", "-b", "topic")
    project.write("candidate.jsonl", [{"id": f"c{n}", "output": answer(n, 0)} for n in range(20)])
    project.config["pairwise"]["min_win_rate"] = 0.01
    project.commit()
    root = shallow_clone(project.root, tmp_path / "checkout")
    (commands,) = re.findall(r"```sh\n(.*?)```", (ROOT / "docs/other-ci.md").read_text(), re.DOTALL)
    commands = commands.replace("pairwise-gate", image())
    assert subprocess.run(["sh", "-ec", commands], cwd=root, env=project.env).returncode == FAIL
    assert "min_win_rate" in (root / "gate-out/comment.md").read_text()
    assert "<failure" in (root / "gate-out/junit.xml").read_text()
