"""The shipped workflows, fitted to one repository."""

import json
import re
import shlex
import textwrap
from importlib import metadata
from pathlib import Path

from gate.contract.judge import ModelSettings
from gate.contract.load import beside
from gate.contract.policy import Policy
from gate.judge.providers.keys import MissingKey
from gate.judge.providers.registry import open_backend

STANDARD = ("gate", "gate-release", "gate-dispatch", "gate-canary")
FORKS = ("gate-fork-outputs", "gate-fork-judge")
NO_HOME = "OWNER/pairwise-gate"
_PRODUCE = re.compile(
    r"^( *)# Produce the candidate's outputs\.\n.*?(?=^ *# Judge them\.)", re.MULTILINE | re.DOTALL
)
_KEYS = re.compile(r"^( *)env:\n *OPENAI_API_KEY: .*\n", re.MULTILINE)
# Were a `system` added later and never run, old outputs would pass for the new code's.
_NO_SYSTEM = """\
# If {candidate} is not committed, add the steps that write it here.
- name: Check that there is no system to run
  run: |
    if grep -q '^system:' {config}; then
      echo '::error::The policy now has a system. Delete the gate workflows and rerun gate init.'
      exit 1
    fi
"""


def installed_from() -> str | None:
    """The GitHub repository that pip installed the gate from, if it did."""
    try:
        record = metadata.distribution("pairwise-gate").read_text("direct_url.json")
    except metadata.PackageNotFoundError:
        return None
    url = json.loads(record)["url"] if record else ""
    found = re.match(r"\w+://(?:[^/@]+@)?github\.com/([\w.-]+/[\w.-]+?)(?:\.git)?(?:/|$)", url)
    return found[1] if found else None


def key_variable(model: ModelSettings) -> str | None:
    """The variable that the provider would read. Opening it sends nothing, and checks the rest."""
    try:
        open_backend(model, {"AWS_REGION": "us-east-1"})  # any region has the same variable
    except MissingKey as missing:
        return missing.variable
    return None


def judge_keys(policy: Policy) -> list[str]:
    return list(dict.fromkeys(filter(None, map(key_variable, policy.judge.members))))


def system_keys(policy: Policy) -> list[str]:
    system = policy.system
    if system and system.model:
        return list(filter(None, [key_variable(system.model)]))
    if system and system.http:
        names = [system.http.api_key_env, *system.http.headers_env.values()]
        return list(dict.fromkeys(filter(None, names)))
    # What a team's own code reads is unknown, and is most often the same provider's key.
    return judge_keys(policy) if system else []


def fitted(stem: str, policy: Policy, config: str, home: str) -> tuple[str, str]:
    """A workflow's file name and text. `config` is the policy's path in the repository."""
    text = (Path(__file__).parent / "workflows" / f"{stem}.yml").read_text(encoding="utf-8")

    def produce(found: re.Match[str]) -> str:
        if policy.system:
            return _with_keys(found[0], system_keys(policy))
        return _without_system(found[0], found[1], config, beside(config, policy.candidate))

    parts = _PRODUCE.search(text)
    before, after = (text[: parts.start()], text[parts.end() :]) if parts else ("", text)
    text = before + (produce(parts) if parts else "") + _with_keys(after, judge_keys(policy))
    text = text.replace(NO_HOME, home)
    if config == "gate.yml":
        return f"{stem}.yml", text
    text = text.replace("config: gate.yml", f"config: {json.dumps(config, ensure_ascii=False)}")
    text = text.replace("-c gate.yml", f"-c {shlex.quote(config)}")
    # A second gate's workflows need their own names, or each would cancel the other's runs.
    text = re.sub(r"(?m)^name: Gate.*|(?<=workflows: \[)[^\]]+", rf"\g<0> ({policy.name})", text)
    return f"{stem}-{policy.name.replace(' ', '-')}.yml", text


def _with_keys(text: str, names: list[str]) -> str:
    def block(found: re.Match[str]) -> str:
        lines = ["env:", *(f"  {name}: ${{{{ secrets.{name} }}}}" for name in names)]
        return "".join(f"{found[1]}{line}\n" for line in lines) if names else ""

    return _KEYS.sub(block, text)


def _without_system(steps: str, indent: str, config: str, candidate: str) -> str:
    """The steps for a team that commits its outputs, or produces them in its own way."""
    note = textwrap.indent(
        _NO_SYSTEM.format(config=shlex.quote(config), candidate=candidate), indent
    )
    upload = steps.find(f"{indent}- uses: actions/upload-artifact")
    # Only JSONL may be uploaded. With no upload, a fork's committed file is read.
    if upload < 0 or not candidate.endswith(".jsonl"):
        return note
    return note + re.sub(r"(?<=path: ).*", lambda _: json.dumps(candidate), steps[upload:])
