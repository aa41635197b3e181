import json
import tracemalloc

import pytest

from gate.decision.result import Result
from gate.errors import InputError
from gate.report.bundle import clear_reports, write_error, write_reports
from tests.report import builders as make

FILES = {
    "result.json",
    "comment.md",
    "judgments.jsonl",
    "report.html",
    "junit.xml",
    "case-results.jsonl",
}


def names(folder):
    return {path.name for path in folder.iterdir()}


def test_a_run_writes_its_files_and_clearing_removes_only_those(tmp_path):
    run = make.run([make.case("a", "loss")])
    write_reports(run, tmp_path)
    assert names(tmp_path) == FILES
    assert Result.model_validate_json((tmp_path / "result.json").read_bytes()) == run.result
    (tmp_path / "notes.txt").touch()
    clear_reports(tmp_path)
    clear_reports(tmp_path / "missing")
    assert names(tmp_path) == {"notes.txt"}


def test_there_is_no_result_unless_every_other_file_was_written(tmp_path):
    (tmp_path / "case-results.jsonl").mkdir()
    with pytest.raises(InputError):
        write_reports(make.run([make.case("a")]), tmp_path)
    assert "result.json" not in names(tmp_path)


def test_an_error_leaves_a_comment_and_a_red_test(tmp_path):
    write_error(tmp_path, "bot", "cases.csv:14: id `7` appears twice.")
    assert names(tmp_path) == {"comment.md", "junit.xml"}
    assert all("cases.csv:14" in path.read_text("utf-8") for path in tmp_path.iterdir())


def test_each_judgment_is_one_line_with_its_text_intact(tmp_path):
    why = make.EVERYTHING_NASTY
    write_reports(make.run([make.case("退款", "loss", why=why)]), tmp_path)
    text = (tmp_path / "judgments.jsonl").read_text("utf-8")
    first, second = map(json.loads, text.splitlines())
    assert "退款" in text
    assert (first["order"], second["order"]) == ("ab", "ba")
    assert first["explanations"]["winner"] == why
    assert first["tokens"]["input"] == 900
    expected = {"case", "digest", "identity", "verdicts", "served_model", "latency", "attempts"}
    assert expected <= set(first)


def test_memory_does_not_grow_with_the_size_of_the_reports(tmp_path):
    def peak(cases):
        long = "word " * 4000
        run = make.run([make.case(str(n), "loss", candidate=long, why=long) for n in range(cases)])
        tracemalloc.start()
        try:
            write_reports(run, tmp_path)
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(300) < 1.5 * peak(100)
