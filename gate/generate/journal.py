"""The outputs of an unfinished run, kept so that it can resume."""

import fcntl
import json
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from gate.errors import GateError
from gate.inputs.readers import parse_output
from gate.inputs.records import Output
from gate.inputs.tables import Row
from gate.inputs.writers import json_line, output_row

MAX_AGE_SECONDS = 24 * 3600  # what a system calls may change, too, and no file shows that


class Journal:
    """A header, then one line an output. A finished run leaves it empty."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self.outputs: dict[str, Output] = {}

    def begin(self, state: Mapping[str, str], refusal: str | None) -> str | None:
        """Resume if `state` is the interrupted run's. Returns why one was dropped, if it was."""
        self._file.seek(0)
        header = self._file.readline()
        if interrupted := bool(self._file.read(1)):
            refusal = _difference(header, state) or refusal
        if interrupted and not refusal:
            self._load(len(header))
            return None
        self.clear()
        self._write(json_line({"started": time.time(), "state": dict(state)}))
        return refusal if interrupted else None

    def add(self, id: str, output: Output) -> None:
        self._write(json_line(output_row(id, output)))
        self.outputs[id] = output

    def clear(self) -> None:
        self._file.truncate(0)

    def _write(self, line: bytes) -> None:
        self._file.write(line)
        self._file.flush()

    def _load(self, end: int) -> None:
        self._file.seek(end)
        # A kill can leave half a line. Whatever cannot be read is run again.
        for line in self._file:
            try:
                row = json.loads(line[: line.index(b"\n")])
                self.outputs[row["id"]] = parse_output(Row(0, row))
            except (ValueError, LookupError, TypeError, GateError):
                break
            end += len(line)
        self._file.truncate(end)


def _difference(header: bytes, state: Mapping[str, str]) -> str | None:
    try:
        before = json.loads(header)
        changed = [part for part in state if before["state"][part] != state[part]]
        fresh = 0 <= time.time() - before["started"] <= MAX_AGE_SECONDS
    except (ValueError, LookupError, TypeError):
        return "its record cannot be read"
    if changed:
        return f"{' and '.join(changed)} changed"
    return None if fresh else "it is over a day old"


@contextmanager
def open_journal(path: Path, target: Path) -> Iterator[Journal]:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.with_name(".gitignore").write_text("*\n")
    with path.open("a+b") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise GateError(f"Another `gate generate` is writing {target}. Wait for it.") from None
        yield Journal(file)
