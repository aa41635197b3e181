"""Retries, deadlines, panels and the cache, through the command."""

import itertools
import sqlite3
import time
from collections import Counter
from contextlib import closing

import pytest

from gate.judge.cache import Cache
from tests.support.judge import HANG, RESET, TRICKLE, Http, Says, fair
from tests.support.project import ERROR, INCONCLUSIVE, KEY, PASS, UNTRUSTED

NOW = {"retry-after": "0"}


def first_times(project, times, fault):
    seen = Counter()

    def decide(asked):
        seen[asked.prompt] += 1
        return fault if asked.mentions("x0") and seen[asked.prompt] <= times else fair(asked)

    project.judge.decide = decide


@pytest.mark.parametrize(
    "fault", [Http(503, headers=NOW), Http(502, "<html>", NOW), Says('{"winner": "C"}')], ids=str
)
@pytest.mark.parametrize(("times", "errors"), [(2, 0), (3, 1)])
def test_retries_are_bounded(calibrated, fault, times, errors):
    calibrated.config["judge"]["max_retries"] = 2
    first_times(calibrated, times, fault)
    ran = calibrated.run()
    assert (len(ran.asked), ran.pairwise("errors")) == (44, (errors,))
    assert calibrated.read("gate-out/judgments.jsonl")[0]["attempts"] == 3


@pytest.mark.parametrize(
    "fault", [Says("", finish="length"), Says(None, finish="content_filter")], ids=str
)
def test_what_a_retry_cannot_mend_is_not_retried(calibrated, fault):
    calibrated.config["judge"]["max_retries"] = 2
    first_times(calibrated, 9, fault)
    assert len(calibrated.run().asked) == 40


@pytest.mark.parametrize(
    ("fault", "kind"), [(HANG, "timeout"), (TRICKLE, "timeout"), (RESET, "unavailable")]
)
def test_one_deadline_covers_the_whole_call(calibrated, fault, kind):
    calibrated.config["judge"]["timeout_seconds"] = 1
    first_times(calibrated, 1, fault)
    assert calibrated.run().result["judge"]["errors_by_kind"] == {kind: 2}


def test_a_429_pauses_everyone_and_costs_no_retry(calibrated):
    times = []

    def decide(asked):
        times.append(time.monotonic())
        return Http(429, headers={"retry-after-ms": "300"}) if len(times) == 20 else fair(asked)

    calibrated.judge.decide = decide
    ran = calibrated.run()
    assert (ran.exit, len(ran.asked), ran.result["judge"]["errors"]) == (PASS, 41, 0)
    assert times[20 + 16] - times[19] >= 0.3  # only those already under way may come sooner


def test_an_outage_ends_the_asking_even_with_useless_replies_between(calibrated):
    replies = itertools.cycle([Http(503, headers=NOW), Says("No verdict.")])
    calibrated.suite("W" * 140)
    calibrated.judge.decide = lambda asked: next(replies)
    ran = calibrated.run()
    assert (ran.exit, ran.result["judge"]["errors"]) == (INCONCLUSIVE, 280)
    assert 90 <= len(ran.asked) <= 140


def test_endless_429s_end(calibrated):
    calibrated.judge.decide = lambda asked: Http(429, headers=NOW)
    ran = calibrated.run()
    assert (ran.exit, ran.result["judge"]["errors_by_kind"]) == (INCONCLUSIVE, {"rate_limited": 40})


@pytest.mark.parametrize(
    ("fault", "said"),
    [
        (Http(429, headers={"retry-after": "86400"}), "86,400 s"),
        (Http(401, {"error": {"message": f"Bad key {KEY}"}}), "TEST_JUDGE_KEY"),
        (Http(429, {"error": {"message": "No credit", "code": "insufficient_quota"}}), "No credit"),
        (
            Http(
                400,
                {"error": {"message": "No", "param": "temperature", "code": "unsupported_value"}},
            ),
            "temperature",
        ),
    ],
    ids=["long-wait", "key", "quota", "parameter"],
)
def test_a_lasting_refusal_stops_the_run_at_once(project, fault, said):
    project.config["judge"] |= {"max_retries": 4, "params": {"temperature": 0}}
    project.calibrate()
    project.judge.decide = lambda asked: fault
    ran = project.run()
    assert ran.exit == ERROR and len(ran.asked) <= 8 and said in ran.text
    assert KEY not in ran.text and not project.files_holding(KEY)


def test_a_key_echoed_in_an_explanation_is_not_stored(calibrated):
    calibrated.judge.decide = lambda asked: Says(asked.reply(fair(asked)).replace("So it is", KEY))
    assert calibrated.run().exit == PASS and not calibrated.files_holding(KEY)


def test_a_server_that_is_down_is_not_asked_about_every_case(calibrated):
    calibrated.suite("W" * 140)
    calibrated.judge.decide = lambda asked: Http(503)
    ran = calibrated.run()
    assert (ran.exit, ran.pairwise("errors")) == (INCONCLUSIVE, (140,)) and len(ran.asked) < 70


def test_a_proxy_is_used(calibrated):
    calibrated.config["judge"]["base_url"] = "http://judge.invalid/v1"
    proxy = calibrated.judge.url.removesuffix("/v1")
    calibrated.env |= {"http_proxy": proxy, "no_proxy": ""}
    ran = calibrated.run()
    assert ran.exit == PASS and ran.asked[0].headers["host"] == "judge.invalid"


class TestPanel:
    def test_samples_are_asked_once_and_never_add_to_n(self, project):
        project.config["judge"]["samples"] = 3
        project.calibrate()
        project.suite("W")
        ran = project.run()
        assert (len(ran.asked), ran.pairwise("wins", "units"), project.run().asked) == (
            6,
            (1, 1),
            [],
        )

    @pytest.mark.parametrize(
        ("second", "third", "outcome", "split"),
        [
            (None, None, "win", False),
            (None, "tie", "win", True),
            ("tie", "tie", "tie", True),
            ("tie", "uncertain", "uncertain", True),
            (None, Http(500), "win", False),
            ("tie", Http(500), "error", True),
        ],
    )
    def test_the_majority_decides(self, project, second, third, outcome, split):
        member = {k: project.config["judge"][k] for k in ("provider", "base_url", "api_key_env")}
        project.config["judge"]["panel"] = [member | {"model": name} for name in ("two", "three")]
        project.config["mode"] = "advisory"
        project.suite("W")
        project.judge.decide = lambda a: (
            {"two": second, "three": third}.get(a.body["model"]) or fair(a)
        )
        project.run()
        (case,) = project.read("gate-out/case-results.jsonl")
        assert (case["outcome"], case["split"]) == (outcome, split)

    def test_a_panel_is_another_judge_and_each_member_is_frozen(self, calibrated):
        member = {k: calibrated.config["judge"][k] for k in ("provider", "base_url", "api_key_env")}
        calibrated.config["judge"]["panel"] = [member | {"model": "two"}]
        assert calibrated.run().exit == UNTRUSTED
        served = {"umpire-1": "umpire-1", "two": "two-a"}
        calibrated.judge.decide = lambda a: Says(a.reply(fair(a)), model=served[a.body["model"]])
        assert calibrated.calibrate().result["served_models"] == ["umpire-1", "two-a"]
        served["two"] = "two-b"
        assert calibrated.run().exit == UNTRUSTED


class TestCache:
    def test_another_endpoint_or_served_model_is_asked_anew(self, calibrated):
        calibrated.run()
        calibrated.config["judge"]["base_url"] = calibrated.judge.url.replace("/v1", "/v2")
        assert len(calibrated.run().asked) == 40
        calibrated.judge.model = "umpire-1b"
        calibrated.calibrate()
        assert len(calibrated.run().asked) == 40

    def test_a_changed_byte_is_no_verdict(self, calibrated):
        calibrated.run()
        with closing(sqlite3.connect(calibrated.root / ".gate/cache/judgments.sqlite")) as db, db:
            db.execute("""UPDATE entries SET value = replace(value, '"tie"', '"A"')""")
        ran = calibrated.run()
        assert (len(ran.asked), ran.pairwise("ties")) == (16, (8,))

    def test_a_damaged_file_is_started_afresh(self, calibrated):
        calibrated.run()
        (calibrated.root / ".gate/cache/judgments.sqlite").write_bytes(b"not a database" * 999)
        ran = calibrated.run()
        assert ran.exit == PASS and "damaged" in ran.text and calibrated.run().asked == []

    @pytest.mark.parametrize("byte", [b"\xff", b"x", b" "])
    def test_it_works_again_after_damage_to_its_schema(self, tmp_path, byte):
        path = tmp_path / "cache.sqlite"
        with Cache(path, megabytes=1) as cache:
            cache.put("old", 1)
        whole = path.read_bytes()
        for at in range(whole.index(b"tableentries"), whole.index(b"used INT)") + 9):
            path.write_bytes(whole[:at] + byte + whole[at + 1 :])
            with Cache(path, megabytes=1) as cache:
                assert cache.get("old") in (1, None)
                cache.put("new", 2)
            with Cache(path, megabytes=1) as cache:
                cache.put("new", 2)
                assert (cache.get("new"), cache.problem) == (2, None), at

    def test_a_folder_that_cannot_be_written_costs_only_the_cache(self, calibrated):
        (calibrated.root / ".gate/cache/judgments.sqlite").mkdir()
        ran = calibrated.run()
        assert ran.exit == PASS and "a rerun may pay again" in ran.text

    def test_its_size_is_bounded_and_what_is_used_stays(self, tmp_path, monkeypatch):
        path = tmp_path / "cache.sqlite"
        for day in range(4):
            monkeypatch.setattr(time, "time", lambda day=day: 86_400 * (day + 1))
            with Cache(path, megabytes=1) as cache:
                cache.get("0-0")
                for n in range(500):
                    cache.put(f"{day}-{n}", "x" * 900)
        with Cache(path, megabytes=1) as cache:
            assert [bool(cache.get(key)) for key in ("0-0", "0-1", "3-499")] == [True, False, True]
        assert path.stat().st_size <= 2**20
