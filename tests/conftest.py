import signal

import pytest
from hypothesis import settings

from tests.support.judge import FakeJudge
from tests.support.project import PASS, Project

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
# A shell's background job ignores SIGINT, and so would every command that a test interrupts.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture
def judge():
    with FakeJudge() as server:
        yield server


@pytest.fixture
def project(tmp_path, judge):
    return Project(tmp_path / "repo", judge)


@pytest.fixture
def calibrated(project):
    ran = project.calibrate()
    assert ran.exit == PASS, ran
    return project
