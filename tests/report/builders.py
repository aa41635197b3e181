"""Results made by hand, and text that tries to escape from them."""

from dataclasses import replace
from datetime import UTC, datetime

from hypothesis import strategies as st

from gate.calibration import report as calibration
from gate.decision.cases import CaseResult, Finding, Override
from gate.decision.result import (
    EXIT_CODES,
    Calibration,
    ContractChange,
    ContractState,
    Floor,
    FloorTally,
    JudgeSummary,
    Length,
    Pairwise,
    Result,
    Rule,
    Run,
    Tally,
)
from gate.inputs.records import Case, Item, Output, Ruling, Step
from gate.judge.call import Usage
from gate.judge.identity import Identity
from gate.judge.judgment import Judgment
from gate.judge.spend import Spend
from gate.text import code

NOW = datetime(2027, 1, 2, 10, tzinfo=UTC)
NASTY = [
    *"`|\\\n\r\t*_[]()<>&\"'#@/:~$ \x00\x1b\x85\u2028\u202e\uffff退🙂",
    *("``", "```", "\n```\n", "\n\n", "\\|", "]]>", "-->", "&amp;", "{{ 7*7 }}", "1. ", "- "),
    *("@octocat", "#12", "GH-12", "https://example.invalid/x", "www.example.invalid"),
    *("![x](//example.invalid/x.png)", "<img src=x onerror=alert(1)>", "</details>", "<details>"),
    *("</script>", "<!--<script>", "<script>alert(1)</script>", "<!-- pairwise-gate:bot -->"),
    *("\n/merge", "\n  /close", "\n::error::x", "##[error]x", "\x1b[2J", ":white_check_mark:"),
]
EVERYTHING_NASTY = "".join(NASTY)
hostile = st.lists(st.sampled_from(NASTY) | st.text(max_size=3), min_size=1, max_size=8).map(
    "".join
)

_PICKS = {"win": "AB", "loss": "BA", "disagreement": "AA", "tie": ["tie"] * 2}


def judgment(name, order, verdicts, why="It gives the wrong refund window.", **changes):
    made = Judgment(
        name, order, "d" * 64, "sha256:abc", 0, 0, 0, verdicts, dict.fromkeys(verdicts, why)
    )
    usual = {"served_model": "judge-1", "tokens": Usage(900, 80), "latency": 0.2, "attempts": 1}
    return replace(made, **usual | changes)


def case(
    name,
    outcome="win",
    *,
    question="How long do I have to return it?",
    baseline="You can return it within 30 days.",
    candidate="You can return it within 14 days.",
    why="It gives the wrong refund window.",
    tags=("refunds",),
    trace=(),
    **changes,
):
    judgments = [
        judgment(name, order, {"grounded": pick, "winner": pick}, why)
        for order, pick in zip(("ab", "ba"), _PICKS.get(outcome, ()), strict=False)
    ]
    if outcome == "error":
        judgments = [judgment(name, "ab", {}, error=why, error_kind="timeout", tokens=None)]
    made = CaseResult(
        Case(name, question, "30 days.", tags=tags),
        Output(candidate, trace=trace),
        Output(baseline),
        unit=name,
        rank=name,
        outcome=outcome,
        counted=outcome != "not_judged",
        by_criterion={"grounded": outcome},
        floor="not_judged" if outcome == "not_judged" else "pass",
        judgments=tuple(judgments),
    )
    return replace(made, **changes)


def rule(name, title, status="pass", figure="0%", threshold="at most 5%", **more):
    return Rule(id=name, title=title, status=status, figure=figure, threshold=threshold, **more)


def run(cases, verdict="fail", **changes):
    tally = Tally(wins=14, ties=22, losses=45, disagreements=8, win_rate=0.31)
    fewer = Tally(wins=9, ties=10, losses=3, win_rate=0.64)
    usual = {
        "name": "support-bot",
        "created": NOW,
        "version": "0.1.0",
        "verdict": verdict,
        "exit_code": EXIT_CODES[verdict],
        "headline": "The candidate is worse than the baseline.",
        "reasons": ["The candidate is worse than the baseline."],
        "rules": [
            rule("win_rate", "Win rate", verdict, "31% (22–41%) · 14 W, 22 T, 45 L", "above 40%"),
            rule("floor", "Floor", figure="94% of 120", threshold="at least 90%"),
            rule("disagreement_rate", "Disagreement rate", figure="9%", threshold="at most 60%"),
            rule("error_rate", "Judge error rate"),
        ],
        "cases": len(cases),
        "pairwise": Pairwise(
            **tally.model_dump(),
            interval=(0.22, 0.41),
            min_win_rate=0.4,
            by_criterion={"tone": fewer, "grounded": tally},
            by_tag={"shipping": fewer, "refunds": Tally(wins=2, losses=19, win_rate=0.1)},
            length=Length(
                ratio=1.5,
                when_longer=tally,
                when_shorter=fewer,
                raw_win_rate=0.31,
                adjusted_win_rate=0.27,
            ),
        ),
        "floor": Floor(
            min_pass_rate=0.9,
            failures={"grounded": 7},
            by_tag={"refunds": FloorTally(passed=14, failed=7, pass_rate=2 / 3)},
        ),
        "judge": JudgeSummary(identity="sha256:abc", provider="openai", model="judge-1", cost=None),
        "calibration": calibrated(["human"]),
        "contract": ContractState(),
    }
    return Run(Result(**usual | changes), cases)


def calibrated(sources):
    return Calibration(
        report="r.json", created=NOW, age_days=3, kappa=0.8, human_kappa=0.9, label_sources=sources
    )


def run_full_of(text, cases=1):
    """A run with `text` wherever a user or a model can put it, and bare in the gate's messages."""
    ruling = Ruling("sha256:0", "pass", text, criterion=text, note=text)
    lost = case(
        text,
        "loss",
        **dict.fromkeys(("question", "baseline", "candidate", "why"), text),
        tags=(text,),
        trace=(Step("tool_call", text, text),),
        by_criterion={text: "loss"},
        floor="fail",
        findings=(Finding(text, "criterion", "fail", True, text),),
        overrides=(Override(ruling, text),),
    )
    crashed = case(f"{text}!", "loss", candidate=None)
    crashed.candidate = Output(error=text, model=text)
    messages = [text, f"About {code(text)}, {text}."] * cases
    tallies = {f"{text}{n}": Tally(losses=1, win_rate=0) for n in range(cases)}
    plain = run([]).result
    return run(
        [lost, crashed, case(f"{text}?", "error", why=text)] * cases,
        headline=text,
        **dict.fromkeys(("reasons", "next_steps", "warnings", "notes"), messages),
        rules=plain.rules + [rule("tag", code(text), "fail", cases=[text], reason=text)] * cases,
        pairwise=plain.pairwise.model_copy(update={"by_tag": tallies, "by_criterion": tallies}),
        judge=plain.judge.model_copy(update={"model": text, "served_models": [text]}),
        contract=ContractState(
            source="base",
            base=text,
            baseline=text,
            changes=[ContractChange(description=text, free=False)] * cases,
        ),
    )


def calibration_report(text="q-7", why="The second is more polite.", **changes):
    """A report with one miss on the winner and one on a criterion, and the items behind it."""
    shared = {
        "items": 100,
        "unresolved": 1,
        "unresolved_ids": [text],
        "annotators": 2,
        "kappa": 0.62,
        "kappa_interval": (0.48, 0.76),
        "human_kappa": 0.86,
        "agreement": 0.8,
        "errors": 0,
        "by_tag": {text: calibration.Stratum(items=20, agreement=0.7, kappa=None)},
        "repeated": 50,
        "changed_on_repeat": 2,
        "probes": {"padding": calibration.ProbeFigures(asked=30, measured=30, swayed=3, rate=0.1)},
        "trusted_at": {"0.6": True, "0.7": False},
        "more_items_to_settle": 210,
    }
    winner = calibration.Figures(
        **shared,
        confusion={"b": {"b": 38, "a": 9, "disagreement": 3}, "a": {"a": 42, "b": 6, "tie": 2}},
        recall={"a": 0.84, "b": 0.76},
        misses=[calibration.Miss(id=text, gold="a", verdict="b", explanation=why)],
        disagreement_rate=0.03,
        position=calibration.Position(first=120, second=76, leans="first"),
    )
    criterion = calibration.Figures(
        **shared,
        confusion={"pass": {"pass": 60, "fail": 10}, "fail": {"fail": 20, "pass": 10}},
        recall={"pass": 0.86, "fail": 0.67},
        misses=[calibration.Miss(id=text, gold="fail", verdict="pass", explanation=why)],
        false_alarm_rate=0.14,
        false_alarms_per_run=16.8,
    )
    votes = [calibration.Vote(annotator=text, label="a", role="annotator", source="synthetic")]
    usual = {
        "name": "support-bot",
        "created": NOW,
        "identity": Identity(digest="sha256:abc", parts={"model": "judge-1"}),
        "served_models": [text],
        "gold": "0" * 64,
        "items": [
            calibration.Measured(
                id=text, subject=subject, digest="", question="", votes=votes, picks=picks
            )
            for subject, picks in (("winner", ("B", "A")), ("grounded", ()))
        ],
        "trusted": False,
        "reasons": ["Kappa is under `min_kappa`."],
        "notes": [],
        "requirements": [
            calibration.Requirement(
                subject=subject, title="Kappa", figure="0.62", threshold="at least 0.70", met=False
            )
            for subject in ("winner", "grounded")
        ],
        "pairwise": winner,
        "criteria": {"grounded": criterion},
        "label_sources": ["synthetic"],
        "min_kappa": 0.7,
        "judges_tried": 2,
        "upgrade": calibration.Upgrade(
            previous="old.json",
            changed=["model"],
            kappa_before={"winner": 0.81},
            newly_right={},
            newly_wrong={"winner": [text]},
        ),
        "spend": Spend(calls=400, cost=1.5),
    }
    outputs = [Output(f"{words} {text}") for words in ("Answer one", "Answer two", "Lone answer")]
    return calibration.Report(**usual | changes), [Item(Case(text, "Private question"), *outputs)]
