"""What the shipped workflows must do on GitHub, and act cannot show."""

import os
import subprocess
from pathlib import Path

import pytest
import yaml

from tests.support.github import commit, git

WORKFLOWS = Path(__file__).parents[2] / "gate/scaffold/workflows"


def workflow(name):
    return yaml.load((WORKFLOWS / f"{name}.yml").read_text("utf-8"), yaml.BaseLoader)


@pytest.mark.parametrize("name", ["gate", "gate-shards", "gate-fork-outputs"])
def test_a_new_target_starts_a_run_and_only_a_new_commit_cancels_one(name):
    assert "edited" in workflow(name)["on"]["pull_request"]["types"]
    assert "action == 'synchronize'" in workflow(name)["concurrency"]["cancel-in-progress"]


def test_a_release_from_before_the_gate_is_not_named_as_the_baseline(tmp_path):
    (step,) = (s for s in workflow("gate-release")["jobs"]["gate"]["steps"] if "id" in s)
    root, output = tmp_path / "repo", tmp_path / "output"
    root.mkdir()
    for tag in ("v1", "v2", "v3"):
        git(root, "tag", tag, commit(root))
        environ = os.environ | step["env"] | {"GITHUB_OUTPUT": str(output)}
        subprocess.run(["bash", "-ec", step["run"]], cwd=root, env=environ, check=True)
        (root / "gate.yml").touch()
    assert output.read_text().split() == ["tag=", "tag=", "tag=v2"]
