"""The `gate` command."""

import gc
import importlib
import sys
from typing import NoReturn

import click

from gate import __version__
from gate.errors import GateError
from gate.text import log_safe

# In the order in which a team meets them. Each is `command` in the module of its name.
COMMANDS = (
    "init", "import", "generate", "plan", "run", "ci", "label", "calibrate", "canary", "merge",
)  # fmt: skip


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module = "import_" if cmd_name == "import" else cmd_name
        command: click.Command = importlib.import_module(f"gate.cli.{module}").command
        return command


@click.group("gate", cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, message="%(version)s")
def cli() -> None:
    """Decide whether a change to an LLM product may ship.

    Exit codes: 0 pass, 1 fail, 2 bad usage or input, 3 inconclusive, 4 untrusted judge.
    """


def describe(error: Exception) -> str:
    """The one message that a user sees for an error."""
    if isinstance(error, GateError):
        return str(error)
    if isinstance(error, OSError):
        return f"{error.filename or 'The system'}: {error.strerror or error}."
    import traceback

    # The error's own text could quote a key, so only its place is shown.
    frame = traceback.extract_tb(error.__traceback__)[-1]
    return (
        f"A fault in the gate itself: {type(error).__name__} at {frame.filename}:{frame.lineno}. "
        "Please report it; `python -X dev -m gate` shows the details."
    )


def main() -> NoReturn:
    """Only a verdict of `fail` may exit 1, so every other ending is mapped here."""
    # Almost all that a command allocates lives to its end, so collecting often only costs time.
    gc.set_threshold(50_000, 20, 100)
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="replace")  # type: ignore[union-attr]
    try:
        with cli.make_context("gate", sys.argv[1:]) as context:
            cli.invoke(context)
    except click.exceptions.Exit as done:
        sys.exit(done.exit_code)
    except click.ClickException as error:
        error.show()
        sys.exit(2)
    except (click.Abort, KeyboardInterrupt):
        click.echo("Interrupted. What was finished is kept for the next run.", err=True)
        sys.exit(130)
    except Exception as error:
        if sys.flags.dev_mode and not isinstance(error, GateError):
            sys.excepthook(type(error), error, error.__traceback__)
        click.echo(log_safe(f"Error: {describe(error)}"), err=True)
        sys.exit(2)
    sys.exit(0)
