"""promptfoo's results, as one JSON document or as JSONL."""

import re
from collections.abc import Iterator
from dataclasses import replace

from pydantic import Field

from gate.importers.mapping import Mapping
from gate.importers.samples import Sample, derived_id, shaped
from gate.importers.table import case_of
from gate.inputs.readers import parse_output
from gate.inputs.records import Case, Json, Output
from gate.inputs.tables import Row
from gate.inputs.values import is_blank
from gate.model import Model
from gate.text import one_line

_SYSTEM_ERROR = 2
_PER_RUN_VARS = ("sessionId", "sessionIds", "conversationId")
_REFERENCE_ASSERTIONS = ("equals", "similar", "factuality", "model-graded-factuality")


class _Provider(Model):
    id: str = ""
    label: str | None = None


class _Prompt(Model):
    raw: Json = None
    label: str | None = None


class _Test(Model):
    description: str | None = None
    vars: dict[str, Json] | None = None
    assertions: list[dict[str, Json]] | None = Field(None, alias="assert")


class _Result(Model):
    provider: _Provider
    prompt: _Prompt = _Prompt()
    prompt_index: int | None = Field(None, alias="promptIdx")
    test_index: int = Field(0, alias="testIdx")
    test: _Test = Field(_Test(), alias="testCase")
    vars: dict[str, Json] | None = None
    response: dict[str, Json] | None = None
    error: Json = None
    failure_reason: int | None = Field(None, alias="failureReason")

    @property
    def column(self) -> tuple[str, int, str]:
        """promptfoo's table has one column for each provider with each prompt."""
        label = self.prompt.label or ""
        return self.provider.label or self.provider.id, self.prompt_index or 0, label


def rows_of(document: Json) -> list[Json] | None:
    """The rows of a results file, or None if it is something else."""
    summary = document.get("results")
    summary = summary if isinstance(summary, dict) else document
    rows = summary.get("results")
    return rows if isinstance(rows, list) and "version" in summary else None


def is_row(values: dict[str, Json]) -> bool:
    return isinstance(values.get("provider"), dict) and {"prompt", "success"} <= values.keys()


def samples(rows: list[Json], mapping: Mapping) -> Iterator[Sample]:
    # Rows are saved as they finish, in no fixed order.
    results = sorted((shaped(_Result, row) for row in rows), key=lambda row: row.test_index)
    names = _system_names({result.column for result in results})
    for result in results:
        yield Sample(_case(result, mapping), _output(result), names[result.column])


def _system_names(columns: set[tuple[str, int, str]]) -> dict[tuple[str, int, str], str]:
    by_provider: dict[str, list[tuple[str, int, str]]] = {}
    for column in sorted(columns):
        by_provider.setdefault(column[0], []).append(column)
    return {
        column: provider if len(own) == 1 else f"{provider}#{number} {one_line(column[2], 50)}"
        for provider, own in by_provider.items()
        for number, column in enumerate(own, 1)
    }


def _case(result: _Result, mapping: Mapping) -> Case:
    """From the test's variables, as the rendered prompt is part of the system under test."""
    given = result.test.vars or result.vars or {}
    variables = {k: v for k, v in given.items() if k[:1] != "_" and k not in _PER_RUN_VARS}
    mapped, rest = mapping.split(variables)
    extra = mapped.pop("extra", {})
    values = {name: mapping.join(name, columns) for name, columns in mapped.items()}
    if "context" not in values and "context" in rest and len(rest) > 1:
        values["context"] = rest.pop("context")
    if "input" in values:
        extra |= rest
    elif len(rest) == 1:
        (values["input"],) = rest.values()
    else:
        values["input"] = rest or result.test.description or result.prompt.raw
    for assertion in result.test.assertions or ():
        if assertion.get("type") in _REFERENCE_ASSERTIONS:
            values.setdefault("reference", assertion.get("value"))
    if "id" not in values:
        content = variables or values["input"]
        values["id"] = derived_id(content, result.test.description or None)
    return case_of(Row(0, values), extra)


def _output(result: _Result) -> Output:
    response = result.response or {}
    # `error` also holds the text of a failed assertion, which is no failure of the system.
    crashed = result.failure_reason == _SYSTEM_ERROR or response.get("output") is None
    error = response.get("error") or (result.error if crashed else None)
    if crashed and is_blank(error):
        error = "promptfoo recorded no output"
    output = parse_output(Row(0, {"output": response.get("output"), "error": error}))
    return replace(output, model=output.model or _model(result.provider.id))


def _model(provider: str) -> str | None:
    """`openai:chat:some-model` names a model. A URL or a script does not, and may hold a key."""
    found = re.fullmatch(r"([\w-]+):(?:(?:chat|completion|messages|responses):)?(\w\S*)", provider)
    return found[2] if found and found[1] not in ("exec", "python", "webhook", "golang") else None
