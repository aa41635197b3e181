"""Spending judge calls: first on what must be judged, then on a sample until it is enough."""

from collections.abc import Awaitable, Callable, Sequence
from functools import partial

from gate.calibration.measure import Progress
from gate.decision.cases import CaseResult
from gate.decision.evidence import Evidence
from gate.judge.budget import CapReached
from gate.judge.panel import Judge
from gate.judge.schedule import for_each, until_settled
from gate.pipeline.prepare import Prepared
from gate.pipeline.record import critical_for, record_floor, record_pair

Record = Callable[[], None]
Ask = Callable[[CaseResult], Awaitable[Record]]


def open_pairs(cases: Sequence[CaseResult]) -> list[CaseResult]:
    return [case for case in cases if case.outcome == "not_judged"]


def open_floors(cases: Sequence[CaseResult]) -> list[CaseResult]:
    return [case for case in cases if case.floor == "not_judged"]


class Judging:
    def __init__(
        self, judge: Judge, prepared: Prepared, evidence: Evidence, progress: Progress
    ) -> None:
        self._judge, self._prepared, self._evidence = judge, prepared, evidence
        self._progress = progress
        self._workers = judge.settings.concurrency
        self._done = 0
        self._total = len(open_pairs(evidence.cases)) + len(open_floors(evidence.cases))

    async def everything(self, cases: Sequence[CaseResult]) -> None:
        pairs, floors = open_pairs(cases), open_floors(cases)
        self._total = len(pairs) + len(floors)
        await self._all([*((self._pair, c) for c in pairs), *((self._floor, c) for c in floors)])

    async def enough(self) -> None:
        """One step after the other, so that what is judged never depends on timing."""
        evidence = self._evidence
        in_order = open_pairs([case for unit in evidence.win_rate.units for case in unit])
        if evidence.already_failed():
            return
        if evidence.win_rate.design.looks_early:
            tags = evidence.win_rate_by_tag.keys()
            always = [c for c in in_order if c.case.critical or not tags.isdisjoint(c.case.tags)]
            await self._all([(self._pair, case) for case in always])
            await self._sample(self._pair, open_pairs(in_order), evidence.win_rate.advance)
            if evidence.already_failed():
                return
        rest = [] if evidence.win_rate.design.looks_early else in_order
        await self._all(
            [*((self._pair, c) for c in rest), *((self._floor, c) for c in evidence.floor.always)]
        )
        evidence.win_rate.advance()
        if not evidence.already_failed():
            await self._sample(self._floor, evidence.floor.pool, evidence.floor.advance)

    async def _all(self, jobs: Sequence[tuple[Ask, CaseResult]]) -> None:
        async def work(job: tuple[Ask, CaseResult]) -> None:
            if record := await self._within_budget(*job):
                record()

        await for_each(jobs, work, self._workers)

    async def _sample(
        self, ask: Ask, cases: Sequence[CaseResult], advance: Callable[[], bool]
    ) -> None:
        """An answer is recorded only in its turn, so those that ran ahead leave no mark."""
        waiting: dict[str, Record | None] = {}
        cap_before = self._evidence.cap

        async def work(case: CaseResult) -> None:
            waiting[case.case.id] = await self._within_budget(ask, case)

        def settles(case: CaseResult) -> bool:
            record = waiting.pop(case.case.id)
            if record:
                record()
            return record is None or advance()

        if not advance():
            # Calls beyond the decision must not use up a cap that the floor still needs.
            cap = self._judge.settings.max_calls
            ahead = min(self._workers, max(1, cap // 25)) if cap else self._workers
            await until_settled(cases, work, settles, ahead)
        if advance():
            self._evidence.cap = cap_before  # a cap met beyond the decision did no harm

    async def _within_budget(self, ask: Ask, case: CaseResult) -> Record | None:
        try:
            record = await ask(case)
        except CapReached as cap:
            self._evidence.cap = str(cap)
            return None
        self._done += 1
        self._progress(self._done, self._total, self._judge.budget.calls)
        return record

    async def _pair(self, case: CaseResult) -> Record:
        assert case.baseline is not None
        comparison = await self._judge.compare(case.case, case.candidate, case.baseline)
        return partial(record_pair, case, comparison, self._prepared)

    async def _floor(self, case: CaseResult) -> Record:
        grading = await self._judge.grade(
            case.case, case.candidate, critical_for(case, self._prepared)
        )
        return partial(record_floor, case, grading, self._prepared)
