"""What a change does to the contract, and which of that needs a maintainer."""

import json
import posixpath
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TypeVar

from gate.calibration.gold import gold_digest, read_gold
from gate.calibration.report import Evidence
from gate.calibration.selection import select
from gate.calibration.store import ReportFile, list_reports, report_file, report_paths
from gate.contract.load import Contract
from gate.decision.result import ContractChange
from gate.digest import digest
from gate.errors import InputError
from gate.files import Source
from gate.inputs.readers import read_items, read_labels, read_rulings
from gate.inputs.records import Case, Json
from gate.judge.identity import identify
from gate.text import code, count, listing

T = TypeVar("T")


def question(case: Case) -> str:
    """All that the system under test is given, and all that its output is judged by."""
    return digest(case.digest(), case.extra or None)


def same_content(old: Source | None, new: Source | None) -> bool:
    def content(source: Source) -> bytes:
        with source.open() as file:
            return file.read().replace(b"\r\n", b"\n")

    return old is new is None or bool(old and new and content(old) == content(new))


def settings_changes(old: Contract, new: Contract) -> Iterator[ContractChange]:
    if old.config != new.config:
        yield _held(f"The config moved from {code(old.config)} to {code(new.config)}.")
    before, after = (
        _flat(each.policy.model_dump(mode="json", exclude={"system"})) for each in (old, new)
    )
    for key in dict.fromkeys([*before, *after]):
        if before.get(key) != after.get(key):
            was, now = (
                code(values[key], 80) if key in values else "unset" for values in (before, after)
            )
            yield _held(f"{code(key)}: {was} → {now}")
    if old.policy.system != new.policy.system:
        description = "`system` changed, and with it how the candidate's outputs are made."
        yield ContractChange(description=description, free=True)
    if old.rubric != new.rubric:
        parts = (name for name, value in new.rubric if value != getattr(old.rubric, name))
        yield _held(f"The rubric changed in {listing(parts)}.")


def table_changes(old: Contract, new: Contract) -> Iterator[ContractChange]:
    def changed(
        name: str, named: Callable[[Contract], str], read: Callable[[Source], list[T]]
    ) -> Iterator[ContractChange]:
        before, after = (each.tree.file(each.path(named(each))) for each in (old, new))
        if same_content(before, after):
            return
        with suppress(InputError):  # a file that cannot be read has changed
            rows = [read(source) if source else [] for source in (before, after)]
            if rows[0] == rows[1]:
                return
        yield _held(f"The {name} in {code(new.path(named(new)))} changed.")

    yield from changed("calibration items", lambda c: c.policy.calibration.items, read_items)
    yield from changed("labels", lambda c: c.policy.calibration.labels, read_labels)
    yield from changed("rulings", lambda c: c.policy.rulings, read_rulings)


def case_changes(old: Sequence[Case], new: Sequence[Case]) -> Iterator[ContractChange]:
    before, after = ({case.id: case for case in cases} for cases in (old, new))
    differing = [name for name in after if name in before and after[name] != before[name]]
    edited = [name for name in differing if question(after[name]) != question(before[name])]
    refiled = [name for name in differing if _filing(after[name]) != _filing(before[name])]
    for verb, names, free in (
        ("Added", [name for name in after if name not in before], True),
        ("Edited", edited, False),
        ("Changed the tags, group or criticality of", refiled, False),
        ("Removed", [name for name in before if name not in after], False),
    ):
        if names:
            description = f"{verb} {count(len(names), 'case')}: {listing(names)}."
            yield ContractChange(description=description, free=free)


def under_old_contract(old: Sequence[Case], new: Sequence[Case]) -> tuple[list[Case], set[str]]:
    """The cases to run, and the ids of those that the old contract does not know as they are.

    The candidate answered the new text, so an edited case keeps that, filed as it was.
    """
    before, cases, unknown = {case.id: case for case in old}, [], set()
    for case in new:
        known = before.get(case.id)
        if known is None or (case != known and question(case) != question(known)):
            unknown.add(case.id)
        cases.append(
            replace(case, tags=known.tags, group=known.group, critical=known.critical)
            if known
            else case
        )
    return cases, unknown


def report_changes(old: Contract, new: Contract) -> tuple[list[ContractChange], list[ReportFile]]:
    """The changes, and the added reports that count at once."""
    before, after = ({posixpath.basename(p): p for p in report_paths(each)} for each in (old, new))
    changes, renewals = [], []
    for name, path in before.items():
        if name not in after:
            changes.append(_held(f"Removed the calibration report {code(name)}."))
        elif not same_content(old.tree.file(path), new.tree.file(after[name])):
            changes.append(_held(f"Edited the calibration report {code(name)}."))
    for name in sorted(after.keys() - before.keys()):
        added = report_file(new.tree, after[name])
        if _renews(added, old):
            renewals.append(added)
            description = f"Added {code(name)}, for the same judge and gold. It counts at once."
            changes.append(ContractChange(description=description, free=True))
        else:
            changes.append(
                _held(f"Added {code(name)}, which is no renewal of this judge and gold.")
            )
    return changes, renewals


def _renews(added: ReportFile, old: Contract) -> bool:
    evidence, identity = added.read(Evidence), identify(old)
    if added.dev or added.identity != identity.short or evidence.identity != identity:
        return False
    try:
        gold = select(read_gold(old).entries, list_reports(old), dev=False)
    except InputError:
        return False
    return gold_digest(gold) == gold_digest(evidence.items)


def _filing(case: Case) -> tuple[object, ...]:
    return set(case.tags), case.group, case.critical


def _flat(values: dict[str, Json], prefix: str = "") -> dict[str, str]:
    flat: dict[str, str] = {}
    for key, value in values.items():
        if key == "checks" and prefix == "floor.":
            value = {check.pop("id"): check for check in value}
        if isinstance(value, dict) and key not in ("params", "schema", "value"):
            flat |= _flat(value, f"{prefix}{key}.")
        else:
            flat[prefix + key] = json.dumps(value, ensure_ascii=False, sort_keys=True)
    return flat


def _held(description: str) -> ContractChange:
    return ContractChange(description=description, free=False)
