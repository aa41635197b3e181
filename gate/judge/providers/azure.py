"""Azure OpenAI: Chat Completions at a resource's own address."""

from collections.abc import Mapping
from urllib.parse import quote

from gate.errors import GateError
from gate.judge.providers.openai import CHAT, OpenAI


class Azure(OpenAI):
    key_variable = "AZURE_OPENAI_API_KEY"
    key_hosts = r"[a-z0-9-]+\.(openai|services\.ai|cognitiveservices)\.azure\.com"

    def own_url(self, environ: Mapping[str, str]) -> str:
        raise GateError(
            "`provider: azure` needs `base_url`, such as `https://my-resource.openai.azure.com`."
        )

    def path(self, base: str) -> str:
        base = base.removesuffix(CHAT)
        if base.endswith("/v1") or "/deployments/" in base:
            return base + CHAT
        dated = "api-version=" in self.query
        api = f"deployments/{quote(self.model, safe='')}" if dated else "v1"
        return f"{base.removesuffix('/openai')}/openai/{api}{CHAT}"

    def auth(self, key: str) -> dict[str, str]:
        is_entra_token = key.startswith("eyJ") and key.count(".") == 2
        return super().auth(key) if is_entra_token else {"api-key": key}
