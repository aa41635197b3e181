from collections import Counter

from tests.labelling.voters import ITEMS, first_run, label, right_labels, run


def test_both_systems_are_on_both_sides_and_among_the_single_outputs(project):
    first_run(project, "L" * 60, min_items=40)
    project.write(
        "candidate.jsonl",
        [{"id": f"c{n}", "output": f"x{n} quality 0", "model": "new-1"} for n in range(60)],
    )
    said = label(run(project), "sample")
    assert "Added 48 pairs" in said and "Added 48 single outputs" in said
    assert "Next: `gate label --as NAME`" in said
    labels = Counter(right_labels(project).values())
    assert all(labels[each] >= 14 for each in ("a", "b", "pass", "fail")), labels
    assert "new-1" not in (project.root / ITEMS).read_text()
    assert len({row["input"] for row in project.read(ITEMS) if "output" in row}) == 48


def test_the_draw_follows_the_seed_and_not_the_judge_or_the_order_of_rows(project):
    def drawn(*options):
        (project.root / ITEMS).unlink(missing_ok=True)
        label(project, "sample", *options)
        return project.read(ITEMS)

    first_run(project)
    first = drawn()
    project.config["judge"]["params"] = {"seed": 1}
    project.judge.decide = lambda asked: "uncertain"
    project.write("cases.jsonl", project.read("cases.jsonl")[::-1])
    run(project)
    assert drawn() == first
    assert drawn("--seed", 1) != first


def test_identical_pairs_and_crashes_are_left_out_and_a_small_run_is_named(project):
    first_run(project, "==WWW")
    project.edit("candidate.jsonl", 4, output=None, error="It crashed.")
    said = label(run(project), "sample")
    rows = project.read(ITEMS)
    assert {row["input"] for row in rows if "a" in row} == {"Question 2?", "Question 3?"}
    assert not any("error" in column for row in rows for column in row)
    assert "too small" in said and "needs 3 more" in said


def test_nothing_is_drawn_twice_even_under_another_name_and_mirrored(sampled):
    assert "Added 0 pairs" in label(sampled, "sample")
    rows = [row for row in sampled.read(ITEMS) if "a" in row]
    sampled.write(ITEMS, [r | {"id": n, "a": r["b"], "b": r["a"]} for n, r in enumerate(rows)])
    assert "Added 6 pairs" in label(sampled, "sample", "--pairs", 99, "--singles", 0, "--seed", 5)
    assert len({row["input"] for row in sampled.read(ITEMS)}) == 12


def test_questions_that_the_rubric_teaches_are_not_drawn(project):
    example = {"input": "question  1?", "a": "x", "b": "y", "winner": "a", "explanation": "So."}
    project.rubric["examples"] = [example]
    label(first_run(project, "WWW"), "sample")
    assert {row["input"] for row in project.read(ITEMS)} == {"Question 0?", "Question 2?"}


def test_without_a_run_it_says_to_make_one(project):
    (project.root / ITEMS).unlink()
    ran = project.gate("label", "--as", "first")
    assert ran.exit == 2 and "Run `gate run` first" in ran.text
