"""The outputs that a fork's run uploaded. They are a stranger's bytes, and are only ever parsed."""

from pathlib import Path

from gate.errors import GateError
from gate.files import Source
from gate.github.api import Api, ApiError
from gate.github.records import WorkflowRun
from gate.inputs.archives import open_archive
from gate.inputs.limits import MIB
from gate.model import Model

NAME = "gate-candidate"
MAX_PACKED = 50_000_000
MAX_UNPACKED = 250 * MIB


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
    with open_archive(Source.holding(f"{NAME}.zip", packed), MAX_UNPACKED) as archive:
        if len(archive.names) != 1 or not archive.names[0].endswith(".jsonl"):
            raise _refused("does not hold exactly one `.jsonl` file")
        path.write_bytes(archive.read(archive.names[0]))
    return path


def _refused(problem: str) -> GateError:
    return GateError(f"The artifact `{NAME}` {problem}. Upload only the candidate's outputs.")
