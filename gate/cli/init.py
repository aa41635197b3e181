"""`gate init`."""

import sys
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from gate.cli import options
from gate.text import log_safe

_PROVIDERS = click.Choice(
    ["openai", "anthropic", "azure", "gemini", "bedrock", "ollama", "offline"]
)
_JUDGE = ("provider", "model", "base_url", "api_key_env")
_SYSTEM = ("command", "python", "url")


@click.command("init")
@options.config
@click.option("--name", help="Names the gate. By default, the folder's name.")
@click.option("--cases", type=options.FILE, help="Your cases. Looked for if left out.")
@click.option("--baseline", type=options.FILE, help="Where the baseline is, or will be.")
@click.option("--candidate", type=options.FILE, help="Where the outputs under test will be.")
@click.option("--rubric", metavar="NAME", help="assistant, grounded, agent or contract-risk-zh.")
@click.option("--provider", type=_PROVIDERS, help="The judge's provider. By default, openai.")
@click.option("--model", metavar="NAME", help="The judge's model.")
@click.option("--base-url", metavar="URL", help="The judge's server.")
@click.option("--api-key-env", metavar="NAME", help="The variable that holds the judge's key.")
@click.option("--command", metavar="'PROGRAM ARGS'", help="Your system, as a program.")
@click.option("--python", metavar="MODULE:NAME", help="Your system, as a function.")
@click.option("--url", metavar="URL", help="Your system, as an endpoint.")
@click.option("--workflows/--no-workflows", default=True, help="Write the GitHub workflows.")
@click.option("--forks", is_flag=True, help="Add the two workflows for forks and Dependabot.")
@click.option(
    "--action-repository",
    metavar="OWNER/NAME",
    help="Where the Action lives. By default, the GitHub repository that this was installed from.",
)
@click.option("-y", "--yes", is_flag=True, help="Ask nothing, and take the defaults.")
def command(
    config: Path,
    workflows: bool,
    forks: bool,
    action_repository: str | None,
    yes: bool,
    **flags: Any,
) -> None:
    """Write a policy, a rubric and the workflows. Overwrites nothing.

    On a terminal, it asks for what the flags leave open.
    """
    from gate.scaffold.project import Choices, initialise, refuse_nesting
    from gate.scaffold.workflow import FORKS, STANDARD

    named = click.get_current_context().get_parameter_source("config") != ParameterSource.DEFAULT
    if not named and not config.exists():
        refuse_nesting(config)
    given = {key: value for key, value in flags.items() if value is not None}
    if sys.stdin and sys.stdin.isatty() and not yes and not config.exists():
        _ask(given, config.parent)
    judge = {key: given.pop(key) for key in _JUDGE if key in given}
    system = {key: given.pop(key) for key in _SYSTEM if key in given}
    if "url" in system:
        system["http"] = {"url": system.pop("url")}
    stems = (STANDARD if workflows else ()) + (FORKS if forks else ())
    choices = Choices(**given, judge=judge, system=system)
    click.echo(log_safe("\n".join(initialise(config, choices, stems, action_repository))))


def _ask(given: dict[str, Any], folder: Path) -> None:
    from gate.contract.load import builtin_rubrics
    from gate.scaffold.cases import find_cases
    from gate.scaffold.policy import OWN_ADDRESS, default_model

    def ask(key: str, question: str, default: object, kind: Any = str) -> None:
        if key not in given:
            shown = bool(default)
            if answer := click.prompt(question, default, type=kind, show_default=shown):
                given[key] = answer

    found = find_cases(folder)
    ask("cases", "Your cases file" + ("" if found else " (none for a starter)"), str(*found[:1]))
    if "cases" in given:
        given["cases"] = Path(given["cases"])
    ask("rubric", "Rubric", "assistant", click.Choice(list(builtin_rubrics())))
    ask("provider", "The judge's provider", "openai", _PROVIDERS)
    if address := OWN_ADDRESS.get(given["provider"]):
        ask("base_url", f"Enter {address}", None)
    ask("model", "The judge's model", default_model(given))
    if not given.keys() & set(_SYSTEM):
        kinds = click.Choice([*_SYSTEM, "none"])
        kind = click.prompt("How should the gate run your system", "none", type=kinds)
        if kind != "none":
            examples = {"command": "node app.js", "python": "app:answer", "url": "https://..."}
            ask(kind, f"Your system (such as {examples[kind]})", None)
