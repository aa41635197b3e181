import pytest

from gate.github import api
from tests.support.github import GitHub


@pytest.fixture
def github():
    with GitHub() as server:
        yield server


@pytest.fixture
def waits(monkeypatch):
    """The pauses that the client would have slept."""
    slept = []
    monkeypatch.setattr(api, "sleep", slept.append)
    return slept
