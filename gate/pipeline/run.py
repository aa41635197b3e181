"""A run, from prepared inputs to a result."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from gate.calibration.measure import Progress
from gate.calibration.trust import CALIBRATE
from gate.decision.advice import out_of_reach
from gate.decision.cases import CaseResult
from gate.decision.decide import ACCEPT_LABEL, decide
from gate.decision.evidence import Evidence
from gate.decision.result import Run
from gate.errors import GateError, JudgeChanged
from gate.judge import schedule
from gate.judge.cache import Cache, cache_folder
from gate.judge.panel import Judge
from gate.judge.spend import Spend
from gate.pipeline.judging import Judging, open_floors, open_pairs
from gate.pipeline.prepare import Prepared


class BatchPending(GateError):
    """The provider has not finished, so there is no verdict yet."""


@dataclass(frozen=True)
class How:
    environ: Mapping[str, str]
    progress: Progress
    notify: Callable[[str], None]
    exhaustive: bool = False
    batch_minutes: float | None = None  # how long to wait for the batch API, if it is to be used


def run_gate(prepared: Prepared, how: How) -> Run:
    early_stop = (
        prepared.contract.policy.early_stop and not how.exhaustive and how.batch_minutes is None
    )
    evidence = Evidence(prepared.cases, prepared.contract, early_stop=early_stop)
    if prepared.may_judge and (hopeless := out_of_reach(evidence)):
        how.notify(hopeless)
    prepared, spend = judge_cases(prepared, evidence, how)
    return conclude(prepared, evidence, spend)


def judge_cases(
    prepared: Prepared, evidence: Evidence, how: How, only: Sequence[CaseResult] | None = None
) -> tuple[Prepared, Spend]:
    """Fill in the cases. What comes back may no longer trust the judge."""
    if not prepared.may_judge:
        return prepared, Spend()
    contract, trust = prepared.contract, prepared.around.trust
    path = cache_folder(prepared.config) / "judgments.sqlite"
    with Cache(path, contract.policy.judge.cache_megabytes) as cache, _old_contract_noted(prepared):
        # Advisory mode may judge with a failed report, which then says nothing about the model.
        judge = Judge(contract, cache, how.environ, () if trust.problems else trust.served_models)
        try:
            schedule.run(_judge(judge, prepared, evidence, how, only))
        except JudgeChanged as error:
            step = f"Restore the calibrated model, or choose another. {CALIBRATE}"
            trust = replace(trust, problems=[str(error)], next_step=step)
            prepared = replace(
                prepared, around=replace(prepared.around, trust=trust), may_judge=False
            )
    if cache.problem:
        prepared.around.warnings.append(cache.problem)
    return prepared, judge.budget.spend()


@contextmanager
def _old_contract_noted(prepared: Prepared) -> Iterator[None]:
    """A change that moves the key or the server meets the errors of the settings that it mends."""
    try:
        yield
    except GateError as error:
        state = prepared.around.contract
        if state.source == "base" and not all(change.free for change in state.changes):
            note = f"The base's settings apply until a maintainer adds the label `{ACCEPT_LABEL}`."
            error.args = (f"{error} {note}",)
        raise


def conclude(prepared: Prepared, evidence: Evidence, spend: Spend) -> Run:
    result = decide(evidence, prepared.around, spend, judged=prepared.may_judge)
    for case in evidence.win_rate.cases if prepared.may_judge else ():
        case.counted = True
    seconds = round((datetime.now(UTC) - prepared.around.started).total_seconds(), 2)
    cases = prepared.cases if prepared.may_judge else [_unjudged(case) for case in prepared.cases]
    return Run(result.model_copy(update={"seconds": seconds}), cases)


async def _judge(
    judge: Judge,
    prepared: Prepared,
    evidence: Evidence,
    how: How,
    only: Sequence[CaseResult] | None,
) -> None:
    cases = prepared.cases if only is None else only
    async with judge:
        if how.batch_minutes is not None:
            await _through_batches(judge, cases, how.batch_minutes)
        judging = Judging(judge, prepared, evidence, how.progress)
        await (judging.enough() if evidence.early_stop else judging.everything(cases))


async def _through_batches(judge: Judge, cases: Sequence[CaseResult], minutes: float) -> None:
    from gate.judge.batch import fill_cache

    pairs = [(c.case, (c.candidate, c.baseline)) for c in open_pairs(cases) if c.baseline]
    floors = [(c.case, (c.candidate,)) for c in open_floors(cases)]
    if not await fill_cache(judge, [*pairs, *floors], 60 * minutes):
        raise BatchPending(
            "The provider is still working on the batch. Run the same command later, with the same "
            "`.gate/cache`: it goes on from there."
        )


def _unjudged(case: CaseResult) -> CaseResult:
    """The outputs stay, for people to label. What a refused judge said does not."""
    return CaseResult(
        case.case, case.candidate, case.baseline, case.unit, case.rank, identical=case.identical
    )
