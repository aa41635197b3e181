"""junit.xml: the verdict, each rule and each case, for any CI's test view.

A `failure` is the candidate's and an `error` is not. The file is red exactly when the gate blocks:
otherwise what went wrong is `skipped`, with its reason.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from html import escape
from typing import Literal, NamedTuple

from gate.contract.rubric import WINNER
from gate.decision.cases import CaseResult
from gate.decision.result import Result, Run, Verdict
from gate.report.cases import describe, legend, losing_judgment, went_badly
from gate.report.summary import standing
from gate.text import one_line, printable, shorten

Kind = Literal["passed", "failure", "error", "skipped"]
_KINDS: dict[Verdict, Kind] = {
    "pass": "passed",
    "fail": "failure",
    "inconclusive": "error",
    "untrusted": "error",
}


class Test(NamedTuple):
    name: str
    kind: Kind
    type: str = ""
    message: str = ""
    detail: str = ""


def render_junit(run: Run) -> Iterator[str]:
    result = run.result
    detail = "\n".join(result.reasons + result.next_steps)
    rules = [
        Test(
            "Verdict",
            _as_shown(result, _KINDS[result.verdict]),
            result.verdict,
            f"{standing(result).capitalize()}. {result.headline}",
            detail,
        )
    ]
    rules += [
        Test(
            rule.title,
            _as_shown(result, _KINDS[rule.status]),
            rule.status,
            f"{rule.figure}; rule: {rule.threshold}",
            f"{rule.reason}\n{rule.next_step}".strip(),
        )
        for rule in result.rules
    ]
    # The totals come first in the file, and only the kinds are held until then.
    kinds = [_as_shown(result, _kind(case)) for case in run.cases]
    rule_kinds = [test.kind for test in rules]
    yield _opening(result.name, rule_kinds + kinds, result.seconds)
    yield from _suite(f"{result.name}.rules", rule_kinds, rules)
    if kinds:
        yield from _suite(f"{result.name}.cases", kinds, map(_case, run.cases, kinds))
    yield "</testsuites>\n"


def render_junit_error(name: str, message: str) -> Iterator[str]:
    test = Test("Verdict", "error", "no_verdict", message, message)
    yield _opening(name, [test.kind], 0)
    yield from _suite(f"{name}.rules", [test.kind], [test])
    yield "</testsuites>\n"


def _as_shown(result: Result, kind: Kind) -> Kind:
    if result.advisory or (result.exit_code == 0 and kind != "passed"):
        return "skipped"
    return kind


def _kind(case: CaseResult) -> Kind:
    if went_badly(case):
        return "failure"
    if "error" in (case.outcome, case.floor):
        return "error"
    if case.outcome in ("disagreement", "uncertain") or case.floor == "uncertain":
        return "skipped"
    return "passed" if case.outcome in ("win", "tie") or case.floor == "pass" else "skipped"


def _case(case: CaseResult, kind: Kind) -> Test:
    if kind == "passed":
        return Test(case.case.id, kind)
    lines = [f"{finding.id}: {finding.detail}" for finding in case.findings]
    if judgment := losing_judgment(case):
        lines.append(f"The judge ({legend(judgment)}): {judgment.explanations.get(WINNER, '')}")
    lines += [f"Judge error: {judgment.error}" for judgment in case.judgments if judgment.error]
    cause = "judge_error" if kind == "error" else "floor" if case.floor == "fail" else "loss"
    return Test(case.case.id, kind, cause, describe(case), "\n".join(lines))


def _attribute(text: str) -> str:
    return '"' + escape(one_line(text, 500)) + '"'


def _totals(name: str, kinds: list[Kind]) -> str:
    counts = Counter(kinds)
    return (
        f'name={_attribute(name)} tests="{len(kinds)}" failures="{counts["failure"]}" '
        f'errors="{counts["error"]}" skipped="{counts["skipped"]}"'
    )


def _opening(name: str, kinds: list[Kind], seconds: float) -> str:
    declaration = '<?xml version="1.0" encoding="UTF-8"?>'
    return f'{declaration}\n<testsuites {_totals(name, kinds)} time="{seconds:.3f}">\n'


def _suite(name: str, kinds: list[Kind], tests: Iterable[Test]) -> Iterator[str]:
    yield f"<testsuite {_totals(name, kinds)}>\n"
    classname = _attribute(name)
    for test in tests:
        opening = f"<testcase classname={classname} name={_attribute(test.name)}"
        if test.kind == "passed":
            yield f"{opening}/>\n"
            continue
        cause = "" if test.kind == "skipped" else f' type="{test.type}"'
        detail = escape(printable(shorten(test.detail, 2000)), quote=False)
        yield (
            f"{opening}><{test.kind}{cause} message={_attribute(test.message)}>"
            f"{detail}</{test.kind}></testcase>\n"
        )
    yield "</testsuite>\n"
