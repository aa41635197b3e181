"""Any program as a model: one process a call, JSON on standard input, the reply on output."""

import asyncio
import hashlib
import os
import re
import signal
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import fields
from pathlib import Path
from typing import cast, get_args

from gate.contract.judge import ModelSettings
from gate.errors import GateError, JudgeStopped
from gate.inputs.records import Json
from gate.judge.call import CallFailed, Connection, FailureKind, Prompt, Reply, Usage
from gate.judge.providers.keys import read_key
from gate.judge.providers.values import count_at, decode, dig, encode, quoted, text_at
from gate.judge.providers.waits import duration
from gate.text import code, one_line, redact

MAX_OUTPUT = 4 * 2**20
_STDERR_KEPT = 2**16
_ENVELOPE = {"text", "model", "usage", "error"}
_SCRIPTS = {".py", ".js", ".mjs", ".cjs", ".ts", ".sh", ".rb", ".pl", ".php"}
_SECRET_NAME = re.compile(r"(KEY|TOKEN|SECRET|PASSWORD)(_|$)")


class Command:
    output_limit: int | None = None
    warm_first = False

    def __init__(self, settings: ModelSettings, environ: Mapping[str, str], folder: Path) -> None:
        if not settings.command:
            raise GateError("`provider: command` needs `command`: the program and its arguments.")
        self._settings, self._argv, self._folder = settings, settings.command, folder
        self._environ = dict(environ)
        if settings.api_key_env:
            self._environ[settings.api_key_env] = read_key(settings.api_key_env, environ)
        # The program can read the whole environment, and a crash may print any of it.
        self.secrets = tuple(
            value
            for name, value in self._environ.items()
            if name == settings.api_key_env or _SECRET_NAME.search(name)
        )
        self._version = _script_version(self._argv, folder)
        self.endpoint = f"command:{hashlib.sha256(encode(self._argv)).hexdigest()}{self._version}"

    async def ask(self, prompt: Prompt, connection: Connection) -> Reply:
        request = {
            "model": self._settings.model,
            "system": prompt.system,
            "user": prompt.user,
            "schema": prompt.schema,
            "params": self._settings.params,
        }
        try:
            transport, process = await asyncio.get_running_loop().subprocess_exec(
                lambda: _Process(encode(request) + b"\n"),
                *self._argv,
                cwd=self._folder,
                env=self._environ,
                start_new_session=True,
            )
        except BlockingIOError:
            raise CallFailed("unavailable", "too many processes are running", retry=True) from None
        except (OSError, ValueError) as error:
            cause = code(getattr(error, "strerror", None) or error)
            raise JudgeStopped(
                f"{code(self._argv[0])} could not be started ({cause}). Check `command`: "
                "it is a list of the program and each argument, run without a shell."
            ) from None
        try:
            await process.finished.wait()
        finally:
            process.kill()
            await process.exited.wait()
            transport.close()
        return self._read(process, transport.get_returncode())

    def _read(self, process: "_Process", status: int | None) -> Reply:
        if len(process.stdout) > MAX_OUTPUT:
            raise CallFailed("truncated", f"the command wrote more than {MAX_OUTPUT >> 20} MiB")
        data = decode(bytes(process.stdout))
        wrapped = isinstance(data, dict) and data.keys() <= _ENVELOPE
        if not (wrapped and (isinstance(data.get("text"), str) or text_at(data, "error", "kind"))):
            data = {"text": process.stdout.decode("utf-8-sig", "replace")}
        named = one_line(redact(text_at(data, "model"), self.secrets))
        served = (named or self._settings.model) + self._version
        counts = Usage(*(count_at(data, "usage", field.name) for field in fields(Usage)))
        usage = counts if counts.input or counts.output else None

        if dig(data, "error"):
            failure = self._reported(data["error"])
        elif status != 0:
            stderr = redact(process.stderr.decode(errors="replace"), self.secrets)
            last = "".join(f": {quoted(line, ())}" for line in stderr.strip().splitlines()[-1:])
            failure = CallFailed("unavailable", f"the command exited with {status}{last}", True)
        elif not (text := text_at(data, "text")).strip():
            failure = CallFailed("unreadable", "the command wrote no reply", retry=True)
        else:
            return Reply(text, served, usage)
        failure.usage = usage
        raise failure

    def _reported(self, error: Json) -> CallFailed:
        kind = text_at(error, "kind")
        said = quoted(text_at(error, "message") or kind, self.secrets)
        if kind == "fatal":
            raise JudgeStopped(f"The command cannot go on: {said}.")
        wait = dig(error, "retry_after")
        return CallFailed(
            cast("FailureKind", kind) if kind in get_args(FailureKind) else "unavailable",
            f"the command reports {said}",
            retry=kind not in ("refused", "truncated", "too_long"),
            wait=duration(str(wait)) if isinstance(wait, int | float) else None,
        )


class _Process(asyncio.SubprocessProtocol):
    """A program in a process group of its own, so that its children end with it."""

    def __init__(self, request: bytes) -> None:
        self._request = request
        self._killed = False
        self.stdout, self.stderr = bytearray(), bytearray()
        self.exited = asyncio.Event()
        self.finished = asyncio.Event()  # and all of its output is read

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast("asyncio.SubprocessTransport", transport)
        stdin = cast("asyncio.WriteTransport", self._transport.get_pipe_transport(0))
        stdin.write(self._request)
        stdin.close()

    def pipe_data_received(self, fd: int, data: bytes | str) -> None:
        assert isinstance(data, bytes)
        if fd == 2:
            self.stderr = (self.stderr + data)[-_STDERR_KEPT:]
        elif len(self.stdout) <= MAX_OUTPUT:
            self.stdout += data
        else:
            self.kill()

    def process_exited(self) -> None:
        self.kill()  # a child left behind would hold the pipes open
        self.exited.set()

    def connection_lost(self, exc: Exception | None) -> None:
        self.finished.set()

    def kill(self) -> None:
        if not self._killed:  # later, the number may be another group's
            self._killed = True
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._transport.get_pid(), signal.SIGKILL)


def _script_version(argv: list[str], folder: Path) -> str:
    """A digest of the scripts that the command names, to be part of the served model's name.

    They come from the work tree, so without it a pull request could rewrite its own judge.
    """
    sources = []
    for position, argument in enumerate(argv):
        program = position == 0 and "/" in argument
        if program or Path(argument).suffix in _SCRIPTS:
            with suppress(OSError, ValueError):
                source = (folder / argument).read_bytes()
                if not program or source.startswith(b"#!"):  # a binary differs by machine
                    sources.append(source.replace(b"\r\n", b"\n"))
    digest = hashlib.sha256(b"\0".join(sources)).hexdigest()
    return f"+script.{digest[:24]}" if sources else ""
