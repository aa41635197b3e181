"""A system that is a program: one process a case."""

import asyncio
from collections.abc import Sequence
from pathlib import Path

from gate.contract.system import SystemSettings
from gate.generate.system import CaseFailed, System, encode, read_reply, request_for, too_slow
from gate.inputs.records import Case, Output
from gate.process import Child


def command_system(command: Sequence[str], settings: SystemSettings, folder: Path) -> System:
    async def answer(case: Case) -> Output:
        child = await Child.start(command, folder)
        try:
            async with asyncio.timeout(settings.timeout_seconds):
                reply = await child.exchange(encode(request_for(case)))
            return read_reply(reply.decode("utf-8-sig").rstrip("\r\n"), settings)
        except TimeoutError:
            raise too_slow(settings) from None
        except UnicodeDecodeError:
            raise CaseFailed("the output is not UTF-8") from None

    return System(answer)
