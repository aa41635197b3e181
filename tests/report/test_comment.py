import re
from dataclasses import replace

import pytest
from hypothesis import example, given, settings
from markdown_it import MarkdownIt

from gate.decision.cases import Finding, Override
from gate.decision.result import ContractChange, ContractState, Floor, Pairwise
from gate.inputs.records import Case, Ruling
from gate.report.calibration import write_calibration_pages
from gate.report.comment import render_comment, render_error, render_not_evaluated
from tests.report import builders as make
from tests.report.builders import EVERYTHING_NASTY, hostile

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
OUR_HTML = re.compile(r"<details><summary>[\w ,()]+</summary>\n|</details>\n")
quick = settings(max_examples=60, derandomize=True, deadline=None, database=None)


def assert_inert(markdown):
    """Nothing links, mentions, embeds or hides, whether it is rendered or read raw."""
    depth = 0
    for token in PARSER.parse(markdown):
        if token.type == "html_block":
            assert OUR_HTML.fullmatch(token.content)
            depth += -1 if token.content.startswith("</") else 1
            assert depth in (0, 1)
        for child in token.children or ():
            assert child.type in ("text", "code_inline", "strong_open", "strong_close")
            if child.type == "text":
                assert not re.search(r"@\w|#\d|GH-\d|://|www\.|:[a-z_]+:", child.content)
    assert depth == 0
    assert not re.search(r"<!--|@\w|##\[|\x1b|\u202e|^\s*(/|::)", markdown, re.MULTILINE)


def outline(markdown):
    return [token.type for token in PARSER.parse(markdown)]


def tables(markdown):
    """Every table row, as the text of its cells."""
    rows = re.findall(r"<tr>(.*?)</tr>", PARSER.render(markdown), re.DOTALL)
    return [re.findall(r"<t[dh]>(.*?)</t[dh]>", re.sub("</?code>", "", row)) for row in rows]


def test_the_top_is_the_verdict_the_rules_and_where_the_losses_are():
    run = make.run([make.case("a", "loss")], next_steps=["Lower `min_win_rate` in gate_ci.yml."])
    top = render_comment(run).split("<details>")[0]
    assert top.startswith("### ❌ support-bot: failed. The candidate is worse than the baseline.")
    assert "| Win rate | **31%** (22–41%) · 14 W, 22 T, 45 L | above 40% | ❌ |" in top
    assert "| Judge error rate | 0% | at most 5% | ✅ |" in top
    assert "- Lower `min_win_rate` in gate_ci.yml." in top
    assert "Most losses are on `grounded` (45) and in `refunds` (19)." in top
    assert top.count("worse than the baseline") == 1


def test_a_rule_that_did_not_decide_still_gives_its_reason():
    worse = make.rule("win_rate", "Win rate", reason="It is measurably worse, within your margin.")
    assert "- It is measurably worse, within" in render_comment(make.run([], rules=[worse]))


def test_the_worst_regression_comes_first_with_both_outputs_and_the_judges_reason():
    unsafe = (Finding("safe", "criterion", "fail", True, "It leaks a card number."),)
    cases = [make.case(f"lost-{n}", "loss") for n in range(8)] + [make.case("won")]
    cases.append(make.case("unsafe", "loss", floor="fail", findings=unsafe, candidate="x" * 900))
    cases[-1].case = Case("unsafe", [{"role": "user", "content": "Read me my card."}])
    fold = render_comment(make.run(cases)).split("<details>")[1]
    first = fold.split("\n---\n")[0]
    assert "Worst regressions (5 of 9)" in first
    for expected in (
        "**`unsafe`** · loss on `grounded`; failed: `safe` (critical)",
        "user: Read me my card.",
        "within 30 days",
        "\n" + "x" * 499 + "…\n",
        "A is the candidate",
        "wrong refund window",
        "leaks a card number",
    ):
        assert expected in first
    assert "`won`" not in fold


def test_an_unchanged_output_that_misses_the_floor_is_no_regression():
    comment = render_comment(make.run([make.case("old", "tie", identical=True, floor="fail")]))
    assert "<summary>Floor failures (1 of 1)" in comment
    assert "Candidate, unchanged:" in comment
    assert "regression" not in comment


def test_alarms_rulings_the_review_queue_length_and_cost_are_folded():
    cleared = Finding("safe", "criterion", "cleared", True, "Looks unsafe.")
    ruling = Override(Ruling("sha256:0", "win", "ana", note="Policy changed."), "loss")
    cases = [
        make.case("alarm", findings=(cleared,)),
        make.case("ruled", overrides=(ruling,)),
        make.case("flip", "disagreement"),
    ]
    comment = render_comment(make.run(cases))
    rows = tables(comment[comment.index("<details>") :])
    assert ["alarm", "safe", "alarm cleared", "Looks unsafe."] in rows
    assert ["ruled", "winner", "win, by ana", "loss", "Policy changed."] in rows
    assert ["flip", "disagreement"] in rows
    assert ["Win rate where they differ", "31% raw, 27% adjusted for length"] in rows
    assert ["refunds", "10%", "2", "0", "19", "0"] in rows
    assert ["Cost", "unknown"] in rows


def test_contract_changes_and_their_source_are_in_view():
    changes = [
        ContractChange(description="2 cases are added.", free=True),
        ContractChange(description="`min_win_rate` is lowered.", free=False),
    ]
    contract = ContractState(source="base", base="0123456789abcdef", changes=changes)
    top = render_comment(make.run([], contract=contract)).split("<details>")[0]
    assert "The contract comes from the base (`0123456789ab`)." in top
    assert "- `min_win_rate` is lowered (needs `gate:accept-contract`)\n" in top
    assert "- 2 cases are added (free)" in top


@pytest.mark.parametrize("source", ["human", "model", "synthetic"])
def test_labels_that_no_person_gave_are_in_view(source):
    run = make.run([], "pass", calibration=make.calibrated([source]), warnings=["Mind."] * 50)
    top = render_comment(run).split("<details>")[0]
    assert (f"{source} labels" in top) == (source != "human")


def test_advisory_mode_shows_no_pass_mark():
    run = make.run([make.case("a")], "untrusted", advisory=True, exit_code=0, calibration=None)
    comment = render_comment(run)
    assert "uncalibrated, not gating" in comment.splitlines()[0]
    assert "✅" not in comment


def test_an_untrusted_result_shows_no_empty_sections():
    empty = {"pairwise": Pairwise(min_win_rate=0.4), "floor": Floor(min_pass_rate=0.9)}
    comment = render_comment(make.run([], "untrusted", rules=[], **empty))
    assert re.findall("<summary>(.*)</summary>", comment) == ["Judge, cost and commits"]


def test_the_three_rates_outlast_any_number_of_rules():
    run = make.run([])
    rules = [make.rule("tag", f"Tag {n}", "fail") for n in range(300)] + run.result.rules
    comment = render_comment(replace(run, result=run.result.model_copy(update={"rules": rules})))
    titles = [row[0] for row in tables(comment)]
    assert {"Win rate", "Disagreement rate", "Judge error rate"} <= set(titles)


def test_the_link_to_the_run_cannot_end_early():
    comment = render_comment(make.run([]), "https://ci.invalid/runs/7?a=(b) c")
    assert 'href="https://ci.invalid/runs/7?a=%28b%29%20c"' in PARSER.render(comment)


def test_errors_and_missing_runs_are_never_a_pass():
    error = render_error("bot", "out/my_candidate.jsonl:3: has no `id`.\nAdd one.")
    assert "out/my_candidate.jsonl:3: has no `id`." in error
    assert "no verdict" in error
    assert "not evaluated" in render_not_evaluated("bot", "A fork has no key.")


@quick
@given(hostile)
@example(EVERYTHING_NASTY)
@example("a\\|b\\\\|c")
def test_hostile_text_changes_nothing_but_the_words(text):
    comment = render_comment(make.run_full_of(f"{text}x"))
    assert_inert(comment)
    assert outline(comment) == outline(render_comment(make.run_full_of("x")))
    assert [row[-1] for row in tables(comment)[1:6]] == ["❌", "✅", "✅", "✅", "❌"]
    assert_inert(render_error(text, text))
    assert_inert(render_not_evaluated(text, text))


@pytest.mark.parametrize(
    "text", ["@" * 3000, "`" * 3000, "很长的回答 " * 500, EVERYTHING_NASTY * 5]
)
def test_a_comment_always_fits(text):
    run = make.run_full_of(text, cases=30)
    comment = render_comment(run, "https://ci.invalid/7")
    assert len(comment) < 60_000
    assert "| Judge error rate |" in comment
    assert_inert(comment.rsplit("\n\n", 1)[0])
    assert len(render_error(text, f"{text}\n" * 100)) < 60_000


def test_the_committed_calibration_page_has_the_figures_and_no_item_text(tmp_path):
    write_calibration_pages(*make.calibration_report(), tmp_path / "2027-01-02T10.00-abc.json")
    page = (tmp_path / "2027-01-02T10.00-abc.md").read_text("utf-8")
    rows = tables(page)
    assert page.startswith("# Calibration of support-bot: the judge is not trusted")
    assert ["gold", "a", "b", "tie", "disagreement"] in rows
    assert ["b", "9", "38", "0", "3"] in rows
    assert ["q-7", "a", "b", "The second is more polite."] in rows
    assert ["Position", "120 first, 76 second: leans to the first"] in rows
    assert "synthetic labels" in page
    assert "Private question" not in page
    assert "Answer one" not in page


def test_hostile_text_stays_text_in_the_calibration_page(tmp_path):
    report, items = make.calibration_report(EVERYTHING_NASTY, EVERYTHING_NASTY[::-1])
    write_calibration_pages(report, items, tmp_path / "r.json")
    assert_inert((tmp_path / "r.md").read_text("utf-8"))
