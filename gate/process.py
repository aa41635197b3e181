"""A child process whose output is bounded, and which dies with all that it started."""

import asyncio
import os
import signal
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import cast

from gate.errors import GateError
from gate.text import code

MAX_REPLY_BYTES = 8 * 2**20
_STDERR_BYTES = 8_000
_DRAIN_SECONDS = 2


class ChildFailed(Exception):
    """It ended badly, or wrote too much. The text quotes its standard error, secrets and all."""


class Child(asyncio.SubprocessProtocol):
    def __init__(self) -> None:
        self.stdout = bytearray()
        self._stderr = b""
        self.flooded = False
        self._news = asyncio.Event()  # a whole line, or the end
        self._exited = asyncio.Event()
        self._closed = asyncio.Event()

    @classmethod
    async def start(
        cls, command: Sequence[str], folder: Path, environ: Mapping[str, str] | None = None
    ) -> "Child":
        loop = asyncio.get_running_loop()
        try:
            _, child = await loop.subprocess_exec(
                cls, *command, cwd=folder, env=environ, start_new_session=True
            )
        except BlockingIOError:
            raise ChildFailed("too many processes are running") from None
        except (OSError, ValueError) as error:
            cause = getattr(error, "strerror", error)
            fix = (
                f"Check that it is installed and executable. It runs in {folder}, without a shell."
            )
            raise GateError(f"{code(command[0])} cannot be started ({cause}). {fix}") from None
        return child

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.SubprocessTransport, transport)
        self.stdin = cast(asyncio.WriteTransport, self._transport.get_pipe_transport(0))

    def pipe_data_received(self, fd: int, data: bytes) -> None:
        if fd == 2:
            self._stderr = (self._stderr + data)[-_STDERR_BYTES:]
        elif len(self.stdout) + len(data) > MAX_REPLY_BYTES:
            self.flooded = True
            self._kill()
        else:
            self.stdout += data
            if data.endswith(b"\n"):
                self._news.set()

    def process_exited(self) -> None:
        self._kill()  # what it left running would hold the pipes open
        self._exited.set()
        self._news.set()

    def connection_lost(self, exc: Exception | None) -> None:
        self._closed.set()

    @property
    def running(self) -> bool:
        return not self._exited.is_set()

    async def read_line(self) -> bytes:
        """The reply of a child that writes one line and then waits."""
        while not self.stdout.endswith(b"\n"):
            if not self.running:
                await self.close()
                if not self.stdout.endswith(b"\n"):
                    raise self._failure()
            else:
                await self._news.wait()
                self._news.clear()
        line, self.stdout = bytes(self.stdout), bytearray()
        return line

    async def exchange(self, request: bytes) -> bytes:
        """All that a child writes for one request. However this ends, the child is gone."""
        try:
            self.stdin.write(request + b"\n")
            await self.finish()
            return bytes(self.stdout)
        finally:
            await self.close()

    async def finish(self) -> None:
        """Close its input and wait for its end. Raises ChildFailed unless that was a success."""
        self.stdin.close()
        await self._exited.wait()
        await self.close()
        if self.flooded or self._transport.get_returncode():
            raise self._failure()

    async def close(self) -> None:
        self._kill()
        if not self._transport.is_closing():
            if self.stdin.get_write_buffer_size():
                self.stdin.abort()
            try:
                # A daemon that left the process group may keep the pipes open for ever.
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._closed.wait(), _DRAIN_SECONDS)
            finally:
                await self._exited.wait()  # also when cancelled, or it would stay a zombie
                self._transport.close()

    def _kill(self) -> None:
        if self.running:  # afterwards the group's number may be another's
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._transport.get_pid(), signal.SIGKILL)

    def _failure(self) -> ChildFailed:
        if self.flooded:
            return ChildFailed(f"the reply is over {MAX_REPLY_BYTES // 2**20} MiB")
        status = self._transport.get_returncode() or 0
        ending = f"killed by signal {-status}" if status < 0 else f"exit code {status}"
        # The cause is usually last, under a traceback.
        last = self._stderr.decode(errors="replace").strip().splitlines()[-3:]
        return ChildFailed(f"{ending}: {' '.join(last)}" if last else ending)
