"""When the win rate may stop reading pairs."""

import pytest

from gate.decision.advice import out_of_reach
from gate.inputs.records import Output
from tests.decision.builders import decided, evidence, judgment, suite


def with_errors(pairs, errors):
    """Two judgments a pair, and one on the floor. The first `errors` pairs lost one of the two."""
    cases = suite(pairs)
    for n, case in enumerate(cases):
        first = judgment("error" if n < errors else "A", "ab")
        case.judgments = (first, judgment("B", "ba"), judgment("pass"))
    return cases


def test_errors_over_their_limit_mean_judge_on():
    sample = evidence(with_errors("E" * 5 + "W" * 395, 5)).win_rate
    assert sample.advance()
    assert (sample.read, sample.standing()) == (50, "pass")  # 5 errors in 100 judgments


def test_a_prefix_that_a_limit_kept_open_is_no_verdict():
    sample = evidence(with_errors("E" * 5 + "W" * 44 + "?" * 351, 5)).win_rate
    assert not sample.advance()
    assert (sample.read, sample.standing()) == (49, "inconclusive")


def test_a_run_that_is_settled_by_its_last_pair_did_not_stop_early():
    sample = evidence(suite("=" * 150)).win_rate
    assert sample.advance()
    assert (sample.standing(), sample.stopped_early) == ("pass", False)


def test_the_changed_outputs_get_no_final_look_before_the_end():
    # Five wins pass one look, at 0.4 ** 5 = 1%, but no bet grows that fast.
    sample = evidence(suite("=" * 200 + "W" * 5 + "?" * 195)).win_rate
    assert not sample.advance()


def test_a_crash_does_not_thin_out_the_disagreement_rate():
    cases = suite("DWL")
    cases[2].candidate = Output(error="It broke.")
    assert decided(cases).pairwise.disagreement_rate == 1 / 2


@pytest.mark.parametrize(("early_stop", "hopeless"), [(True, False), (False, True)])
def test_a_suite_that_can_stop_early_is_never_called_hopeless(early_stop, hopeless):
    found = evidence(suite("?" + "=" * 149), early_stop=early_stop, pairwise={"min_win_rate": 0.6})
    assert bool(out_of_reach(found)) == hopeless
