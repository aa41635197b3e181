"""Checks on an output's text. Each returns what is wrong, or None, and never quotes the output."""

import json
import unicodedata
from collections.abc import Hashable

from gate.checks.budget import Budget
from gate.contract.checks import LengthCheck, ReferenceCheck, RegexCheck, TextCheck
from gate.inputs.records import Case, Json, Output
from gate.inputs.values import json_or_text
from gate.text import code, count


def plain(text: str, *, ignore_case: bool = False) -> str:
    """Without the differences that nobody can see: line ends, and how an accent is encoded."""
    text = unicodedata.normalize("NFC", text.replace("\r\n", "\n").replace("\r", "\n"))
    return text.casefold() if ignore_case else text


def length(check: LengthCheck, output: Output) -> str | None:
    size = len(plain(output.text).strip())
    if check.type == "min_length" and size < check.value:
        return f"has {count(size, 'character')}, and needs at least {check.value:,}"
    if check.type == "max_length" and size > check.value:
        return f"has {count(size, 'character')}, and may have at most {check.value:,}"
    return None


def search(check: TextCheck | RegexCheck, output: Output, budget: Budget) -> str | None:
    fold = check.ignore_case and isinstance(check, TextCheck)
    wanted = plain(check.value, ignore_case=fold)
    texts = [plain(text, ignore_case=fold) for text in _texts(output)]
    if isinstance(check, TextCheck):
        found = any(wanted in text for text in texts)
    else:
        with budget.spending(sum(map(len, texts))):
            found = any(budget.finds(wanted, text, ignore_case=check.ignore_case) for text in texts)
    if check.type.startswith("not_"):
        # The setting itself may be the secret.
        return "holds text that is forbidden" if found else None
    verb = "contain" if check.type == "contains" else "match"
    return None if found else f"does not {verb} {code(check.value)}"


def _texts(output: Output) -> list[str]:
    """The output, and the strings in it if it is structured, where escapes could hide a match."""
    texts, pending = [output.text], [] if isinstance(output.output, str) else [output.output]
    while pending:
        value = pending.pop()
        if isinstance(value, str):
            texts.append(value)
        elif isinstance(value, dict | list):
            pending.extend(value.values() if isinstance(value, dict) else value)
    return texts


def equals_reference(check: ReferenceCheck, case: Case, output: Output) -> str | None:
    if case.reference is None:
        return None
    reference = _decoded(case.reference)
    accepted = reference if check.any_of and isinstance(reference, list) else [reference]

    def key(value: Json) -> Hashable:
        value = _decoded(value)
        # A spreadsheet cannot tell 42 from "42".
        text = value if isinstance(value, str) else None
        if isinstance(value, bool | int | float):
            text = json.dumps(value)
        if text is not None:
            return plain(text, ignore_case=check.ignore_case).strip()
        if check.ignore_case:
            value = json_or_text(json.dumps(value, ensure_ascii=False).casefold())
        return frozen(value)

    return None if key(output.output) in map(key, accepted) else "differs from the reference"


def _decoded(value: Json) -> Json:
    return json_or_text(value) if isinstance(value, str) else value


def frozen(value: Json) -> Hashable:
    """Equal where JSON values are: 1 equals 1.0 but not true, and key order does not count."""
    if isinstance(value, dict):
        return frozenset((key, frozen(item)) for key, item in value.items())
    if isinstance(value, list):
        return ("list", *map(frozen, value))
    return (isinstance(value, bool), value)
