"""How much input the readers take. docs/files.md states the same figures."""

from typing import BinaryIO

from gate.errors import InputError

MIB = 2**20
MAX_FILE_BYTES = 2048 * MIB
MAX_DOCUMENT_BYTES = 512 * MIB  # what is held whole: a .json file, a workbook, a log's entry
MAX_ROW_CHARACTERS = 32_000_000
MAX_ROWS = 2_000_000
MAX_COLUMNS = 1_000
MAX_CELLS = 10_000_000  # in a workbook's sheet, where an empty cell takes no space
MAX_DEPTH = 100
MAX_LOG_BYTES = 8192 * MIB  # an Inspect log once unpacked, which is read an entry at a time


def check_size(name: str, file: BinaryIO, limit: int) -> None:
    if file.seek(0, 2) > limit:
        raise InputError(name, f"is over {limit // MIB:,} MiB. Split it into smaller files.")
    file.seek(0)
