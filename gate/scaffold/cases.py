"""A team's cases file, or a tiny suite to start from."""

import os
import re
from pathlib import Path

from gate.inputs.tables import FORMATS, suffix_of

_DEPTH = 4
_NAME = re.compile(r"(.*[-_. ])?(test)?cases|(evals?|golden)([-_ ]?set)?", re.IGNORECASE)
_FOREIGN = re.compile(r"\..*|node_modules|site-packages|venv|vendor|build|dist|gate-out")

# The question, the passage that settles it, the required points, and an answer.
_STARTER = {
    "returns": (
        "How long do I have to return something?",
        "Unused items can be returned within 30 days of delivery.",
        ["Returns are accepted within 30 days", "The item must be unused"],
        "We accept returns within 30 days of delivery, if the item is unused.",
    ),
    "delivery": (
        "Is delivery free?",
        "Delivery costs $5, and is free on orders over $50.",
        ["Free on orders over $50"],
        "It is free on orders over $50, and $5 otherwise.",
    ),
    "gift-cards": (
        "When does my gift card run out?",
        "Gift cards have no expiry date.",
        ["Gift cards do not expire"],
        "Our gift cards never expire.",
    ),
}
STARTER_CASES = [
    {"id": id, "input": question, "context": passage, "reference": points}
    for id, (question, passage, points, _) in _STARTER.items()
]
STARTER_BASELINE = [{"id": id, "output": answer} for id, (*_, answer) in _STARTER.items()]
# One output differs, so that the first run shows a comparison.
STARTER_CANDIDATE = [
    *STARTER_BASELINE[:-1],
    {"id": "gift-cards", "output": "Gift cards do not expire, so use it whenever you like."},
]


def find_cases(folder: Path) -> list[Path]:
    """Tables below `folder` that are named as cases usually are."""
    found: list[Path] = []
    for top, folders, files in os.walk(folder):
        deep = len(Path(top).relative_to(folder).parts) >= _DEPTH
        folders[:] = [] if deep else [name for name in folders if not _FOREIGN.fullmatch(name)]
        found += (
            Path(top, name)
            for name in files
            if suffix_of(name) in FORMATS and _NAME.fullmatch(Path(name).stem)
        )
    return sorted(found)


def table_beside(cases: Path, stem: str) -> Path:
    """The table of that name which the team already has, or where a new one goes."""
    tables = (cases.with_name(f"{stem}.{ending}") for ending in FORMATS)
    return next((path for path in tables if path.is_file()), cases.with_name(f"{stem}.jsonl"))
