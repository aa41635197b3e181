"""From a model's settings to its provider."""

from collections.abc import Mapping
from importlib import import_module
from pathlib import Path

from gate.contract.judge import Member, ModelSettings
from gate.errors import GateError
from gate.judge.call import Backend, BatchApi

_HTTP = {
    "openai": "OpenAI",
    "anthropic": "Anthropic",
    "azure": "Azure",
    "gemini": "Gemini",
    "bedrock": "Bedrock",
    "ollama": "Ollama",
}


def open_backend(
    settings: ModelSettings, environ: Mapping[str, str], folder: Path = Path()
) -> Backend:
    """Checks the settings and the key, and sends nothing. A `command` runs in `folder`."""
    if settings.provider == "offline":
        from gate.judge.providers.offline import OfflineJudge

        return OfflineJudge(settings)
    if settings.provider == "command":
        from gate.judge.providers.command import Command

        return Command(settings, environ, folder)
    module = import_module(f"gate.judge.providers.{settings.provider}")
    backend: Backend = getattr(module, _HTTP[settings.provider])(settings, environ)
    return backend


def open_batch(member: Member, environ: Mapping[str, str]) -> BatchApi:
    if member.provider == "openai":
        from gate.judge.providers.openai_batch import OpenAIBatch

        return OpenAIBatch(member, environ)
    if member.provider == "anthropic":
        from gate.judge.providers.anthropic_batch import AnthropicBatch

        return AnthropicBatch(member, environ)
    raise GateError(
        f"The gate has batches for `openai` and `anthropic`, not for `{member.provider}`. "
        "Run without `--batch`."
    )
