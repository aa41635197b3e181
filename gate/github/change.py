"""The change that a GitHub event puts under test. Elsewhere this imports nothing more."""

from collections.abc import Mapping
from pathlib import Path

from gate.pipeline.setup import Change

TRIGGERS = ("pull_request", "pull_request_target", "merge_group", "workflow_run")


def change_under_test(environ: Mapping[str, str], root: Path) -> Change | None:
    """None where there is no base to take the contract from."""
    if environ.get("GITHUB_EVENT_NAME") not in TRIGGERS:
        return None
    from gate.github.base import change_of
    from gate.github.job import Job

    return change_of(Job(environ), root)
