"""Writing a report piece by piece, so that its size costs no memory."""

from collections.abc import Iterable
from pathlib import Path

from gate.files import replacing


def write_pieces(path: Path, pieces: Iterable[str]) -> None:
    with replacing(path) as file:
        # UTF-8 cannot hold half a surrogate pair. Its backslash form is also its JSON escape.
        file.writelines(piece.encode(errors="backslashreplace") for piece in pieces)
