"""The JSON Schema check. Imported only when a policy has one, as jsonschema is slow to load."""

import json
from collections.abc import Iterator
from typing import Any, NoReturn

from jsonschema import FormatChecker, ValidationError, validators
from referencing import Registry

from gate.checks.budget import Budget
from gate.checks.text import frozen
from gate.contract.checks import SchemaCheck, schema_draft
from gate.inputs.records import Json, Output
from gate.inputs.values import BadValue, not_json, parse_json
from gate.text import code, listing

# Other formats depend on which packages happen to be installed, and a verdict must not.
FORMATS = ("date", "email", "ipv4", "ipv6", "uuid")
Errors = Iterator[ValidationError]


class Schema:
    def __init__(self, check: SchemaCheck, budget: Budget) -> None:
        self._budget, self._draft = budget, schema_draft(check.value)
        # jsonschema's own versions of these can take exponential or quadratic time.
        bounded = {
            "pattern": self._pattern,
            "patternProperties": self._pattern_properties,
            "additionalProperties": self._additional_properties,
            "uniqueItems": _unique_items,
        } | {
            keyword: self._reference(keyword)
            for keyword in ("$ref", "$dynamicRef", "$recursiveRef")
            if keyword in self._draft.VALIDATORS
        }
        extend: Any = validators.extend
        # With `$schema` left in, a reference to the root would go back to the unbounded keywords.
        schema = {key: value for key, value in check.value.items() if key != "$schema"}
        self._validator = extend(self._draft, bounded)(
            schema, registry=Registry(), format_checker=FormatChecker(FORMATS)
        )

    def fault(self, output: Output) -> str | None:
        """Names the broken rule, and quotes nothing from the output."""
        try:
            value = _strict(output.output) if isinstance(output.output, str) else output.output
        except json.JSONDecodeError as error:
            return not_json(error).rstrip(".")
        except BadValue:
            return "is not plain JSON: it holds NaN, a repeated key, or too much nesting"
        # jsonschema walks a value in Python, which is slower than matching a pattern.
        with self._budget.spending(5 * len(output.text)):
            broken = next(self._validator.iter_errors(value), None)
        if broken is None:
            return None
        rule = code("/".join(map(str, broken.absolute_schema_path)))
        if broken.validator == "required":
            missing = [name for name in broken.validator_value if name not in broken.instance]
            return f"breaks the schema at {rule}: it lacks {listing(missing)}"
        return f"breaks the schema at {rule}"

    def _reference(self, keyword: str) -> Any:
        def follow(*arguments: Any) -> Errors:
            self._budget.left()
            yield from self._draft.VALIDATORS[keyword](*arguments)

        return follow

    def _pattern(self, _validator: Any, pattern: str, value: Json, _schema: Json) -> Errors:
        if isinstance(value, str) and not self._budget.finds(pattern, value):
            yield ValidationError("no match")

    def _pattern_properties(
        self, validator: Any, rules: Json, value: Json, _schema: Json
    ) -> Errors:
        for key in value if isinstance(value, dict) else ():
            for pattern, rule in rules.items():
                if self._budget.finds(pattern, key):
                    yield from validator.descend(value[key], rule, path=key, schema_path=pattern)

    def _additional_properties(
        self, validator: Any, rule: Json, value: Json, schema: Json
    ) -> Errors:
        named, patterns = schema.get("properties", ()), schema.get("patternProperties", ())
        for key in value if isinstance(value, dict) else ():
            if key not in named and not any(self._budget.finds(each, key) for each in patterns):
                if rule is False:
                    yield ValidationError("not allowed")
                else:
                    yield from validator.descend(value[key], rule, path=key)


def _unique_items(_validator: Any, unique: bool, value: Json, _schema: Json) -> Errors:
    if unique and isinstance(value, list) and len(set(map(frozen, value))) < len(value):
        yield ValidationError("not unique")


def _strict(text: str) -> Json:
    """Our files may hold NaN, but the program that parses this output will not take it."""

    def refuse(name: str) -> NoReturn:
        raise BadValue(name)

    parse_json(text)
    return json.loads(text, parse_constant=refuse)
