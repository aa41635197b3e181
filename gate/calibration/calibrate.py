"""`gate calibrate`: measure a judge against the gold, and add the report."""

import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from gate.calibration.figures import all_figures, rows_of
from gate.calibration.gold import (
    GoldSet,
    gold_digest,
    read_gold,
    refuse_overlap,
    refuse_unknown_tags,
)
from gate.calibration.measure import Examiner, Progress
from gate.calibration.report import Evidence, Measured, Report, Upgrade
from gate.calibration.requirements import requirements
from gate.calibration.selection import select
from gate.calibration.store import (
    CorruptReport,
    ReportFile,
    add_report,
    latest,
    list_reports,
    next_time,
)
from gate.calibration.trust import label_sources
from gate.contract.load import Contract, load_local, locate
from gate.contract.rubric import WINNER
from gate.errors import InputError, JudgeChanged
from gate.inputs.readers import read_cases
from gate.inputs.records import Item
from gate.judge import schedule
from gate.judge.cache import Cache, cache_folder
from gate.judge.identity import Identity, identify
from gate.judge.panel import Judge
from gate.judge.spend import Spend
from gate.text import count

RESUME_SECONDS = 24 * 3600  # older answers are no longer a fresh measurement


@dataclass(frozen=True)
class Calibrated:
    report: Report
    path: Path
    items: list[Item]


def calibrate(
    config: Path, environ: Mapping[str, str], progress: Progress, *, dev: bool = False
) -> Calibrated:
    contract = load_local(config)
    settings, identity = contract.policy.calibration, identify(contract)
    gold, reports = read_gold(contract), list_reports(contract)
    refuse_overlap(gold, contract.rubric, contract.path(settings.items))
    refuse_unknown_tags(gold, contract)
    entries, notes = select(gold.entries, reports, dev), list(gold.notes)
    if not dev and (tuned := len({e.id for e in gold.entries} - {e.id for e in entries})):
        notes.append(f"Left out, as the rubric was tuned on them: {count(tuned, 'item')}.")
    history = _readable(reports, notes)
    folder = locate(config)[0].root / contract.path(settings.reports)
    folder.mkdir(parents=True, exist_ok=True)

    scratch = _scratch(config, contract, identity, dev)
    try:
        with scratch:
            measured, served, spend = schedule.run(
                _measure(contract, gold, entries, scratch, environ, progress)
            )
    except JudgeChanged:
        scratch.delete_files()
        raise

    figures = all_figures(measured, contract, _suite_size(contract))
    standing = requirements(figures, measured, settings)
    reasons = [each.problem for each in standing if not each.met]
    if dev:
        reasons = ["A run on the dev split is for tuning the rubric, and never earns trust."]
    contents = {entry.digest for entry in gold.entries}
    tried = {
        old.identity.digest
        for old in history.values()
        if any(e.digest in contents for e in old.items)
    }
    peers = [each for each in reports if each.dev == dev and each.name in history]
    previous = max(peers, key=lambda each: each.written, default=None) if dev else latest(peers)
    report = Report(
        created=next_time(reports, datetime.now(UTC)),
        split="dev" if dev else "test",
        identity=identity,
        served_models=served,
        gold=gold_digest(measured),
        items=measured,
        name=contract.policy.name,
        min_kappa=settings.min_kappa,
        trusted=not reasons,
        reasons=reasons,
        notes=notes,
        requirements=standing,
        pairwise=figures.pop(WINNER),
        criteria=figures,
        label_sources=label_sources(measured, settings),
        judges_tried=len(tried | {identity.digest}),
        upgrade=previous and _upgrade(contract, identity, served, measured, previous, history),
        spend=spend,
    )
    path = add_report(folder, report)
    scratch.delete_files()
    return Calibrated(report, path, list(gold.items.values()))


async def _measure(
    contract: Contract,
    gold: GoldSet,
    entries: Sequence[Measured],
    cache: Cache,
    environ: Mapping[str, str],
    progress: Progress,
) -> tuple[list[Measured], list[str | None], Spend]:
    async with Judge(contract, cache, environ) as judge:
        examiner = Examiner(judge, contract, gold.items, progress)
        measured = await examiner.measure(entries)
    return measured, examiner.served_models, judge.budget.spend()


def _scratch(config: Path, contract: Contract, identity: Identity, dev: bool) -> Cache:
    """A cache that lasts only until the report is written, so only an interrupted run resumes."""
    folder, megabytes = cache_folder(config), contract.policy.judge.cache_megabytes
    for old in folder.glob("calibrating-*.sqlite"):
        if time.time() - old.stat().st_mtime > RESUME_SECONDS:
            Cache(old, megabytes).delete_files()
    return Cache(folder / f"calibrating-{identity.short}{'-dev' * dev}.sqlite", megabytes)


def _readable(reports: Sequence[ReportFile], notes: list[str]) -> dict[str, Evidence]:
    history = {}
    for each in reports:
        try:
            history[each.name] = each.read(Evidence)
        except CorruptReport as error:
            notes.append(str(error))
    return history


def _suite_size(contract: Contract) -> int | None:
    """Only for the false alarms to expect, so a suite that is not ready yet is no obstacle."""
    with suppress(InputError):
        if contract.floor_criteria:
            return len(read_cases(contract.file(contract.policy.cases)))
    return None


def _upgrade(
    contract: Contract,
    identity: Identity,
    served: list[str | None],
    measured: Sequence[Measured],
    previous: ReportFile,
    history: Mapping[str, Evidence],
) -> Upgrade:
    old, settings = history[previous.name], contract.policy.calibration
    was_right = {(r.entry.subject, r.entry.digest): r.right for r in rows_of(old.items, settings)}
    before = all_figures(old.items, contract)
    moved: dict[bool, dict[str, list[str]]] = {True: {}, False: {}}
    for row in rows_of(measured, settings):
        if was_right.get((row.entry.subject, row.entry.digest), row.right) != row.right:
            moved[row.right].setdefault(row.entry.subject, []).append(row.entry.id)
    changed = identity.changes_from(old.identity)
    changed += ["the served model"] * (served != old.served_models)
    changed += ["the gold"] * (gold_digest(measured) != old.gold)
    return Upgrade(
        previous=previous.name,
        changed=changed,
        kappa_before={subject: figures.kappa for subject, figures in before.items()},
        newly_right=moved[True],
        newly_wrong=moved[False],
    )
