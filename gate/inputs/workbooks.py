"""Excel workbooks as rows of text. Imported only for .xlsx, as openpyxl is slow to load."""

import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from datetime import datetime, time
from pathlib import Path
from typing import Any, BinaryIO

import openpyxl
from openpyxl.cell import WriteOnlyCell
from openpyxl.utils.escape import unescape

from gate.errors import GateError, InputError
from gate.files import Source
from gate.inputs import limits
from gate.inputs.values import encodable

MAX_CELL_CHARACTERS = 32_767  # Excel's limits
_MAX_SHEET_ROWS = 1_048_576


@contextmanager
def open_sheets(source: Source) -> Iterator[dict[str, Iterator[tuple[int, list[str]]]]]:
    """The rows of each visible sheet, by its name."""
    with source.open() as file:
        with _reading(source):
            entries = zipfile.ZipFile(file).infolist()
            limits.check_unpacked_size(source.name, entries, limits.MAX_DOCUMENT_BYTES)
            book = openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False)
        with closing(book):
            shown = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
            yield {sheet.title: _rows(source, sheet) for sheet in shown}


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


def _rows(source: Source, sheet: Any) -> Iterator[tuple[int, list[str]]]:
    sheet.reset_dimensions()  # some programs declare too few rows
    rows, width = sheet.iter_rows(), 0
    for line in range(1, _MAX_SHEET_ROWS + 1):
        with _reading(source):
            if (cells := next(rows, None)) is None:
                return
            texts = [_text(source, cell) for cell in cells[: limits.MAX_COLUMNS + 1]]
        # A workbook leaves out the empty cells at the end of a row.
        width = max(width, len(texts))
        yield line, texts and texts + [""] * (width - len(texts))
    if next(rows, None) is not None:
        raise InputError(source.name, f"has over {_MAX_SHEET_ROWS:,} rows. Save it as CSV.")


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
