"""A contract: the policy and the rubric, and the way to the files that they name."""

import os
import posixpath
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from gate.contract.documents import read_document
from gate.contract.policy import Policy
from gate.contract.rubric import Rubric
from gate.contract.tree import Tree, WorkTree, repository_root
from gate.errors import InputError
from gate.files import Source
from gate.text import code, listing, nearest

BUILTIN = "builtin:"


@dataclass(frozen=True)
class Contract:
    tree: Tree
    config: str  # the policy's path in the tree
    policy: Policy
    rubric: Rubric
    home: Path  # the policy's folder on disk, where a `command` judge runs

    @property
    def floor_criteria(self) -> list[str]:
        chosen = self.policy.floor.criteria
        return [each.id for each in self.rubric.criteria if chosen is None or each.id in chosen]

    @property
    def critical_criteria(self) -> list[str]:
        return [criterion.id for criterion in self.rubric.criteria if criterion.critical]

    def path(self, named: str) -> str:
        """The place in the tree of a path that the policy names."""
        return beside(self.config, named)

    def file(self, named: str, fix: str = "Create it, or correct the path.") -> Source:
        source = self.tree.file(self.path(named))
        if source is None:
            raise InputError(self.path(named), f"is missing, and {self.config} names it. {fix}")
        return source


def beside(config: str, named: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(config), named.replace("\\", "/")))


def locate(config: Path) -> tuple[WorkTree, str]:
    """The work tree that holds a policy, and the policy's path in it."""
    root = repository_root(config.parent)
    path = os.path.relpath(config.parent.resolve() / config.name, root)
    return WorkTree(root), Path(path).as_posix()


def load_local(config: Path) -> Contract:
    return load_contract(*locate(config), config.parent)


def load_policy(tree: Tree, config: str) -> Policy:
    source = tree.file(config)
    if source is None:
        above = (
            str(folder / posixpath.basename(config)) for folder in PurePosixPath(config).parents
        )
        found = next((path for path in above if tree.file(path)), None)
        fix = f"Run in the folder of {code(found)}" if found else "Run `gate init`"
        raise InputError(config, f"is missing. {fix}, or name your config with `-c`.")
    return read_document(source, Policy)


def load_contract(tree: Tree, config: str, home: Path) -> Contract:
    policy = load_policy(tree, config)
    contract = Contract(tree, config, policy, _load_rubric(tree, config, policy.rubric), home)
    _check_references(contract)
    return contract


def builtin_rubrics() -> dict[str, Path]:
    package = Path(__file__).parent.parent
    # A wheel holds them inside the package, and a checkout beside it.
    folder = package / "rubrics" if (package / "rubrics").is_dir() else package.parent / "rubrics"
    return {path.stem: path for path in sorted(folder.glob("*.yml"))}


def _load_rubric(tree: Tree, config: str, named: str) -> Rubric:
    if named.startswith(BUILTIN):
        shipped = builtin_rubrics()
        path = shipped.get(named.removeprefix(BUILTIN))
        if path is None:
            choices = listing((BUILTIN + name for name in shipped), 10)
            raise InputError(config, f"there is no rubric {code(named)}. Use one of {choices}.")
        return read_document(Source.of(path, named), Rubric)
    source = tree.file(beside(config, named))
    if source is None:
        raise InputError(config, f"the rubric {code(named)} is missing. Correct the path.")
    return read_document(source, Rubric)


def _check_references(contract: Contract) -> None:
    policy, ids = contract.policy, [criterion.id for criterion in contract.rubric.criteria]
    for key, names, known, owner in (
        ("floor.criteria", policy.floor.criteria or [], ids, "rubric"),
        (
            "calibration.null_must_fail",
            policy.calibration.null_must_fail,
            contract.floor_criteria,
            "floor",
        ),
    ):
        for name in names:
            if name not in known:
                fix = nearest(name, known)
                problem = f"`{key}` names `{name}`, which is no criterion of the {owner}. {fix}"
                raise InputError(contract.config, problem)
    for name in contract.critical_criteria:
        if name not in contract.floor_criteria:
            problem = f"`{name}` is critical in the rubric, so add it to `floor.criteria`."
            raise InputError(contract.config, problem)
    for check in policy.floor.checks:
        if check.id in contract.floor_criteria:
            raise InputError(contract.config, f"`{check.id}` names a criterion. Rename the check.")
