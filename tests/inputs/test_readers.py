import json

import pytest

from gate.errors import InputError
from gate.files import Source
from gate.inputs.readers import read_cases, read_items, read_labels, read_outputs, read_rulings
from gate.inputs.records import Label, Output, Step

DIGEST = "sha256:" + "a" * 64


def jsonl(*rows):
    return Source.holding("t.jsonl", "\n".join(map(json.dumps, rows)).encode())


def csv(text):
    return Source.holding("t.csv", text.encode())


@pytest.mark.parametrize("value", ["", "  padded\r\n", True, 0, None, [], {"a": [1]}, '{"a": 1}'])
def test_an_output_is_any_json_value_verbatim(value):
    output = read_outputs(jsonl({"id": 1, "output": value, "error": None}))["1"]
    assert (repr(output.output), output.error) == (repr(value), None)


def test_empty_cells_and_errors():
    table = csv("id,output,error\n1,,\n2,,timeout\n3, a ,None\n4,,None\n5,part,cut\n")
    assert list(read_outputs(table).values()) == [
        Output(""),
        Output(error="timeout"),
        Output(" a "),
        Output(error="None"),
        Output("part", "cut"),
    ]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ({"id": 1, "answer": "a"}, "neither `output` nor `error`"),
        ({"id": 1, "error": ""}, "neither `output` nor `error`"),
        ({"id": 1, "output": "a", "errors": "b"}, "Did you mean `error`"),
        ({"id": 1, "output": "a", "trace": "called a tool"}, "`trace`: is not valid JSON"),
    ],
)
def test_a_bad_output_row_is_refused(row, message):
    with pytest.raises(InputError, match=message):
        read_outputs(jsonl(row))


def test_only_cases_must_have_rows():
    empty = csv("")
    assert read_outputs(empty) == {}
    assert read_items(empty) == read_labels(empty) == read_rulings(empty) == []


def test_cells_may_hold_messages_traces_and_replies_as_json():
    cell = '"[{""role"": ""assistant"", ""content"": ""Hi""}]"'
    assert read_cases(csv(f"id,input\n1,{cell}"))[0].input[0]["content"] == "Hi"
    output = read_outputs(csv(f"id,output,trace\n1,{cell},{cell}"))["1"]
    assert output == Output("Hi", trace=(Step("assistant", "Hi"),))


def test_an_item_holds_a_pair_a_single_output_or_both():
    items = read_items(csv("id,input,a,b,output\n1,q,x,,\n2,q,,,z\n3,q,x,y,z\n"))
    assert [(item.a, item.b, item.output) for item in items] == [
        (Output("x"), Output(""), None),
        (None, None, Output("z")),
        (Output("x"), Output("y"), Output("z")),
    ]
    for row, message in (
        ({}, "nothing to judge"),
        ({"a": "x"}, "neither `b`"),
        ({"a": "x", "b": "y", "trace_a": []}, "Did you mean `a_trace`"),
    ):
        with pytest.raises(InputError, match=message):
            read_items(jsonl({"id": 1, "input": "q"} | row))


def test_labels_as_people_type_them():
    labels = read_labels(
        csv(
            "Item,Annotator,Label,Criterion,Role,Source\n"
            "1,Ann Lee,A,Winner\n1,ann  lee,a\n2,ANNLEE,Yes.,ok\n3,Bo,,ok\n"
            "3.0,Bo,0,ok,Adjudicator,Model\n4,Bo, Draw \n"
        )
    )
    assert labels == [
        Label("1", "Ann Lee", "a"),
        Label("2", "Ann Lee", "pass", "ok"),
        Label("3", "Bo", "fail", "ok", "adjudicator", "model"),
        Label("4", "Bo", "tie"),
    ]
    assert [label.line for label in labels] == [2, 4, 6, 7]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (
            {"annotator": " ANN", "label": "b"},
            ":2: `Ann` labels item `1` `b` here and `a` on line 1",
        ),
        ({"label": "pass"}, "name the `criterion`"),
        ({"label": 1}, "Use one of `a`, `b`, `tie`"),
        ({"criterion": "ok"}, "Use one of `pass`, `fail`"),
        ({"source": "llm"}, "`source` is `llm`"),
        ({"sorce": "model"}, "Did you mean `source`"),
        ({"annotator": ""}, "`annotator` is empty"),
    ],
)
def test_a_bad_label_is_refused(change, message):
    vote = {"item": 1, "annotator": "Ann", "label": "a"}
    with pytest.raises(InputError, match=message):
        read_labels(jsonl(vote, vote | change))


def test_rulings_may_repeat_but_not_contradict():
    ruling = {"digest": DIGEST, "label": "Win", "annotator": "Ann"}
    graded = ruling | {"criterion": "ok", "label": False}
    assert [each.label for each in read_rulings(jsonl(ruling, ruling, graded))] == ["win", "fail"]
    with pytest.raises(InputError, match=":2: rules `loss` where line 1 rules `win`"):
        read_rulings(jsonl(ruling, ruling | {"label": "loss", "annotator": "Bo"}))
    with pytest.raises(InputError, match="64 hex digits"):
        read_rulings(jsonl(ruling | {"digest": DIGEST[:20]}))
