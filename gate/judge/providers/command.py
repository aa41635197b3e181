"""Any program as a model: one process a call, JSON on standard input, the reply on output."""

from collections.abc import Mapping
from dataclasses import fields
from pathlib import Path
from typing import cast, get_args

from gate.contract.judge import ModelSettings
from gate.digest import digest
from gate.errors import GateError, JudgeStopped
from gate.inputs.records import Json
from gate.judge.call import CallFailed, Connection, FailureKind, Prompt, Reply, Usage
from gate.judge.providers.keys import read_key
from gate.judge.providers.values import count_at, decode, dig, encode, quoted, text_at
from gate.judge.providers.waits import duration
from gate.process import Child, ChildFailed
from gate.text import one_line, redact, secrets_in

_ENVELOPE = {"text", "model", "usage", "error"}


class Command:
    output_limit: int | None = None
    warm_first = False

    def __init__(self, settings: ModelSettings, environ: Mapping[str, str], folder: Path) -> None:
        if not settings.command:
            raise GateError("`provider: command` needs `command`: the program and its arguments.")
        self._settings, self._argv, self._folder = settings, settings.command, folder
        self._environ = environ
        key = [read_key(settings.api_key_env, environ)] if settings.api_key_env else []
        self.secrets = (*key, *secrets_in(environ))
        self.endpoint = f"command:{digest(self._argv)}"

    async def ask(self, prompt: Prompt, connection: Connection) -> Reply:
        request = {
            "model": self._settings.model,
            "system": prompt.system,
            "user": prompt.user,
            "schema": prompt.schema,
            "params": self._settings.params,
        }
        child = None
        try:
            child = await Child.start(self._argv, self._folder, self._environ)
            return self._read(await child.exchange(encode(request)))
        except ChildFailed as ending:
            if child and child.flooded:
                raise CallFailed("truncated", str(ending)) from None
            if child and dig(decode(bytes(child.stdout)), "error"):
                return self._read(bytes(child.stdout))
            said = quoted(str(ending), self.secrets)
            raise CallFailed("unavailable", f"the command failed ({said})", retry=True) from None

    def _read(self, output: bytes) -> Reply:
        data = decode(output)
        wrapped = isinstance(data, dict) and data.keys() <= _ENVELOPE
        if not (wrapped and (isinstance(data.get("text"), str) or text_at(data, "error", "kind"))):
            data = {"text": output.decode("utf-8-sig", "replace")}
        named = one_line(redact(text_at(data, "model"), self.secrets))
        served = named or self._settings.model
        counts = Usage(*(count_at(data, "usage", field.name) for field in fields(Usage)))
        usage = counts if counts.input or counts.output else None

        if dig(data, "error"):
            failure = self._reported(data["error"])
        elif not (text := text_at(data, "text")).strip():
            failure = CallFailed("unreadable", "the command wrote no reply", retry=True)
        else:
            return Reply(text, served, usage)
        failure.usage = usage
        raise failure

    def _reported(self, error: Json) -> CallFailed:
        kind = text_at(error, "kind")
        said = quoted(text_at(error, "message") or kind, self.secrets)
        if kind == "fatal":
            raise JudgeStopped(f"The command cannot go on: {said}.")
        wait = dig(error, "retry_after")
        return CallFailed(
            cast("FailureKind", kind) if kind in get_args(FailureKind) else "unavailable",
            f"the command reports {said}",
            retry=kind not in ("refused", "truncated", "too_long"),
            wait=duration(str(wait)) if isinstance(wait, int | float) else None,
        )
