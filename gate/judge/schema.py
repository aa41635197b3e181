"""The shape of the judge's reply, in the subset of JSON Schema that every provider takes."""

import json

from gate.contract.rubric import WINNER, Rubric
from gate.inputs.records import Json


def choices(pair: bool) -> list[str]:
    return ["A", "B", "tie", "uncertain"] if pair else ["pass", "fail", "uncertain"]


def reply_schema(rubric: Rubric, pair: bool) -> dict[str, Json]:
    # Key order is the order of writing, so each explanation comes before its verdict.
    text, verdict = {"type": "string"}, {"type": "string", "enum": choices(pair)}
    criteria = {
        each.id: _object({"explanation": text, "verdict": verdict}) for each in rubric.criteria
    }
    return _object(criteria | ({"explanation": text, WINNER: verdict} if pair else {}))


def reply_shape(rubric: Rubric, pair: bool) -> str:
    """The schema as the prompt shows it: some servers enforce it unseen, and some not at all."""

    def sketch(node: dict[str, Json]) -> Json:
        if "properties" in node:
            return {name: sketch(child) for name, child in node["properties"].items()}
        return "|".join(node.get("enum", ["..."]))

    return json.dumps(sketch(reply_schema(rubric, pair)))


def _object(properties: dict[str, Json]) -> dict[str, Json]:
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }
