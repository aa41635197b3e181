"""What one call costs, in US dollars. Unknown is None, never zero."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cached_property
from typing import TYPE_CHECKING

from gate.contract.judge import Member, Prices
from gate.judge.call import Usage
from gate.judge.models import same_model

if TYPE_CHECKING:
    from genai_prices.types import ModelInfo, ModelPrice

_TABLE_IDS = {"openai": "openai", "anthropic": "anthropic", "gemini": "google", "bedrock": "aws"}


@dataclass(frozen=True, slots=True)
class _Rates:
    """Per million tokens, for prompts of more than `above` tokens."""

    above: int
    input: float
    output: float
    cache_read: float
    cache_write: float

    def cost(self, usage: Usage) -> float:
        fresh = max(usage.input - usage.cache_read - usage.cache_write, 0)
        return (
            fresh * self.input
            + usage.cache_read * self.cache_read
            + usage.cache_write * self.cache_write
            + usage.output * self.output
        ) / 1e6

    def worst_case(self, input_tokens: int, output_tokens: int) -> float:
        dearest = max(self.input, self.cache_read, self.cache_write)
        return (input_tokens * dearest + output_tokens * self.output) / 1e6


class Pricer:
    """Looks each model up once, since the table's own arithmetic is too slow for every call."""

    def __init__(self, member: Member) -> None:
        self._member = member
        free = Prices(input=0, output=0) if member.provider == "offline" else None
        own = member.prices or free
        self._own = None if own is None else _rates(-1, own)
        self._tiers: dict[tuple[str, bool], list[_Rates]] = {}

    def cost(
        self, usage: Usage, served_model: str | None = None, *, batch: bool = False
    ) -> float | None:
        if self._own:
            return self._own.cost(usage) / (2 if batch else 1)
        key = (served_model or self._member.model, batch)
        if key not in self._tiers:
            self._tiers[key] = self._look_up(key[0], batch, hours=1)
        for rates in self._tiers[key]:
            if usage.input > rates.above:
                return rates.cost(usage)
        return None

    def worst_case(self, input_tokens: int, output_tokens: int) -> float | None:
        """With no cache hit, at the dearest hour, and for any model that has answered so far."""
        if not self._possible:
            return None
        served = (rates for tiers in self._tiers.values() for rates in tiers)
        return max(
            rates.worst_case(input_tokens, output_tokens)
            for rates in (*self._possible, *served)
            if input_tokens > rates.above
        )

    @cached_property
    def _possible(self) -> list[_Rates]:
        return [self._own] if self._own else self._look_up(self._member.model, False, hours=24)

    def _look_up(self, name: str, batch: bool, hours: int) -> list[_Rates]:
        """The rates that apply in the coming hours, for the longest prompts first."""
        member = self._member
        model = self._find(name)
        if model is None and same_model(name, member.model):
            model = self._find(member.model)
        if model is None:
            return []
        context = {
            key: value
            for key in ("service_tier", "speed")
            if isinstance(value := member.params.get(key), str)
        }
        if batch:
            context = {"processing": "batch"}
        now = datetime.now(UTC)
        prices = (model.get_prices(now + timedelta(hours=hour), context) for hour in range(hours))
        found = {rates for price in prices for rates in _tiers(price)}
        return sorted(found, key=lambda rates: -rates.above)

    def _find(self, name: str) -> "ModelInfo | None":
        # Who bills is told by the address: many servers speak OpenAI's format.
        url, provider = self._member.base_url, _TABLE_IDS.get(self._member.provider)
        if not (url.startswith("https://") if url else provider):
            return None
        from genai_prices.data_snapshot import get_snapshot

        try:
            return get_snapshot().find_provider_model(name, None, None if url else provider, url)[1]
        except LookupError:
            return None


def _rates(above: int, prices: Prices) -> _Rates:
    read, write = prices.cache_read, prices.cache_write
    return _Rates(
        above,
        prices.input,
        prices.output,
        prices.input if read is None else read,
        prices.input if write is None else write,
    )


def _tiers(price: "ModelPrice") -> list[_Rates]:
    from genai_prices.types import TieredPrices

    listed = {name: getattr(price, f"{name}_mtok") for name in Prices.model_fields}
    # With no price for tokens, or a charge besides them, any figure of ours would be too low.
    if None in (listed["input"], listed["output"]) or price.requests_kcount:
        return []
    steps = {
        name: {-1: value.base} | {tier.start: tier.price for tier in value.tiers}
        if isinstance(value, TieredPrices)
        else {-1: value}
        for name, value in listed.items()
        if value is not None
    }
    tiers = []
    for above in {start for step in steps.values() for start in step}:
        applied = {
            name: float(step[max(start for start in step if start <= above)])
            for name, step in steps.items()
        }
        tiers.append(_rates(above, Prices(**applied)))
    return tiers
