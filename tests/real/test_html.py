"""The HTML reports in real Chromium."""

import json

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from gate.decision.result import Floor, Pairwise
from gate.files import write_text
from gate.inputs.records import Step
from gate.report import explorer
from gate.report.calibration import write_calibration_pages
from gate.report.run_page import render_run_page
from tests.report import builders as make
from tests.report.builders import EVERYTHING_NASTY, hostile
from tests.support.browser import open_page
from tests.support.screenshots import failing_run

pytestmark = pytest.mark.real
quick = settings(max_examples=25, derandomize=True, deadline=None, database=None)


@pytest.fixture(scope="module")
def visit(tmp_path_factory):
    """Open a run's page, or a file. Any error, breach of the policy or other request fails."""
    path = tmp_path_factory.mktemp("html") / "report.html"
    problems = []
    with open_page() as page:
        page.on("console", lambda message: problems.append(message.text))
        page.on("pageerror", problems.append)
        page.on("request", lambda r: r.is_navigation_request() or problems.append(r.url))

        def visit(run=None, file=path, width=1280, scheme="light"):
            if run:
                write_text(file, render_run_page(run))
            page.set_viewport_size({"width": width, "height": 900})
            page.emulate_media(color_scheme=scheme)
            page.goto(file.as_uri())
            return page

        yield visit
    assert problems == []


def suite():
    trace = (Step("tool_call", '{"order": 7}', "find_order"), Step("tool_result", "shipped"))
    return make.run(
        [
            make.case("won", candidate="Thirty days (at most).", tags=("shipping",)),
            make.case("lost", "loss", trace=trace),
            make.case("slow", "error", why="No reply in 120 s."),
            make.case(
                "合同",
                "loss",
                baseline="该条款的违约金过高，建议修改。",
                candidate="该条款的违约金合理，建议修改。",
                tags=("shipping",),
            ),
        ]
    )


def listed(page):
    return page.locator(".row b").all_text_contents()


def current(page):
    return page.text_content("#detail h3")


def test_the_verdict_rules_and_chart_are_to_scale(visit):
    page = visit(suite())
    assert page.inner_text("h1") == "support-bot: failed"
    assert page.locator(".rules .badge").all_inner_texts() == ["fail", "pass", "pass", "pass"]
    places = page.evaluate("""() => {
        const box = (name) => document.querySelector(`.chart ${name}`).getBBox();
        const [interval, point] = [box(".interval"), box("circle")];
        return [interval.x, point.x + point.width / 2, interval.x + interval.width, box(".mark").x]
            .map((x) => x / box(".track").width);
    }""")
    assert places == pytest.approx([0.22, 0.31, 0.41, 0.40], abs=0.002)


def test_the_examples_page_agrees_with_its_result(visit, tmp_path):
    out = failing_run(tmp_path)
    result = json.loads((out / "result.json").read_bytes())
    page = visit(file=out / "report.html")
    assert page.locator(".rules th").all_inner_texts() == [r["title"] for r in result["rules"]]
    page.select_option("[aria-label=Floor]", "failed")
    assert page.inner_text("#matches") == f"{result['floor']['failed']} of {result['cases']}"


def test_a_case_shows_its_diff_trace_and_who_was_a_in_each_order(visit):
    page = visit(suite())
    assert listed(page) == ["lost", "合同", "slow", "won"]
    assert (page.inner_text("del"), page.inner_text("ins")) == ("30", "14")
    assert page.inner_text(".step.tool_call h4") == "tool call: find_order"
    for side, pick in (("candidate", "B: baseline"), ("baseline", "A: baseline")):
        order = page.locator(".box", has_text=f"Judge: A is the {side}")
        assert order.locator(".badge").first.inner_text() == pick
        assert "wrong refund window" in order.inner_text()
    page.click(".row:has-text('合同')")
    assert (page.inner_text("del"), page.inner_text("ins")) == ("过高", "合理")


def test_search_and_filters_narrow_the_list_together(visit):
    page = visit(suite())
    searches = {"违约金": ["合同"], "S (AT": ["won"], "find_order": ["lost"], "120 s": ["slow"]}
    for query, expected in (searches | {"nowhere": []}).items():
        page.fill("#search", query)
        assert listed(page) == expected
    page.click("#reset")
    page.click("button[data-facet=Tag]:has-text('shipping')")
    assert listed(page) == ["合同", "won"]
    page.click("#chips button:has-text('loss')")
    assert listed(page) == ["合同"]
    assert page.inner_text("#matches") == "1 of 4"


def test_the_keyboard_is_enough(visit):
    page = visit(suite())
    for key, expected in (("j", "合同"), ("ArrowDown", "slow"), ("End", "won"), ("k", "slow")):
        page.keyboard.press(key)
        assert current(page) == expected
    page.keyboard.type("/jd")
    assert page.input_value("#search") == "jd"
    for key in ("Escape", "Tab", "Enter"):
        page.keyboard.press(key)
    assert listed(page) == ["lost", "合同"]
    assert page.locator("ins").count() == 1
    page.keyboard.press("d")
    assert page.locator("ins").count() == 0


def test_it_follows_the_colour_scheme_and_fits_a_phone(visit):
    def brightness(page):
        return page.evaluate(r"+getComputedStyle(document.body).backgroundColor.match(/\d+/)[0]")

    assert brightness(visit(suite())) > 200
    page = visit(make.run_full_of("x" * 300), width=360, scheme="dark")
    assert brightness(page) < 50
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_advisory_and_untrusted_pages_show_no_pass_mark(visit):
    page = visit(make.run(suite().cases, "untrusted", advisory=True, exit_code=0))
    assert "uncalibrated, not gating" in page.inner_text("h1")
    assert page.locator(".pass").count() == 0
    empty = {"pairwise": Pairwise(min_win_rate=0.4), "floor": Floor(min_pass_rate=0.9)}
    page = visit(make.run([], "untrusted", rules=[], **empty))
    assert page.locator(".pass, .chart, #explorer").count() == 0


def test_a_large_run_keeps_its_worst_cases_and_draws_only_a_screenful(visit):
    cases = [make.case(f"won-{n}") for n in range(10_050)] + [make.case("lost", "loss")]
    page = visit(make.run(cases))
    assert "10,000 of 10,051" in page.inner_text("#partial")
    assert current(page) == "lost"
    page.press("#list", "End")
    assert current(page) == listed(page)[-1] == "won-9998"
    assert len(listed(page)) < 40


def test_long_texts_are_bounded_and_the_page_says_so(visit, monkeypatch):
    monkeypatch.setattr(explorer, "MOST_CHARACTERS", 150_000)
    baseline, candidate = (
        "".join(f"Sentence {n} says {word if n % 100 == 1 else 'so'}. " for n in range(4000))
        for word in ("yes", "nay")
    )
    page = visit(make.run([make.case(n, baseline=baseline, candidate=candidate) for n in "abc"]))
    assert "2 of 3" in page.inner_text("#partial")
    assert "more characters not shown" in page.inner_text(".output")
    assert page.text_content("ins") == "Sentence 1 says nay. "


@quick
@given(text=hostile)
@example(text=EVERYTHING_NASTY)
def test_hostile_text_stays_text(visit, text):
    page = visit(make.run_full_of(text))
    assert page.locator(".output").all_text_contents() == [text, text]
    assert page.locator("img, iframe, [onerror], a:not(.jump)").count() == 0
    assert page.locator("script").count() == 1
    assert page.locator("main > :last-child .facts").count() == 2


def test_a_diff_loses_no_character(visit):
    page = visit(suite())

    @quick
    @given(st.lists(hostile, min_size=4, max_size=4))
    def check(parts):
        texts = [parts[0] + parts[1] + parts[2], parts[0] + parts[3] + parts[2]]
        sides = page.evaluate("(texts) => diff(...texts)", texts)
        assert ["".join(piece for piece, _ in side) for side in sides] == texts

    check()


def test_the_policy_stops_a_script_that_is_not_ours(visit, tmp_path):
    html = "".join(render_run_page(suite()))
    tampered = html.replace("<main>", "<main><script>document.title = 'ran'</script>")
    (tmp_path / "tampered.html").write_text(tampered, "utf-8")
    with visit(suite()).context.new_page() as page:
        page.goto((tmp_path / "tampered.html").as_uri())
        assert page.title() == "support-bot: failed"


@pytest.mark.parametrize("text", ["q-7", EVERYTHING_NASTY], ids=["plain", "hostile"])
def test_the_calibration_page_has_matrices_and_the_missed_items(visit, tmp_path, text):
    write_calibration_pages(*make.calibration_report(text, text), tmp_path / "r.json")
    page = visit(file=tmp_path / "r.html")
    assert "not trusted" in page.inner_text("h1")
    cells = page.locator(".matrix").first.locator("td[class]")
    assert cells.all_inner_texts() == ["42", "6", "2", "0", "9", "38", "0", "3"]
    outputs = page.locator(".output")
    assert outputs.all_text_contents() == [f"Answer one {text}", f"Answer two {text}"]
    page.click("#chips button:has-text('grounded')")
    assert outputs.all_text_contents() == [f"Lone answer {text}"]
    assert page.locator("img, [onerror]").count() == 0
