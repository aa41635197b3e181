"""Which contract judges a change. It comes from the base, so a change cannot move its goalposts."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from gate.calibration.store import ReportFile, list_reports
from gate.contract.documents import read_yaml
from gate.contract.load import Contract, load_contract, locate
from gate.contract.tree import Tree
from gate.decision.decide import ACCEPT_LABEL
from gate.decision.result import ContractChange, ContractState
from gate.errors import GateError, InputError
from gate.inputs.readers import read_cases
from gate.inputs.records import Case
from gate.pipeline import changes
from gate.pipeline.setup import Change
from gate.text import code


@dataclass(frozen=True)
class Registration:
    contract: Contract  # the one that judges
    own: Contract  # the change's
    old: Contract | None  # the base's
    state: ContractState
    cases: list[Case]
    reports: list[ReportFile]
    unregistered: set[str] = field(default_factory=set)  # ids of cases that face only the floor
    old_cases: list[Case] | None = None  # where the base's contract judges

    @property
    def registered_cases(self) -> list[Case]:
        return self.old_cases or self.cases


def register(config: Path, change: Change | None) -> Registration:
    work, path = locate(config)
    own = load_contract((change and change.head) or work, path, config.parent)
    cases = read_cases(own.file(own.policy.cases))
    if change is None:
        return Registration(own, own, None, ContractState(), cases, list_reports(own))
    state = ContractState(source="first", base=change.base_sha, head=change.head_sha)
    old_path = path if change.base.file(path) else _former_config(change.base, own)
    if old_path is None:
        if change.foreign:
            raise GateError(f"The base has no {code(path)}, and a fork cannot register a gate.")
        return Registration(own, own, None, state, cases, list_reports(own))
    try:
        old = load_contract(change.base, old_path, config.parent)
        old_source = old.file(old.policy.cases, "The contract must be committed.")
        unchanged = changes.same_content(old_source, own.file(own.policy.cases))
        old_cases, old_reports = cases if unchanged else read_cases(old_source), list_reports(old)
    except InputError as error:
        if change.foreign or not change.accepted:
            way_out = f"To replace it, a maintainer adds the label `{ACCEPT_LABEL}`."
            raise GateError(f"The base's contract cannot be read. {error} {way_out}") from None
        mended = ContractChange(description="Replaced a contract that cannot be read.", free=False)
        state = state.model_copy(update={"source": "accepted", "changes": [mended]})
        return Registration(own, own, None, state, cases, list_reports(own))

    report_changes, renewals = changes.report_changes(old, own)
    found = [
        *changes.settings_changes(old, own),
        *changes.case_changes(old_cases, cases),
        *changes.table_changes(old, own),
        *report_changes,
    ]
    state = state.model_copy(
        update={"source": "accepted" if change.accepted else "base", "changes": found}
    )
    if not change.accepted:
        cases, unregistered = changes.under_old_contract(old_cases, cases)
        return Registration(
            old, own, old, state, cases, old_reports + renewals, unregistered, old_cases
        )
    if change.foreign:
        # A label is no licence to send our key elsewhere, run a command or read the runner's files.
        ours = {name: getattr(old.policy, name) for name in ("judge", "baseline", "candidate")}
        own = replace(own, policy=own.policy.model_copy(update=ours))
    return Registration(own, own, old, state, cases, list_reports(own))


def _former_config(base: Tree, own: Contract) -> str | None:
    """The base's policy that this one replaces: one of the same name, else one that is gone."""
    gone = None
    for path in base.files_under("."):
        if path.lower().endswith((".yml", ".yaml")) and not path.startswith(".github/workflows/"):
            name = _gate_name(base, path)
            if name == own.policy.name:
                return path
            if name is not None and _gate_name(own.tree, path) is None:
                gone = gone or path
    return gone


def _gate_name(tree: Tree, path: str) -> str | None:
    with suppress(InputError):  # other tools' YAML need not be valid to us
        source = tree.file(path)
        content = read_yaml(source)[1] if source else None
        if isinstance(content, dict) and {"pairwise", "judge", "cases"} <= content.keys():
            return str(content.get("name"))
    return None
