"""Matching a table's columns to the ones that a reader knows."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass

from gate.inputs.limits import MAX_COLUMNS
from gate.inputs.values import BadValue, as_word
from gate.text import code, listing

_OWN_WORDS = frozenset({"mode", "preference", "rule", "date", "vote", "base"})
_OTHER_NAMES = {"criteria": "criterion", "groupid": "group", "tracea": "atrace", "traceb": "btrace"}


@dataclass(frozen=True)
class Columns:
    """What a reader looks for. Names are in lower case, with `_` for a space."""

    required: tuple[str, ...] = ()
    optional: tuple[str, ...] = ()
    refuse_near_misses: bool = True

    @property
    def known(self) -> tuple[str, ...]:
        return self.required + self.optional

    def score(self, cells: Iterable[str]) -> int:
        """How much a row looks like the header. Capped, so that no later row outdoes a good one."""
        found = {as_word(cell) for cell in cells if len(cell) < 200}.intersection(self.known)
        return 3 if self.required and found.issuperset(self.required) else min(len(found), 2)

    def match(self, header: Collection[str]) -> list[str]:
        """The header with the known columns in their own spelling."""
        if len(header) > MAX_COLUMNS:
            raise BadValue(f"has over {MAX_COLUMNS:,} columns. Remove those that are not needed.")
        names: dict[str, None] = {}
        for given in header:
            name = word if (word := as_word(given)) in self.known else given.strip()
            if name in names:
                raise BadValue(f"the column {code(name)} appears twice. Keep one.")
            names[name] = None
        for name in names if self.refuse_near_misses else ():
            for meant in self.shadowed_by(name):
                if meant not in names:
                    raise BadValue(
                        f"unknown column {code(name)}. Did you mean `{meant}`? Rename it: to "
                        f"`{meant}`, or to something less like it if it is a column of your own."
                    )
        for name in self.required:
            if name not in names:
                raise BadValue(
                    f"has no `{name}` column, only {listing(names, 8) or 'an empty row'}. "
                    f"The table needs {listing(self.required)}."
                    + " `gate import` gives cases their ids."
                    * (name == "id")
                )
        return list(names)

    def shadowed_by(self, name: str) -> list[str]:
        """The known columns that `name` is a near miss of."""
        word = as_word(name)
        if word in self.known or word in _OWN_WORDS:
            return []
        word = "".join(filter(str.isalpha, word.removeprefix("is_"))) + _digits(word)
        return [known for known in self.known if _near(word, known.replace("_", ""))]


def _digits(word: str) -> str:
    # Doubled, so that `input2` is not one slip away from `input`.
    return 2 * "".join(filter(str.isdigit, word))


def _near(word: str, known: str) -> bool:
    """One slip apart: a letter added, dropped, changed or swapped."""
    if word == known or _OTHER_NAMES.get(word) == known:
        return True
    if len(known) < 4 or abs(len(word) - len(known)) > 1:
        return False
    same = next((i for i, (x, y) in enumerate(zip(word, known, strict=False)) if x != y), None)
    if same is None:
        return True
    word, known = word[same:], known[same:]
    swapped = word[1::-1] + word[2:]
    return known in (word[1:], swapped) or known[1:] in (word, word[1:])
