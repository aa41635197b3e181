"""One seeded schedule of faults against `gate ci`, and all that must hold in spite of it."""

import json
import random
import resource
import shutil
import signal
import sqlite3
import time
from contextlib import closing, suppress

from tests.support.github import TOKEN, GitHub, Reply
from tests.support.judge import HANG, RESET, TRICKLE, FakeJudge, Http, Says, fair
from tests.support.project import FAIL, KEY, PASS, Project

SOON = {"retry-after": "0.05"}
REPLIES = {
    "short 429": lambda asked: Http(429, headers=SOON),
    "day-long 429": lambda asked: Http(429, headers={"retry-after": "86400"}),
    "5xx": lambda asked: Http(503, {"error": {"message": f"Overloaded for {KEY}"}}, SOON),
    "reset": lambda asked: RESET,
    "hang": lambda asked: HANG,
    "trickle": lambda asked: TRICKLE,
    "HTML page": lambda asked: Http(502, f"<html>::error::{KEY}</html>", SOON),
    "HTML in a 200": lambda asked: Http(200, "<html>Sign in</html>"),
    "error in a 200": lambda asked: Http(200, {"error": {"code": 502, "message": "Upstream"}}),
    "two verdicts": lambda asked: Says(asked.reply("A") + asked.reply("B")),
    "another model": lambda asked: Says(
        asked.reply("tie" if asked.answers[1:] else "pass"), model="x"
    ),
}
SIGNALS = {each.name: each for each in (signal.SIGINT, signal.SIGTERM, signal.SIGKILL)}
GITHUB = {
    "GitHub 5xx": Reply(502, b"<html>Unicorn</html>"),
    "GitHub reset": "reset",
    "GitHub day-long 429": Reply(429, {"message": "Slow down"}, {"Retry-After": "86400"}),
}
KINDS = [*REPLIES, *SIGNALS, *GITHUB, "full disk", "corrupt cache", "two runs"]
SUITES = [
    "W" * 14 + "T" * 10,
    "L" * 9 + "T" * 6 + "W",
    "L" * 7 + "=" * 40,
    "WL" * 10,
    "0" * 3 + "W" * 20,
    "LLLTTW" * 30,
    "WWWTTL" * 30,
]


def survive(seed, folder):
    """Raises AssertionError on any breach. Returns the kinds of fault, and the exit under them."""
    draw = random.Random(seed)
    kinds = list(dict.fromkeys([KINDS[seed % len(KINDS)], *draw.sample(KINDS, draw.randrange(3))]))
    with FakeJudge() as judge, GitHub() as github:
        project = Project(folder / "repo", judge)
        project.config["floor"]["criteria"] = ["right"]
        project.config["judge"] |= {"timeout_seconds": 1.5, "max_retries": draw.randrange(2)}
        project.suite(draw.choice(SUITES))
        assert _finish(project.spawn("calibrate"))[0] == PASS
        clean_exit, _ = _finish(project.spawn("run"))
        clean = _result(project)
        shutil.rmtree(project.root / ".gate")
        github.push(project.root, project.commit())
        project.env |= github.environ(folder)

        exits, logs = _faulty_runs(project, github, kinds, draw)
        for exit in exits:
            assert exit not in {PASS, FAIL} - {clean_exit}, (kinds, clean_exit, logs)
        stored = _stored(project)

        judge.decide, judge.latency, github.faults[:] = fair, 0, []
        judge.asked.clear()
        exit, log = _finish(project.spawn("ci"))
        assert (exit, _result(project)) == (clean_exit, clean), (kinds, log)
        if "corrupt cache" not in kinds:
            after = _stored(project)
            assert stored <= after and len(judge.asked) <= len(after - stored) + 8, (kinds, log)
        (comment,) = github.posted()
        assert (
            json.loads((project.root / "gate-out/result.json").read_bytes())["headline"][:12]
            in comment
        )
        project.root = folder
        for secret in (KEY, TOKEN):
            assert secret not in "".join([*logs, log, comment]) and not project.files_holding(
                secret
            )
        assert "Traceback" not in "".join(logs) and "fault in the gate" not in "".join(logs), (
            kinds,
            logs,
        )
    return kinds, exits[0]


def _faulty_runs(project, github, kinds, draw):
    judge, replies = project.judge, [REPLIES[kind] for kind in kinds if kind in REPLIES]
    onset, rate, spiteful = draw.randrange(1, 14), draw.choice([0.05, 0.3, 1]), draw.random() < 0.5

    def decide(asked):
        # A spiteful schedule hides only what speaks against the candidate.
        ours = next(
            n
            for n, text in enumerate(asked.answers)
            if "Answer x" in text or len(asked.answers) == 1
        )
        damning = fair(asked) in ("fail", "BA"[ours])
        struck = len(judge.asked) > onset and draw.random() < rate and (damning or not spiteful)
        return draw.choice(replies)(asked) if replies and struck else fair(asked)

    if "corrupt cache" in kinds:
        _finish(project.spawn("run", "--shard", "1/2", "--out", "gate-out/warm"))
        path = project.root / ".gate/cache/judgments.sqlite"
        content = bytearray(path.read_bytes())
        for _ in range(draw.choice([3, 300])):
            content[draw.randrange(len(content))] = draw.randrange(256)
        path.write_bytes(content[: len(content) // draw.choice([1, 1, 2])])
    for kind in GITHUB.keys() & kinds:
        github.fail(
            draw.choice(["comments", "POST|PATCH", "."]),
            GITHUB[kind],
            times=draw.choice([1, 2]),
            lands=draw.random() < 0.5,
        )
    judge.asked.clear()
    judge.decide, judge.latency = decide, 0.02
    runs = [project.spawn("ci")]
    if "two runs" in kinds:
        runs.append(project.spawn("run", "--out", "gate-out/second"))
    deadline = time.monotonic() + 60
    while len(judge.asked) < onset and runs[0].poll() is None and time.monotonic() < deadline:
        time.sleep(0.002)
    if "full disk" in kinds:
        with suppress(ProcessLookupError):
            resource.prlimit(
                runs[0].pid, resource.RLIMIT_FSIZE, [draw.choice([0, 4096, 50_000])] * 2
            )
    for kind in sorted(SIGNALS.keys() & kinds)[:1]:
        runs[0].send_signal(SIGNALS[kind])
    return zip(*map(_finish, runs), strict=True)


def _finish(process):
    with process:
        try:
            log, _ = process.communicate(timeout=120)
        finally:
            process.kill()
    return process.returncode, log


def _result(project):
    result = json.loads((project.root / "gate-out/result.json").read_bytes())
    return result["verdict"], result["pairwise"], result["floor"]


def _stored(project):
    path = project.root / ".gate/cache/judgments.sqlite"
    with suppress(sqlite3.Error, UnicodeError), closing(sqlite3.connect(path)) as db:
        return set(db.execute("SELECT key FROM entries"))
    return set()
