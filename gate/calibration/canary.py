"""`gate canary`: has the judge drifted from its report, under an unchanged name?"""

import random
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from gate.calibration.gold import read_gold
from gate.calibration.measure import Examiner, Progress
from gate.calibration.report import Evidence, Measured
from gate.calibration.store import list_reports
from gate.calibration.trust import CALIBRATE, assess
from gate.contract.load import Contract, load_local
from gate.errors import GateError, JudgeChanged
from gate.inputs.records import Item
from gate.judge import schedule
from gate.judge.cache import Cache
from gate.judge.identity import identify
from gate.judge.panel import Judge
from gate.judge.spend import Spend
from gate.text import count, listing

FALSE_ALARM = 0.01


@dataclass(frozen=True)
class Canary:
    steady: bool
    lines: list[str]
    spend: Spend = field(default_factory=Spend)


def canary(config: Path, environ: Mapping[str, str], progress: Progress, size: int) -> Canary:
    contract, now = load_local(config), datetime.now(UTC)
    identity = identify(contract)
    trust = assess(contract, identity, list_reports(contract), now)
    if trust.problems or trust.evidence is None:
        return Canary(False, [*trust.problems, CALIBRATE])
    gold = read_gold(contract)
    present = {(each.subject, each.id, each.digest) for each in gold.entries}
    by_subject: dict[str, list[Measured]] = {}
    for entry in trust.evidence.items:
        if (
            entry.verdict not in (None, "error")
            and (entry.subject, entry.id, entry.digest) in present
        ):
            by_subject.setdefault(entry.subject, []).append(entry)
    if not by_subject:
        raise GateError(f"None of the report's items is still in the gold. {CALIBRATE}")
    draw = random.Random(now.date().toordinal())  # another sample each day
    sample = [e for each in by_subject.values() for e in draw.sample(each, min(size, len(each)))]
    with tempfile.TemporaryDirectory() as folder, Cache(Path(folder, "fresh"), 1024) as cache:
        judge = Judge(contract, cache, environ, trust.served_models)
        try:
            fresh = schedule.run(_ask(judge, contract, gold.items, sample, progress))
        except JudgeChanged as error:
            return Canary(False, [str(error)], judge.budget.spend())
    findings = [
        _compare(
            subject,
            [pair for pair in fresh if pair[0].subject == subject],
            trust.evidence,
            len(by_subject),
        )
        for subject in by_subject
    ]
    steady = all(holds for holds, _ in findings)
    closing = [] if steady else [f"The judge has drifted from its report. {CALIBRATE}"]
    return Canary(
        steady, [line for _, line in findings] + trust.warnings + closing, judge.budget.spend()
    )


async def _ask(
    judge: Judge,
    contract: Contract,
    items: dict[str, Item],
    sample: Sequence[Measured],
    progress: Progress,
) -> list[tuple[Measured, Measured]]:
    fresh = []

    async def ask(entry: Measured) -> None:
        fresh.append((entry, await examiner.ask(entry)))

    async with judge:
        examiner = Examiner(judge, contract, items, progress)
        await examiner.run([partial(ask, entry) for entry in sample])
    return fresh


def _compare(
    subject: str, pairs: Sequence[tuple[Measured, Measured]], report: Evidence, subjects: int
) -> tuple[bool, str]:
    """Fisher's exact test: do verdicts change more often now than they did on a repeat then?"""
    from scipy.stats import hypergeom

    answered = [(old, new) for old, new in pairs if new.verdict != "error"]
    if 4 * len(answered) < 3 * len(pairs):
        failure = next(new.explanation for _, new in pairs if new.verdict == "error")
        failed = f"{len(pairs) - len(answered)} of {len(pairs)} items"
        return False, f"`{subject}`: the judge gave no verdict on {failed} ({failure})."
    changed = sorted(old.id for old, new in answered if old.verdict != new.verdict)
    repeats = [entry.changed_on_repeat for entry in report.items if entry.subject == subject]
    noise, calm = repeats.count(True), repeats.count(False)
    asked, changes = len(answered) + noise + calm, len(changed) + noise
    steady = hypergeom.sf(len(changed) - 1, asked, changes, len(answered)) > FALSE_ALARM / subjects
    return bool(steady), (
        f"`{subject}`: {len(changed)} of {count(len(answered), 'verdict')} changed, against "
        f"{noise} of {noise + calm} at calibration: {'within' if steady else 'beyond'} its noise."
        + (f" Changed: {listing(changed)}." if changed else "")
    )
