"""`--map column=field`: which of a file's columns fill which of ours."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from fnmatch import fnmatchcase

from gate.errors import GateError
from gate.inputs.readers import CASES, OUTPUTS
from gate.inputs.records import Json
from gate.inputs.values import BadValue, as_tags, as_word, is_blank, pick
from gate.text import code, listing

FIELDS = (*dict.fromkeys(CASES.known + OUTPUTS.known), "extra")


@dataclass
class Mapping:
    pairs: list[tuple[str, str]]  # a column or a pattern, and a field
    _used: set[str] = field(default_factory=set)
    _seen: dict[str, None] = field(default_factory=dict)

    @classmethod
    def parse(cls, options: Iterable[str]) -> "Mapping":
        pairs = []
        for option in options:
            column, _, target = option.rpartition("=")
            if not column.strip() or as_word(target) not in FIELDS:
                raise GateError(
                    f"{code('--map ' + option)} must be your column, `=`, and one of "
                    f"{listing(FIELDS, len(FIELDS))}."
                )
            pairs.append((column.strip(), as_word(target)))
        return cls(pairs)

    def split(self, values: dict[str, Json]) -> tuple[dict[str, dict[str, Json]], dict[str, Json]]:
        """The mapped columns by field, and the columns that are left."""
        mapped: dict[str, dict[str, Json]] = {}
        self._seen.update(dict.fromkeys(values))
        for column, target in self.pairs:
            if found := _find(values, column):
                self._used.add(column)
                mapped.setdefault(target, {}).update(found)
        taken = {name for columns in mapped.values() for name in columns}
        return mapped, {name: value for name, value in values.items() if name not in taken}

    def join(self, target: str, columns: dict[str, Json]) -> Json:
        """One field's value. Its shape follows from the options, so that every row has the same."""
        given = [column for column, each in self.pairs if each == target]
        if len(columns) == 1 and len(given) <= 1 and "*" not in "".join(given):
            return next(iter(columns.values()))
        filled = {name: value for name, value in columns.items() if not is_blank(value)}
        if target == "tags":
            return [tag for value in filled.values() for tag in as_tags(value)]
        if target in ("id", "group", "model"):
            return "/".join(map(str, filled.values()))
        if target == "reference":
            return list(filled.values()) or None
        if target in ("input", "context", "output"):
            return filled or None
        raise BadValue(f"{listing(columns)} cannot all be `{target}`. Map one of them.")

    def check_used(self) -> None:
        for column, _ in self.pairs:
            if column not in self._used:
                found = listing(self._seen, 20) or "none"
                raise BadValue(f"has no column {code(column)} to map. It has {found}.")


def _find(values: dict[str, Json], column: str) -> dict[str, Json]:
    word = as_word(column)
    found = {
        name: value
        for name, value in values.items()
        if as_word(name) == word or ("*" in word and fnmatchcase(as_word(name), word))
    }
    if found or "." not in column:
        return found
    try:
        return {column: pick(values, column)}
    except BadValue:
        return {}
