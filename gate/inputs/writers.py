"""Records as rows, and rows as files, which the readers read back equal."""

import csv
import io
import json
from collections.abc import Iterable
from pathlib import Path
from typing import BinaryIO

from gate.files import replacing
from gate.inputs.cells import JSON_CELLS, defuse, to_cells
from gate.inputs.columns import Columns
from gate.inputs.readers import CASES, ITEMS, SIDES
from gate.inputs.records import Case, Item, Json, Label, Output, Ruling, Step
from gate.inputs.tables import format_of
from gate.inputs.values import as_word, encodable

Values = dict[str, Json]
# Records are slotted dataclasses. pydantic's writer would keep a UTF-8 copy of each of their texts.
_encode = json.JSONEncoder(
    ensure_ascii=False,
    default=lambda record: {name: getattr(record, name) for name in record.__slots__},
).encode


def case_row(case: Case) -> Values:
    return _case_row(case, CASES)


def output_row(id: str, output: Output) -> Values:
    return {"id": id} | _side(output, "output")


def item_row(item: Item) -> Values:
    row = _case_row(item.case, ITEMS)
    for side, output in (("a", item.a), ("b", item.b), ("output", item.output)):
        if output is not None:
            row |= _side(output, side)
    return row


def label_row(label: Label) -> Values:
    row = {"item": label.item, "annotator": label.annotator, "label": label.label}
    return row | _given(criterion=label.criterion, role=label.role, source=label.source)


def ruling_row(ruling: Ruling) -> Values:
    row = {"digest": ruling.digest, "label": ruling.label, "annotator": ruling.annotator}
    return row | _given(criterion=ruling.criterion, case=ruling.case, note=ruling.note)


def step_row(step: Step) -> Values:
    return _given(kind=step.kind, tool=step.tool, text=step.text)


def _given(**values: Json) -> Values:
    return {name: value for name, value in values.items() if value is not None}


def _case_row(case: Case, columns: Columns) -> Values:
    row = {"id": case.id, "input": case.input} | _given(
        reference=case.reference,
        context=case.context,
        tags=list(case.tags) or None,
        group=case.group,
        critical=case.critical or None,
    )
    for name, value in (case.extra or {}).items():
        # A case's own `output` or `model` column would pose as the item's.
        if as_word(name) not in columns.known:
            row[name] = value
            # Beside the real column, a lookalike is not taken for a slip.
            for known in columns.shadowed_by(name):
                row.setdefault(known, None)
    return row


def _side(output: Output, side: str) -> Values:
    trace = [step_row(step) for step in output.trace] or None
    values = (output.output, output.error, trace, output.model)
    row = _given(**dict(zip(SIDES[side], values, strict=True)))
    if output.error is None:
        return {side: None} | row
    # An empty error would read as none.
    return row if output.error.strip() else row | {SIDES[side][1]: "error"}


def json_line(row: object) -> bytes:
    line = _encode(row) + "\n"
    # JSON allows these three raw, but many readers end a line at them.
    for separator in "\x85\u2028\u2029":
        if separator in line:
            line = line.replace(separator, f"\\u{ord(separator):04x}")
    try:
        return line.encode()
    except UnicodeEncodeError:
        return encodable(line).encode()


def write_lines(path: Path, rows: Iterable[object]) -> None:
    with replacing(path) as file:
        file.writelines(map(json_line, rows))


def write_table(path: Path, rows: Iterable[Values]) -> None:
    """Whole or not at all, in the format of the path's suffix."""
    kind = format_of(str(path))
    with replacing(path) as file:
        if kind == "jsonl":
            file.writelines(map(json_line, rows))
        elif kind == "json":
            file.write(b"[\n" + b",\n".join(json_line(row)[:-1] for row in rows) + b"\n]\n")
        elif kind == "xlsx":
            from gate.inputs.workbooks import write_workbook

            write_workbook(path, file, _grid(rows))
        else:
            _write_csv(file, _grid(rows), "," if kind == "csv" else "\t")


def _grid(rows: Iterable[Values]) -> list[list[str]]:
    table = [to_cells(row) for row in rows]
    names = dict.fromkeys(name for row in table for name in row)
    header = sorted(names, key=lambda name: name == JSON_CELLS)
    return [header, *([encodable(row.get(name, "")) for name in header] for row in table)]


def _write_csv(file: BinaryIO, grid: list[list[str]], delimiter: str) -> None:
    # Excel needs the BOM to read UTF-8. Quotes on every cell keep one that splits on `;` from
    # finding a formula in the middle of a text.
    text = io.TextIOWrapper(file, "utf-8-sig", newline="")
    writer = csv.writer(text, delimiter=delimiter, quoting=csv.QUOTE_ALL)
    writer.writerows(map(defuse, row) for row in grid)
    text.detach()
