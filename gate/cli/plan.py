"""gate plan"""

from pathlib import Path
from typing import Any

import click

from gate.cli import options


@click.command("plan")
@options.inputs
@click.option(
    "--out",
    type=options.FOLDER,
    default="gate-out",
    show_default=True,
    help="An earlier run, for its tie rate, disagreement rate and latency.",
)
@click.option("--json", "as_json", is_flag=True, help="Print the plan as JSON.")
def command(out: Path, as_json: bool, **given: Any) -> None:
    """Estimate a run's cost and power. Makes no request."""
    from gate.pipeline.plan import plan
    from gate.pipeline.setup import Inputs
    from gate.report.plan import render_plan
    from gate.text import log_safe

    made = plan(Inputs(**given), out)
    click.echo(log_safe(made.model_dump_json(indent=2) if as_json else render_plan(made)))
