"""Scripted voters, and a team that has a run and no labels yet."""

import re
import shutil
import threading
from contextlib import chdir, contextmanager
from pathlib import Path

import httpx

from gate.labelling.jobs import open_job
from gate.labelling.server import PageServer
from gate.labelling.tasks import queue
from gate.labelling.workspace import Workspace

ITEMS, LABELS = "calibration/items.jsonl", "calibration/labels.jsonl"
RULINGS = "calibration/rulings.jsonl"
SCRIPT = ("--source", "synthetic")


def first_run(project, letters="WL0" * 4, min_items=5):
    shutil.rmtree(project.root / "calibration", ignore_errors=True)
    project.config["mode"] = "advisory"
    project.config["floor"]["criteria"] = None
    project.config["calibration"]["min_items"] = min_items
    project.suite(letters)
    return run(project)


def run(project):
    ran = project.run("--exhaustive")
    assert ran.exit == 0, ran
    return project


def label(project, *arguments):
    ran = project.gate("label", *arguments)
    assert ran.exit == 0, ran
    return ran.text


def by_quality(*texts):
    """The choice that is right by construction, for one answer or for two as they are shown."""
    qualities = [int(re.search(r"quality (\d)", text)[1]) for text in texts]
    if len(qualities) == 1:
        return "pass" if qualities[0] else "fail"
    left, right = qualities
    return "tie" if left == right else "A" if left > right else "B"


def right_labels(project, name=ITEMS):
    return {
        row["id"]: by_quality(*(row[side] for side in ("a", "b", "output") if side in row)).lower()
        for row in project.read(name)
    }


class Voter:
    """Uses the page's API as the page does."""

    def __init__(self, url):
        self.url = url
        self.address, token = url.split("/#")
        self.http = httpx.Client(
            base_url=self.address, headers={"X-Gate-Token": token}, trust_env=False, verify=False
        )

    def get(self, path):
        return self.http.get(f"/api/{path}").raise_for_status().json()

    @property
    def votes(self):
        return self.get("session")["votes"]

    def answers(self, item):
        panels = self.get(f"items/{item}")["answers"]
        return [" ".join(block["text"] for block in panel["blocks"]) for panel in panels]

    def vote(self, item, subject, choice):
        ballot = {"item": item, "subject": subject, "choice": choice}
        return self.http.post("/api/votes", json=ballot)

    def vote_on_all(self, choose=by_quality):
        for item, subjects in enumerate(self.votes):
            for subject in subjects:
                self.vote(item, subject, choose(*self.answers(item))).raise_for_status()


@contextmanager
def serving(project, name, kind="labelling", everything=False):
    """The page's server in this process, which is quicker than `spawned`."""
    project.save()
    with chdir(project.root):
        job = open_job(Workspace(Path("gate.yml"), Path("gate-out")), kind, name, "synthetic")
        with PageServer(job, queue(job, everything=everything), 0, str) as server:
            threading.Thread(target=server.serve_forever, args=[0.005]).start()
            voter = Voter(server.url)
            try:
                yield voter
            finally:
                voter.http.close()
                server.shutdown()


@contextmanager
def spawned(project, *arguments):
    """`gate label` as a process of its own, and a voter for its page."""
    with project.spawn("label", *arguments, "--no-browser") as process:
        try:
            said = []
            while not (line := process.stdout.readline()).startswith("Open "):
                assert line, said
                said.append(line)
            voter = Voter(line.split()[1])
            with voter.http:
                yield process, voter
        finally:
            process.kill()
