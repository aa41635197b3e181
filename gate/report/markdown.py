"""Markdown in which other people's text stays text, both rendered and to bots that read it raw."""

import re
from collections.abc import Iterable, Sequence

from gate.report.table import Table
from gate.text import log_safe, one_line, printable, shorten

CODE_SPAN = re.compile(r"`([^`\n]+)`")

_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", "`": "&#96;"}
# An underscore inside a word is plain, so the names of settings stay searchable.
_PUNCTUATION = re.compile(r"[&<>`\\*\[\]~$]|(?<![^\W_])_|_(?![^\W_])")
# What GitHub turns into a mention, a reference, a link or an emoji, whatever the backslashes.
_AUTOMATIC = re.compile(r"@|(?<!&)#|(?i:GH-(?=\d)|www(?=\.))|:(?=//|(?:[a-z]|\\?_)+:)")
_OPENS_BLOCK = re.compile(r"^(?:\d+(?=[.)](?: |$))|(?=[-+=/:]))")
# Code shows entities as they are, so there the break is an invisible character.
_READ_RAW = re.compile(r"@(?=\w)|<(?=!--)|\\(?=\|)|^[^\S\n]*(?=/)", re.MULTILINE)


def _prose(text: str) -> str:
    text = _PUNCTUATION.sub(lambda found: _ENTITIES.get(found[0], "\\" + found[0]), text)
    return _AUTOMATIC.sub(r"\g<0>&#8203;", text)


def _inert(code: str) -> str:
    return _READ_RAW.sub("\\g<0>\u200b", log_safe(code))


def inline(message: str, limit: int = 1000) -> str:
    """A message on one line, with its code spans kept."""
    parts = CODE_SPAN.split(one_line(message, limit).strip())
    text = "".join(
        _inert(f"`{part}`") if index % 2 else _prose(part) for index, part in enumerate(parts)
    )
    return _OPENS_BLOCK.sub(r"\g<0>\\", text)


def fenced(text: str, limit: int, lines: int = 12) -> str:
    """The start of a text, in a fence that it cannot close."""
    kept = printable(shorten(text, limit)).split("\n")
    body = _inert("\n".join(kept if len(kept) <= lines else [*kept[:lines], "…"]))
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", body)), default=0))
    return f"{fence}text\n{body}\n{fence}"


def row(cells: Iterable[str]) -> str:
    """A table row of cells that are Markdown already."""
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


def grid(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join([row(header), "|" + "---|" * len(header), *map(row, rows)])


def table(content: Table, most: int = 20) -> str:
    """A titled table of the first rows; nothing if it has none."""
    if not content.rows:
        return ""
    rows = [[inline(cell, 300) for cell in cells] for cells in content.rows[:most]]
    return blocks(
        content.title and f"**{inline(content.title)}**",
        grid([inline(cell) for cell in content.header], rows),
        more(len(content.rows) - most),
    )


def bullets(title: str, messages: Sequence[str], most: int = 10) -> str:
    if not messages:
        return ""
    items = "\n".join(f"- {inline(message)}" for message in messages[:most])
    return blocks(title and f"**{title}**", items, more(len(messages) - most))


def more(left_out: int) -> str:
    return f"… and {left_out:,} more." if left_out > 0 else ""


def folded(title: str, *parts: str) -> str:
    """`title` is HTML, so it is always our own text."""
    body = blocks(*parts)
    return body and f"<details><summary>{title}</summary>\n\n{body}\n\n</details>"


def blocks(*parts: str) -> str:
    return "\n\n".join(part for part in parts if part)
