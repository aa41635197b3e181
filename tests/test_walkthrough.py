"""docs/getting-started.md, followed from an empty repository to a gate that blocks.

The files, edits and commands are the page's own. GitHub and the judge are on loopback, and scripts
vote in place of people.
"""

import os
import re
import shlex
import signal
from itertools import groupby

import pytest
import yaml

from tests.labelling.voters import SCRIPT, spawned
from tests.support.github import GitHub, git, shallow_clone
from tests.support.project import FAIL, PASS, Project
from tests.support.reference import DOCS
from tests.test_docs import NOT_RUN, blocks, enter

REFERENCE = re.compile(r"<reference (\w{8})>\n(.*?)\n</reference \1>", re.DOTALL)
SECRETS = {"OPENAI_API_KEY": "a-repository-secret"}


def grade(reference, answers):
    """An answer is right if it holds the reference."""
    right = [reference in answer for answer in answers]
    if len(right) == 1:
        return "pass" if right[0] else "fail"
    return "tie" if right[0] == right[1] else "A" if right[0] else "B"


class Checkout(Project):
    """A repository with no files but those that the reader writes."""

    def __init__(self, root, judge, **env):
        self.root, self.judge = root, judge
        self.env = {"PATH": os.environ["PATH"], "HOME": str(root.parent)} | env

    def save(self):
        pass

    def replace(self, name, old, new):
        text = (self.root / name).read_text("utf-8")
        assert text.count(old) == 1, (name, old)
        (self.root / name).write_text(text.replace(old, new), "utf-8")


class Reader(Checkout):
    def __init__(self, root, judge):
        super().__init__(root, judge)
        self.said = ""
        steps = groupby(
            blocks(DOCS / "getting-started.md"), lambda block: block.before.count("\n## ")
        )
        self.steps = {number: list(step) for number, step in steps}

    def follow(self, number):
        for block in self.steps.pop(number):
            named = re.search(r"`([^`]+)`:\n\n\Z", block.before)
            if block.commands:
                for command in block.runnable:
                    self.type(command)
            elif block.language == "text":
                assert block.text.rstrip() in self.said
            elif block.language == "diff":
                self.patch(named[1], block.text)
            else:
                (self.root / named[1]).parent.mkdir(exist_ok=True)
                (self.root / named[1]).write_text(block.text, "utf-8")

    def patch(self, name, diff):
        for old, added in re.findall(r"(?m)^([- ].*\n)((?:\+.*\n)*)", diff):
            kept = old[1:] if old.startswith(" ") else ""
            self.replace(name, f"\n{old[1:]}", "\n" + kept + re.sub(r"(?m)^\+", "", added))

    def type(self, command):
        match shlex.split(command):
            case ["export", assignment]:
                self.env.update([assignment.split("=")])
            case ["gate", "label", *arguments]:
                self.label(arguments)
            case words:
                ran = enter(self, command)
                assert ran.exit == PASS, (command, ran)
                self.said = ran.text
                if words[:2] == ["gate", "init"]:
                    self.use_stand_ins()

    def use_stand_ins(self):
        address = f"  base_url: {self.judge.url}\n  api_key_env: OPENAI_API_KEY\n"
        self.replace("gate.yml", "\njudge:\n", f"\njudge:\n{address}")
        self.replace(
            "gate.yml", "\ncalibration:\n", "\ncalibration:\n  label_sources: [synthetic]\n"
        )

    def label(self, arguments):
        with spawned(self, *arguments, *SCRIPT) as (process, voter):
            for item, subjects in enumerate(voter.votes):
                given, answers = (
                    {panel["title"]: panel["blocks"][0]["text"] for panel in panels}
                    for panels in map(voter.get(f"items/{item}").get, ("given", "answers"))
                )
                choice = grade(given["Reference"], answers.values())
                if "second" in arguments and item == 0:  # a slip, for the adjudicator to settle
                    choice = {"A": "B", "B": "A", "pass": "fail", "fail": "pass"}[choice]
                for subject in subjects:
                    voter.vote(item, subject, choice).raise_for_status()
            process.send_signal(signal.SIGINT)
            assert process.wait(60) == PASS


class Host:
    """The repository on GitHub, which runs the workflow that `gate init` wrote."""

    def __init__(self, folder, github, judge):
        self.folder, self.github, self.judge = folder, github, judge
        self.origin = folder / "origin"
        git(folder, "init", "-q", "-b", "main", self.origin)
        git(self.origin, "config", "receive.denyCurrentBranch", "updateInstead")

    def pull_request(self, branch):
        """The exit code of its job, and its comment."""
        self.github.comments.clear()
        git(self.origin, "switch", "-q", "--detach", branch)
        self.github.push(self.origin, git(self.origin, "rev-parse", "main"))
        root = shallow_clone(self.origin, self.folder / branch)
        variables = self.github.environ(self.folder, action="opened")
        [job] = yaml.safe_load((root / ".github/workflows/gate.yml").read_bytes())["jobs"].values()
        for step in job["steps"]:
            secrets = {name: SECRETS[name] for name in step.get("env", ())}
            runner = Checkout(root, self.judge, **variables, **secrets)
            if "run" in step and not step["run"].startswith(tuple(NOT_RUN)):
                assert enter(runner, step["run"]).exit == PASS
            elif "/pairwise-gate@" in step.get("uses", ""):
                ran = runner.gate("ci", "-c", step["with"]["config"])
        [comment] = self.github.posted()
        return ran.exit, comment

    def merge(self, branch):
        git(self.origin, "branch", "-f", "main", branch)


@pytest.fixture
def host(tmp_path, judge):
    judge.decide = lambda asked: grade(REFERENCE.findall(asked.prompt)[-1][1], asked.answers)
    with GitHub() as github:
        yield Host(tmp_path, github, judge)


@pytest.fixture
def reader(tmp_path, judge, host):
    root = tmp_path / "shop"
    git(tmp_path, "init", "-q", "-b", "main", root)
    git(root, "remote", "add", "origin", host.origin)
    (tmp_path / ".gitconfig").write_text("[user]\nname = Test\nemail = test@example.invalid\n")
    return Reader(root, judge)


def grow_the_suite(reader, size):
    path = reader.root / "evals/cases.csv"
    header, *rows = path.read_text().splitlines()
    more = [
        rows[n % len(rows)].replace(",", f"-{n},Order {n}: ", 1) for n in range(len(rows), size)
    ]
    path.write_text("\n".join([header, *rows, *more]) + "\n")


def propose(reader, host, branch, old, new):
    reader.type(f"git switch -c {branch} start-gating")
    reader.replace("app.py", old, new)
    reader.type("git commit -am Change && git push origin HEAD")
    return host.pull_request(branch)


def test_from_an_empty_repository_to_a_gate_that_blocks(reader, host):
    for number in range(4):
        reader.follow(number)
    ending, comment = host.pull_request("gift-cards")
    assert ending == PASS
    assert "shop: uncalibrated, not gating" in comment and "1 W, 2 T, 0 L" in comment
    assert not re.search(r"gate-out|\.gate|candidate|\.pyc", reader.git("ls-files"))
    host.merge("gift-cards")

    grow_the_suite(reader, 120)
    reader.follow(4)
    reader.follow(5)
    assert not reader.steps
    ending, comment = host.pull_request("start-gating")
    assert ending == PASS and "uncalibrated" in comment
    host.merge("start-gating")

    ending, comment = propose(reader, host, "reword", "You can return", "We take back")
    assert ending == PASS and "shop: passed" in comment and "0 W, 120 T, 0 L" in comment
    ending, comment = propose(reader, host, "mistake", "30 days", "3 days")
    assert ending == FAIL and "shop: failed" in comment and "0 W, 80 T, 40 L" in comment
