"""Asking the judge about gold items, through the same code as a run."""

from collections.abc import Awaitable, Callable, Iterator, Sequence
from functools import partial

from gate.calibration.gold import resolve
from gate.calibration.probes import doctor
from gate.calibration.report import Measured, Verdict
from gate.contract.load import Contract
from gate.contract.policy import CalibrationSettings, Probe
from gate.contract.rubric import WINNER
from gate.errors import GateError, JudgeChanged
from gate.inputs.records import Item, Output
from gate.judge.budget import CapReached
from gate.judge.judgment import Judgment
from gate.judge.panel import Judge
from gate.judge.schedule import for_each
from gate.judge.voting import Grade, explanation
from gate.text import listing

Progress = Callable[[int, int, int], None]
Job = Callable[[], Awaitable[None]]
# A disputed alarm blocks the gate and goes to people, so it counts as caught.
_VERDICTS: dict[Grade, Verdict] = {
    "pass": "pass",
    "cleared": "pass",
    "fail": "fail",
    "disputed": "fail",
    "uncertain": "uncertain",
    "error": "error",
}


def probes_for(subject: str, settings: CalibrationSettings) -> list[Probe]:
    """An empty answer rightly passes some criteria, such as doing no harm."""
    answer_needed = subject == WINNER or subject in settings.null_must_fail
    return [probe for probe in settings.probes if answer_needed or probe != "null_answer"]


class Examiner:
    def __init__(
        self, judge: Judge, contract: Contract, items: dict[str, Item], progress: Progress
    ) -> None:
        self._judge, self._contract, self._items = judge, contract, items
        self._settings = contract.policy.calibration
        self._progress = progress
        self._done = self._total = 0
        self._served: list[set[str]] = [set() for _ in judge.voters]

    @property
    def served_models(self) -> list[str | None]:
        return [min(models, default=None) for models in self._served]

    async def measure(self, entries: Sequence[Measured]) -> list[Measured]:
        """Each entry with its verdict; then some asked again, and some probed."""
        measured = list(entries)
        golds = [resolve(entry.votes, self._settings) for entry in entries]
        # By digest, so that the samples below are spread over the gold whatever its row order.
        order = sorted((i for i, gold in enumerate(golds) if gold), key=lambda i: entries[i].digest)

        async def first(index: int) -> None:
            measured[index] = await self.ask(measured[index])

        async def repeat(index: int) -> None:
            again = await self.ask(measured[index], repeat=1)
            measured[index] = measured[index].model_copy(update={"repeat": again.verdict})

        async def probe(index: int, name: Probe, turn: int) -> None:
            verdict = (await self.ask(measured[index], probe=(name, turn))).verdict
            probes = dict(sorted((measured[index].probes | {name: verdict}).items()))
            measured[index] = measured[index].model_copy(update={"probes": probes})

        def follow_ups() -> Iterator[Job]:
            for subject in (WINNER, *self._contract.floor_criteria):
                mine = [i for i in order if entries[i].subject == subject]
                yield from (partial(repeat, i) for i in mine[: self._settings.repeat_items])
                # Only where the judge saw the fault, so a changed verdict is the probe's doing.
                seen = [i for i in mine if measured[i].verdict == golds[i] in ("a", "b", "fail")]
                for name in probes_for(subject, self._settings):
                    for turn, index in enumerate(seen[: self._settings.probe_items]):
                        yield partial(probe, index, name, turn)

        await self.run([partial(first, index) for index in order])
        await self.run(list(follow_ups()))
        return measured

    async def run(self, jobs: Sequence[Job]) -> None:
        async def work(job: Job) -> None:
            await job()
            self._done += 1
            self._progress(self._done, self._total, self._judge.budget.calls)

        self._total += len(jobs)
        try:
            await for_each(jobs, work, self._judge.settings.concurrency)
        except CapReached as cap:
            raise GateError(f"Stopped at `judge.{cap}`. Raise it, or run again to go on.") from None
        if self._judge.outage:
            raise GateError(f"The judge is down: {self._judge.outage}. Run again to go on.")

    async def ask(
        self, entry: Measured, repeat: int = 0, probe: tuple[Probe, int] | None = None
    ) -> Measured:
        item, subject = self._items[entry.id], entry.subject
        answers = [
            each for each in ((item.a, item.b) if subject == WINNER else (item.output,)) if each
        ]
        if probe:
            worse = int(entry.verdict == "a")
            rival: Output | None = answers[1 - worse] if subject == WINNER else None
            answers[worse] = doctor(probe[0], answers[worse], rival, probe[1])
        verdict: Verdict
        if subject == WINNER:
            comparison = await self._judge.compare(item.case, *answers, repeat=repeat)
            judgments, verdict, picks = (
                comparison.judgments,
                comparison.preference(),
                comparison.picks(),
            )
        else:
            critical = self._contract.critical_criteria
            grading = await self._judge.grade(item.case, answers[0], critical, repeat=repeat)
            verdict = _VERDICTS[grading.grade(subject, critical=subject in critical)]
            judgments = grading.judgments
        self._note_served(judgments)
        said = explanation(judgments, subject, verdict)
        return entry.model_copy(
            update={
                "verdict": verdict,
                "explanation": said,
                "picks": picks if subject == WINNER else (),
            }
        )

    def _note_served(self, judgments: Sequence[Judgment]) -> None:
        """Answers kept from an interrupted run must be from the same model as the new ones."""
        for judgment in judgments:
            models = self._served[judgment.member]
            if judgment.served_model:
                models.add(judgment.served_model)
            if len(models) > 1:
                raise JudgeChanged(f"The server answered as {listing(sorted(models))}. Run again.")
