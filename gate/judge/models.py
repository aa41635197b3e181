"""Telling from their names whether two models are one, or of one family."""

import re
from functools import lru_cache
from typing import NamedTuple

# A router's or a tool's `vendor/` and `vendor:`, then a cloud's `region.vendor.`
_PREFIX = re.compile(r"^(.*/)?([a-z_-]+:(?=[a-z]+[\d.-]))?")
_TOOL = re.compile(r"^[a-z_-]+:(chat|messages|responses|converse):")
_CLOUD = re.compile(r"^(?:[a-z-]+\.)*?(?:([a-z]+|ai21)\.)(?=[a-z][^.]*(\.\d[^.]*)*$)")
_PACKAGING = re.compile(
    r"\+script\.\w+$|\.gguf$|[-:@]latest$|:(free|nitro|floor|online|exacto)$|-v\d:\d+(:\w+)?$"
    r"|[-:._](i?q\d(_\w+)?|b?fp?(8|16|32)|gguf|awq|gptq)\b"
)
_SNAPSHOT = re.compile(r"[-@_](20\d\d-?\d\d-?\d\d|\d\d-20\d\d|[012]\d{3}|00\d)$")
_FILLER = {"instruct", "it", "meta"}

_FAMILIES = {
    "gpt": "gpt chatgpt codex",
    "claude": "claude sonnet opus haiku fable mythos",
    "gemini": "gemini gemma",
    "llama": "llama codellama",
    "mistral": "mistral mixtral ministral magistral codestral devstral pixtral",
    "qwen": "qwen qwq",
    "deepseek": "deepseek",
    "grok": "grok",
    "kimi": "kimi moonshot",
    "glm": "glm chatglm",
    "nova": "nova",
    "command": "command",
}
_FAMILY_OF = {word: family for family, words in _FAMILIES.items() for word in words.split()}


class _Name(NamedTuple):
    # Apart, because `claude-4.5-haiku` and `claude-haiku-4-5` are one model.
    words: tuple[str, ...]
    numbers: tuple[str, ...]
    snapshot: str
    family: str


def same_model(a: str, b: str) -> bool:
    """An alias matches each of its dated snapshots. Two different snapshots are two models."""
    one, other = _read(a), _read(b)
    if not (one.words or one.numbers) or (one.words, one.numbers) != (other.words, other.numbers):
        return False
    return one.snapshot == other.snapshot or not one.snapshot or not other.snapshot


def same_family(a: str, b: str) -> bool:
    family = _read(a).family
    return same_model(a, b) or (bool(family) and family == _read(b).family)


@lru_cache(maxsize=256)
def _read(name: str) -> _Name:
    name = _TOOL.sub("", name.strip().lower()[:300])
    name = _PACKAGING.sub("", _PREFIX.sub("", name))
    # In `deepseek.r1` the vendor is part of the name; in `anthropic.claude` it is not.
    if cloud := _CLOUD.match(name):
        vendor, name = cloud[1], name[cloud.end() :].removesuffix("-v1")
        if vendor in _FAMILY_OF and not any(word in name for word in _FAMILY_OF):
            name = f"{vendor}-{name}"
    snapshot = ""
    if dated := _SNAPSHOT.search(name):
        name, snapshot = name[: dated.start()], dated[1].replace("-", "")
    words = tuple(word for word in re.findall(r"[^\W\d_]+", name) if word not in _FILLER)
    return _Name(words, tuple(re.findall(r"\d+", name)), snapshot, _family(name, words))


def _family(name: str, words: tuple[str, ...]) -> str:
    if re.match(r"o\d\b", name):
        return "gpt"
    known = next((_FAMILY_OF[word] for word in words if word in _FAMILY_OF), None)
    # Otherwise a word and a version, as in `phi-4`. `my-bot` and `my-judge` share nothing.
    versioned = re.match(r"([a-z]+)[-_]?v?\d", name)
    return known or (versioned[1] if versioned else "")
