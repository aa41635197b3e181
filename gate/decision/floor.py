"""Reading single outputs in their fixed order, until the floor is settled."""

from collections.abc import Sequence

from gate.contract.load import Contract
from gate.decision.cases import CaseResult
from gate.decision.win_rate import Standing
from gate.stats.design import SMALL_SUITE
from gate.stats.quota import Quota, passes_needed


def floor_standing(cases: Sequence[CaseResult], minimum: float) -> Standing:
    """By count alone: whatever is not known goes against a pass, and against a fail."""
    if _shortfall(cases, minimum, hopeful=True) > 0:
        return "fail"
    return "pass" if _shortfall(cases, minimum, hopeful=False) <= 0 else "inconclusive"


def _shortfall(cases: Sequence[CaseResult], minimum: float, *, hopeful: bool) -> int:
    """The passes still needed. Cases that a change adds can lower the rate, but never lift it."""
    return max(
        passes_needed(minimum, len(group))
        - sum(case.floor != "fail" if hopeful else case.floor == "pass" for case in group)
        for group in (cases, [case for case in cases if case.registered] or cases)
    )


class FloorSample:
    """Some cases are always judged; the `pool` of the others is sampled.

    Judge `always` first. Then call `advance` before the pool, and after each of its cases.
    """

    def __init__(
        self, cases: Sequence[CaseResult], contract: Contract, *, early_stop: bool
    ) -> None:
        self._cases, self._contract = cases, contract
        self._minimum = contract.policy.floor.min_pass_rate
        tags = contract.policy.floor.min_pass_rate_by_tag.keys()
        sampling = early_stop and len(cases) >= SMALL_SUITE
        self.always: list[CaseResult] = []
        self.pool: list[CaseResult] = []
        for case in sorted(cases, key=lambda case: case.rank):
            if case.floor == "not_judged":
                ordinary = (
                    case.registered and not case.case.critical and tags.isdisjoint(case.case.tags)
                )
                (self.pool if sampling and ordinary else self.always).append(case)
        self.read = 0
        self._settled: Standing | None = None
        self._quotas: tuple[Quota, Quota] | None = None
        self._judgments = self._errors = 0

    @property
    def stopped_early(self) -> bool:
        return self._settled is not None and self.read < len(self.pool)

    def advance(self) -> bool:
        """Read the cases that have been judged. True once no more are needed."""
        passes, failures = self._quotas = self._quotas or self._start()
        while not self._settled and self.read < len(self.pool):
            case = self.pool[self.read]
            if case.floor == "not_judged":
                return False
            self.read += 1
            passes.draw(case.floor == "pass")
            failures.draw(case.floor == "fail")
            self._count_errors(case)
            reliable = (
                self._errors / max(self._judgments, 1) <= self._contract.policy.judge.max_error_rate
            )
            if failures.met:
                self._settled = "fail"
            elif case.critical_failure:
                self._settled = "inconclusive"  # the gate has failed, whatever the rate
            elif passes.met and reliable and not self._contract.critical_criteria:
                self._settled = "pass"
        return True

    def standing(self) -> Standing:
        counted = floor_standing(self._cases, self._minimum)
        return (
            self._settled
            if counted == "inconclusive" and self.stopped_early and self._settled
            else counted
        )

    def _start(self) -> tuple[Quota, Quota]:
        for case in self.always:
            self._count_errors(case)
        size = len(self.pool)
        spare = -_shortfall(self._cases, self._minimum, hopeful=True)
        return Quota(size, _shortfall(self._cases, self._minimum, hopeful=False)), Quota(
            size, spare + 1
        )

    def _count_errors(self, case: CaseResult) -> None:
        for judgment in case.live_judgments(pair=False):
            self._judgments += 1
            self._errors += judgment.error is not None
