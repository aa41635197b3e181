"""The outputs that a fork's run uploaded. They are a stranger's bytes, and are only ever parsed."""

import io
import shutil
import zipfile
import zlib
from pathlib import Path

from gate.errors import GateError
from gate.github.api import Api, ApiError
from gate.github.records import WorkflowRun
from gate.model import Model

NAME = "gate-candidate"
MAX_PACKED = 50_000_000
MAX_UNPACKED = 250_000_000


class Artifact(Model):
    id: int
    name: str
    size_in_bytes: int


class Artifacts(Model):
    artifacts: list[Artifact]


def download_candidate(api: Api, run: WorkflowRun, folder: Path) -> Path | None:
    """Put the run's outputs into `folder`, under a name of ours. None if it uploaded none."""
    if run.conclusion != "success":
        raise GateError("The run that produces the outputs did not succeed. See its log.")
    try:
        listed = api.get(f"{api.repository}/actions/runs/{run.id}/artifacts", Artifacts, name=NAME)
        found = [artifact for artifact in listed.artifacts if artifact.name == NAME]
        if not found:
            return None
        newest = max(found, key=lambda artifact: artifact.id)
        if newest.size_in_bytes > MAX_PACKED:
            raise _refused(f"is over {MAX_PACKED:,} bytes")
        packed = api.download(f"{api.repository}/actions/artifacts/{newest.id}/zip")
    except ApiError as error:
        raise GateError(
            f"The artifact `{NAME}` cannot be read: {error}. Give the job `actions: read`, "
            "or run the pull request's workflow again if the artifact has expired."
        ) from error
    path = folder / f"{NAME}.jsonl"
    try:
        _unpack(packed, path)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError):
        raise _refused("is not a readable zip file") from None
    return path


def _unpack(packed: bytes, path: Path) -> None:
    with zipfile.ZipFile(io.BytesIO(packed)) as archive:
        members = archive.infolist()
        if len(members) != 1 or not members[0].filename.endswith(".jsonl"):
            raise _refused("does not hold exactly one `.jsonl` file")
        # With these two methods zipfile never inflates more than the size that is declared.
        if members[0].compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise _refused("is not compressed with deflate")
        if members[0].file_size > MAX_UNPACKED:
            raise _refused(f"unpacks to over {MAX_UNPACKED:,} bytes")
        with archive.open(members[0]) as source, path.open("wb") as target:
            shutil.copyfileobj(source, target)


def _refused(problem: str) -> GateError:
    return GateError(f"The artifact `{NAME}` {problem}. Upload only the candidate's outputs.")
