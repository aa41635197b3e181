"""Each rule of the gate as one small function. The verdict and all reports derive from these."""

from collections import Counter
from collections.abc import Iterator, Sequence

from gate.decision.advice import size_advice, suite_like
from gate.decision.cases import CaseResult
from gate.decision.evidence import Evidence
from gate.decision.floor import floor_standing
from gate.decision.result import Floor, FloorTally, Rule
from gate.decision.tallies import floor_tally, tally
from gate.decision.win_rate import UNKNOWN, Standing, WinRate
from gate.stats.evidence import mean
from gate.text import code, count, listing, percent, share, span

_RERUN = "Run again: only the failed judgments are asked anew."
_REVIEW = "Rule on those cases with `gate label review`."


def evidence_rules(evidence: Evidence, floor: Floor) -> Iterator[Rule]:
    policy = evidence.policy
    yield win_rate(evidence, evidence.win_rate)
    for tag, sample in evidence.win_rate_by_tag.items():
        yield _for_tag(win_rate(evidence, sample), tag)
    yield pass_rate(evidence.cases, floor, evidence.floor.standing(), policy.floor.min_pass_rate)
    for tag, minimum in policy.floor.min_pass_rate_by_tag.items():
        cases = evidence.tagged(tag)
        standing = floor_standing(cases, minimum) if cases else "inconclusive"
        yield _for_tag(pass_rate(cases, floor_tally(cases), standing, minimum), tag)
    if (
        evidence.contract.critical_criteria
        or any(check.critical for check in policy.floor.checks)
        or any(case.case.critical for case in evidence.cases)
    ):
        yield critical(evidence)
    yield disagreement_rate(evidence)
    yield error_rate(evidence)
    if evidence.unpaired()[0]:
        yield unpaired_rate(evidence)
    if evidence.cap:
        yield budget(evidence.cap)


def win_rate(evidence: Evidence, sample: WinRate) -> Rule:
    cases, status, goal = sample.cases, sample.standing(), share(sample.minimum)
    counts, rate = tally(c.outcome for c in cases), mean(sample.decided.all)
    interval = span(sample.interval())
    results = f"{counts.wins} W, {counts.ties} T, {counts.losses} L"
    unknown, reason, next_step, noise = counts.errors + counts.uncertain, "", "", False
    if unknown:
        results += f", {unknown} without a verdict"
    if status == "fail" and not evidence.within_limits():
        status, reason = "inconclusive", "The candidate looks worse, but the run broke a limit."
    elif status == "fail":
        reason = "The candidate is worse than the baseline."
    elif status == "pass":
        reason = (
            "The candidate is measurably worse, within your margin." * sample.measurably_worse()
        )
    elif not sample.units:
        reason, next_step = "No case has a baseline to compare with.", "Refresh the baseline."
    elif not sample.complete:
        reason = "The win rate was not settled before the run ended."
    elif sample.only_noise():
        noise, reason = True, f"There are too few cases to show a win rate above {goal}."
        like = suite_like(counts, len(sample.units), early_stop=evidence.early_stop)
        next_step = f"Add cases, or improve the candidate. {size_advice(like, sample.minimum)}"
    elif unknown:
        reason = f"The win rate turns on {count(unknown, 'case')} without a verdict."
        next_step = _way_out(cases)
    else:
        reason, next_step = "The two orders disagree on every pair.", _REVIEW
    behind = ("loss",) if status != "inconclusive" or noise else ("loss", *UNKNOWN)
    return Rule(
        id="win_rate",
        title="Win rate",
        status=status,
        figure=f"{percent(rate)} ({interval}) · {results}" if cases else "not judged",
        threshold=f"above {goal}",
        reason=reason,
        next_step=next_step,
        cases=[case.case.id for case in cases if case.outcome in behind and status != "pass"],
        only_noise=noise,
    )


def pass_rate(
    cases: Sequence[CaseResult], counts: FloorTally, status: Standing, minimum: float
) -> Rule:
    known, unknown = counts.passed + counts.failed, counts.uncertain + counts.errors
    figure = f"{percent(counts.pass_rate, minimum)} of {known:,}"
    if counts.pass_rate is None:
        figure = f"{counts.failed:,} of {len(cases):,} failed"
    figure += f", {unknown:,} without a verdict" * bool(unknown)
    figure += f", {counts.not_judged:,} not judged" * bool(counts.not_judged)
    reason, next_step = "", ""
    if status == "fail":
        causes = Counter(f.id for case in cases for f in case.findings if f.status == "fail")
        common = listing((name for name, _ in causes.most_common(3)), 3)
        reason = f"Too many outputs miss the floor, most of them on {common}."
    elif status == "inconclusive" and (counts.not_judged or not unknown):
        reason = "The floor was not settled before the run ended."
    elif status == "inconclusive":
        reason = f"The floor turns on {count(unknown, 'case')} without a verdict."
        next_step = _way_out(cases)
    behind = {"fail": ("fail",), "inconclusive": UNKNOWN, "pass": ()}[status]
    return Rule(
        id="floor",
        title="Floor",
        status=status,
        figure=figure,
        threshold=f"at least {share(minimum)}",
        reason=reason,
        next_step=next_step,
        cases=[case.case.id for case in cases if case.floor in behind],
    )


def critical(evidence: Evidence) -> Rule:
    def having(*statuses: str) -> list[str]:
        return [
            case.case.id
            for case in evidence.cases
            if any(each.critical and each.status in statuses for each in case.findings)
        ]

    failed, unsure, errored = having("fail"), having("disputed", "uncertain"), having("error")
    everywhere = bool(evidence.contract.critical_criteria)
    unjudged = sum(
        c.floor == "not_judged" and (everywhere or c.case.critical) for c in evidence.cases
    )
    figures = {
        "failed": len(failed),
        "to review": len(unsure),
        "without a verdict": len(errored),
        "cleared on asking again": len(having("cleared")),
        "not judged": unjudged,
    }
    status: Standing = "inconclusive"
    if failed:
        status, reason, next_step = "fail", f"Critical failure in {listing(failed, 3)}.", ""
    elif unsure:
        reason = f"The judge is not sure whether {listing(unsure, 3)} failed critically."
        next_step = _REVIEW
    elif errored:
        reason, next_step = (
            f"Critical criteria got no verdict on {listing(errored, 3)}.",
            _way_out(evidence.cases),
        )
    elif unjudged:
        reason, next_step = "Not everything critical was judged before the run ended.", ""
    else:
        status, reason, next_step = "pass", "", ""
    return Rule(
        id="critical",
        title="Critical failures",
        status=status,
        figure=", ".join(f"{n:,} {what}" for what, n in figures.items() if n) or "none",
        threshold="none",
        reason=reason,
        next_step=next_step,
        cases=list(dict.fromkeys(failed or unsure + errored)),
    )


def disagreement_rate(evidence: Evidence) -> Rule:
    sample = evidence.win_rate
    flipped = [case.case.id for case in sample.cases if case.outcome == "disagreement"]
    return _limit(
        "disagreement_rate",
        "Disagreement rate",
        (len(flipped), sample.judged_twice),
        evidence.policy.pairwise.max_disagreement_rate,
        "The judge's verdict too often depends on which answer it sees first.",
        _REVIEW,
        flipped,
    )


def error_rate(evidence: Evidence) -> Rule:
    judgments = evidence.judgments()
    failed = [each for each in judgments if each.error]
    usual = Counter(each.error for each in failed).most_common(1)
    lasting = all(each.failed_for_good for each in failed)
    return _limit(
        "error_rate",
        "Judge error rate",
        (len(failed), len(judgments)),
        evidence.policy.judge.max_error_rate,
        f"Too many judgments failed, most with: {usual[0][0] if usual else ''}".rstrip(".") + ".",
        "Remove that cause and run again. Or rule on those cases with `gate label review`."
        if lasting
        else _RERUN,
        list(dict.fromkeys(each.case for each in failed)),
    )


def unpaired_rate(evidence: Evidence) -> Rule:
    missing, rate = evidence.unpaired()
    return _limit(
        "unpaired_rate",
        "Cases without a baseline",
        (len(missing), round(len(missing) / rate)),
        evidence.policy.pairwise.max_unpaired_rate,
        "Too many cases have no usable baseline.",
        "Generate the baseline of those cases, with the code that it stands for. On a pull "
        "request, also add the label `gate:accept-contract`, so that the new rows count at once.",
        [case.case.id for case in missing],
    )


def budget(cap: str) -> Rule:
    return Rule(
        id="budget",
        title="Budget",
        status="inconclusive",
        figure="spent",
        threshold=f"`{cap}`",
        reason=f"The run stopped at `judge.{cap}`.",
        next_step="Raise the cap, or run again: what was judged is in the cache.",
    )


def _way_out(cases: Sequence[CaseResult]) -> str:
    """For cases without a verdict."""
    errored = (c for c in cases if "error" in (c.outcome, *(each.status for each in c.findings)))
    return _RERUN if any(not case.needs_a_ruling for case in errored) else _REVIEW


def _limit(
    name: str,
    title: str,
    counts: tuple[int, int],
    limit: float,
    reason: str,
    next_step: str,
    cases: list[str],
) -> Rule:
    part, whole = counts
    rate = part / max(whole, 1)
    figure, threshold = f"{percent(rate, limit)} ({part:,} of {whole:,})", f"at most {share(limit)}"
    rule = Rule(id=name, title=title, status="pass", figure=figure, threshold=threshold)
    broken = {"status": "inconclusive", "reason": reason, "next_step": next_step, "cases": cases}
    return rule.model_copy(update=broken) if rate > limit else rule


def _for_tag(rule: Rule, tag: str) -> Rule:
    reason = rule.reason and f"In {code(tag)}: {rule.reason[0].lower()}{rule.reason[1:]}"
    names = {"id": f"{rule.id}:{tag}", "title": f"{rule.title} in {code(tag)}"}
    return rule.model_copy(update=names | {"reason": reason})
