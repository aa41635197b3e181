"""The readable forms of a calibration report."""

from collections.abc import Sequence
from pathlib import Path

from gate.calibration.report import Figures, Report
from gate.inputs.records import Item
from gate.report import figures as shown
from gate.report import markdown as md
from gate.report.stream import write_pieces
from gate.report.table import Table
from gate.text import code

MOST_ROWS = 200


def write_calibration_pages(report: Report, items: Sequence[Item], json_path: Path) -> None:
    write_pieces(json_path.with_suffix(".md"), [_markdown(report), "\n"])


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
