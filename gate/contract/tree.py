"""A repository's files: as they are on disk, or as they are in a commit."""

import os
import subprocess
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Protocol

from gate.errors import GateError, InputError
from gate.files import Source
from gate.text import code


class Tree(Protocol):
    """Paths are POSIX paths from the repository's root, and "." is the root."""

    def file(self, path: str) -> Source | None:
        """The file, or None if there is none. A tree that cannot be read raises GateError."""

    def files_under(self, folder: str) -> list[str]:
        """Every file below `folder`, at any depth."""


@dataclass(frozen=True)
class WorkTree:
    root: Path

    def file(self, path: str) -> Source | None:
        full = self.root / path
        return Source.of(full, os.path.relpath(full)) if full.is_file() else None

    def files_under(self, folder: str) -> list[str]:
        found = (path for path in (self.root / folder).rglob("*") if path.is_file())
        return sorted(Path(os.path.relpath(path, self.root)).as_posix() for path in found)


@dataclass(frozen=True)
class GitTree:
    root: Path
    sha: str

    @classmethod
    def find(cls, root: Path, ref: str) -> "GitTree | None":
        """The commit that `ref` names, if this clone has it."""
        found = git(root, "rev-parse", "--verify", "--end-of-options", f"{ref}^{{commit}}")
        return cls(root, found.decode().strip()) if found else None

    @cached_property
    def _modes(self) -> dict[str, bytes]:
        listed = self._read("ls-tree", "-rz", "--full-tree", self.sha)
        entries = (entry.split(b"\t", 1) for entry in listed.split(b"\0") if entry)
        return {os.fsdecode(path): about.split()[0] for about, path in entries}

    def file(self, path: str) -> Source | None:
        if path not in self._modes:
            return None
        name = f"{path}@{self.sha[:7]}"
        if self._modes[path] == b"120000":
            raise InputError(name, "is a symbolic link. Name the file itself in the config.")
        return Source.holding(name, self._read("cat-file", "blob", f"{self.sha}:{path}"))

    def files_under(self, folder: str) -> list[str]:
        return [path for path in self._modes if folder == "." or path.startswith(f"{folder}/")]

    def _read(self, *arguments: str) -> bytes:
        content = git(self.root, *arguments)
        if content is None:
            raise GateError(f"git cannot read commit {code(self.sha)}. Fetch it and run again.")
        return content


def git(folder: Path, *arguments: str) -> bytes | None:
    """What git prints, or None if it fails or is not installed."""
    # In a container the checkout often belongs to another user, which git refuses by default.
    command = ["git", "-c", "safe.directory=*", "-c", "core.fsmonitor=false", *arguments]
    try:
        return subprocess.run(
            command,
            cwd=folder,
            env=os.environ | {"GIT_TERMINAL_PROMPT": "0"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=120,
            check=True,
        ).stdout
    except (OSError, subprocess.SubprocessError):
        return None


def repository_root(folder: Path) -> Path:
    """The root of the repository that holds `folder`, or the folder itself outside one."""
    folder = folder.resolve()
    return next((path for path in (folder, *folder.parents) if (path / ".git").exists()), folder)
