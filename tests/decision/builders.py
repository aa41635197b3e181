"""Judged cases and a contract, to put through the decision with no judge and no files."""

from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from gate.calibration.trust import Trust
from gate.contract.load import Contract
from gate.contract.policy import Policy
from gate.contract.rubric import Rubric
from gate.contract.tree import WorkTree
from gate.decision.cases import CaseResult, Finding
from gate.decision.decide import Circumstances, decide
from gate.decision.evidence import Evidence
from gate.decision.result import ContractState
from gate.inputs.records import Case, Output
from gate.judge.identity import Identity
from gate.judge.judgment import Judgment
from gate.judge.spend import Spend
from tests.support.simulate import OUTCOMES

NOW = datetime(2027, 1, 2, tzinfo=UTC)
IDENTITY = Identity(digest="sha256:" + "a" * 64, parts={"model": "umpire"})
_OUTCOMES = OUTCOMES | {"?": "not_judged", "-": "unpaired"}
_FLOORS = {"P": "pass", "F": "fail", "U": "uncertain", "E": "error", "?": "not_judged"}


def contract(*, critical=False, criteria=("right",), root=Path(), **settings):
    """With `critical`, the first criterion is. Sections of `settings` extend the usual ones."""
    sections = {
        "judge": {"provider": "offline", "model": "coverage"},
        "pairwise": {"min_win_rate": 0.4},
        "floor": {"min_pass_rate": 0.9},
    }
    files = dict.fromkeys(("name", "cases", "baseline", "candidate", "rubric"), "x")
    merged = {name: usual | settings.get(name, {}) for name, usual in sections.items()}
    anchors = dict.fromkeys(("question", "pass", "fail"), "x")
    asked = [{"id": id, "critical": critical and id == criteria[0], **anchors} for id in criteria]
    rubric = Rubric.model_validate({"name": "x", "version": "1", "criteria": asked})
    policy = Policy.model_validate(files | settings | merged)
    return Contract(WorkTree(root), "gate.yml", policy, rubric, root)


def judgment(verdict, order="single", *, subject="right", ask=0, member=0, case="c0", **fields):
    """The verdict `error` is a call that timed out."""
    asked = Judgment(case, order, "", "", member, 0, ask, {}, {})
    if verdict == "error":
        return replace(asked, **{"error": "Too slow.", "error_kind": "timeout"} | fields)
    said = {subject: f"It is {verdict}."}
    return replace(asked, verdicts={subject: verdict}, explanations=said, **fields)


def finding(status, *, critical=False, kind="criterion", id="right"):
    return Finding(id, kind, status, critical, "")


def suite(pairs="", floors=""):
    """A case `c<n>` a letter, in the order of judging. The shorter text is filled with passes.

    Pairs are as in `simulate`, with `?` for not judged and `-` for no baseline.
    """
    size = max(len(pairs), len(floors))
    return [
        CaseResult(
            Case(f"c{n}", ""),
            Output(""),
            None if pair == "-" else Output(""),
            unit=str(n),
            rank=f"{n:06}",
            identical=pair == "=",
            outcome=_OUTCOMES[pair],
            floor=_FLOORS[floor],
            findings=() if floor in "P?" else (finding(_FLOORS[floor]),),
        )
        for n, (pair, floor) in enumerate(
            zip(pairs.ljust(size, "="), floors.ljust(size, "P"), strict=True)
        )
    ]


def filed(cases, **fields):
    for each in cases:
        each.case = replace(each.case, **fields)


def evidence(cases, *, early_stop=True, **settings):
    return Evidence(cases, contract(**settings), early_stop=early_stop)


def result(found, *, trust=None, state=None, judged=True):
    around = Circumstances(IDENTITY, trust or Trust([]), state or ContractState(), [], NOW)
    return decide(found, around, Spend(), judged=judged)


def decided(cases, **settings):
    return result(evidence(cases, **settings))


def rule(outcome, id):
    return next((each for each in outcome.rules if each.id == id), None)
