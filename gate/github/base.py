"""Finding the base and the head of each kind of event."""

from pathlib import Path

from gate.contract.tree import GitTree
from gate.decision.decide import ACCEPT_LABEL
from gate.errors import GateError
from gate.github import label
from gate.github.api import ApiError
from gate.github.commits import ApiTree, commit_of, tree_of
from gate.github.job import Job
from gate.github.records import Pull
from gate.github.runner import annotate
from gate.pipeline.setup import Change


def change_of(job: Job, root: Path, remove_stale_label: bool = False) -> Change | None:
    head, foreign = None, False
    if group := job.event.merge_group:
        base = group.base_sha
    elif job.upstream and job.pull:
        base, merged = _merge(job, root, job.pull, job.pull.merge_commit_sha)
        head, foreign = ApiTree(job.api, root, merged), True
    elif pull := job.event.pull_request:
        local = GitTree.find(root, "HEAD")
        checked_out = local.sha if local else None
        if job.trigger == "pull_request":
            base, _ = _merge(job, root, pull, checked_out, job.environ.get("GITHUB_SHA"))
        else:
            base, merged = _merge(job, root, pull, checked_out, (job.pull or pull).merge_commit_sha)
            # Here the default checkout is the default branch, which holds nothing of the change.
            if checked_out not in (merged, pull.head.sha):
                head = ApiTree(job.api, root, merged)
            foreign = job.from_fork
    else:
        return None
    return Change(
        base=tree_of(job.api, root, base),
        base_sha=base,
        head_sha=job.commit,
        accepted=_accepted(job, remove_stale_label),
        head=head,
        foreign=foreign,
    )


def _merge(job: Job, root: Path, pull: Pull, *merges: str | None) -> tuple[str, str]:
    """The true base and the commit that merges the head into it. An event's base can lag."""
    for merge in dict.fromkeys(filter(None, merges)):
        try:
            commit = commit_of(job.api, root, merge)
        except ApiError:
            continue
        parents = [parent.sha for parent in commit.parents]
        if parents[1:] != [pull.head.sha]:
            continue
        # GitHub can keep the merge into the old target, whose contract may be laxer or absent.
        if job.retargeted_since(commit.committer.date):
            raise GateError(
                "The pull request's target branch changed after GitHub merged it for this run. "
                "Update the branch, or push any commit."
            )
        return parents[0], merge
    if pull.base is None:
        raise GateError(f"GitHub names no base for pull request {pull.number}. Run again.")
    return pull.base.sha, pull.head.sha


def _accepted(job: Job, remove_stale_label: bool) -> bool:
    standing = label.standing(job)
    if standing == "stale" and remove_stale_label:
        label.take_off(job)
    if standing in ("stale", "unproven"):
        annotate(
            "warning",
            f"The label `{ACCEPT_LABEL}` does not count, as it may be older than the last push or "
            "change of target. If the contract still changes, review it and add the label again.",
        )
    return standing == "valid"
