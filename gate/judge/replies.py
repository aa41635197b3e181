"""Reading verdicts from the judge's text: the one possible reading, or an error."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gate.contract.rubric import WINNER
from gate.inputs.records import Json
from gate.judge.call import CallFailed
from gate.judge.schema import choices
from gate.text import printable, shorten

PARSER_VERSION = 1  # part of every identity: raise it with any change to what a reply means
MAX_REPLY = 1_000_000
MAX_OBJECTS = 200
MAX_EXPLANATION = 1000

# Only at the start: a tag further in may be a quotation from an output.
_THINKING = re.compile(r"\s*<(think|thinking|thought|reasoning)>", re.IGNORECASE)
_OBJECT_START = re.compile(r'\{\s*"')
_VERDICT_KEY = re.compile(rf"""["']({WINNER}|verdict)["']\s*:""", re.IGNORECASE)


class Reading(NamedTuple):
    verdicts: dict[str, str]
    explanations: dict[str, str]


def read_reply(text: str, criteria: Sequence[str], pair: bool) -> Reading:
    """Errors never quote the text, which may hold the model's thinking."""
    if len(text) > MAX_REPLY:
        raise _unreadable(f"is over {MAX_REPLY:,} characters")
    answer = _without_thinking(text)
    readings = [_read(found, criteria, pair) for found in _verdict_objects(answer)]
    # Some chat templates open the thinking themselves, and a draft in there is no verdict.
    _, closed, after = answer.rpartition("</think>")
    if not readings or (closed and not answer.lstrip().startswith("{") and "{" not in after):
        raise _unreadable("holds no verdict in JSON")
    if any(reading.verdicts != readings[-1].verdicts for reading in readings):
        raise _unreadable("holds two different verdicts")
    return readings[-1]


def _without_thinking(text: str) -> str:
    position = 0
    while opened := _THINKING.match(text, position):
        closed = re.compile(f"</{opened[1]}>", re.IGNORECASE).search(text, opened.end())
        if not closed:
            raise _unreadable("ends inside its thinking")
        position = closed.end()
    return text[position:]


def _verdict_objects(text: str) -> Iterator[dict[str, Json]]:
    position = end = 0
    for _ in range(MAX_OBJECTS):
        start = _OBJECT_START.search(text, position)
        # A verdict outside any whole object means that the judge's own JSON is broken, and the
        # object that does parse may be one that it quoted.
        if _VERDICT_KEY.search(text, end, start.start() if start else len(text)):
            raise _unreadable("holds a verdict in broken JSON")
        if not start:
            return
        try:
            found, end = _DECODER.raw_decode(text, start.start())
        except (ValueError, RecursionError):
            end, position = start.start(), start.start() + 1
            continue
        position = end
        if _VERDICT_KEY.search(text, start.start(), end):
            yield found
    raise _unreadable(f"holds over {MAX_OBJECTS} JSON objects")


def _read(found: dict[str, Json], criteria: Sequence[str], pair: bool) -> Reading:
    allowed = {choice.lower(): choice for choice in choices(pair)}
    reading = Reading({}, {})
    for name in (*criteria, WINNER) if pair else criteria:
        entry, key = (found, WINNER) if name == WINNER else (found.get(name), "verdict")
        verdict = entry.get(key) if isinstance(entry, dict) else None
        if not isinstance(verdict, str) or verdict.strip().lower() not in allowed:
            raise _unreadable(f"has no valid verdict for `{name}`")
        explanation = entry.get("explanation") if isinstance(entry, dict) else None
        reading.verdicts[name] = allowed[verdict.strip().lower()]
        reading.explanations[name] = (
            printable(shorten(explanation, MAX_EXPLANATION)) if isinstance(explanation, str) else ""
        )
    return reading


def _without_repeats(pairs: list[tuple[str, Json]]) -> dict[str, Json]:
    found: dict[str, Json] = {}
    for key, value in pairs:
        if found.setdefault(key, value) != value and key != "explanation":
            raise _unreadable("gives one field two values")
    return found


def _unreadable(problem: str) -> CallFailed:
    return CallFailed("unreadable", f"the reply {problem}", retry=True)


_DECODER = json.JSONDecoder(strict=False, object_pairs_hook=_without_repeats)
