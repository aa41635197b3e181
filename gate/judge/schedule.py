"""Running many judgments at once, while a decision reads them strictly in order."""

import asyncio
import signal
import sys
from collections.abc import Awaitable, Callable, Coroutine, Sequence
from typing import Any, TypeVar

T = TypeVar("T")


def run(main: Coroutine[Any, Any, T]) -> T:
    """`asyncio.run`, where every signal to stop ends things as tidily as Ctrl-C does."""

    async def stoppable() -> T:
        loop, task = asyncio.get_running_loop(), asyncio.current_task()
        for number, handler in handlers.items():
            if task and handler != signal.SIG_IGN:
                loop.add_signal_handler(number, task.cancel)
        return await main

    names = () if sys.platform == "win32" else (signal.SIGTERM, signal.SIGHUP)
    handlers = {number: signal.getsignal(number) for number in names}
    try:
        return asyncio.run(stoppable())
    except asyncio.CancelledError:
        raise KeyboardInterrupt from None
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)


async def together(jobs: Sequence[Coroutine[Any, Any, T]]) -> list[T]:
    """All the results. The first error cancels the rest and is raised as it is."""
    if len(jobs) < 2:
        return [await job for job in jobs]
    try:
        async with asyncio.TaskGroup() as group:
            tasks = [group.create_task(job) for job in jobs]
    except ExceptionGroup as errors:
        raise errors.exceptions[0] from None
    return [task.result() for task in tasks]


async def for_each(items: Sequence[T], work: Callable[[T], Awaitable[None]], workers: int) -> None:
    queue = iter(items)

    async def worker() -> None:
        for item in queue:
            await work(item)

    await together([worker() for _ in range(min(workers, len(items)))])


class _Settled(Exception):
    pass


async def until_settled(
    items: Sequence[T],
    work: Callable[[T], Awaitable[None]],
    settles: Callable[[T], bool],
    workers: int,
) -> None:
    """Work through `items`, handing each in its turn to `settles`, until that returns True.

    Work runs ahead of the reader by at most `workers` items or a tenth of those read, which bounds
    the calls made beyond the decision. Work that never waits (it is free, or cached) is read before
    the next item starts, so a rerun makes no call at all.
    """
    done: set[int] = set()
    started = read = 0
    moved = asyncio.Event()

    async def worker() -> None:
        nonlocal started, read
        while started < len(items):
            if started - read >= max(workers, read // 10):
                moved.clear()
                await moved.wait()
                continue
            index, started = started, started + 1
            await work(items[index])
            done.add(index)
            while read in done:
                done.remove(read)
                if settles(items[read]):
                    started = len(items)
                    raise _Settled
                read += 1
                moved.set()

    try:
        await together([worker() for _ in range(min(workers, len(items)))])
    except _Settled:
        return
