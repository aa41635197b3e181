"""A system that is a program: one process a case."""

import asyncio
from collections.abc import Sequence
from pathlib import Path

from gate.contract.system import SystemSettings
from gate.generate.process import Child
from gate.generate.system import CaseFailed, System, encode, read_reply, request_for, too_slow
from gate.inputs.records import Case, Output


def command_system(command: Sequence[str], settings: SystemSettings, folder: Path) -> System:
    async def answer(case: Case) -> Output:
        child = await Child.start(command, folder)
        try:
            child.stdin.write(encode(request_for(case)) + b"\n")
            await asyncio.wait_for(child.finish(), settings.timeout_seconds)
            return read_reply(child.stdout.decode("utf-8-sig").rstrip("\r\n"), settings)
        except TimeoutError:
            raise too_slow(settings) from None
        except UnicodeDecodeError:
            raise CaseFailed("the output is not UTF-8") from None
        finally:
            await child.close()

    return System(answer)
