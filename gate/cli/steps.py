"""What `run`, `ci` and `merge` have in common: produce a run, then write and print it."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import click

from gate.cli.main import describe
from gate.contract.load import locate
from gate.decision.result import Run
from gate.errors import GateError
from gate.github.naming import gate_name
from gate.pipeline.prepare import prepare
from gate.pipeline.run import How, run_gate
from gate.pipeline.setup import Change, Inputs
from gate.report.bundle import clear_reports, write_error, write_reports
from gate.report.progress import progress
from gate.report.terminal import print_run
from gate.text import count, log_safe


def run_and_report(
    inputs: Inputs,
    out: Path,
    change: Change | None,
    *,
    exhaustive: bool = False,
    batch_minutes: float | None = None,
) -> Run:
    with _fresh(inputs, out), progress("Judging") as update:
        run = run_gate(
            prepare(inputs, change), How(os.environ, update, _notify, exhaustive, batch_minutes)
        )
    return _report(run, out)


def shard_and_report(
    inputs: Inputs,
    out: Path,
    change: Change | None,
    shard: tuple[int, int],
    batch_minutes: float | None,
) -> int:
    from gate.pipeline.shards import SHARD, run_shard

    (out / SHARD).unlink(missing_ok=True)
    with _fresh(inputs, out), progress("Judging") as update:
        how = How(os.environ, update, _notify, True, batch_minutes)
        done = run_shard(prepare(inputs, change), how, *shard, out)
    if isinstance(done, Run):
        return _report(done, out).result.exit_code
    made = f"Wrote {count(len(done.judgments), 'judgment')} to {out / SHARD}."
    click.echo(log_safe(f"{made} This is no verdict: `gate merge` gives that."))
    return 0


def merge_and_report(
    inputs: Inputs, out: Path, change: Change | None, shards: Sequence[Path]
) -> Run:
    from gate.pipeline.shards import merge

    with _fresh(inputs, out):
        run = merge(prepare(inputs, change), shards)
    return _report(run, out)


@contextmanager
def _fresh(inputs: Inputs, out: Path) -> Iterator[None]:
    """No file of an earlier run may outlive this one, however it ends."""
    out.mkdir(parents=True, exist_ok=True)
    clear_reports(out)
    try:
        yield
    except Exception as error:
        with suppress(GateError):
            tree, config = locate(inputs.config)
            write_error(out, gate_name(config, tree), describe(error))
        raise


def _report(run: Run, out: Path) -> Run:
    write_reports(run, out)
    print_run(run, out)
    return run


def _notify(message: str) -> None:
    click.echo(log_safe(f"Warning: {message}"), err=True)
