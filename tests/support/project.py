"""A user's repository in a temporary folder, with the `gate` command to run in it."""

import contextlib
import io
import json
import os
import subprocess
import sys
from dataclasses import dataclass
from unittest import mock

import yaml

from gate.cli.main import main
from tests.support.judge import answer

PASS, FAIL, ERROR, INCONCLUSIVE, UNTRUSTED = range(5)
KEY = "secret-judge-key-1234"
# The qualities of (candidate, baseline). `=` is identical outputs, and `0` two equally bad ones.
QUALITIES = {"W": (2, 1), "T": (1, 1), "L": (1, 2), "0": (0, 0)}


@dataclass
class Ran:
    exit: int
    text: str  # standard output and error
    asked: list  # the requests that the judge got
    result: dict | None = None  # result.json, or the new calibration report

    def __repr__(self):
        return f"<exit {self.exit} after {len(self.asked)} calls>\n{self.text}"

    def pairwise(self, *names):
        return tuple(self.result["pairwise"][name] for name in names)


class Project:
    """Edit `config` and `rubric` freely: they are saved before each command."""

    def __init__(self, root, judge):
        self.root, self.judge = root, judge
        root.mkdir(parents=True, exist_ok=True)
        inherited = {k: v for k, v in os.environ.items() if not k.startswith("GITHUB_")}
        self.env = inherited | {"TEST_JUDGE_KEY": KEY}
        self.config_path = "gate.yml"
        criterion = {
            "id": "right",
            "question": "Is it right?",
            "pass": "It is.",
            "fail": "It is not.",
        }
        self.rubric = {"name": "plain", "version": 1, "criteria": [criterion]}
        self.config = {
            "name": "bot",
            "cases": "cases.jsonl",
            "baseline": "baseline.jsonl",
            "candidate": "candidate.jsonl",
            "rubric": "rubric.yml",
            "judge": {
                "provider": "openai",
                "model": "umpire-1",
                "base_url": judge.url,
                "api_key_env": "TEST_JUDGE_KEY",
                "concurrency": 8,
                "max_retries": 0,
            },
            "pairwise": {"min_win_rate": 0.4},
            "floor": {
                "min_pass_rate": 0.9,
                "criteria": [],
                "checks": [{"id": "not_empty", "type": "min_length", "value": 1}],
            },
            "calibration": {
                "label_sources": ["synthetic"],
                "min_items": 20,
                "probes": [],
                "repeat_items": 10,
            },
        }
        self.gold(20)
        self.suite("W" * 12 + "T" * 8)

    def write(self, name, rows):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("".join(json.dumps(row) + "\n" for row in rows))

    def read(self, name):
        return [json.loads(line) for line in (self.root / name).read_bytes().splitlines()]

    def edit(self, name, index, **fields):
        rows = self.read(name)
        rows[index].update(fields)
        self.write(name, rows)

    def suite(self, letters, salt=""):
        """One case `c<n>` a letter, with outputs named `x<n>` (candidate) and `y<n>` (baseline)."""
        cases, candidate, baseline = [], [], []
        for n, letter in enumerate(letters):
            ours, theirs = QUALITIES.get(letter, (1, 1))
            cases.append({"id": f"c{n}", "input": f"Question {n}?{salt}"})
            baseline.append({"id": f"c{n}", "output": answer(f"y{n}", theirs)})
            changed = {"id": f"c{n}", "output": answer(f"x{n}", ours)}
            candidate.append(baseline[-1] if letter == "=" else changed)
        for name, rows in (("cases", cases), ("candidate", candidate), ("baseline", baseline)):
            self.write(f"{name}.jsonl", rows)

    def gold(self, size):
        """Pairs `p<n>` and single outputs `s<n>` (even ones fail), labelled by construction."""
        items, labels = [], []
        for n in range(size):
            a, b = answer(f"a{n}", 2 - n % 2), answer(f"b{n}", 1 + n % 2)
            items.append({"id": f"p{n}", "input": f"Pair {n}?", "a": a, "b": b})
            items.append({"id": f"s{n}", "input": f"Single {n}?", "output": answer(f"s{n}", n % 2)})
            for name in ("first", "second"):
                vote = {"annotator": name, "source": "synthetic"}
                labels.append({"item": f"p{n}", "label": "ab"[n % 2], **vote})
                grade = {"criterion": "right", "label": ("fail", "pass")[n % 2]}
                labels.append({"item": f"s{n}", **grade, **vote})
        self.write("calibration/items.jsonl", items)
        self.write("calibration/labels.jsonl", labels)

    def save(self):
        for name, content in ((self.config_path, self.config), ("rubric.yml", self.rubric)):
            (self.root / name).write_text(yaml.safe_dump(content, sort_keys=False))

    def gate(self, *arguments):
        """Runs the command in this process, which is several times quicker than `spawn`."""
        self.save()
        before, output = len(self.judge.asked), io.TextIOWrapper(io.BytesIO(), write_through=True)
        with (
            contextlib.chdir(self.root),
            contextlib.redirect_stdout(output),
            contextlib.redirect_stderr(output),
            mock.patch.dict(os.environ, self.env, clear=True),
            mock.patch.object(sys, "argv", ["gate", *map(str, arguments)]),
        ):
            try:
                main()
            except SystemExit as ending:
                ran = Ran(ending.code, output.buffer.getvalue().decode(), self.judge.asked[before:])
        assert "A fault in the gate itself" not in ran.text, ran.text
        return ran

    def spawn(self, *arguments, **options):
        self.save()
        command = [sys.executable, "-m", "gate", *map(str, arguments)]
        pipes = {
            "stdin": subprocess.DEVNULL,
            "stdout": subprocess.PIPE,
            "stderr": subprocess.STDOUT,
        }
        return subprocess.Popen(command, cwd=self.root, env=self.env, text=True, **pipes | options)

    def run(self, *options, command="run"):
        ran, path = self.gate(command, *options), self.root / "gate-out/result.json"
        ran.result = json.loads(path.read_bytes()) if path.exists() else None
        return ran

    def calibrate(self, *options):
        before = set(self.reports())
        ran = self.gate("calibrate", *options)
        for path in set(self.reports()) - before:
            ran.result = json.loads(path.read_bytes())
        return ran

    def reports(self):
        return sorted(self.root.glob("calibration/reports/*.json"))

    def comment(self):
        return (self.root / "gate-out/comment.md").read_text("utf-8")

    def git(self, *arguments):
        command = ["git", "-c", "user.name=t", "-c", "user.email=t@example.invalid", *arguments]
        return subprocess.check_output(command, cwd=self.root, text=True).strip()

    def commit(self):
        self.save()
        if not (self.root / ".git").exists():
            self.git("init", "-q", "-b", "main")
            (self.root / ".gitignore").write_text("gate-out/\n")
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", "A change")
        return self.git("rev-parse", "HEAD")

    def files_holding(self, text):
        files = (path for path in self.root.rglob("*") if path.is_file())
        return [path for path in files if text.encode() in path.read_bytes()]
