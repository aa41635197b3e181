import json
import socket

import pytest

from tests.labelling.voters import ITEMS, LABELS, first_run, label, right_labels, run, serving


def test_sides_differ_between_people_and_every_vote_reaches_its_side(project):
    label(first_run(project, "WL" * 8, min_items=13), "sample")
    lefts = []
    for name in ("first", "second"):
        with serving(project, name) as voter:
            lefts.append({voter.answers(item)[0] for item in range(16)})
            voter.vote_on_all()
    assert 0 < len(lefts[0] & lefts[1]) < 16
    right = right_labels(project)
    rows = project.read(LABELS)
    assert len(rows) == 64 and all(row["label"] == right[row["item"]] for row in rows)


def test_the_page_is_told_only_what_the_judge_sees(project):
    first_run(project, "W")
    hidden = {"context": "secret", "tags": ["secret"], "group": "secret", "note": "secret"}
    project.write("cases.jsonl", [{"id": "secret", "input": "Q", "reference": "R", **hidden}])
    for name in ("candidate", "baseline"):
        trace = [{"role": "assistant", "content": "secret"}]
        project.edit(f"{name}.jsonl", 0, id="secret", model="secret", trace=trace)
    label(run(project), "sample")

    def told():
        with serving(project, "first", everything=True) as voter:
            return [voter.get(path) for path in ("session", "items/0", "items/1", "items/2")]

    before = told()
    assert [panel["title"] for panel in before[1]["given"]] == ["Request", "Reference"]
    assert "secret" not in json.dumps(before)
    # Neither another person's votes nor which answer is `a` changes one byte of it.
    with serving(project, "second") as voter:
        voter.vote_on_all()
    pair = project.read(ITEMS)[0]
    project.edit(ITEMS, 0, a=pair["b"], b=pair["a"])
    assert told() == before


def test_a_vote_can_be_changed_and_taken_back_under_any_spelling_of_the_name(sampled):
    with serving(sampled, "first") as voter:
        voter.vote(0, "winner", "A")
        shown = voter.answers(0)
    with serving(sampled, "First") as voter:
        place = voter.votes.index({"winner": "A"})
        assert voter.answers(place) == shown
        voter.vote(place, "winner", "tie")
        assert [row["label"] for row in sampled.read(LABELS)] == ["tie"]
        voter.vote(place, "winner", None)
    assert sampled.read(LABELS) == []


def test_an_item_that_was_edited_meanwhile_takes_no_vote(sampled):
    with serving(sampled, "first") as voter:
        sampled.write(ITEMS, [row | {"input": "Another?"} for row in sampled.read(ITEMS)])
        refused = voter.vote(0, "winner", "A")
    assert refused.status_code == 409 and "has changed" in refused.text
    assert not (sampled.root / LABELS).exists()


def test_only_the_page_itself_gets_in_and_only_with_a_proper_vote(sampled):
    vote = {"item": 0, "subject": "winner", "choice": "A"}
    with serving(sampled, "first") as voter:
        for headers in (
            {"X-Gate-Token": ""},
            {"X-Gate-Token": "guess"},
            {"Host": "rebound.invalid"},
            {"Host": "localhost.rebound.invalid"},
            {"Origin": "http://other.invalid"},
            {"Origin": "http://127.0.0.1:1"},
            {"Origin": "null"},
        ):
            assert voter.http.get("/api/items/0", headers=headers).status_code == 403
            assert voter.http.post("/api/votes", json=vote, headers=headers).status_code == 403
        for change, status in (
            ({"choice": "pass"}, 400),
            ({"subject": "right"}, 400),
            ({"item": -1}, 400),
            ({"annotator": "second"}, 400),
            ({"item": 99}, 404),
            ({"choice": "A" * 5000}, 413),
        ):
            assert voter.http.post("/api/votes", json=vote | change).status_code == status
        assert voter.http.post("/api/votes", content=b"[" * 4000).status_code == 400
        assert voter.http.get("/%2e%2e/server.py").status_code == 404
        page = voter.http.get("/")
    assert page.headers["Content-Security-Policy"].startswith("default-src 'none'")
    assert voter.url.split("#")[1] not in page.text
    assert voter.address.startswith("http://127.0.0.1:")
    assert not (sampled.root / LABELS).exists()


@pytest.mark.parametrize(
    ("options", "message"), [(("--as", " "), "add `--as NAME`"), (("--as", "first"), "Port")]
)
def test_a_missing_name_and_a_taken_port_are_named(sampled, options, message):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        ran = sampled.gate("label", *options, "--no-browser", "--port", taken.getsockname()[1])
    assert ran.exit == 2 and message in ran.text
