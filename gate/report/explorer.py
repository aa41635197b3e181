"""The data behind a page's list of cases. templates/explorer.js draws it, one case at a time."""

import json
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TypedDict

from gate.inputs.records import Case, Output, as_text
from gate.report.cases import input_text

# What one page holds, so that it opens quickly whatever the size of the run.
MOST_ENTRIES = 10_000
MOST_CHARACTERS = 100_000_000
LONGEST_TEXT = 50_000
MOST_STEPS = 500

Badge = tuple[str, str]  # its words, and its tone: a class in page.css
Row = tuple[str, Badge, str]  # what was judged, the verdict, why


class Side(TypedDict):
    title: str
    text: str
    failed: bool  # the text is the system's error
    model: str | None
    trace: list[tuple[str, str | None, str]]  # kind, tool, text


class Note(TypedDict):
    title: str
    rows: list[Row]


class Entry(TypedDict):
    id: str
    badges: list[Badge]  # the first is also a filter
    facets: dict[str, list[str]]  # further filters
    fields: list[tuple[str, str]]  # the input comes first
    sides: list[Side]
    notes: list[list[Note]]  # those of one list stand side by side


def bounded(text: str) -> str:
    extra = len(text) - LONGEST_TEXT
    return text if extra <= 0 else f"{text[:LONGEST_TEXT]}\n[{extra:,} more characters not shown]"


def case_fields(case: Case) -> list[tuple[str, str]]:
    optional = {"Reference": case.reference, "Context": case.context}
    given = {"Input": input_text(case)} | {k: v for k, v in optional.items() if v is not None}
    return [(name, bounded(as_text(value))) for name, value in given.items()]


def side(title: str, output: Output) -> Side:
    trace: list[tuple[str, str | None, str]] = [
        (step.kind, step.tool, bounded(step.text)) for step in output.trace[:MOST_STEPS]
    ]
    if (extra := len(output.trace) - MOST_STEPS) > 0:
        trace.append(("…", None, f"[{extra:,} more steps not shown]"))
    text = output.text if output.error is None else output.error
    return Side(
        title=title,
        text=bounded(text),
        failed=output.error is not None,
        model=output.model,
        trace=trace,
    )


def embedded(entries: Iterable[Entry]) -> Iterator[str]:
    """The first entries as JSON that cannot end the element that holds them."""
    encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode
    room = MOST_CHARACTERS
    for entry in islice(entries, MOST_ENTRIES):
        line = encode(entry).replace("<", "\\u003c")
        yield line
        if (room := room - len(line)) <= 0:
            return
