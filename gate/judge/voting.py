"""From single judgments to what the judge said: a majority, two orders, and confirmed alarms."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from gate.contract.rubric import WINNER
from gate.judge.judgment import Judgment

Preference = Literal["a", "b", "tie", "disagreement", "uncertain", "error"]
Grade = Literal["pass", "fail", "uncertain", "error", "disputed", "cleared"]
_GRADES: dict[str, Grade] = {"pass": "pass", "fail": "fail", "uncertain": "uncertain"}
_AGREED: dict[tuple[str, str], Preference] = {
    ("A", "B"): "a",
    ("B", "A"): "b",
    ("tie", "tie"): "tie",
}


@dataclass(frozen=True, slots=True)
class Comparison:
    """A pair, judged in both orders."""

    judgments: tuple[Judgment, ...]

    def picks(self, subject: str = WINNER) -> tuple[str, str]:
        first, second = (
            majority([each for each in self.judgments if each.order == order], subject)
            for order in ("ab", "ba")
        )
        return first, second

    def preference(self, subject: str = WINNER) -> Preference:
        picks = self.picks(subject)
        if "error" in picks:
            return "error"
        return "uncertain" if "uncertain" in picks else _AGREED.get(picks, "disagreement")


@dataclass(frozen=True, slots=True)
class Grading:
    """One output, with any alarm on it asked twice more."""

    judgments: tuple[Judgment, ...]

    def grade(self, criterion: str, *, critical: bool = False) -> Grade:
        first, *again = (
            majority([each for each in self.judgments if each.ask == ask], criterion)
            for ask in sorted({each.ask for each in self.judgments})
        )
        if first != "fail" or not critical:
            return _GRADES.get(first, "error")
        if again == ["fail", "fail"]:
            return "fail"
        if again == ["pass", "pass"]:
            return "cleared"
        # An alarm is cleared by two clear answers, never by silence.
        return "error" if "error" in again and "fail" not in again else "disputed"


def majority(judgments: Sequence[Judgment], subject: str) -> str:
    """The verdict of more than half of all who were asked. A failed call votes for nothing."""
    if len(judgments) == 1:
        return judgments[0].verdicts.get(subject, "error")
    votes = Counter(each.verdicts[subject] for each in judgments if not each.error)
    verdict, most = votes.most_common(1)[0] if votes else ("error", 0)
    if 2 * most > len(judgments):
        return verdict
    failed = len(judgments) - votes.total()
    return "error" if 2 * (most + failed) > len(judgments) else "uncertain"


def is_split(judgments: Sequence[Judgment], subjects: Sequence[str]) -> bool:
    """Whether a panel's members differed on any of `subjects`."""
    seen: dict[tuple[str, int, str], str] = {}
    return any(
        seen.setdefault((each.order, each.ask, subject), verdict) != verdict
        for each in judgments
        for subject, verdict in each.verdicts.items()
        if subject in subjects
    )


def explanation(judgments: Sequence[Judgment], subject: str, verdict: str | None = None) -> str:
    """What the judge said for `verdict`, else anything that it said, else why it failed."""
    answered = [each for each in judgments if not each.error]
    if verdict == "error" or not answered:
        return next((each.error for each in judgments if each.error), "")
    chosen = next((each for each in answered if each.verdicts[subject] == verdict), answered[0])
    return chosen.explanations[subject]
