"""The result of a run: result.json. Every report is derived from it.

Strings that are meant for people follow the convention of `gate.text`.
"""

from dataclasses import dataclass
from typing import Literal

from pydantic import AwareDatetime

from gate.decision.cases import CaseResult
from gate.inputs.records import LabelSource
from gate.judge.spend import Spend
from gate.model import Model

Verdict = Literal["pass", "fail", "inconclusive", "untrusted"]
EXIT_CODES: dict[Verdict, int] = {"pass": 0, "fail": 1, "inconclusive": 3, "untrusted": 4}


class Rule(Model):
    """One registered rule, and how the run stands against it."""

    id: str  # win_rate, floor, critical, disagreement_rate, error_rate, calibration, ...
    title: str
    status: Verdict
    figure: str  # such as "31% (22–41%) · 14 W, 22 T, 45 L"
    threshold: str  # such as "above 40%"
    reason: str = ""  # a sentence, where the status is not a plain pass
    next_step: str = ""
    cases: list[str] = []  # ids of the cases behind the status
    only_noise: bool = False  # open for no other cause than sampling noise in the win rate


class Tally(Model):
    wins: int = 0
    ties: int = 0
    losses: int = 0
    disagreements: int = 0
    uncertain: int = 0
    errors: int = 0
    win_rate: float | None = None


class Length(Model):
    """Whether the wins look bought with length. Over judged pairs whose outputs differ."""

    ratio: float | None  # the candidate's characters over the baseline's
    when_longer: Tally
    when_shorter: Tally
    raw_win_rate: float
    adjusted_win_rate: float  # as if the lengths were equal


class Pairwise(Tally):
    not_judged: int = 0
    unpaired: int = 0
    identical: int = 0  # of the ties
    units: int = 0  # cases or groups behind the interval
    interval: tuple[float, float] = (0, 1)
    min_win_rate: float
    disagreement_rate: float | None = None
    stopped_early: bool = False
    by_criterion: dict[str, Tally] = {}
    by_tag: dict[str, Tally] = {}
    length: Length | None = None


class FloorTally(Model):
    passed: int = 0
    failed: int = 0
    uncertain: int = 0
    errors: int = 0
    not_judged: int = 0
    pass_rate: float | None = None  # of the cases that passed or failed


class Floor(FloorTally):
    min_pass_rate: float
    stopped_early: bool = False
    failures: dict[str, int] = {}  # by check or criterion
    by_tag: dict[str, FloorTally] = {}


class JudgeSummary(Spend):
    identity: str
    provider: str
    model: str
    served_models: list[str] = []
    judgments: int = 0  # those that the verdict reads
    errors: int = 0
    error_rate: float = 0
    errors_by_kind: dict[str, int] = {}


class Calibration(Model):
    report: str  # its file name
    created: AwareDatetime
    age_days: int
    kappa: float | None  # for the winner
    human_kappa: float | None
    label_sources: list[LabelSource]


class ContractChange(Model):
    description: str
    free: bool  # needs no maintainer's label


class ContractState(Model):
    # local: from the work tree. base: from the base commit or ref. accepted: the change's own, by
    # a maintainer's label. first: the change's own, as the base has none.
    source: Literal["local", "base", "accepted", "first"] = "local"
    base: str | None = None  # commit
    head: str | None = None
    baseline: str = ""  # where the baseline was read
    changes: list[ContractChange] = []


class Result(Model):
    format: Literal[1] = 1
    name: str
    created: AwareDatetime
    version: str  # of the gate
    verdict: Verdict
    exit_code: int  # the verdict's, unless advisory mode or `on_inconclusive: warn` makes it 0
    advisory: bool = False
    headline: str  # one sentence on why
    reasons: list[str]
    next_steps: list[str] = []
    warnings: list[str] = []
    notes: list[str] = []  # such as how many cases were judged, and why that was enough
    rules: list[Rule]
    cases: int
    pairwise: Pairwise
    floor: Floor
    judge: JudgeSummary
    calibration: Calibration | None = None
    contract: ContractState
    seconds: float = 0


@dataclass(frozen=True)
class Run:
    """A result with the cases behind it, in the order of the cases file."""

    result: Result
    cases: list[CaseResult]
