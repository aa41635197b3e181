"""A report's figures, from its items. `gate run` derives them again before it trusts a judge."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import combinations
from statistics import fmean
from typing import NamedTuple

from gate.calibration.gold import resolve
from gate.calibration.report import (
    Figures,
    Gold,
    Measured,
    Miss,
    Position,
    ProbeFigures,
    Stratum,
    Verdict,
)
from gate.contract.load import Contract
from gate.contract.policy import CalibrationSettings, Probe
from gate.contract.rubric import WINNER
from gate.inputs.votes import person
from gate.stats.agreement import items_to_settle, kappa, kappa_interval
from gate.stats.evidence import mirrored, single_look_p

NO_VERDICT = ("error", "uncertain")
_USUAL_MINIMUMS = (0.5, 0.6, 0.7, 0.8, 0.9)


class Row(NamedTuple):
    entry: Measured
    gold: Gold
    verdict: Verdict

    @property
    def rating(self) -> tuple[str, str]:
        """Flips and abstentions are ties, and an error matches nothing. None is dropped."""
        return self.gold, "tie" if self.verdict in ("disagreement", "uncertain") else self.verdict

    @property
    def right(self) -> bool:
        return self.rating[0] == self.rating[1]


def rows_of(entries: Sequence[Measured], settings: CalibrationSettings) -> list[Row]:
    golds = ((entry, resolve(entry.votes, settings)) for entry in entries)
    return [Row(entry, gold, entry.verdict or "error") for entry, gold in golds if gold]


def all_figures(
    entries: Sequence[Measured], contract: Contract, cases: int | None = None
) -> dict[str, Figures]:
    """By subject: the winner, then each floor criterion."""
    return {
        subject: _figures([e for e in entries if e.subject == subject], subject, contract, cases)
        for subject in (WINNER, *contract.floor_criteria)
    }


def _figures(
    entries: Sequence[Measured], subject: str, contract: Contract, cases: int | None
) -> Figures:
    settings = contract.policy.calibration
    rows = rows_of(entries, settings)
    resolved = {row.entry.id for row in rows}
    ratings, by_gold, by_tag = [row.rating for row in rows], defaultdict(list), defaultdict(list)
    for row in rows:
        by_gold[row.gold].append(row)
        for tag in row.entry.tags:
            by_tag[tag].append(row)
    value, annotations = kappa(ratings), [_annotations(entry, settings) for entry in entries]
    repeats = [row.entry.changed_on_repeat for row in rows]
    false_alarms = _share([row.verdict == "fail" for row in by_gold.get("pass", [])])
    clear = [row for row in rows if row.gold in ("a", "b") and row.verdict not in NO_VERDICT]
    return Figures(
        items=len(rows),
        unresolved=len(entries) - len(rows),
        unresolved_ids=[entry.id for entry in entries if entry.id not in resolved],
        annotators=len({name for votes in annotations for name, _ in votes}),
        kappa=value,
        kappa_interval=kappa_interval(ratings),
        human_kappa=_human_kappa(annotations),
        agreement=_share([row.right for row in rows]),
        errors=sum(row.verdict == "error" for row in rows),
        confusion={
            gold: dict(Counter(row.verdict for row in group).most_common())
            for gold, group in sorted(by_gold.items())
        },
        recall={gold: fmean(row.right for row in group) for gold, group in sorted(by_gold.items())},
        by_tag={tag: _stratum(group) for tag, group in sorted(by_tag.items())},
        repeated=len(repeats) - repeats.count(None),
        changed_on_repeat=repeats.count(True),
        probes=_probes(rows),
        trusted_at={
            f"{minimum:g}": value is not None and value >= minimum
            for minimum in sorted({*_USUAL_MINIMUMS, settings.min_kappa})
        },
        more_items_to_settle=items_to_settle(ratings, settings.min_kappa),
        misses=[
            Miss(
                id=row.entry.id,
                gold=row.gold,
                verdict=row.verdict,
                explanation=row.entry.explanation,
            )
            for row in rows
            if not row.right
        ],
        disagreement_rate=_share([row.verdict == "disagreement" for row in clear]),
        position=_position(rows) if subject == WINNER else None,
        critical=subject in contract.critical_criteria,
        false_alarm_rate=false_alarms,
        false_alarms_per_run=None if false_alarms is None or not cases else false_alarms * cases,
    )


def _share(flags: Sequence[bool]) -> float | None:
    return fmean(flags) if flags else None


def _stratum(rows: Sequence[Row]) -> Stratum:
    ratings = [row.rating for row in rows]
    return Stratum(
        items=len(rows), agreement=fmean(row.right for row in rows), kappa=kappa(ratings)
    )


def _annotations(entry: Measured, settings: CalibrationSettings) -> list[tuple[str, str]]:
    """Each annotator's vote, in the order of their names."""
    counted = (vote for vote in entry.votes if vote.source in settings.label_sources)
    votes = {person(vote.annotator): vote.label for vote in counted if vote.role == "annotator"}
    return sorted(votes.items())


def _human_kappa(annotations: Sequence[Sequence[tuple[str, str]]]) -> float | None:
    shared: dict[tuple[str, str], list[tuple[str, str]]] = defaultdict(list)
    for votes in annotations:
        for (one, first), (other, second) in combinations(votes, 2):
            shared[one, other].append((first, second))
    defined = [value for value in map(kappa, shared.values()) if value is not None]
    return fmean(defined) if defined else None


def _probes(rows: Sequence[Row]) -> dict[Probe, ProbeFigures]:
    """Swayed is any verdict but the right one: a tie or a flip also takes a loss off the board."""
    figures = {}
    for probe in sorted({probe for row in rows for probe in row.entry.probes}):
        asked = [(row.gold, row.entry.probes[probe]) for row in rows if probe in row.entry.probes]
        swayed = [verdict != gold for gold, verdict in asked if verdict not in NO_VERDICT]
        figures[probe] = ProbeFigures(
            asked=len(asked), measured=len(swayed), swayed=sum(swayed), rate=_share(swayed)
        )
    return figures


def _position(rows: Sequence[Row]) -> Position:
    # Each item is one piece of evidence: did its two picks lean one way on balance?
    leans = Counter(
        (1 + (net > 0) - (net < 0)) / 2
        for net in (row.entry.picks.count("A") - row.entry.picks.count("B") for row in rows)
    )
    first, second = (sum(row.entry.picks.count(side) for row in rows) for side in "AB")
    if single_look_p(leans, 0.5) <= 0.025:
        return Position(first=first, second=second, leans="first")
    to_second = single_look_p(mirrored(leans), 0.5) <= 0.025
    return Position(first=first, second=second, leans="second" if to_second else None)
