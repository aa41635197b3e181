"""Valid judgments, kept in SQLite as they arrive, so that a rerun is free and a kill loses nothing.

The cache only ever saves calls. When it is damaged or the disk is full, the run goes on without.
"""

import json
import sqlite3
import time
import zlib
from contextlib import suppress
from pathlib import Path
from typing import Self

from gate.contract.tree import git
from gate.errors import InputError
from gate.inputs.records import Json

_SETUP = """
PRAGMA auto_vacuum = INCREMENTAL;
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
CREATE TABLE IF NOT EXISTS entries (key TEXT PRIMARY KEY, value BLOB, checksum INT, used INT);
"""
# Our statements are fixed, so a plain error means that the stored schema has changed.
_DAMAGED = ("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_ERROR")
# SQLite's message quotes a damaged schema, and Python may fail to decode it.
_FAILURES = (sqlite3.Error, UnicodeDecodeError)
_HOUR = 3600


def cache_folder(config: Path) -> Path:
    """`.gate/cache` beside the policy. Refused if git tracks it: a commit could plant verdicts."""
    folder = config.parent / ".gate" / "cache"
    listed = git(config.parent, "ls-files", "-z", "--", ":(icase).gate") or b""
    for path in listed.decode(errors="replace").lower().split("\0"):
        if path in (".gate", ".gate/cache") or path.startswith(".gate/cache/"):
            fix = f"Run `git rm -r --cached {folder.parent}` and commit."
            raise InputError(folder, f"is tracked by git, so a commit could plant verdicts. {fix}")
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
        (folder / ".gitignore").write_text("*\n")
    return folder


class Cache:
    def __init__(self, path: Path, megabytes: int) -> None:
        self.path = path
        self.problem: str | None = None  # for a warning
        self._limit = megabytes * 2**20
        self._touched: list[str] = []
        self._now = int(time.time())
        self._db: sqlite3.Connection | None = None
        self._replaced = False

    def __enter__(self) -> Self:
        self._open()
        return self

    def __exit__(self, *_: object) -> None:
        if self._db:
            with suppress(*_FAILURES):
                self._tidy(self._db)
            self._db.close()

    def get(self, key: str) -> Json:
        rows = self._execute(
            "SELECT CAST(value AS BLOB), checksum, used < ? FROM entries WHERE key = ?",
            self._now - _HOUR,
            key,
        )
        for value, checksum, stale in rows:
            # SQLite notices a broken page, but not a changed byte inside a value.
            if value and checksum == _checksum(key, value):
                if stale:
                    self._touched.append(key)
                return json.loads(value)
        return None

    def put(self, key: str, content: Json) -> None:
        value = json.dumps(content, ensure_ascii=False).encode(errors="replace")
        row = (key, value, _checksum(key, value), self._now)
        self._execute("INSERT OR REPLACE INTO entries VALUES (?, ?, ?, ?)", *row)

    def delete_files(self) -> None:
        for suffix in ("", "-wal", "-shm"):
            with suppress(OSError):
                self.path.with_name(self.path.name + suffix).unlink()

    def _open(self) -> None:
        # Two runs that create one file can collide in a way that SQLite's own timeout skips.
        for wait in (0.05, 0.2, 1, 0):
            try:
                self._db = sqlite3.connect(self.path, timeout=10, isolation_level=None)
                self._db.executescript(_SETUP)
                return
            except _FAILURES as error:
                if not wait or _name(error) != "SQLITE_BUSY":
                    self._failed(error)
                    return
                time.sleep(wait)

    def _execute(self, statement: str, *values: object) -> list[Json]:
        try:
            return self._db.execute(statement, values).fetchall() if self._db else []
        except _FAILURES as error:
            self._failed(error)
            return []

    def _failed(self, error: Exception) -> None:
        if _name(error).startswith(_DAMAGED) and not self._replaced:
            self.problem = "The judge cache was damaged, and was started afresh."
            self._replaced = True
            if self._db:
                self._db.close()
            self.delete_files()
            self._open()
        else:
            self.problem = f"The judge cache failed ({error}), so a rerun may pay again."

    def _tidy(self, db: sqlite3.Connection) -> None:
        if self._touched:
            db.execute("BEGIN IMMEDIATE")
            rows = ((self._now, key) for key in self._touched)
            db.executemany("UPDATE entries SET used = ? WHERE key = ?", rows)
            db.execute("COMMIT")
        size = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
        while db.execute(size).fetchone()[0] > self._limit:
            dropped = db.execute(
                "DELETE FROM entries WHERE rowid IN (SELECT rowid FROM entries ORDER BY used, rowid"
                " LIMIT (SELECT count(*) / 8 + 1 FROM entries))"
            )
            db.executescript("PRAGMA incremental_vacuum")
            if not dropped.rowcount:
                break


def _name(error: Exception) -> str:
    if isinstance(error, UnicodeDecodeError):
        return "SQLITE_CORRUPT"
    return getattr(error, "sqlite_errorname", "")


def _checksum(key: str, value: bytes) -> int:
    return zlib.crc32(value, zlib.crc32(key.encode()))
