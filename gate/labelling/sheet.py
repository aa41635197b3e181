"""A blind spreadsheet of one person's open tasks.

Each row's key stands for the texts and the order in which they are shown, so votes come back to
the right side wherever the row has moved. Each text starts with a stamp that repeats the key: it
shows when cells have parted from their row, and no spreadsheet reads such a cell as a formula, a
number or a date.
"""

import re
from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path

from gate.contract.rubric import WINNER, Rubric
from gate.digest import digest
from gate.errors import InputError
from gate.files import replacing
from gate.inputs.tables import suffix_of
from gate.inputs.writers import write_table
from gate.labelling.tasks import Job, Task
from gate.labelling.views import GIVEN, RULES, example_text, view
from gate.text import printable

KEY, ANNOTATOR, VOTE = "key", "annotator", "vote "
NO_VOTE = "n/a"
RUBRIC = "rubric"  # the key of the rows that hold it
TEXTS = (*GIVEN.values(), "Answer A", "Answer B")
# A row is at most 409 points high, and a cell shows no more than fits.
_WIDTH, _LINES, _LINE_POINTS = 64, 25, 15
_HOW_TO = (
    "Fill in the empty `vote` cells: A, B or tie for a pair, and pass or fail for one answer. "
    "Leave a cell empty to skip it. A long text goes on in the rows below that have the same key."
)
Cells = dict[str, str]


def row_key(job: Job, task: Task) -> str:
    shown = [output.digest() for output in task.shown]
    return f"{job.title}-{digest(job.title, task.case.id, task.case.digest(), shown)[:12]}"


def stamp(column: str, key: str) -> str:
    return f"[{column} {key[-6:]}"


def write_sheet(job: Job, tasks: list[Task], path: Path) -> None:
    kind, rubric = suffix_of(path.name), job.workspace.contract.rubric
    if kind not in ("xlsx", "csv", "tsv"):
        raise InputError(path, "is no spreadsheet's name. End it in `.xlsx` or `.csv`.")
    if path.exists():
        raise InputError(path, "exists, and may hold votes. Remove it, or choose another name.")
    rows = [row for task in tasks for row in _rows(job, task)]
    texts = [column for column in TEXTS if any(column in row for row in rows)]
    subjects = dict.fromkeys(subject for task in tasks for subject in task.labels)
    votes = [VOTE + subject for subject in subjects]
    header = [KEY, *texts, *votes, ANNOTATOR]
    guide = [part for text in _guide(rubric) for part in _parts(text)]
    if kind != "xlsx":
        rows[:0] = [{KEY: RUBRIC, texts[0]: f"[Rubric]\n{part}"} for part in guide]
    grid = [[row.get(name, NO_VOTE if name in votes else "") for name in header] for row in rows]
    if kind == "xlsx":
        _write_workbook(path, rubric, header, grid, guide)
    else:
        write_table(path, (dict(zip(header, map(_for_csv, row), strict=True)) for row in grid))


def _rows(job: Job, task: Task) -> Iterator[Cells]:
    key, shown = row_key(job, task), view(job.workspace.contract.rubric, task.case, task.shown)
    panels = {panel.title: panel for panel in shown.given}
    panels |= zip(TEXTS[-2:], shown.answers, strict=False)
    columns = [
        [
            (column, f"{stamp(column, key)}{f', {n} of {len(parts)}' * (len(parts) > 1)}]\n{part}")
            for n, part in enumerate(parts, 1)
        ]
        for column, panel in panels.items()
        for parts in [_parts(panel.text or "(empty)")]
    ]
    votes = {VOTE + subject: "" for subject, label in task.labels.items() if label is None}
    for cells in zip_longest(*columns):
        yield {KEY: key, ANNOTATOR: job.annotator} | dict(filter(None, cells)) | votes
        votes = {}


def _lines(text: str) -> list[str]:
    """The text as a cell would wrap it, at the most. Chinese characters are twice as wide."""
    lines = []
    for line in text.splitlines(keepends=True):
        width = _WIDTH - 4 if max(line) < "\u2e80" else _WIDTH // 2 - 2
        lines += re.findall(rf"(?s).{{1,{width}}}(?:\s|\Z)|.{{{width}}}", line)
    return lines


def _parts(text: str) -> list[str]:
    lines = _lines(text)
    return ["".join(lines[at : at + _LINES]) for at in range(0, len(lines), _LINES)]


def _guide(rubric: Rubric) -> Iterator[str]:
    texts = [_HOW_TO, RULES, rubric.guidance, rubric.winner and f"{WINNER}: {rubric.winner}"]
    for each in rubric.criteria:
        skip = f"\nSkip: {each.uncertain}" if each.uncertain else ""
        texts.append(f"{each.id}: {each.question}\nPass: {each.pass_}\nFail: {each.fail}{skip}")
    texts += [f"Example\n{example_text(rubric, example)}" for example in rubric.examples]
    return (printable(text) for text in texts if text)


def _for_csv(text: str) -> str | None:
    # A spreadsheet that expects another separator starts cells in the middle of a text. The
    # invisible word joiner keeps those from being formulas too.
    return re.sub(r'(?<=[\n\t;,])(?=[" ]*[=+\-@])', "\u2060", text) or None


def _write_workbook(
    path: Path, rubric: Rubric, header: list[str], grid: list[list[str]], guide: list[str]
) -> None:
    from openpyxl import Workbook
    from openpyxl.styles import Alignment, Font, PatternFill
    from openpyxl.utils import get_column_letter
    from openpyxl.worksheet.datavalidation import DataValidation

    book = Workbook()
    book.remove(book.worksheets[0])
    sheet, rubric_sheet = book.create_sheet("Items"), book.create_sheet("Rubric")
    wrapped, bold = Alignment(wrap_text=True, vertical="top"), Font(bold=True)
    for page, rows in ((sheet, [header, *grid]), (rubric_sheet, [[part] for part in guide])):
        for line, row in enumerate(rows, 1):
            for column, text in enumerate(row, 1):
                # Excel would read `_x0041_` as the letter A.
                cell = page.cell(
                    line, column, re.sub("_(?=x[0-9A-Fa-f]{4}_)", "_x005F_", text) or None
                )
                cell.number_format, cell.alignment = "@", wrapped
                if text:
                    cell.data_type = "s"
            lines = max(len(_lines(text)) for text in row)
            page.row_dimensions[line].height = _LINE_POINTS * (lines + 1)
    questions = {VOTE + each.id: each.question for each in rubric.criteria}
    to_fill = PatternFill("solid", fgColor="FFF4C2")
    for column, name in enumerate(header, 1):
        letter = get_column_letter(column)
        sheet.cell(1, column).font = bold
        sheet.column_dimensions[letter].width = _WIDTH if name in TEXTS else max(15, len(name))
        if name.startswith(VOTE):
            choices = DataValidation(
                type="list",
                formula1='"pass,fail"' if name in questions else '"A,tie,B"',
                allow_blank=True,
                showInputMessage=True,
                prompt=printable(questions.get(name, "Which answer is better?"))[:250],
            )
            choices.add(f"{letter}2:{letter}{len(grid) + 1}")
            sheet.add_data_validation(choices)
            for cell in sheet[letter]:
                if cell.value is None:
                    cell.fill = to_fill
    sheet.freeze_panes = "A2"
    rubric_sheet.column_dimensions["A"].width = _WIDTH
    with replacing(path) as file:
        book.save(file)
