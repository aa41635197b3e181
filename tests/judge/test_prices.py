import genai_prices
import pytest

from gate.contract.judge import Member
from gate.judge.call import Usage
from gate.judge.prices import Pricer

USAGE = Usage(input=1000, output=200, cache_read=600, cache_write=100, reasoning=150)
LONG = Usage(input=400_000, output=200, cache_read=600)
AZURE = "https://acme.openai.azure.com"


def pricer(provider="openai", model="gpt-6-luna", **settings):
    return Pricer(Member(provider=provider, model=model, **settings))


def listed(usage, model, seller, **context):
    counts = genai_prices.Usage(
        input_tokens=usage.input,
        output_tokens=usage.output,
        cache_read_tokens=usage.cache_read,
        cache_write_tokens=usage.cache_write,
    )
    price = genai_prices.calc_price(counts, model, provider_id=seller, price_context=context)
    assert price.total_price > 0
    return pytest.approx(float(price.total_price))


def test_own_prices_come_first():
    own = pricer(prices={"input": 10, "output": 50, "cache_read": 0})
    assert own.cost(USAGE) == pytest.approx((400 * 10 + 200 * 50) / 1e6)
    assert own.cost(USAGE, batch=True) == own.cost(USAGE) / 2
    assert own.worst_case(1000, 200) == pytest.approx(0.02)


@pytest.mark.parametrize(
    ("provider", "url", "model", "seller"),
    [
        ("openai", None, "gpt-6-luna", "openai"),
        ("anthropic", None, "claude-sonnet-5-6", "anthropic"),
        ("gemini", None, "gemini-4-neon", "google"),
        ("bedrock", None, "us.anthropic.claude-sonnet-5-6", "aws"),
        ("azure", AZURE, "gpt-6-luna", "azure"),
        ("openai", "https://openrouter.ai/api/v1", "openai/gpt-6-luna", "openrouter"),
    ],
)
@pytest.mark.parametrize("usage", [USAGE, LONG, Usage(272_000, 1), Usage(272_001, 1)])
def test_the_figure_is_the_tables_own(provider, url, model, seller, usage):
    prices = pricer(provider, model, base_url=url)
    assert prices.cost(usage) == listed(usage, model, seller)
    if provider in ("openai", "anthropic"):
        assert prices.cost(usage, batch=True) == listed(usage, model, seller, processing="batch")
    all_written = Usage(usage.input, usage.output, cache_write=usage.input)
    assert prices.worst_case(usage.input, usage.output) == pytest.approx(prices.cost(all_written))


def test_a_dearer_service_tier_counts():
    cost = pricer(params={"service_tier": "priority"}).cost(USAGE)
    assert cost == listed(USAGE, "gpt-6-luna", "openai", service_tier="priority")
    assert cost > pricer().cost(USAGE)


def test_the_worst_case_takes_peak_hours():
    prices = pricer(model="deepseek-flash", base_url="https://api.deepseek.com")
    model = genai_prices.calc_price(genai_prices.Usage(), "deepseek-flash").model
    peak = max(float(each.prices.output_mtok) for each in model.prices)
    assert prices.worst_case(0, 1_000_000) == pytest.approx(peak)


def test_a_deployment_is_priced_by_the_model_that_answers():
    assert pricer("azure", "prod", base_url=AZURE).cost(USAGE) is None
    prices = pricer("azure", "gpt-6-luna", base_url=AZURE)
    before = prices.worst_case(1000, 200)
    assert prices.cost(USAGE, "gpt-6.2-sol") == listed(USAGE, "gpt-6.2-sol", "azure")
    assert prices.worst_case(1000, 200) > before
    assert prices.cost(USAGE, "something-else") is None


@pytest.mark.parametrize(
    "settings",
    [
        {"model": "no-such-model"},
        {"base_url": "http://127.0.0.1:8080/v1"},
        {"base_url": "https://llm.acme.example/v1"},
        {"provider": "ollama"},
        {"provider": "command", "command": ["judge"]},
    ],
)
def test_unknown_is_never_zero(settings):
    prices = pricer(**settings)
    assert (prices.cost(USAGE), prices.worst_case(1, 1)) == (None, None)


def test_the_offline_judge_is_free():
    prices = pricer("offline", "coverage")
    assert (prices.cost(USAGE), prices.worst_case(1, 1)) == (0, 0)
