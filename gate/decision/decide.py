"""From the rules to one verdict."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

from gate import __version__
from gate.calibration.trust import Trust, label_sources
from gate.decision.evidence import Evidence
from gate.decision.result import (
    EXIT_CODES,
    Calibration,
    ContractState,
    Floor,
    JudgeSummary,
    Pairwise,
    Result,
    Rule,
    Verdict,
)
from gate.decision.rules import evidence_rules
from gate.decision.tallies import floor_figures, pairwise_figures
from gate.judge.identity import Identity
from gate.judge.spend import Spend
from gate.text import count, percent, share

ACCEPT_LABEL = "gate:accept-contract"
_PRECEDENCE: tuple[Verdict, ...] = ("untrusted", "fail", "inconclusive", "pass")
# An open win rate is often only the symptom of one of these.
_CAUSES = ("budget", "error_rate", "unpaired_rate", "disagreement_rate", "critical")
_WINS_TO_SUSPECT = 10


@dataclass(frozen=True)
class Circumstances:
    """All that a result says beside the judged cases."""

    identity: Identity
    trust: Trust
    contract: ContractState
    warnings: list[str]
    started: datetime
    starts_gating: bool = False  # the base is advisory, and the change under test ends that


def decide(
    evidence: Evidence, around: Circumstances, spend: Spend, *, judged: bool = True
) -> Result:
    """`judged` is False when the judge was refused, so that no figure of its shows."""
    policy, advisory = evidence.policy, evidence.policy.mode == "advisory"
    pairwise = Pairwise(min_win_rate=policy.pairwise.min_win_rate, not_judged=len(evidence.cases))
    floor = Floor(min_pass_rate=policy.floor.min_pass_rate, not_judged=len(evidence.cases))
    rules = []
    if judged:
        for sample in (evidence.win_rate, *evidence.win_rate_by_tag.values()):
            sample.advance()
        pairwise, floor = pairwise_figures(evidence), floor_figures(evidence)
        rules = list(evidence_rules(evidence, floor))
    rules.append(_calibration_rule(evidence, around))
    if not all(change.free for change in around.contract.changes):
        rules.append(_contract_rule(around.contract))
    verdict = next(each for each in _PRECEDENCE if any(rule.status == each for rule in rules))
    deciding = sorted(
        (rule for rule in rules if rule.status == verdict and rule.reason),
        key=lambda rule: _CAUSES.index(rule.id) if rule.id in _CAUSES else len(_CAUSES),
    )
    if verdict == "untrusted":
        reasons = ([] if around.starts_gating else around.trust.problems) or [deciding[0].reason]
    else:
        reasons = [rule.reason for rule in deciding] or [_why_it_passed(evidence, pairwise)]
    # A changed contract is often why an old judge is refused, and the label is then the way out.
    steps = [*deciding, *(rule for rule in rules if rule.id == "contract" and not advisory)]
    tolerated = policy.on_inconclusive == "warn" and all(rule.only_noise for rule in deciding)
    return Result(
        name=policy.name,
        created=around.started.replace(microsecond=0),
        version=__version__,
        verdict=verdict,
        exit_code=0
        if advisory or (verdict == "inconclusive" and tolerated)
        else EXIT_CODES[verdict],
        advisory=advisory,
        headline=reasons[0],
        reasons=reasons,
        next_steps=list(dict.fromkeys(rule.next_step for rule in steps if rule.next_step)),
        warnings=[*around.trust.warnings, *around.warnings, *_length_warning(pairwise)],
        notes=list(_notes(evidence, pairwise, floor)) if judged else [],
        rules=rules,
        cases=len(evidence.cases),
        pairwise=pairwise,
        floor=floor,
        judge=_judge_summary(evidence, around, spend),
        calibration=_calibration(evidence, around.trust),
        contract=around.contract,
    )


def _calibration_rule(evidence: Evidence, around: Circumstances) -> Rule:
    trust = around.trust
    figures, figure = trust.figures, "none"
    if figures and figures.kappa is not None:
        people = "" if figures.human_kappa is None else f" (people {figures.human_kappa:.2f})"
        figure = f"κ {figures.kappa:.2f}{people}, {count(trust.age_days, 'day')} old"
    reason, next_step = " ".join(trust.problems), trust.next_step * bool(trust.problems)
    if around.starts_gating:
        reason = "The base is still advisory. Gating starts once this change is merged."
        next_step = f"To try the new contract on this change, add the label `{ACCEPT_LABEL}`."
    elif evidence.policy.mode == "advisory":
        reason = reason or "The judge is calibrated, but the policy is still advisory."
        next_step = f"{next_step} To start gating, remove `mode: advisory`.".strip()
    return Rule(
        id="calibration",
        title="Judge calibration",
        status="untrusted" if reason else "pass",
        figure=figure,
        threshold=f"at least {evidence.policy.calibration.min_kappa:.2f}",
        reason=reason,
        next_step=next_step,
    )


def _contract_rule(contract: ContractState) -> Rule:
    changes = count(sum(not change.free for change in contract.changes), "change")
    rule = Rule(
        id="contract",
        title="Contract",
        status="pass",
        figure=f"{changes}, accepted",
        threshold="accepted",
    )
    if contract.source != "base":
        return rule
    waiting = {
        "status": "inconclusive",
        "figure": f"{changes}, not accepted",
        "reason": "This change edits the contract, so it was judged by the old one.",
        "next_step": "If the new contract is intended, a maintainer adds the label "
        f"`{ACCEPT_LABEL}` (outside a pull request, pass `--accept-contract`).",
    }
    return rule.model_copy(update=waiting)


def _why_it_passed(evidence: Evidence, pairwise: Pairwise) -> str:
    if not evidence.win_rate.outcomes:
        which = "output with a baseline" if pairwise.unpaired else "output"
        return f"No {which} changed, and the floor holds."
    if pairwise.interval[0] >= 0.5:
        return "The candidate is better than the baseline."
    if evidence.win_rate.nothing_got_worse():
        return "Every changed output won or tied."
    return "The candidate is within your margin of the baseline."


def _notes(evidence: Evidence, pairwise: Pairwise, floor: Floor) -> Iterator[str]:
    read, paired = len(evidence.win_rate.cases), pairwise.not_judged + len(evidence.win_rate.cases)
    if pairwise.stopped_early:
        bar = share(pairwise.min_win_rate if evidence.win_rate.standing() == "pass" else 0.5)
        yield (
            f"{read:,} of {paired:,} pairs, taken in a fixed random order, were enough: the "
            f"interval had cleared {bar}, and it allows for stopping early."
        )
    if floor.stopped_early and evidence.floor.standing() != "inconclusive":
        yield (
            f"The floor was settled on {len(evidence.cases) - floor.not_judged:,} of "
            f"{len(evidence.cases):,} cases, by a sample that misleads at most 1% of the time."
        )
    if (pairwise.not_judged or floor.not_judged) and not evidence.cap:
        yield "Judging stopped once the verdict was known. `gate run --exhaustive` judges all."
    if pairwise.identical:
        yield f"Ties that needed no call, as the outputs are identical: {pairwise.identical:,}."
    if (units := evidence.win_rate.read) < read:
        yield f"Groups and repeats count once: {read:,} pairs are {units:,} units."


def _length_warning(pairwise: Pairwise) -> Iterator[str]:
    length = pairwise.length
    if not length or not length.ratio or length.when_longer.wins < _WINS_TO_SUSPECT:
        return
    if length.ratio > 1.1 and length.raw_win_rate - length.adjusted_win_rate > 0.1:
        yield (
            f"The wins may be bought with length: the candidate writes {length.ratio:.1f} times as "
            f"much, and at equal length its win rate would be {percent(length.adjusted_win_rate)}."
        )


def _judge_summary(evidence: Evidence, around: Circumstances, spend: Spend) -> JudgeSummary:
    judgments = evidence.judgments()
    kinds = Counter(str(each.error_kind) for each in judgments if each.error)
    return JudgeSummary(
        **dict(spend),
        identity=around.identity.digest,
        provider=", ".join(member.provider for member in evidence.policy.judge.members),
        model=around.identity.parts["model"],
        served_models=sorted({each.served_model for each in judgments if each.served_model}),
        judgments=len(judgments),
        errors=kinds.total(),
        error_rate=evidence.error_rate(),
        errors_by_kind=dict(kinds.most_common()),
    )


def _calibration(evidence: Evidence, trust: Trust) -> Calibration | None:
    if not trust.evidence or not trust.figures:
        return None
    return Calibration(
        report=trust.report,
        created=trust.evidence.created,
        age_days=trust.age_days,
        kappa=trust.figures.kappa,
        human_kappa=trust.figures.human_kappa,
        label_sources=label_sources(trust.evidence.items, evidence.policy.calibration),
    )
