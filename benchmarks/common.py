"""A calibrated project with realistic texts, and whole-process measurements."""

import random
import shutil
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from tests.support.judge import FakeJudge, answer
from tests.support.project import PASS, QUALITIES, Project

GATE = Path(sys.executable).with_name("gate")
ENGLISH = "the order was shipped on time and your refund will reach that card within five days"
CHINESE = "订单 已经 按时 发出 退款 将在 五个 工作日 之内 退回 您的 银行卡"
# A child starts with the memory high-water mark of its parent, so a small parent starts it.
_LAUNCHER = """
import os, subprocess, sys, time
started = time.perf_counter()
child = subprocess.Popen(sys.argv[1:], stdout=sys.stderr)
_, status, usage = os.wait4(child.pid, 0)
print(time.perf_counter() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)
sys.exit(os.waitstatus_to_exitcode(status))
"""


@dataclass(frozen=True, order=True)
class Measured:
    seconds: float
    cpu: float
    mebibytes: float


@contextmanager
def calibrated_project():
    with tempfile.TemporaryDirectory() as folder, FakeJudge() as judge:
        project = Project(Path(folder), judge)
        project.config["judge"] |= {"concurrency": 64, "max_retries": 4}
        assert project.calibrate().exit == PASS
        yield project


def write_suite(project, letters, output_bytes, words=ENGLISH):
    draw, vocabulary = random.Random(len(letters)), words.split()
    texts = [
        " ".join(draw.choices(vocabulary, k=output_bytes))
        .encode()[: output_bytes - 30]
        .decode(errors="ignore")
        for _ in range(500)
    ]
    cases = (
        {"id": n, "input": f"Question {n}: {draw.choice(texts)[:150]}?"}
        for n in range(len(letters))
    )
    project.write("cases.jsonl", cases)
    for side, name in enumerate(("candidate", "baseline")):
        rows = (
            {
                "id": n,
                "output": f"{answer(f'{side}-{n}', QUALITIES[letter][side])} {draw.choice(texts)}",
            }
            for n, letter in enumerate(letters)
        )
        project.write(f"{name}.jsonl", rows)


def forget(project):
    shutil.rmtree(project.root / ".gate", ignore_errors=True)
    project.judge.asked.clear()


def measure(project, *command, exits=(0,)):
    project.save()
    launcher = [sys.executable, "-S", "-c", _LAUNCHER, *map(str, command)]
    done = subprocess.run(
        launcher, cwd=project.root, env=project.env, capture_output=True, text=True
    )
    assert done.returncode in exits, done.stderr
    return Measured(*map(float, done.stdout.split()))


def median(measurements):
    return sorted(measurements)[len(measurements) // 2]


def table(header, rows):
    for row in (header, ["---"] * len(header)):
        print("| " + " | ".join(row) + " |")
    for row in rows:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
    print()
