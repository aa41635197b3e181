"""Single values as people and programs write them: JSON, ids, flags and tags."""

import json
import math
import re
import unicodedata

from gate.errors import GateError
from gate.inputs.limits import MAX_DEPTH
from gate.inputs.records import Json
from gate.text import code, listing

_SURROGATE = re.compile("[\ud800-\udfff]")
_ESCAPED_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
_INVISIBLE = dict.fromkeys(map(ord, "\x00\u200b\u200e\u200f\u2060\ufeff"))
_TOO_DEEP = f"nests deeper than {MAX_DEPTH} levels. Flatten it."
YES = frozenset({"true", "yes", "y", "1", "1.0", "是", "✓", "✔", "✅"})
NO = frozenset({"false", "no", "n", "0", "0.0", "否", "✗", "✘", "❌"})


class BadValue(GateError):
    """A fault in one value. Whoever knows the file and the line adds them."""


def _object(pairs: list[tuple[str, Json]]) -> dict[str, Json]:
    made = dict(pairs)
    if len(made) < len(pairs):
        # JSON would silently keep the last, and a reviewer may have read the first.
        seen = set()
        for key, _ in pairs:
            if key in seen:
                raise BadValue(f"the key {code(key)} appears twice in one object. Keep one.")
            seen.add(key)
    return made


def _float(text: str) -> float | str:
    return number if math.isfinite(number := float(text)) else text


def _int(text: str) -> int:
    if len(text) > 1_000:
        raise BadValue("holds a number of over 1,000 digits. Put it in quotes.")
    return int(text)


# pandas and Inspect write NaN for "no value".
_decoder = json.JSONDecoder(
    object_pairs_hook=_object,
    parse_float=_float,
    parse_int=_int,
    parse_constant=lambda name: None if name == "NaN" else name,
)
_skip_space = re.compile(r"[\s\ufeff]*").match


def json_at(text: str, start: int) -> tuple[Json, int]:
    """The value that begins at `start`, and its end. Raises JSONDecodeError or BadValue."""
    try:
        value, end = _decoder.raw_decode(text, start)
    except RecursionError:
        raise BadValue(_TOO_DEEP) from None
    _check_depth(value)
    if _ESCAPED_SURROGATE.search(text, start, end):
        value = _mended(value)
    return value, end


def after_space(text: str, start: int = 0) -> int:
    return space.end() if (space := _skip_space(text, start)) else start


def parse_json(text: str) -> Json:
    value, end = json_at(text, after_space(text))
    if (end := after_space(text, end)) < len(text):
        raise json.JSONDecodeError("Extra data", text, end)
    return value


def json_or_text(text: str) -> Json:
    """The object or array that a text spells, or else the text."""
    if not text.startswith(("{", "["), after_space(text)):
        return text
    try:
        return parse_json(text)
    except (json.JSONDecodeError, BadValue):
        return text


def not_json(error: json.JSONDecodeError) -> str:
    cause = error.msg.removesuffix(" at").removesuffix(" starting")
    return f"is not valid JSON ({cause} at column {error.colno})."


def _check_depth(value: Json) -> None:
    level = [value] if isinstance(value, dict | list) else []
    for _ in range(MAX_DEPTH):
        level = [
            child
            for parent in level
            for child in (parent.values() if type(parent) is dict else parent)
            if type(child) is dict or type(child) is list
        ]
        if not level:
            return
    raise BadValue(_TOO_DEEP)


def _mended(value: Json) -> Json:
    if isinstance(value, str):
        return encodable(value)
    if isinstance(value, list):
        return [_mended(item) for item in value]
    if isinstance(value, dict):
        return {encodable(key): _mended(item) for key, item in value.items()}
    return value


def encodable(text: str) -> str:
    """Half an emoji, left by a cut at a token limit, can be neither sent nor saved."""
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


def pick(value: Json, path: str) -> Json:
    """The value at a user's dotted path, such as `choices.0.text`."""
    for step in path.split("."):
        if isinstance(value, dict) and step in value:
            value = value[step]
        elif isinstance(value, list) and _is_index(step, len(value)):
            value = value[int(step)]
        else:
            keys = f" Beside it: {listing(value)}." if isinstance(value, dict) and value else ""
            raise BadValue(f"has no {code(step)}, which {code(path)} asks for.{keys}")
    return value


def _is_index(step: str, length: int) -> bool:
    return step.removeprefix("-").isdecimal() and -length <= int(step) < length


def is_blank(value: Json) -> bool:
    return value is None or (isinstance(value, str) and (not value or value.isspace()))


def as_name(value: Json, column: str) -> str:
    """An id, tag or other name, however a spreadsheet or a keyboard spelt it. May be empty."""
    if value is None:
        return ""
    if isinstance(value, bool | list | dict):
        raise BadValue(f"`{column}` is {code(json.dumps(value))}. Use text or a number.")
    name = str(value)
    if not (name.isascii() and name.isprintable()):
        name = unicodedata.normalize("NFC", name).translate(_INVISIBLE).replace("\xa0", " ")
    return name.strip()


def as_id(value: Json, column: str) -> str:
    """Spreadsheets and pandas turn 7 into 7.0."""
    name = as_name(value, column)
    return name[:-2] if name.endswith(".0") and name[:-2].isdecimal() else name


def as_word(value: Json) -> str:
    """A header or a word from a fixed list, without the differences that nobody means."""
    text = unicodedata.normalize("NFKC", "" if value is None else str(value)).translate(_INVISIBLE)
    return re.sub(r"(?<=\w)[\s-]+(?=\w)", "_", text.replace("\ufe0f", "").strip().casefold())


def as_flag(value: Json, column: str) -> bool:
    if value is None or isinstance(value, bool):
        return bool(value)
    word = as_word(value)
    if word in YES or word in ("x", column):
        return True
    if word in NO or not word:
        return False
    raise BadValue(f"`{column}` is {code(value)}. Use `true` or `false`, or leave it empty.")


def as_tags(value: Json) -> tuple[str, ...]:
    if value is None:
        return ()
    if isinstance(value, str) and isinstance(value := json_or_text(value), str):
        # pandas saves a list as ['a', 'b'].
        value = [tag.strip().strip("'\"") for tag in re.split("[,;|\n，；、]", value.strip(" []"))]
    names = (as_name(tag, "tags") for tag in (value if isinstance(value, list) else [value]))
    return tuple(dict.fromkeys(name for name in names if name))
