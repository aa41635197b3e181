import re

from tests.labelling.voters import LABELS, by_quality, first_run, label, serving


def contrary(*texts):
    """Wrong on the pairs that have a winner."""
    return {"A": "B", "B": "A"}.get(right := by_quality(*texts), right)


def test_each_stage_names_the_next_command(project):
    label(first_run(project, "WLWL00"), "sample")
    with serving(project, "first") as voter:
        voter.vote_on_all()
    said = label(project, "status")
    assert "first (annotator, synthetic): 12 votes on 12 items" in said
    assert "Next: `gate label --as NAME`. Votes are missing on 12 items" in said
    with serving(project, "second") as voter:
        voter.vote_on_all(contrary)
    said = label(project, "status")
    assert re.search(r"winner +2 +5 +0 +4 +2 tie", said)
    assert "Next: `gate label adjudicate --as NAME`, to settle 4 split items" in said
    assert "No item needs your labelling" in label(project, "--as", "third")
    with serving(project, "third", "adjudication") as third:
        assert third.votes == [{"winner": None}] * 4
        with serving(project, "fourth", "adjudication") as fourth:
            third.vote_on_all()
            assert "Someone else" in fourth.vote(0, "winner", "tie").text
    assert len(project.read(LABELS)) == 28
    assert "Next: `gate calibrate`" in label(project, "status")
    assert project.calibrate().exit == 0


def test_a_critical_criterion_needs_failures(project):
    project.rubric["criteria"][0]["critical"] = True
    project.config["floor"]["criteria"] = None
    said = label(project, "status")
    assert "`gate label sample --pairs 0 --singles 20`" in said and "10 of 20 failures" in said


def test_votes_that_do_not_count_are_named_and_options_carry_over(project):
    project.config_path = "other.yml"
    project.config["calibration"]["label_sources"] = ["human"]
    said = label(project, "-c", "other.yml", "status")
    assert "not counted (`label_sources`)" in said
    assert "`gate label --as NAME -c other.yml`" in said
