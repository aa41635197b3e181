"""Joining the user's `params` with the fields that the gate sends."""

import re
from collections.abc import Iterable, Iterator, Mapping

from gate.errors import GateError
from gate.inputs.records import Json
from gate.text import code

_COMMON_WORDS = {"type", "mode", "enabled", "only", "order", "provider"}


def merge(fields: Mapping[str, Json], params: Mapping[str, Json]) -> dict[str, Json]:
    """Mappings merge key by key, the user's values win, and a null leaves its field out."""
    merged = dict(fields)
    for name, value in params.items():
        if value is None:
            merged.pop(name, None)
        elif isinstance(value, dict):
            ours = merged.get(name)
            merged[name] = merge(ours if isinstance(ours, dict) else {}, value)
        else:
            merged[name] = value
    return merged


def refuse_reserved(params: Mapping[str, Json], reserved: Iterable[str]) -> None:
    """`reserved` holds dotted paths, which a param may replace neither itself nor by a parent."""
    for path in reserved:
        value: Json = params
        walked = "params"
        for name in path.split("."):
            if not isinstance(value, dict):
                raise GateError(f"{code(walked)} must be a mapping. Indent its settings under it.")
            if name not in value:
                break
            value, walked = value[name], f"{walked}.{name}"
        else:
            raise GateError(f"{code(walked)} would change what the gate asks for. Remove it.")


def refuse_misplaced(params: Mapping[str, Json], section: str) -> None:
    """For an API that keeps sampling settings in a section, and may ignore them elsewhere."""
    sampling = {"temperature", "topp", "topk", "seed", "stop", "maxtokens", "maxoutputtokens"}
    sampling |= {"maxcompletiontokens", "numctx", "numpredict"}
    for name in params:
        if _plain(name) in sampling:
            raise GateError(
                f"This provider does not read {code(f'params.{name}')}. "
                f"Move it under `params.{section}`, in the provider's own spelling."
            )


def named_param(params: Mapping[str, Json], complaint: str) -> str | None:
    """The path of the first param that a server's complaint names, in snake case or camel case."""
    paths = dict(_paths(params, "params"))
    words = re.findall(r"[a-z0-9]+", _plain(complaint))
    named = [paths[word] for word in words if word in paths and word not in _COMMON_WORDS]
    if not named:
        return None
    # `thinking.budget_tokens` blames the child, though it names the parent first.
    return next((path for path in named if path.startswith(f"{named[0]}.")), named[0])


def _paths(params: Mapping[str, Json], parent: str) -> Iterator[tuple[str, str]]:
    for name, value in params.items():
        if isinstance(value, dict):
            yield from _paths(value, f"{parent}.{name}")
        if value is not None:
            yield _plain(name), f"{parent}.{name}"


def _plain(name: str) -> str:
    return name.lower().replace("_", "")
