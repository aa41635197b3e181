"""gate ci"""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from gate.cli import options
from gate.errors import GateError

if TYPE_CHECKING:
    from gate.decision.result import Run
    from gate.github.job import Job
    from gate.pipeline.setup import Change, Inputs


@click.command("ci")
@options.inputs
@options.out
@click.option(
    "--pr", type=click.IntRange(1), metavar="N", help="In a manual run: comment on this PR."
)
@click.option("--shards", type=options.FOLDER, help="Merge the shards under this folder.")
@click.option("--abandon", metavar="REASON", help="Judge nothing; replace the verdict with this.")
def command(
    out: Path, pr: int | None, shards: Path | None, abandon: str | None, **given: Any
) -> None:
    """Run the gate in GitHub Actions, and publish the result.

    Writes the pull request's comment, the commit status, the job summary, annotations and the
    step's outputs, from the standard GITHUB_* variables and GITHUB_TOKEN.
    """
    import os

    from gate.cli.main import describe
    from gate.contract.load import locate
    from gate.github.base import change_of
    from gate.github.job import Job
    from gate.github.naming import gate_name
    from gate.github.publish import Publisher
    from gate.judge.providers.keys import MissingKey
    from gate.pipeline.setup import Inputs
    from gate.report.bundle import clear_reports

    inputs, job = Inputs(**given), Job(os.environ)
    if not job.repository:
        click.echo("This is not GitHub Actions, so nothing is posted. Use `gate run`.", err=True)
    tree, config = locate(inputs.config)
    publisher = Publisher(job, gate_name(config, tree), pr)
    try:
        clear_reports(out)
        if change := change_of(job, tree.root, remove_stale_label=True):
            # The base's name, so that a change which renames the gate keeps its comment.
            publisher = Publisher(job, gate_name(config, change.base, tree), None)
            if pr:
                raise GateError(
                    "`--pr` is for manual runs. This event names its own, so remove it."
                )
        publisher.begin()
        if abandon:
            raise GateError(abandon)
        run = _run(job, inputs, out, change, shards)
    except KeyboardInterrupt as interrupt:
        job.api.hurry()
        publisher.error("The run was interrupted before it had a verdict. Run it again.", interrupt)
        raise
    except Exception as error:
        if (abandon or isinstance(error, MissingKey)) and job.without_secrets:
            publisher.not_evaluated()
        else:
            publisher.error(describe(error), error)
        raise
    publisher.verdict(run)
    raise click.exceptions.Exit(run.result.exit_code)


def _run(
    job: "Job", inputs: "Inputs", out: Path, change: "Change | None", shards: Path | None
) -> "Run":
    from dataclasses import replace
    from tempfile import TemporaryDirectory

    from gate.cli.steps import merge_and_report, run_and_report
    from gate.contract.load import locate
    from gate.github.candidate import fetch_candidate
    from gate.github.runner import annotate

    if job.is_release and not (inputs.baseline or inputs.baseline_ref):
        annotate(
            "warning",
            "A release should name the last release's baseline, with `baseline-ref` or "
            "`baseline`. Otherwise small drops can add up unseen.",
        )
    with TemporaryDirectory() as folder:
        if change and change.head and not inputs.candidate:
            candidate = fetch_candidate(job, change.head, locate(inputs.config)[1], Path(folder))
            inputs = replace(inputs, candidate=candidate)
        if shards:
            return merge_and_report(inputs, out, change, [shards])
        return run_and_report(inputs, out, change)
