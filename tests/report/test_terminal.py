import io
import re
import sys
from pathlib import Path

import pytest

from gate.report import progress as progress_module
from gate.report.progress import progress
from gate.report.terminal import print_calibration, print_run
from tests.report import builders as make


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.fixture
def clock(monkeypatch):
    now = [0.0]
    monkeypatch.setattr(progress_module, "monotonic", lambda: now[0])
    return now


def test_the_summary_names_every_rules_cases_before_other_losses(capsys):
    cases = [make.case(f"lost-{n}", "loss") for n in range(40)] + [make.case("slow", "error")]
    rules = [
        make.rule("win_rate", "Win rate", "fail", cases=[f"lost-{n}" for n in range(10, 40)]),
        make.rule("error_rate", "Judge error rate", "inconclusive", cases=["slow"]),
    ]
    run = make.run(cases, rules=rules, warnings=["It expires soon."], next_steps=["Run it again."])
    print_run(run, Path("out"))
    text = capsys.readouterr().out
    assert re.findall(r"- `(.*?)`:", text)[:3] == ["lost-10", "slow", "lost-11"]
    for expected in ("support-bot: failed.", "FAIL  Win rate", "and 26 more", "expires", "again"):
        assert expected in text
    assert "\x1b" not in text


@pytest.mark.parametrize("no_color", ["", "1"])
def test_a_terminal_gets_colour_unless_it_declines(monkeypatch, no_color):
    monkeypatch.setenv("NO_COLOR", no_color)
    monkeypatch.setattr(sys, "stdout", terminal := Terminal())
    print_run(make.run([]), Path("out"))
    assert ("\x1b[31m" in terminal.getvalue()) == (not no_color)


def test_advisory_mode_shows_no_pass_mark(capsys):
    print_run(make.run([], "untrusted", advisory=True, exit_code=0), Path("out"))
    text = capsys.readouterr().out
    assert "uncalibrated, not gating" in text
    assert not re.search(r"\bok\b", text)


def test_the_calibration_summary_says_what_was_missed(capsys):
    print_calibration(make.calibration_report()[0], Path("reports/r.json"))
    text = capsys.readouterr().out
    for expected in ("not trusted", "FAIL  Kappa  0.62", "`min_kappa`", "$1.50", "reports/r.json"):
        assert expected in text


def test_no_text_becomes_a_workflow_command_or_steers_the_terminal(capsys):
    for text in [*make.NASTY, make.EVERYTHING_NASTY]:
        print_run(make.run_full_of(text), Path("out\n::error::x"))
        print_calibration(make.calibration_report(text, text, reasons=[text])[0], Path("r"))
    printed = capsys.readouterr().out
    assert "@octocat" in printed
    assert not re.search(r"^\s*::|##\[|[\x00\x1b\r\u202e]", printed, re.MULTILINE)


def test_a_log_gets_an_occasional_plain_line_and_the_last_state(capsys, clock):
    with progress("Judging") as update:
        for done in range(251):
            clock[0] = done / 10
            update(done, 250, 2 * done)
    assert capsys.readouterr().err.splitlines() == [
        "Judging: 0 of 250, 0 calls, 0:00",
        "Judging: 100 of 250, 200 calls, 0:10",
        "Judging: 200 of 250, 400 calls, 0:20",
        "Judging: 250 of 250, 500 calls, 0:25",
    ]


def test_a_terminal_gets_one_live_line_that_is_closed_on_an_error(monkeypatch, clock):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(sys, "stderr", terminal := Terminal())
    with pytest.raises(KeyboardInterrupt), progress("Judging") as update:
        update(0, 0, 0)
        clock[0] = 1
        update(5, 10, 10)
        raise KeyboardInterrupt
    text = terminal.getvalue()
    assert "━" * 10 + "─" * 10 in text
    assert text.endswith("\r\x1b[KJudging: 5 of 10, 10 calls, 0:01\n")
    assert text.count("\n") == 1
