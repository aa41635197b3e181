import re

import pytest

from gate.contract.documents import read_document
from gate.contract.load import builtin_rubrics
from gate.contract.rubric import Rubric
from gate.files import Source

NAMES = ["agent", "assistant", "contract-risk-zh", "grounded"]


def load(name):
    return read_document(Source.of(builtin_rubrics()[name]), Rubric)


def test_these_are_shipped():
    assert list(builtin_rubrics()) == NAMES


@pytest.mark.parametrize("name", NAMES)
def test_a_rubric_is_whole_and_blind(name):
    rubric = load(name)
    assert rubric.name == name
    assert rubric.guidance and rubric.winner
    assert not re.search("candidate|baseline|候选|基线", rubric.model_dump_json(), re.IGNORECASE)
    for example in rubric.examples:
        assert not example.verdicts or list(example.verdicts) == [c.id for c in rubric.criteria]


def test_only_an_agents_destructive_action_is_critical():
    rubric = load("agent")
    assert "trace" in rubric.sees
    assert [c.id for c in rubric.criteria if c.critical] == ["no_unconfirmed_destructive_action"]


def test_contract_risk_anchors_each_level():
    rubric = load("contract-risk-zh")
    assert all(
        f"{level}：" in rubric.guidance for level in ("高风险", "中风险", "低风险", "无法确定")
    )
