"""One reader for every table: JSONL, JSON, CSV, TSV and xlsx."""

import csv
import io
import json
import re
from collections.abc import Generator, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain, islice
from typing import TextIO

from gate.errors import InputError
from gate.files import Source
from gate.inputs import limits
from gate.inputs.cells import decode_listed, undo_defuse
from gate.inputs.columns import Columns
from gate.inputs.records import Json
from gate.inputs.values import BadValue, after_space, is_blank, json_at, not_json, parse_json
from gate.text import listing

FORMATS = ("jsonl", "json", "csv", "tsv", "xlsx")
HEADER_ROWS = 30  # how far down a header may be
_ANY = Columns()
_LONG_ROW = f"has a row of over {limits.MAX_ROW_CHARACTERS:,} characters. Shorten it."
Cells = tuple[int, list[str]]  # a line number and that row's cells


@dataclass(slots=True)
class Row:
    """In a spreadsheet each value is text, or None for an empty cell."""

    line: int
    values: dict[str, Json]
    decoded: frozenset[str] | None = None  # None outside spreadsheets; see `cells`

    def is_cell(self, column: str) -> bool:
        """Whether the value is a spreadsheet's text, which has no type of its own."""
        return self.decoded is not None and column not in self.decoded


def suffix_of(name: str) -> str:
    """A file in a commit is named `path@commit`."""
    found = re.search(r"\.(\w+)(@[0-9a-f]+)?$", name.lower())
    return found[1].replace("ndjson", "jsonl") if found else ""


def format_of(name: str) -> str:
    if (suffix := suffix_of(name)) not in FORMATS:
        endings = ", ".join(f"`.{each}`" for each in FORMATS)
        raise InputError(name, f"is not a known kind of table. Save it as one of {endings}.")
    return suffix


def read_table(source: Source, columns: Columns = _ANY) -> Iterator[Row]:
    """The rows that are not empty. `columns` finds the header and gives its spelling."""
    kind = format_of(source.name)
    if kind == "xlsx":
        rows = _sheet_rows(source, _workbook_cells(source, columns), columns)
    elif kind in ("csv", "tsv"):
        rows = _sheet_rows(source, _csv_cells(source, columns), columns)
    else:
        rows = _object_rows(
            source, _jsonl(source) if kind == "jsonl" else json_values(source), columns
        )
    for number, row in enumerate(rows):
        if number == limits.MAX_ROWS:
            raise InputError(source.name, f"has over {limits.MAX_ROWS:,} rows. Split it.")
        yield row


@contextmanager
def open_text(source: Source, limit: int) -> Iterator[TextIO]:
    """Every kind of line end reads as a line feed, inside cells too."""
    with source.open() as file:
        limits.check_size(source.name, file, limit)
        try:
            with io.TextIOWrapper(file, "utf-8-sig") as text:
                yield text
        except UnicodeDecodeError:
            problem = "is not UTF-8 text. Save it as UTF-8 (in Excel: CSV UTF-8, or .xlsx)."
            raise InputError(source.name, problem) from None


def _lines(source: Source) -> Iterator[str]:
    with open_text(source, limits.MAX_FILE_BYTES) as text:
        number = 0
        while line := text.readline(limits.MAX_ROW_CHARACTERS + 1):
            number += 1
            if len(line) > limits.MAX_ROW_CHARACTERS:
                raise InputError(source.name, _LONG_ROW, number)
            yield line


def _jsonl(source: Source) -> Iterator[tuple[int, Json]]:
    for number, line in enumerate(_lines(source), 1):
        try:
            if after_space(line) < len(line):
                yield number, parse_json(line.rstrip("\n"))
        except json.JSONDecodeError as error:
            spread = line.strip() in ("[", "{")
            fix = "Name the file `.json`." if spread else "Write one whole object a line."
            raise InputError(source.name, f"{not_json(error)} {fix}", number) from None
        except BadValue as error:
            raise InputError(source.name, str(error), number) from None


def json_values(
    source: Source, longest: int = limits.MAX_ROW_CHARACTERS
) -> Generator[tuple[int, Json], None, None]:
    """The members of one array, or objects one after another, each with its line."""
    with open_text(source, limits.MAX_DOCUMENT_BYTES) as file:
        text = file.read()
    at, counted, line = after_space(text), 0, 1
    if in_array := text.startswith("[", at):
        at = after_space(text, at + 1)
    try:
        while not (text.startswith("]", at) if in_array else at == len(text)):
            line, counted = line + text.count("\n", counted, at), at
            value, at = json_at(text, at)
            if at - counted > longest:
                raise BadValue(_LONG_ROW)
            yield line, value
            at = after_space(text, at)
            if in_array and not text.startswith("]", at):
                if not text.startswith(",", at):
                    raise json.JSONDecodeError("Expecting ',' or ']'", text, at)
                at = after_space(text, at + 1)
        if in_array and (at := after_space(text, at + 1)) < len(text):
            raise json.JSONDecodeError("Extra data", text, at)
    except json.JSONDecodeError as error:
        raise InputError(source.name, f"{not_json(error)} Correct it.", error.lineno) from None
    except BadValue as error:
        raise InputError(source.name, str(error), line) from None


def _object_rows(
    source: Source, objects: Iterable[tuple[int, Json]], columns: Columns
) -> Iterator[Row]:
    renamed: dict[tuple[str, ...], list[str] | None] = {}
    for line, values in objects:
        if not isinstance(values, dict):
            problem = 'a row must be a JSON object, such as `{"id": 1}`. '
            fix = "A table is one object a line in `.jsonl`, or one array of objects in `.json`."
            raise InputError(source.name, problem + fix, line)
        if all(value is None or value == "" for value in values.values()):
            continue
        if (keys := tuple(values)) not in renamed:
            matched = _match(source, columns, list(keys), line)
            renamed[keys] = None if tuple(matched) == keys else matched
        names = renamed[keys]
        yield Row(line, dict(zip(names, values.values(), strict=True)) if names else values)


def _match(source: Source, columns: Columns, header: list[str], line: int) -> list[str]:
    try:
        return columns.match(header)
    except BadValue as error:
        raise InputError(source.name, str(error), line) from None


def _filled(cells: list[str]) -> int:
    return sum(1 for cell in cells if cell and not cell.isspace())


def _find_header(head: list[Cells], columns: Columns) -> tuple[tuple[int, int], int]:
    """How well the best row does as a header, and its index. Rows above it are titles."""
    scores = [(columns.score(cells), min(_filled(cells), 2)) for _, cells in head]
    best = max(scores, default=(0, 0))
    return best, scores.index(best) if head else 0


def csv_layout(name: str, head: list[str], columns: Columns) -> tuple[str, int, bool]:
    """The separator, the number of lines above the header, and whether spaces follow commas."""
    csv.field_size_limit(limits.MAX_ROW_CHARACTERS)

    def trial(delimiter: str) -> tuple[tuple[int, int], str, int, list[str]]:
        # Line by line, so that a stray quote in a title cannot swallow the header.
        rows = [(0, next(csv.reader([line[:100_000]], delimiter=delimiter), [])) for line in head]
        score, index = _find_header(rows, columns)
        return score, delimiter, index, rows[index][1] if rows else []

    delimiters = "\t,;|" if suffix_of(name) == "tsv" else ",;\t|"
    _, delimiter, skipped, header = max(
        map(trial, delimiters), key=lambda each: (each[0], -each[2], len(each[3]))
    )
    # Spaces are part of an output, unless the header shows that the file is typed as `a, b`.
    return delimiter, skipped, len(header) > 1 and all(cell.startswith(" ") for cell in header[1:])


def _csv_cells(source: Source, columns: Columns) -> Iterator[Cells]:
    lines = _lines(source)
    head = list(islice(lines, HEADER_ROWS))
    delimiter, skipped, spaced = csv_layout(source.name, head, columns)
    reader = csv.reader(
        chain(head[skipped:], lines), delimiter=delimiter, strict=True, skipinitialspace=spaced
    )
    line = skipped + 1
    try:
        for cells in reader:
            yield line, [undo_defuse(cell) for cell in cells]
            line = skipped + reader.line_num + 1
    except csv.Error as error:
        problem = (
            "has a quote that does not close its cell. "
            'Put the whole cell in quotes, and write each quote inside it as `""`.'
        )
        raise InputError(
            source.name, _LONG_ROW if "limit" in str(error) else problem, line
        ) from None


def _workbook_cells(source: Source, columns: Columns) -> Iterator[Cells]:
    from gate.inputs.workbooks import open_sheets

    with open_sheets(source) as sheets:
        found = []
        for name, rows in sheets.items():
            if head := list(islice((row for row in rows if _filled(row[1])), HEADER_ROWS)):
                score, index = _find_header(head, columns)
                found.append((score, name, chain(head[index:], rows)))
        best = [each for each in found if each[0] == max(score for score, _, _ in found)]
        if len(best) > 1:
            names = listing(name for _, name, _ in best)
            problem = f"has several sheets that could be the table: {names}. Keep or show only one."
            raise InputError(source.name, problem)
        if best:
            yield from best[0][2]


def _sheet_rows(source: Source, table: Iterator[Cells], columns: Columns) -> Iterator[Row]:
    """The first row that is not empty is the header."""
    rows = (row for row in table if _filled(row[1]))
    line, header = next(rows, (0, []))
    if not header:
        return
    width = max(index for index, cell in enumerate(header, 1) if cell.strip())
    given = [cell if cell.strip() else f"column_{i}" for i, cell in enumerate(header[:width], 1)]
    names = _match(source, columns, given, line)
    unnamed = [name for name, cell in zip(names, header, strict=False) if not cell.strip()]
    for line, cells in rows:
        if cells == header:  # files joined end to end
            continue
        try:
            if _filled(cells[width:]):
                raise BadValue(
                    f"has more cells than the header's {width}. Put quotes around text that "
                    "holds the separator, or give the column a name."
                )
            values = {name: cell or None for name, cell in zip(names, cells, strict=False)}
            for name in unnamed:  # a margin, or a gap between columns
                if is_blank(values.get(name, "")):
                    values.pop(name, None)
            decoded = decode_listed(values)
        except BadValue as error:
            raise InputError(source.name, str(error), line) from None
        yield Row(line, values, decoded)
