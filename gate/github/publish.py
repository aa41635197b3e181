"""Telling GitHub how a run stands. Nothing that goes wrong here changes the exit code."""

from contextlib import suppress
from typing import Literal

from gate.decision.result import Run
from gate.errors import GateError, InputError
from gate.github.api import ApiError
from gate.github.job import Job
from gate.github.runner import annotate, write_outputs, write_summary
from gate.github.sticky import Sticky
from gate.report import markdown as md
from gate.report.comment import render_comment, render_error, render_not_evaluated
from gate.report.summary import standing
from gate.text import code, one_line

State = Literal["pending", "success", "failure", "error"]
MOST_ANNOTATIONS = 8  # GitHub shows ten of a kind, and the last are kept for faults in posting
NO_SECRETS = (
    "Not evaluated: GitHub gives no secrets to a run from a fork or from Dependabot. "
    "The workflows `gate-fork-outputs.yml` and `gate-fork-judge.yml` judge such changes safely."
)


class Publisher:
    """`pr` is the pull request that a manual run names."""

    def __init__(self, job: Job, name: str, pr: int | None) -> None:
        self._job, self._name, self._pr = job, name, pr

    def begin(self) -> None:
        """Take the old verdict down now: a run that is killed cannot do it later."""
        if self._job.without_secrets:
            return
        with suppress(GateError):
            if sticky := self._sticky():
                heading = f"### ⏳ {md.inline(self._name)}: no verdict yet."
                sticky.write(f"{heading}\n\nIf no run is under way, start it again.", create=False)
        with suppress(GateError):
            self._set_status("pending", "Judging")

    def verdict(self, run: Run) -> None:
        result = run.result
        write_outputs(
            self._job.environ,
            result.verdict,
            result.pairwise.win_rate,
            result.pairwise.disagreement_rate,
            result.judge.error_rate,
        )
        reasons = [] if result.verdict == "pass" else result.reasons
        for reason in reasons[:MOST_ANNOTATIONS]:
            annotate("error" if result.exit_code else "warning", reason, title=result.name)
        for warning in result.warnings[:MOST_ANNOTATIONS]:
            annotate("warning", warning, title=result.name)
        self._publish(
            render_comment(run, self._job.url),
            "failure" if result.exit_code else "success",
            f"{standing(result)}. {result.headline}",
        )

    def error(self, message: str, cause: BaseException) -> None:
        write_outputs(self._job.environ, "error")
        file, line = (cause.file, cause.line) if isinstance(cause, InputError) else (None, None)
        annotate("error", message, title=self._name, file=file, line=line)
        self._publish(render_error(self._name, message, self._job.url), "error", message)

    def not_evaluated(self) -> None:
        """Leaves the status, and any comment on this commit, to the run that has the key."""
        write_outputs(self._job.environ, "error")
        annotate("error", NO_SECRETS, title=self._name)
        markdown = render_not_evaluated(self._name, NO_SECRETS)
        write_summary(self._job.environ, markdown)
        self._comment(markdown, replace_own_commit=False)

    def _publish(self, markdown: str, state: State, description: str) -> None:
        write_summary(self._job.environ, markdown)
        self._comment(markdown)
        try:
            self._set_status(state, description)
        except ApiError as error:
            # Where the job's own result shows on the commit, the status is there for those who ask.
            if self._job.upstream or not error.refused:
                fix = " It needs `statuses: write`." if error.refused else ""
                annotate("warning", f"The commit status was not set: {error}.{fix}")
        except GateError:
            pass  # The event is unreadable, which is the error being published.

    def _comment(self, markdown: str, replace_own_commit: bool = True) -> None:
        if self._pr:
            commit = code(self._job.environ.get("GITHUB_SHA", "")[:7])
            markdown = f"> Run by hand at {commit}. It does not gate this change.\n\n{markdown}"
        try:
            if sticky := self._sticky():
                sticky.write(markdown, replace_own_commit=replace_own_commit)
        except ApiError as error:
            fix = " It needs `pull-requests: write`." if error.refused else ""
            if self._job.trigger == "pull_request" and self._job.from_fork:
                fix = " A fork's run may not write."
            annotate("warning", f"The comment was not posted: {error}.{fix} See the job summary.")

    def _sticky(self) -> Sticky | None:
        job = self._job
        if self._pr:
            # Whoever starts it picks the baseline, so it never replaces the change's own verdict.
            return Sticky(job, self._pr, f"{self._name}/by-hand", None)
        try:
            number = job.number
        except GateError:
            return None
        if number is None:
            return None
        head = job.commit
        if job.event.merge_group:
            head = job.pull.head.sha if job.pull else None
        return Sticky(job, number, self._name, head)

    def _set_status(self, state: State, description: str) -> None:
        if commit := self._job.commit:
            status = {
                "state": state,
                "context": f"pairwise-gate/{self._name}",
                # GitHub refuses characters beyond the basic plane here.
                "description": one_line("".join(c for c in description if c <= "\uffff"), 140),
                "target_url": self._job.url,
            }
            url = f"{self._job.api.repository}/statuses/{commit}"
            self._job.api.request("POST", url, json=status)
