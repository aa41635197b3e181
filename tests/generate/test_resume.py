import signal
from pathlib import Path

import pytest

from gate.errors import GateError

# It hangs on the last case until ../go exists, and logs each call outside the project.
SCRIPT = """
case=$(cat)
echo $$ >> ../calls
case $case in *'ask c'*) [ -e ../go ] || sleep 600;; esac
echo one
"""


def calls():
    return Path("../calls").read_text().split() if Path("../calls").exists() else []


@pytest.fixture
def team(team):
    Path("app.sh").write_text(SCRIPT)
    team.system(command="sh app.sh", concurrency=1)
    return team


def interrupt(team, how=signal.SIGTERM):
    status = team.interrupt(lambda: len(calls()) == 3, how)
    Path("../go").touch()
    return status


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_run_resumes(team, how):
    Path("out").mkdir()
    Path("out/new.jsonl").write_text('{"id": "a", "output": "stale"}\n')
    assert interrupt(team, how) == 130
    team.until(lambda: team.is_gone(calls()[-1]))
    assert not Path("out/new.jsonl").exists()
    [journal] = Path(".gate/generate").glob("*.journal")
    journal.write_text(journal.read_text() + '{"id": "c", "output": "tor')
    assert "Resuming: 2 of 3" in team.generate()
    assert (len(calls()), team.answers()) == (4, ["one"] * 3)


def test_a_finished_run_is_never_reused(team):
    Path("../go").touch()
    team.generate()
    team.generate()
    assert len(calls()) == 6


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda team, env: Path("app.sh").write_text(SCRIPT.replace("one", "two")), "files"),
        (lambda team, env: Path(".env").write_text("MODEL=other"), "files"),
        (lambda team, env: env.setenv("MODEL", "other"), "environment"),
        (lambda team, env: team.cases(*({"id": id, "input": "new"} for id in "abc")), "cases"),
        (lambda team, env: ["--command", "sh app.sh --fast"], "settings"),
        (lambda team, env: ["--fresh"], "--fresh"),
        (lambda team, env: env.setattr("gate.generate.journal.MAX_AGE_SECONDS", 0), "a day old"),
    ],
)
def test_any_change_starts_over(team, monkeypatch, change, reason):
    interrupt(team)
    flags = change(team, monkeypatch)
    said = team.generate("--resume", *(flags if isinstance(flags, list) else []))
    assert "Not resuming" in said and reason in said
    assert len(calls()) == 6


def test_a_killed_run_resumes_and_leaves_no_worker(team):
    team.function(
        "import os, time\n"
        "def answer(case):\n"
        " with open('../calls', 'a') as log: print(os.getpid(), file=log)\n"
        " if case['id'] == 'c' and not os.path.exists('../go'): time.sleep(600)\n"
        " return 'one'",
        concurrency=1,
    )
    interrupt(team, signal.SIGKILL)
    team.generate()
    assert (len(calls()), team.answers()) == (4, ["one"] * 3)
    team.until(lambda: team.is_gone(calls()[0]))


def test_two_runs_cannot_write_one_file(team):
    def refused():
        if len(calls()) < 3:
            return False
        with pytest.raises(GateError, match="Another `gate generate`"):
            team.generate()
        return True

    team.interrupt(refused)


@pytest.mark.parametrize(("flags", "requests"), [([], 6), (["--resume"], 4)])
def test_an_endpoint_resumes_only_when_told_to(team, server, flags, requests):
    server.reply = lambda case: (200, "one" if case["id"] != "c" or server.release.wait() else "")
    team.system(http={"url": server.url}, concurrency=1)
    team.interrupt(lambda: len(server.requests) == 3)
    server.release.set()
    team.generate(*flags)
    assert len(server.requests) == requests
