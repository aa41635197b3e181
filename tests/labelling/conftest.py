import pytest

from tests.labelling.voters import first_run, label


@pytest.fixture
def sampled(project):
    """Six pairs and six single outputs, with no votes."""
    label(first_run(project), "sample")
    return project
