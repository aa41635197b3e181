"""Arena-Hard's answers, and its questions from before April 2025. Later ones are a plain table."""

from gate.importers.mapping import Mapping
from gate.importers.samples import Sample, shaped
from gate.importers.table import case_of
from gate.inputs.records import Case, Json, Output
from gate.inputs.tables import Row
from gate.inputs.values import BadValue, as_id
from gate.model import Model


class _Message(Model):
    role: str = "user"
    content: Json


class _Choice(Model):
    turns: list[_Message]


class _Row(Model):
    uid: Json = None
    question_id: Json = None
    model: str | None = None
    model_id: str | None = None
    category: Json = None
    messages: list[_Message] = []
    choices: list[_Choice] = []
    turns: list[_Message] = []


def is_row(values: dict[str, Json]) -> bool:
    shapes = ({"uid", "messages", "model"}, {"question_id", "choices", "model_id"})
    return any(shape <= values.keys() for shape in (*shapes, {"question_id", "turns"}))


def samples(row: Row, mapping: Mapping) -> list[Sample]:
    given = shaped(_Row, row.values)
    name = as_id(given.question_id if given.uid is None else given.uid, "uid")
    model = given.model or given.model_id or None
    if not name:
        raise BadValue("has no `uid`. Export the file again.")
    if given.choices:  # these rows do not repeat the question
        answers = [Output(_only(choice.turns), model=model) for choice in given.choices]
        return [Sample(Case(name, None), answer, model or "", row.line) for answer in answers]
    asked = [each for each in given.messages or given.turns if each.role == "user"]
    mapped, _ = mapping.split(row.values)
    extra = mapped.pop("extra", {})
    values = {"id": name, "input": _only(asked), "tags": given.category}
    values |= {field: mapping.join(field, columns) for field, columns in mapped.items()}
    case = case_of(Row(row.line, values), extra)
    if not given.messages:
        return [Sample(case, None, "", row.line)]
    answer = _only([each for each in given.messages if each.role == "assistant"])
    if isinstance(answer, dict):  # beside the answer is the model's `thought`
        if "answer" not in answer:
            raise BadValue("has no `answer` in its last message. Generate it again.")
        answer = answer["answer"]
    return [Sample(case, Output(answer, model=model), model or "", row.line)]


def _only(turns: list[_Message]) -> Json:
    if len(turns) != 1:
        raise BadValue(f"has {len(turns)} turns where Arena-Hard has one. Give each its own row.")
    return turns[0].content
