"""A bound on the processor time that one check may take, over a whole run."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import regex

RESERVE_SECONDS = 2.0
# What each output adds: far more than a sound pattern or schema needs.
SECONDS_PER_OUTPUT = 0.002
SECONDS_PER_CHARACTER = 0.000_01


class Budget:
    """A timeout for each output alone would let thousands of slow ones add up to a hang."""

    def __init__(self) -> None:
        self._reserve = RESERVE_SECONDS
        self._deadline = 0.0

    @contextmanager
    def spending(self, characters: int) -> Iterator[None]:
        allowed = self._reserve + SECONDS_PER_OUTPUT + characters * SECONDS_PER_CHARACTER
        self._deadline = time.thread_time() + allowed
        try:
            yield
        finally:
            self._reserve = min(self._deadline - time.thread_time(), RESERVE_SECONDS)

    def left(self) -> float:
        """Seconds. Raises TimeoutError when there are none."""
        if (seconds := self._deadline - time.thread_time()) <= 0:
            raise TimeoutError
        return seconds

    def finds(self, pattern: str, text: str, *, ignore_case: bool = False) -> bool:
        return _compiled(pattern, ignore_case).search(text, timeout=self.left()) is not None


@cache
def _compiled(pattern: str, ignore_case: bool) -> "regex.Pattern[str]":
    import regex

    return regex.compile(pattern, regex.IGNORECASE if ignore_case else 0)
