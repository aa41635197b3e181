"""500 cases in both orders (1,000 calls, 64 at a time, 1.5 KB outputs). Median of 5 runs."""

import json
import subprocess
import sys
from pathlib import Path

from benchmarks.common import GATE, calibrated_project, forget, measure, median, table, write_suite
from tests.support.judge import Says, fair

PEERS = Path(__file__).with_name("peers")
RUNS = 5
LATENCY_BOUND = 16 * 0.2


def peer_python():
    folder = Path(__file__).parent.parent / ".tools" / "peers"
    if not folder.exists():
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    install = [folder / "bin/pip", "install", "-q", "-r", PEERS / "requirements.txt"]
    subprocess.run(install, check=True, capture_output=True)
    return folder / "bin/python"


def decide(asked):
    if "response_format" in asked.body and "tools" not in asked.body and asked.answers:
        return fair(asked)
    grade = json.dumps({"reason": "So it is.", "pass": True, "score": 1.0})
    if "tools" not in asked.body:
        return Says(grade)
    function = {"name": asked.body["tools"][0]["function"]["name"], "arguments": grade}
    return Says(
        None,
        "tool_calls",
        extra={"tool_calls": [{"id": "1", "type": "function", "function": function}]},
    )


def main():
    with calibrated_project() as project:
        write_suite(project, "WWTTL" * 100, 1500)
        project.judge.decide = decide
        commands = {
            "gate": (GATE, "run", "--exhaustive"),
            "peer": (peer_python(), PEERS / "with_pydantic_evals.py", project.judge.url),
        }
        rows = []
        for latency, label in ((0.2, "200 ms judge"), (0, "instant judge")):
            project.judge.latency, found = latency, {name: [] for name in commands}
            for _ in range(RUNS):
                for name in ("peer", "gate"):
                    forget(project)
                    found[name].append(measure(project, *commands[name]))
                    assert len(project.judge.asked) == 1000
            ours, theirs = median(found["gate"]), median(found["peer"])
            bound = f" ({ours.seconds / LATENCY_BOUND:.2f}× the latency alone)" * bool(latency)
            ratio = f"{theirs.seconds / ours.seconds:.1f}×"
            rows.append((label, f"{ours.seconds:.2f} s{bound}", f"{theirs.seconds:.2f} s", ratio))
        cached = median([measure(project, *commands["gate"]) for _ in range(RUNS)])
        rows.append(("rerun from the cache", f"{cached.seconds:.2f} s", "no cache", ""))
        rows.append(("memory", f"{ours.mebibytes:.0f} MiB", f"{theirs.mebibytes:.0f} MiB", ""))
        table(("", "gate", "pydantic-evals 2.85", "ratio"), rows)
