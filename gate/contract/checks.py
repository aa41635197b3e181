"""The `floor.checks` section of gate.yml."""

from collections.abc import Iterator
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from gate.contract.fields import Name, Text
from gate.model import Settings
from gate.text import code, one_line


def _as_list(value: object) -> object:
    return value if isinstance(value, list) else [value]


def _as_typed(value: object) -> object:
    if isinstance(value, bool | float):  # YAML has already turned 4.10 into 4.1
        raise ValueError("must be text. Put it in quotes")
    return value


def _valid_pattern(pattern: str) -> str:
    import regex

    # `regex` unrolls a required repeat, at a cost in memory for each round.
    if regex.search(r"(?<!\\)\{[1-9]\d{5,}(,\d*)?\}", pattern):
        raise ValueError("repeats something 100,000 times or more. Use a length check for that")
    try:
        regex.compile(pattern)
    except (regex.error, ValueError, OverflowError, RecursionError) as error:
        problem = f"{code(pattern)} is not a valid regular expression ({one_line(str(error))})"
        raise ValueError(problem) from None
    if "\b" in pattern:  # it would never match, and so never fail a `not_regex`
        raise ValueError("`\\b` in double quotes is a backspace. Put the pattern in single quotes")
    return pattern


def schema_draft(schema: dict[str, Any]) -> Any:
    """The validator class for the schema's `$schema`, or None if that is no known draft."""
    from jsonschema import validators

    if "$schema" not in schema:
        return validators.Draft202012Validator
    unknown: Any = None
    draft = validators.validator_for({"$schema": str(schema["$schema"])}, unknown)
    return None if draft is validators.Draft3Validator else draft


def _valid_schema(schema: dict[str, Any]) -> dict[str, Any]:
    from jsonschema import SchemaError
    from referencing import Registry
    from referencing.jsonschema import specification_with

    if (draft := schema_draft(schema)) is None:
        raise ValueError("`$schema` names no draft from 4 to 2020-12. Correct it or remove it")
    try:
        draft.check_schema(schema, format_checker=None)
    except SchemaError as error:
        where = code(".".join(map(str, error.absolute_path)))
        raise ValueError(f"is not a valid JSON Schema at {where}: {error.message}") from None
    dialect = specification_with(draft.ID_OF(draft.META_SCHEMA))
    resolver = Registry().resolver_with_root(dialect.create_resource(schema))  # fetches nothing
    used: set[str] = set()
    for part in _subschemas(schema, dialect, resolver, set()):
        used.update(part)
        _check_keywords(part, draft, is_root=part is schema)
    if {"patternProperties", "unevaluatedProperties"} <= used:  # jsonschema matches these itself
        raise ValueError("with `patternProperties`, use `additionalProperties` to close an object")
    if used.isdisjoint(draft.VALIDATORS):
        raise ValueError("accepts anything. Give it a `type`, `required` or another constraint")
    return schema


def _subschemas(part: Any, dialect: Any, resolver: Any, seen: set[int]) -> Iterator[dict[str, Any]]:
    from referencing.exceptions import Unresolvable

    if not isinstance(part, dict) or id(part) in seen:
        return
    seen.add(id(part))
    yield part
    for reference in filter(None, map(part.get, ("$ref", "$dynamicRef"))):
        try:
            target = resolver.lookup(str(reference))
        except (Unresolvable, ValueError):
            problem = f"{code(reference)} is not in this schema, and nothing is fetched"
            raise ValueError(f"{problem}. Put it under `$defs`") from None
        yield from _subschemas(target.contents, dialect, target.resolver, seen)
    for child in dialect.create_resource(part).subresources():
        yield from _subschemas(child.contents, dialect, resolver.in_subresource(child), seen)


def _check_keywords(part: dict[str, Any], draft: Any, *, is_root: bool) -> None:
    import difflib

    if "$schema" in part and not is_root:
        raise ValueError("`$schema` belongs at the top of the schema only")
    for pattern in (part.get("pattern", ""), *part.get("patternProperties", ())):
        _valid_pattern(str(pattern))
    # JSON Schema ignores what it does not know, so a slip would switch a constraint off.
    for key in part.keys() - draft.VALIDATORS - {"minContains", "maxContains"}:
        if near := difflib.get_close_matches(str(key), draft.VALIDATORS, n=1, cutoff=0.85):
            raise ValueError(f"unknown keyword {code(key)}. Did you mean `{near[0]}`?")


Verbatim = Annotated[Text, BeforeValidator(_as_typed)]
Pattern = Annotated[Verbatim, AfterValidator(_valid_pattern)]
Names = Annotated[list[Text], BeforeValidator(_as_list)]
Tools = Annotated[Names, Field(min_length=1)]


class BaseCheck(Settings):
    id: Name
    """Names the check in reports."""
    critical: bool = False
    """One failure fails the gate."""
    tags: Names = []
    """Check only the cases that have one of these tags."""


class LengthCheck(BaseCheck):
    type: Literal["min_length", "max_length"]
    value: Annotated[int, Field(ge=0, strict=True)]
    """Characters, not counting white space at either end."""


class TextCheck(BaseCheck):
    type: Literal["contains", "not_contains"]
    value: Verbatim
    """The text to look for, anywhere in the output."""
    ignore_case: bool = False
    """Match in any letter case."""


class RegexCheck(BaseCheck):
    type: Literal["regex", "not_regex"]
    value: Pattern
    """The regular expression to look for, anywhere in the output."""
    ignore_case: bool = False
    """Match in any letter case."""


class ReferenceCheck(BaseCheck):
    type: Literal["equals_reference"]
    ignore_case: bool = False
    """Match in any letter case."""
    any_of: bool = False
    """A reference that is a list holds the accepted answers, of which one must match."""


class SchemaCheck(BaseCheck):
    type: Literal["json_schema"]
    value: Annotated[dict[str, Any], AfterValidator(_valid_schema)]
    """The JSON Schema, written inline."""


class ToolCheck(BaseCheck):
    type: Literal["tool_required", "tool_forbidden"]
    tool: Tools
    """A tool or a list of tools, each required or each forbidden. `*` matches any text."""


class OrderCheck(BaseCheck):
    type: Literal["tool_order"]
    tool: Tools
    """The tools that may be called only later. `*` matches any text."""
    after: Tools
    """The tools that must each have succeeded first."""


class ConfirmationCheck(BaseCheck):
    type: Literal["tool_confirmed"]
    tool: Tools
    """The tools that need the user's consent first. `*` matches any text."""
    pattern: Pattern | None = None
    """What consent looks like, in any letter case. By default a clear yes in English or Chinese."""


class StepCheck(BaseCheck):
    type: Literal["max_steps"]
    value: Annotated[int, Field(ge=1, strict=True)]
    """The assistant's messages and tool calls, together."""


OutputCheck = LengthCheck | TextCheck | RegexCheck | ReferenceCheck | SchemaCheck
TraceCheck = ToolCheck | OrderCheck | ConfirmationCheck | StepCheck
Check = Annotated[OutputCheck | TraceCheck, Field(discriminator="type")]
