"""JSON values in spreadsheet cells, and back.

A cell holds only text. Any other value is written as JSON, and its column is listed in that row's
`json_cells`, so that `true` and "true" both come back as they were.
"""

import json
import re

from gate.inputs.records import Json
from gate.inputs.values import BadValue, parse_json

JSON_CELLS = "json_cells"
# Characters that XML cannot hold or that a reader would change, and a workbook's own escapes.
_FRAGILE = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)|(?<=x005F)_")
_FORMULA = re.compile(r"'*\s*[=+\-@＝＋－＠]|'*\t")


def to_cells(row: dict[str, Json]) -> dict[str, str]:
    cells, listed = {}, []
    for column, value in row.items():
        if value is None:
            cells[column] = ""
        elif isinstance(value, str) and value.strip() and not _needs_json(value):
            cells[column] = value
        else:
            text = "" if value == "" else json.dumps(value, ensure_ascii=False)
            cells[column] = _FRAGILE.sub(lambda found: f"\\u{ord(found[0]):04x}", text)
            listed.append(column)
    return cells | {JSON_CELLS: json.dumps(listed, ensure_ascii=False)} if listed else cells


def _needs_json(text: str) -> bool:
    return bool(_FRAGILE.search(text)) or looks_like_messages(text)


def looks_like_messages(text: str) -> bool:
    return bool(re.match(r"\s*(\[\s*)?\{", text) and re.search(r"""["'“]role["'”]\s*:""", text))


def decode_listed(values: dict[str, Json]) -> frozenset[str]:
    """Decode, in place, the cells that `json_cells` lists. Returns their columns."""
    listed, decoded = _decoded(values.pop(JSON_CELLS, None) or "[]"), set()
    if not isinstance(listed, list):
        raise BadValue(f"`{JSON_CELLS}` was edited. Restore it, or empty it.")
    for column in listed:
        if isinstance(column, str) and column in values and column not in decoded:
            values[column] = _decoded(values[column] or "")
            decoded.add(column)
    return frozenset(decoded)


def _decoded(text: str) -> Json:
    try:
        return parse_json(text)
    except json.JSONDecodeError:
        return text  # someone typed over it


def defuse(text: str) -> str:
    """An apostrophe keeps a spreadsheet from running a CSV cell as a formula."""
    return "'" + text if _FORMULA.match(text) else text


def undo_defuse(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text
