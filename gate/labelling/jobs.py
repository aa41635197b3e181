"""Choosing a job and its person, and seeing it through in the page."""

import threading
import webbrowser
from collections.abc import Callable
from contextlib import suppress

from gate.contract.tree import git
from gate.errors import GateError
from gate.inputs.records import LabelSource
from gate.inputs.votes import person
from gate.labelling.gold import Adjudication, Labelling
from gate.labelling.review import Review
from gate.labelling.server import PageServer
from gate.labelling.status import next_step
from gate.labelling.tasks import Job, Task
from gate.labelling.workspace import Workspace
from gate.text import code, count, one_line

JOBS: dict[str, Callable[[Workspace, str, LabelSource], Job]] = {
    "labelling": Labelling,
    "adjudication": Adjudication,
    "review": lambda workspace, annotator, _: Review(workspace, annotator),
}


def open_job(workspace: Workspace, kind: str, annotator: str | None, source: LabelSource) -> Job:
    if annotator is None:
        annotator = (git(workspace.config.parent, "config", "user.name") or b"").decode()
    if not person(name := one_line(annotator, 80)):
        raise GateError("Say who is voting: add `--as NAME`.")
    return JOBS[kind](workspace, name, source)


def after(job: Job) -> str:
    """The next step for someone who stops working on `job`."""
    workspace = job.workspace
    if isinstance(job, Review):
        if not workspace.rulings.records():
            return "No ruling was made."
        return f"Next: commit {workspace.rulings.path}. {workspace.command('run')} applies it."
    return next_step(workspace)


def serve(
    job: Job, tasks: list[Task], port: int, browser: bool, say: Callable[[str], None]
) -> None:
    """Until the person finishes in the page or presses Ctrl-C."""
    with PageServer(job, tasks, port, lambda: after(job)) as server:
        with suppress(KeyboardInterrupt):
            left = count(sum(task.is_open for task in tasks), "item")
            say(f"{job.title.capitalize()} as {code(job.annotator)}: {left} to go. Ctrl-C stops.")
            say(f"Open {server.url}")
            if browser:
                threading.Thread(target=webbrowser.open, args=[server.url], daemon=True).start()
            server.serve_forever(poll_interval=0.1)
        with server.voting:  # lets a vote that is being saved finish
            done = sum(not task.is_open for task in tasks)
    say(f"{done:,} of {count(len(tasks), 'item')} done.")
