"""One model of the judge: a question goes in, and a judgment comes out of the cache or a call."""

import asyncio
import json
import time
from collections.abc import Mapping
from dataclasses import astuple, dataclass
from pathlib import Path

from gate.contract.judge import JudgeSettings
from gate.digest import digest
from gate.errors import GateError, JudgeChanged
from gate.inputs.records import Json
from gate.judge.budget import Budget
from gate.judge.cache import Cache
from gate.judge.call import CallFailed, Connection, Prompt, Question, Reply, Usage
from gate.judge.judgment import Judgment, Order
from gate.judge.prices import Pricer
from gate.judge.prompts import Prompter
from gate.judge.providers.registry import open_backend
from gate.judge.replies import read_reply
from gate.judge.retry import Dispatcher, within
from gate.text import code, redact


@dataclass(frozen=True, slots=True)
class Ballot:
    """One question to one model. Each `sample` and each `ask` is a call of its own."""

    question: Question
    order: Order
    digest: str
    sample: int
    ask: int


@dataclass(frozen=True)
class Shared:
    """What all the models of one judge have in common."""

    settings: JudgeSettings
    identity: str
    prompter: Prompter
    cache: Cache
    budget: Budget
    slots: asyncio.Semaphore
    environ: Mapping[str, str]
    home: Path


class Voter:
    def __init__(self, shared: Shared, place: int, calibrated_model: str | None) -> None:
        settings = shared.settings
        self.member = settings.members[place]
        self.served_model = calibrated_model  # or, without one, the first that answers
        self.backend = open_backend(self.member, shared.environ, shared.home)
        self.dispatcher = Dispatcher(settings.concurrency, settings.max_retries, shared.slots)
        self.scope = digest(shared.identity, place, self.backend.endpoint, calibrated_model)[:32]
        self._shared, self._place = shared, place
        self._pricer = Pricer(self.member)
        self._asking: dict[str, asyncio.Event] = {}
        self._warming: dict[bool, asyncio.Event] = {}
        self.worst_case(Prompt("", ""))  # a cap that cannot be held is refused before any call

    def key(self, ballot: Ballot) -> str:
        return f"{self.scope}{ballot.digest[:40]}.{ballot.sample}.{ballot.ask}"

    def recall(self, ballot: Ballot) -> Judgment | None:
        entry = self._shared.cache.get(self.key(ballot))
        if entry is None:
            return None
        self._shared.budget.cache_hits += 1
        return self._judgment(ballot, entry, attempts=0, cached=True)

    async def ask(self, ballot: Ballot) -> Judgment:
        """Ask, unless another case has just asked the very same thing."""
        key = self.key(ballot)
        while key in self._asking:
            await self._asking[key].wait()
        if known := self.recall(ballot):
            return known
        self._asking[key] = asyncio.Event()
        try:
            return await self._warm_then_call(ballot)
        finally:
            self._asking.pop(key).set()

    def keep(self, ballot: Ballot, reply: Reply, latency: float) -> dict[str, Json]:
        """Check a reply's model, read its verdicts and store them."""
        self.check_served(
            reply.served_model + ("" if reply.named else " (not named by the server)")
        )
        criteria = [criterion.id for criterion in ballot.question.rubric.criteria]
        text = redact(reply.text, self.backend.secrets)
        verdicts, explanations = read_reply(text, criteria, ballot.order != "single")
        entry = {
            "verdicts": verdicts,
            "explanations": explanations,
            "served_model": self.served_model,
            "tokens": reply.usage and astuple(reply.usage),
            "latency": round(latency, 3),
        }
        self._shared.cache.put(self.key(ballot), entry)
        return entry

    def check_served(self, served: str | None) -> None:
        served = served and redact(served, self.backend.secrets)
        self.served_model = self.served_model or served
        if served and served != self.served_model:
            raise JudgeChanged(
                f"The server answered as {code(served)}, but the judge is "
                f"{code(self.served_model)}. Pin that model, or run `gate calibrate` again."
            )

    def bill(self, outcome: Reply | CallFailed, *, batch: bool = False) -> float | None:
        """Record what one attempt cost, and return that if it is known."""
        if outcome.usage:
            cost = self._pricer.cost(outcome.usage, outcome.served_model, batch=batch)
        elif isinstance(outcome, Reply):
            cost = 0 if self.member.provider == "offline" else None
        else:
            return None if outcome.kind == "timeout" else 0  # a late reply may still be billed
        self._shared.budget.record(outcome.usage, cost)
        return cost

    def worst_case(self, prompt: Prompt) -> float:
        """The most that a call can cost, where there is a cap to hold."""
        if self._shared.budget.max_cost is None or self.member.provider == "offline":
            return 0
        model, limit = code(self.member.model), self.backend.output_limit
        # A token is at least one byte. The rest allows for the provider's own framing.
        size = len((prompt.system + prompt.user + json.dumps(prompt.schema)).encode()) + 500
        cost = self._pricer.worst_case(size, limit or 0)
        if cost is None:
            raise GateError(f"`judge.max_cost` needs the price of {model}. Set `judge.prices`.")
        if limit is None:
            raise GateError(
                f"`judge.max_cost` cannot hold while {model} may write without limit. Set its "
                "output limit in `judge.params` (such as `max_completion_tokens`)."
            )
        return cost

    async def _warm_then_call(self, ballot: Ballot) -> Judgment:
        pair = ballot.order != "single"
        if self.backend.warm_first and pair not in self._warming:
            self._warming[pair] = asyncio.Event()
        elif self.backend.warm_first:
            await self._warming[pair].wait()
        try:
            return await self._call(ballot, self._warming.get(pair))
        finally:
            if pair in self._warming:
                self._warming[pair].set()

    async def _call(self, ballot: Ballot, warmed: asyncio.Event | None) -> Judgment:
        attempts = 0

        async def attempt(connection: Connection) -> dict[str, Json]:
            nonlocal attempts
            prompt = self._shared.prompter.prompt(ballot.question)
            worst_case, cost = self.worst_case(prompt), None
            await self._shared.budget.reserve(worst_case)
            attempts += 1
            started = time.monotonic()
            try:
                asking = self.backend.ask(prompt, connection)
                reply = await within(self._shared.settings.timeout_seconds, asking)
                cost = self.bill(reply)
            except CallFailed as failure:
                cost = self.bill(failure)
                self.check_served(failure.served_model)
                raise
            finally:
                self._shared.budget.release(0 if cost is None else worst_case - cost)
                if warmed:
                    warmed.set()
            self.dispatcher.throttle.pause(reply.pause)
            return self.keep(ballot, reply, time.monotonic() - started)

        try:
            entry = await self.dispatcher.call(attempt)
        except CallFailed as failure:
            error = redact(failure.message, self.backend.secrets)
            entry = {"verdicts": {}, "explanations": {}, "error": error, "error_kind": failure.kind}
        return self._judgment(ballot, entry, attempts, cached=False)

    def _judgment(
        self, ballot: Ballot, entry: dict[str, Json], attempts: int, cached: bool
    ) -> Judgment:
        tokens = entry.pop("tokens", None)
        return Judgment(
            case=ballot.question.case.id,
            order=ballot.order,
            digest=ballot.digest,
            identity=self._shared.identity,
            member=self._place,
            sample=ballot.sample,
            ask=ballot.ask,
            tokens=Usage(*tokens) if tokens else None,
            attempts=attempts,
            cached=cached,
            **entry,
        )
