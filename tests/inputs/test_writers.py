import csv

import openpyxl
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from gate.errors import InputError
from gate.files import Source
from gate.inputs import readers, writers
from gate.inputs.records import Case, Item, Label, Output, Ruling, Step
from gate.inputs.tables import FORMATS

PIECES = [*"=+-@'\"\t\r\n ,;\x00é😀\u2028\ufeffa1", "_x000D_", "x005F_", "#N/A", '[{"role":']
texts = st.lists(st.sampled_from(PIECES), max_size=5).map("".join)
values = st.recursive(
    texts | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(texts, inner, max_size=2),
    max_leaves=3,
)
TRACE = (Step("tool_call", '{"b":1}', "find"), Step("tool_error", "", None), Step("user", "=a"))
CASE = Case("007", [{"role": "user", "content": "Hi"}], ["x"], {"k": 1}, ("a,b", "c"), "g", True)


@pytest.mark.parametrize("suffix", FORMATS)
def test_every_record_reads_back_equal(tmp_path, suffix):
    traced = Output(True, trace=TRACE, model="m")
    for read, row, records in (
        (readers.read_cases, writers.case_row, [CASE, Case("2", '[{"role": "user"}]')]),
        (readers.read_cases, writers.case_row, [Case("1", "q", extra={"content": 3, "X y": "z"})]),
        (
            readers.read_items,
            writers.item_row,
            [Item(CASE, traced, Output(error="down")), Item(Case("2", ""), output=Output(""))],
        ),
        (
            readers.read_labels,
            writers.label_row,
            [Label("1", "=Ann", "tie"), Label("1", "Bo", "fail", "ok", "adjudicator", "model")],
        ),
        (readers.read_rulings, writers.ruling_row, [Ruling("sha256:" + "0" * 64, "win", "Ann")]),
        (readers.read_labels, writers.label_row, []),
    ):
        path = tmp_path / f"table.{suffix}"
        writers.write_table(path, map(row, records))
        assert read(Source.of(path)) == records


@pytest.mark.parametrize("suffix", FORMATS)
@settings(max_examples=20, derandomize=True, deadline=None, database=None)
@given(outputs=st.lists(values, min_size=6, max_size=12))
@example(outputs=[*PIECES, "'=a", "''-b", "true", " a ", "_x005F_x0041_"])
def test_any_output_reads_back_equal(tmp_path_factory, suffix, outputs):
    path = tmp_path_factory.getbasetemp() / f"outputs.{suffix}"
    writers.write_table(
        path, (writers.output_row(str(i), Output(v)) for i, v in enumerate(outputs))
    )
    assert repr([each.output for each in readers.read_outputs(Source.of(path)).values()]) == repr(
        outputs
    )


def test_text_never_becomes_a_formula(tmp_path):
    rows = [{"=name": text} for text in ("=1+1", " +1", "-1", "@a", "\t=1", "＝1")]
    writers.write_table(tmp_path / "t.csv", rows)
    with (tmp_path / "t.csv").open(encoding="utf-8-sig", newline="") as file:
        assert {cell[0] for (cell,) in csv.reader(file)} == {"'"}
    writers.write_table(tmp_path / "t.xlsx", rows)
    sheet = openpyxl.load_workbook(tmp_path / "t.xlsx").active
    assert {cell.data_type for (cell,) in sheet.iter_rows()} == {"s"}


def test_text_too_long_for_a_cell_is_refused_and_the_old_file_stays(tmp_path):
    path = tmp_path / "t.xlsx"
    path.write_text("old")
    with pytest.raises(InputError, match="at most 32,767 characters"):
        writers.write_table(path, [{"output": "a" * 32_768}])
    assert [each.read_text() for each in tmp_path.iterdir()] == ["old"]
