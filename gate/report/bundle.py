"""The files that a run leaves in its output folder."""

from pathlib import Path

from gate.decision.result import Run
from gate.files import write_text
from gate.inputs.writers import write_lines
from gate.pipeline.stored import CASE_RESULTS
from gate.report.comment import render_comment, render_error
from gate.report.junit import render_junit, render_junit_error
from gate.report.run_page import render_run_page

RESULT = "result.json"
COMMENT = "comment.md"
JUDGMENTS = "judgments.jsonl"
PAGE = "report.html"
JUNIT = "junit.xml"


def write_reports(run: Run, out: Path) -> None:
    """result.json comes last: where it exists, the other files are whole and of the same run."""
    write_text(out / COMMENT, render_comment(run))
    write_lines(out / JUDGMENTS, (each for case in run.cases for each in case.judgments))
    write_text(out / PAGE, render_run_page(run))
    write_text(out / JUNIT, render_junit(run))
    write_lines(out / CASE_RESULTS, run.cases)
    write_text(out / RESULT, [run.result.model_dump_json(indent=2), "\n"])


def clear_reports(out: Path) -> None:
    """Remove an earlier run's files, so that none can be taken for this run's."""
    for name in (RESULT, COMMENT, JUDGMENTS, PAGE, JUNIT, CASE_RESULTS):
        (out / name).unlink(missing_ok=True)


def write_error(out: Path, name: str, message: str) -> None:
    write_text(out / COMMENT, render_error(name, message))
    write_text(out / JUNIT, render_junit_error(name, message))
