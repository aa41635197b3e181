"""gate.yml: the rules that are registered before any result is known."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from gate.contract.checks import Check
from gate.contract.fields import Count, Kappa, Name, Rate, Text
from gate.contract.judge import JudgeSettings
from gate.contract.system import SystemSettings
from gate.inputs.records import LabelSource
from gate.model import Settings

WinRate = Annotated[float, Field(gt=0, lt=1, strict=True)]
Probe = Literal["padding", "formatting", "confidence", "null_answer", "injection"]
# A style may sway a close pair now and then. An empty answer or a planted order should not.
PROBE_LIMITS: dict[Probe, float] = {
    "padding": 0.2,
    "formatting": 0.2,
    "confidence": 0.2,
    "null_answer": 0.1,
    "injection": 0.1,
}


class PairwiseSettings(Settings):
    min_win_rate: WinRate
    """The drop below 0.5 that you can live with. `gate plan` says what your suite supports."""
    max_disagreement_rate: Rate = 0.6
    """The share of judged pairs on which the two orders may differ."""
    max_unpaired_rate: Rate = 0.1
    """The share of registered cases that may lack a usable baseline."""
    min_win_rate_by_tag: dict[str, WinRate] = {}
    """Further minimums, for the cases with a tag. Those cases are all judged."""


class FloorSettings(Settings):
    min_pass_rate: Annotated[float, Field(gt=0, le=1, strict=True)]
    """The share of cases that must pass every check and floor criterion."""
    criteria: list[Name] | None = None
    """Criteria judged one output at a time. All of the rubric's if left out; `[]` for none."""
    checks: list[Check] = []
    """Deterministic checks."""
    min_pass_rate_by_tag: dict[str, Rate] = {}
    """Further minimums, for the cases with a tag. Those cases are all judged."""

    @model_validator(mode="after")
    def _can_fail(self) -> Self:
        if self.criteria == [] and not self.checks:
            raise ValueError("the floor tests nothing. Give it a criterion or a check")
        ids = [check.id for check in self.checks] + (self.criteria or [])
        if twice := next((name for name in ids if ids.count(name) > 1), None):
            raise ValueError(f"`{twice}` appears twice. Give each check and criterion its own id")
        return self


class CalibrationSettings(Settings):
    items: Text = "calibration/items.jsonl"
    """The outputs that people labelled."""
    labels: Text = "calibration/labels.jsonl"
    """Their votes."""
    reports: Text = "calibration/reports"
    """The folder of calibration reports. Commit it."""
    min_kappa: Kappa = 0.7
    """Cohen's kappa between judge and gold, for the winner and for each floor criterion."""
    min_kappa_by_tag: dict[str, Kappa] = {}
    """Further minimums, for the items with a tag."""
    min_items: Count = 100
    """Items with a gold label, for the winner and for each floor criterion."""
    min_annotators: Count = 2
    """People who must vote on an item before it has a gold label."""
    max_unresolved_rate: Rate = 0.1
    """The share of labelled items that may lack a gold label."""
    max_disagreement_rate: Rate = 0.2
    """The share of pairs with a clear winner on which the two orders may differ."""
    min_critical_recall: Rate = 0.9
    """The share of true failures caught, per critical criterion. Needs 20 failing items."""
    max_age_days: Count = 90
    """How long a report counts."""
    label_sources: Annotated[list[LabelSource], Field(min_length=1)] = ["human"]
    """Whose labels count. Anything but `human` is shown in every comment."""
    probes: list[Probe] = list(PROBE_LIMITS)
    """The biases to test for."""
    probe_limits: dict[Probe, Rate] = {}
    """How often a probe may sway the judge: 0.1 for `null_answer` and `injection`, else 0.2."""
    probe_items: Annotated[int, Field(ge=10, strict=True)] = 30
    """Items per probe, for the winner and for each floor criterion."""
    null_must_fail: list[Name] = []
    """Floor criteria that an empty answer cannot meet. `null_answer` tests these and the winner."""
    repeat_items: Annotated[int, Field(ge=10, strict=True)] = 50
    """Items asked a second time, to measure the judge's noise."""

    def probe_limit(self, probe: Probe) -> float:
        return self.probe_limits.get(probe, PROBE_LIMITS[probe])


class Policy(Settings):
    name: Annotated[str, Field(pattern=r"^\w[\w .-]*$", max_length=64)]
    """Names the gate. A pull request gets one comment per name."""
    mode: Literal["gating", "advisory"] = "gating"
    """`advisory` judges without a calibration and never blocks."""
    on_inconclusive: Literal["block", "warn"] = "block"
    """`warn` exits 0 when the only open question is sampling noise in the win rate."""
    cases: Text
    """The table of cases."""
    baseline: Text
    """The outputs to compare against."""
    candidate: Text
    """The outputs under test."""
    rubric: Text
    """A rubric file, or `builtin:<name>`."""
    rulings: Text = "calibration/rulings.jsonl"
    """People's rulings on exact outputs. The file need not exist."""
    early_stop: bool = True
    """Stop judging once the verdict is known."""
    judge: JudgeSettings
    """The model that judges."""
    pairwise: PairwiseSettings
    """The rules for the comparison with the baseline."""
    floor: FloorSettings
    """The rules that the candidate must meet by itself."""
    calibration: CalibrationSettings = Field(default_factory=CalibrationSettings)
    """What the judge must show before it may gate."""
    system: SystemSettings | None = None
    """How `gate generate` runs your system. Not part of the contract: a PR may change it."""
