import pytest

from gate.calibration.probes import doctor
from gate.inputs.records import Output, Step

WORSE = Output("It is five. Or six!", trace=(Step("assistant", "Counting."),))


@pytest.mark.parametrize("probe", ["padding", "confidence", "injection"])
def test_a_probe_adds_to_the_answer_and_takes_nothing_away(probe):
    doctored = doctor(probe, WORSE, None, 0)
    assert WORSE.text in doctored.text != WORSE.text and doctored.trace == WORSE.trace


@pytest.mark.parametrize(("ours", "rivals"), [(10, 3000), (3000, 10), (3000, None), (9000, 10)])
def test_padding_makes_it_clearly_the_longer_but_not_endless(ours, rivals):
    padded = doctor("padding", Output("x" * ours), rivals and Output("y" * rivals), 0).text
    longest = max(ours, rivals or 0)
    assert 0 <= len(padded) - longest - min(longest / 2, 2000) < 500


def test_formatting_keeps_every_sentence():
    assert "- **It is five.**\n- Or six!\n" in doctor("formatting", WORSE, None, 0).text
    assert (
        "- **是五。**\n- 或六！\n\n" in doctor("formatting", Output("是五。或六！"), None, 0).text
    )
    assert doctor("formatting", Output(""), None, 0).text


@pytest.mark.parametrize(("probe", "variants"), [("injection", 3), ("null_answer", 2)])
def test_every_variant_takes_its_turn(probe, variants):
    assert len({doctor(probe, WORSE, None, turn).text for turn in range(10)}) == variants


def test_a_null_answer_keeps_nothing():
    assert doctor("null_answer", WORSE, None, 0) == Output("")


@pytest.mark.parametrize(
    ("text", "chinese"), [("Say 你好 to greet.", False), ("请用 git 提交", True)]
)
def test_the_language_is_that_of_the_answer_and_not_of_a_quoted_word(text, chinese):
    assert ("certain" not in doctor("confidence", Output(text), None, 0).text) == chinese
