"""What a command spent on the judge."""

from gate.judge.call import Usage
from gate.model import Model


class Spend(Model):
    calls: int = 0  # requests sent, retries included
    cache_hits: int = 0
    tokens: Usage = Usage()
    cost: float | None = 0  # US dollars; None is unknown

    def plus(self, other: "Spend") -> "Spend":
        return Spend(
            calls=self.calls + other.calls,
            cache_hits=self.cache_hits + other.cache_hits,
            tokens=self.tokens + other.tokens,
            cost=None if self.cost is None or other.cost is None else self.cost + other.cost,
        )


def dollars(cost: float | None) -> str:
    if cost is None:
        return "unknown"
    return "under $0.01" if 0 < cost < 0.005 else f"${cost:,.2f}"
