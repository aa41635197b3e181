"""One row of labels or rulings, in the words that people type."""

import re
from collections.abc import Mapping
from typing import Literal, TypeVar

from gate.inputs.columns import Columns
from gate.inputs.records import Label, LabelSource, Ruling, as_text
from gate.inputs.tables import Row
from gate.inputs.values import NO, YES, BadValue, as_id, as_name, as_word, is_blank
from gate.text import code, listing

T = TypeVar("T", bound=str)
LABELS = Columns(("item", "annotator", "label"), ("criterion", "role", "source"))
RULINGS = Columns(("digest", "label", "annotator"), ("criterion", "case", "note"))

_TIES = ("tie", "tied", "draw", "equal", "same", "=", "平局")
_PAIR: dict[str, Literal["a", "b", "tie"]] = {"a": "a", "b": "b", **dict.fromkeys(_TIES, "tie")}
_OUTCOME: dict[str, Literal["win", "tie", "loss"]] = {
    **dict.fromkeys(("win", "won"), "win"),
    **dict.fromkeys(_TIES, "tie"),
    **dict.fromkeys(("loss", "lose", "lost"), "loss"),
}
_GRADE: dict[str, Literal["pass", "fail"]] = {
    **dict.fromkeys(("pass", "passed", "通过", *YES), "pass"),
    **dict.fromkeys(("fail", "failed", "不通过", *NO), "fail"),
}
_ROLES: dict[str, Literal["annotator", "adjudicator"]] = {
    "": "annotator", "annotator": "annotator", "adjudicator": "adjudicator",
}  # fmt: skip
_SOURCES: dict[str, LabelSource] = {
    "": "human", "human": "human", "model": "model", "synthetic": "synthetic",
}  # fmt: skip


def person(annotator: str) -> str:
    """Equal for two spellings of one name, so that nobody counts as two people."""
    return as_word("".join(annotator.split())).replace(".", "")


def parse_label(row: Row) -> Label | None:
    """None for a row that is not labelled yet."""
    if is_blank(row.values.get("label")):
        return None
    criterion = _criterion(row)
    return Label(
        _required(row, "item"),
        _required(row, "annotator"),
        _grade(row, criterion) if criterion else _choice(row, "label", _PAIR, _ON_A_PAIR),
        criterion,
        _choice(row, "role", _ROLES),
        _choice(row, "source", _SOURCES),
        row.line,
    )


def parse_ruling(row: Row) -> Ruling | None:
    if is_blank(row.values.get("label")):
        return None
    criterion, note = _criterion(row), row.values.get("note")
    digest = "sha256:" + _required(row, "digest").lower().removeprefix("sha256:")
    if not re.fullmatch("sha256:[0-9a-f]{64}", digest):
        raise BadValue("`digest` is not `sha256:` and 64 hex digits. Copy it again, whole.")
    return Ruling(
        digest,
        _grade(row, criterion) if criterion else _choice(row, "label", _OUTCOME, _ON_A_PAIR),
        _required(row, "annotator"),
        criterion,
        as_id(row.values.get("case"), "case") or None,
        None if is_blank(note) else as_text(note),
        row.line,
    )


_ON_A_PAIR = " for a pair, or name the `criterion` that it passes or fails"


def _criterion(row: Row) -> str | None:
    name = as_name(row.values.get("criterion"), "criterion")
    return None if as_word(name) in ("", "winner") else name


def _grade(row: Row, criterion: str) -> Literal["pass", "fail"]:
    return _choice(row, "label", _GRADE, f" for {code(criterion)}, or no `criterion` for a pair")


def _required(row: Row, column: str) -> str:
    if not (name := as_id(row.values.get(column), column)):
        raise BadValue(f"`{column}` is empty. Fill it in.")
    return name


def _choice(row: Row, column: str, words: Mapping[str, T], hint: str = "") -> T:
    value = row.values.get(column)
    if (word := as_word(value).rstrip(".。")) not in words:
        choices = listing(dict.fromkeys(words.values()))
        raise BadValue(f"`{column}` is {code(value)}. Use one of {choices}{hint}.")
    return words[word]
