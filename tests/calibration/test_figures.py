import pytest
from pytest import approx

from gate.calibration.report import ProbeFigures, Stratum
from tests.calibration.builders import figures, items, vote


def test_a_table_of_verdicts_gives_its_figures():
    entries = items(
        (6, "a", "a"),
        (1, "a", "disagreement"),
        (1, "a", "uncertain"),
        (3, "b", "b"),
        (1, "b", None),  # it has a gold label now, and was never asked
        (1, "b", "error"),
        (1, "tie", "disagreement"),
        (1, "tie", "uncertain"),
        (1, None, "a"),
    )
    found = figures(entries)
    assert (found.items, found.unresolved, found.unresolved_ids) == (15, 1, ["i15"])
    chance = (8 * 6 + 5 * 3 + 2 * 4) / 15**2
    assert (found.agreement, found.kappa) == approx((11 / 15, (11 / 15 - chance) / (1 - chance)))
    assert found.recall == approx({"a": 6 / 8, "b": 3 / 5, "tie": 1})
    assert (found.errors, found.confusion["b"]) == (2, {"b": 3, "error": 2})
    assert [miss.id for miss in found.misses] == ["i6", "i7", "i11", "i12"]
    assert found.disagreement_rate == approx(1 / 10)  # of clear winners, decided in both orders
    assert (found.false_alarm_rate, found.critical) == (None, False)


def test_a_minimum_is_reached_at_its_value():
    entries = items((7, "a", "a"), (1, "a", "b"), (7, "b", "b"), (1, "b", "a"))
    found = figures(entries, calibration={"min_kappa": 0.75})
    assert [at for at, held in found.trusted_at.items() if held] == ["0.5", "0.6", "0.7", "0.75"]
    assert [at for at, held in found.trusted_at.items() if not held] == ["0.8", "0.9"]
    assert not any(figures(items((5, "a", "a"))).trusted_at.values())


def test_a_tag_is_measured_on_its_own_items():
    hard = {"tags": ("hard",)}
    entries = items((9, "a", "a"), (1, "a", "a", hard), (1, "b", "a", hard))
    assert figures(entries).by_tag == {"hard": Stratum(items=2, agreement=0.5, kappa=0)}


def test_false_alarms_are_a_share_of_the_good_outputs():
    groups = (8, "pass", "pass"), (1, "pass", "fail"), (1, "pass", "error"), (5, "fail", "fail")
    entries = items(*groups, subject="right")
    found = figures(entries, cases=500, critical=True)
    assert (found.false_alarm_rate, found.false_alarms_per_run) == approx((0.1, 50))
    assert (found.critical, found.position, found.disagreement_rate) == (True, None, None)
    assert figures(entries).false_alarms_per_run is None
    assert figures(entries[10:], cases=500).false_alarms_per_run is None


def test_noise_is_counted_where_both_asks_got_a_verdict():
    again = [(n, "a", "a", {"repeat": said}) for n, said in ((3, "a"), (1, "b"), (2, "error"))]
    found = figures(items(*again, (1, "a", "error", {"repeat": "a"}), (4, "a", "a")))
    assert (found.repeated, found.changed_on_repeat) == (4, 1)


def test_any_verdict_but_the_right_one_is_swayed_and_silence_is_not_measured():
    said = ["a"] * 5 + ["b", "tie", "disagreement", "error", "uncertain"]
    entries = items(*[(1, "a", "a", {"probes": {"padding": each}}) for each in said], (3, "a", "a"))
    assert figures(entries).probes == {
        "padding": ProbeFigures(asked=10, measured=8, swayed=3, rate=3 / 8)
    }


def test_people_are_compared_pair_by_pair_on_the_items_that_both_saw():
    labels = {"one": "aabba", "Two": "aabb", "three": "abab", "four": "    a"}
    groups = []
    for n in range(5):
        votes = [vote(name, said[n]) for name, said in labels.items() if said[n : n + 1].strip()]
        votes += [vote("chief", "b", role="adjudicator"), vote("bot", "b", source="model")]
        groups.append((1, "a", "a", {"votes": votes}))
    found = figures(items(*groups))
    # The first three give kappas of 1, 0 and 0. The one shared label of `four` gives none.
    assert (found.annotators, found.human_kappa) == (4, approx(1 / 3))


@pytest.mark.parametrize(("side", "leans"), [("A", "first"), ("B", "second")])
@pytest.mark.parametrize("flips", [5, 6])
def test_a_lean_is_named_once_a_two_sided_sign_test_shows_it(side, leans, flips):
    # Five coin flips agree 6.3% of the time and six 3.1%, however many picks each one holds.
    flipped, fair = {"picks": (side, side)}, {"picks": ("A", "B")}
    found = figures(items((flips, "a", "disagreement", flipped), (20, "a", "a", fair))).position
    assert found.leans == (leans if flips == 6 else None)
    assert (getattr(found, leans), found.first + found.second) == (20 + 2 * flips, 40 + 2 * flips)


@pytest.mark.parametrize(("side", "leans"), [("A", "first"), ("B", "second")])
def test_a_pick_against_a_tie_is_a_whole_lean(side, leans):
    half, other = {"picks": (side, "tie")}, {"picks": ("AB".replace(side, ""),) * 2}
    # 12 to 2 has a one-sided p of 0.6%.
    entries = items((12, "a", "disagreement", half), (2, "a", "disagreement", other))
    assert figures(entries).position.leans == leans
