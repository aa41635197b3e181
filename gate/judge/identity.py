"""A judge's identity: a digest of everything that can change its verdicts."""

import json
from contextlib import suppress
from pathlib import Path

from gate.contract.judge import Member
from gate.contract.load import Contract
from gate.contract.rubric import Rubric
from gate.digest import digest
from gate.inputs.records import Case, Output, Step
from gate.judge.call import Question
from gate.judge.prompts import Prompter
from gate.judge.replies import PARSER_VERSION
from gate.judge.schema import reply_schema
from gate.model import Model
from gate.text import code

_SCRIPTS = (".py", ".js", ".mjs", ".cjs", ".ts", ".sh", ".rb", ".pl", ".php")
_DIGESTS = ("prompts", "rubric", "schema")


class Identity(Model):
    digest: str  # "sha256:..."
    parts: dict[str, str]  # provider, model, params, prompts, rubric, schema, parser

    @property
    def short(self) -> str:
        return self.digest.removeprefix("sha256:")[:12]

    def changes_from(self, old: "Identity") -> list[str]:
        """Which parts differ, in words."""
        changed = [name for name in self.parts if self.parts[name] != old.parts.get(name)]
        if "rubric" in changed and "schema" in changed:
            changed.remove("schema")  # it follows from the rubric
        return [
            f"the {name}"
            if name in _DIGESTS
            else f"the {name} ({code(old.parts.get(name))} to {code(self.parts[name])})"
            for name in changed
        ]


def identify(contract: Contract) -> Identity:
    members, rubric = contract.policy.judge.members, contract.rubric
    parts = {
        "provider": ", ".join(_provider(each, contract.home) for each in members),
        "model": ", ".join(
            each.model + (f" x{each.samples}" if each.samples > 1 else "") for each in members
        ),
        "params": ", ".join(json.dumps(each.params, sort_keys=True) for each in members),
        "prompts": _prompt_digest(),
        "rubric": digest(rubric.model_dump(mode="json", by_alias=True, exclude_defaults=True)),
        # As text, since the order of a schema's keys matters to the model.
        "schema": digest([json.dumps(reply_schema(rubric, pair)) for pair in (True, False)]),
        "parser": str(PARSER_VERSION),
    }
    return Identity(digest=f"sha256:{digest(parts)}", parts=parts)


def _provider(member: Member, home: Path) -> str:
    if member.provider == "offline":
        from gate.judge.providers.offline import REVISION

        return f"offline {REVISION}"
    if member.command:
        scripts = [_script(home / word) for word in member.command]
        return f"command {json.dumps(member.command)} {digest(scripts)[:16]}"
    return member.provider + (" in JSON mode" if member.response_format == "json_object" else "")


def _script(path: Path) -> str | None:
    """A script that a command names, as it will run. Otherwise a change could rewrite its judge."""
    with suppress(OSError, ValueError):
        if path.is_file() and path.stat().st_size < 2**22:
            source = path.read_bytes()
            if path.suffix in _SCRIPTS or source.startswith(b"#!"):  # binaries differ by machine
                return source.decode(errors="replace")
    return None


def _prompt_digest() -> str:
    """Of prompts that reach every template, so that no change of wording can go unnoticed."""
    example = {"input": "i", "explanation": "e"}
    rubric = Rubric.model_validate(
        {
            "name": "n",
            "version": "1",
            "sees": ["input", "reference", "context", "output", "trace"],
            "guidance": "g",
            "criteria": [{"id": "c", "question": "q", "pass": "p", "fail": "f", "uncertain": "u"}],
            "examples": [
                example | {"output": "o", "verdicts": {"c": "pass"}},
                example | {"a": "a", "b": "b", "winner": "a"},
            ],
        }
    )
    case = Case("id", [{"role": "user", "content": "i"}], "r", {"k": ["v"]})
    answer = Output("o", trace=(Step("tool_call", "{}", "t"), Step("assistant", "a")))
    prompter = Prompter(rubric)
    prompts = [prompter.prompt(Question(rubric, case, (answer,) * n)) for n in (1, 2)]
    return digest([(prompt.system, prompt.user) for prompt in prompts])
