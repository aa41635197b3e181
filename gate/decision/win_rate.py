"""Reading pairs in their fixed order, until the win rate is settled."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Literal

from gate.contract.policy import Policy
from gate.decision.cases import CaseResult, Outcome
from gate.stats.design import Design, early_margin
from gate.stats.evidence import mean

SCORES: dict[Outcome, float] = {"win": 1, "tie": 0.5, "loss": 0}
UNKNOWN = ("uncertain", "error")
Standing = Literal["pass", "fail", "inconclusive"]


class Filling:
    """The units' scores, with every errored or uncertain case given one assumed score."""

    def __init__(self, assumed: float | None) -> None:
        self._scores = SCORES if assumed is None else SCORES | dict.fromkeys(UNKNOWN, assumed)
        self.all: dict[float, float] = defaultdict(int)
        self.changed: dict[float, float] = defaultdict(int)  # without the identical outputs

    def add(self, unit: Sequence[CaseResult]) -> None:
        scored = [case for case in unit if case.outcome in self._scores]
        if scored:
            total = sum(self._scores[case.outcome] for case in scored)
            self.all[total / len(scored)] += 1
            if changed := sum(not case.identical for case in scored):
                self.changed[(total - (len(scored) - changed) / 2) / changed] += 1


class WinRate:
    """The evidence of a prefix of the units. `advance` reads as far as it can or needs to."""

    def __init__(
        self, cases: Iterable[CaseResult], policy: Policy, minimum: float, *, early_stop: bool
    ) -> None:
        self.units = units_in_order(cases)
        self.minimum = minimum
        self.design = Design.choose(len(self.units), early_stop=early_stop)
        self.read = 0
        self.stopped_early = False
        self.worst, self.best, self.decided = Filling(0), Filling(1), Filling(None)
        self.outcomes: Counter[Outcome] = Counter()  # of the outputs that changed
        self.judged_twice = self.judgments = self.errors = 0
        self._policy = policy
        self._waiting_on = 0
        self._had_changed_lost = 0.0

    @property
    def complete(self) -> bool:
        return self.read == len(self.units)

    @property
    def cases(self) -> list[CaseResult]:
        return [case for unit in self.units[: self.read] for case in unit]

    @property
    def disagreement_rate(self) -> float:
        return self.outcomes["disagreement"] / max(self.judged_twice, 1)

    def advance(self) -> bool:
        """Read the units that have been judged. True once no more are needed."""
        while not (self.complete or self.stopped_early) and self._next_is_judged():
            self._add(self.units[self.read])
            self.read += 1
            self.stopped_early = (
                self.design.looks_early
                and not self.complete
                and self.disagreement_rate <= self._policy.pairwise.max_disagreement_rate
                and self.errors / max(self.judgments, 1) <= self._policy.judge.max_error_rate
                and self._standing() != "inconclusive"
            )
        return self.complete or self.stopped_early

    def standing(self) -> Standing:
        return self._standing() if self.complete or self.stopped_early else "inconclusive"

    def only_noise(self) -> bool:
        """Would it be just as open however the errors and abstentions had gone?"""
        open_either_way = not self._fails(self.worst) and not self._passes(self.best)
        return self.complete and bool(self.decided.all) and open_either_way

    def measurably_worse(self) -> bool:
        below = self.design.shows_below(self.best.changed, 0.5, complete=self.complete)
        return below and (mean(self.best.all) or 0) < 0.5

    def nothing_got_worse(self) -> bool:
        """Every changed output won or tied, and the suite would pass had they all lost."""
        unharmed = self.outcomes["win"] + self.outcomes["tie"] == self.outcomes.total()
        enough = round(self._had_changed_lost - self.minimum * self.read, 9) >= 0
        return self.complete and self.read > 0 and unharmed and enough

    def interval(self) -> tuple[float, float]:
        return self.design.interval(self.worst.all, self.best.all, complete=self.complete)

    def _standing(self) -> Standing:
        if self._fails(self.best):
            return "fail"
        return "pass" if self.nothing_got_worse() or self._passes(self.worst) else "inconclusive"

    def _fails(self, scores: Filling) -> bool:
        """Tested on the changed cases alone, or a group's untouched ones would water them down."""
        changed, units = mean(scores.changed), sum(scores.changed.values())
        if changed is None:
            return False
        return (
            round(changed, 9) < self.minimum - (0 if self.complete else early_margin(units))
            and (mean(scores.all) or 0) < 0.5
            and self.design.shows_below(scores.changed, 0.5, complete=self.complete)
        )

    def _passes(self, scores: Filling) -> bool:
        return (
            self.design.shows_above(scores.all, self.minimum, complete=self.complete)
            # Identical outputs must not end the run while the changed ones could still fail it.
            and (
                self.complete
                or self.design.shows_above(scores.changed, self.minimum, complete=False)
            )
            and not self._fails(scores)
        )

    def _next_is_judged(self) -> bool:
        unit = self.units[self.read]
        while self._waiting_on < len(unit) and unit[self._waiting_on].outcome != "not_judged":
            self._waiting_on += 1
        return self._waiting_on == len(unit)

    def _add(self, unit: Sequence[CaseResult]) -> None:
        self._waiting_on = 0
        for filling in (self.worst, self.best, self.decided):
            filling.add(unit)
        for case in unit:
            if case.identical:
                self._had_changed_lost += 0.5 / len(unit)
                continue
            self.outcomes[case.outcome] += 1
            self.judged_twice += case.candidate.error is None and case.outcome not in UNKNOWN
            for judgment in case.live_judgments(pair=True):
                self.judgments += 1
                self.errors += judgment.error is not None


def units_in_order(cases: Iterable[CaseResult]) -> list[list[CaseResult]]:
    """The paired cases by unit. A group's place is that of its first id, which favours no size."""
    units: dict[str, list[CaseResult]] = defaultdict(list)
    for case in sorted(cases, key=lambda case: case.case.id):
        if case.baseline is not None:
            units[case.unit].append(case)
    return sorted(units.values(), key=lambda unit: unit[0].rank)
