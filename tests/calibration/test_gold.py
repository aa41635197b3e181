from dataclasses import replace

import pytest

from gate.calibration.gold import gold_digest, item_digest, read_gold, resolve
from gate.contract.policy import CalibrationSettings
from gate.errors import InputError
from gate.inputs.records import Case, Item, Output
from tests.calibration.builders import items, vote
from tests.decision.builders import contract

ONE, TWO = vote("one", "a"), vote("two", "a")


@pytest.mark.parametrize(
    ("votes", "gold"),
    [
        ([ONE, TWO], "a"),
        ([ONE], None),
        ([ONE, vote("One ", "a")], None),
        ([ONE, TWO, vote("three", "b")], None),  # a majority is not enough
        ([ONE, TWO, vote("chief", "b", "adjudicator")], "b"),
        ([vote("chief", "a", "adjudicator"), vote("deputy", "b", "adjudicator"), ONE], None),
        ([ONE, vote("bot", "a", source="model")], None),
        ([ONE, TWO, vote("bot", "b", "adjudicator", "model")], "a"),
    ],
)
def test_gold_is_the_adjudicators_label_or_a_unanimous_one(votes, gold):
    assert resolve(votes, CalibrationSettings()) == gold


def test_an_item_is_known_by_what_is_judged():
    item = Item(Case("one", "Why?"), Output("x"), Output("y"), Output("z"))

    def same(**changes):
        other = replace(item, **changes)
        return [item_digest(item, each) == item_digest(other, each) for each in ("winner", "right")]

    assert same(case=Case("two", "Why?"), a=item.b, b=item.a) == [True, True]
    assert same(b=Output("w")) == [False, True]
    assert same(output=Output("w")) == [True, False]
    assert same(case=Case("one", "How?")) == [False, False]


@pytest.mark.parametrize(
    ("change", "same"),
    [
        ({"id": "renamed", "verdict": "b", "votes": (TWO, ONE)}, True),
        ({"votes": (ONE, vote("two", "b"))}, False),
        ({"votes": (ONE, vote("two", "a", source="model"))}, False),
        ({"tags": ("hard",)}, False),
        ({"digest": "other"}, False),
    ],
)
def test_the_golds_digest_covers_content_and_votes_alone(change, same):
    first, second = items((2, "a", "a"))
    assert (
        gold_digest([second, first.model_copy(update=change)]) == gold_digest([first, second])
    ) == same


def gold_of(project, rows, *labels):
    project.write("calibration/items.jsonl", rows)
    project.write("calibration/labels.jsonl", [{"annotator": "one", **each} for each in labels])
    return read_gold(contract(root=project.root, criteria=("Right",)))


def test_whatever_is_left_out_is_noted_and_nothing_else(project):
    both = {"id": "both", "input": "Why?", "a": "x", "b": "y", "output": "z"}
    labels = [{"item": "both", "label": "a"}]
    labels += [{"item": "both", "label": "pass", "criterion": "RIGHT"}]
    gold = gold_of(project, [both], *labels)
    assert ([each.subject for each in gold.entries], gold.notes) == (["winner", "Right"], [])

    rows = [both, both | {"id": "copy"}, both | {"id": "bare", "input": "How?"}]
    labels += [{"item": "copy", "label": "a"}]
    labels += [{"item": "both", "label": "pass", "criterion": "tone"}]
    gold = gold_of(project, rows, *labels)
    copied, unused, bare = gold.notes
    assert len(gold.entries) == 2
    assert "`copy`" in copied and "`tone`" in unused and bare.endswith(": 1 item.")


@pytest.mark.parametrize(
    ("row", "label"),
    [
        ({"output": "z"}, {"label": "a"}),
        ({"a": "x", "b": "y"}, {"label": "pass", "criterion": "Right"}),
    ],
)
def test_a_label_needs_the_outputs_that_it_speaks_of(project, row, label):
    with pytest.raises(InputError, match="item `i` has no"):
        gold_of(project, [{"id": "i", "input": "Why?", **row}], {"item": "i", **label})
