"""Progress on standard error: a live line on a terminal, an occasional plain line elsewhere."""

import os
import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import monotonic

import click

from gate.text import count, log_safe, one_line

LIVE_SECONDS = 0.1
PLAIN_SECONDS = 10.0
BAR_WIDTH = 20


@contextmanager
def progress(title: str) -> Iterator[Callable[[int, int, int], None]]:
    """Yield `update(done, total, calls)`, which costs one clock reading unless a line is due."""
    live = sys.stderr.isatty() and os.environ.get("TERM") != "dumb"
    title = log_safe(one_line(title))
    started = due = monotonic()
    latest: tuple[int, int, int] | None = None
    shown = latest

    def line(done: int, total: int, calls: int) -> str:
        minutes, seconds = divmod(int(monotonic() - started), 60)
        return f"{done:,} of {total:,}, {count(calls, 'call')}, {minutes}:{seconds:02}"

    def update(done: int, total: int, calls: int) -> None:
        nonlocal latest, shown, due
        latest = (done, total, calls)
        if (now := monotonic()) < due:
            return
        due, shown = now + (LIVE_SECONDS if live else PLAIN_SECONDS), latest
        if live:
            bar = ("━" * (BAR_WIDTH * done // max(total, done, 1))).ljust(BAR_WIDTH, "─")
            # A line that wraps could not be drawn over.
            text = f"{title} {bar} {line(*latest)}"[: shutil.get_terminal_size().columns - 1]
            click.echo(f"\r{text}\x1b[K", err=True, nl=False)
        else:
            click.echo(f"{title}: {line(*latest)}", err=True)

    try:
        yield update
    finally:
        if latest and (live or latest != shown):
            erase = "\r\x1b[K" if live else ""
            click.echo(f"{erase}{title}: {line(*latest)}", err=True)
