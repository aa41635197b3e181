"""Content digests. Stored files hold them, so the recipe is part of the file formats."""

import hashlib
import json

_encode = json.JSONEncoder(sort_keys=True, separators=(",", ":")).encode


def digest(*parts: object) -> str:
    """SHA-256 of JSON values, in hex. Key order and line ends do not count."""
    return hashlib.sha256(_encode(_unix_line_ends(parts)).encode()).hexdigest()


def _unix_line_ends(value: object) -> object:
    if isinstance(value, str):
        return value.replace("\r\n", "\n").replace("\r", "\n") if "\r" in value else value
    if isinstance(value, list | tuple):
        return [_unix_line_ends(item) for item in value]
    if isinstance(value, dict):
        return {key: _unix_line_ends(item) for key, item in value.items()}
    return value
