"""Adding rows to a team's own table and taking rows out, with all else left as it was."""

import csv
import io
from collections.abc import Collection, Sequence
from itertools import pairwise
from pathlib import Path

from gate.errors import InputError
from gate.files import Source
from gate.inputs.cells import defuse, to_cells
from gate.inputs.columns import Columns
from gate.inputs.tables import HEADER_ROWS, csv_layout, format_of, json_values
from gate.inputs.writers import Values, json_line


def edited(
    path: Path, content: bytes, columns: Columns, drop: Collection[int], add: Sequence[Values]
) -> bytes:
    """`content` is a table that the readers accept, and `drop` holds the lines of its rows."""
    match format_of(path.name):
        case "jsonl":
            lines = enumerate(content.splitlines(keepends=True), 1)
            kept = b"".join(line for number, line in lines if number not in drop)
            return _ended(kept) + b"".join(map(json_line, add))
        case "json":
            return _json(path, content, drop, add)
        case "xlsx":
            return _workbook(path, content, columns, drop, add)
    return _csv(path, content, columns, drop, add)


def _ended(content: bytes) -> bytes:
    return content if not content or content.endswith((b"\n", b"\r")) else content + b"\n"


def _json(path: Path, content: bytes, drop: Collection[int], add: Sequence[Values]) -> bytes:
    rows = list(json_values(Source.holding(str(path), content)))
    kept = [row for line, row in rows if line not in drop]
    if len(rows) - len(kept) > len(drop):
        raise InputError(path, "has several rows on one line. Give each row a line of its own.")
    return b"[\n" + b",\n".join(json_line(row)[:-1] for row in (*kept, *add)) + b"\n]\n"


def _laid_out(
    header: list[str], columns: Columns, add: Sequence[Values]
) -> tuple[list[str], list[list[str]]]:
    """The columns that the header lacks, and the new rows' cells under the whole header."""
    given = [cell.strip() or f"column_{n}" for n, cell in enumerate(header, 1)]
    names = columns.match(given) if header else []
    rows = [to_cells(row) for row in add]
    lacking = list(dict.fromkeys(name for row in rows for name in row if name not in names))
    return lacking, [[row.get(name, "") for name in (*names, *lacking)] for row in rows]


def _csv(
    path: Path, content: bytes, columns: Columns, drop: Collection[int], add: Sequence[Values]
) -> bytes:
    lines = content.splitlines(keepends=True)
    texts = [line.decode("utf-8-sig") for line in lines]
    delimiter, top, spaced = csv_layout(path.name, texts[:HEADER_ROWS], columns)
    reader = csv.reader(texts[top:], delimiter=delimiter, skipinitialspace=spaced)
    header = next(reader)
    starts = [top + reader.line_num, *(top + reader.line_num for _ in reader)]
    lacking, rows = _laid_out(header, columns, add)
    head = b"".join(lines[: starts[0]])
    end = "\r\n" if head.endswith(b"\r\n") else "\n"
    gap = delimiter + " " * spaced
    head = head.rstrip(b"\r\n") + "".join([*(gap + name for name in lacking), end]).encode()
    kept = (b"".join(lines[at:to]) for at, to in pairwise(starts) if at + 1 not in drop)
    added = io.StringIO()
    writer = csv.writer(added, delimiter=delimiter, lineterminator=end, quoting=csv.QUOTE_ALL)
    writer.writerows(map(defuse, row) for row in rows)
    return _ended(head + b"".join(kept)) + added.getvalue().encode()


def _workbook(
    path: Path, content: bytes, columns: Columns, drop: Collection[int], add: Sequence[Values]
) -> bytes:
    import warnings

    import openpyxl

    from gate.inputs.workbooks import MAX_CELL_CHARACTERS

    with warnings.catch_warnings(action="ignore"):  # about styles and extensions
        book = openpyxl.load_workbook(io.BytesIO(content), rich_text=True)
    trials = (
        (["" if cell is None else str(cell) for cell in cells], line, sheet)
        for sheet in book.worksheets
        if sheet.sheet_state == "visible"
        for line, cells in enumerate(sheet.iter_rows(values_only=True), 1)
    )
    header, top, sheet = max(
        trials, key=lambda trial: columns.score(trial[0]), default=([], 1, book.worksheets[0])
    )
    # Emptied in place: moving rows up would leave merged cells and formats behind.
    for line in drop:
        for old in sheet[line]:
            if old.value is not None:
                old.value = None
    filled = (cell.row or 0 for row in sheet.iter_rows() for cell in row if cell.value is not None)
    last = max(filled, default=top)
    lacking, rows = _laid_out(header, columns, add)
    for line, first, texts in [
        (top, len(header) + 1, lacking),
        *((line, 1, row) for line, row in enumerate(rows, last + 1)),
    ]:
        for column, text in enumerate(texts, first):
            if len(text) > MAX_CELL_CHARACTERS:
                problem = f"a cell holds at most {MAX_CELL_CHARACTERS:,} characters."
                raise InputError(path, f"{problem} Keep this table as .jsonl or .csv instead.")
            if text:
                cell = sheet.cell(line, column, text)
                cell.data_type, cell.number_format = "s", "@"
    saved = io.BytesIO()
    book.save(saved)
    return saved.getvalue()
