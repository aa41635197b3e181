import pytest

from gate.contract.tree import WorkTree
from gate.github.naming import gate_name
from gate.github.runner import annotate, write_summary


def test_an_annotation_stays_one_command(capsys):
    annotate("error", "100%0A\r\n::add-mask::x ##[error]y", file="a,line=9::b\n.csv", line=None)
    assert capsys.readouterr().out == (
        "::error title=Pairwise Gate,file=a%2Cline=9%3A%3Ab%0A.csv"
        "::100%250A%0A: :add-mask::x ## [error]y\n"
    )


def test_a_summary_that_cannot_be_written_is_a_warning(capsys, tmp_path):
    write_summary({"GITHUB_STEP_SUMMARY": str(tmp_path)}, "text")
    assert capsys.readouterr().out.startswith("::warning")


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("{name: shop bot}", "shop bot"),
        ("name: 7", "7"),
        ("\ufeffname: 'shop bot' # ours\r\njudge: [", "shop bot"),
        ("system:\n  name: inner\nname: 客服  # ours\n\tbroken", "客服"),
        ("", "checks"),
    ],
)
def test_the_name_is_found_in_a_broken_config(tmp_path, text, name):
    (tmp_path / "checks.yml").write_text(text, "utf-8")
    assert gate_name("checks.yml", WorkTree(tmp_path)) == name
