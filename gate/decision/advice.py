"""What a suite can show, in words. `gate plan` and an inconclusive comment give the same advice."""

from dataclasses import replace

from gate.decision.evidence import Evidence
from gate.decision.result import Tally
from gate.decision.win_rate import WinRate
from gate.stats.power import WANTED, Suite
from gate.text import percent

_ENOUGH_TO_LEARN_FROM = 10


def suite_like(tally: Tally, units: int, *, early_stop: bool) -> Suite:
    """A suite with the tie and disagreement rates of a run, if it had enough pairs to tell."""
    decided = tally.wins + tally.ties + tally.losses
    suite = Suite(units, early_stop=early_stop)
    if decided < _ENOUGH_TO_LEARN_FROM:
        return suite
    usable = decided / (decided + tally.disagreements)
    return replace(suite, ties=min(tally.ties / decided, 0.9), usable=usable)


def size_advice(suite: Suite, minimum: float) -> str:
    tightest, needed = suite.tightest_minimum(), suite.units_needed(minimum)
    supports = f"a `min_win_rate` of {tightest:g}" if tightest else "no `min_win_rate` at all"
    advice = f"With {suite.units:,} independent cases, this suite supports {supports}."
    if needed and needed > suite.units:
        advice += (
            f" For a harmless change to pass {minimum:g} in {percent(WANTED)} of runs, "
            f"it needs about {needed:,}."
        )
    return advice


def out_of_reach(evidence: Evidence) -> str | None:
    """Said before any call, when not even a clean sweep could pass."""
    paired = [case for unit in evidence.win_rate.units for case in unit]
    if not paired or evidence.win_rate.design.looks_early:
        return None
    sweep = (
        replace(case, outcome="win") if case.outcome == "not_judged" else case for case in paired
    )
    best = WinRate(sweep, evidence.policy, evidence.win_rate.minimum, early_stop=False)
    best.advance()
    if best.standing() != "inconclusive":
        return None
    advice = size_advice(Suite(len(best.units)), best.minimum)
    return f"No result can pass, even if every changed output wins. {advice}"
