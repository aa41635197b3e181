"""Finding each case's baseline. A committed one is read from the base, never from the change."""

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from gate.contract.load import Contract, load_contract, locate
from gate.contract.tree import GitTree, Tree, git
from gate.decision.result import ContractChange
from gate.errors import GateError, InputError
from gate.files import Source
from gate.inputs.readers import read_cases, read_outputs
from gate.inputs.records import Case, Output
from gate.pipeline.changes import question, same_content
from gate.pipeline.registration import Registration
from gate.pipeline.setup import Change, Inputs
from gate.text import code, listing


@dataclass(frozen=True)
class Baseline:
    name: str
    outputs: dict[str, Output]  # by case id
    new: set[str] = field(default_factory=set)  # ids of cases that were added after it was made
    changes: list[ContractChange] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def commit_at(root: Path, ref: str, option: str) -> GitTree:
    tree = GitTree.find(root, ref)
    if tree is None:
        fix = f"Fetch it first, as in `git fetch --depth=1 origin {ref}`, or correct `{option}`."
        raise GateError(f"This clone has no commit {code(ref)}. {fix}")
    return tree


def find_baseline(
    inputs: Inputs, registration: Registration, change: Change | None, candidate: Path
) -> Baseline:
    work, _ = locate(inputs.config)
    own, cases = registration.own, registration.cases
    named = (
        inputs.baseline and Path(os.path.relpath(inputs.baseline.absolute(), work.root)).as_posix()
    )
    if inputs.baseline_ref:
        tree, then = commit_at(work.root, inputs.baseline_ref, "--baseline-ref"), own
        with suppress(InputError):  # files may have moved since, or the gate be newer than the ref
            then = load_contract(tree, own.config, own.home)
        path = named or then.path(then.policy.baseline)
        if source := tree.file(path):
            return _committed(source, tree, then, cases)
        fix = "Commit it before tagging, or generate it and pass `--baseline`."
        raise InputError(path, f"is not in {code(inputs.baseline_ref)}. {fix}")

    own_path = named or own.path(own.policy.baseline)
    old = registration.old or own
    if change and (source := change.base.file(named or old.path(old.policy.baseline))):
        ours = own.tree.file(own_path)
        refreshed = ours if ours and not same_content(source, ours) else None
        trusted = refreshed if registration.state.source != "base" else None
        baseline = _committed(source, change.base, old, cases, trusted)
        if refreshed:
            description = f"Refreshed {code(own_path)}. It counts for later changes."
            baseline.changes.append(ContractChange(description=description, free=True))
        if lacking := baseline.new and baseline.new - read_outputs(refreshed or source).keys():
            baseline.warnings.append(
                f"The added cases {listing(sorted(lacking))} have no baseline row. Add their "
                f"outputs to {code(own_path)}, or later changes will find them unpaired."
            )
        return baseline

    path = named or registration.contract.path(registration.contract.policy.baseline)
    if (work.root / path).resolve() == candidate.resolve():
        raise InputError(path, "is both the candidate and the baseline. Name two files.")
    source = Source.of(work.root / path, os.path.relpath(work.root / path))
    baseline = Baseline(source.name, read_outputs(source))
    if registration.old and git(work.root, "ls-files", "--", f":(literal){path}"):
        description = f"Committed {code(path)}, a baseline that the base does not have."
        baseline.changes.append(ContractChange(description=description, free=False))
    return baseline


def _committed(
    source: Source, tree: Tree, then: Contract, cases: Sequence[Case], own: Source | None = None
) -> Baseline:
    """A row of `source` serves only the question that it answered. `own` may fill the gaps."""
    rows, own_rows = read_outputs(source), read_outputs(own) if own else {}
    cases_then = tree.file(then.path(then.policy.cases))
    before = {case.id: case for case in (read_cases(cases_then) if cases_then else cases)}
    moved = [case for case in cases if before.get(case.id) != case]
    by_question = {question(case): case.id for case in before.values()} if moved else {}
    outputs, new = {case.id: rows[case.id] for case in cases if case.id in rows}, set()
    for case in moved:
        asked, known = question(case), before.get(case.id)
        if known and question(known) == asked:
            continue
        stale = outputs.pop(case.id, None)
        if by_question.get(asked) in rows:  # only its id changed
            outputs[case.id] = rows[by_question[asked]]
        elif own_rows.get(case.id) not in (None, stale if known else None):
            outputs[case.id] = own_rows[case.id]
        elif known is None:
            new.add(case.id)
    for name, row in own_rows.items():
        if name in before and (name not in rows or rows[name].error is not None):
            outputs[name] = row
    return Baseline(source.name, outputs, new)
