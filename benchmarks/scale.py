"""Every case judged by an instant judge, with two outputs of 2 KB each."""

from benchmarks.common import (
    CHINESE,
    ENGLISH,
    GATE,
    calibrated_project,
    forget,
    measure,
    table,
    write_suite,
)
from tests.support.judge import fair


def rows(project):
    previous = None
    for cases, words, language in (
        (10_000, ENGLISH, "English"),
        (100_000, ENGLISH, "English"),
        (100_000, CHINESE, "Chinese"),
    ):
        write_suite(project, "WWTTL" * (cases // 5), 2000, words)
        forget(project)
        run = measure(project, GATE, "run", "--exhaustive")
        previous = previous or run
        cpu = f"{run.cpu:.0f} s ({run.cpu / previous.cpu:.1f}×)"
        yield f"{cases:,}", language, f"{run.seconds:.0f} s", cpu, f"{run.mebibytes:.0f} MiB"


def main():
    with calibrated_project() as project:
        project.judge.decide = lambda asked: project.judge.asked.clear() or fair(asked)
        table(("cases", "text", "time", "CPU", "memory"), rows(project))
