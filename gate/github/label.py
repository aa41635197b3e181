"""The label by which a maintainer accepts a changed contract.

It speaks for the commits that the maintainer could see. GitHub's own clock says when the label was
added and when the branch was last pushed, so no state is kept and no author can backdate a push.
"""

from contextlib import suppress
from typing import Literal
from urllib.parse import quote

from pydantic import AwareDatetime

from gate.decision.decide import ACCEPT_LABEL
from gate.github.api import ApiError
from gate.github.job import Job
from gate.github.records import Label, Pull
from gate.model import Model

# stale: a push or a new target came after it. unproven: nothing shows that it is for this commit.
Standing = Literal["absent", "valid", "stale", "unproven"]


class Push(Model):
    after: str
    timestamp: AwareDatetime


def standing(job: Job) -> Standing:
    event = job.event
    pull = job.pull or event.pull_request
    if pull is None or not _holds(pull.labels):
        return "absent"
    if event.merge_group:
        # Only a pull request whose own check passed is queued, and a push takes it out again.
        return "valid"
    if pull.head.sha != job.commit:
        return "unproven"
    if event.action == "labeled" and event.label and _holds([event.label]):
        return "valid"
    if (since := _added_since_last_push(job, pull)) is not None:
        return "valid" if since else "stale"
    if event.pull_request is None:
        return "unproven"
    if not _holds(event.pull_request.labels):
        return "valid"  # added after the event, so to this commit
    if event.action == "synchronize":
        return "stale"
    # Another label vouches for nothing: bots add theirs after every push.
    return "valid" if event.action == "opened" else "unproven"


def take_off(job: Job) -> None:
    """Remove a stale label, so that it can be given again. It does not count either way."""
    url = f"{job.api.repository}/issues/{job.number}/labels/{quote(ACCEPT_LABEL)}"
    with suppress(ApiError):
        job.api.request("DELETE", url)


def _holds(labels: list[Label]) -> bool:
    return any(label.name.lower() == ACCEPT_LABEL for label in labels)


def _added_since_last_push(job: Job, pull: Pull) -> bool | None:
    """None if GitHub does not tell, as for a private fork."""
    if job.history is None:
        return None
    added = [
        each.created_at
        for each in job.history
        if each.event == "labeled" and each.label and _holds([each.label])
    ]
    if not added:
        return True  # too new to be listed, or on a server that lists nothing
    if job.retargeted_since(max(added)):
        return False
    if pull.head.repo is None:
        return None
    activity = f"{job.api.root}/repos/{pull.head.repo.full_name}/activity"
    try:
        pushes = job.api.get(activity, list[Push], ref=f"refs/heads/{pull.head.ref}", per_page=1)
    except ApiError:
        return None
    if not pushes or pushes[0].after != pull.head.sha:
        return None
    return max(added) > pushes[0].timestamp
