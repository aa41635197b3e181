"""The files that labelling reads and writes, shared safely between several people's processes."""

import glob
import shlex
from collections.abc import Callable, Hashable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Generic, TypeVar

from filelock import FileLock, Timeout

from gate.contract.load import load_local, locate
from gate.contract.rubric import WINNER
from gate.decision.cases import CaseResult
from gate.errors import GateError, InputError
from gate.files import Source, replacing
from gate.inputs.columns import Columns
from gate.inputs.readers import ITEMS, read_items, read_labels, read_rulings
from gate.inputs.records import Item, Label, Ruling
from gate.inputs.tables import Row, format_of, read_table
from gate.inputs.votes import LABELS, RULINGS, parse_label, parse_ruling, person
from gate.inputs.writers import Values, item_row, label_row, ruling_row, write_table
from gate.labelling.editing import edited
from gate.pipeline.stored import CASE_RESULTS, read_case_results

LOCK_SECONDS = 30
T = TypeVar("T")


def subject_key(criterion: str | None) -> str:
    """Calibration reads a criterion's id in any letter case."""
    return (criterion or WINNER).lower()


def label_key(item: str, annotator: str, criterion: str | None, role: str) -> Hashable:
    return item, person(annotator), subject_key(criterion), role


@dataclass
class Table(Generic[T]):
    """A table that need not exist yet. Change it only while the workspace is locked."""

    path: Path
    columns: Columns
    read: Callable[[Source], list[T]]
    key: Callable[[T], Hashable]
    row: Callable[[T], Values]
    parse: Callable[[Row], T | None] | None = None  # for tables whose rows get replaced
    _content: bytes = b""
    _records: dict[Hashable, T] = field(default_factory=dict)

    def records(self) -> Mapping[Hashable, T]:
        """As they are on disk now."""
        format_of(str(self.path))
        self._load(self.path.read_bytes() if self.path.exists() else b"")
        return self._records

    def put(self, changes: Mapping[Hashable, T | None]) -> None:
        """Add, replace or (with None) remove records: all of them or none."""
        known = self.records()
        old = self._rows() if any(key in known for key in changes) else {}
        rows = [
            self.row(record) | self._own_columns(old.get(key, []), self.row(record))
            for key, record in changes.items()
            if record is not None
        ]
        drop = {row.line for key in changes for row in old.get(key, [])}
        if not rows and not drop:
            return
        target = self.path.resolve()
        for draft in target.parent.glob(f".{glob.escape(target.name)}.*.tmp"):
            draft.unlink()  # left by a process that was killed
        if not self._content:
            write_table(target, rows)
            return
        content = edited(self.path, self._content, self.columns, drop, rows)
        expected = {key for key, record in {**known, **changes}.items() if record is not None}
        self._check(content, expected)
        with replacing(target) as file:
            file.write(content)

    def _load(self, content: bytes) -> None:
        content = content if content.removeprefix(b"\xef\xbb\xbf").strip() else b""
        if content != self._content:
            records = self.read(Source.holding(str(self.path), content)) if content else []
            self._content, self._records = content, {self.key(each): each for each in records}

    def _check(self, content: bytes, expected: set[Hashable]) -> None:
        """No edit reaches the disk unless it reads back as meant."""
        try:
            self._load(content)
            cause = None if self._records.keys() == expected else "rows would be lost"
        except InputError as error:
            cause = str(error)
        if cause:
            fix = "Save it as a plain table without formulas, or as .jsonl."
            raise InputError(self.path, f"cannot be added to, and is unchanged ({cause}). {fix}")

    def _rows(self) -> dict[Hashable, list[Row]]:
        rows: dict[Hashable, list[Row]] = {}
        for row in read_table(Source.holding(str(self.path), self._content), self.columns):
            if self.parse and (record := self.parse(row)):
                rows.setdefault(self.key(record), []).append(row)
        return rows

    @staticmethod
    def _own_columns(old: list[Row], new: Values) -> Values:
        """What the team keeps beside a vote, such as a note, outlives a change of the vote."""
        cells = (cell for row in old for cell in row.values.items())
        return {name: value for name, value in cells if name not in new and value is not None}


class Workspace:
    def __init__(self, config: Path, out: Path) -> None:
        self.config, self.out, self._root = config, out, locate(config)[0].root
        self.contract = load_local(config)
        self.settings = self.contract.policy.calibration
        self.items: Table[Item] = Table(
            self._path(self.settings.items), ITEMS, read_items, lambda item: item.case.id, item_row
        )
        self.labels: Table[Label] = Table(
            self._path(self.settings.labels),
            LABELS,
            read_labels,
            lambda label: label_key(label.item, label.annotator, label.criterion, label.role),
            label_row,
            parse_label,
        )
        self.rulings: Table[Ruling] = Table(
            self._path(self.contract.policy.rulings),
            RULINGS,
            read_rulings,
            lambda ruling: (ruling.digest, subject_key(ruling.criterion)),
            ruling_row,
            parse_ruling,
        )

    @property
    def has_run(self) -> bool:
        return (self.out / CASE_RESULTS).is_file()

    @cached_property
    def results(self) -> list[CaseResult]:
        return read_case_results(self.out)

    def command(self, words: str) -> str:
        """A command to suggest, with the options that this one was given."""
        options = [] if self.config == Path("gate.yml") else ["-c", str(self.config)]
        if self.out != Path("gate-out") and words != "calibrate":
            options += ["--out", str(self.out)]
        return f"`gate {words} {shlex.join(options)}".rstrip() + "`"

    @contextmanager
    def locked(self) -> Iterator[None]:
        """One lock for the repository, since two policies may name the same tables."""
        folder = self._root / ".gate" / "labelling"
        folder.mkdir(parents=True, exist_ok=True)
        try:
            with FileLock(folder / "lock").acquire(LOCK_SECONDS, poll_interval=0.005):
                (folder / ".gitignore").write_text("*\n")
                yield
        except Timeout:
            raise GateError(
                "Another `gate label` is holding the files. Stop it and retry."
            ) from None

    def _path(self, named: str) -> Path:
        path = self._root / self.contract.path(named)
        return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
