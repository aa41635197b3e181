import asyncio
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gate.contract.judge import ModelSettings
from gate.contract.rubric import Rubric
from gate.errors import GateError
from gate.inputs.records import Case, Output, Step
from gate.judge.call import Prompt, Question
from gate.judge.providers.offline import OfflineJudge


def ask(reference, *answers, sees=("input", "reference", "output")):
    criteria = [{"id": id, "question": "?", "pass": "yes", "fail": "no"} for id in ("one", "two")]
    rubric = Rubric(name="r", version="1", sees=list(sees), criteria=criteria)
    outputs = tuple(each if isinstance(each, Output) else Output(each) for each in answers)
    prompt = Prompt("", "", question=Question(rubric, Case("1", "?", reference), outputs))
    judge = OfflineJudge(ModelSettings(provider="offline", model="coverage"))
    return json.loads(asyncio.run(judge.ask(prompt, None)).text)


@pytest.mark.parametrize(
    ("point", "right", "wrong"),
    [
        ("Items are returned by post", "Return the item by posting it.", "Items stay with you."),
        ("Batteries ship separately", "We are shipping the battery separately.", "It ships."),
        ("Return within 30 days", "Returning is fine within thirty days.", "Return within 3 days."),
        ("Return within 30 days", "Within 30 days, return it.", "Return within 30 weeks."),
        ("It takes 21 days", "It takes twenty-one days.", "It takes twenty days."),
        ("The price is $1,200", "Price: 1200.00 dollars", "The price is $1,250."),
        ("The fee is 2.5%", "The fee is 2.50 percent.", "The fee is 25%."),
        ("Gift cards do not expire", "Gift cards never expire.", "Gift cards expire."),
        ("Returns are free", "No, returns are free with no forms.", "Returns aren’t free."),
        ("Returns are free", "Returns are free, but exchanges are not free.", "Free? Not returns."),
        ("Socks can be returned", "You can return socks.", "Socks can't be returned but hats can."),
        ("Returns are free", "Returns are free!", "Returns are free. Returns are not free."),
        (42, "It comes to 42.", "It comes to 420."),
        ("Paris", "It is PARIS.", "It is not Paris."),
        ("三十天内可以退货", "您可以在30天内退货。", "您可以在七天内退货。"),
        ("礼品卡不会过期", "请放心，礼品卡永不过期。", "礼品卡会过期。"),
        ("运费由卖家承担", "退货的运费由卖家来承担。", "我们很快会发货。"),
    ],
)
def test_it_tells_a_point_from_its_near_miss(point, right, wrong):
    assert ask([point], right)["one"]["verdict"] == "pass"
    assert ask([point], wrong)["one"]["verdict"] == "fail"
    assert ask([point], right, wrong)["winner"] == "A"
    assert ask([point], wrong, right)["winner"] == "B"


@pytest.mark.parametrize(
    "reference",
    [
        ["Delivery is free", "Bring photo ID"],
        "Delivery is free. Bring photo ID.",
        "1. Delivery is free\r\n2. Bring photo ID",
        "- Delivery is free\n- Bring photo ID",
        {"cost": "Delivery is free", "more": ["Bring photo ID"]},
    ],
)
def test_each_form_of_reference_gives_the_same_points(reference):
    graded = ask(reference, "Delivery is free.")["one"]
    assert graded["verdict"] == "fail"
    assert graded["explanation"] == "Covers 1 of 2 required points. Lacks: Bring photo ID."


def test_replies_have_the_shape_that_every_judge_gives():
    assert list(ask("Paris", "Paris")) == ["one", "two"]
    pair = ask("Paris", "Paris", "It is Paris, of course, as I am quite sure.")
    assert list(pair) == ["one", "two", "explanation", "winner"]
    assert list(pair["one"]) == ["explanation", "verdict"]
    assert pair["winner"] == pair["two"]["verdict"] == "tie"


def test_silence_beats_a_contradiction():
    assert ask("Returns are free", "Returns are not free.", "Hello.")["winner"] == "B"


def test_words_scattered_over_an_answer_make_no_point():
    answer = "Gift wrap is here. Hello. Cards are there. Hello. Milk will expire."
    assert ask("Gift cards expire yearly", answer)["one"]["verdict"] == "fail"


@pytest.mark.parametrize("reference", [None, "", [], "..."])
def test_it_abstains_without_a_reference(reference):
    assert ask(reference, "Paris")["one"]["verdict"] == "uncertain"
    assert ask(reference, "Paris", "Rome")["winner"] == "uncertain"


def test_it_sees_only_what_the_rubric_allows():
    assert ask("Paris", "Paris", sees=["output"])["one"]["verdict"] == "uncertain"
    said = Output("Done.", trace=(Step("assistant", "Paris"),))
    found = Output("Done.", trace=(Step("tool_result", "Paris", "search"),))
    assert ask("Paris", said, found)["winner"] == "tie"
    assert ask("Paris", said, found, sees=["reference", "trace"])["winner"] == "A"
    assert ask("Paris", "Paris", sees=["reference", "trace"])["one"]["verdict"] == "fail"


def test_another_model_name_is_refused():
    with pytest.raises(GateError, match="model: coverage"):
        OfflineJudge(ModelSettings(provider="offline", model="clever"))


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.text(), st.text(), st.text())
def test_order_never_matters_and_any_text_is_read(reference, first, second):
    swapped = {"A": "B", "B": "A", "tie": "tie", "uncertain": "uncertain"}
    winner = ask(reference, first, second)["winner"]
    assert ask(reference, second, first)["winner"] == swapped[winner]
