"""`gate generate`."""

import os
from pathlib import Path
from typing import Any

import click

from gate.cli import options
from gate.text import code, count, log_safe

_SHOWN_ERRORS = 5
_TEMPLATE = click.Path(exists=True, dir_okay=False, resolve_path=True)


@click.command("generate")
@options.config
@click.option("--cases", type=options.FILE, help="The cases, in place of the policy's.")
@click.option("--out", type=options.FILE, help="The file to write, in place of the candidate.")
@click.option("--baseline", is_flag=True, help="Write the policy's baseline file.")
@click.option("--command", metavar="'PROGRAM ARGS'", help="A program that reads a case as JSON.")
@click.option("--python", metavar="MODULE:NAME", help="A function that takes a case.")
@click.option("--url", metavar="URL", help="An endpoint that takes a case by POST.")
@click.option("--provider", metavar="NAME", help="The provider of a model to ask.")
@click.option("--model", metavar="NAME", help="A model to ask.")
@click.option("--base-url", metavar="URL", help="The model's server.")
@click.option("--api-key-env", metavar="NAME", help="The variable that holds the system's key.")
@click.option("--prompt", type=_TEMPLATE, help="The template of the model's user message.")
@click.option("--system-prompt", type=_TEMPLATE, help="The template of its system message.")
@click.option("--output-at", "output", metavar="PATH", help="Where a JSON reply holds the output.")
@click.option("--trace-at", "trace", metavar="PATH", help="Where a JSON reply holds the trace.")
@click.option("--concurrency", type=int, help="The most cases in flight.")
@click.option("--timeout", "timeout_seconds", type=float, help="Seconds for one case.")
@click.option(
    "--workdir",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="Where the system runs, such as another work tree. By default, beside the policy.",
)
@click.option(
    "--resume/--fresh",
    default=None,
    help="Continue an interrupted run, or start over. Only an endpoint needs `--resume`.",
)
@click.pass_context
def command(
    context: click.Context,
    /,
    config: Path,
    cases: Path | None,
    out: Path | None,
    baseline: bool,
    workdir: Path | None,
    resume: bool | None,
    **system: Any,
) -> None:
    """Run your system over the cases and save its outputs.

    Flags override the policy's `system` section. With `--cases` and `--out`, no policy is needed.
    """
    from gate.generate.job import make_job
    from gate.generate.run import generate

    flags = {key: value for key, value in system.items() if value is not None}
    for section, keys in (("http", ["url"]), ("model", ["provider", "model", "base_url"])):
        if given := {key: flags.pop(key) for key in keys if key in flags}:
            flags[section] = given
    named = context.get_parameter_source("config") is not click.core.ParameterSource.DEFAULT
    policy = config if named or config.exists() else None
    job = make_job(policy, flags, cases=cases, out=out, baseline=baseline, workdir=workdir)

    outcome = generate(job, os.environ, resume, lambda line: click.echo(log_safe(line), err=True))
    lines = [f"Wrote {count(outcome.cases, 'output')} to {job.target}."]
    if outcome.errors:
        lines.append(f"The system failed on {len(outcome.errors):,} of them:")
        shown = list(outcome.errors.items())[:_SHOWN_ERRORS]
        lines += [f"  {code(case)}: {error}" for case, error in shown]
    click.echo(log_safe("\n".join(lines)))
