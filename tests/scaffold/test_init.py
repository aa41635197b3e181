import json
import os
import pty
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import jsonschema
import pytest
import yaml
from click.testing import CliRunner

from gate.cli.main import cli
from gate.contract.load import builtin_rubrics, load_local
from gate.errors import GateError
from gate.scaffold import workflow
from gate.stats.power import tightest_minimum

WORKFLOWS = Path(".github/workflows")
GATE = [sys.executable, "-m", "gate"]


@pytest.fixture(autouse=True)
def repository(tmp_path, monkeypatch):
    subprocess.run(["git", "init", "-q", tmp_path / "my bot"], check=True)
    monkeypatch.chdir(tmp_path / "my bot")


def init(*arguments):
    result = CliRunner().invoke(cli, ["init", *arguments], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.output


def files():
    found = (path for path in Path().rglob("*") if path.is_file() and ".git" not in path.parts)
    return {path: path.read_bytes() for path in found}


def policy(config="gate.yml"):
    return load_local(Path(config)).policy


def steps(name):
    [job] = yaml.safe_load((WORKFLOWS / name).read_text())["jobs"].values()
    return job["steps"]


def write_cases(name, size, **columns):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    rows = ({"id": n, "input": f"q{n}"} | columns for n in range(size))
    Path(name).write_text("".join(json.dumps(row) + "\n" for row in rows))


@pytest.mark.parametrize("system", [[], ["--command", "cat"]])
def test_the_printed_commands_reach_a_first_result(system):
    said = init("--provider", "offline", *system)
    assert "too small" in said
    for line in said.partition("Next:\n")[2].splitlines():
        done = subprocess.run([*GATE, *line.split()[1:]], capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
    assert "not gating" in Path("gate-out/comment.md").read_text()


@pytest.mark.parametrize("rubric", builtin_rubrics())
def test_the_policy_loads_and_fits_its_schema(rubric):
    init("--rubric", rubric, "--command", "python 'my app.py' --x: #1")
    assert (policy().name, policy().mode) == ("my-bot", "advisory")
    assert policy().system.command == ["python", "my app.py", "--x:", "#1"]
    assert Path(policy().rubric).read_bytes() == builtin_rubrics()[rubric].read_bytes()
    text = Path("gate.yml").read_text()
    schema = json.loads(Path(text.splitlines()[0].partition("$schema=")[2]).read_text())
    jsonschema.validate(yaml.safe_load(text), schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(yaml.safe_load(text) | {"mdoe": "gating"}, schema)


def test_it_finds_the_teams_files_and_sizes_the_margin():
    write_cases("tests/data/test_cases.jsonl", 400, context="passage")
    write_cases("node_modules/other/cases.jsonl", 3)
    Path("tests/data/baseline.csv").write_text("id,output\n")
    init()
    assert policy().cases == "tests/data/test_cases.jsonl"
    assert policy().baseline == "tests/data/baseline.csv"
    assert policy().pairwise.min_win_rate == tightest_minimum(400)
    assert load_local(Path("gate.yml")).rubric.name == "grounded"


@pytest.mark.parametrize("name", ["Test Cases.csv", "testcases.csv", "Golden set.csv"])
def test_it_finds_a_spreadsheet_by_its_everyday_name(name):
    Path(name).write_text("id,input\n1,Hello?\n")
    init()
    assert policy().cases == name


@pytest.mark.parametrize(("columns", "warned"), [({}, True), ({"reference": "Yes."}, False)])
def test_it_points_out_answers_that_would_reach_the_system(columns, warned):
    write_cases("cases.jsonl", 3, expected="Yes.", **columns)
    assert ("the judge does not: `expected`" in init()) == warned


def test_a_second_gate_below_the_first_must_be_asked_for(monkeypatch):
    init()
    before, root = files(), Path.cwd()
    monkeypatch.chdir("evals")
    with pytest.raises(GateError, match=r"\.\./gate\.yml exists"):
        init()
    monkeypatch.chdir(root)
    assert files() == before
    monkeypatch.chdir("evals")
    assert "created  gate.yml" in init("-c", "gate.yml")


def test_a_group_counts_once():
    write_cases("cases.jsonl", 400, group="same")
    assert "1 case is too small" in init()


def test_it_overwrites_nothing():
    write_cases("cases.jsonl", 3)
    Path(".gitignore").write_text("gate-out\n")
    Path("rubric.yml").write_text(builtin_rubrics()["agent"].read_text())
    before = files()
    assert "Add to .gitignore: `.gate/`." in init()
    assert before.items() <= files().items()
    assert "no_unconfirmed_destructive_action" in policy().floor.criteria
    before = files()
    assert "were not used" in init("--forks", "--provider", "gemini")
    assert before.items() <= files().items()
    added = {path.name for path in files().keys() - before.keys()}
    assert added == {"gate-fork-outputs.yml", "gate-fork-judge.yml"}


def test_workflows_get_the_home_and_only_the_keys_that_each_step_needs():
    said = init("--provider=anthropic", "--python=app:answer", "--action-repository=acme/gate")
    assert sorted(path.stem for path in WORKFLOWS.iterdir()) == sorted(workflow.STANDARD)
    everything = "".join(path.read_text() for path in WORKFLOWS.iterdir())
    assert "OWNER" not in everything + said and "OPENAI" not in everything
    *_, generate, judge = steps("gate.yml")
    assert generate["run"] == "gate generate -c gate.yml"
    assert judge["uses"].startswith("acme/gate@")
    assert judge["env"] == {"ANTHROPIC_API_KEY": "${{ secrets.ANTHROPIC_API_KEY }}"}


def test_an_existing_policys_system_gets_its_own_key():
    init("--no-workflows", "--provider=offline")
    system = "system: {http: {url: 'http://127.0.0.1/', api_key_env: BOT_KEY}}\n"
    Path("gate.yml").write_text(Path("gate.yml").read_text() + system)
    init("--forks")
    *_, generate, judge = steps("gate.yml")
    assert (list(generate["env"]), "env" in judge) == (["BOT_KEY"], False)
    assert "secrets." not in (WORKFLOWS / "gate-fork-outputs.yml").read_text()


def test_without_a_system_nothing_is_generated():
    assert "replace OWNER" in init("--forks")
    assert not any("gate generate" in path.read_text() for path in WORKFLOWS.iterdir())
    assert steps("gate.yml")[-1]["with"] == {"config": "gate.yml"}
    assert steps("gate-fork-outputs.yml")[-1]["with"]["path"] == policy().candidate
    assert policy().candidate not in Path(".gitignore").read_text()


def test_a_system_added_later_cannot_go_unrun():
    init()
    guard = ["bash", "-ec", steps("gate.yml")[-2]["run"]]
    assert subprocess.run(guard).returncode == 0
    Path("gate.yml").write_text(Path("gate.yml").read_text() + "system: {command: cat}\n")
    assert subprocess.run(guard, capture_output=True).returncode == 1


def test_a_gate_in_a_subfolder_has_its_own_workflows():
    init("-c", "apps/chat/gate.yml", "--forks", "--python", "app:answer")
    assert policy("apps/chat/gate.yml").cases == "evals/cases.jsonl"
    *_, generate, judge = steps("gate-chat.yml")
    assert generate["run"] == "gate generate -c apps/chat/gate.yml"
    assert judge["with"]["config"] == "apps/chat/gate.yml"
    first = yaml.safe_load((WORKFLOWS / "gate-fork-outputs-chat.yml").read_text())["name"]
    assert "chat" in first and f"[{first}]" in (WORKFLOWS / "gate-fork-judge-chat.yml").read_text()


@pytest.mark.parametrize(
    ("url", "home"),
    [
        ("https://github.com/acme/pairwise-gate", "acme/pairwise-gate"),
        ("ssh://git@github.com/acme/my.gate.git", "acme/my.gate"),
        ("https://github.com/acme/gate/archive/v1.zip", "acme/gate"),
        ("file:///src/github.com/acme/gate", None),
    ],
)
def test_the_home_comes_from_pips_record(monkeypatch, url, home):
    record = SimpleNamespace(read_text=lambda _: json.dumps({"url": url}))
    monkeypatch.setattr(workflow.metadata, "distribution", lambda _: record)
    assert workflow.installed_from() == home


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--cases=missing.csv"], "missing.csv: cannot be read"),
        (["--rubric=nice"], "no rubric `nice`"),
        (["--provider=ollama"], "--model"),
        (["--base-url=http://127.0.0.1:8080/v1"], "--model"),
        (["--provider=azure", "--model=m"], "--base-url"),
        (["--provider=offline", "--model=m"], "model: coverage"),
        (["--api-key-env=sk-real-key"], "Never the key itself"),
        (["--command=cat", "--python=a:b"], "exactly one"),
        (["--action-repository=a b"], "OWNER/NAME"),
    ],
)
def test_a_mistake_writes_nothing(flags, message):
    with pytest.raises(GateError, match=message):
        init(*flags)
    assert not files()


def test_it_does_not_guess_between_two_suites():
    write_cases("a/cases.jsonl", 3)
    write_cases("b/cases.jsonl", 3)
    with pytest.raises(GateError, match="Pick with `--cases`"):
        init()


def test_on_a_terminal_it_asks_for_what_the_flags_leave_open():
    keyboard, terminal = pty.openpty()
    os.write(keyboard, b"\ngemini\n\npython\napp:answer\n")
    asked = [*GATE, "init", "--rubric=agent"]
    done = subprocess.run(asked, stdin=terminal, capture_output=True, text=True, timeout=60)
    os.close(keyboard)
    os.close(terminal)
    assert done.returncode == 0, done.stderr
    assert "Rubric" not in done.stdout
    assert (policy().judge.provider, policy().system.python) == ("gemini", "app:answer")
