"""A system that is a Python function. It runs in worker processes, as only those can be stopped."""

import asyncio
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path

from gate.contract.system import SystemSettings
from gate.errors import GateError
from gate.generate.system import (
    CaseFailed,
    System,
    decode,
    encode,
    read_reply,
    request_for,
    too_slow,
)
from gate.inputs.records import Case, Json, Output
from gate.process import Child, ChildFailed

_WORKER = str(Path(__file__).with_name("worker.py"))
_IMPORT_SECONDS = 300
_EXIT_SECONDS = 2


@asynccontextmanager
async def function_system(
    target: str, settings: SystemSettings, folder: Path
) -> AsyncIterator[System]:
    command = [settings.interpreter or sys.executable, _WORKER, target]
    idle: list[Child] = []

    async def answer(case: Case) -> Output:
        worker = idle.pop() if idle else None
        if worker and not worker.running:
            await worker.close()
            worker = None
        worker = worker or await _start(command, folder)
        try:
            worker.stdin.write(encode(request_for(case)) + b"\n")
            line = await asyncio.wait_for(worker.read_line(), settings.timeout_seconds)
        except BaseException as error:
            await worker.close()
            raise too_slow(settings) if isinstance(error, TimeoutError) else error from None
        idle.append(worker)
        return read_reply(_returned(line), settings)

    try:
        yield System(answer)
    finally:
        await asyncio.gather(*map(_retire, idle))


async def _start(command: list[str], folder: Path) -> Child:
    worker = await Child.start(command, folder)
    try:
        _returned(await asyncio.wait_for(worker.read_line(), _IMPORT_SECONDS))
    except BaseException as error:
        await worker.close()
        if not isinstance(error, CaseFailed | ChildFailed | TimeoutError):
            raise
        cause = str(error) or f"the import took over {_IMPORT_SECONDS} s"
        raise GateError(
            f"The function cannot be loaded ({cause}). Check its name, and that `interpreter` "
            f"({command[0]}) has your dependencies."
        ) from None
    return worker


def _returned(line: bytes) -> Json:
    message = decode(line.decode())
    if "error" in message:
        raise CaseFailed(message["error"])
    return message["value"]


async def _retire(worker: Child) -> None:
    """A moment to flush its logs and traces, then the end."""
    with suppress(ChildFailed, TimeoutError):
        await asyncio.wait_for(worker.finish(), _EXIT_SECONDS)
    await worker.close()
