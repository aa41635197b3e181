"""The job that the gate runs in: its event, and the pull request that the event is about."""

import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime
from functools import cached_property
from pathlib import Path

from pydantic import ValidationError

from gate.errors import GateError, InputError
from gate.files import Source
from gate.github.api import Api, ApiError
from gate.github.records import Event, IssueEvent, Pull, WorkflowRun
from gate.text import code


class Job:
    def __init__(self, environ: Mapping[str, str]) -> None:
        self.environ = environ
        self.trigger = environ.get("GITHUB_EVENT_NAME", "")
        self.repository = environ.get("GITHUB_REPOSITORY", "")
        self.api = Api(environ)

    @cached_property
    def event(self) -> Event:
        """Empty for the triggers that have no base to compare with."""
        key = self.trigger.removesuffix("_target")
        if key not in ("pull_request", "merge_group", "workflow_run"):
            return Event()
        path = self.environ.get("GITHUB_EVENT_PATH")
        if not path:
            raise GateError("`GITHUB_EVENT_PATH` is not set, so the base is unknown. Pass it on.")
        with Source.of(Path(path)).open() as file, suppress(ValidationError):
            event = Event.model_validate_json(file.read())
            if getattr(event, key):
                return event
        raise InputError(path, f"is no {code(self.trigger)} event. Check `GITHUB_EVENT_PATH`.")

    @property
    def upstream(self) -> WorkflowRun | None:
        """The pull request's own run, when this job judges for it."""
        run = self.event.workflow_run
        return run if run and run.event == "pull_request" else None

    @property
    def commit(self) -> str | None:
        """The commit whose checks decide the merge."""
        if pull := self.event.pull_request:
            return pull.head.sha
        source = self.event.merge_group or self.upstream
        return source.head_sha if source else None

    @cached_property
    def number(self) -> int | None:
        if pull := self.event.pull_request:
            return pull.number
        if group := self.event.merge_group:
            found = re.search(r"/pr-([0-9]+)-[0-9a-f]+$", group.head_ref)
            return int(found[1]) if found else None
        return self.pull.number if self.upstream and self.pull else None

    @cached_property
    def pull(self) -> Pull | None:
        """The pull request as it was when the gate started, if the API says."""
        return self._find_pull(self.upstream) if self.upstream else self.live_pull()

    def live_pull(self) -> Pull | None:
        with suppress(ApiError):
            if self.number:
                return self.api.get(f"{self.api.repository}/pulls/{self.number}", Pull)
        return None

    @cached_property
    def history(self) -> list[IssueEvent] | None:
        """What was done to the pull request. None if that cannot be read."""
        url = f"{self.api.repository}/issues/{self.number}/events"
        try:
            return self.api.pages(url, list[IssueEvent])
        except ApiError as error:
            # Whoever may read the pull request may read this, so the server keeps no history.
            return [] if error.status == 404 and self.pull else None

    def retargeted_since(self, moment: datetime) -> bool:
        return any(
            each.event in ("base_ref_changed", "automatic_base_change_succeeded")
            and each.created_at > moment
            for each in self.history or ()
        )

    @property
    def from_fork(self) -> bool:
        pull = self.event.pull_request
        return pull is not None and (
            pull.head.repo is None or pull.head.repo.full_name != self.repository
        )

    @property
    def without_secrets(self) -> bool:
        """GitHub keeps the repository's secrets from a fork's run, and from Dependabot's."""
        by_dependabot = self.environ.get("GITHUB_ACTOR") == "dependabot[bot]"
        return self.trigger == "pull_request" and (self.from_fork or by_dependabot)

    @property
    def is_release(self) -> bool:
        on_tag = self.environ.get("GITHUB_REF", "").startswith("refs/tags/")
        return self.trigger == "release" or (self.trigger == "push" and on_tag)

    @property
    def run_id(self) -> int:
        given = self.environ.get("GITHUB_RUN_ID", "")
        return int(given) if given.isdecimal() else 0

    @property
    def url(self) -> str | None:
        server = self.environ.get("GITHUB_SERVER_URL")
        return f"{server}/{self.repository}/actions/runs/{self.run_id}" if server else None

    def _find_pull(self, run: WorkflowRun) -> Pull:
        # The event lists no pull request for a fork, so it is found by its branch.
        fork = run.head_repository.full_name if run.head_repository else ""
        head = f"{fork.partition('/')[0]}:{run.head_branch}"
        try:
            pulls = self.api.pages(f"{self.api.repository}/pulls", list[Pull], head=head)
        except ApiError as error:
            raise GateError(f"The pull request cannot be found: {error}. Run again.") from error
        pulls = [
            pull
            for pull in pulls
            if pull.head.sha == run.head_sha and pull.head.repo and pull.head.repo.full_name == fork
        ]
        if not pulls:
            raise GateError(
                f"No open pull request has {code(run.head_sha[:7])} as its head. "
                "It was closed, or a newer commit has its own run."
            )
        if len(pulls) > 1:
            # They share one commit status, which the laxest of their bases could turn green.
            numbers = " and ".join(str(pull.number) for pull in pulls)
            raise GateError(f"Pull requests {numbers} share one head. Close all but one.")
        return pulls[0]
