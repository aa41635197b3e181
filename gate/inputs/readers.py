"""Cases, outputs, calibration items, labels and rulings, from any table."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import TypeVar

from gate.errors import InputError
from gate.files import Source
from gate.inputs.cells import looks_like_messages
from gate.inputs.columns import Columns
from gate.inputs.records import Case, Item, Json, Label, Output, Ruling, as_text
from gate.inputs.tables import Row, read_table
from gate.inputs.traces import conversation, read_trace, unwrap
from gate.inputs.values import (
    BadValue,
    as_flag,
    as_id,
    as_name,
    as_tags,
    as_word,
    is_blank,
    json_or_text,
)
from gate.inputs.votes import LABELS, RULINGS, parse_label, parse_ruling, person
from gate.text import code

T = TypeVar("T")
# The columns of an output, its error, its trace and its model, for each output that a row can hold.
SIDES = {
    "output": ("output", "error", "trace", "model"),
    "a": ("a", "a_error", "a_trace", "a_model"),
    "b": ("b", "b_error", "b_trace", "b_model"),
}
CASES = Columns(("id", "input"), ("reference", "context", "tags", "group", "critical"))
OUTPUTS = Columns(("id",), SIDES["output"])
ITEMS = Columns(CASES.required, CASES.optional + SIDES["a"] + SIDES["b"] + SIDES["output"])
_NO_ERROR = frozenset({"false", "no", "none", "null", "nan", "n/a", "0", "-"})


def read_cases(source: Source) -> list[Case]:
    cases = _by_id(source, CASES, parse_case)
    if not cases:
        raise InputError(source.name, "holds no cases. Add rows with an `id` and an `input`.")
    return list(cases.values())


def read_outputs(source: Source) -> dict[str, Output]:
    return _by_id(source, OUTPUTS, parse_output)


def read_items(source: Source) -> list[Item]:
    return list(_by_id(source, ITEMS, _parse_item).values())


def read_labels(source: Source) -> list[Label]:
    """Each annotator keeps the first spelling of their name."""
    names: dict[str, str] = {}
    votes: dict[object, Label] = {}
    for _, vote in parsed(source, LABELS, parse_label):
        if vote is None:
            continue
        vote = replace(vote, annotator=names.setdefault(person(vote.annotator), vote.annotator))
        first = votes.setdefault((vote.item, vote.annotator, vote.criterion, vote.role), vote)
        if first.label != vote.label:
            problem = (
                f"{code(vote.annotator)} labels item {code(vote.item)} `{vote.label}` here and "
                f"`{first.label}` on line {first.line}. Keep one."
            )
            raise InputError(source.name, problem, vote.line)
    return list(votes.values())


def read_rulings(source: Source) -> list[Ruling]:
    rulings = [ruling for _, ruling in parsed(source, RULINGS, parse_ruling) if ruling]
    firsts: dict[object, Ruling] = {}
    for ruling in rulings:
        first = firsts.setdefault((ruling.digest, ruling.criterion), ruling)
        if first.label != ruling.label:
            problem = (
                f"rules `{ruling.label}` where line {first.line} rules `{first.label}`, "
                "on the same outputs. Keep one."
            )
            raise InputError(source.name, problem, ruling.line)
    return list(dict.fromkeys(rulings))


def parsed(source: Source, columns: Columns, parse: Callable[[Row], T]) -> Iterator[tuple[int, T]]:
    """Each row's line and record."""
    for row in read_table(source, columns):
        yield row.line, at_line(source, row, parse)


def at_line(source: Source, row: Row, parse: Callable[[Row], T]) -> T:
    """A BadValue from `parse` gets the file and the line."""
    try:
        return parse(row)
    except BadValue as error:
        raise InputError(source.name, str(error), row.line) from None


def _by_id(source: Source, columns: Columns, parse: Callable[[Row], T]) -> dict[str, T]:
    records: dict[str, T] = {}
    lines: list[int] = []
    for line, (name, record) in parsed(source, columns, lambda row: (_id(row), parse(row))):
        if name in records:
            first = lines[list(records).index(name)]
            problem = f"id {code(name)} appears twice (first on line {first}). "
            raise InputError(source.name, problem + "Give each row its own id.", line)
        records[name] = record
        lines.append(line)
    return records


def _id(row: Row) -> str:
    if not (name := as_id(row.values.get("id"), "id")):
        raise BadValue("`id` is empty. Give each row its own id, or remove the row.")
    return name


def parse_case(row: Row, columns: Columns = CASES) -> Case:
    values, known = row.values, columns.known
    extra = {
        name: "" if value is None and row.is_cell(name) else value
        for name, value in values.items()
        if name not in known
    }
    return Case(
        _id(row),
        _input(row),
        values.get("reference"),
        values.get("context"),
        as_tags(values.get("tags")),
        as_id(values.get("group"), "group") or None,
        as_flag(values.get("critical"), "critical"),
        extra or None,
    )


def _input(row: Row) -> Json:
    value = row.values.get("input")
    if value is None:
        raise BadValue("`input` is empty. Fill it in, or remove the row.")
    spelt_out = row.is_cell("input") and looks_like_messages(value) and value.lstrip()[0] == "["
    messages = json_or_text(value) if spelt_out else value
    if spelt_out and isinstance(messages, str):
        raise BadValue("`input` looks like messages but is not valid JSON. Use double quotes.")
    try:
        return value if conversation(messages) is None else messages
    except BadValue as error:
        raise BadValue(f"`input`: {error}") from None


def parse_output(row: Row, side: str = "output") -> Output:
    """Raises BadValue. For a system's own reply, pass `Row(0, reply)`."""
    value, error, trace, model = map(row.values.get, SIDES[side])
    # Exports fill the error column of good rows with all kinds of nothing.
    if not error or is_blank(error) or (value is not None and as_word(error) in _NO_ERROR):
        error = None
    if error is None and side not in row.values:
        raise BadValue(f"has neither `{side}` nor `{SIDES[side][1]}`. Give it one of them.")
    if error is None and value is None and row.is_cell(side):
        value = ""
    column = side
    try:
        spelt_out = row.is_cell(side) and looks_like_messages(str(value))
        inner = unwrap(json_or_text(str(value)) if spelt_out else value)
        column = SIDES[side][2]
        steps = read_trace(trace)
    except BadValue as problem:
        raise BadValue(f"`{column}`: {problem}") from None
    error, model = error and as_text(error), as_name(model, SIDES[side][3]) or None
    if inner is None:
        return Output(value, error, steps, model)
    return Output(inner.output, error or inner.error, steps or inner.trace, model or inner.model)


def _parse_item(row: Row) -> Item:
    def given(side: str) -> bool:
        return any(row.values.get(column) is not None for column in SIDES[side][:3])

    pair = given("a") or given("b")
    # An empty cell is an empty answer only where it can mean nothing else.
    single = given("output") or ("output" in row.values and not pair and "a" not in row.values)
    if not pair and not single:
        raise BadValue("has nothing to judge. Give it `a` and `b`, or `output`.")
    return Item(
        parse_case(row, ITEMS),
        parse_output(row, "a") if pair else None,
        parse_output(row, "b") if pair else None,
        parse_output(row) if single else None,
    )
