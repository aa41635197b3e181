"""JSON on the wire. Reading is lenient: what is absent or of the wrong type reads as nothing."""

import json
import re
from collections.abc import Iterable

from gate.inputs.records import Json
from gate.text import code, redact

_ENCODER = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"))
_THINKING = re.compile(r"<(?:think|thought|reasoning)|\[THINK\]|<\|channel\|>", re.IGNORECASE)
_THOUGHT_ENDS = re.compile(r"</(?:think|thinking|thought|reasoning)>", re.IGNORECASE)


def encode(value: Json) -> bytes:
    """Keys keep their order, which is the order in which a model fills a schema."""
    return _ENCODER.encode(value).encode(errors="replace")


def decode(body: bytes) -> Json:
    try:
        return json.loads(body.decode("utf-8-sig", "replace"))
    except (ValueError, RecursionError):
        return None


def dig(value: Json, *path: str) -> Json:
    for key in path:
        if not isinstance(value, dict):
            return None
        value = value.get(key)
    return value


def text_at(value: Json, *path: str) -> str:
    found = dig(value, *path)
    # JSON can spell half a surrogate pair, which no file or database will take.
    return found.encode(errors="replace").decode() if isinstance(found, str) else ""


def list_at(value: Json, *path: str) -> list[Json]:
    found = dig(value, *path)
    return found if isinstance(found, list) else []


def count_at(value: Json, *path: str) -> int:
    found = dig(value, *path)
    return int(found) if type(found) in (int, float) and 0 < found < 1e12 else 0


def typed_text(blocks: Iterable[Json]) -> str:
    """The text blocks of a message, without its thinking."""
    return "".join(text_at(block, "text") for block in blocks if dig(block, "type") == "text")


def quoted(said: str, secrets: Iterable[str]) -> str:
    """A server's words, fit for a message. Some servers quote the model's thinking in an error."""
    said = _THINKING.split(redact(said, secrets), maxsplit=1)[0]
    return code(_THOUGHT_ENDS.split(said)[-1], 300)
