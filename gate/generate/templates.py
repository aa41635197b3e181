"""Users' templates, filled from a case. The case's text is data, and never itself a template."""

import re
from collections.abc import Callable
from functools import partial

from jinja2 import StrictUndefined, TemplateSyntaxError, Undefined
from jinja2.sandbox import ImmutableSandboxedEnvironment

from gate.errors import InputError
from gate.generate.system import request_for
from gate.inputs.records import Case, Json, as_text
from gate.text import code, listing, one_line

Template = Callable[[Case], Json]
_ONE_VALUE = re.compile(r"\{\{((?:(?!\}\}).)*)\}\}", re.DOTALL)


def _defined(value: object) -> object:
    """A missing value raises as soon as it is made text."""
    return str(value) if isinstance(value, Undefined) else value


_JINJA = ImmutableSandboxedEnvironment(
    undefined=StrictUndefined, finalize=lambda value: as_text(_defined(value))
)
_JINJA.policies["json.dumps_kwargs"] = {"ensure_ascii": False}


def text_template(source: str, name: str) -> Template:
    return _compile(name, lambda: _JINJA.from_string(source).render)


def json_template(shape: Json, name: str) -> Template:
    """Every text in `shape` is a template. One that is a single `{{ value }}` keeps its type."""
    if isinstance(shape, dict):
        fields = {key: json_template(value, name) for key, value in shape.items()}
        return lambda case: {key: fill(case) for key, fill in fields.items()}
    if isinstance(shape, list):
        items = [json_template(value, name) for value in shape]
        return lambda case: [fill(case) for fill in items]
    if not isinstance(shape, str):
        return lambda _: shape
    if whole := _ONE_VALUE.fullmatch(shape):
        return _compile(name, partial(_JINJA.compile_expression, whole[1], undefined_to_none=False))
    return text_template(shape, name)


def _compile(name: str, build: Callable[[], Callable[[dict[str, Json]], Json]]) -> Template:
    try:
        render = build()
    except TemplateSyntaxError as error:
        problem = f"is not a valid template ({one_line(error.message or '')}). Correct it."
        raise InputError(name, problem, error.lineno) from None

    def fill(case: Case) -> Json:
        known = {key: value for key, value in request_for(case).items() if value is not None}
        try:
            as_text(filled := _defined(render(known)))  # it must be JSON
        except Exception as error:  # a template is the user's code, and can raise anything
            problem = f"cannot be filled for case {code(case.id)} ({one_line(str(error))})."
            raise InputError(name, f"{problem} That case has {listing(known, 12)}.") from None
        return filled

    return fill
