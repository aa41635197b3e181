import json
import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from click.testing import CliRunner

from gate.cli.main import cli
from gate.files import Source
from gate.inputs.readers import read_outputs


class Team:
    """A folder with three cases and a policy that names no judge yet."""

    def __init__(self, scratch):
        self.scratch = scratch  # outside the project, so that writing here changes no code
        self.cases(*({"id": id, "input": f"ask {id}", "reference": "SECRET"} for id in "abc"))

    def cases(self, *rows):
        Path("cases.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))

    def system(self, **settings):
        files = {"cases": "cases.jsonl", "baseline": "base.jsonl", "candidate": "out/new.jsonl"}
        Path("gate.yml").write_text(json.dumps(files | {"system": settings}))

    def function(self, source, **settings):
        Path("app.py").write_text(source)
        self.system(python="app:answer", **settings)

    def generate(self, *arguments):
        result = CliRunner().invoke(cli, ["generate", *arguments], catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.output

    def outputs(self, name="out/new.jsonl"):
        return read_outputs(Source.of(Path(name)))

    def answers(self, name="out/new.jsonl"):
        return [output.error or output.output for output in self.outputs(name).values()]

    def interrupt(self, when, how=signal.SIGTERM):
        """Run the real command, and signal it once `when()` holds."""
        command = [sys.executable, "-m", "gate", "generate"]
        with subprocess.Popen(command, env=os.environ, stderr=subprocess.DEVNULL) as process:
            try:
                self.until(when)
            finally:
                process.send_signal(how)
        return process.returncode

    def until(self, condition):
        deadline = time.monotonic() + 60
        while not condition():
            assert time.monotonic() < deadline
            time.sleep(0.02)

    def is_gone(self, pid):
        command = ["ps", "-o", "stat=", "-p", str(int(pid))]
        return subprocess.run(command, capture_output=True).stdout.strip()[:1] in (b"", b"Z")


@pytest.fixture
def team(tmp_path, monkeypatch):
    (tmp_path / "project").mkdir()
    monkeypatch.chdir(tmp_path / "project")
    return Team(tmp_path)


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        self.server.requests.append((self.headers, body))
        status, reply = self.server.reply(body)
        content = (reply if isinstance(reply, str) else json.dumps(reply)).encode()
        with suppress(OSError):
            self.send_response(status)
            self.send_header("content-length", str(len(content)))
            self.send_header("retry-after", "0")
            self.end_headers()
            self.wfile.write(content)

    def log_message(self, *_):
        pass


@pytest.fixture
def server():
    """Set `reply` to a function from the request's body to a status and a body."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.url = [], f"http://127.0.0.1:{server.server_port}/v1"
        server.release = threading.Event()
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.release.set()
        server.shutdown()
