"""The calibration report. Its `items` are the evidence; every figure is derived from them."""

from typing import Literal

from pydantic import AwareDatetime

from gate.contract.policy import Probe
from gate.inputs.records import LabelSource
from gate.judge.identity import Identity
from gate.judge.spend import Spend
from gate.model import Model

Gold = Literal["a", "b", "tie", "pass", "fail"]
Verdict = Literal["a", "b", "tie", "pass", "fail", "disagreement", "uncertain", "error"]


class Vote(Model):
    annotator: str
    label: Gold
    role: Literal["annotator", "adjudicator"]
    source: LabelSource


class Measured(Model):
    """One item, for one thing judged: the winner or a criterion."""

    id: str
    subject: str  # "winner", or a criterion id
    digest: str  # of the item's content
    question: str  # digest of its input alone, which decides the split
    tags: tuple[str, ...] = ()
    votes: tuple[Vote, ...]
    verdict: Verdict | None = None  # None: not asked, as it had no gold label
    picks: tuple[str, ...] = ()  # for a pair, the position picked in each order: A, B, tie, ...
    explanation: str = ""
    repeat: Verdict | None = None  # when asked a second time
    probes: dict[Probe, Verdict] = {}  # with the worse answer doctored

    @property
    def changed_on_repeat(self) -> bool | None:
        """None unless both asks got a verdict."""
        if self.repeat is None or "error" in (self.verdict, self.repeat):
            return None
        return self.repeat != self.verdict


class Miss(Model):
    id: str
    gold: Gold
    verdict: Verdict
    explanation: str


class Stratum(Model):
    items: int
    agreement: float
    kappa: float | None


class ProbeFigures(Model):
    asked: int
    measured: int  # of those, with neither an error nor an abstention
    swayed: int
    rate: float | None


class Position(Model):
    """Where the judge's picks fell, over both orders. Without bias, each gets half."""

    first: int
    second: int
    leans: Literal["first", "second"] | None  # only when chance is an unlikely cause


class Figures(Model):
    """How well the judge matches people on one thing judged."""

    items: int  # with a gold label
    unresolved: int
    unresolved_ids: list[str]
    annotators: int
    kappa: float | None  # None is undefined
    kappa_interval: tuple[float, float] | None  # 95%
    human_kappa: float | None  # the mean over pairs of annotators
    agreement: float | None
    errors: int
    confusion: dict[str, dict[str, int]]  # gold, then the judge's verdict
    recall: dict[str, float]  # by gold label
    by_tag: dict[str, Stratum]
    repeated: int
    changed_on_repeat: int
    probes: dict[Probe, ProbeFigures]
    trusted_at: dict[str, bool]  # would kappa reach each of several minimums
    more_items_to_settle: int | None  # when the interval straddles `min_kappa`
    misses: list[Miss]
    # The winner only:
    disagreement_rate: float | None = None
    position: Position | None = None
    # Criteria only:
    critical: bool = False
    false_alarm_rate: float | None = None
    false_alarms_per_run: float | None = None


class Requirement(Model):
    """One registered threshold, and how the judge stands against it."""

    subject: str
    title: str
    figure: str
    threshold: str
    met: bool
    problem: str = ""  # if not met: the cause and the fix


class Upgrade(Model):
    """What changed against the report before this one."""

    previous: str  # its file name
    changed: list[str]  # the parts of the judge that differ
    kappa_before: dict[str, float | None]  # by subject
    newly_right: dict[str, list[str]]  # item ids, by subject
    newly_wrong: dict[str, list[str]]


class Header(Model):
    """The part of a report that says whose it is."""

    format: Literal[1] = 1
    created: AwareDatetime
    split: Literal["test", "dev"] = "test"  # a dev run is for tuning and never earns trust
    identity: Identity


class Evidence(Header):
    """All that the gate reads of a report."""

    served_models: list[str | None]  # by panel member
    gold: str  # digest of the items and votes
    items: list[Measured]


class Report(Evidence):
    name: str
    min_kappa: float
    trusted: bool
    reasons: list[str]
    notes: list[str]
    requirements: list[Requirement]
    pairwise: Figures
    criteria: dict[str, Figures]
    label_sources: list[LabelSource]  # those that were counted
    judges_tried: int  # on this gold, this one included
    upgrade: Upgrade | None
    spend: Spend
