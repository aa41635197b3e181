"""The judge as its callers see it: one model or several, comparing pairs and grading outputs."""

import asyncio
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import AsyncExitStack
from typing import Self

from gate.contract.load import Contract
from gate.digest import digest
from gate.inputs.records import Case, Output
from gate.judge.budget import Budget
from gate.judge.cache import Cache
from gate.judge.call import Question
from gate.judge.identity import identify
from gate.judge.judgment import Judgment, Order
from gate.judge.prompts import Prompter, seen_of_answer, seen_of_case
from gate.judge.schedule import together
from gate.judge.voter import Ballot, Shared, Voter
from gate.judge.voting import Comparison, Grading


class Judge:
    """Use it as an async context manager. What is in the cache returns without yielding."""

    def __init__(
        self,
        contract: Contract,
        cache: Cache,
        environ: Mapping[str, str],
        calibrated_models: Sequence[str | None] = (),
    ) -> None:
        self.settings, self._rubric = contract.policy.judge, contract.rubric
        self.identity = identify(contract)
        self.budget = Budget(self.settings.max_calls, self.settings.max_cost)
        self.shared = Shared(
            self.settings,
            self.identity.digest,
            Prompter(self._rubric),
            cache,
            self.budget,
            asyncio.Semaphore(self.settings.concurrency),
            environ,
            contract.home,
        )
        models = calibrated_models or [None] * len(self.settings.members)
        self.voters = [Voter(self.shared, place, model) for place, model in enumerate(models)]
        self._stack = AsyncExitStack()

    async def __aenter__(self) -> Self:
        for voter in self.voters:
            await self._stack.enter_async_context(voter.dispatcher)
        return self

    async def __aexit__(self, *ending: object) -> None:
        await self._stack.__aexit__(*ending)  # type: ignore[arg-type]

    @property
    def outage(self) -> str | None:
        outages = (voter.dispatcher.outage for voter in self.voters)
        return next((outage.message for outage in outages if outage), None)

    async def compare(self, case: Case, a: Output, b: Output, *, repeat: int = 0) -> Comparison:
        return Comparison(await self._vote(self.ballots(case, (a, b), repeat)))

    async def grade(
        self, case: Case, output: Output, critical: Collection[str], *, repeat: int = 0
    ) -> Grading:
        """Grade every criterion, and ask twice more if one of `critical` fails."""
        ask = 3 * repeat
        first = Grading(await self._vote(self.ballots(case, (output,), ask)))
        if not any(first.grade(criterion) == "fail" for criterion in critical):
            return first
        again = (ballot for n in (1, 2) for ballot in self.ballots(case, (output,), ask + n))
        return Grading(first.judgments + await self._vote(again))

    def ballots(
        self, case: Case, answers: tuple[Output, ...], ask: int = 0
    ) -> Iterator[tuple[Voter, Ballot]]:
        """Every call that one judgment of these answers takes."""
        asked = digest(seen_of_case(self._rubric, case))
        seen = [digest(seen_of_answer(self._rubric, answer)) for answer in answers]
        orders: dict[Order, int] = {"ab": 1, "ba": -1} if len(answers) == 2 else {"single": 1}
        for order, step in orders.items():
            question, shown = (
                Question(self._rubric, case, answers[::step]),
                digest(asked, seen[::step]),
            )
            for voter in self.voters:
                for sample in range(voter.member.samples):
                    yield voter, Ballot(question, order, shown, sample, ask)

    async def _vote(self, ballots: Iterator[tuple[Voter, Ballot]]) -> tuple[Judgment, ...]:
        recalled = [(voter, ballot, voter.recall(ballot)) for voter, ballot in ballots]
        missing = [voter.ask(ballot) for voter, ballot, known in recalled if not known]
        fresh = iter(await together(missing))
        return tuple(known or next(fresh) for _, _, known in recalled)
