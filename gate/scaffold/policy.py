"""The gate.yml that `gate init` writes."""

import json
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from jinja2 import Environment, StrictUndefined

from gate.contract.load import builtin_rubrics
from gate.contract.rubric import Rubric
from gate.errors import GateError
from gate.inputs.records import Case, Json
from gate.stats.power import tightest_minimum
from gate.text import count

SCHEMA = "gate.schema.json"
LOOSE_MINIMUM = 0.25
# For providers whose model names are the same for everyone.
JUDGES = {
    "openai": "gpt-6.1-terra",
    "anthropic": "claude-sonnet-5-6",
    "gemini": "gemini-3.8-flash",
    "offline": "coverage",
}
OWN_ADDRESS = {"azure": "your resource's URL", "bedrock": "the URL of your region's runtime"}
_PLAIN = re.compile(r"(?!(true|false|null)$)[A-Za-z][\w./-]*(:[\w./-]+)*", re.IGNORECASE)


@dataclass(frozen=True)
class Layout:
    config: Path
    cases: Path
    baseline: Path
    candidate: Path
    rubric: Path

    def named(self, path: Path) -> str:
        """A path as the policy names it."""
        return Path(os.path.relpath(path, self.config.parent)).as_posix()


def suite_size(cases: Sequence[Case]) -> int:
    """A group counts once."""
    return len({(case.group, None if case.group else case.id) for case in cases})


def supported_minimum(size: int) -> float | None:
    """None if all that the suite supports is a margin so wide that it would stop almost nothing."""
    minimum = tightest_minimum(size)
    return minimum if minimum and minimum >= LOOSE_MINIMUM else None


def default_model(judge: dict[str, str]) -> str | None:
    # Behind a base URL, `openai` is only the wire format of some other server.
    own = judge["provider"] == "openai" and "base_url" in judge
    return None if own else JUDGES.get(judge["provider"])


def judge_section(judge: dict[str, str]) -> dict[str, str]:
    provider = judge.get("provider", "openai")
    model = judge.get("model") or default_model(judge | {"provider": provider})
    if model is None:
        raise GateError("Only you know the judge's model on that server. Give it with `--model`.")
    if provider in OWN_ADDRESS and "base_url" not in judge:
        raise GateError(f"`{provider}` needs {OWN_ADDRESS[provider]}. Give it with `--base-url`.")
    return {"provider": provider, "model": model} | judge


def render_policy(
    name: str,
    layout: Layout,
    size: int,
    rubric: Rubric,
    judge: dict[str, str],
    system: dict[str, Json],
) -> str:
    # Each floor criterion costs labels, so start with the two that matter most.
    criteria = [each.id for place, each in enumerate(rubric.criteria) if place < 2 or each.critical]
    minimum = supported_minimum(size)
    jinja = Environment(undefined=StrictUndefined, trim_blocks=True, keep_trailing_newline=True)
    jinja.filters["yaml"] = _yaml
    source = Path(__file__).with_name("gate.yml.j2").read_text(encoding="utf-8")
    return jinja.from_string(source).render(
        {key: layout.named(path) for key, path in vars(layout).items()},
        schema=SCHEMA,
        name=name,
        system=system,
        judge=judge,
        size=count(size, "case"),
        supported=minimum is not None,
        min_win_rate=minimum or LOOSE_MINIMUM,
        criteria=criteria,
        # A built-in rubric opens with whether the job was done at all.
        null_must_fail=criteria[:1] if rubric.name in builtin_rubrics() else [],
    )


def _yaml(value: Json) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_yaml, value))}]"
    if isinstance(value, str) and _PLAIN.fullmatch(value):
        return value
    return json.dumps(value, ensure_ascii=False)
