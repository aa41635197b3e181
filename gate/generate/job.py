"""What to run, on which cases, into which file: from gate.yml and the flags."""

import json
import shlex
from dataclasses import dataclass
from pathlib import Path

from pydantic import ConfigDict

from gate.contract.documents import read_document
from gate.contract.fields import Text
from gate.contract.system import KINDS, SystemSettings
from gate.errors import GateError, InputError
from gate.files import Source
from gate.inputs.records import Json
from gate.inputs.tables import format_of
from gate.model import Settings
from gate.text import code


class Needed(Settings):
    """The part of the policy that matters here, so that outputs can come before a judge."""

    model_config = ConfigDict(extra="ignore")

    cases: Text | None = None
    baseline: Text | None = None
    candidate: Text | None = None
    system: SystemSettings | None = None


@dataclass(frozen=True)
class Job:
    system: SystemSettings
    folder: Path  # where the system runs
    cases: Path
    target: Path
    store: Path  # for the journal and the file that this run replaces

    @property
    def name(self) -> str:
        system = self.system
        if system.command:
            return f"command {code(shlex.join(system.command))}"
        if system.http:
            return f"endpoint {code(system.http.url.partition('?')[0])}"
        if system.model:
            return f"model {code(system.model.model)}"
        return f"function {code(system.python)}"


def make_job(
    config: Path | None,
    flags: dict[str, Json],
    *,
    cases: Path | None,
    out: Path | None,
    baseline: bool,
    workdir: Path | None,
) -> Job:
    """`flags` has the shape of the `system` section, and overrides it."""
    if out and baseline:
        raise GateError("`--out` and `--baseline` each name the file to write. Give one.")
    policy = read_document(Source.of(config), Needed) if config else Needed()
    home = config.parent if config else Path()

    def path(key: str, flag: str) -> Path:
        if (named := getattr(policy, key)) is None:
            raise GateError(f"No `{key}` file is named. Give `{flag} FILE`, or set it in gate.yml.")
        return home / str(named).replace("\\", "/")

    system = _merge(policy.system, flags)
    cases = cases or path("cases", "--cases")
    target = out or path("baseline" if baseline else "candidate", "--out")
    format_of(str(target))
    if target.resolve() == cases.resolve() or (target.exists() and not target.is_file()):
        raise InputError(target, "is not a file of outputs. Name another file to write.")
    return Job(system, (workdir or home).resolve(), cases, target, home / ".gate" / "generate")


def _merge(system: SystemSettings | None, flags: dict[str, Json]) -> SystemSettings:
    values = system.model_dump(mode="json", exclude_unset=True) if system else {}
    kinds = [kind for kind in KINDS if kind in flags]
    if system is None and not kinds:
        raise GateError(
            "There is no system to run. Add a `system` section to gate.yml, or give `--command`, "
            "`--python`, `--url`, or `--provider` and `--model`."
        )
    if system and kinds and system.kind not in kinds:
        values = {key: values[key] for key in ("concurrency", "timeout_seconds") if key in values}
    flags = dict(flags)
    if "api_key_env" in flags:
        kind = next((kind for kind in ("http", "model") if kind in values | flags), None)
        if kind is None:
            raise GateError("A command or function reads its own keys. Remove `--api-key-env`.")
        flags[kind] = flags.get(kind, {}) | {"api_key_env": flags.pop("api_key_env")}
    for key, value in flags.items():
        values[key] = (values.get(key) or {}) | value if isinstance(value, dict) else value
    try:
        content = json.dumps(values, ensure_ascii=False).encode(errors="replace")
        return read_document(Source.holding("flags", content), SystemSettings)
    except InputError as error:
        raise GateError(f"With these flags, {str(error).partition(': ')[2]}") from None
