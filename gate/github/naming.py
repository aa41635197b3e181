"""The gate's name, even from a config that does not load: it is what finds the old comment."""

import re
from contextlib import suppress
from pathlib import PurePosixPath

from gate.contract.documents import MAX_BYTES, read_yaml
from gate.contract.tree import Tree
from gate.errors import GateError
from gate.files import Source
from gate.text import one_line


def gate_name(config: str, *trees: Tree) -> str:
    """The name in the first tree that gives one, else the config's own."""
    for tree in trees:
        with suppress(GateError):
            if (source := tree.file(config)) and (name := _name_in(source)):
                return one_line(name, 64)
    return PurePosixPath(config).stem


def _name_in(source: Source) -> str:
    with suppress(GateError):
        _, content = read_yaml(source)
        if isinstance(content, dict) and isinstance(name := content.get("name"), str | int):
            return str(name)
    with source.open() as file:
        text = file.read(MAX_BYTES).decode("utf-8-sig", "replace")
    found = re.search(r"""(?m)^["']?name["']?[ \t]*:[ \t]*["']?(\w[\w .-]*)""", text)
    return found[1] if found else ""
