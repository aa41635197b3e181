"""gate calibrate"""

from pathlib import Path

import click

from gate.cli import options


@click.command("calibrate")
@options.config
@click.option(
    "--split",
    type=click.Choice(["test", "dev"]),
    default="test",
    show_default=True,
    help="`dev` is 30% of the gold, for tuning the rubric. It never earns trust, and its items "
    "no longer count toward trust.",
)
def command(config: Path, split: str) -> None:
    """Measure the judge against people's labels.

    Adds a report to the reports folder. Exits 0 if the judge is trusted, and 4 if not.
    """
    import os

    from gate.calibration.calibrate import calibrate
    from gate.decision.result import EXIT_CODES
    from gate.errors import JudgeChanged
    from gate.report.calibration import write_calibration_pages
    from gate.report.progress import progress
    from gate.report.terminal import print_calibration
    from gate.text import log_safe

    try:
        with progress("Calibrating") as update:
            done = calibrate(config, os.environ, update, dev=split == "dev")
    except JudgeChanged as error:
        click.echo(log_safe(f"Not trusted, and no report was added. {error}"))
        raise click.exceptions.Exit(EXIT_CODES["untrusted"]) from None
    write_calibration_pages(done.report, done.items, done.path)
    print_calibration(done.report, Path(os.path.relpath(done.path)))
    raise click.exceptions.Exit(0 if done.report.trusted else EXIT_CODES["untrusted"])
