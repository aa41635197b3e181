"""What a run is asked to do."""

from dataclasses import dataclass
from pathlib import Path

from gate.contract.tree import Tree


@dataclass(frozen=True)
class Inputs:
    config: Path
    candidate: Path | None = None
    baseline: Path | None = None
    baseline_ref: str | None = None
    contract_ref: str | None = None
    accept_contract: bool = False


@dataclass(frozen=True)
class Change:
    """A change under test, and the commit whose contract judges it."""

    base: Tree
    base_sha: str
    head_sha: str | None
    accepted: bool  # a maintainer has agreed to the change's own contract
    head: Tree | None = None  # None is the work tree
    foreign: bool = False  # a fork's change, judged with our key
