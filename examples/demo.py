"""Calibrate the offline judge, then gate one good change and one bad one: `make demo`."""

import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

import click

EXAMPLE = Path(__file__).parent / "support"
COPY = Path("gate-out/demo")
VERDICTS = {0: "pass", 1: "fail", 3: "inconclusive", 4: "untrusted"}
CHANGES = (
    ("good", "pass", "A good change: search now matches plurals and other endings"),
    ("regressed", "fail", "A bad change: replies are cut to one sentence"),
)
NO_LLM = f"""\
No LLM took part. The assistant is a small rule-based program, the judge compares words with each
case's reference, and the calibration labels are synthetic. To judge with a model, edit
{COPY}/gate.yml:

    judge:
      provider: openai        # or anthropic, gemini, azure, bedrock, ollama
      model: gpt-6.1-terra

Then set OPENAI_API_KEY, and run `gate calibrate` and `gate run` in that folder. The demo replaces
the folder each time. For your own product, start with `gate init`."""


def heading(text):
    click.secho(f"\n━━ {text}\n", bold=True)


def gate(*arguments):
    click.secho(f"$ gate {' '.join(arguments)}", dim=True)
    return subprocess.run([sys.executable, "-m", "gate", *arguments], cwd=COPY).returncode


def aligned(table):
    """A Markdown table as plain columns."""
    header, _, *body = (line.strip("|").split("|") for line in table.splitlines())
    rows = [[cell.strip() for cell in row] for row in (header, *body)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]


def show_comment(path):
    """The part of the comment that shows before anything is unfolded."""
    click.echo(f"\nThe comment that it would post (in full: {path}):\n")
    visible = path.read_text(encoding="utf-8").partition("<details")[0].strip()
    for block in visible.replace("**", "").removeprefix("### ").split("\n\n"):
        lines = aligned(block) if block.startswith("|") else block.splitlines()
        for line in lines:
            click.echo(textwrap.fill(line, 100, initial_indent="  │ ", subsequent_indent="  │ "))
        click.echo("  │")


def main():
    shutil.rmtree(COPY, ignore_errors=True)
    shutil.copytree(EXAMPLE, COPY, ignore=shutil.ignore_patterns(".gate", "reports", "gate-out"))
    heading("1. Calibrate the judge against labelled answers")
    if gate("calibrate"):
        sys.exit("The demo failed: calibration did not trust the offline judge.")
    for number, (name, expected, title) in enumerate(CHANGES, 2):
        heading(f"{number}. {title}")
        status = gate("run", "--candidate", f"candidate-{name}.jsonl", "--out", name)
        if (verdict := VERDICTS.get(status, "an error")) != expected:
            sys.exit(f"The demo failed: expected {expected}, and got {verdict}.")
        show_comment(COPY / name / "comment.md")
    heading("One pass and one fail, as expected")
    click.echo(NO_LLM)


if __name__ == "__main__":
    main()
