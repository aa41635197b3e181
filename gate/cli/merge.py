"""gate merge"""

from pathlib import Path
from typing import Any

import click

from gate.cli import options


@click.command("merge")
@click.argument("shards", nargs=-1, required=True, type=options.FOLDER)
@options.inputs
@options.out
def command(shards: tuple[Path, ...], out: Path, **given: Any) -> None:
    """Give the verdict of a run that was made in shards.

    SHARDS are the --out folders of `gate run --shard`, or one folder that holds them all. The merge
    makes no call and needs no key, but reads the same contract and outputs as the shards did.
    """
    import os

    from gate.cli.steps import merge_and_report
    from gate.contract.load import locate
    from gate.github.change import change_under_test
    from gate.pipeline.setup import Inputs

    inputs = Inputs(**given)
    change = change_under_test(os.environ, locate(inputs.config)[0].root)
    raise click.exceptions.Exit(merge_and_report(inputs, out, change, shards).result.exit_code)
