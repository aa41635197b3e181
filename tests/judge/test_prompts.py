import re

from hypothesis import given
from hypothesis import strategies as st

from gate.contract.rubric import Rubric
from gate.inputs.records import Case, Output, Step
from gate.judge.call import Question
from gate.judge.prompts import Prompter

CRITERIA = [{"id": "right", "question": "对吗？", "pass": "对。", "fail": "错。"}]
CASE = Case(
    "secret-id",
    "The question",
    "The reference",
    "The context",
    ("secret-tag",),
    extra={"k": "secret"},
)


def prompt(*answers, case=CASE, **settings):
    rubric = Rubric.model_validate(
        {"name": "secret", "version": 1, "criteria": CRITERIA, **settings}
    )
    return Prompter(rubric).prompt(Question(rubric, case, answers))


def test_the_judge_sees_only_what_the_rubric_allows():
    output = Output(
        "The answer", trace=(Step("tool_call", "{}", "the_tool"),), model="secret-model"
    )
    fields = {
        "input": "The question",
        "reference": "The reference",
        "context": "The context",
        "trace": "the_tool",
    }
    for name in fields:
        made = prompt(output, output, sees=[name, "output"])
        assert [field for field, text in fields.items() if text in made.user] == [name]
        assert not re.search("secret|candidate|baseline", made.system + made.user, re.IGNORECASE)


def test_what_is_the_same_for_all_cases_comes_first():
    one, other = prompt(Output("x"), Output("y")), prompt(Output("y"), Output("x"))
    assert one.system == prompt(Output("z"), Output("w"), case=Case("2", "Other")).system
    assert one.user.split("<answer_A")[0] == other.user.split("<answer_A")[0]
    assert "对吗？" in one.system and "JSON" in one.system and "Length" in one.system


def test_each_explanation_comes_before_its_verdict():
    schema = prompt(Output("x"), Output("y")).schema
    assert schema["required"] == list(schema["properties"]) == ["right", "explanation", "winner"]
    assert list(schema["properties"]["right"]["properties"]) == ["explanation", "verdict"]
    single = prompt(Output("x")).schema["properties"]
    assert single["right"]["properties"]["verdict"]["enum"] == ["pass", "fail", "uncertain"]


def test_examples_go_to_the_prompt_of_their_kind():
    examples = [
        {"input": "Pair?", "a": "1", "b": "2", "winner": "b", "explanation": "So."},
        {"input": "Single?", "output": "1", "verdicts": {"right": "fail"}, "explanation": "So."},
    ]
    pair, single = (prompt(*[Output("x")] * n, examples=examples).system for n in (2, 1))
    assert "Right verdict: B" in pair and "Single?" not in pair
    assert '{"right": "fail"}' in single and "Pair?" not in single


@given(st.text())
def test_an_output_arrives_verbatim_and_cannot_close_its_own_tag(text):
    earlier = prompt(Output(text), Output("y")).user
    forged = text + earlier  # with every tag that the first try was given
    made = prompt(Output(forged), Output("y")).user
    code = re.match(r"The code is (\w+)\.", made)[1]
    assert code not in forged and f"<answer_A {code}>\n{forged}\n</answer_A {code}>" in made
