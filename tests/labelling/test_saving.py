import random
import threading
from concurrent.futures import ThreadPoolExecutor

import httpx
import openpyxl
import pytest

from gate.files import Source
from gate.inputs.readers import read_items, read_labels
from gate.inputs.writers import write_table
from tests.labelling.voters import ITEMS, LABELS, SCRIPT, first_run, label, run, serving, spawned


def labels(project, name=LABELS):
    return read_labels(Source.of(project.root / name))


def test_kills_lose_no_acknowledged_vote_while_two_people_share_the_files(project):
    label(first_run(project, "T" * 120, min_items=100), "sample", "--singles", 0)
    items = {frozenset((row["a"], row["b"])): row for row in project.read(ITEMS)}
    saved = set()

    def work(name):
        chance = random.Random(name)
        for _ in range(3):
            with spawned(project, "--as", name, *SCRIPT) as (process, voter):
                kill = threading.Timer(chance.uniform(0, 0.08), process.kill)
                try:
                    places = [place for place, vote in enumerate(voter.votes) if not vote["winner"]]
                    for turn, place in enumerate(places[:35]):
                        shown = voter.answers(place)
                        voter.vote(place, "winner", "A").raise_for_status()
                        item = items[frozenset(shown)]
                        saved.add((item["id"], name, "a" if item["a"] == shown[0] else "b"))
                        if turn == 5:
                            kill.start()
                except httpx.TransportError:
                    pass
                assert process.wait() == -9
            assert set(saved) <= {
                (each.item, each.annotator, each.label) for each in labels(project)
            }

    project.save()
    project.save = lambda: None  # both threads would rewrite the policy under the other's process
    with ThreadPoolExecutor() as pool:
        list(pool.map(work, ["first", "second"]))
    assert len(saved) >= 36


KEPT = {
    "labels.csv": (
        "\ufeffOur labels;;;\r\n\r\nNote;Item;Annotator;Label\r\n"
        '"two\r\nlines; 中文";{0};other;A\r\nnot yet;{1};other;\r\n'
    ),
    "spaced.csv": 'item, annotator, label, note\n{0}, other, a, "so, so"',
    "labels.tsv": "item\tannotator\tlabel\tnote\n{0}\tother\ttie\t=1\n",
    "labels.jsonl": '{{"Item":"{0}",  "annotator":"other","label":"a","n":1.50}}\r\n\r\n{{}}',
    "labels.json": '[\n{{"item": "{0}", "annotator": "other", "label": "a", "n": [1]}}\n]\n',
}


@pytest.mark.parametrize("name", KEPT)
def test_a_teams_own_table_keeps_every_row_and_column(sampled, name):
    path = sampled.root / name
    path.write_bytes(KEPT[name].format(*(row["id"] for row in sampled.read(ITEMS))).encode())
    before = path.read_bytes().splitlines()
    sampled.config["calibration"]["labels"] = name
    with serving(sampled, "first") as voter:
        voter.vote_on_all()
        voter.vote(0, "winner", None).raise_for_status()
        voter.vote(1, "winner", "tie").raise_for_status()
    assert [each.annotator for each in labels(sampled, name)] == ["other"] + ["first"] * 11
    assert all(line in path.read_bytes() for line in before)


def test_a_workbook_keeps_its_title_its_other_sheets_and_the_note_on_a_changed_vote(sampled):
    book, path = openpyxl.Workbook(), sampled.root / "labels.xlsx"
    item = sampled.read(ITEMS)[0]["id"]
    for row in (
        ["Our labels"],
        ["Item", "Annotator", "Label", "Note"],
        [item, "first", "tie", "hm"],
    ):
        book.active.append(row)
    book.create_sheet("Plans").append(["Keep this"])
    book.save(path)
    sampled.config["calibration"]["labels"] = path.name
    with serving(sampled, "first") as voter:
        voter.vote_on_all(lambda *texts: "A" if len(texts) == 2 else "pass")
    assert len(labels(sampled, path.name)) == 12
    book = openpyxl.load_workbook(path)
    assert (book.active["A1"].value, book["Plans"]["A1"].value) == ("Our labels", "Keep this")
    (noted,) = (row for row in book.active.values if "hm" in row)
    assert noted[0] == item and noted[2] in "ab"


def test_an_empty_workbook_gets_a_header(sampled):
    openpyxl.Workbook().save(sampled.root / "labels.xlsx")
    sampled.config["calibration"]["labels"] = "labels.xlsx"
    with serving(sampled, "first") as voter:
        voter.vote(0, "winner", "tie").raise_for_status()
    assert [each.label for each in labels(sampled, "labels.xlsx")] == ["tie"]


def test_an_edit_that_would_not_read_back_never_reaches_the_disk(sampled, monkeypatch):
    path = sampled.root / "labels.csv"
    path.write_text(before := f"item,annotator,label\n{sampled.read(ITEMS)[0]['id']},other,a\n")
    sampled.config["calibration"]["labels"] = path.name
    monkeypatch.setattr("gate.labelling.workspace.edited", lambda *_: b"item,annotator,label\n")
    with serving(sampled, "first") as voter:
        assert "is unchanged" in voter.vote(0, "winner", "A").text
    assert path.read_text() == before


@pytest.mark.parametrize("name", ["items.csv", "items.xlsx", "items.json"])
def test_items_come_back_exactly_from_any_table(project, name):
    first_run(project, "WWW")
    trace = [{"kind": "tool_call", "tool": "refund", "text": "{}"}]
    project.edit("cases.jsonl", 0, input=[{"role": "user", "content": "你好"}], tags=["x", "y"])
    for place, output in enumerate(["=1+1\n-2", "", {"n": 7}]):
        project.edit("candidate.jsonl", place, output=output, trace=trace)
    label(run(project), "sample")
    path = project.root / name
    write_table(path, [{"id": "own", "input": "Ours?", "a": "1", "b": "2", "owner": "sales"}])
    project.config["calibration"]["items"] = name
    label(project, "sample")
    own, *added = read_items(Source.of(path))
    assert own.case.extra == {"owner": "sales"}
    assert [(i.case.id, i.case.digest(), i.case.tags, i.a, i.b, i.output) for i in added] == [
        (i.case.id, i.case.digest(), i.case.tags, i.a, i.b, i.output)
        for i in read_items(Source.of(project.root / ITEMS))
    ]
