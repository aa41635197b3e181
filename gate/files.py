"""Reading and writing files."""

import io
import os
import secrets
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from gate.errors import InputError


@dataclass(frozen=True)
class Source:
    """A user's file, on disk or in a commit. `name` is for messages and gives the format."""

    name: str
    open: Callable[[], BinaryIO]

    @classmethod
    def of(cls, path: Path, name: str | None = None) -> "Source":
        def open_file() -> BinaryIO:
            try:
                return path.open("rb")
            except OSError as error:
                problem = f"cannot be read ({error.strerror}). Check the path."
                raise InputError(name or path, problem) from error

        return cls(name or str(path), open_file)

    @classmethod
    def holding(cls, name: str, content: bytes) -> "Source":
        return cls(name, lambda: io.BytesIO(content))


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Write `path` whole or not at all, so that a kill or a full disk leaves the old content."""
    draft = path.with_name(f".{path.name}.{secrets.token_hex(4)}.tmp")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with draft.open("xb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        problem = f"cannot be written ({error.strerror}). Check its folder and the free space."
        raise InputError(path, problem) from error


def write_text(path: Path, text: str | Iterable[str]) -> None:
    """Pieces are written as they come, so that a file's size costs no memory."""
    pieces = [text] if isinstance(text, str) else text
    with replacing(path) as file:
        # UTF-8 cannot hold half a surrogate pair. Its backslash form is also its JSON escape.
        file.writelines(piece.encode(errors="backslashreplace") for piece in pieces)
