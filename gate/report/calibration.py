"""The readable forms of a calibration report."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from gate.calibration.report import Figures, Measured, Miss, Report
from gate.contract.rubric import WINNER
from gate.files import write_text
from gate.inputs.records import Item
from gate.report import figures as shown
from gate.report import markdown as md
from gate.report.explorer import Entry, Note, Row, bounded, case_fields, embedded, side
from gate.report.page import render_page
from gate.report.table import Table
from gate.text import code

MOST_ROWS = 200


def write_calibration_pages(report: Report, items: Sequence[Item], json_path: Path) -> None:
    write_text(json_path.with_suffix(".md"), [_markdown(report), "\n"])
    page = render_page(
        "calibration.html",
        report=report,
        shown=shown,
        total=sum(len(figures.misses) for figures in shown.subjects(report).values()),
        lines=embedded(_misses(report, items)),
    )
    write_text(json_path.with_suffix(".html"), page)


def _markdown(report: Report) -> str:
    """This one is committed, so it quotes no item."""
    requirements = Table(
        "",
        ("judged", "requirement", "result", "rule", ""),
        [
            (code(r.subject), r.title, r.figure, r.threshold, "met" if r.met else "❌ not met")
            for r in report.requirements
        ],
    )
    return md.blocks(
        f"# {md.inline(f'Calibration of {report.name}: {shown.standing(report)}')}",
        md.bullets("", report.reasons, MOST_ROWS),
        md.table(requirements, len(requirements.rows)),
        md.bullets("Notes", shown.notes(report), MOST_ROWS),
        md.table(shown.upgrade(report), MOST_ROWS),
        *(_subject(*entry) for entry in shown.subjects(report).items()),
        "## Judge, gold and cost",
        md.table(shown.provenance(report), MOST_ROWS),
    )


def _subject(subject: str, figures: Figures) -> str:
    verdicts, counts = shown.confusion(figures)
    tables = [
        shown.overview(figures),
        Table(
            "Confusion matrix: gold in rows, the judge in columns",
            ("gold", *verdicts),
            [(gold, *map(str, row)) for gold, row in counts.items()],
        ),
        *shown.details(figures),
        Table(
            "Where the judge and the gold differ",
            ("item", "gold", "judge", "the judge's explanation"),
            [
                (code(miss.id), miss.gold, miss.verdict, code(miss.explanation, 160))
                for miss in figures.misses
            ],
        ),
    ]
    heading = f"## {md.inline(shown.subject_title(subject))}"
    return md.blocks(heading, *(md.table(table, MOST_ROWS) for table in tables))


def _misses(report: Report, items: Sequence[Item]) -> Iterator[Entry]:
    by_id = {item.case.id: item for item in items}
    evidence = {(measured.subject, measured.id): measured for measured in report.items}
    for subject, figures in shown.subjects(report).items():
        for miss in figures.misses:
            yield _entry(miss, evidence[subject, miss.id], by_id[miss.id])


def _entry(miss: Miss, measured: Measured, item: Item) -> Entry:
    pair = {"Answer a": item.a, "Answer b": item.b}
    outputs = pair if measured.subject == WINNER else {"Output": item.output}
    picks = zip(("With a shown first", "With b shown first"), measured.picks, strict=False)
    places = {"A": "the first", "B": "the second"}
    judge: list[Row] = [(measured.subject, (miss.verdict, "plain"), bounded(miss.explanation))]
    judge += [(order, (places.get(pick, pick), "plain"), "") for order, pick in picks]
    votes: list[Row] = [
        (vote.annotator, (vote.label, "plain"), f"{vote.role}, {vote.source} label")
        for vote in measured.votes
    ]
    return Entry(
        id=miss.id,
        badges=[
            (measured.subject, "plain"),
            (f"gold: {miss.gold}", "tie"),
            (f"judge: {miss.verdict}", "uncertain"),
        ],
        facets={"Gold": [miss.gold], "Judge": [miss.verdict], "Tag": list(measured.tags)},
        fields=case_fields(item.case),
        sides=[side(title, output) for title, output in outputs.items() if output],
        notes=[[Note(title="The judge", rows=judge), Note(title="The votes", rows=votes)]],
    )
