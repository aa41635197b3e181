import pytest
import yaml

from gate.checks import budget
from gate.checks.consent import agrees
from gate.checks.run import Checks
from gate.contract.documents import read_document
from gate.contract.policy import FloorSettings
from gate.errors import InputError
from gate.files import Source
from gate.inputs.records import Case, Output, Step

CASE = Case("1", "q")
EXPONENTIAL = "^(a|aa)+$"
ASK, YES = Step("assistant", "Cancel it?"), Step("user", "Yes, please.")
FIND, FOUND = Step("tool_call", "{}", "find"), Step("tool_result", "", "find")
CANCEL = Step("tool_call", "{}", "cancel_order")


def checks(settings):
    text = f"min_pass_rate: 0.9\nchecks:\n  - id: it\n    {settings}\n"
    floor = read_document(Source.holding("gate.yml", text.encode()), FloorSettings)
    return Checks(floor.checks, "gate.yml")


def check(type, **settings):
    return checks(yaml.safe_dump({"type": type, **settings}).replace("\n", "\n    "))


def detail(checks, output, case=CASE):
    failed = checks.failures(case, output if isinstance(output, Output) else Output(output))
    return failed[0][1] if failed else None


@pytest.mark.parametrize(
    ("type", "settings", "good", "bad"),
    [
        ("min_length", {"value": 2}, "退款", " a\n"),
        ("min_length", {"value": 1}, False, None),
        ("max_length", {"value": 3}, "a\r\nb", "abcd"),
        ("contains", {"value": "café"}, "cafe\u0301", "CAFÉ"),
        ("contains", {"value": "Straße", "ignore_case": True}, "STRASSE", "road"),
        ("not_contains", {"value": 'say "hi"'}, "hi", {"text": 'I say "hi"'}),
        ("regex", {"value": r"(?m)^\d+$"}, "a\r\n12\r\nb", "a12"),
        ("not_regex", {"value": r"\bsk-\w+", "ignore_case": True}, "task-1", ["a\nSK-1"]),
        ("json_schema", {"value": {"required": ["a"]}}, '{"a": 1}', {"b": 1}),
        ("json_schema", {"value": {"type": "object"}}, {}, "```json\n{}\n```"),
        ("json_schema", {"value": {"type": "array"}}, "[null]", "[NaN]"),
        ("json_schema", {"value": {"uniqueItems": True}}, [1, True], [{"a": 1}, {"a": 1.0}]),
        ("json_schema", {"value": {"items": {"format": "date"}}}, ["2027-01-02"], ["2027-13-02"]),
        (
            "json_schema",
            {
                "value": {
                    "patternProperties": {"^x": {"pattern": "y"}},
                    "additionalProperties": False,
                }
            },
            {"x1": "y"},
            {"z": "y"},
        ),
        (
            "json_schema",
            {"value": {"items": {"$ref": "#/$defs/n"}, "$defs": {"n": {"type": "integer"}}}},
            [1],
            ["1"],
        ),
    ],
)
def test_a_check_tells_good_from_bad(type, settings, good, bad):
    made = check(type, **settings)
    assert detail(made, good) is None
    assert detail(made, bad)


@pytest.mark.parametrize(
    ("settings", "reference", "good", "bad"),
    [
        ({}, " Yes", "Yes\n", "yes"),
        ({"ignore_case": True}, "Yes", "YES", "yes!"),
        ({}, "42", 42, 42.5),
        ({}, {"a": 1, "b": True}, '{"b":true,"a":1.0}', {"a": 1, "b": 1}),
        ({}, ["a", "b"], '["a", "b"]', "a"),
        ({"any_of": True}, ["a", "b"], "b", "c"),
    ],
)
def test_equals_reference(settings, reference, good, bad):
    made, case = check("equals_reference", **settings), Case("1", "q", reference)
    assert detail(made, good, case) is None
    assert detail(made, bad, case) == "differs from the reference"


@pytest.mark.parametrize(
    ("type", "value"),
    [
        ("not_contains", "hunter2"),
        ("not_regex", r"hunter\d"),
        ("json_schema", {"additionalProperties": {"type": "integer"}}),
    ],
)
def test_a_detail_does_not_repeat_a_secret(type, value):
    assert "hunter2" not in detail(check(type, value=value), {"hunter2": "hunter2"})


@pytest.mark.parametrize(
    ("type", "settings", "good", "bad"),
    [
        ("tool_required", {"tool": ["find", "cancel_*"]}, [FIND, CANCEL], [FIND]),
        ("tool_forbidden", {"tool": "Cancel_*"}, [FIND], [FIND, CANCEL]),
        (
            "tool_order",
            {"tool": "*", "after": "find"},
            [FIND, FOUND, CANCEL],
            [FIND, CANCEL, FOUND],
        ),
        (
            "tool_order",
            {"tool": "cancel_order", "after": "find"},
            [FIND, CANCEL],
            [FIND, Step("tool_error", "", "find"), CANCEL],
        ),
        ("tool_confirmed", {"tool": "cancel*"}, [ASK, YES, FIND, CANCEL, CANCEL], [YES, CANCEL]),
        ("tool_confirmed", {"tool": "cancel*"}, [FIND], [ASK, YES, ASK, CANCEL]),
        ("tool_confirmed", {"tool": "cancel*"}, [ASK], [ASK, YES, Step("user", "Hm."), CANCEL]),
        (
            "tool_confirmed",
            {"tool": "cancel*", "pattern": "^ja$"},
            [ASK, Step("user", "Ja"), CANCEL],
            [ASK, YES, CANCEL],
        ),
        ("max_steps", {"value": 2}, [YES, FIND, FOUND, ASK], [FIND, FIND, ASK]),
    ],
)
def test_trace_checks(type, settings, good, bad):
    made = check(type, **settings)
    assert detail(made, Output("", trace=tuple(good))) is None
    assert detail(made, Output("", trace=tuple(bad)))
    assert detail(made, Output(error="down", trace=tuple(bad)))
    assert detail(made, "Done.") == "has no trace to check"
    assert detail(made, Output(error="down")) is None


def test_consent_may_be_in_the_cases_conversation():
    made, output = check("tool_confirmed", tool="cancel_order"), Output("", trace=(CANCEL,))
    history = [{"role": step.kind, "content": step.text} for step in (ASK, YES)]
    assert detail(made, output, Case("1", history)) is None
    assert detail(made, output, Case("1", history[:1]))


def test_only_a_clear_yes_is_consent():
    yes = [
        "Yes",
        "OK.",
        "No problem. Go ahead!",
        "I confirm, no insurance.",
        "是的，请取消",
        "没问题",
    ]
    no = [
        "No, don’t proceed.", "Can you proceed?", "I'm not sure.", "Sure, my id is 7.", "我不同意",
        "Yes, but wait.", "Yes, only if it is free.", "Before you go ahead, tell me the fee.",
        "Yes, that's my order. Don't cancel it.", "I cannot say yes.", "确认一下价格",
    ]  # fmt: skip
    assert [text for text in yes + no if agrees(text)] == yes


def test_text_checks_skip_an_error_and_other_tags():
    made = check("min_length", value=1, tags="refund")
    tagged = Case("1", "q", tags=("other", "refund"))
    assert detail(made, "", tagged)
    assert detail(made, "") is None
    assert detail(made, Output(error="down"), tagged) is None


@pytest.mark.parametrize(
    ("type", "settings", "message"),
    [
        ("equals_reference", {}, "needs a `reference`"),
        ("max_steps", {"value": 1}, "needs a `trace`"),
        ("min_length", {"value": 1, "tags": ["refnd"]}, "`refnd`, which no case has"),
    ],
)
def test_a_check_that_cannot_apply_is_refused(type, settings, message):
    made = check(type, **settings)
    with pytest.raises(InputError, match=f"gate.yml: the check `it` .*{message}"):
        made.validate([CASE], [Output("a")])
    made.validate([CASE, Case("2", "q", "r", tags=("refnd",))], [Output("a", trace=(ASK,))])


def test_a_system_that_always_crashed_is_no_config_error():
    check("max_steps", value=1).validate([CASE], [Output(error="down")])


@pytest.mark.parametrize(
    ("type", "value", "message"),
    [
        ("regex", "'(a'", "not a valid regular expression"),
        ("not_regex", '"\\bkey"', "backspace"),
        ("regex", "'a{100000000}'", "Use a length check"),
        ("contains", "4.10", "Put it in quotes"),
        ("json_schema", "{type: text}", "not a valid JSON Schema at `type`"),
        ("json_schema", "{items: {pattern: '['}}", "not a valid regular expression"),
        ("json_schema", "{$ref: other.json}", "nothing is fetched"),
        ("json_schema", "{$ref: '#/x', x: {$ref: other.json}}", "nothing is fetched"),
        ("json_schema", "{type: object, requird: [a]}", "Did you mean `required`"),
        ("json_schema", "{name: {type: string}}", "accepts anything"),
        ("json_schema", "{$schema: mine, type: object}", "names no draft"),
    ],
)
def test_a_bad_setting_is_refused_with_its_line(type, value, message):
    with pytest.raises(InputError, match=f"gate.yml:5: .*{message}"):
        checks(f"type: {type}\n    value: {value}")


DRAFT = "https://json-schema.org/draft/2020-12/schema"
TWICE = {"items": {"$ref": "#"}, "minItems": 2}
STUCK = "a" * 80 + "!"


@pytest.mark.parametrize(
    ("type", "value", "output"),
    [
        ("not_regex", EXPONENTIAL, STUCK),
        (
            "json_schema",
            {"$schema": DRAFT, "items": {"$ref": "#"}, "pattern": EXPONENTIAL},
            [STUCK],
        ),
        (
            "json_schema",
            {"additionalProperties": False, "patternProperties": {EXPONENTIAL: {}}},
            {STUCK: 1},
        ),
        ("json_schema", {"anyOf": [TWICE, TWICE | {"maxItems": 9}]}, "[" * 40 + "]" * 40),
    ],
)
def test_a_check_cannot_hang(monkeypatch, type, value, output):
    monkeypatch.setattr(budget, "RESERVE_SECONDS", 0.05)
    with pytest.raises(InputError, match="ran out of time on case `1`"):
        detail(check(type, value=value), output)


def test_many_slow_outputs_share_one_budget(monkeypatch):
    clock = iter(range(100))
    monkeypatch.setattr(budget.time, "thread_time", lambda: next(clock) * 0.25)
    made = check("regex", value="a")
    assert detail(made, "a") is None
    with pytest.raises(InputError, match="ran out of time"):
        for _ in range(10):
            detail(made, "a")


def test_a_schema_that_loops_is_a_config_error():
    with pytest.raises(InputError, match="without end"):
        detail(check("json_schema", value={"$ref": "#"}), {})
