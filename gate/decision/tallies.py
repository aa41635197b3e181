"""The counts and rates of a result."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from statistics import fmean

from gate.decision.cases import CaseResult, Outcome
from gate.decision.evidence import Evidence
from gate.decision.result import Floor, FloorTally, Length, Pairwise, Tally
from gate.decision.win_rate import SCORES
from gate.stats.evidence import mean
from gate.stats.length import at_equal_length, length_gap


def tally(outcomes: Iterable[Outcome]) -> Tally:
    counts = Counter(outcomes)
    return Tally(
        wins=counts["win"],
        ties=counts["tie"],
        losses=counts["loss"],
        disagreements=counts["disagreement"],
        uncertain=counts["uncertain"],
        errors=counts["error"],
        win_rate=mean({score: counts[outcome] for outcome, score in SCORES.items()}),
    )


def floor_tally(cases: Iterable[CaseResult]) -> FloorTally:
    counts = Counter(case.floor for case in cases)
    return FloorTally(
        passed=counts["pass"],
        failed=counts["fail"],
        uncertain=counts["uncertain"],
        errors=counts["error"],
        not_judged=counts["not_judged"],
        pass_rate=mean({1: counts["pass"], 0: counts["fail"]}),
    )


def pairwise_figures(evidence: Evidence) -> Pairwise:
    sample = evidence.win_rate
    read, paired = sample.cases, sum(map(len, sample.units))
    judged = [case for case in read if case.by_criterion]
    by_tag = _by_tag(read) | {tag: each.cases for tag, each in evidence.win_rate_by_tag.items()}
    return Pairwise(
        **dict(tally(case.outcome for case in read)) | {"win_rate": mean(sample.decided.all)},
        not_judged=paired - len(read),
        unpaired=len(evidence.cases) - paired,
        identical=sum(case.identical for case in read),
        units=round(sum(sample.decided.all.values())),
        interval=sample.interval(),
        min_win_rate=sample.minimum,
        disagreement_rate=sample.disagreement_rate,
        stopped_early=sample.stopped_early,
        by_criterion={
            criterion.id: tally(case.by_criterion[criterion.id] for case in judged)
            for criterion in (evidence.contract.rubric.criteria if judged else ())
        },
        by_tag={tag: tally(case.outcome for case in cases) for tag, cases in by_tag.items()},
        length=_length(judged),
    )


def floor_figures(evidence: Evidence) -> Floor:
    cases = evidence.cases
    failures = Counter(f.id for case in cases for f in case.findings if f.status == "fail")
    return Floor(
        **dict(floor_tally(cases)) | {"pass_rate": _estimated_pass_rate(evidence)},
        min_pass_rate=evidence.policy.floor.min_pass_rate,
        stopped_early=evidence.floor.stopped_early,
        failures=dict(failures.most_common()),
        by_tag={tag: floor_tally(tagged) for tag, tagged in _by_tag(cases).items()},
    )


def _estimated_pass_rate(evidence: Evidence) -> float | None:
    """Failed checks are all known but the rest is sampled, so the sample stands for its pool."""
    whole, pool = floor_tally(evidence.cases), floor_tally(evidence.floor.pool)
    if not whole.not_judged:
        return whole.pass_rate
    if pool.pass_rate is None:
        return None
    expected = whole.passed + pool.pass_rate * pool.not_judged
    return expected / (whole.passed + whole.failed + pool.not_judged)


def _by_tag(cases: Sequence[CaseResult]) -> dict[str, list[CaseResult]]:
    groups = defaultdict(list)
    for case in cases:
        for tag in case.case.tags:
            groups[tag].append(case)
    return dict(sorted(groups.items()))


def _length(judged: Sequence[CaseResult]) -> Length | None:
    rows = [
        (len(case.candidate.text), len(case.baseline.text), case.outcome)
        for case in judged
        if case.baseline and case.outcome in SCORES
    ]
    if not rows:
        return None
    theirs_in_all = sum(theirs for _, theirs, _ in rows)
    return Length(
        ratio=sum(ours for ours, _, _ in rows) / theirs_in_all if theirs_in_all else None,
        when_longer=tally(outcome for ours, theirs, outcome in rows if ours > theirs),
        when_shorter=tally(outcome for ours, theirs, outcome in rows if ours < theirs),
        raw_win_rate=fmean(SCORES[outcome] for _, _, outcome in rows),
        adjusted_win_rate=at_equal_length(
            (length_gap(ours, theirs), SCORES[outcome]) for ours, theirs, outcome in rows
        ),
    )
