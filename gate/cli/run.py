"""gate run"""

import re
from pathlib import Path
from typing import Any

import click

from gate.cli import options


def _shard(_context: object, _parameter: object, value: str | None) -> tuple[int, int] | None:
    if value is None:
        return None
    parts = re.fullmatch(r"(\d{1,4})/(\d{1,4})", value)
    if not parts or not 1 <= int(parts[1]) <= int(parts[2]):
        raise click.BadParameter("write it as I/N, counting from 1, such as 2/4.")
    return int(parts[1]), int(parts[2])


@click.command("run")
@options.inputs
@options.out
@click.option("--exhaustive", is_flag=True, help="Judge every case, for all the regressions.")
@click.option("--shard", metavar="I/N", callback=_shard, help="Judge one part, for `gate merge`.")
@click.option("--batch", is_flag=True, help="Judge every case at half price, within a day.")
@click.option(
    "--wait",
    type=click.FloatRange(0),
    metavar="MINUTES",
    help="With --batch: how long to wait before leaving it to a later run.  [default: 60]",
)
def command(
    out: Path,
    exhaustive: bool,
    shard: tuple[int, int] | None,
    batch: bool,
    wait: float | None,
    **given: Any,
) -> None:
    """Judge the candidate against the baseline."""
    import os

    from gate.cli.steps import run_and_report, shard_and_report
    from gate.contract.load import locate
    from gate.decision.result import EXIT_CODES
    from gate.github.change import change_under_test
    from gate.pipeline.run import BatchPending
    from gate.pipeline.setup import Inputs
    from gate.text import log_safe

    if wait is not None and not batch:
        raise click.UsageError("--wait goes with --batch.")
    inputs, minutes = Inputs(**given), (60 if wait is None else wait) if batch else None
    change = change_under_test(os.environ, locate(inputs.config)[0].root)
    try:
        if shard:
            raise click.exceptions.Exit(shard_and_report(inputs, out, change, shard, minutes))
        run = run_and_report(inputs, out, change, exhaustive=exhaustive, batch_minutes=minutes)
    except BatchPending as pending:
        click.echo(log_safe(str(pending)))
        raise click.exceptions.Exit(EXIT_CODES["inconclusive"]) from None
    raise click.exceptions.Exit(run.result.exit_code)
