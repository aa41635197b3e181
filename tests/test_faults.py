"""One schedule for each kind of fault. `python -m benchmarks faults` runs 240."""

import pytest

from tests.support.faults import KINDS, survive


@pytest.mark.parametrize("seed", range(len(KINDS)), ids=KINDS)
def test_a_fault_earns_no_verdict_and_a_rerun_recovers(seed, tmp_path):
    kinds, _ = survive(seed, tmp_path)
    assert KINDS[seed] in kinds
