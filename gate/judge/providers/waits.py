"""How long a server asks us to wait, in seconds."""

import re
from collections.abc import Mapping
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

_NUMBER = r"\d{1,15}(?:\.\d{1,15})?"
_PART = re.compile(rf"({_NUMBER})(ms|s|m|h|d|$)")
_DURATION = re.compile(rf"(?:{_PART.pattern}){{1,5}}")
_SECONDS = {"ms": 0.001, "": 1, "s": 1, "m": 60, "h": 3600, "d": 86400}

_QUOTAS = (
    *(
        (f"x-ratelimit-remaining-{name}", f"x-ratelimit-reset-{name}")
        for name in ("requests", "tokens")
    ),
    *(
        (f"anthropic-ratelimit-{name}-remaining", f"anthropic-ratelimit-{name}-reset")
        for name in ("requests", "tokens", "input-tokens", "output-tokens")
    ),
)


def duration(text: str) -> float | None:
    """`1.5`, `250ms` or `6m0s`."""
    if not _DURATION.fullmatch(text := text.strip()):
        return None
    return sum(float(number) * _SECONDS[unit] for number, unit in _PART.findall(text))


def wait_hint(headers: Mapping[str, str]) -> float | None:
    if (milliseconds := duration(headers.get("retry-after-ms", ""))) is not None:
        return milliseconds / 1000
    return _until(headers.get("retry-after", ""), headers)


def quota_pause(headers: Mapping[str, str]) -> float:
    """The time until every exhausted quota is back. Zero while something remains of each."""
    resets = (headers.get(reset, "") for left, reset in _QUOTAS if headers.get(left) == "0")
    return max((_until(reset, headers) or 0 for reset in resets), default=0)


def _until(text: str, headers: Mapping[str, str]) -> float | None:
    if (seconds := duration(text)) is not None:
        return seconds
    if (then := _moment(text)) is None:
        return None
    # By the server's clock where it shows it: ours may be off.
    now = _moment(headers.get("date", "")) or datetime.now(UTC)
    return max((then - now).total_seconds(), 0)


def _moment(text: str) -> datetime | None:
    """An RFC 3339 time or an HTTP date."""
    read = datetime.fromisoformat if text[:4].isdigit() else parsedate_to_datetime
    try:
        moment = read(text)
    except (ValueError, OverflowError):
        return None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
