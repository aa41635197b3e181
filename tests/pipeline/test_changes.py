from dataclasses import replace

import pytest

from gate.files import Source
from gate.inputs.records import Case
from gate.pipeline.changes import (
    case_changes,
    same_content,
    settings_changes,
    table_changes,
    under_old_contract,
)
from tests.decision.builders import contract

CASE = Case("c", "Why?", tags=("a", "b"), group="g", critical=True)


def told(changes):
    return [(each.description, each.free) for each in changes]


@pytest.mark.parametrize(
    ("edit", "verbs"),
    [
        ({"tags": ("b", "a")}, []),
        ({"input": "How?"}, ["Edited"]),
        ({"reference": "So."}, ["Edited"]),
        ({"extra": {"user": 7}}, ["Edited"]),
        ({"tags": ("a",)}, ["Changed"]),
        ({"group": None}, ["Changed"]),
        ({"critical": False, "context": "More."}, ["Edited", "Changed"]),
    ],
)
def test_an_edit_is_held_and_the_case_stays_filed_as_it_was(edit, verbs):
    edited = replace(CASE, **edit)
    found = told(case_changes([CASE], [edited]))
    assert [(text.split()[0], free) for text, free in found] == [(verb, False) for verb in verbs]
    [run], unknown = under_old_contract([CASE], [edited])
    assert run == replace(edited, tags=CASE.tags, group="g", critical=True)
    assert unknown == ({"c"} if "Edited" in verbs else set())


def test_a_new_id_is_one_case_added_and_one_removed():
    renamed = replace(CASE, id="d")
    assert told(case_changes([CASE], [renamed])) == [
        ("Added 1 case: `d`.", True),
        ("Removed 1 case: `c`.", False),
    ]
    assert under_old_contract([CASE], [renamed]) == ([renamed], {"d"})


def test_a_file_that_appears_or_vanishes_has_changed():
    empty = Source.holding("x", b"")
    assert same_content(None, None)
    assert not same_content(None, empty) and not same_content(empty, None)


def test_a_moved_config_is_held():
    old = contract()
    assert told(settings_changes(old, replace(old, config="evals/gate.yml"))) == [
        ("The config moved from `gate.yml` to `evals/gate.yml`.", False)
    ]


def test_checks_are_compared_by_id_whatever_their_order():
    def checking(**lengths):
        checks = [{"id": id, "type": "min_length", "value": n} for id, n in lengths.items()]
        return contract(floor={"checks": checks})

    assert told(settings_changes(checking(a=1, b=2), checking(b=2, a=1))) == []
    assert told(settings_changes(checking(a=1, b=2), checking(b=3, a=1))) == [
        ("`floor.checks.b.value`: `2` → `3`", False)
    ]
    removed = told(settings_changes(checking(a=1, b=2), checking(a=1)))
    assert ("`floor.checks.b.value`: `2` → unset", False) in removed


def test_a_rubric_change_names_the_part():
    assert told(settings_changes(contract(), contract(critical=True))) == [
        ("The rubric changed in `criteria`.", False)
    ]


LABEL = '{"item": "i", "annotator": "one", "label": "a"}\n'


@pytest.mark.parametrize(
    ("before", "after", "held"),
    [
        (LABEL, "\n" + LABEL.replace(": ", ":"), False),
        (LABEL, LABEL.replace('"a"', '"b"'), True),
        (LABEL, "{broken", True),
        (LABEL, None, True),
        (None, LABEL, True),
        ("{broken", "{broken", False),
    ],
)
def test_a_table_has_changed_when_its_rows_have(tmp_path, before, after, held):
    for side, text in (("old", before), ("new", after)):
        (tmp_path / side / "calibration").mkdir(parents=True)
        if text is not None:
            (tmp_path / side / "calibration/labels.jsonl").write_text(text)
    found = table_changes(contract(root=tmp_path / "old"), contract(root=tmp_path / "new"))
    assert [each.free for each in found] == [False] * held
