"""The Action's two scripts, with a `docker` that only writes down what it is asked."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from gate import __version__
from tests.support.github import TOKEN

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="The Action runs on Linux.")
ACTION = Path(__file__).parents[2]
DOCKER = """#!/bin/sh
printf '%s\\n' "$@" >>"$GITHUB_WORKSPACE/asked"
case $1 in pull) exit "$PULL" ;; build) echo built ;; esac
"""
INPUTS = "IMAGE CANDIDATE BASELINE BASELINE_REF CONTRACT_REF PR SHARDS ENV JOB_STATUS"


@pytest.fixture
def step(github, tmp_path):
    (tmp_path / "docker").write_text(DOCKER)
    (tmp_path / "docker").chmod(0o755)

    def step(script, at="_actions/Acme/Gate/v0", **variables):
        home = tmp_path / at
        if not home.exists():
            home.parent.mkdir(parents=True, exist_ok=True)
            home.symlink_to(ACTION)
        (tmp_path / "asked").write_text("")
        environ = github.environ(tmp_path) | {f"GATE_{name}": "" for name in INPUTS.split()}
        environ |= {
            "PATH": f"{tmp_path}:{os.environ['PATH']}",
            "PULL": "0",
            "RUNNER_OS": "Linux",
            "RUNNER_ARCH": "X64",
            "GITHUB_ACTION_PATH": str(home),
            "GITHUB_WORKSPACE": str(tmp_path),
            "GITHUB_SERVER_URL": "https://github.com",
            "GATE_CONFIG": "gate.yml",
            "GATE_COMMAND": "ci",
            "GATE_ARTIFACT": "auto",
            "GATE_OUT": "gate-out",
        }
        command = ["bash", ACTION / "action" / script]
        done = subprocess.run(
            command, cwd=tmp_path, env=environ | variables, capture_output=True, text=True
        )
        lines = (tmp_path / "GITHUB_OUTPUT").read_text().splitlines()
        done.outputs = dict(line.split("=", 1) for line in lines)
        done.asked = (tmp_path / "asked").read_text().splitlines()
        return done

    return step


@pytest.mark.parametrize(
    ("variables", "image"),
    [
        ({}, f"ghcr.io/acme/gate:{__version__}"),
        ({"at": "_actions/Acme/Gate/" + "a" * 40}, "ghcr.io/acme/gate:sha-" + "a" * 40),
        ({"GATE_IMAGE": "ours"}, "ours"),
        ({"PULL": "1"}, "built"),
        ({"at": "_actions/Acme/Gate/v2-draft"}, "built"),
        ({"at": "a/checkout/of/v0"}, "built"),
        ({"RUNNER_ARCH": "ARM64"}, "built"),
        ({"GITHUB_SERVER_URL": "https://git.example.invalid"}, "built"),
    ],
)
def test_only_an_image_of_the_actions_own_code_is_preferred_to_a_build(step, variables, image):
    assert step("prepare.sh", **variables).outputs["image"] == image


def test_shards_and_configs_do_not_share_a_key_or_an_artifact(step):
    jobs = [
        step("prepare.sh", GATE_CONFIG=config, GATE_COMMAND=command).outputs
        for config in ("./evals/gate.yml", "evals/客服.yml", "evals/销售.yml")
        for command in ("ci", "run --shard 1/4", "run --shard 2/4")
    ]
    assert {job["cache"] for job in jobs} == {"evals/.gate/cache"}
    assert len({job["artifact"] for job in jobs}) == len({job["same-job"] for job in jobs}) == 9
    assert all(job["key"].startswith(job["same-job"]) for job in jobs)


def test_only_the_names_of_needed_variables_reach_the_command_line(step, tmp_path):
    (tmp_path / "gate.yml").write_text("judge: {api_key_env: 'OUR_KEY'}")
    needed = dict.fromkeys(["OPENAI_API_KEY", "OUR_KEY", "FIRST", "SECOND"], "secret-value")
    asked = step("run.sh", GATE_ENV="FIRST,\nSECOND UNSET", DEPLOY_KEY="other", **needed).asked
    assert {*needed, "GITHUB_TOKEN"} <= set(asked)
    for word in ("secret-value", TOKEN, "DEPLOY_KEY", "UNSET"):
        assert word not in " ".join(asked)


def test_a_value_in_place_of_a_name_is_refused_unquoted(step):
    done = step("run.sh", GATE_ENV="KEY=secret-value")
    assert (done.returncode, done.asked) == (2, [])
    assert "secret-value" not in done.stdout + done.stderr


def test_an_input_stays_one_argument(step):
    asked = step("run.sh", GATE_IMAGE="image", GATE_CANDIDATE="my $(files) --pr 1.jsonl").asked
    assert asked[asked.index("image") + 1 :] == [
        "ci",
        "--config=gate.yml",
        "--candidate=my $(files) --pr 1.jsonl",
        "--out=gate-out",
    ]


def test_the_manual_lists_every_input_output_and_workflow():
    action = yaml.safe_load((ACTION / "action.yml").read_text("utf-8"))
    workflows = [path.name for path in ACTION.glob("gate/scaffold/workflows/*.yml")]
    manual = (ACTION / "docs/github.md").read_text("utf-8")
    for name in (*action["inputs"], *action["outputs"], *workflows):
        assert f"\n| `{name}` |" in manual
