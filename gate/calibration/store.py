"""The folder of calibration reports. Reports are only ever added."""

import posixpath
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import TypeVar

from pydantic import ValidationError

from gate.calibration.report import Header, Report
from gate.contract.load import Contract
from gate.contract.tree import Tree
from gate.errors import InputError
from gate.files import write_text

_TIME = "%Y%m%dT%H%M%SZ"
_NAME = re.compile(r"(\d{8}T\d{6}Z)-([0-9a-f]{12})(-dev)?\.json")
H = TypeVar("H", bound=Header)


class CorruptReport(InputError):
    pass


@dataclass(frozen=True)
class ReportFile:
    """Known by its name where it can be, so that a damaged report still takes its turn."""

    tree: Tree
    path: str
    written: datetime
    identity: str  # the short form
    dev: bool

    @property
    def name(self) -> str:
        return posixpath.basename(self.path)

    def read(self, model: type[H]) -> H:
        return _read(self.tree, self.path, model)


def report_paths(contract: Contract) -> list[str]:
    folder = contract.path(contract.policy.calibration.reports)
    return [
        path
        for path in contract.tree.files_under(folder)
        if path.endswith(".json") and (posixpath.dirname(path) or ".") == folder
    ]


def report_file(tree: Tree, path: str) -> ReportFile:
    if named := _NAME.fullmatch(posixpath.basename(path)):
        try:
            written = datetime.strptime(named[1], _TIME).replace(tzinfo=UTC)
        except ValueError:
            raise CorruptReport(path, "has an impossible time in its name. Restore it.") from None
        return ReportFile(tree, path, written, named[2], bool(named[3]))
    header = _read(tree, path, Header)
    return ReportFile(tree, path, header.created, header.identity.short, header.split == "dev")


def list_reports(contract: Contract) -> list[ReportFile]:
    return [report_file(contract.tree, path) for path in report_paths(contract)]


def latest(reports: Iterable[ReportFile], identity: str | None = None) -> ReportFile | None:
    """The last report that could earn trust, for one judge or for any."""
    mine = (each for each in reports if not each.dev and identity in (None, each.identity))
    best: tuple[datetime, ReportFile] | None = None
    for each in sorted(mine, key=lambda each: (each.written, each.name), reverse=True):
        if best and each.written <= best[0]:
            break
        made = each.written
        with suppress(CorruptReport):  # a copy under a later name is as old as it was
            made = min(made, each.read(Header).created)
        if best is None or made > best[0]:
            best = made, each
    return best[1] if best else None


def next_time(reports: Iterable[ReportFile], now: datetime) -> datetime:
    """Now, or just after a report of the last minutes, as clocks differ and seconds are coarse."""
    now = now.replace(microsecond=0)
    recent = (each.written for each in reports if each.written < now + timedelta(minutes=10))
    return max([now, *(written + timedelta(seconds=1) for written in recent)])


def add_report(folder: Path, report: Report) -> Path:
    suffix, when = "-dev" if report.split == "dev" else "", report.created
    while (path := folder / f"{when:{_TIME}}-{report.identity.short}{suffix}.json").exists():
        when += timedelta(seconds=1)
    write_text(path, report.model_dump_json(indent=1) + "\n")
    return path


def _read(tree: Tree, path: str, model: type[H]) -> H:
    source = tree.file(path)
    if source is None:
        raise CorruptReport(path, "has gone missing. Restore it.")
    with source.open() as file:
        content = file.read().decode("utf-8-sig", errors="replace")
    try:
        return model.model_validate_json(content)
    except ValidationError as error:
        if error.errors()[0]["loc"] == ("format",):
            raise CorruptReport(source.name, "is in a newer format. Upgrade the gate.") from None
        fix = "Restore it from git, or remove it and run `gate calibrate`."
        raise CorruptReport(source.name, f"is not a whole calibration report. {fix}") from None
