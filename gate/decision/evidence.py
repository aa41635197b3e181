"""A run's cases, with the two samples that read them."""

from collections.abc import Sequence

from gate.contract.load import Contract
from gate.decision.cases import CaseResult
from gate.decision.floor import FloorSample, floor_standing
from gate.decision.win_rate import WinRate
from gate.judge.judgment import Judgment
from gate.stats.design import SMALL_SUITE


class Evidence:
    """Made before any judging, and read as the cases are filled in."""

    def __init__(
        self, cases: Sequence[CaseResult], contract: Contract, *, early_stop: bool
    ) -> None:
        self.cases, self.contract, self.policy = cases, contract, contract.policy
        self.early_stop = early_stop
        pairwise = self.policy.pairwise
        self.win_rate = WinRate(cases, self.policy, pairwise.min_win_rate, early_stop=early_stop)
        self.win_rate_by_tag = {
            tag: WinRate(self.tagged(tag), self.policy, minimum, early_stop=False)
            for tag, minimum in pairwise.min_win_rate_by_tag.items()
        }
        self.floor = FloorSample(cases, contract, early_stop=early_stop)
        self.cap: str | None = None  # the setting that cut the run short

    def tagged(self, tag: str) -> list[CaseResult]:
        return [case for case in self.cases if tag in case.case.tags]

    def judgments(self) -> list[Judgment]:
        """Those of the pairs in the prefix, and of the floor."""
        pairs = (j for case in self.win_rate.cases for j in case.live_judgments(pair=True))
        return [*pairs, *(j for case in self.cases for j in case.live_judgments(pair=False))]

    def error_rate(self) -> float:
        judgments = self.judgments()
        return sum(each.error is not None for each in judgments) / max(len(judgments), 1)

    def unpaired(self) -> tuple[list[CaseResult], float]:
        expected = [case for case in self.cases if case.registered and not case.new]
        missing = [case for case in expected if case.baseline is None]
        return missing, len(missing) / max(len(expected), 1)

    def within_limits(self) -> bool:
        return (
            self.win_rate.disagreement_rate <= self.policy.pairwise.max_disagreement_rate
            and self.error_rate() <= self.policy.judge.max_error_rate
            and self.unpaired()[1] <= self.policy.pairwise.max_unpaired_rate
        )

    def already_failed(self) -> bool:
        """Whether further calls would be wasted. A small suite is worth seeing whole anyway."""
        return (self.early_stop and len(self.cases) >= SMALL_SUITE) and (
            any(case.critical_failure for case in self.cases)
            or floor_standing(self.cases, self.policy.floor.min_pass_rate) == "fail"
            or (self.win_rate.standing() == "fail" and self.within_limits())
        )
