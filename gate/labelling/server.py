"""The page's server: on loopback, for the holder of one secret token."""

import json
import re
import secrets
import threading
from collections.abc import Callable
from dataclasses import asdict, replace
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from importlib.resources import files
from socketserver import ThreadingTCPServer

from pydantic import Field, ValidationError

from gate.errors import GateError
from gate.labelling.tasks import Job, Task, Vote
from gate.labelling.views import RULES, example_text, view
from gate.model import Settings

MAX_BODY_BYTES = 4096
_PAGE = {
    "/": ("index.html", "text/html"),
    "/style.css": ("style.css", "text/css"),
    "/main.js": ("main.js", "text/javascript"),
    "/render.js": ("render.js", "text/javascript"),
}
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
        "img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
        "require-trusted-types-for 'script'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
# A rebound name arrives as itself. Any port will do, since a tunnel may forward another.
_LOOPBACK = re.compile(r"(127\.0\.0\.1|localhost)(:[0-9]{1,5})?")


class Refused(Exception):
    def __init__(self, status: HTTPStatus, message: str) -> None:
        super().__init__(message)
        self.status = status


class Ballot(Settings):
    item: int = Field(ge=0, strict=True)
    subject: str
    choice: str | None


class PageServer(ThreadingTCPServer):
    allow_reuse_address = True
    daemon_threads = True

    def __init__(
        self, job: Job, tasks: list[Task], port: int, next_step: Callable[[], str]
    ) -> None:
        self.job, self.tasks, self.next_step = job, tasks, next_step
        self.token = secrets.token_urlsafe(24)
        self.voting = threading.Lock()
        try:
            super().__init__(("127.0.0.1", port), _Handler)
        except OSError as error:
            problem = f"Port {port} cannot be used ({error.strerror}). Leave out `--port`."
            raise GateError(problem) from None

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.server_address[1]}/#{self.token}"

    def handle_error(self, request: object, client_address: object) -> None:
        """A tab that closes in the middle of a request is no news."""

    def session(self) -> object:
        contract = self.job.workspace.contract
        rubric = contract.rubric.model_dump(
            by_alias=True, include={"guidance", "winner", "criteria"}
        )
        examples = [example_text(contract.rubric, each) for each in contract.rubric.examples]
        return {
            "name": contract.policy.name,
            "job": self.job.title,
            "annotator": self.job.annotator,
            "rubric": rubric | {"examples": examples, "rules": RULES},
            "votes": [task.chosen for task in self.tasks],
        }

    def item(self, place: int) -> object:
        task = self._task(place)
        return asdict(view(self.job.workspace.contract.rubric, task.case, task.shown))

    def vote(self, ballot: Ballot) -> None:
        with self.voting:
            task = self._task(ballot.item)
            if ballot.subject not in task.labels or ballot.choice not in (None, *task.choices):
                raise Refused(HTTPStatus.BAD_REQUEST, "That is no vote on this item.")
            label = ballot.choice and task.choices[ballot.choice]
            self.job.save([Vote(task, ballot.subject, label)])
            self.tasks[ballot.item] = replace(task, labels=task.labels | {ballot.subject: label})

    def _task(self, place: int) -> Task:
        if place >= len(self.tasks):
            raise Refused(HTTPStatus.NOT_FOUND, "There is no such item.")
        return self.tasks[place]


class _Handler(BaseHTTPRequestHandler):
    server: PageServer
    timeout = 20

    def do_GET(self) -> None:
        self._answer()

    def do_POST(self) -> None:
        self._answer()

    def log_message(self, format: str, *args: object) -> None:
        """The terminal is for the person, not for a log of requests."""

    def _answer(self) -> None:
        try:
            self._check_site()
            if self.command == "GET" and self.path in _PAGE:
                name, kind = _PAGE[self.path]
                self._send(HTTPStatus.OK, kind, (files(__package__) / "page" / name).read_bytes())
            else:
                self._check_token()
                self._send_json(HTTPStatus.OK, self._call())
                if self.path == "/api/finish":
                    self.server.shutdown()
        except Refused as refused:
            self._send_json(refused.status, {"error": str(refused)})
        except (GateError, OSError) as error:
            self._send_json(HTTPStatus.CONFLICT, {"error": str(error)})

    def _check_site(self) -> None:
        host, origin = self.headers.get("Host", ""), self.headers.get("Origin")
        if not _LOOPBACK.fullmatch(host) or origin not in (None, f"http://{host}"):
            raise Refused(HTTPStatus.FORBIDDEN, "Only the labelling page may ask this.")

    def _check_token(self) -> None:
        given = self.headers.get("X-Gate-Token", "")
        if not secrets.compare_digest(given.encode(), self.server.token.encode()):
            message = "Open the whole address that `gate label` printed. It is new each time."
            raise Refused(HTTPStatus.FORBIDDEN, message)

    def _call(self) -> object:
        match self.command, self.path.split("/")[1:]:
            case "GET", ["api", "session"]:
                return self.server.session()
            case "GET", ["api", "items", place] if _is_number(place):
                return self.server.item(int(place))
            case "POST", ["api", "votes"]:
                try:
                    ballot = Ballot.model_validate_json(self._body())
                except ValidationError:
                    raise Refused(HTTPStatus.BAD_REQUEST, "That is no vote.") from None
                self.server.vote(ballot)
                return {}
            case "POST", ["api", "finish"]:
                self._body()
                return {"next": self.server.next_step()}
        raise Refused(HTTPStatus.NOT_FOUND, "There is nothing here.")

    def _body(self) -> bytes:
        length = self.headers.get("Content-Length", "0")
        if not _is_number(length) or int(length) > MAX_BODY_BYTES:
            message = f"A request may hold {MAX_BODY_BYTES:,} bytes at most."
            raise Refused(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, message)
        return self.rfile.read(int(length))

    def _send_json(self, status: HTTPStatus, value: object) -> None:
        self._send(status, "application/json", json.dumps(value).encode())

    def _send(self, status: HTTPStatus, kind: str, body: bytes) -> None:
        self.send_response(status)
        self.send_header("Content-Type", f"{kind}; charset=utf-8")
        self.send_header("Content-Length", str(len(body)))
        for name, value in _HEADERS.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)


def _is_number(text: str) -> bool:
    return re.fullmatch(r"[0-9]{1,9}", text) is not None
