"""Each refusal runs in a process with little memory and processor time."""

import struct
import subprocess
import sys
import zipfile

import openpyxl
import pytest
import zstandard

from gate.errors import InputError
from gate.files import Source
from gate.inputs import limits
from gate.inputs.tables import read_table

MIB = 2**20
CAPPED = """
import resource, sys
resource.setrlimit(resource.RLIMIT_DATA, (300 * 2**20,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
sys.modules["numpy"] = None  # openpyxl would load it, and it reserves memory for each core
from pathlib import Path
from gate.errors import InputError
from gate.files import Source
from gate.importers import formats, mapping
for name in sys.argv[1:]:
    try:
        formats.read(Source.of(Path(name)), mapping.Mapping([]))
    except InputError as error:
        print(error)
"""


def sparse(path, size):
    with path.open("wb") as file:
        file.truncate(size)


def archive(path, content, declared, method=None):
    """An entry that claims to unpack to `declared` bytes."""
    packing = zipfile.ZIP_STORED if method else zipfile.ZIP_DEFLATED
    with (
        zipfile.ZipFile(path, "w", packing, compresslevel=1) as file,
        file.open("header.json", "w") as entry,
    ):
        entry.writelines(content)
    raw = bytearray(path.read_bytes())
    directory = raw.rindex(b"PK\x01\x02")
    struct.pack_into("<H", raw, directory + 10, method or packing)
    struct.pack_into("<I", raw, directory + 24, declared)
    path.write_bytes(raw)


def wide(path):
    book = openpyxl.Workbook()
    book.active.append(["input"])
    for row in range(2, 700):
        book.active.cell(row, 1, "a")
        book.active.cell(row, 16_384).number_format = "@"
    book.save(path)


BOMBS = {
    "huge.jsonl": (lambda path: sparse(path, 2049 * MIB), "over 2,048 MiB"),
    "huge.json": (lambda path: sparse(path, 513 * MIB), "over 512 MiB"),
    "line.jsonl": (lambda path: sparse(path, 1000 * MIB), "over 32,000,000 characters"),
    "line.csv": (lambda path: sparse(path, 1000 * MIB), "over 32,000,000 characters"),
    "deep.jsonl": (lambda path: path.write_text("[" * MIB), "deeper than 100"),
    "deep.json": (lambda path: path.write_text('{"a":' * 101 + "1" + "}" * 101), "deeper than 100"),
    "digits.jsonl": (lambda path: path.write_text("9" * MIB), "over 1,000 digits"),
    "wide.csv": (lambda path: path.write_text("input," * 1001), "over 1,000 columns"),
    "wide.xlsx": (wide, "over 10,000,000 cells"),
    "large.xlsx": (lambda path: archive(path, [b"a"], 513 * MIB), "unpacks to over 512 MiB"),
    "large.eval": (lambda path: archive(path, [b"a"], 513 * MIB), "a part of over 512 MiB"),
    "lying.xlsx": (lambda path: archive(path, [bytes(MIB)] * 320, 9), "damaged"),
    "lying.eval": (
        lambda path: archive(path, [zstandard.compress(bytes(MIB))] * 4000, 9, method=93),
        "damaged",
    ),
}


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's resource limits")
def test_input_past_a_limit_is_refused_cheaply(tmp_path):
    for name, (make, _) in BOMBS.items():
        make(tmp_path / name)
    done = subprocess.run(
        [sys.executable, "-c", CAPPED, *BOMBS], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.stderr == ""
    for line, (name, (_, message)) in zip(done.stdout.splitlines(), BOMBS.items(), strict=True):
        assert line.startswith(name) and message in line


def test_too_many_rows_are_refused(monkeypatch):
    monkeypatch.setattr(limits, "MAX_ROWS", 2)
    assert len(list(read_table(Source.holding("t.csv", b"id\n1\n2\n")))) == 2
    with pytest.raises(InputError, match="over 2 rows"):
        list(read_table(Source.holding("t.csv", b"id\n1\n2\n3\n")))
