"""Making other people's text safe to show.

Messages are plain text in which `backticks` mark code. Whatever a user or a model wrote goes into
a message through `code`, and each renderer escapes the rest for its own format.
"""

import difflib
import math
import re
from collections.abc import Iterable, Mapping

# Control and bidirectional characters, and those that UTF-8 or XML cannot hold.
_UNSAFE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069"
    "\ud800-\udfff\ufffe\uffff]"
)
_SECRET_NAME = re.compile(r"(KEY|TOKEN|SECRET|PASSWORD|CREDENTIALS?)(_|$)", re.IGNORECASE)
_SECRET_LENGTH = 16  # a shorter value, such as `password`, may be a word in an honest output


def printable(text: str) -> str:
    """Keep tabs and line feeds; drop whatever could steer a terminal or reorder a line."""
    return _UNSAFE.sub("", text)


def shorten(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"


def one_line(text: str, limit: int = 200) -> str:
    return shorten(printable(" ".join(text[: limit * 4].split())), limit)


def code(value: object, limit: int = 120) -> str:
    """A value as a code span that it cannot close."""
    return "`" + (one_line(str(value), limit).replace("`", "'") or " ") + "`"


def listing(values: Iterable[object], most: int = 5) -> str:
    """The first few values as code spans, and how many more there are."""
    everything = list(values)
    shown = ", ".join(code(value) for value in everything[:most])
    return shown if len(everything) <= most else f"{shown} and {len(everything) - most} more"


def nearest(given: str, known: Iterable[str]) -> str:
    """The fix for a name that is not known."""
    names = sorted(known)
    if near := difflib.get_close_matches(given.lower(), names, n=1):
        return f"Did you mean {code(near[0])}?"
    return f"Use one of {listing(names, 30)}." if names else "There are none, so remove it."


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}" if number == 1 else f"{number:,} {noun}s"


def percent(rate: float | None, limit: float = 0) -> str:
    """Whole percents, with decimals where rounding would read as none, all or `limit`."""
    if rate is None:
        return "n/a"
    marks = [mark for mark in (0, 1, limit) if mark != rate]
    places = next((n for n in range(3) if all(f"{rate:.{n}%}" != f"{m:.{n}%}" for m in marks)), 3)
    return f"{rate:.{places}%}"


def share(limit: float) -> str:
    """A threshold, exactly as it was set."""
    return f"{100 * limit:g}%"


def span(interval: tuple[float, float]) -> str:
    """Rounded outward, so that it never seems to clear a bar that it misses."""
    low, high = interval
    return f"{math.floor(round(100 * low, 6))}–{math.ceil(round(100 * high, 6))}%"


def log_safe(text: str) -> str:
    """Text that a CI runner cannot read as a workflow command, wherever it lands in a line."""
    text = printable(text).replace("##[", "## [")
    return re.sub(r"(?m)^([^\S\n]*):(?=:)", r"\1: ", text)


def secrets_in(environ: Mapping[str, str]) -> list[str]:
    """What to redact from a child process, which can read and print the whole environment."""
    named = (value for name, value in environ.items() if _SECRET_NAME.search(name))
    return [value for value in named if len(value) >= _SECRET_LENGTH and not value.startswith("/")]


def redact(text: str, secrets: Iterable[str]) -> str:
    for secret in secrets:
        # Local servers take placeholder keys such as "x", which would blank ordinary words.
        if len(secret) >= 8:
            text = text.replace(secret, "[redacted]")
    return text
