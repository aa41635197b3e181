"""The one comment that a gate keeps on a pull request."""

import itertools
import re
from urllib.parse import quote

from gate.github.api import ApiError
from gate.github.job import Job
from gate.github.records import User
from gate.model import Model

STAMP = re.compile(r"<!-- commit (\w*) run ([0-9]{1,20}) -->")


class Comment(Model):
    id: int
    body: str | None = None
    user: User | None = None  # None once the account is deleted


class Sticky:
    """`head` is the pull request's commit that this run speaks for."""

    def __init__(self, job: Job, number: int, key: str, head: str | None) -> None:
        self._job, self._api, self._head = job, job.api, head
        self._url = f"{job.api.repository}/issues/{number}/comments"
        self._marker = f"<!-- pairwise-gate:{quote(key).replace('--', '-%2D')} -->"

    def write(self, markdown: str, create: bool = True, replace_own_commit: bool = True) -> None:
        """Raises ApiError. Does nothing where a newer run has the word."""
        stamp = f"<!-- commit {self._head or ''} run {self._job.run_id} -->"
        body = {"body": f"{self._marker}\n{stamp}\n\n{markdown}"}
        for attempt in itertools.count(1):
            ours = self._find()
            if not (ours or create) or self._outdated(ours, replace_own_commit):
                return
            # Runs that raced may each have made one, and none may keep an old verdict.
            updated = [comment for comment in ours if self._update(comment, body)]
            if updated or not create:
                return
            try:
                self._api.once("POST", self._url, json=body)
                return
            except ApiError as error:
                # It may have landed all the same, so the next attempt looks for it first.
                self._api.pause(error, attempt)

    def _find(self) -> list[Comment]:
        # Anyone can paste the marker. GraphQL may give an app's login without its suffix.
        return [
            comment
            for comment in self._api.pages(self._url, list[Comment])
            if (comment.body or "").startswith(self._marker)
            and comment.user
            and comment.user.login in (self._api.login, f"{self._api.login}[bot]")
        ]

    def _outdated(self, ours: list[Comment], replace_own_commit: bool) -> bool:
        live = self._job.live_pull() if self._head else None
        if live and live.head.sha != self._head:
            return True
        rerun = self._job.environ.get("GITHUB_RUN_ATTEMPT", "1") != "1"
        for stamp in filter(None, (STAMP.search(comment.body or "") for comment in ours)):
            later = int(stamp[2]) > self._job.run_id
            if stamp[1] == (self._head or ""):
                if not replace_own_commit or (later and not rerun):
                    return True
            elif later and live is None:
                return True
        return False

    def _update(self, comment: Comment, body: dict[str, str]) -> bool:
        """False if it was deleted meanwhile."""
        url = f"{self._api.repository}/issues/comments/{comment.id}"
        try:
            self._api.request("PATCH", url, json=body)
        except ApiError as error:
            if error.status != 404:
                raise
            return False
        return True
