"""The manual beside the product: its commands run, its settings load and its links lead on."""

import json
import re
import shlex
import shutil
import subprocess
from dataclasses import dataclass

import click
import openpyxl
import pytest
import yaml

from gate.cli.main import cli
from gate.contract.documents import read_document
from gate.contract.policy import Policy
from gate.contract.rubric import Rubric
from gate.files import Source
from gate.scaffold.workflow import judge_keys, system_keys
from tests.labelling.voters import first_run
from tests.support.batches import OpenAIBatches
from tests.support.judge import Asked, fair
from tests.support.project import PASS, UNTRUSTED, Ran
from tests.support.reference import DOCS, PAGES

ROOT = DOCS.parent
MANUAL = [ROOT / "README.md", *sorted(DOCS.glob("*.md"))]
FENCE = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)

# Every other command in a shell block is run, and must exit 0 unless EXITS says otherwise.
NOT_RUN = {
    "pip install git+https://github.com/OWNER/": "needs GitHub",
    "docker build --tag pairwise-gate https://github.com/OWNER/": "needs GitHub",
    "make demo": "test_example.py runs its script",
    "make test": "is this run",
    "make bench": "takes half an hour",
}
RUN_ELSEWHERE = {
    "getting-started.md": "test_walkthrough.py",
    "other-ci.md": "real/test_container.py",
}
EXITS = {"gate calibrate --split dev": UNTRUSTED}
CI_PAGES = ("github.md", "other-ci.md")  # their YAML is the CI's, and not the gate's


@dataclass
class Block:
    page: str
    before: str  # the page up to here
    language: str
    text: str

    def __str__(self):
        return f"{self.page}:{len(self.before.splitlines()) + 1}"

    @property
    def commands(self):
        if self.language not in ("sh", "bash", "shell", "console"):
            return []
        lines = self.text.replace("\\\n", "").splitlines()
        return [command for line in lines if (command := re.sub(r"(^|\s+)#.*", "", line))]

    @property
    def runnable(self):
        return [command for command in self.commands if not command.startswith(tuple(NOT_RUN))]


def blocks(page):
    text = page.read_text("utf-8")
    return [Block(page.name, text[: each.start()], *each.groups()) for each in FENCE.finditer(text)]


def prose(page):
    return FENCE.sub("", page.read_text("utf-8"))


def enter(project, command):
    """Run a line as if it were typed in the project."""
    program, *arguments = shlex.split(command)
    if program == "gate":
        return project.gate(*arguments)
    done = subprocess.run(
        ["bash", "-c", command], cwd=project.root, env=project.env, capture_output=True, text=True
    )
    return Ran(done.returncode, done.stdout + done.stderr, [])


BLOCKS = [block for page in MANUAL for block in blocks(page)]


@pytest.fixture
def empty(project):
    shutil.rmtree(project.root)
    project.root.mkdir()
    project.save = lambda: None


@pytest.fixture
def released(project):
    """A trusted judge and a system, on a default branch that is pushed and tagged."""
    project.write("evals/baseline.jsonl", project.read("baseline.jsonl"))
    project.config |= {"baseline": "evals/baseline.jsonl", "system": {"command": "cat"}}
    assert project.calibrate().exit == PASS
    project.commit()
    project.git("tag", "v1.4.0")
    project.git("remote", "add", "origin", project.root)
    project.git("fetch", "-q", "origin")


@pytest.fixture
def batching(project):
    with OpenAIBatches(lambda body: (asked := Asked(body, {})).reply(fair(asked))) as server:
        project.config["judge"]["base_url"] = server.url
        assert project.calibrate().exit == PASS
        yield


@pytest.fixture
def exported(project):
    for name in ("old", "new"):
        rows = [{"instruction": "Hello?", "output": f"The {name} hello.", "generator": name}]
        (project.root / f"{name}-results.json").write_text(json.dumps(rows))
    (project.root / "questions.csv").write_text("Question,Expected answer\nHello?,Hello.\n")


@pytest.fixture
def unlabelled(project):
    first_run(project)


def cast_a_vote(path):
    book = openpyxl.load_workbook(path)
    [votes] = (cells for cells in book.active.columns if cells[0].value == "vote winner")
    next(cell for cell in votes if cell.value is None).value = "tie"
    book.save(path)


# What each page's reader has at hand. On any other page, it is `released`.
STARTS = {
    "README.md": "empty",
    "calibration.md": "project",
    "cost.md": "batching",
    "importing.md": "exported",
    "labelling.md": "unlabelled",
}


@pytest.mark.parametrize(
    "block", [each for each in BLOCKS if each.runnable and each.page not in RUN_ELSEWHERE], ids=str
)
def test_the_commands_run(block, project, request):
    request.getfixturevalue(STARTS.get(block.page, "released"))
    for command in block.runnable:
        ran = enter(project, command)
        assert ran.exit == EXITS.get(command, PASS), (command, ran)
        if sheet := re.match(r"gate label export (\S+)", command):
            cast_a_vote(project.root / sheet[1])


def test_each_exception_is_still_needed():
    commands = [command for block in BLOCKS for command in block.commands]
    for start in (*NOT_RUN, *EXITS):
        assert any(command.startswith(start) for command in commands), start
    for page, test in RUN_ELSEWHERE.items():
        assert page in (ROOT / "tests" / test).read_text("utf-8")


@pytest.mark.parametrize("page", MANUAL, ids=lambda page: page.name)
def test_the_commands_and_flags_in_the_text_exist(page):
    for mention in re.findall(r"`gate ([^`]+)`", prose(page)):
        command, words = cli, mention.split()
        while isinstance(command, click.Group) and words and not words[0].startswith("-"):
            command = command.get_command(None, words.pop(0))
            assert command, mention
        flags = {flag for each in command.params for flag in each.opts + each.secondary_opts}
        assert {word for word in words if word.startswith("-")} <= flags | {"--help"}, mention


@pytest.mark.parametrize(
    "block",
    [each for each in BLOCKS if each.language == "yaml" and each.page not in CI_PAGES],
    ids=str,
)
def test_the_settings_load(block, project):
    given = yaml.safe_load(block.text)
    if "criteria" in given:
        read_document(Source.holding(str(block), block.text.encode()), Rubric)
        return
    rest = yaml.safe_dump({key: project.config[key] for key in project.config.keys() - given})
    policy = read_document(Source.holding(str(block), (block.text + rest).encode()), Policy)
    # These open each provider, which checks its `params` and sends nothing.
    judge_keys(policy)
    system_keys(policy)


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", prose(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", sorted({*MANUAL, *ROOT.glob("*.md")}), ids=lambda page: page.name)
def test_the_links_resolve(page):
    def resolves(link):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        return target.exists() and (not anchor or anchor in anchors(target))

    links = re.findall(r"\]\((?!\w+://)([^)]+)\)", prose(page))
    assert [link for link in links if not resolves(link)] == []


def test_the_readme_leads_to_every_page():
    readme, *pages = MANUAL
    assert [page.name for page in pages if f"(docs/{page.name})" not in prose(readme)] == []


@pytest.mark.parametrize("name", PAGES)
def test_the_generated_pages_are_current(name):
    assert (DOCS / name).read_text("utf-8") == PAGES[name](), "Run `make docs`."
