"""Reading a YAML file into a model, with messages that name the line and the fix."""

import re
from collections.abc import Iterator
from typing import Any, TypeVar, get_args

import yaml
from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from gate.errors import InputError
from gate.files import Source
from gate.text import code, nearest, one_line

MAX_BYTES = 1_000_000
MAX_DEPTH = 32
MAX_VALUES = 100_000  # with aliases expanded
M = TypeVar("M", bound=BaseModel)
_TAG = "tag:yaml.org,2002:"
_PATTERN_HINTS = {
    "api_key_env": "must be the name of an environment variable, in capitals. Never the key itself",
    "base_url": "must start with http:// or https://, and hold no user name or password",
    "name": "may hold letters, digits, spaces, `.`, `-` and `_`",
    "id": "must start with a letter and hold only ASCII letters, digits, `-` and `_`",
}


class _Loader(yaml.SafeLoader):
    """YAML 1.2's plain values: `no`, `007`, `1:30` and `2027-01-02` stay as typed."""

    yaml_implicit_resolvers: dict[Any, Any] = {}


for _kind, _pattern in {
    "null": r"~|null|Null|NULL|",
    "bool": r"true|True|TRUE|false|False|FALSE",
    "int": r"[-+]?(0|[1-9][0-9]{0,17})",
    "float": r"[-+]?([0-9]*\.[0-9]+([eE][-+]?[0-9]+)?|[0-9]+[eE][-+]?[0-9]+)",
    "merge": r"<<",
}.items():
    _Loader.add_implicit_resolver(_TAG + _kind, re.compile(f"(?:{_pattern})$"), None)


def read_document(source: Source, model: type[M]) -> M:
    node, content = read_yaml(source)
    if node is None or not isinstance(content, dict):
        raise InputError(source.name, "holds no settings. Write one `key: value` a line.")
    try:
        return model.model_validate(content)
    except ValidationError as invalid:
        # A misspelt key also shows as a missing one, and the misspelling is the cause.
        error = min(invalid.errors(), key=lambda error: error["type"] != "extra_forbidden")
        line, path = _locate(node, error)
        raise InputError(source.name, _explain(error, path, model), line) from None


def read_yaml(source: Source) -> tuple[yaml.Node | None, object]:
    with source.open() as file:
        content = file.read(MAX_BYTES + 1)
    if len(content) > MAX_BYTES:
        raise InputError(source.name, f"is over {MAX_BYTES:,} bytes. Check that it is the config.")
    try:
        loader = _Loader(content)
        if (node := loader.get_single_node()) is None:
            return None, None
        for seen, _ in enumerate(_walk(source, node, 0)):
            if seen > MAX_VALUES:
                raise InputError(source.name, f"holds over {MAX_VALUES:,} values. Shorten it.")
        return node, loader.construct_document(node)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else None
        fix = "Indent with spaces, and put quotes around text that holds `:`, `#` or `\\`."
        problem = one_line(error.problem or "")
        raise InputError(source.name, f"is not valid YAML ({problem}). {fix}", line) from None
    except yaml.YAMLError:
        raise InputError(source.name, "is not plain UTF-8 text. Save it as UTF-8.") from None
    except RecursionError:
        raise _too_deep(source) from None


def _too_deep(source: Source) -> InputError:
    return InputError(source.name, f"nests deeper than {MAX_DEPTH} levels. Flatten it.")


def _walk(source: Source, node: yaml.Node, depth: int) -> Iterator[yaml.Node]:
    if depth > MAX_DEPTH:
        raise _too_deep(source)
    yield node
    if isinstance(node, yaml.SequenceNode):
        for child in node.value:
            yield from _walk(source, child, depth + 1)
    elif isinstance(node, yaml.MappingNode):
        lines: dict[str, int] = {}
        for key, child in node.value:
            name, line = str(key.value), key.start_mark.line + 1
            # YAML would silently keep the last, and a reviewer may have read the first.
            if name in lines:
                problem = f"{code(name)} appears twice (first on line {lines[name]}). Keep one."
                raise InputError(source.name, problem, line)
            lines[name] = line
            yield from _walk(source, child, depth + 1)


def _locate(node: yaml.Node, error: ErrorDetails) -> tuple[int, list[str]]:
    """The line of an error, and its path without the names that pydantic gives union members."""
    line, path = node.start_mark.line + 1, []
    for step in error["loc"]:
        children: dict[object, tuple[yaml.Node, yaml.Node]] = {}
        if isinstance(node, yaml.MappingNode):
            children = {key.value: (key, child) for key, child in node.value}
        elif isinstance(node, yaml.SequenceNode):
            children = {index: (child, child) for index, child in enumerate(node.value)}
        if step in children:
            start, node = children[step]
            line = start.start_mark.line + 1
            path.append(str(step))
    return line, [*path, str(error["loc"][-1])] if error["type"] == "missing" else path


def _explain(error: ErrorDetails, path: list[str], model: type[BaseModel]) -> str:
    where, kind = code(".".join(path)), error["type"]
    if kind == "extra_forbidden":
        known = _keys_at(model, path[:-1]) - {path[-1]}
        return f"unknown key {where}. {nearest(path[-1], known)}"
    if kind == "missing":
        return f"{where} is required. Add it."
    if kind == "union_tag_not_found":
        return f"{where} needs a `type`. Add it."
    if kind == "union_tag_invalid":
        given, known_types = error["ctx"]["tag"], re.findall(r"\w+", error["ctx"]["expected_tags"])
        return f"{where} has the unknown type {code(given)}. {nearest(given, known_types)}"
    if kind == "string_pattern_mismatch" and path[-1] in _PATTERN_HINTS:
        return f"{where} {_PATTERN_HINTS[path[-1]]}."
    message = one_line(error["msg"].removeprefix("Value error, "), 500).rstrip(".")
    if kind in ("float_type", "less_than", "less_than_equal") and "rate" in path[-1]:
        message += ". Write a share as a number such as 0.4"
    message = message.replace("Input should", "should", 1)
    return f"{where}: {message}." if path else f"{message}."


def _keys_at(model: type[BaseModel], path: list[str]) -> set[str]:
    models = [model]
    for step in (step for step in path if not step.isdigit()):
        fields = [each.model_fields[step] for each in models if step in each.model_fields]
        models = [found for field in fields for found in models_in(field.annotation)]
    return {field.alias or name for each in models for name, field in each.model_fields.items()}


def models_in(annotation: object) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for argument in get_args(annotation):
        yield from models_in(argument)
