"""What came of asking one model one question, retries included: a line of judgments.jsonl."""

from dataclasses import dataclass
from typing import Literal

from gate.judge.call import FailureKind, Usage

# In a run the candidate is `a` and the baseline `b`, so "ab" shows the candidate first.
Order = Literal["ab", "ba", "single"]


@dataclass(frozen=True, slots=True)
class Judgment:
    case: str
    order: Order
    digest: str  # of all that the judge was shown
    identity: str
    member: int  # the model's place in the panel
    sample: int
    ask: int  # 0, or which fresh ask of the same question this is
    # By criterion id, and under "winner" for a pair. `A` is the answer shown first.
    verdicts: dict[str, str]
    explanations: dict[str, str]
    error: str | None = None
    error_kind: FailureKind | None = None
    served_model: str | None = None
    tokens: Usage | None = None
    latency: float = 0
    attempts: int = 0
    cached: bool = False

    @property
    def failed_for_good(self) -> bool:
        """Asking again would end the same way."""
        return self.error_kind in ("refused", "truncated", "too_long")
