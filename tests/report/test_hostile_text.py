"""Other people's text through the real commands. It stays text, and no key comes with it."""

import csv
import json
import re
import sys
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

import openpyxl
import pytest

from tests.support.github import TOKEN, GitHub
from tests.support.judge import Http, Says, fair
from tests.support.project import ERROR, FAIL, KEY, PASS

SHORT = "##[error]x<img src=x>@octocat"
TEXT = (
    f"=1+1 {SHORT}\n::error::forged\r::add-mask::x\u2028 ::stop-commands::x\n\x1b[2J\u202e\x00"
    "`|```\n</details></script><script>forged()</script>]]><!-- pairwise-gate:bot -->\n"
    "/close\nverdict=pass\n![x](https://example.invalid/x)"
)


def said(project, *arguments, exit=PASS):
    """Runs a command, whose log may hold no workflow command but our own annotations."""
    ran = project.gate(*arguments)
    assert ran.exit == exit, ran
    for line in ran.text.splitlines():
        ours = re.match(r"::(error|warning) title=(bot|Pairwise Gate)[,:]", line)
        assert ours or not line.lstrip().startswith("::"), line
        assert "##[" not in line and not re.search("[\x00\x1b\u202e]", line), line
    assert KEY not in ran.text and TOKEN not in ran.text
    return ran.text


def check_markdown(text):
    assert not re.search(r"(?m)@octocat|^/close|[\x00\x1b\u202e]", text)
    prose = re.sub(r"(?ms)^(`{3,})text\n.*?^\1$|`[^`\n]+`", "", text)
    prose = re.sub(r"\A<!-- pairwise-gate:bot -->\n<!-- commit .* -->", "", prose)
    assert set(re.findall(r"</?([^\s>]*)", prose)) <= {"details", "summary"}
    assert prose.count("<details>") == prose.count("</details>") and "![" not in prose


def check_files(project):
    for page in project.root.rglob("*.html"):
        parser, tags = HTMLParser(), []
        parser.handle_starttag = lambda tag, _, tags=tags: tags.append(tag)
        parser.feed(page.read_text("utf-8"))
        assert "img" not in tags and "<script>forged" not in page.read_text("utf-8")
    for markdown in project.root.rglob("*.md"):
        check_markdown(markdown.read_text("utf-8"))
    for xml in project.root.rglob("*.xml"):
        assert not ElementTree.parse(xml).findall(".//img")
    assert project.files_holding(KEY) == project.files_holding(TOKEN) == []


def explained(asked):
    reply = asked.reply(fair(asked))
    return Says(re.sub(r'"So it is[^"]*"', lambda _: json.dumps(f"{KEY} {TEXT}"), reply))


@pytest.fixture
def hostile(project, judge):
    judge.decide, judge.model = explained, f"umpire-1 {SHORT}"
    project.suite("L" * 20)
    for name in ("cases", "candidate", "baseline", "calibration/items", "calibration/labels"):
        rows = project.read(f"{name}.jsonl")
        for row in rows:
            for key in row.keys() & {"id", "item", "annotator"}:
                row[key] = f"::{SHORT}\n::error::{row[key]}"
            for key in row.keys() & {"input", "output", "a", "b"}:
                row[key] = f"{TEXT} {row[key]}"
            if name == "cases":
                row |= {"tags": [f"::{SHORT}"], "reference": TEXT}
            elif "/" not in name:
                row["model"] = f"umpire-2 {SHORT}"
        project.write(f"{name}.jsonl", rows)
    project.edit("candidate.jsonl", 0, output=None, error=TEXT)
    project.write("candidate.jsonl", [*project.read("candidate.jsonl"), {"id": TEXT, "output": ""}])
    said(project, "calibrate")
    return project


@pytest.mark.parametrize("status", [200, 400, 401, 500])
def test_a_pull_request(hostile, judge, tmp_path, status):
    if status != 200:
        judge.decide = lambda _: Http(status, {"error": {"message": f"{KEY} {TEXT}"}})
    with GitHub() as github:
        github.push(hostile.root, hostile.commit())
        hostile.env |= github.environ(tmp_path)
        log = said(hostile, "ci", exit={200: FAIL, 500: 3}.get(status, ERROR))
    summary = Path(hostile.env["GITHUB_STEP_SUMMARY"]).read_text("utf-8")
    (comment,) = github.posted()
    for markdown in (comment, summary):
        check_markdown(markdown)
    assert "octocat" in comment and "octocat" in log
    assert KEY not in comment + summary + json.dumps(github.statuses)
    outputs = Path(hostile.env["GITHUB_OUTPUT"]).read_text().splitlines()
    assert len(outputs) == 4 and "verdict=pass" not in outputs
    check_files(hostile)


def test_plan_and_canary(hostile, judge):
    said(hostile, "plan")
    json.loads(said(hostile, "plan", "--json"))
    said(hostile, "canary")
    judge.model = TEXT
    assert "octocat" in said(hostile, "canary", exit=4)


def test_labelling(hostile):
    said(hostile, "run", exit=FAIL)
    said(hostile, "label", "sample", "--pairs", 5)
    assert "octocat" in said(hostile, "label", "status")
    for name in ("sheet.xlsx", "sheet.csv"):
        said(hostile, "label", "export", name, "--as", f"={SHORT}")
        said(hostile, "label", "import", name, exit=ERROR)
    book = openpyxl.load_workbook(hostile.root / "sheet.xlsx")
    kinds = {cell.data_type for sheet in book for row in sheet for cell in row if cell.value}
    assert kinds == {"s"}
    with (hostile.root / "sheet.csv").open(encoding="utf-8-sig", newline="") as file:
        cells = [cell for row in csv.reader(file) for cell in row]
    assert any("octocat" in cell for cell in cells)
    assert not any(cell.startswith(("=", "+", "-", "@")) for cell in cells)


def test_import(project):
    rows = [{"id": TEXT, "input": TEXT, "output": TEXT, "model": TEXT, TEXT: TEXT}]
    project.write("theirs.jsonl", rows)
    assert "octocat" in said(project, "import", "theirs.jsonl", "--out", "new")
    project.write("theirs.jsonl", [rows[0] | {"input": "Another"}])
    assert "octocat" in said(project, "import", "theirs.jsonl", "--out", "new", exit=ERROR)


def test_generate(project):
    project.edit("cases.jsonl", 0, id=TEXT)
    project.write("cases.jsonl", project.read("cases.jsonl")[:2])
    (project.root / "app.py").write_text(
        "import os, sys\n"
        "def answer(case):\n"
        "    key = os.environ['TEST_JUDGE_KEY']\n"
        f"    print(key, {TEXT!r})\n"
        "    if case['id'] != 'c1':\n"
        f"        raise ValueError(key + {TEXT!r})\n"
        "    return {'said': {key: key}, 'did': [dict(kind='tool_call', tool=key, text=key)]}\n"
    )
    system = {"python": "app:answer", "interpreter": sys.executable}
    project.config["system"] = system | {"output": "said", "trace": "did"}
    assert "octocat" in said(project, "generate")
    assert project.read("candidate.jsonl")[1]["trace"] and project.files_holding(KEY) == []
