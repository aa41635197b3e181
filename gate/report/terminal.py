"""The closing summary of a command, on standard output."""

import heapq
import os
from collections.abc import Sequence
from itertools import zip_longest
from pathlib import Path

import click

from gate.calibration.report import Report
from gate.decision.result import Run
from gate.report import figures, summary
from gate.report.cases import describe, went_badly, worst_first
from gate.text import code, count, log_safe, one_line

MOST_CASES = 15
# A word beside each colour, as logs have none.
_STATUS = {
    "pass": ("ok", "green"),
    "fail": ("FAIL", "red"),
    "inconclusive": ("OPEN", "yellow"),
    "untrusted": ("STOP", "magenta"),
    "advisory": ("-", "blue"),
}


def print_run(run: Run, out: Path) -> None:
    result = run.result
    status = "advisory" if result.advisory else result.verdict
    _heading(f"{result.name}: {summary.standing(result)}. {result.headline}", status)
    _rules(
        [(summary.shown_status(result, r), r.title, r.figure, r.threshold) for r in result.rules]
    )
    _section("Why", summary.further_reasons(result))
    _section("Cases to look at" if result.exit_code == 0 else "Failing cases", _failing_cases(run))
    contract = [] if result.contract.source == "local" else [summary.contract_source(result)]
    _section("Contract", contract + summary.contract_changes(result))
    _section("Notes", [summary.where_losses_are(result), *result.notes])
    _section("Warnings", summary.warnings(result), "yellow")
    _section("Next steps", result.next_steps)
    _closing(summary.spend_facts(result.judge), str(out / "report.html"))


def print_calibration(report: Report, path: Path) -> None:
    _heading(f"{report.name}: {figures.standing(report)}.", figures.status(report))
    for subject, found in figures.subjects(report).items():
        click.echo("\n" + _styled(figures.subject_title(subject), bold=True), nl=False)
        misses = f"differs from the gold on {len(found.misses):,} of {count(found.items, 'item')}"
        click.echo(_styled(f": kappa {figures.kappa(found)}; {misses}"))
        _rules(
            [
                ("pass" if rule.met else "fail", rule.title, rule.figure, rule.threshold)
                for rule in figures.requirements(report, subject)
            ]
        )
    _section("Why", report.reasons)
    upgrade = figures.upgrade(report)
    changes = [f"{row[0]}: kappa {row[1]} before, {row[2]} now" for row in upgrade.rows]
    _section(upgrade.title, changes)
    _section("Notes", figures.notes(report))
    _closing(summary.spend_facts(report.spend), f"{path}, to read as .md or .html")


def _failing_cases(run: Run) -> list[str]:
    """Each rule's worst cases in turn, so that one long list hides no other rule's."""
    named = {name for rule in run.result.rules for name in rule.cases}
    cases = {c.case.id: c for c in run.cases if went_badly(c) or c.case.id in named}

    def worst(names: Sequence[str]) -> list[str]:
        known = (name for name in names if name in cases)
        return heapq.nsmallest(MOST_CASES, known, key=lambda name: worst_first(cases[name]))

    turns = zip_longest(*(worst(rule.cases) for rule in run.result.rules))
    first = [name for turn in turns for name in turn if name is not None]
    shown = list(dict.fromkeys(first + worst(list(cases))))[:MOST_CASES]
    lines = [f"{code(name)}: {describe(cases[name])}" for name in shown]
    left_out = len(cases) - len(shown)
    return [*lines, f"and {left_out:,} more"] if left_out else lines


def _styled(text: str, colour: str | None = None, *, bold: bool = False) -> str:
    """click drops the styles where the output is not a terminal."""
    text = log_safe(text)
    if os.environ.get("NO_COLOR") or not (colour or bold):
        return text
    return click.style(text, fg=colour, bold=bold or None)


def _heading(text: str, status: str) -> None:
    click.echo("\n" + _styled(one_line(text, 1000), _STATUS[status][1], bold=True))


def _rules(rows: list[tuple[str, str, str, str]]) -> None:
    width = min(40, max((len(title) for _, title, _, _ in rows), default=0))
    for status, title, figure, threshold in rows:
        word, colour = _STATUS[status]
        line = f"{one_line(title):<{width}}  {one_line(figure)}  [{one_line(threshold)}]"
        click.echo(f"  {_styled(word.ljust(4), colour)}  {_styled(line.removesuffix('  []'))}")


def _section(title: str, messages: Sequence[str], colour: str | None = None) -> None:
    if lines := [f"  - {one_line(message, 2000)}" for message in messages if message]:
        click.echo("\n" + _styled(title, colour, bold=True))
        click.echo(_styled("\n".join(lines)))


def _closing(spend: dict[str, str | None], report: str) -> None:
    spent = " ".join(f"{name}: {value}." for name, value in spend.items())
    click.echo(_styled(f"\n{spent}\nReport: {report}"))
