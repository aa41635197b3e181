"""case-results.jsonl: each case of a run with its outputs, for `gate label` and scripts."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from gate.decision.cases import CaseResult
from gate.errors import InputError
from gate.files import Source

CASE_RESULTS = "case-results.jsonl"


def json_lines(records: Iterable[object]) -> Iterator[str]:
    """Slotted dataclasses as JSON. pydantic's writer would keep a UTF-8 copy of every text."""
    encode = json.JSONEncoder(
        ensure_ascii=False,
        default=lambda record: {name: getattr(record, name) for name in record.__slots__},
    ).encode
    for record in records:
        line = encode(record)
        # JSON allows these three raw, but many readers end a line at them.
        for separator in "\x85\u2028\u2029":
            if separator in line:
                line = line.replace(separator, f"\\u{ord(separator):04x}")
        yield line + "\n"


def read_case_results(out: Path) -> list[CaseResult]:
    path, adapter, cases = out / CASE_RESULTS, TypeAdapter(CaseResult), []
    if not path.exists():
        raise InputError(path, "is missing. Run `gate run` first, or name the folder of a run.")
    with Source.of(path).open() as file:
        for number, line in enumerate(file, 1):
            try:
                cases.append(adapter.validate_json(line))
            except ValidationError:
                raise InputError(path, "is not as a run wrote it. Run again.", number) from None
    return cases
