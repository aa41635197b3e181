"""Options that several commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import click

Command = TypeVar("Command", bound=Callable[..., object])
FILE = click.Path(dir_okay=False, path_type=Path)
FOLDER = click.Path(file_okay=False, path_type=Path)

config = click.option(
    "-c", "--config", type=FILE, default="gate.yml", show_default=True, help="The policy."
)
out = click.option(
    "--out", type=FOLDER, default="gate-out", show_default=True, help="Where the reports go."
)


def inputs(command: Command) -> Command:
    """The options that fill `gate.pipeline.setup.Inputs`."""
    for option in (
        click.option(
            "--accept-contract",
            is_flag=True,
            help="With --contract-ref: judge by the work tree's contract, as the PR label does.",
        ),
        click.option("--contract-ref", metavar="REF", help="Read the contract from this commit."),
        click.option("--baseline-ref", metavar="REF", help="Read the baseline from this commit."),
        click.option("--baseline", type=FILE, help="The baseline, in place of the policy's."),
        click.option("--candidate", type=FILE, help="The candidate, in place of the policy's."),
        config,
    ):
        command = option(command)
    return command
