"""Early stopping, caps, shards, batches and plans."""

import json
import random
import shutil

import pytest

from tests.support.judge import Http, Says, fair
from tests.support.project import ERROR, FAIL, INCONCLUSIVE, PASS, UNTRUSTED

MIXED = "".join(random.Random(0).choices("WTL", [4, 4, 2], k=400))


def test_the_run_stops_once_the_verdict_is_known_and_says_why(calibrated):
    calibrated.suite(MIXED)
    ran = calibrated.run()
    read = 400 - ran.result["pairwise"]["not_judged"]
    assert ran.exit == PASS and read < 150 and len(ran.asked) <= 2 * (read + 15)
    assert f"{read} of 400 pairs" in calibrated.comment()
    assert calibrated.run().asked == []


def test_row_order_timing_and_the_cache_change_nothing(calibrated):
    calibrated.suite(MIXED)
    calibrated.config["judge"]["concurrency"] = 1
    serial = calibrated.run().result
    shutil.rmtree(calibrated.root / ".gate")
    calibrated.write("cases.jsonl", calibrated.read("cases.jsonl")[::-1])
    calibrated.config["judge"]["concurrency"], draw = 32, random.Random(0)
    calibrated.judge.decide = lambda asked: Says(asked.reply(fair(asked)), delay=draw.random() / 50)
    assert calibrated.run().result["pairwise"] == serial["pairwise"]
    assert calibrated.run("--exhaustive").pairwise("not_judged") == (0,)
    assert calibrated.run().result["pairwise"] == serial["pairwise"]


def test_one_slow_call_does_not_let_the_others_run_away(calibrated):
    calibrated.suite("W" * 400)
    first = len(calibrated.judge.asked) + 1
    calibrated.judge.decide = lambda asked: Says(
        asked.reply(fair(asked)), delay=0.5 * (len(calibrated.judge.asked) == first)
    )
    assert len(calibrated.run().asked) <= 2 * 20
    assert calibrated.judge.most_in_flight <= 8


def test_a_failure_that_costs_nothing_ends_a_large_run(calibrated):
    calibrated.suite("W" * 200)
    calibrated.config["floor"]["checks"][0]["critical"] = True
    calibrated.edit("candidate.jsonl", 7, output="")
    ran = calibrated.run()
    assert (ran.exit, ran.asked, ran.result["next_steps"]) == (FAIL, [], [])
    assert len(calibrated.run("--exhaustive").asked) == 400


def test_a_tag_with_a_minimum_is_judged_in_full(calibrated):
    calibrated.suite("L" * 10 + "W" * 390)
    rows = calibrated.read("cases.jsonl")
    calibrated.write(
        "cases.jsonl", [row | {"tags": ["rare"] * (n < 10)} for n, row in enumerate(rows)]
    )
    calibrated.config["pairwise"]["min_win_rate_by_tag"] = {"rare": 0.4}
    ran = calibrated.run()
    assert ran.exit == FAIL and len(ran.asked) < 100
    assert (
        ran.result["pairwise"]["by_tag"]["rare"]["losses"] == 10 > ran.result["pairwise"]["losses"]
    )


@pytest.mark.parametrize("options", [[], ["--exhaustive"]])
def test_max_calls_is_hard_and_counts_retries(calibrated, options):
    calibrated.suite("WTL" * 100)
    calibrated.config["judge"] |= {"max_calls": 50, "max_retries": 3}
    flaky = Http(503, headers={"retry-after": "0"})
    calibrated.judge.decide = lambda a: flaky if len(calibrated.judge.asked) % 7 == 0 else fair(a)
    ran = calibrated.run(*options)
    assert (ran.exit, len(ran.asked)) == (INCONCLUSIVE, 50) and "max_calls" in ran.result[
        "headline"
    ]


def test_a_cap_that_is_just_enough_does_no_harm(calibrated):
    calibrated.suite("W" * 400)
    read = 400 - calibrated.run().result["pairwise"]["not_judged"]
    shutil.rmtree(calibrated.root / ".gate")
    calibrated.config["judge"]["max_calls"] = 2 * read + 2
    assert calibrated.run().exit == PASS


def test_max_cost_is_hard(project):
    prices = {"input": 1000, "output": 1000}
    project.config["judge"] |= {"prices": prices, "params": {"max_tokens": 50}}
    project.calibrate()
    project.config["judge"]["max_cost"] = 12
    ran = project.run()
    assert ran.exit == INCONCLUSIVE and 7 < ran.result["judge"]["cost"] <= 12


@pytest.mark.parametrize(
    ("extra", "said"),
    [({}, "judge.prices"), ({"prices": {"input": 1, "output": 1}}, "output limit")],
)
def test_a_cost_cap_that_cannot_hold_is_refused(calibrated, extra, said):
    calibrated.config["judge"] |= {"max_cost": 1, **extra}
    ran = calibrated.run()
    assert (ran.exit, ran.asked) == (ERROR, []) and said in ran.text


class TestShards:
    @pytest.fixture
    def sharded(self, project):
        project.config["floor"]["criteria"] = ["right"]
        project.calibrate()
        project.suite("WWTL=0" * 4 + "W" * 20)
        project.edit("cases.jsonl", 1, critical=True)
        runs = [project.run("--shard", f"{n}/3", "--out", f"parts/{n}") for n in (1, 2, 3)]
        assert [ran.exit for ran in runs] == [0, 0, 0] and "no verdict" in runs[0].text
        return project

    def test_the_merge_is_one_exhaustive_run(self, sharded):
        del sharded.env["TEST_JUDGE_KEY"]
        merged = sharded.run("parts", command="merge")
        shutil.rmtree(sharded.root / ".gate")
        sharded.env["TEST_JUDGE_KEY"] = "key"
        whole = sharded.run("--exhaustive")
        assert (merged.exit, merged.asked) == (whole.exit, [])
        for part in ("pairwise", "floor", "rules", "judge"):
            assert merged.result[part] == whole.result[part]

    def test_what_is_missing_repeated_or_mismatched_is_refused(self, sharded):
        def refusal(*folders):
            ran = sharded.run(*folders, command="merge")
            assert ran.exit == ERROR
            return ran.text

        assert "Missing shards: `2/3`" in refusal("parts/1", "parts/3")
        assert "repeats shard 1" in refusal("parts", "parts/1")
        assert "holds no shard.json" in refusal("parts", "calibration")
        sharded.run("--shard", "4/4", "--out", "other")
        assert "Use one N" in refusal("parts", "other")
        path = sharded.root / "parts/2/shard.json"
        shard = json.loads(path.read_text())
        path.write_text(json.dumps(shard | {"judgments": shard["judgments"][3:]}))
        assert "lacks judgments" in refusal("parts")
        path.write_text(json.dumps(shard)[:-9])
        assert "not a whole shard" in refusal("parts")
        sharded.edit("candidate.jsonl", 0, output="Another answer.")
        assert "cases or outputs" in refusal("parts")

    def test_an_untrusted_judge_makes_no_shard(self, project):
        assert project.run("--shard", "1/2").exit == UNTRUSTED
        assert project.run("--shard", "3/2").exit == ERROR
        assert not (project.root / "gate-out/shard.json").exists()


class TestPlan:
    def plan(self, project):
        ran = project.gate("plan", "--json")
        assert (ran.exit, ran.asked) == (0, [])
        return json.loads(ran.text)

    def test_it_foresees_the_calls_and_tokens(self, calibrated):
        calibrated.suite(MIXED)
        calibrated.config["judge"]["prices"] = {"input": 1, "output": 4}
        plan = self.plan(calibrated)
        spent = calibrated.run("--exhaustive").result["judge"]
        assert plan["exhaustive"]["calls"] == spent["calls"] == 800
        assert plan["exhaustive"]["cost"] == pytest.approx(spent["cost"], rel=0.5)
        chances = [outlook["passes"] for outlook in plan["outlooks"]]
        assert chances == sorted(chances, reverse=True) and chances[1] > 0.99 and chances[3] < 0.05

    def test_it_learns_from_an_earlier_run(self, calibrated):
        calibrated.suite("WL" * 30)
        before = self.plan(calibrated)
        advice = calibrated.run().result["next_steps"][0]
        after = self.plan(calibrated)
        assert after["tightest_min_win_rate"] < before["tightest_min_win_rate"]
        assert after["advice"] in advice

    def test_it_needs_no_outputs_key_or_calibration(self, project):
        for name in ("candidate", "baseline"):
            (project.root / f"{name}.jsonl").unlink()
        del project.env["TEST_JUDGE_KEY"]
        ran = project.gate("plan")
        assert ran.exit == 0 and "unknown" in ran.text and "harmless" in ran.text
        assert self.plan(project)["exhaustive"]["calls"] == 40


def test_errors_outside_the_prefix_do_not_block_a_run_that_stopped(calibrated):
    calibrated.suite("W" * 400)
    rows = calibrated.read("cases.jsonl")
    calibrated.write("cases.jsonl", [row | {"critical": n < 8} for n, row in enumerate(rows)])
    broken = [f"x{n}" for n in range(4)]
    calibrated.judge.decide = lambda a: Http(500) if any(map(a.mentions, broken)) else fair(a)
    assert calibrated.run().exit == PASS
