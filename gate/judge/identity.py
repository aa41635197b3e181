"""A judge's identity: a digest of everything that can change its verdicts."""

from gate.model import Model


class Identity(Model):
    digest: str  # "sha256:..."
    parts: dict[str, str]  # provider, model, params, prompts, rubric, schema, parser
