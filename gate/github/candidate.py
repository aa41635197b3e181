"""The outputs of a change that is not checked out. Those on disk are the default branch's."""

import posixpath
import shutil
from pathlib import Path

from gate.contract.load import beside, load_policy
from gate.contract.tree import Tree
from gate.errors import InputError
from gate.github.artifact import NAME, download_candidate
from gate.github.job import Job


def fetch_candidate(job: Job, head: Tree, config: str, folder: Path) -> Path:
    """Put them into `folder`: those that its run uploaded, else those that it commits."""
    if job.upstream and (uploaded := download_candidate(job.api, job.upstream, folder)):
        return uploaded
    named = beside(config, load_policy(head, config).candidate)
    source = head.file(named)
    if source is None:
        fix = f"Commit it, upload it as the artifact `{NAME}`, or name a file with `--candidate`."
        raise InputError(named, f"is not in the pull request. {fix}")
    path = folder / posixpath.basename(named)
    with source.open() as committed, path.open("wb") as copy:
        shutil.copyfileobj(committed, copy)
    return path
