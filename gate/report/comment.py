"""The pull request comment: read in five seconds, with the detail folded."""

import heapq
import re
from urllib.parse import quote

from gate.contract.rubric import WINNER
from gate.decision.cases import CaseResult
from gate.decision.result import Result, Rule, Run
from gate.inputs.records import Output
from gate.report import markdown as md
from gate.report import summary
from gate.report.cases import (
    FINDINGS,
    describe,
    finding_name,
    input_text,
    legend,
    losing_judgment,
    went_badly,
    worst_first,
)
from gate.report.table import Table
from gate.text import code

# GitHub takes 65,536 characters. The rest is for the closing lines and the hidden marker.
ROOM = 58_000
MOST_RULES = 20
MOST_REGRESSIONS = 5
MARKS = {"pass": "✅", "fail": "❌", "inconclusive": "⚠️", "untrusted": "⛔", "advisory": "–"}
ALWAYS_SHOWN = ("win_rate", "disagreement_rate", "error_rate")


def render_comment(run: Run, run_url: str | None = None) -> str:
    result = run.result
    mark = "ℹ️" if result.advisory else MARKS[result.verdict]
    heading = f"{result.name}: {summary.standing(result)}. {result.headline}"
    contract = "" if result.contract.source == "local" else summary.contract_source(result)
    remarks = (summary.where_losses_are(result), *result.notes[:10], contract)
    parts = [
        f"### {mark} {md.inline(heading, 500)}",
        _rules(result),
        md.bullets("", summary.further_reasons(result)),
        md.bullets("Next steps", result.next_steps),
        *(f"> ⚠️ {md.inline(warning)}" for warning in summary.warnings(result)[:10]),
        " ".join(md.inline(remark) for remark in remarks if remark),
        md.bullets("Changes to the contract", summary.contract_changes(result), 15),
        _regressions(run.cases),
        _critical(run.cases),
        _rulings(run.cases),
        _for_review(run.cases),
        _breakdown(result),
        md.folded("Length", *map(md.table, summary.length_tables(result))),
        md.folded("Judge, cost and commits", md.table(summary.provenance(result))),
    ]
    return _fit(parts, _link(run_url, "Every case is in `report.html`, among the run's artifacts"))


def render_error(name: str, message: str, run_url: str | None = None) -> str:
    heading = f"### 🛑 {md.inline(name, 100)}: no verdict. The gate could not run."
    lines = [md.inline(line, 2000) for line in message.splitlines()[:40]]
    return _fit([heading, *lines], _link(run_url, "The run's log"))


def render_not_evaluated(name: str, reason: str) -> str:
    heading = f"### ⏸️ {md.inline(name, 100)}: not evaluated. This change has no verdict."
    return _fit([heading, md.inline(reason, 2000)], "")


def _fit(parts: list[str], closing: str) -> str:
    """Parts go in whole or not at all, so that no fence or fold is left open."""
    kept, room = [], ROOM - len(closing)
    for part in parts:
        if len(part) + 2 <= room:
            kept.append(part)
            room -= len(part) + 2
    cut = "Some details did not fit in this comment." if len(kept) < len(parts) else ""
    return md.blocks(*kept, cut, closing) + "\n"


def _link(url: str | None, text: str) -> str:
    return f"[{text}]({quote(url, safe=':/?=&%#')})" if url else ""


def _rules(result: Result) -> str:
    def cells(rule: Rule) -> list[str]:
        title, figure, threshold = (
            md.inline(text, 200) for text in (rule.title, rule.figure, rule.threshold)
        )
        if rule.id == "win_rate":
            figure = re.sub(r"^[\d.]+%(?= |$)", r"**\g<0>**", figure)
        return [title, figure, threshold, MARKS[summary.shown_status(result, rule)]]

    rules = result.rules
    if len(rules) > MOST_RULES:
        rules = sorted(rules, key=lambda rule: (rule.id not in ALWAYS_SHOWN, rule.status == "pass"))
    table = md.grid(("", "result", "rule", ""), map(cells, rules[:MOST_RULES]))
    return md.blocks(table, md.more(len(rules) - MOST_RULES)) if rules else ""


def _regressions(cases: list[CaseResult]) -> str:
    bad = [case for case in cases if went_badly(case)]
    worst = heapq.nsmallest(MOST_REGRESSIONS, bad, key=worst_first)
    title = "Worst regressions" if any(c.outcome == "loss" for c in bad) else "Floor failures"
    return md.folded(
        f"{title} ({len(worst)} of {len(bad):,})",
        "\n\n---\n\n".join(map(_regression, worst)),
    )


def _regression(case: CaseResult) -> str:
    def quoted(title: str, text: str, limit: int) -> str:
        return md.blocks(md.inline(title), md.fenced(text, limit))

    def answer(side: str, output: Output) -> str:
        if output.error is not None:
            return quoted(f"{side} (the system failed):", output.error, 500)
        return quoted(f"{side}:", output.text, 500)

    parts = [
        f"**{md.inline(code(case.case.id))}** · {md.inline(describe(case), 400)}",
        quoted("Input:", input_text(case.case), 300),
        answer("Baseline", case.baseline) if case.baseline and not case.identical else "",
        answer("Candidate, unchanged" if case.identical else "Candidate", case.candidate),
    ]
    if judgment := losing_judgment(case):
        explanation = judgment.explanations.get(WINNER, "")
        parts.append(explanation and quoted(f"The judge ({legend(judgment)}):", explanation, 400))
    failed = [f for f in case.findings if f.status == "fail" and f.kind != "crash" and f.detail]
    parts += [quoted(f"Failed {code(finding.id)}:", finding.detail, 300) for finding in failed[:2]]
    return md.blocks(*parts)


def _listed(title: str, header: tuple[str, ...], rows: list[tuple[str, ...]], *after: str) -> str:
    if not rows:
        return ""
    return md.folded(f"{title} ({len(rows):,})", md.table(Table("", header, rows)), *after)


def _critical(cases: list[CaseResult]) -> str:
    found = [(case, finding) for case in cases for finding in case.findings if finding.critical]
    rows: list[tuple[str, ...]] = [
        (code(case.case.id), finding_name(finding), words, code(finding.detail, 200))
        for status, words in FINDINGS.items()
        for case, finding in found
        if finding.status == status
    ]
    return _listed("Critical failures and cleared alarms", ("case", "on", "status", "why"), rows)


def _rulings(cases: list[CaseResult]) -> str:
    rows: list[tuple[str, ...]] = [
        (
            code(case.case.id),
            code(override.ruling.criterion or WINNER),
            f"{override.ruling.label}, by {code(override.ruling.annotator)}",
            override.judge_said,
            code(override.ruling.note) if override.ruling.note else "",
        )
        for case in cases
        for override in case.overrides
    ]
    return _listed("Rulings by people", ("case", "on", "ruling", "the judge said", "note"), rows)


def _for_review(cases: list[CaseResult]) -> str:
    queue = sorted((case for case in cases if case.review_reasons), key=worst_first)
    rows: list[tuple[str, ...]] = [
        (code(case.case.id), ", ".join(case.review_reasons)) for case in queue
    ]
    advice = "`gate label review` puts them before a person."
    return _listed("Cases for people to review", ("case", "why"), rows, advice)


def _breakdown(result: Result) -> str:
    tallies = {"criterion": result.pairwise.by_criterion, "tag": result.pairwise.by_tag}
    tables = [
        summary.tally_table(
            f"Win rate by {noun}",
            noun,
            [(code(name), tally) for name, tally in summary.most_losses_first(by_name)],
        )
        for noun, by_name in tallies.items()
    ]
    return md.folded("By criterion and tag", *map(md.table, tables + summary.floor_tables(result)))
