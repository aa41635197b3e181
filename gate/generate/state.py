"""Everything visible from here that can change a system's outputs."""

import os
import re
import secrets
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path

from gate import __version__
from gate.contract.tree import repository_root
from gate.digest import digest
from gate.generate.job import Job
from gate.generate.system import request_for
from gate.inputs.records import Case

MAX_FILES = 100_000
# Written by runs, and not read as code.
_BYPRODUCT = re.compile(r"\.git|\.gate|gate-out|__pycache__|\..*_cache|\.DS_Store|.*\.log")
# Too large to walk. Installing a package changes the folder's own time.
_PACKAGES = ("site-packages", "node_modules")
# These differ between two terminals, or two commands in one.
_SHELL_VARIABLE = re.compile(
    r"_|SHLVL|(OLD)?PWD|COLUMNS|LINES|WINDOWID|GPG_TTY|(I?TERM|TMUX|SSH|XDG_SESSION|VSCODE).*"
)


def state_of(job: Job, cases: Sequence[Case], environ: Mapping[str, str]) -> dict[str, str]:
    """Digests by the name that a message gives each part."""
    settings = job.system.model_dump(mode="json", exclude={"concurrency"})
    variables = {name: environ[name] for name in environ if not _SHELL_VARIABLE.fullmatch(name)}
    stamps = sorted(islice(_stamps(job), MAX_FILES))
    return {
        "the cases": digest(sorted(digest(request_for(case)) for case in cases)),
        "the system's settings": digest(settings, str(job.folder), __version__),
        "the environment": digest(variables),
        # Files that were not looked at may have changed.
        "the project's files": digest(stamps) if len(stamps) < MAX_FILES else secrets.token_hex(),
    }


def _stamps(job: Job) -> Iterator[tuple[str, int, int]]:
    for path in _paths(job):
        with suppress(OSError, ValueError):
            about = path.stat()
            yield str(path), about.st_size, about.st_ctime_ns


def _paths(job: Job) -> Iterator[Path]:
    system = job.system
    # What the settings name may lie outside the project.
    program = system.command[0] if system.command else system.interpreter
    module = system.python and system.python.rpartition(":")[0]
    named = [
        program,
        program and shutil.which(program),
        module,
        system.prompt,
        system.system_prompt,
    ]
    for name in filter(None, [*named, *(system.command or [])]):
        with suppress(OSError):  # an argument need not be a path at all
            if (job.folder / name).is_file():
                yield job.folder / name
    target, seen = job.target.resolve(), set()
    for folder, folders, files in os.walk(repository_root(job.folder), followlinks=True):
        here = Path(folder).resolve()
        if here in seen or here.name in _PACKAGES:
            folders.clear()
            if here.name in _PACKAGES:
                yield here
            continue
        seen.add(here)
        folders[:] = sorted(name for name in folders if not _BYPRODUCT.fullmatch(name))
        paths = (here / name for name in files if not _BYPRODUCT.fullmatch(name))
        yield from (path for path in paths if path != target)
