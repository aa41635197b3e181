"""gate canary"""

from pathlib import Path

import click

from gate.cli import options


@click.command("canary")
@options.config
@click.option(
    "--items",
    type=click.IntRange(20),
    default=60,
    show_default=True,
    help="How many to ask, for the winner and for each floor criterion.",
)
def command(config: Path, items: int) -> None:
    """Check that the judge has not drifted.

    Asks some calibration items afresh. Exits 4 if more verdicts changed than the judge's own noise
    explains.
    """
    import os

    from gate.calibration.canary import canary
    from gate.decision.result import EXIT_CODES
    from gate.judge.spend import dollars
    from gate.report.progress import progress
    from gate.text import count, log_safe

    with progress("Asking") as update:
        found = canary(config, os.environ, update, items)
    spent = f"{count(found.spend.calls, 'call')}, cost {dollars(found.spend.cost)}"
    heading = "The judge is steady" if found.steady else "The judge is not to be trusted"
    click.echo(log_safe("\n".join([f"{heading} ({spent}).", *found.lines])))
    raise click.exceptions.Exit(0 if found.steady else EXIT_CODES["untrusted"])
