"""case-results.jsonl: each case of a run with its outputs, for `gate label` and scripts."""

from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from gate.decision.cases import CaseResult
from gate.errors import InputError
from gate.files import Source

CASE_RESULTS = "case-results.jsonl"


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
