"""report.html."""

from collections import defaultdict
from collections.abc import Iterator

from gate.contract.rubric import WINNER
from gate.decision.cases import CaseResult, Finding, Override
from gate.decision.result import Run
from gate.judge.judgment import Judgment
from gate.report import summary
from gate.report.cases import FINDINGS, OUTCOMES, legend, lost_criteria, sides, worst_first
from gate.report.explorer import Badge, Entry, Note, Row, bounded, case_fields, embedded, side
from gate.report.page import render_page

_FLOOR = {
    "pass": "cleared",
    "fail": "failed",
    "uncertain": "uncertain",
    "error": "judge error",
    "not_judged": "not judged",
}
_TONES = {"candidate": "win", "baseline": "loss"}


def render_run_page(run: Run) -> Iterator[str]:
    rules_of: dict[str, list[str]] = defaultdict(list)
    for rule in run.result.rules:
        for name in rule.cases:
            rules_of[name].append(rule.title)
    cases = sorted(run.cases, key=worst_first)
    return render_page(
        "run.html",
        result=run.result,
        summary=summary,
        total=len(cases),
        lines=embedded(_entry(case, rules_of.get(case.case.id, [])) for case in cases),
    )


def _entry(case: CaseResult, rules: list[str]) -> Entry:
    badges: list[Badge] = [(OUTCOMES[case.outcome], case.outcome)]
    flags = {
        ("critical", "loss"): case.critical_failure,
        (f"floor {_FLOOR[case.floor]}", case.floor): case.floor not in ("pass", "not_judged"),
        ("ruling", "plain"): case.overrides,
        ("identical", "plain"): case.identical,
        ("new or edited", "plain"): not case.registered,
        ("not in the win rate", "plain"): not case.counted
        and case.outcome not in ("not_judged", "unpaired"),
    }
    badges += [badge for badge, holds in flags.items() if holds]
    judgments = sorted(case.judgments, key=lambda j: (j.ask, j.member, j.sample, j.order))
    remarks = [
        Note(title="Floor findings", rows=list(map(_finding, case.findings))),
        Note(title="Rulings by people", rows=list(map(_ruling, case.overrides))),
    ]
    notes = [
        [note for note in remarks if note["rows"]],
        [_judgment(judgment) for judgment in judgments if judgment.order != "single"],
        [_judgment(judgment) for judgment in judgments if judgment.order == "single"],
    ]
    baseline = [side("Baseline", case.baseline)] if case.baseline else []
    return Entry(
        id=case.case.id,
        badges=badges,
        facets={
            "Tag": list(case.case.tags),
            "Lost on": lost_criteria(case),
            "Floor": [_FLOOR[case.floor]],
            "Failed": [finding.id for finding in case.findings if finding.status == "fail"],
            "Review": case.review_reasons,
            "Rule": rules,
        },
        fields=case_fields(case.case),
        sides=[*baseline, side("Candidate", case.candidate)],
        notes=[group for group in notes if group],
    )


def _judgment(judgment: Judgment) -> Note:
    who = sides(judgment)
    title = f"Judge: {legend(judgment)}" if who else "Judge: the candidate alone"
    repeats = {"panel member": judgment.member, "sample": judgment.sample, "ask": judgment.ask}
    title += "".join(f" · {noun} {index + 1}" for noun, index in repeats.items() if index)
    if judgment.error is not None:
        kind = judgment.error_kind or ""
        return Note(title=title, rows=[(kind, ("judge error", "error"), bounded(judgment.error))])

    def badge(verdict: str) -> Badge:
        if verdict in who:
            return f"{verdict}: {who[verdict]}", _TONES[who[verdict]]
        # Green would read as a pass mark, which one judgment cannot give.
        return verdict, "plain" if verdict == "pass" else verdict

    verdicts = sorted(judgment.verdicts.items(), key=lambda entry: entry[0] != WINNER)
    rows = [(k, badge(v), bounded(judgment.explanations.get(k, ""))) for k, v in verdicts]
    return Note(title=title, rows=rows)


def _finding(finding: Finding) -> Row:
    name = finding.id + (" (critical)" if finding.critical else "")
    return name, (FINDINGS[finding.status], finding.status), bounded(finding.detail)


def _ruling(override: Override) -> Row:
    ruling = override.ruling
    why = f"By {ruling.annotator}. The judge said: {override.judge_said}. {ruling.note or ''}"
    return ruling.criterion or WINNER, (ruling.label, "plain"), bounded(why)
