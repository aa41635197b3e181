"""Working out every file first, then writing those that do not exist."""

import json
import os
import re
import shlex
from dataclasses import dataclass, field
from pathlib import Path

from gate.contract.documents import read_document
from gate.contract.load import builtin_rubrics, load_policy, locate
from gate.contract.policy import Policy
from gate.contract.rubric import Rubric
from gate.contract.tree import git, repository_root
from gate.errors import GateError, InputError
from gate.files import Source, write_text
from gate.inputs.readers import read_cases
from gate.inputs.records import Json
from gate.inputs.writers import json_line
from gate.scaffold import cases as suite
from gate.scaffold import workflow
from gate.scaffold.policy import (
    SCHEMA,
    Layout,
    judge_section,
    render_policy,
    suite_size,
    supported_minimum,
)
from gate.text import code, count, listing


@dataclass(frozen=True)
class Choices:
    """What shapes a new policy. Whatever is left out gets a default."""

    name: str | None = None
    cases: Path | None = None
    baseline: Path | None = None
    candidate: Path | None = None
    rubric: str | None = None
    judge: dict[str, str] = field(default_factory=dict)
    system: dict[str, Json] = field(default_factory=dict)


@dataclass
class Plan:
    files: dict[Path, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


def refuse_nesting(config: Path) -> None:
    """Someone who is only in the wrong folder must not get a second gate and its workflows."""
    here = config.parent.resolve()
    root = repository_root(here)
    for folder in here.parents:
        if folder.is_relative_to(root) and (found := folder / config.name).is_file():
            raise GateError(
                f"{os.path.relpath(found)} exists, so run the gate from its folder. "
                f"To start a second gate here, add `-c {config}`."
            )


def initialise(
    config: Path, choices: Choices, workflows: tuple[str, ...], home: str | None
) -> list[str]:
    """Write what is missing, and return the lines that say what was done and what comes next."""
    plan = Plan()
    if config.exists():
        policy = load_policy(*locate(config))
        if choices != Choices():
            plan.notes.append(f"{config} exists, so the flags that would shape it were not used.")
    else:
        policy = _new_policy(config, choices, plan)
    plan.files[config.with_name(SCHEMA)] = json.dumps(Policy.model_json_schema(), indent=2) + "\n"
    _ignore(config, policy, plan)
    _add_workflows(config, policy, workflows, home, plan)
    steps, lines = _next_steps(config, policy, plan), []
    # The policy goes last: once it exists, a second attempt would take the rest as done.
    for path, text in sorted(plan.files.items(), key=lambda file: file[0] == config):
        if os.path.lexists(path):
            lines.append(f"  kept     {os.path.relpath(path)}")
        else:
            write_text(path, text)
            lines.append(f"  created  {os.path.relpath(path)}")
    notes = [line for note in plan.notes for line in ("", note)]
    return [*lines, *notes, "", "Next:", *(f"  {step}" for step in steps)]


def _new_policy(config: Path, choices: Choices, plan: Plan) -> Policy:
    folder = config.parent
    path = choices.cases or _only(suite.find_cases(folder))
    starter = path is None
    path = path or folder / "evals" / "cases.jsonl"
    layout = Layout(
        config,
        path,
        choices.baseline or suite.table_beside(path, "baseline"),
        choices.candidate or suite.table_beside(path, "candidate"),
        path.with_name("rubric.yml"),
    )
    if starter:
        _add_starter(layout, not choices.system, plan)
    cases = read_cases(_source(path, plan))
    retrieves = not starter and all(case.context is not None for case in cases)
    shipped, chosen = (
        builtin_rubrics(),
        choices.rubric or ("grounded" if retrieves else "assistant"),
    )
    if chosen not in shipped:
        raise GateError(f"There is no rubric {code(chosen)}. Use one of {listing(shipped, 10)}.")
    plan.files[layout.rubric] = shipped[chosen].read_text(encoding="utf-8")
    rubric = read_document(_source(layout.rubric, plan), Rubric)

    name = choices.name or re.sub(r"\W+", "-", folder.resolve().name).strip("-")[:64] or "gate"
    size = suite_size(cases)
    text = render_policy(name, layout, size, rubric, judge_section(choices.judge), choices.system)
    try:
        policy = read_document(Source.holding("flags", text.encode(errors="replace")), Policy)
    except InputError as error:
        raise GateError(f"Nothing was written: {str(error).partition(': ')[2]}") from None
    plan.files[config] = text
    minimum = f"`min_win_rate` is {policy.pairwise.min_win_rate}"
    if supported_minimum(size) is None:
        plan.notes.append(
            f"{minimum}, which is loose: a suite of {count(size, 'case')} is too small to support "
            "a useful one. Add cases, then see `gate plan`."
        )
    else:
        plan.notes.append(f"{minimum}, the tightest that {count(size, 'case')} can support.")
    extra = dict.fromkeys(column for case in cases for column in case.extra or ())
    if extra and all(case.reference is None for case in cases):
        plan.notes.append(
            f"Your system gets these columns, and the judge does not: {listing(extra)}. "
            "If one holds the expected answer, rename it to `reference`."
        )
    if not policy.system:
        plan.notes.append(
            f"No system is named, so keep {layout.candidate} current yourself: commit it with each "
            "change, or write it in the workflow."
        )
    plan.notes.append(
        "The gate starts in advisory mode and blocks nothing. To make it gate, run `gate label` "
        "and `gate calibrate`, then remove `mode: advisory`."
    )
    return policy


def _only(found: list[Path]) -> Path | None:
    if len(found) > 1:
        raise GateError(f"Several files may be the cases: {listing(found)}. Pick with `--cases`.")
    return found[0] if found else None


def _source(path: Path, plan: Plan) -> Source:
    """The file as it will be."""
    if path in plan.files and not path.exists():
        return Source.holding(str(path), plan.files[path].encode())
    return Source.of(path)


def _add_starter(layout: Layout, with_outputs: bool, plan: Plan) -> None:
    tables: dict[Path, list[dict[str, Json]]] = {layout.cases: suite.STARTER_CASES}
    sides = {layout.baseline: suite.STARTER_BASELINE, layout.candidate: suite.STARTER_CANDIDATE}
    if with_outputs and all(path.suffix == ".jsonl" and not path.exists() for path in sides):
        tables |= sides
    for path, rows in tables.items():
        plan.files[path] = b"".join(map(json_line, rows)).decode()
    plan.notes.append(
        f"No cases file was found, so {layout.cases} holds made-up ones. Replace them with yours, "
        f"or name your file under `cases` in {layout.config}."
    )


def _ignore(config: Path, policy: Policy, plan: Plan) -> None:
    entries = [".gate/", "gate-out/"]
    if policy.system and not policy.candidate.startswith(".."):
        entries.append(f"/{policy.candidate}")
    path = config.with_name(".gitignore")
    if not path.exists():
        entries += ["__pycache__/"] if policy.system and policy.system.python else []
        plan.files[path] = "".join(f"{entry}\n" for entry in entries)
    elif missing := [e for e in entries if not git(path.parent, "check-ignore", e.lstrip("/"))]:
        plan.notes.append(f"Add to {path}: {listing(missing)}.")


def _add_workflows(
    config: Path, policy: Policy, stems: tuple[str, ...], home: str | None, plan: Plan
) -> None:
    tree, place = locate(config)
    home = home or workflow.installed_from() or workflow.NO_HOME
    if not re.fullmatch(r"[\w.-]+/[\w.-]+", home):
        raise GateError(f"`--action-repository` is {code(home)}. Write it as `OWNER/NAME`.")
    files = dict(workflow.fitted(stem, policy, place, home) for stem in stems)
    folder = tree.root / ".github" / "workflows"
    plan.files |= {folder / name: text for name, text in files.items()}
    if all((folder / name).exists() for name in files):
        return
    if home == workflow.NO_HOME:
        plan.notes.append(
            "The workflows cannot run yet: replace OWNER in them with the GitHub account that "
            "hosts pairwise-gate. `--action-repository OWNER/NAME` fills it in on new files."
        )
    if keys := dict.fromkeys(workflow.judge_keys(policy) + workflow.system_keys(policy)):
        plan.notes.append(f"Add to the repository's Actions secrets: {listing(keys, 10)}.")


def _next_steps(config: Path, policy: Policy, plan: Plan) -> list[str]:
    def is_missing(named: str) -> bool:
        path = (config.parent / named).resolve()
        return not path.exists() and path not in map(Path.resolve, plan.files)

    flag = "" if config == Path("gate.yml") else f" -c {shlex.quote(str(config))}"
    steps = [f"export {key}=..." for key in workflow.judge_keys(policy) if key not in os.environ]
    generate = f"gate generate{flag}" + ("" if policy.system else " --command 'YOUR PROGRAM'")
    if is_missing(policy.baseline):
        steps.append(f"{generate} --baseline")
    if policy.system or is_missing(policy.candidate):
        steps.append(generate)
    return [*steps, f"gate run{flag}"]
