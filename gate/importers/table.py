"""Any table with a row for each case, AlpacaEval's outputs among them."""

from dataclasses import replace

from gate.importers.mapping import Mapping
from gate.importers.samples import Sample, derived_id
from gate.inputs.columns import Columns
from gate.inputs.readers import CASES, SIDES, parse_case, parse_output
from gate.inputs.records import Case, Json, Output
from gate.inputs.tables import Row
from gate.inputs.traces import final_answer
from gate.inputs.values import BadValue, as_word
from gate.text import code, listing

# Names that mean one thing everywhere. `answer` is not among them: it may be the reference.
_ALIASES = {
    "id": ("id", "uid", "case_id", "question_id"),
    "input": ("input", "instruction", "question", "prompt", "query", "user_input"),
    "reference": ("reference", "expected", "expected_output", "ground_truth", "ideal"),
    "context": ("context", "contexts"),
    "tags": ("tags", "category", "subcategory", "dataset"),
    "group": ("group",),
    "critical": ("critical",),
    "output": ("output", "response", "completion", "actual_output", "prediction"),
    "error": ("error",),
    "trace": ("trace", "trajectory"),
    "model": ("model", "generator", "model_id"),
}
_FIELDS = {alias: name for name, aliases in _ALIASES.items() for alias in aliases}
_OURS = Columns(optional=tuple(_ALIASES))


def columns_for(mapping: Mapping) -> Columns:
    """What marks the header. Near misses are looked for later, once `--map` has had its say."""
    mapped = (as_word(column) for column, _ in mapping.pairs)
    return Columns(optional=(*_FIELDS, *mapped), refuse_near_misses=False)


class Table:
    def __init__(self, mapping: Mapping) -> None:
        self._mapping = mapping
        self._checked: set[tuple[str, ...]] = set()

    def sample(self, row: Row) -> Sample:
        mapped, rest = self._mapping.split(row.values)
        own = mapped.pop("extra", {})
        guessed: dict[str, dict[str, Json]] = {}
        for name in list(rest):
            if name in _FIELDS and _FIELDS[name] not in mapped:
                guessed.setdefault(_FIELDS[name], {})[name] = rest.pop(name)
        fields = mapped | guessed
        if (keys := tuple(row.values)) not in self._checked:
            self._checked.add(keys)
            _check(guessed, fields, rest)
        values = {name: self._mapping.join(name, columns) for name, columns in fields.items()}
        typed = frozenset(
            name
            for name, columns in fields.items()
            if isinstance(values[name], dict | list) or not all(map(row.is_cell, columns))
        )
        ours = Row(row.line, values, None if row.decoded is None else typed)
        output = _output(ours)
        system = output.model if output and values.get("model") else None
        return Sample(case_of(ours, rest | own), output, system or "", row.line)


def case_of(row: Row, extra: dict[str, Json]) -> Case:
    """With an id from its content, if the row has no such column."""
    values = {name: value for name, value in row.values.items() if name in CASES.known}
    case = parse_case(replace(row, values={"id": "?"} | values))
    # A column that lost its place to a mapped one keeps its content under another name.
    kept = {f"own_{k}" if as_word(k) in CASES.known else k: v for k, v in extra.items()}
    name = case.id if "id" in values else derived_id(case.input, case.reference, case.context)
    return replace(case, id=name, extra=kept or None)


def _output(row: Row) -> Output | None:
    if not any(column in row.values for column in SIDES["output"][:3]):
        return None
    if "output" in row.values or "trace" not in row.values:
        return parse_output(row)
    output = parse_output(replace(row, values=row.values | {"output": None}))
    return output if output.error else replace(output, output=final_answer(output.trace))


def _check(
    guessed: dict[str, dict[str, Json]], fields: dict[str, dict[str, Json]], rest: dict[str, Json]
) -> None:
    for name, columns in guessed.items():
        if len(columns) > 1 and name != "tags":
            raise BadValue(
                f"{listing(columns)} could each be the `{name}`. "
                f"Choose with `--map COLUMN={name}`, once for each that belongs in it."
            )
    for column in rest:
        for meant in _OURS.shadowed_by(column):
            if meant not in fields:
                raise BadValue(
                    f"is {code(column)} the `{meant}`? Say so with `--map COLUMN={meant}`, "
                    "or keep it aside with `--map COLUMN=extra`."
                )
    if "input" not in fields:
        found = listing([*rest, *(name for columns in fields.values() for name in columns)], 20)
        raise BadValue(f"none of {found} is known as the input. Name it: `--map COLUMN=input`.")
