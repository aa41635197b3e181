"""Finding each case's baseline. A committed one is read from the base, never from the change."""

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from gate.contract.load import Contract, load_contract
from gate.contract.tree import GitTree, Tree, git
from gate.decision.decide import ACCEPT_LABEL
from gate.decision.result import ContractChange
from gate.digest import digest
from gate.errors import GateError, InputError
from gate.files import Source
from gate.inputs.readers import read_cases, read_outputs
from gate.inputs.records import Case, Output
from gate.pipeline.changes import same_content
from gate.pipeline.registration import Registration
from gate.pipeline.setup import Change, Inputs
from gate.text import code, listing

Outputs = Mapping[str, Output]


@dataclass(frozen=True)
class Baseline:
    name: str
    outputs: dict[str, Output]  # by case id
    new: set[str] = field(default_factory=set)  # ids of cases that were added after it was made
    changes: list[ContractChange] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def note(self, description: str, *, free: bool) -> "Baseline":
        self.changes.append(ContractChange(description=description, free=free))
        return self


def commit_at(root: Path, ref: str, option: str) -> GitTree:
    tree = GitTree.find(root, ref)
    if tree is None:
        fix = f"Get it with `git fetch` (in Actions, `fetch-depth: 0`), or correct `{option}`."
        raise GateError(f"This clone has no commit {code(ref)}. {fix}")
    return tree


def find_baseline(
    root: Path,
    inputs: Inputs,
    registration: Registration,
    change: Change | None,
    candidate: tuple[Path, Outputs],
) -> Baseline:
    named = _in_tree(root, inputs.baseline) if inputs.baseline else None
    if inputs.baseline_ref:
        return _of_release(root, inputs.baseline_ref, named, registration)
    old, contract = registration.old or registration.own, registration.contract
    if change and (source := change.base.file(named or old.path(old.policy.baseline))):
        return _of_base(source, change, named, registration, candidate[1])

    path = named or contract.path(contract.policy.baseline)
    if (root / path).resolve() == candidate[0].resolve():
        raise InputError(path, "is both the candidate and the baseline. Name two files.")
    if not (root / path).exists():
        fix = "Write what ships today there, as `gate generate --baseline` does, and commit it."
        raise InputError(os.path.relpath(root / path), f"is missing. {fix}")
    committed = bool(change) and _is_tracked(root, path)
    source = Source.of(root / path, os.path.relpath(root / path))
    baseline = Baseline(source.name, read_outputs(source))
    if committed and registration.old:
        baseline.note(f"Committed {code(path)}, a baseline that the base lacks.", free=False)
    return baseline


def _of_release(root: Path, ref: str, named: str | None, registration: Registration) -> Baseline:
    tree, then = commit_at(root, ref, "--baseline-ref"), registration.own
    with suppress(InputError):  # files may have moved since, or the gate be newer than the ref
        then = load_contract(tree, then.config, then.home)
    path = named or then.path(then.policy.baseline)
    source = tree.file(path)
    if source is None:
        fix = "Commit it before tagging, or generate it and pass `--baseline`."
        raise InputError(path, f"is not in {code(ref)}. {fix}")
    rows = read_outputs(source)
    return _match(source.name, rows, _cases_in(tree, then, registration), registration.cases)


def _of_base(
    source: Source,
    change: Change,
    named: str | None,
    registration: Registration,
    candidate: Outputs,
) -> Baseline:
    own, cases = registration.own, registration.cases
    path, accepted = named or own.path(own.policy.baseline), registration.state.source != "base"
    ours = own.tree.file(path)
    # Read even if it does not count yet: once merged, a broken one would stop every later change.
    refreshed = read_outputs(ours) if ours and not same_content(source, ours) else None
    try:
        rows = read_outputs(source)
    except InputError as error:
        if not accepted or refreshed is None:
            fix = f"Mend it, and have a maintainer add the label `{ACCEPT_LABEL}`."
            raise GateError(f"The base's baseline cannot be read. {error} {fix}") from None
        return Baseline(path, refreshed).note("Replaced an unreadable baseline.", free=False)

    before = _cases_in(change.base, registration.old or own, registration)
    baseline = _match(source.name, rows, before, cases)
    if accepted and ours:
        _fill_gaps(baseline, rows, rows if refreshed is None else refreshed, cases, candidate)
    if ours is None:
        return baseline.note(f"Removed the baseline {code(path)}.", free=False)
    if refreshed is not None:
        baseline.note(f"Refreshed {code(path)}. It counts for later changes.", free=True)
    later = rows if refreshed is None else refreshed
    watched = (case.id for case in cases if case.id in baseline.new or case.id in rows)
    if lacking := [name for name in watched if name not in later]:
        baseline.warnings.append(
            f"Once this is merged, {listing(lacking)} will have no baseline row. Add their "
            f"outputs to {code(path)}, or later changes will find them unpaired."
        )
    return baseline


def _cases_in(tree: Tree, then: Contract, registration: Registration) -> Sequence[Case]:
    if registration.old_cases and then is registration.old:
        return registration.old_cases
    source = tree.file(then.path(then.policy.cases))
    return read_cases(source) if source else registration.cases


def _match(name: str, rows: Outputs, before: Sequence[Case], cases: Sequence[Case]) -> Baseline:
    """A row serves only the request that it answered, under whichever id that now goes."""
    known = {case.id: case for case in before}
    moved = [case for case in cases if not _same_request(known.get(case.id), case)]
    renamed = {digest(case.input, case.context): case for case in before} if moved else {}
    baseline = Baseline(name, {case.id: rows[case.id] for case in cases if case.id in rows})
    for case in moved:
        baseline.outputs.pop(case.id, None)
        twin = renamed.get(digest(case.input, case.context))
        if twin and twin.id in rows and _same_request(twin, case):
            baseline.outputs[case.id] = rows[twin.id]
        elif case.id not in known:
            baseline.new.add(case.id)
    return baseline


def _same_request(old: Case | None, new: Case) -> bool:
    """The system never sees a reference, and an added or dropped column is no edit."""
    if old is None or (old.input, old.context) != (new.input, new.context):
        return False
    ours = new.extra or {}
    return all(ours.get(column, value) == value for column, value in (old.extra or {}).items())


def _fill_gaps(
    baseline: Baseline, old: Outputs, own: Outputs, cases: Sequence[Case], candidate: Outputs
) -> None:
    for name in (case.id for case in cases if case.id in own):
        usable = name in baseline.outputs and baseline.outputs[name].error is None
        # A row left as it was answers the old text, unless the new text gets that answer too.
        if not usable and (own[name] != old.get(name) or own[name] == candidate[name]):
            baseline.outputs[name] = own[name]


def _in_tree(root: Path, path: Path) -> str:
    """A path as the repository knows it, even if the way to the repository is through a link."""
    path = Path(os.path.normpath(path.absolute()))
    top = next((folder for folder in reversed(path.parents) if folder.resolve() == root), None)
    return Path(
        os.path.relpath(path, top) if top else os.path.relpath(path.resolve(), root)
    ).as_posix()


def _is_tracked(root: Path, path: str) -> bool:
    """Behind a committed link or submodule, a change could edit the baseline unseen."""
    file = PurePosixPath(path)
    listed = git(root, "ls-files", "-z", "--", f":(literal){file.parts[0]}") or b""
    tracked = set(os.fsdecode(listed).split("\0"))
    if link := next((folder for folder in file.parents if str(folder) in tracked), None):
        problem = f"lies behind the link or submodule {code(link)}, so the base's copy is unknown."
        raise InputError(path, f"{problem} Commit the file itself, and name that.")
    return path in tracked
