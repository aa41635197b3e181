"""A loopback GitHub Enterprise Server with one repository, acme/shop, and its pull request 7."""

import io
import json
import re
import socket
import struct
import subprocess
import threading
import zipfile
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit

TOKEN = "ghs_loopback0token0000"
BOT = "github-actions[bot]"
LABEL = "gate:accept-contract"
REPOSITORY = "acme/shop"
FORK = "stranger/shop"


def git(root, *arguments, text=True):
    settings = ["user.name=Test", "user.email=test@example.invalid", "safe.directory=*"]
    command = ["git", *(part for setting in settings for part in ("-c", setting)), *arguments]
    done = subprocess.run(command, cwd=root, capture_output=True, check=True)
    return done.stdout.decode().strip() if text else done.stdout


def commit(root):
    if not (root / ".git").exists():
        git(root, "init", "-q", "-b", "main")
    git(root, "add", "-A")
    git(root, "commit", "-q", "--allow-empty", "-m", "Change")
    return git(root, "rev-parse", "HEAD")


def shallow_clone(origin, target):
    """What actions/checkout leaves by default: one commit, detached."""
    target.mkdir()
    git(target, "init", "-q")
    git(target, "remote", "add", "origin", origin.as_uri())
    git(target, "fetch", "-q", "--depth=1", "origin", "HEAD")
    git(target, "checkout", "-q", "FETCH_HEAD")
    return target


def zipped(files, method=zipfile.ZIP_DEFLATED):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


@dataclass
class Reply:
    """`body` is bytes or JSON. As a fault it may be "reset", "hang" or "trickle" instead."""

    status: int = 200
    body: object = None
    headers: dict = field(default_factory=dict)


@dataclass
class Fault:
    request: str  # a pattern for "METHOD path"
    reply: Reply | str
    times: float = float("inf")
    lands: bool = False  # the request takes effect all the same


NOT_FOUND = Reply(404, {"message": "Not Found"})
FORBIDDEN = Reply(403, {"message": "Resource not accessible by integration"})


class GitHub:
    def __init__(self):
        self.comments, self.statuses, self.requests, self.faults = [], [], [], []
        self.labels, self.label_events, self.pushes = [], [], []
        self.login, self.read_only, self.listing_limit = BOT, False, 100_000
        self.origin = self.base = self.head = self.merge = self.artifact = None
        self.head_repository = REPOSITORY
        self.storage = self  # where a download is redirected to
        self._ticks, self._closed = 0, threading.Event()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.github = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._closed.set()
        self._server.shutdown()
        self._server.server_close()

    # What people do

    def push(self, root, base):
        """Commit the work tree as the pull request's head, and check out its merge into `base`."""
        self.origin, self.base, self.head = root, base, commit(root)
        self.merge = git(root, "commit-tree", "HEAD^{tree}", "-p", base, "-p", self.head, "-m", "M")
        git(root, "checkout", "-q", "--detach", self.merge)
        self.pushes.insert(0, {"after": self.head, "timestamp": self._now()})

    def label(self, name=LABEL):
        self.labels.append({"name": name})
        event = {"event": "labeled", "label": {"name": name}, "created_at": self._now()}
        self.label_events.append(event)

    def comment(self, body, login):
        self._ticks += 1
        self.comments.append({"id": self._ticks, "body": body, "user": {"login": login}})
        return self.comments[-1]

    def fail(self, request, reply, **options):
        self.faults.append(Fault(request, reply, **options))

    def posted(self):
        return [each["body"] for each in self.comments if each["user"]["login"] == self.login]

    # What a job is given

    def pull(self):
        return {
            "number": 7,
            "labels": list(self.labels),
            "user": {"login": "author"},
            "merge_commit_sha": self.merge,
            "base": {"sha": self.base, "ref": "main", "repo": {"full_name": REPOSITORY}},
            "head": {"sha": self.head, "ref": "topic", "repo": {"full_name": self.head_repository}},
        }

    def event(self, trigger, action="synchronize"):
        event = {"repository": {"full_name": REPOSITORY, "default_branch": "main"}}
        if trigger.startswith("pull_request"):
            event |= {"action": action, "number": 7, "pull_request": self.pull()}
            if action == "labeled":
                event["label"] = self.labels[-1]
        elif trigger == "merge_group":
            ref = f"refs/heads/gh-readonly-queue/main/pr-7-{self.base}"
            event[trigger] = {"base_sha": self.base, "head_sha": self.merge, "head_ref": ref}
        elif trigger == "workflow_run":
            event[trigger] = {
                "id": 41,
                "event": "pull_request",
                "conclusion": "success",
                "head_sha": self.head,
                "head_branch": "topic",
                "head_repository": {"full_name": self.head_repository},
                "pull_requests": [],
            }
        return event

    def addresses(self):
        return {
            "GITHUB_REPOSITORY": REPOSITORY,
            "GITHUB_SERVER_URL": self.url,
            "GITHUB_API_URL": f"{self.url}/api/v3",
            "GITHUB_GRAPHQL_URL": f"{self.url}/api/graphql",
        }

    def environ(self, folder, trigger="pull_request", action="synchronize", event=None):
        """A job's variables. Its event, outputs and summary are files in `folder`."""
        contents = {
            "GITHUB_EVENT_PATH": json.dumps(event or self.event(trigger, action)),
            "GITHUB_OUTPUT": "",
            "GITHUB_STEP_SUMMARY": "",
        }
        for name, content in contents.items():
            (folder / name).write_text(content)
        return {
            **{name: str(folder / name) for name in contents},
            **self.addresses(),
            "GITHUB_ACTIONS": "true",
            "GITHUB_EVENT_NAME": trigger,
            "GITHUB_SHA": self.merge or "",
            "GITHUB_RUN_ID": "100",
            "GITHUB_TOKEN": TOKEN,
        }

    # The API

    def answer(self, method, path, query, headers, body):
        if path == "/storage":
            return Reply(body=self.artifact)
        if headers.get("Authorization") != f"Bearer {TOKEN}":
            return Reply(401, {"message": "Bad credentials"})
        if path == "/api/graphql":
            return Reply(body={"data": {"viewer": {"login": self.login}}})
        if path == f"/api/v3/repos/{self.head_repository}/activity":
            return self._page(self.pushes if query["ref"] == "refs/heads/topic" else [], query)
        if method != "GET" and self.read_only:
            return FORBIDDEN
        match [method, *path.removeprefix(f"/api/v3/repos/{REPOSITORY}/").split("/")]:
            case ["GET", "pulls", "7"]:
                return Reply(body=self.pull())
            case ["GET", "pulls"]:
                ours = query["head"] == self.head_repository.split("/")[0] + ":topic"
                return self._page([self.pull()] if ours else [], query)
            case ["GET", "issues", "7", "events"]:
                return self._page(self.label_events, query)
            case ["DELETE", "issues", "7", "labels", name]:
                self.labels = [label for label in self.labels if label["name"] != name]
                return Reply(body=self.labels)
            case ["GET", "issues", "7", "comments"]:
                return self._page(self.comments, query)
            case ["POST" | "PATCH", "issues", *_] if len(body["body"]) > 65_536:
                return Reply(422, {"message": "Body is too long (maximum is 65536 characters)"})
            case ["POST", "issues", "7", "comments"]:
                return Reply(201, self.comment(body["body"], self.login))
            case ["PATCH", "issues", "comments", number]:
                for comment in self.comments:
                    if comment["id"] == int(number):
                        comment |= body
                        return Reply(body=comment)
            case ["POST", "statuses", sha]:
                self.statuses.append(body | {"sha": sha})
                return Reply(201, body)
            case ["GET", "git", kind, sha]:
                with suppress(subprocess.CalledProcessError):
                    return Reply(body=self._object(kind, sha, query, headers))
            case ["GET", "actions", "runs", "41", "artifacts"]:
                size = len(self.artifact or b"")
                found = [{"id": 5, "name": "gate-candidate", "size_in_bytes": size}]
                return Reply(body={"artifacts": found if self.artifact else []})
            case ["GET", "actions", "artifacts", "5", "zip"]:
                self.storage.artifact = self.artifact
                return Reply(302, headers={"Location": f"{self.storage.url}/storage"})
        return NOT_FOUND

    def _object(self, kind, sha, query, headers):
        if kind == "commits":
            parents = git(self.origin, "rev-parse", f"{sha}^@").split()
            committer = {"date": git(self.origin, "show", "-s", "--format=%cI", sha)}
            return {"parents": [{"sha": parent} for parent in parents], "committer": committer}
        if kind == "blobs":
            raw = git(self.origin, "cat-file", "blob", sha, text=False)
            return raw if "raw" in headers["Accept"] else {"encoding": "base64"}
        listed = git(self.origin, "ls-tree", "-ztr" if "recursive" in query else "-z", sha)
        entries = [
            dict(
                zip(
                    ("mode", "type", "sha", "path"),
                    re.split("[ \t]", line, maxsplit=3),
                    strict=True,
                )
            )
            for line in listed.split("\0")
            if line
        ]
        limit = self.listing_limit
        return {"tree": entries[:limit], "truncated": len(entries) > limit}

    def _page(self, rows, query):
        size, page = min(int(query.get("per_page", 30)), 100), int(query.get("page", 1))
        more = {"Link": f'<{self.storage.url}/next>; rel="next"'} if page * size < len(rows) else {}
        return Reply(body=rows[(page - 1) * size : page * size], headers=more)

    def _now(self):
        self._ticks += 1
        return f"2027-01-02T10:{self._ticks // 60:02}:{self._ticks % 60:02}Z"


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def serve(self):
        github, address = self.server.github, urlsplit(self.path)
        path, length = unquote(address.path), int(self.headers.get("Content-Length", 0))
        body = json.loads(self.rfile.read(length) or "null")
        line = f"{self.command} {path}"
        github.requests.append((line, self.headers))
        fault = next((f for f in github.faults if f.times and re.search(f.request, line)), None)
        if fault is None or fault.lands:
            query = dict(parse_qsl(address.query))
            reply = github.answer(self.command, path, query, self.headers, body)
        if fault:
            fault.times -= 1
            reply = fault.reply
        with suppress(OSError):
            self.send(reply, github._closed)

    def send(self, reply, closed):
        if reply == "reset":
            self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
            self.connection.close()
        elif reply == "hang":
            closed.wait()
        elif reply == "trickle":
            self.wfile.write(b"HTTP/1.1 200 OK\r\nX-Slow: ")
            while not closed.wait(0.02):
                self.wfile.write(b".")
        else:
            body = reply.body if isinstance(reply.body, bytes) else json.dumps(reply.body).encode()
            self.send_response(reply.status)
            for name, value in {"Content-Length": len(body), **reply.headers}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

    do_GET = do_POST = do_PATCH = do_DELETE = serve  # noqa: N815
