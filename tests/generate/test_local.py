"""Commands and Python functions."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from gate.errors import GateError


def test_a_command_gets_the_case_as_data_and_never_its_reference(team):
    text = "$(touch made); `touch made` 你好 {{ 1 + 1 }}"
    team.cases({"id": 7, "input": text, "Reference": "SECRET", "context": ["c"], "plan": "pro"})
    team.system(command="cat")
    team.generate()
    [sent] = team.answers()
    assert json.loads(sent) == {"id": "7", "input": text, "context": ["c"], "plan": "pro"}
    assert not Path("made").exists()


def test_flags_alone_are_enough(team):
    team.generate("--command", "cat", "--output-at", "input", "--cases=cases.jsonl", "--out=o.csv")
    assert team.answers("o.csv") == ["ask a", "ask b", "ask c"]


def test_paths_follow_the_policy_and_workdir_picks_the_code(team, monkeypatch):
    team.system(command="cat version")
    Path("version").write_text("new\n")
    (team.scratch / "old").mkdir()
    (team.scratch / "old/version").write_text("old\n")
    monkeypatch.chdir(team.scratch)
    team.generate("-c", "project/gate.yml")
    team.generate("-c", "project/gate.yml", "--baseline", "--workdir", "old")
    assert team.answers("project/out/new.jsonl") == ["new"] * 3
    assert team.answers("project/base.jsonl") == ["old"] * 3


@pytest.mark.parametrize(
    ("script", "error"),
    [
        ("echo half; echo why >&2; exit 3", "exit code 3: why"),
        ("kill -9 $$", "killed by signal 9"),
        ("yes", "the reply is over 8 MiB"),
        (r"printf '\377'", "the output is not UTF-8"),
    ],
)
def test_a_crash_is_that_cases_error(team, script, error):
    team.system(command=["sh", "-c", f"if grep -q 'ask b'; then {script}; else echo fine; fi"])
    assert f"`b`: {error}" in team.generate()
    assert team.answers() == ["fine", error, "fine"]


def test_a_command_dies_with_its_children(team):
    script = "sleep 600 & echo $! >> pids; if grep -q 'ask b'; then wait; fi; echo fine"
    team.system(command=["sh", "-c", script], timeout_seconds=2)
    team.generate()
    assert team.answers() == ["fine", "no output within 2 s (`timeout_seconds`)", "fine"]
    team.until(lambda: all(map(team.is_gone, Path("pids").read_text().split())))


def test_a_command_need_not_read_a_large_case(team):
    team.cases({"id": "a", "input": "x" * 1_000_000})
    team.system(command="echo fine")
    team.generate()
    assert team.answers() == ["fine"]


def test_cases_run_at_once(team):
    script = "touch $$.here; until [ $(ls *.here | wc -l) -ge 3 ]; do sleep 0.02; done; echo met"
    team.system(command=["sh", "-c", script], concurrency=3, timeout_seconds=30)
    team.generate()
    assert team.answers() == ["met"] * 3


def test_failing_on_every_case_is_exit_2_and_leaves_no_old_outputs(team):
    team.system(command="echo old")
    team.generate()
    command = [sys.executable, "-m", "gate", "generate", "--command", "sh -c 'exit 1'"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 2
    assert "command `sh -c 'exit 1'` failed on every case" in done.stderr
    assert not Path("out/new.jsonl").exists()
    [kept] = Path(".gate/generate").glob("*-new.jsonl")
    assert team.answers(kept) == ["old"] * 3


@pytest.mark.parametrize("prefix", ["", "async "])
def test_a_function_may_be_async_and_may_print(team, prefix):
    team.function(
        f"{prefix}def answer(case):\n print('noise')\n return sorted(case)", concurrency=1
    )
    team.generate()
    assert team.answers() == [["context", "id", "input"]] * 3


def test_a_function_can_come_from_a_file_beside_modules_of_any_name(team):
    Path("src").mkdir()
    Path("src/system.py").write_text("WORD = 'mine'")
    Path("src/bot.py").write_text("import system\ndef answer(case): return system.WORD")
    team.system(python="src/bot.py:answer", interpreter=sys.executable, concurrency=1)
    team.generate()
    assert team.answers() == ["mine"] * 3


@pytest.mark.parametrize(
    ("body", "error"),
    [
        ("1 / 0", "ZeroDivisionError at app.py:3: division by zero"),
        ("os._exit(5)", "exit code 5"),
        ("re.match('(a+)+b', 'a' * 99)", "no output within 1 s (`timeout_seconds`)"),
        ("return None", "the output is null"),
        ("return {1}", "TypeError: the function returned a set, which is not JSON"),
    ],
)
def test_a_function_that_fails_or_hangs_costs_one_case(team, body, error):
    source = f"import os, re\nasync def answer(case):\n if case['id'] == 'b': {body}\n return 'ok'"
    team.function(source, concurrency=1, timeout_seconds=1)
    team.generate()
    assert team.answers() == ["ok", error, "ok"]


def test_the_output_and_trace_are_picked_from_a_reply(team):
    call = {"id": "1", "type": "function", "function": {"name": "search", "arguments": "{}"}}
    reply = {"texts": ["draft", "final"], "log": [{"role": "assistant", "tool_calls": [call]}]}
    source = f"def answer(case): return {{'text': 1}} if case['id'] == 'c' else {reply}"
    team.function(source, output="texts.-1", trace="log", concurrency=1)
    team.generate()
    outputs = team.outputs()
    assert (outputs["a"].output, outputs["a"].trace[0].tool) == ("final", "search")
    assert "has no `texts`" in outputs["c"].error


def test_keys_in_the_environment_reach_no_file(team, monkeypatch):
    monkeypatch.setenv("SHOP_API_KEY", "sk-0123456789abcdef")
    monkeypatch.setenv("DB_PASSWORD", "password")
    script = (
        "if grep -q 'ask b'; then echo $SHOP_API_KEY >&2; exit 1; fi; echo password $SHOP_API_KEY"
    )
    team.system(command=["sh", "-c", script])
    assert "sk-" not in team.generate()
    assert team.answers()[:2] == ["password [redacted]", "exit code 1: [redacted]"]


@pytest.mark.parametrize(
    ("system", "flags", "message"),
    [
        ({"command": "no-such-program"}, [], "`no-such-program` cannot be started"),
        ({"python": "nowhere:answer"}, [], "No module named 'nowhere'"),
        ({"python": "os:sep"}, [], "sep is not a function"),
        ({"command": "cat | cat"}, [], "no shell runs this"),
        ({"comand": "cat"}, [], "Did you mean `command`"),
        ({"command": "cat", "python": "a:b"}, [], "exactly one"),
        ({"command": "cat", "prompt": "p.j2"}, [], "`prompt` does nothing with `command`"),
        ({"command": "cat", "trace": "t"}, [], "`trace` needs `output`"),
        ({"command": "cat"}, ["--concurrency=0"], "With these flags, `concurrency`"),
        ({"command": "cat"}, ["--api-key-env=KEY"], "reads its own keys"),
        ({"command": "cat"}, ["--out=cases.jsonl"], "is not a file of outputs"),
        ({"command": "cat"}, ["--out=gate.yml"], "not a known kind of table"),
        ({"command": "cat"}, ["--out=o.jsonl", "--baseline"], "Give one"),
    ],
)
def test_mistakes_get_one_message(team, system, flags, message):
    team.system(**system)
    with pytest.raises(GateError, match=message):
        team.generate(*flags)
    assert Path("cases.jsonl").exists() and Path("gate.yml").exists()


def test_a_baseline_comes_from_an_older_commits_work_tree(team):
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    team.function("def answer(case): return 'old'", concurrency=1)
    for step in ("init", "add .", "commit -m old", "worktree add --detach ../base HEAD"):
        subprocess.run([*git, *step.split()], check=True, capture_output=True)
    team.function("def answer(case): return 'newer'", concurrency=1)
    team.generate("-c", "../base/gate.yml", "--out", "base.jsonl")
    team.generate()
    assert (team.answers("base.jsonl"), team.answers()) == (["old"] * 3, ["newer"] * 3)
