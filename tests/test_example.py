import shutil
import subprocess
import sys
from pathlib import Path

from gate.files import Source
from gate.inputs.readers import read_cases, read_labels

EXAMPLES = Path(__file__).parent.parent / "examples"
SUPPORT = EXAMPLES / "support"


def tables(folder):
    return {path.relative_to(folder): path.read_text() for path in folder.rglob("*.jsonl")}


def test_the_committed_files_are_what_the_build_makes(tmp_path):
    skipped = shutil.ignore_patterns(".gate", "gate-out", "reports")
    committed = tables(shutil.copytree(SUPPORT, tmp_path / "committed", ignore=skipped))
    copy = shutil.copytree(tmp_path / "committed", tmp_path / "built")
    for name in committed:
        (copy / name).unlink()
    subprocess.run([sys.executable, copy / "build.py"], check=True, capture_output=True)
    assert tables(copy) == committed


def test_the_cases_are_distinct_and_the_labels_say_what_they_are():
    cases = read_cases(Source.of(SUPPORT / "cases.jsonl"))
    assert len({case.input for case in cases}) == len(cases) >= 100
    labels = read_labels(Source.of(SUPPORT / "calibration/labels.jsonl"))
    assert {(label.annotator, label.source) for label in labels} == {("construction", "synthetic")}


def test_the_demo_shows_one_pass_and_one_fail(tmp_path):
    command = [sys.executable, EXAMPLES / "demo.py"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stdout + done.stderr
    assert done.stdout.count("The comment that it would post") == 2
    assert "No LLM took part" in done.stdout
    for name, verdict in (("good", "passed"), ("regressed", "failed")):
        comment = tmp_path / "gate-out/demo" / name / "comment.md"
        assert f"support-bot: {verdict}" in comment.read_text(encoding="utf-8")
