"""The parts of GitHub's events and replies that the gate reads."""

from typing import Annotated

from pydantic import AwareDatetime, Field

from gate.model import Model

# These two go into git's arguments and into URLs.
Sha = Annotated[str, Field(pattern=r"^[0-9a-f]{40}([0-9a-f]{24})?$")]
FullName = Annotated[str, Field(pattern=r"^[\w-]+/[\w.-]+$")]


class User(Model):
    login: str


class Label(Model):
    name: str


class IssueEvent(Model):
    event: str
    created_at: AwareDatetime
    label: Label | None = None


class Repository(Model):
    full_name: FullName


class Branch(Model):
    sha: Sha
    ref: str = ""
    repo: Repository | None = None  # None once a fork is deleted


class Pull(Model):
    number: int
    head: Branch
    base: Branch | None = None
    labels: list[Label] = []
    merge_commit_sha: Sha | None = None


class MergeGroup(Model):
    base_sha: Sha
    head_sha: Sha
    head_ref: str = ""


class WorkflowRun(Model):
    id: int
    event: str
    conclusion: str | None = None
    head_sha: Sha
    head_branch: str | None = None
    head_repository: Repository | None = None


class Event(Model):
    action: str = ""
    label: Label | None = None
    pull_request: Pull | None = None
    merge_group: MergeGroup | None = None
    workflow_run: WorkflowRun | None = None
