"""`gate plan`: what a run would cost and what it could show. It makes no request."""

import json
import math
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean

from pydantic import ValidationError

from gate.contract.load import Contract, load_local, locate
from gate.decision.advice import out_of_reach, size_advice, suite_like
from gate.decision.cases import CaseResult, unit_of
from gate.decision.evidence import Evidence
from gate.decision.result import Result
from gate.inputs.readers import read_cases, read_outputs
from gate.inputs.records import Output
from gate.judge.call import Question, Usage
from gate.judge.prices import Pricer
from gate.judge.prompts import Prompter
from gate.model import Model
from gate.pipeline.judging import open_floors, open_pairs
from gate.pipeline.prepare import prepare
from gate.pipeline.setup import Inputs
from gate.stats.power import Suite
from gate.stats.quota import Quota, passes_needed
from gate.text import count, percent

TRUE_WIN_RATES = (0.6, 0.5, 0.45, 0.4, 0.35, 0.3)
USUAL_SECONDS = 5.0
BYTES_PER_TOKEN = 3.5  # between English (4) and Chinese (3)
TOKENS_PER_VERDICT = 50
_MEASURED = 200  # prompts, enough for their mean size


class Effort(Model):
    calls: int
    input_tokens: int
    output_tokens: int
    cost: float | None
    seconds: float


class Outlook(Model):
    true_win_rate: float
    passes: float
    fails: float
    effort: Effort


class Plan(Model):
    name: str
    cases: int
    min_win_rate: float
    exhaustive: Effort
    outlooks: list[Outlook]
    tightest_min_win_rate: float | None
    cases_needed: dict[str, int | None]  # by `min_win_rate`
    advice: str
    assumptions: list[str]
    warnings: list[str]


@dataclass(frozen=True)
class _Earlier:
    result: Result | None = None
    seconds: float | None = None
    output_tokens: float | None = None


def plan(inputs: Inputs, out: Path) -> Plan:
    assumptions: list[str] = []
    warnings: list[str] = []
    evidence = _evidence(inputs, assumptions, warnings)
    policy, earlier = evidence.policy, _earlier(out, evidence.policy.name)
    units, minimum = evidence.win_rate.units, policy.pairwise.min_win_rate
    suite = Suite(len(units), early_stop=policy.early_stop)
    usual = suite
    if earlier.result:
        suite = suite_like(earlier.result.pairwise, len(units), early_stop=policy.early_stop)
    source = "usual figures" if suite == usual else f"the run in {out}"
    assumptions.append(
        f"{percent(suite.ties)} ties and {percent(1 - suite.usable)} disagreements ({source})."
    )
    pairs, floors = open_pairs(evidence.cases), open_floors(evidence.cases)
    pricing = _Pricing(evidence.contract, pairs, floors, earlier, assumptions)
    sampled_floors = _floors_judged(evidence)

    def outlook(truth: float) -> Outlook:
        passes, fails, units_read = suite.chances(truth, minimum)
        read = units_read / max(len(units), 1)
        judged = min(len(pairs), math.ceil(read * len(pairs)) + policy.judge.concurrency // 2)
        floor_skipped = fails > 0.5 and evidence.win_rate.design.looks_early
        effort = pricing.effort(judged, 0 if floor_skipped else sampled_floors)
        return Outlook(true_win_rate=truth, passes=passes, fails=fails, effort=effort)

    tightest = suite.tightest_minimum()
    targets = sorted(
        {minimum, *(each for each in (0.35, 0.4, 0.45, 0.47) if each > (tightest or 0))}
    )
    everything = pricing.effort(len(pairs), len(floors))
    if policy.judge.max_calls and policy.judge.max_calls < everything.calls:
        warnings.append(f"`judge.max_calls` allows {policy.judge.max_calls:,} of these calls.")
    return Plan(
        name=policy.name,
        cases=len(evidence.cases),
        min_win_rate=minimum,
        exhaustive=everything,
        outlooks=[outlook(truth) for truth in TRUE_WIN_RATES],
        tightest_min_win_rate=tightest,
        cases_needed={f"{each:g}": suite.units_needed(each) for each in targets},
        advice=size_advice(suite, minimum),
        assumptions=assumptions,
        warnings=warnings,
    )


def _evidence(inputs: Inputs, assumptions: list[str], warnings: list[str]) -> Evidence:
    """A team plans before it has outputs, too. Then every output is taken to change."""
    contract, root = load_local(inputs.config), locate(inputs.config)[0].root
    policy = contract.policy
    candidate, baseline = (
        root / contract.path(name) for name in (policy.candidate, policy.baseline)
    )
    has_baseline = inputs.baseline or inputs.baseline_ref or baseline.exists()
    if inputs.candidate or (candidate.exists() and has_baseline):
        prepared = prepare(inputs, None)
        evidence = Evidence(prepared.cases, prepared.contract, early_stop=policy.early_stop)
        warnings += [*prepared.around.trust.problems, *filter(None, [out_of_reach(evidence)])]
        changed = sum(not case.identical for case in prepared.cases)
        assumptions.append(f"{changed:,} of {count(len(prepared.cases), 'output')} changed.")
        return evidence
    known = read_outputs(contract.file(policy.baseline)) if baseline.exists() else {}
    assumptions.append("Every output changes" + ("." if known else ", and has 1,000 characters."))
    cases = []
    for case in read_cases(contract.file(policy.cases)):
        output = known.get(case.id) or Output("x" * 1000)
        result = CaseResult(case, output, output, unit_of(case, case.digest()), case.id)
        cases.append(result if contract.floor_criteria else replace(result, floor="pass"))
    return Evidence(cases, contract, early_stop=policy.early_stop)


def _earlier(out: Path, name: str) -> _Earlier:
    with suppress(OSError, ValueError, KeyError, ValidationError):
        result = Result.model_validate_json((out / "result.json").read_bytes())
        with (out / "judgments.jsonl").open("rb") as file:
            calls = [json.loads(line) for line, _ in zip(file, range(_MEASURED), strict=False)]
        seconds = [call["latency"] for call in calls if call["latency"]]
        tokens = [call["tokens"]["output"] for call in calls if call["tokens"]]
        if result.name == name:
            return _Earlier(
                result, fmean(seconds) if seconds else None, fmean(tokens) if tokens else None
            )
    return _Earlier()


def _floors_judged(evidence: Evidence) -> int:
    """If every output clears the floor."""
    floor, cases = evidence.floor, evidence.cases
    needed = passes_needed(evidence.policy.floor.min_pass_rate, len(cases))
    needed -= len(floor.always) + sum(case.floor == "pass" for case in cases)
    quota, drawn = Quota(len(floor.pool), needed), 0
    while drawn < len(floor.pool) and (evidence.contract.critical_criteria or not quota.met):
        quota.draw(True)
        drawn += 1
    return len(floor.always) + min(len(floor.pool), drawn + evidence.policy.judge.concurrency)


class _Pricing:
    def __init__(
        self,
        contract: Contract,
        pairs: list[CaseResult],
        floors: list[CaseResult],
        earlier: _Earlier,
        assumptions: list[str],
    ) -> None:
        self._judge, prompter = contract.policy.judge, Prompter(contract.rubric)
        self._seconds = earlier.seconds or USUAL_SECONDS
        self._pricers = [(Pricer(member), member.samples) for member in self._judge.members]

        def usage(cases: list[CaseResult], pair: bool) -> Usage:
            sizes = []
            for each in cases[:: len(cases) // _MEASURED + 1]:
                answers = (
                    (each.candidate, each.baseline) if pair and each.baseline else (each.candidate,)
                )
                prompt = prompter.prompt(Question(contract.rubric, each.case, answers))
                sizes.append(len((prompt.system + prompt.user).encode()))
            written = earlier.output_tokens or TOKENS_PER_VERDICT * (
                len(contract.rubric.criteria) + pair
            )
            return Usage(round(fmean(sizes or [0]) / BYTES_PER_TOKEN), round(written))

        self._usages = usage(pairs, True), usage(floors, False)
        assumptions.append(
            f"{self._seconds:.2g} s a call ({'measured' if earlier.seconds else 'a guess'}), "
            f"{self._judge.concurrency} at a time, and nothing cached."
        )
        if not earlier.output_tokens:
            assumptions.append("No reasoning tokens. A model that thinks first costs more.")

    def effort(self, pairs: int, floors: int) -> Effort:
        asks, votes = list(zip((2 * pairs, floors), self._usages, strict=True)), self._judge.votes
        bills = [
            (n * samples, pricer.cost(usage))
            for n, usage in asks
            for pricer, samples in self._pricers
        ]
        calls = votes * sum(n for n, _ in asks)
        return Effort(
            calls=calls,
            input_tokens=votes * sum(n * usage.input for n, usage in asks),
            output_tokens=votes * sum(n * usage.output for n, usage in asks),
            cost=None
            if any(cost is None for _, cost in bills)
            else sum(n * (c or 0) for n, c in bills),
            seconds=math.ceil(calls / self._judge.concurrency) * self._seconds,
        )
