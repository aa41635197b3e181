"""`gate label`: people's votes, for calibration and for a run's doubtful cases."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from gate.cli import options
from gate.cli.options import Command
from gate.text import count, log_safe

if TYPE_CHECKING:
    from gate.inputs.records import LabelSource
    from gate.labelling.tasks import Job
    from gate.labelling.workspace import Workspace

_out = click.option(
    "--out", type=options.FOLDER, default="gate-out", show_default=True, help="The run's folder."
)
_annotator = click.option(
    "--as", "annotator", metavar="NAME", help="Who is voting. By default, git's user.name."
)
_source = click.option(
    "--source",
    type=click.Choice(["human", "model", "synthetic"]),
    default="human",
    show_default=True,
    help="What is voting. A model or a script must say so.",
)
_everything = click.option(
    "--all", "everything", is_flag=True, help="Also offer the items that need no more votes."
)


def _files(command: Command) -> Command:
    return options.config(_out(command))


def _page(command: Command) -> Command:
    port = click.option("--port", type=click.IntRange(0, 65535), default=0, help="By default, any.")
    browser = click.option("--browser/--no-browser", default=True, help="Open the page at once.")
    return _files(_annotator(port(browser(command))))


def _say(*lines: str) -> None:
    for line in lines:
        click.echo(log_safe(line))


def _workspace(config: Path, out: Path) -> "Workspace":
    from gate.labelling.workspace import Workspace

    return Workspace(config, out)


def _start(
    kind: str, config: Path, out: Path, annotator: str | None, source: "LabelSource"
) -> "Job":
    """A team's first labelling draws its own sample."""
    from gate.labelling.jobs import open_job
    from gate.labelling.sample import sample

    workspace = _workspace(config, out)
    job = open_job(workspace, kind, annotator, source)
    if kind == "labelling" and not workspace.items.records():
        _say(*sample(workspace))
    return job


def _work(
    kind: str,
    port: int,
    browser: bool,
    everything: bool = False,
    source: "LabelSource" = "human",
    **who_and_where: Any,
) -> None:
    from gate.labelling.jobs import after, serve
    from gate.labelling.tasks import queue

    job = _start(kind, source=source, **who_and_where)
    if kind != "review" and source not in job.workspace.settings.label_sources:
        _say(f"Your votes count only once `calibration.label_sources` lists `{source}`.")
    if tasks := queue(job, everything=everything):
        serve(job, tasks, port, browser, _say)
    else:
        _say(f"No item needs your {kind}.")
    _say(after(job))


@click.group("label", invoke_without_command=True)
@_page
@_source
@_everything
@click.pass_context
def command(context: click.Context, /, **given: Any) -> None:
    """Label outputs blind in a local page, to calibrate the judge.

    With no calibration items yet, it first draws a sample from the last run.
    """
    if (name := context.invoked_subcommand) is None:
        _work("labelling", **given)
        return
    # `gate label -c FILE status` means the same as `gate label status -c FILE`.
    typed = [key for key in given if context.get_parameter_source(key) != ParameterSource.DEFAULT]
    context.default_map = {name: {key: given[key] for key in typed}}


@command.command("sample")
@_files
@click.option("--pairs", type=click.IntRange(0), help="How many pairs to add.")
@click.option("--singles", type=click.IntRange(0), help="How many single outputs to add.")
@click.option("--seed", type=int, default=0, show_default=True, help="Decides the draw.")
def sample_command(config: Path, out: Path, **draw: Any) -> None:
    """Add a random sample of a run to the calibration items.

    By default, enough to reach calibration.min_items with a fifth to spare.
    """
    from gate.labelling.sample import sample
    from gate.labelling.status import next_step

    workspace = _workspace(config, out)
    _say(*sample(workspace, **draw), next_step(workspace))


@command.command("adjudicate")
@_page
@_source
def adjudicate_command(**given: Any) -> None:
    """Settle the items on which the annotators differ."""
    _work("adjudication", **given)


@command.command("review")
@_page
@_everything
def review_command(**given: Any) -> None:
    """Rule on a run's doubtful cases. Rulings override the judge, and are not gold."""
    _work("review", **given)


@command.command("status")
@_files
def status_command(config: Path, out: Path) -> None:
    """Show who has labelled what, what is split and what is still needed."""
    from gate.labelling.status import status

    _say(*status(_workspace(config, out)))


@command.command("export")
@click.argument("sheet", type=options.FILE)
@_files
@_annotator
@click.option(
    "--for",
    "kind",
    type=click.Choice(["labelling", "adjudication", "review"]),
    default="labelling",
    show_default=True,
    help="Which items go out.",
)
@_everything
def export_command(sheet: Path, everything: bool, **given: Any) -> None:
    """Write one person's open items to a blind .xlsx or .csv SHEET."""
    import shlex

    from gate.labelling.jobs import after
    from gate.labelling.sheet import write_sheet
    from gate.labelling.tasks import queue

    job = _start(source="human", **given)
    tasks = [task for task in queue(job, everything=everything) if task.is_open]
    if not tasks:
        _say(f"No item needs {job.annotator}'s {job.title}, so no sheet was written.", after(job))
        return
    write_sheet(job, tasks, sheet)
    back = job.workspace.command(f"label import {shlex.quote(str(sheet))}")
    _say(f"Wrote {count(len(tasks), 'item')} for {job.annotator} to {sheet}.")
    _say(f"Next: have its `vote` columns filled in, then {back}.")


@command.command("import")
@click.argument("sheet", type=options.FILE)
@_files
@_source
@click.option("--overwrite", is_flag=True, help="Let the sheet change votes that are saved.")
def import_command(
    sheet: Path, config: Path, out: Path, source: "LabelSource", overwrite: bool
) -> None:
    """Save the votes in a filled-in SHEET: all of them, or none."""
    from gate.labelling.jobs import after
    from gate.labelling.sheet_votes import import_sheet

    job, outcome = import_sheet(_workspace(config, out), sheet, source, overwrite=overwrite)
    _say(outcome, after(job))
