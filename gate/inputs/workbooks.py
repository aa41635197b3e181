"""Excel workbooks as rows of text. Imported only for .xlsx, as openpyxl is slow to load."""

import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from datetime import datetime, time
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any, BinaryIO

import openpyxl
from openpyxl.cell import WriteOnlyCell
from openpyxl.utils import column_index_from_string
from openpyxl.utils.escape import unescape

from gate.errors import GateError, InputError
from gate.files import Source
from gate.inputs import limits
from gate.inputs.archives import Archive, open_archive
from gate.inputs.values import encodable

MAX_CELL_CHARACTERS = 32_767  # Excel's limits
_MAX_SHEET_ROWS = 1_048_576
_MERGED = re.compile(rb'<mergeCell ref="([A-Z]{1,3})(\d{1,7}):[A-Z]{1,3}(\d{1,7})"')
# It would read as an empty cell. A formula whose result is empty text has t="str".
_UNCALCULATED = re.compile(
    rb'<c r="[A-Z]+(\d{1,7})"(?: s="\d+")?><f>[^<]*+</f>(?:<v ?/>|<v></v>)?</c>'
)


@contextmanager
def open_sheets(source: Source) -> Iterator[dict[str, Iterator[tuple[int, list[str]]]]]:
    """The rows of each visible sheet, by its name."""
    # openpyxl unpacks without a bound, so it gets a copy that is unpacked already.
    with open_archive(source, limits.MAX_DOCUMENT_BYTES) as archive, TemporaryFile() as copy:
        with zipfile.ZipFile(copy, "w") as unpacked:
            for name in archive.names:
                unpacked.writestr(name, archive.read(name))
        with _reading(source):
            book = openpyxl.load_workbook(copy, read_only=True, data_only=True, keep_links=False)
        with closing(book):
            shown = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
            yield {sheet.title: _rows(source, sheet, archive) for sheet in shown}


@contextmanager
def _reading(source: Source) -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions
            yield
    except GateError:
        raise
    except Exception:  # a damaged workbook fails anywhere in openpyxl, in any way
        problem = "is not a workbook that can be read. Save it again as .xlsx, with no password."
        raise InputError(source.name, problem) from None


def _rows(source: Source, sheet: Any, archive: Archive) -> Iterator[tuple[int, list[str]]]:
    sheet.reset_dimensions()  # some programs declare too few rows
    rows, width, area = sheet.iter_rows(), 0, 0
    merged, uncalculated = _unstreamed(archive.read(sheet._worksheet_path))
    spans: dict[int, tuple[int, str]] = {}  # by column: the last line, and the text
    for line in range(1, _MAX_SHEET_ROWS + 1):
        with _reading(source):
            if (cells := next(rows, None)) is None:
                return
            texts = [_text(source, cell) for cell in cells[: limits.MAX_COLUMNS + 1]]
        if line in uncalculated:
            problem = "has a formula with no result. Open the file in a spreadsheet and save it."
            raise InputError(source.name, problem, line)
        # A workbook leaves out the empty cells at the end of a row.
        width = max(width, len(texts))
        if texts:
            texts += [""] * (width - len(texts))
        if (area := area + max(len(cells), len(texts))) > limits.MAX_CELLS:
            problem = f"spans over {limits.MAX_CELLS:,} cells. Save it as CSV."
            raise InputError(source.name, problem)
        # A group or a tag merged over several rows is meant for each of them.
        spans |= {at: (last, texts[at]) for at, last in merged.get(line, ()) if at < len(texts)}
        if any(texts):
            for at, (last, text) in spans.items():
                if line <= last:
                    texts[at] = text
            yield line, texts
    if next(rows, None) is not None:
        raise InputError(source.name, f"has over {_MAX_SHEET_ROWS:,} rows. Save it as CSV.")


def _unstreamed(xml: bytes) -> tuple[dict[int, list[tuple[int, int]]], set[int]]:
    """What openpyxl does not tell while it streams.

    By first line, each merged range's column and last line; and the lines of formulas that no
    spreadsheet has calculated.
    """
    merged: dict[int, list[tuple[int, int]]] = {}
    for column, first, last in _MERGED.findall(xml):
        at = column_index_from_string(column.decode()) - 1
        merged.setdefault(int(first), []).append((at, int(last)))
    return merged, set(map(int, _UNCALCULATED.findall(xml)))


def _text(source: Source, cell: Any) -> str:
    value = cell.value
    if value is None:
        return ""
    if cell.data_type == "e":
        problem = f"cell {cell.coordinate} holds a formula's error. Type its text in again."
        raise InputError(source.name, problem, cell.row)
    if isinstance(value, str):
        return re.sub("\r\n?", "\n", encodable(unescape(value)))
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    if isinstance(value, int | float):
        if cell.number_format.endswith("%"):
            return f"{value * 100:.15g}%"
        if value == int(value):
            # 7 in the format 000 is shown, and meant, as 007.
            digits = len(cell.number_format) if not cell.number_format.strip("0") else 0
            return str(int(value)).zfill(digits)
    return str(value)


def write_workbook(path: Path, file: BinaryIO, rows: list[list[str]]) -> None:
    for line, row in enumerate(rows, 1):
        # openpyxl would cut the text off without a word.
        if any(len(text) > MAX_CELL_CHARACTERS for text in row):
            problem = f"a cell holds at most {MAX_CELL_CHARACTERS:,} characters. Use .csv instead."
            raise InputError(path, problem, line)
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    sheet.freeze_panes = "A2"
    for row in rows:
        sheet.append(list(_text_cells(sheet, row)))
    book.save(file)


def _text_cells(sheet: Any, row: Iterable[str]) -> Iterator[object]:
    for text in row:
        cell = WriteOnlyCell(sheet, text or None)
        if text:
            cell.data_type = "s"
        cell.number_format = "@"  # and it stays text when someone edits it
        yield cell
