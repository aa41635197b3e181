import pytest

from gate.judge.models import same_family, same_model

ARN = "arn:aws:bedrock:us-east-1:123456789012:inference-profile"


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("gpt-6-luna", " GPT-6-Luna "),
        ("gpt-6.2-sol", "openrouter/openai/gpt-6.2-sol:nitro"),
        ("gpt-6.2-sol", "openai:chat:gpt-6.2-sol"),
        ("gpt-6.2-sol", "openai:gpt-6.2-sol"),
        ("gpt-6.2-sol", "global.openai.gpt-6.2-sol"),
        ("gpt-5.4-mini", "gpt-5.4-mini-2026-03-17"),
        ("gpt-5.4-mini-20260317", "gpt-5.4-mini-2026-03-17"),
        ("claude-haiku-4-5", "us.anthropic.claude-haiku-4-5-20251001-v1:0"),
        ("claude-haiku-4-5", "claude-haiku-4-5@20251001"),
        ("claude-haiku-4-5", "anthropic/claude-4.5-haiku"),
        ("claude-opus-4-6", "eu.anthropic.claude-opus-4-6-v1"),
        ("claude-opus-5-6", f"{ARN}/us-gov.anthropic.claude-opus-5-6"),
        ("claude-opus-5-6", "bedrock:us.anthropic.claude-opus-5-6"),
        ("gemini-3.8-flash", "models/gemini-3.8-flash-001"),
        ("mistral-large-latest", "mistral-large-2512"),
        ("deepseek-r1", "us.deepseek.r1-v1:0"),
        ("llama3.1:8b", "meta-llama/Meta-Llama-3.1-8B-Instruct"),
        ("llama3.1:8b", "meta.llama3-1-8b-instruct-v1:0"),
        ("qwen3:8b", "/models/Qwen3-8B-Q4_K_M.gguf"),
        ("gemma:latest", "gemma"),
        ("gpt-oss:20b", "openai/gpt-oss-20b"),
        ("通义", "通义"),
    ],
)
def test_one_model_under_two_spellings(a, b):
    assert same_model(a, b) and same_model(b, a) and same_family(a, b)


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("gpt-5.4", "gpt-5.4-mini"),
        ("gpt-6-sol", "gpt-6.2-sol"),
        ("gpt-5.5-2026-04-23", "gpt-5.5-2026-08-01"),
        ("gpt-6-luna", "o3"),
        ("claude-opus-5-6", "us.anthropic.claude-sonnet-5-6"),
        ("claude-opus-5", "claude-opus-5-6"),
        ("gemini-4-neon", "google/gemma-4-27b-it"),
        ("qwen3:8b", "qwen3:32b"),
        ("deepseek-v3", "deepseek-v4"),
        ("deepseek-v2", "deepseek"),
        ("phi-4", "phi3:mini"),
    ],
)
def test_relatives(a, b):
    assert same_family(a, b) and not same_model(a, b)


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("gpt-6-luna", "claude-haiku-5-5"),
        ("openrouter/google/gemini-4-neon", "openrouter/qwen/qwen3-8b"),
        ("my-bot", "my-judge"),
        ("mistral:latest", "gemma:latest"),
        ("phi3:mini", "orca:mini"),
        ("", ""),
    ],
)
def test_strangers(a, b):
    assert not same_family(a, b) and not same_model(a, b)
