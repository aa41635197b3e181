"""A table of messages, which each format draws in its own way."""

from collections.abc import Sequence
from typing import NamedTuple


class Table(NamedTuple):
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]


def facts(title: str, values: dict[str, str | None]) -> Table:
    """Named values, less those that do not apply."""
    return Table(title, ("", ""), [(name, value) for name, value in values.items() if value])


def aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    """Lines for a terminal: a name on the left, then figures that end under their headings."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [
        "  ".join([name.ljust(widths[0]), *map(str.rjust, figures, widths[1:])])
        for name, *figures in rows
    ]
