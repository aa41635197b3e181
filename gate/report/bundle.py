"""The files that a run leaves in its output folder."""

import json
from collections.abc import Iterator
from dataclasses import fields
from pathlib import Path

from gate.decision.result import Run
from gate.judge.call import Usage
from gate.judge.judgment import Judgment
from gate.pipeline.stored import CASE_RESULTS, write_case_results
from gate.report.comment import render_comment, render_error
from gate.report.junit import render_junit, render_junit_error
from gate.report.run_page import render_run_page
from gate.report.stream import write_pieces

RESULT = "result.json"
COMMENT = "comment.md"
JUDGMENTS = "judgments.jsonl"
PAGE = "report.html"
JUNIT = "junit.xml"


def write_reports(run: Run, out: Path) -> None:
    """result.json comes last: where it exists, the other files are whole and of the same run."""
    write_pieces(out / COMMENT, [render_comment(run)])
    write_pieces(out / JUDGMENTS, _judgment_lines(run))
    write_pieces(out / PAGE, render_run_page(run))
    write_pieces(out / JUNIT, render_junit(run))
    write_case_results(out, run.cases)
    write_pieces(out / RESULT, [run.result.model_dump_json(indent=2), "\n"])


def clear_reports(out: Path) -> None:
    """Remove an earlier run's files, so that none can be taken for this run's."""
    for name in (RESULT, COMMENT, JUDGMENTS, PAGE, JUNIT, CASE_RESULTS):
        (out / name).unlink(missing_ok=True)


def write_error(out: Path, name: str, message: str) -> None:
    write_pieces(out / COMMENT, [render_error(name, message)])
    write_pieces(out / JUNIT, render_junit_error(name, message))


def _judgment_lines(run: Run) -> Iterator[str]:
    names = {kind: [field.name for field in fields(kind)] for kind in (Judgment, Usage)}
    encode = json.JSONEncoder(
        ensure_ascii=False,
        default=lambda record: {name: getattr(record, name) for name in names[type(record)]},
    ).encode
    for case in run.cases:
        for judgment in case.judgments:
            line = encode(judgment)
            # JSON allows these three raw, but many readers end a line at them.
            for separator in "\x85\u2028\u2029":
                if separator in line:
                    line = line.replace(separator, f"\\u{ord(separator):04x}")
            yield line + "\n"
