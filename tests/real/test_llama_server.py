"""The gate against a real llama-server, with a model that is far too small to judge.

Needs `llama-server` on PATH, and in GATE_TEST_GGUF the file that tests/support/gguf.py writes.
"""

import json
import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from http.client import HTTPConnection
from pathlib import Path

import pytest
import yaml

pytestmark = pytest.mark.real

MODEL = "smollm2-135m"
FACTS = [
    ("What is 7 times 8?", "56", "54"),
    ("What is the capital of Canada?", "Ottawa", "Toronto"),
    ("Which planet is the largest?", "Jupiter", "Mars"),
    ("How many legs has a spider?", "Eight", "Six"),
]
RUBRIC = {
    "name": "facts",
    "version": 1,
    "sees": ["input", "output"],
    "criteria": [
        {"id": "right", "question": "Is it right?", "pass": "It is true.", "fail": "It is false."}
    ],
}
# llama-server's /v1/messages ignores the request's schema, and this model cannot keep to one
# unaided, so that server is started with the schema as its grammar. The model still picks.
GRAMMAR = r"""
root ::= "{\"right\": {" why ", \"verdict\": " pick "}, " why ", \"winner\": " pick "}"
why ::= "\"explanation\": \"" [a-zA-Z0-9 ]{1,30} "\""
pick ::= "\"" ("A" | "B" | "tie" | "uncertain") "\""
"""


@contextmanager
def llama_server(log, *options):
    program, weights = shutil.which("llama-server"), os.environ.get("GATE_TEST_GGUF", "")
    if not program:
        pytest.fail("llama-server is not on PATH. Install llama.cpp.")
    if not Path(weights).is_file():
        pytest.fail("Set GATE_TEST_GGUF to the file that tests/support/gguf.py writes.")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [program, "--offline", "--host", "127.0.0.1", "--port", str(port), "-m", weights]
    command += ["--alias", MODEL, "-c", "2048", "--parallel", "1", "--threads", "1", *options]
    with log.open("wb") as out, subprocess.Popen(command, stdout=out, stderr=out) as server:
        try:
            deadline = time.monotonic() + 60
            while not ready(port):
                assert server.poll() is None and time.monotonic() < deadline, log.read_text()
                time.sleep(0.2)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.kill()


def ready(port):
    connection = HTTPConnection("127.0.0.1", port, timeout=5)
    try:
        with suppress(OSError):
            connection.request("GET", "/health")
            return connection.getresponse().status == 200
        return False
    finally:
        connection.close()


def write_project(root, provider, url):
    policy = {
        "name": "tiny",
        "cases": "cases.jsonl",
        "baseline": "baseline.jsonl",
        "candidate": "candidate.jsonl",
        "rubric": "rubric.yml",
        "judge": {
            "provider": provider,
            "model": "requested-name",
            "base_url": url,
            "params": {"temperature": 0, "max_tokens": 300},
            "concurrency": 1,
            "max_retries": 0,
        },
        "pairwise": {"min_win_rate": 0.1},
        "floor": {
            "min_pass_rate": 0.9,
            "criteria": [],
            "checks": [{"id": "not_empty", "type": "min_length", "value": 1}],
        },
        "calibration": {
            "items": "items.jsonl",
            "labels": "labels.jsonl",
            "min_items": len(FACTS),
            "min_annotators": 1,
            "label_sources": ["synthetic"],
            "probes": [],
        },
    }
    (root / "gate.yml").write_text(yaml.safe_dump(policy))
    (root / "rubric.yml").write_text(yaml.safe_dump(RUBRIC))
    for number, (question, right, wrong) in enumerate(FACTS):
        name, (better, worse) = f"q{number}", "ab" if number % 2 else "ba"
        rows = {
            "cases": {"id": name, "input": question},
            "baseline": {"id": name, "output": wrong},
            "candidate": {"id": name, "output": right},
            "items": {"id": name, "input": question, better: right, worse: wrong},
            "labels": {"item": name, "annotator": "key", "label": better, "source": "synthetic"},
        }
        for table, row in rows.items():
            with (root / f"{table}.jsonl").open("a") as file:
                print(json.dumps(row), file=file)


def gate(root, command):
    return subprocess.run(
        [sys.executable, "-m", "gate", command],
        cwd=root,
        env={"PATH": os.environ["PATH"]},
        capture_output=True,
        text=True,
        timeout=600,
    )


@pytest.mark.parametrize(
    ("provider", "options"),
    [("openai", []), ("anthropic", ["--grammar", GRAMMAR])],
    ids=["openai", "anthropic"],
)
def test_verdicts_are_valid_and_calibration_refuses_the_model(tmp_path, provider, options):
    with llama_server(tmp_path / "server.log", *options) as url:
        write_project(tmp_path, provider, url)
        calibrated = gate(tmp_path, "calibrate")
    assert calibrated.returncode == 4, calibrated.stdout + calibrated.stderr

    [file] = (tmp_path / "calibration/reports").glob("*.json")
    report = json.loads(file.read_text())
    figures = report["pairwise"]
    assert report["served_models"] == [MODEL] and report["spend"]["tokens"]["output"] > 0
    assert (figures["items"], figures["errors"]) == (len(FACTS), 0), report["items"]
    assert figures["kappa"] < 0.7
    assert any("kappa" in reason.lower() for reason in report["reasons"]), report["reasons"]
    assert gate(tmp_path, "run").returncode == 4
