import pytest

from tests.labelling.voters import ITEMS, LABELS, RULINGS, first_run, label, run, serving
from tests.support.judge import fair


@pytest.fixture
def doubtful(project):
    """Two flips, an abstention on a pair and a false critical alarm."""

    def decide(asked):
        if len(asked.answers) == 1:
            return "fail" if asked.mentions("x3") else fair(asked)
        if asked.mentions("x0") or asked.mentions("x1"):
            return "A"
        return "uncertain" if asked.mentions("x2") else fair(asked)

    project.rubric["criteria"][0]["critical"] = True
    project.judge.decide = decide
    return first_run(project, "WLTWWW")


def test_rulings_override_the_judge_and_stay_out_of_the_gold(doubtful):
    assert "4 items to rule on" in label(doubtful, "status")
    with serving(doubtful, "first", "review") as voter:
        assert voter.votes == [{"winner": None}] * 3 + [{"right": None}]
        voter.vote_on_all()
    rulings = {(row["case"], row["label"]) for row in doubtful.read(RULINGS)}
    assert rulings == {("c0", "win"), ("c1", "loss"), ("c2", "tie"), ("c3", "pass")}
    assert not (doubtful.root / LABELS).exists() and not (doubtful.root / ITEMS).exists()
    assert "No item needs your review" in label(doubtful, "review", "--as", "second")
    ran = doubtful.run("--exhaustive")
    assert ran.pairwise("wins", "ties", "losses", "disagreements", "uncertain") == (4, 1, 1, 0, 0)
    assert ran.result["floor"]["failed"] == 0


def test_two_people_cannot_leave_rulings_that_contradict_each_other(doubtful):
    with (
        serving(doubtful, "first", "review") as first,
        serving(doubtful, "second", "review") as second,
    ):
        first.vote(3, "right", "pass")
        for choice in ("fail", None):
            assert second.vote(3, "right", choice).status_code == 409
    assert [row["annotator"] for row in doubtful.read(RULINGS)] == ["first"]


def test_a_panels_split_goes_to_review(project):
    dissent = iter(["B"])
    project.config["judge"]["samples"] = 3
    project.judge.decide = lambda asked: (
        next(dissent, "tie") if len(asked.answers) == 2 else fair(asked)
    )
    with serving(first_run(project, "TT"), "first", "review") as voter:
        assert voter.votes == [{"winner": None}]


def test_a_ruling_binds_to_the_exact_outputs(doubtful):
    with serving(doubtful, "first", "review") as voter:
        voter.vote_on_all()
    doubtful.edit("baseline.jsonl", 0, output="Another of quality 1.")
    with serving(run(doubtful), "first", "review") as voter:
        assert voter.votes.count({"winner": None}) == 1
