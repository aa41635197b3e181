import struct
import zipfile

import pytest

from gate.errors import GateError
from gate.github import artifact
from gate.github.job import Job
from tests.support.github import FORBIDDEN, GitHub, zipped

ROW = '{"id": "1", "output": "Hello"}\n'


@pytest.fixture
def download(github, tmp_path, waits):
    github.head = "a" * 40
    folder = tmp_path / "private/download"
    folder.mkdir(parents=True)

    def download(packed, conclusion="success"):
        github.artifact, event = packed, github.event("workflow_run")
        event["workflow_run"]["conclusion"] = conclusion
        job = Job(github.environ(tmp_path, "workflow_run", event=event))
        return artifact.download_candidate(job.api, job.upstream, folder)

    return download


def test_the_storage_host_gets_no_token_and_the_name_chooses_no_path(github, download, tmp_path):
    with GitHub() as github.storage:
        path = download(zipped({"../outputs.jsonl": ROW}))
    assert path.read_text() == ROW
    assert list(tmp_path.rglob("*.jsonl")) == [tmp_path / "private/download/gate-candidate.jsonl"]
    ((_, headers),) = github.storage.requests
    assert "Authorization" not in headers


def understated():
    packed = bytearray(zipped({"outputs.jsonl": ROW * 1000}))
    struct.pack_into("<I", packed, packed.rindex(b"PK\x01\x02") + 24, 10)
    return bytes(packed)


@pytest.mark.parametrize(
    ("packed", "problem"),
    [
        (zipped({"outputs.jsonl": ROW, "gate.yml": ""}), "exactly one"),
        (zipped({"result.json": "{}"}), "exactly one"),
        (zipped({"outputs.jsonl": ROW * 1000}), "unpacks to over"),
        (zipped({"outputs.jsonl": ROW * 100}, zipfile.ZIP_STORED), "is over"),
        (zipped({"outputs.jsonl": ROW}, zipfile.ZIP_BZIP2), "unknown way"),
        (understated(), "damaged"),
        (b"<html>", "not what its name says"),
    ],
    ids=range(7),
)
def test_anything_but_one_small_table_is_refused(download, monkeypatch, packed, problem):
    monkeypatch.setattr(artifact, "MAX_PACKED", 1000)
    monkeypatch.setattr(artifact, "MAX_UNPACKED", 10_000)
    with pytest.raises(GateError, match=problem):
        download(packed)


def test_only_a_list_that_was_read_says_there_is_none(github, download):
    assert download(None) is None
    github.fail("artifacts", FORBIDDEN)
    with pytest.raises(GateError, match="actions: read"):
        download(None)


def test_a_failed_run_is_not_judged(download):
    with pytest.raises(GateError, match="did not succeed"):
        download(zipped({"outputs.jsonl": ROW}), "failure")
