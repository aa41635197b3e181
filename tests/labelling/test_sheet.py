import csv
import re
import zipfile

import openpyxl
import pytest

from tests.labelling.voters import (
    ITEMS,
    LABELS,
    RULINGS,
    SCRIPT,
    by_quality,
    first_run,
    label,
    right_labels,
)

HOSTILE = ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", "007", "1/2", "_x0041_", 'a";=1\n=2', "中文\x07"]


def load(path):
    if path.suffix == ".xlsx":
        header, *rows = openpyxl.load_workbook(path)["Items"].values
        return [dict(zip(header, (cell or "" for cell in row), strict=True)) for row in rows]
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def store(path, rows, **dialect):
    grid = [list(rows[0]), *(list(row.values()) for row in rows)]
    if path.suffix == ".xlsx":
        book = openpyxl.load_workbook(path)
        for line, row in enumerate(grid, 1):
            for column, value in enumerate(row, 1):
                book["Items"].cell(line, column).value = value
        book.save(path)
    else:
        with path.open("w", encoding="utf-8-sig", newline="") as file:
            csv.writer(file, **dialect).writerows(grid)


def filled(project, name="first.csv", *options, choose=by_quality):
    path = project.root / name
    assert f"`gate label import {name}`" in label(
        project, "export", name, "--as", path.stem, *options
    )
    rows = [row for row in load(path) if row["key"] != "rubric"]
    for row in rows:
        texts = [row[column] for column in ("Answer A", "Answer B") if row.get(column)]
        row |= {name: choose(*texts) for name in row if name.startswith("vote") and not row[name]}
    return path, rows


def is_right(project, votes):
    right, rows = right_labels(project), project.read(LABELS)
    return len(rows) == votes and all(row["label"] == right[row["item"]] for row in rows)


@pytest.mark.parametrize("name", ["first.xlsx", "first.csv"])
def test_votes_reach_their_sides_from_a_sorted_and_retyped_sheet(sampled, name):
    path, rows = filled(sampled, name, choose=lambda *texts: f" {by_quality(*texts).swapcase()} ")
    assert not any(item["id"] in str(rows) for item in sampled.read(ITEMS))
    rows = [dict(reversed(row.items())) for row in sorted(rows, key=lambda row: row["Answer A"])]
    store(path, rows, delimiter=";")
    assert "Imported 12 votes" in label(sampled, "import", name, *SCRIPT)
    assert "12 were saved already" in label(sampled, "import", name, *SCRIPT)
    assert is_right(sampled, 12)


def test_a_sheet_that_is_handed_to_someone_else_keeps_its_sides(sampled):
    path, rows = filled(sampled)
    store(path, [row | {"annotator": "second"} for row in rows])
    label(sampled, "import", path.name)
    assert is_right(sampled, 12) and sampled.read(LABELS)[0]["annotator"] == "second"


def test_one_bad_row_stops_the_whole_import(sampled):
    path, rows = filled(sampled)
    first, second, *rest = rows
    other = "A" if first["vote winner"] != "A" else "B"
    for changed, message in (
        ([first | {"vote winner": "maybe"}], "`maybe`. Use one of `A`, `tie`, `B`"),
        ([first | {"vote winner": "pass"}], "Use one of `A`"),
        ([first | {"vote right": "pass"}], "is not asked of this item"),
        ([first | {"key": "labelling-0"}], "no item has the key"),
        ([first | {"key": ""}], "no item's `key`"),
        ([first | {"key": second["key"]}], "Sort whole rows only"),
        ([first | {"Answer A": first["Answer B"], "Answer B": first["Answer A"]}], "wrong answer"),
        ([first, first | {"vote winner": other}], "another vote on the same item"),
        ([first | {"annotator": "second"}], "one person's votes"),
    ):
        store(path, [*rest, *changed])
        ran = sampled.gate("label", "import", path.name)
        assert ran.exit == 2 and message in ran.text and "first.csv:" in ran.text, ran
        assert not (sampled.root / LABELS).exists()


def test_nothing_is_overwritten_unasked(sampled):
    path, rows = filled(sampled)
    assert "holds no votes" in sampled.gate("label", "import", path.name).text
    store(path, rows)
    assert "may hold votes" in sampled.gate("label", "export", path.name, "--as", "first").text
    label(sampled, "import", path.name)
    store(path, [rows[0] | {"vote winner": "A" if rows[0]["vote winner"] != "A" else "B"}])
    assert "`--overwrite`" in sampled.gate("label", "import", path.name).text
    assert is_right(sampled, 12)
    assert "Imported 1 vote " in label(sampled, "import", path.name, "--overwrite")
    assert len(sampled.read(LABELS)) == 12 and not is_right(sampled, 12)


def test_adjudication_and_review_go_through_sheets_too(project):
    project.judge.decide = lambda asked: "A" if len(asked.answers) == 2 else "pass"
    label(first_run(project, "WL"), "sample", "--singles", 0)
    for name, options, choose in (
        ("first.csv", (), by_quality),
        ("second.csv", (), lambda *_: "tie"),
        ("third.csv", ("--for", "adjudication"), by_quality),
        ("fourth.csv", ("--for", "review"), by_quality),
    ):
        store(*filled(project, name, *options, choose=choose))
        label(project, "import", name, *SCRIPT)
    assert [row["role"] for row in project.read(LABELS)] == ["annotator"] * 4 + ["adjudicator"] * 2
    assert {row["case"]: row["label"] for row in project.read(RULINGS)} == {
        "c0": "win",
        "c1": "loss",
    }


@pytest.mark.parametrize("name", ["sheet.xlsx", "sheet.csv"])
def test_text_stays_text_and_whole(project, name):
    long = "A long answer, 很长。\n" * 3000 + "x" * 40_000
    project.rubric["criteria"][0]["question"] = project.rubric["guidance"] = "=1+1"
    rows = [{"id": n, "input": ".", "a": t, "b": "."} for n, t in enumerate([*HOSTILE, long])]
    project.write(ITEMS, rows)
    project.write(LABELS, [])
    label(project, "export", name, "--as", "=first")
    path = project.root / name
    cells = [cell for row in load(path) for cell in row.values()]
    if name.endswith(".xlsx"):
        with zipfile.ZipFile(path) as book:
            assert not any(b"<f>" in book.read(part) for part in book.namelist())
        assert max(map(len, cells)) < 2000
    else:
        assert not any(re.search(r'(^|[\n\t;,])"*[=+\-@]', cell) for cell in cells)
    parts = (re.fullmatch(r"(?s)\[Answer . \w+, \d+ of \d+\]\n(.*)", cell) for cell in cells)
    assert "".join(part[1] for part in parts if part) == long
    assert all(any(cell.endswith(f"]\n{text}") for cell in cells) for text in ("007", "中文"))
