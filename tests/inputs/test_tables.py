import io
import zipfile
from datetime import date

import openpyxl
import pytest

from gate.errors import InputError
from gate.files import Source
from gate.inputs.readers import read_cases, read_outputs
from gate.inputs.records import Case

CLEAN = [Case("007", "Hi,\nyou", tags=("a", "b")), Case("8", "退款", critical=True)]
CSV = 'id,input,tags,critical\n007,"Hi,\nyou","a,b",\n8,退款,,true\n'
ROWS = (
    '{"id": "007", "input": "Hi,\\nyou", "tags": ["a", "b"]}',
    '{"id": 8, "input": "退款", "critical": true}',
)


def cases(name, content):
    return read_cases(Source.holding(name, content.encode() if type(content) is str else content))


def workbook(rows, change=lambda sheet: None):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    change(book.active)
    book.save(file)
    return file.getvalue()


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("c.csv", CSV),
        ("C.CSV", "\ufeff" + CSV),
        ("c.csv@1a2b3c4", CSV.replace("\n", "\r\n")),
        ("c.csv", CSV.replace("\n", "\r")),
        ("c.csv", 'sep=;\n ID ;Input;TAGS;Critical\n007;"Hi,\nyou";a,b;No\n8.0;退款;;YES\n'),
        ("c.csv", 'The 5" suite, 2027,,\n\n' + CSV + ",,,\n\n"),
        ("c.csv", 'id, input, tags, critical\n007, "Hi,\nyou", a; b, 0\n8, 退款, , 1\n'),
        ("c.csv", CSV + "id,input,tags,critical\n"),
        ("c.csv", ",id,input,tags,critical,\n,007,\"Hi,\nyou\",\"['a', 'b']\"\n,8,退款,,x,\n"),
        (
            "c.tsv",
            'ｉｄ\tinput\xa0\ttags\tcritical\n007\u200b\t"Hi,\nyou"\t["a","b"]\t\n8\t退款\t\t是',
        ),
        ("c.jsonl", "\n".join(ROWS)),
        ("c.ndjson", "".join(f"\ufeff{row}\r\n\r\n" for row in ROWS)),
        ("c.jsonl", f'{ROWS[0]}\n{{"ID": 8.0, "Input": "退款", "group": NaN, "critical": "Yes"}}'),
        ("c.json", f"[\n{ROWS[0]},\n{ROWS[1]},\n]"),
        ("c.json", "\n".join(ROWS)),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(name, text):
    assert cases(name, text) == CLEAN


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("c.csv", CSV + "7,x\n007,y\n", r"c.csv:6: id `007` appears twice \(first on line 2\)"),
        ("c.json", '[\n{"id": 7, "input": "x"},\n\n{"id": "7", "input": "y"}]', "json:4: id `7`"),
        ("c.csv", "id,input\n", "holds no cases"),
        ("c.csv", "id,input\n1,a, b\n", ":2: has more cells"),
        ("c.csv", 'id,input\n1,"open\n2,b\n', ":2: has a quote that does not close"),
        ("c.csv", "id,input,Input\n1,a,b\n", "`input` appears twice"),
        ("c.csv", "id,question\n1,a\n", "no `input` column, only `id`, `question`"),
        ("c.csv", "id,input\n,a\n", "`id` is empty"),
        ("c.csv", "id,input,critical\n1,a,maybe\n", "`critical` is `maybe`"),
        ("c.csv", "id,input\n1,\"[{'role': 'user'}]\"\n", "not valid JSON"),
        ("c.csv", "id,input\n1,é\n".encode("cp1252"), "not UTF-8"),
        ("c.csv", CSV.encode("utf-16"), "not UTF-8"),
        ("c.jsonl", '\n{"id": 1, "input": "a", "input": "b"}', ":2: the key `input` appears twice"),
        ("c.jsonl", '{"id": 1, "input": "a"}\n{"id": 2, "inp', ":2: is not valid JSON"),
        ("c.jsonl", '{"id": 1, "input": "a"} {"id": 2}', "Extra data"),
        ("c.jsonl", "[\n", "Name the file `.json`"),
        ("c.jsonl", '"text"', "must be a JSON object"),
        ("c.jsonl", '{"id": true, "input": "a"}', "`id` is `true`"),
        ("c.jsonl", '{"id": 1, "input": [{"role": "user", "content": "a"}, 3]}', "message 2"),
        ("c.json", '[{"id": 1, "input": "a"}', "not valid JSON"),
        ("c.json", '[{"id": 1, "input": "a"}][]', "Extra data"),
        ("c.xlsx", CSV, "not what its name says"),
        ("c.txt", CSV, "not a known kind of table"),
    ],
)
def test_a_fault_is_named(name, content, message):
    with pytest.raises(InputError, match=message):
        cases(name, content)


@pytest.mark.parametrize(
    "column", ["critcal", "Tag", "references", "is_critical", "gruop", "Group ID", "contexts"]
)
def test_a_near_miss_is_never_ignored(column):
    for name, text in (
        ("c.csv", f"id,input,{column}\n1,a,b"),
        ("c.jsonl", f'{{"id": 0, "input": "a"}}\n{{"id": 1, "input": "a", "{column}": "b"}}'),
    ):
        with pytest.raises(InputError, match=f"`{column}`. Did you mean"):
            cases(name, text)


def test_other_columns_are_kept_under_their_own_names():
    (case,) = cases("c.csv", "id,input,User Name,input2,plan\n1,a,Ann,b,\n")
    assert case.extra == {"User Name": "Ann", "input2": "b", "plan": ""}


def test_a_table_inside_a_cell_is_not_taken_for_the_header():
    text = b'id,output\n1,"Here:\nid,output,error,model\n2,x,,"\n'
    assert list(read_outputs(Source.holding("o.csv", text))) == ["1"]


def test_odd_json_values_become_ones_that_can_be_sent():
    (case,) = cases("c.jsonl", '{"id": 1, "input": ["\\ud83d \\ud83d\\ude00\u2028", NaN, 1e999]}')
    assert case.input == ["\ufffd 😀\u2028", None, "1e999"]


def test_a_workbook_reads_as_it_is_shown():
    def dress(sheet):
        sheet["B3"].number_format = "000"
        sheet.merge_cells("D3:D4")
        sheet.parent.create_sheet("Notes", 0).append(["Read me first"])

    rows = [
        ["Suite"],
        [None, "Id", "Input", "Group", "Critical"],
        [None, 7, "a_x000D_\nb", "g", True],
        [None, 8.0, date(2027, 1, 2)],
    ]
    assert cases("c.xlsx", workbook(rows, dress)) == [
        Case("007", "a\nb", group="g", critical=True),
        Case("8", "2027-01-02", group="g"),
    ]


@pytest.mark.parametrize(
    ("cell", "change", "message"),
    [
        ("=A1", lambda sheet: None, ":2: has a formula with no result"),
        ("#NAME?", lambda sheet: None, "B2 holds a formula's error"),
        ("a", lambda sheet: sheet.parent.copy_worksheet(sheet), "several sheets"),
    ],
)
def test_a_workbook_that_would_be_misread_is_refused(cell, change, message):
    with pytest.raises(InputError, match=message):
        cases("c.xlsx", workbook([["id", "input"], [1, cell]], change))


def test_an_archive_that_is_no_workbook_is_refused():
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("a.txt", "a")
    with pytest.raises(InputError, match="not a workbook"):
        cases("c.xlsx", file.getvalue())
