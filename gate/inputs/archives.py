"""ZIP files (workbooks and Inspect logs), unpacked within a bound."""

import copy
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager

from gate.errors import InputError
from gate.files import Source
from gate.inputs import limits
from gate.text import code

_ZSTD = 93
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError)


@contextmanager
def open_archive(source: Source, limit: int) -> Iterator["Archive"]:
    """`limit` is for all entries together, once unpacked."""
    with source.open() as file:
        limits.check_size(source.name, file, limits.MAX_FILE_BYTES)
        try:
            opened = zipfile.ZipFile(file)
        except _DAMAGE:
            problem = "is cut short, locked, or not what its name says. Save it again."
            raise InputError(source.name, problem) from None
        with opened:
            # The declared sizes can be trusted, as `read` never goes beyond them.
            sizes = [entry.file_size for entry in opened.infolist()]
            if sum(sizes) > limit:
                problem = f"unpacks to over {limit // limits.MIB:,} MiB. Split it."
                raise InputError(source.name, problem)
            if max(sizes, default=0) > limits.MAX_DOCUMENT_BYTES:
                most = limits.MAX_DOCUMENT_BYTES // limits.MIB
                raise InputError(source.name, f"has a part of over {most} MiB. Shorten it.")
            yield Archive(source.name, opened)


class Archive:
    def __init__(self, name: str, opened: zipfile.ZipFile) -> None:
        self._name, self._zip = name, opened
        self.names = list(dict.fromkeys(opened.namelist()))

    def read(self, name: str) -> bytes:
        """Of two entries with one name, the later."""
        entry = self._zip.getinfo(name)
        try:
            if entry.compress_type == _ZSTD:
                return self._zstd(entry)
            if entry.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                with self._zip.open(entry) as file:
                    return file.read(entry.file_size)
        except _DAMAGE:
            pass
        problem = f"its part {code(name)} is damaged or packed in an unknown way. Save it again."
        raise InputError(self._name, problem)

    def _zstd(self, entry: zipfile.ZipInfo) -> bytes:
        import zstandard

        # zipfile knows zstd only from Python 3.14, but it hands over the packed bytes.
        packed = copy.copy(entry)
        packed.compress_type, packed.file_size = zipfile.ZIP_STORED, entry.compress_size
        del packed.CRC
        with self._zip.open(packed) as file:
            reader = zstandard.ZstdDecompressor().stream_reader(file, read_across_frames=True)
            try:
                content = reader.read(entry.file_size)
            except zstandard.ZstdError as error:
                raise zipfile.BadZipFile from error
        if zlib.crc32(content) != entry.CRC:
            raise zipfile.BadZipFile
        return content
