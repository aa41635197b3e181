"""How much input the readers take. docs/files.md states the same figures."""

from collections.abc import Iterable
from typing import BinaryIO
from zipfile import ZipInfo

from gate.errors import InputError

MIB = 2**20
MAX_FILE_BYTES = 2048 * MIB
MAX_DOCUMENT_BYTES = 512 * MIB  # what is held whole: a .json file, or a workbook once unpacked
MAX_ROW_CHARACTERS = 32_000_000
MAX_ROWS = 2_000_000
MAX_COLUMNS = 1_000
MAX_DEPTH = 100


def check_size(name: str, file: BinaryIO, limit: int) -> None:
    if file.seek(0, 2) > limit:
        raise InputError(name, f"is over {limit // MIB:,} MiB. Split it into smaller files.")
    file.seek(0)


def check_unpacked_size(name: str, entries: Iterable[ZipInfo], limit: int) -> None:
    """The declared sizes can be trusted, as nothing is read beyond them."""
    if sum(entry.file_size for entry in entries) > limit:
        problem = f"unpacks to over {limit // MIB:,} MiB. Split it into smaller files."
        raise InputError(name, problem)
