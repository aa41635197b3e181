"""The package as a user installs it: in a new environment, far from this checkout."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from tests.support.actions import ROOT, copy_sources
from tests.support.github import commit, git

pytestmark = pytest.mark.real


def pip(*arguments):
    subprocess.run([sys.executable, "-m", "pip", "--quiet", *arguments], check=True)


@pytest.fixture(scope="module", params=["wheel", "git"])
def gate(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp(request.param)
    source = copy_sources(folder / "source")
    if request.param == "wheel":
        pip("wheel", "--no-deps", "--wheel-dir", folder, source)
        (package,) = folder.glob("*.whl")
    else:
        commit(source)
        git(source, "tag", "v0.1.0")
        package = f"git+{source.as_uri()}@v0.1.0"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder / "venv"], check=True)
    pins = ROOT / "requirements.txt"
    pip("--python", folder / "venv/bin/python", "install", "--no-compile", "-c", pins, package)
    shutil.rmtree(source)

    def gate(root, *arguments, exits=0):
        command, environ = [folder / "venv/bin/gate", *arguments], {"PATH": os.environ["PATH"]}
        done = subprocess.run(command, cwd=root, env=environ, capture_output=True, text=True)
        assert done.returncode == exits, done.stdout + done.stderr

    return gate


@pytest.fixture
def example(tmp_path):
    return shutil.copytree(ROOT / "examples/support", tmp_path / "example")


def test_it_runs_the_example(gate, example):
    gate(example, "calibrate")
    gate(example, "run")
    gate(example, "run", "--candidate", "candidate-regressed.jsonl", exits=1)
    assert json.loads((example / "gate-out/result.json").read_text())["verdict"] == "fail"
    assert "support-bot" in (example / "gate-out/report.html").read_text()


def test_it_finds_its_rubrics_and_workflows(gate, example, tmp_path):
    root = tmp_path / "team"
    root.mkdir()
    shutil.copy(example / "cases.jsonl", root)
    commit(root)
    gate(root, "init", "--cases", "cases.jsonl", "--provider", "offline")
    assert (root / ".github/workflows/gate.yml").is_file()
    config = example / "gate.yml"
    text = config.read_text().replace("rubric.yml", "builtin:assistant")
    config.write_text(text.replace("null_must_fail", "# null_must_fail"))
    gate(example, "run", exits=4)  # read, and found never to have been calibrated
